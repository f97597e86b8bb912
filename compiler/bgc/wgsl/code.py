"""Lines of code, each with the source that it came from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from bgc.diagnostics import Span

_WIDTH = 100


class Line(NamedTuple):
    text: str
    span: Span | None = None


class Later(NamedTuple):
    """Lines that are filled in after the code around them is written."""

    lines: list[str]


# A list inside a list is indented.
Code: TypeAlias = "list[str | Line | Later | Code]"


def flatten(code: Code, indent: str = "") -> Iterator[Line]:
    for item in code:
        if isinstance(item, list):
            yield from flatten(item, indent + "  ")
        elif isinstance(item, Later):
            yield from (Line(indent + text) for text in item.lines)
        else:
            text, span = item if isinstance(item, Line) else (item, None)
            yield Line(indent + text, span)


def listed(opening: str, items: Sequence[str], closing: str) -> Code:
    """Items between brackets: on one line if they fit, else indented."""
    line = opening + ", ".join(items) + closing
    if len(line) <= _WIDTH:
        return [line]
    return [opening.rstrip(), [f"{item}," for item in items], closing.lstrip()]
