"""Findings that do not stop the code. Python hears of the first, and the machine counts repeats."""

from __future__ import annotations

from dataclasses import replace

from bgc.diagnostics import Diagnostic
from bgc.wasm.layout import Tally, state


class Findings:
    def __init__(self, words: memoryview) -> None:
        self._words = words
        self._found: list[tuple[Tally, Diagnostic]] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, tally: int, diagnostic: Diagnostic) -> None:
        self._found.append((Tally(tally, self._words), diagnostic))

    def take(self, start: int = 0) -> list[Diagnostic]:
        """Removes those from `start` on. Errors fold by their lines, and warnings by their hint."""
        folded: dict[object, tuple[Diagnostic, int]] = {}
        for tally, diagnostic in self._found[start:]:
            lines = frozenset(label.span.line for label in diagnostic.labels) | {diagnostic.line}
            likeness = diagnostic.hint if diagnostic.severity == "warning" else lines
            key = diagnostic.code, diagnostic.span.file, likeness
            first, count = folded.get(key, (diagnostic, 0))
            folded[key] = first, count + tally.count
            tally.key = 0
            state.within(self._words).tally_count -= 1
        del self._found[start:]
        return [
            replace(first, message=f"{first.message} ({count:,} times in all)")
            if count > 1
            else first
            for first, count in folded.values()
        ]
