"""Cheap guards for accesses that a thread repeats.

A guard that notes its fault on the spot costs more than the read that it guards. A *sentry* only
keeps the largest index of one access in the source, and is asked once, as the thread ends.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from bgc import ir
from bgc.analysis.loops import outermost_loops
from bgc.diagnostics import Span
from bgc.lowering.census import accesses_in
from bgc.lowering.emit.context import Context
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Later

# Each takes a register.
_MOST_SENTRIES = 8


class Sentries:
    """`asking` turns what they have seen into the thread's fault, and starts them afresh."""

    def __init__(self, context: Context, functions: Sequence[ir.Function]) -> None:
        self._context = context
        self._functions = functions
        self._names: dict[str, str] = {}
        self.asking = Later([])

    def post(self, span: Span, array: str, length: w.Expr, site: w.Expr) -> str | None:
        """The variable of the site's sentry, if it gets one. The array must not be empty."""
        has_room = len(self._names) < _MOST_SENTRIES
        if site.text not in self._names and has_room and span in self._repeated:
            name = self._names[site.text] = self._context.global_name(f"farthest_{array}")
            self.asking.lines.append(f"{w.call('ask', w.Expr(f'&{name}'), length, site)};")
        return self._names.get(site.text)

    def declarations(self) -> list[str]:
        return [f"var<private> {name}: u32;" for name in self._names.values()]

    @cached_property
    def _repeated(self) -> set[Span]:
        """The accesses in a loop, or in one that was unrolled."""
        code = tuple(each for function in self._functions for each in function.body or ())
        counts = Counter(place.span for place, _ in accesses_in(*code))
        in_loops = {place.span for place, _ in accesses_in(*outermost_loops(code))}
        return in_loops | {span for span, count in counts.items() if count > 1}
