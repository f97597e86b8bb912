"""Source text and positions in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


@dataclass(eq=False)
class SourceFile:
    """A file or cell whose lines end in a bare newline. `library` marks bgc's own headers."""

    name: str
    text: str
    library: bool = False

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        start = self._line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]

    def __repr__(self) -> str:
        return f"SourceFile({self.name!r})"


class Span(NamedTuple):
    """A range of characters.

    A token that a macro's body produced spans the macro's use, and `spelling` is where the body
    wrote it. A macro's argument keeps its own span.
    """

    file: SourceFile
    start: int
    end: int
    spelling: Span | None = None

    @property
    def line(self) -> int:
        return self.file.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.file.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    def to(self, last: Span) -> Span:
        """The span that covers this one and `last`."""
        if last.file is not self.file:
            return self
        start, end = min(self.start, last.start), max(self.end, last.end)
        return Span(self.file, start, end, self.spelling and last.spelling and self.spelling)


NOWHERE = Span(SourceFile("<bgc>", "", library=True), 0, 0)


def source_file(name: str, text: str) -> SourceFile:
    """A user's file, without a byte order mark and with every kind of line end made a newline."""
    return SourceFile(name, re.sub("\r\n?", "\n", text.removeprefix("\ufeff")))
