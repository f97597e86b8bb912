"""Numbers, sizes and places, as every view writes them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from bgc.diagnostics import CompileError, KernelError, SourceFile, Span
from bgc.ir import Dim3
from bgc.plan.geometry import Geometry

Json = dict[str, Any]
Place = tuple[int, int, int]

_LONGEST_VALUE = 120


def place(span: Span | None, file: SourceFile) -> Place | None:
    """The part of a span's first line that it covers, in the UTF-16 columns of JavaScript."""
    if span is None or span.file.name != file.name or span.file.library:
        return None
    text, start = span.file.line_text(span.line), span.column - 1
    return span.line, _units(text[:start]), _units(text[: start + span.end - span.start])


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def sentence(text: str) -> str:
    """A name such as `blockDim` keeps its case."""
    first = text[:1] if re.match("[a-z]+[A-Z]", text) else text[:1].upper()
    return f"{first}{text[1:].removesuffix('.')}."


def explain(error: Exception) -> str:
    if isinstance(error, CompileError | KernelError):
        return sentence(error.diagnostics[0].message)
    if isinstance(error, ValueError):
        return sentence(str(error))
    return f"The inspector failed with {type(error).__name__}: {error}"


def shape(size: Sequence[int]) -> str:
    """Without the dimensions of 1 at its end."""
    if len(size) > 1 and size[-1] == 1:
        return shape(size[:-1])
    return "\N{MULTIPLICATION SIGN}".join(f"{n:,}" for n in size)


def count(size: int | Sequence[int], noun: str) -> str:
    sizes = [size] if isinstance(size, int) else size
    plural = "es" if noun.endswith("ch") else "s"
    return f"{shape(sizes)} {noun}{plural * (math.prod(sizes) != 1)}"


def blocks_of_threads(geometry: Geometry) -> str:
    return f"{count(geometry.grid, 'block')} of {count(geometry.block, 'thread')}"


def thread_name(block: Dim3, thread: Dim3, geometry: Geometry) -> str:
    return f"thread {position(thread, geometry.block)} of block {position(block, geometry.grid)}"


def position(at: Dim3, size: Dim3) -> str:
    """With only the coordinates that `size` uses."""
    return str(tuple(at) if size[2] > 1 else tuple(at[:2]) if size[1] > 1 else at[0])


def listed(items: Sequence[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} and {last}" if others else last


def amount(size: int) -> str:
    for unit, scale in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= scale:
            return f"{size / scale:.4g} {unit}"
    return f"{size} B"


def value_text(value: object) -> str:
    """A float has the fewest digits that give it back, as a float32 if it is one."""
    match value:
        case np.generic() | np.ndarray():
            return value_text(value.tolist())
        case bool():
            return str(value).lower()
        case float():
            with np.errstate(over="ignore"):
                single = np.float32(value)
            return str(single if float(single) == value else value).removesuffix(".0")
        case dict():
            return value_text(list(value.values()))
        case list() | tuple():
            text = ", ".join(map(value_text, value[:_LONGEST_VALUE]))
            return f"{{{text[:_LONGEST_VALUE]}{'…' * (len(text) > _LONGEST_VALUE)}}}"
    return str(value)
