"""Findings that do not stop the code. Python hears of the first, and the machine counts repeats."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from bgc.diagnostics import Diagnostic, Label, Span
from bgc.ir import Dim3
from bgc.wasm.layout import Tally, state


class Who(NamedTuple):
    """A thread of a kernel."""

    block: Dim3
    thread: Dim3
    name: str


class Witness(NamedTuple):
    """One party to a finding. `block` and `thread` are None for the host."""

    span: Span
    action: str
    block: Dim3 | None = None
    thread: Dim3 | None = None
    element: str = ""
    pointer: int = 0

    @classmethod
    def of(
        cls, who: Who | None, span: Span, action: str, element: str = "", pointer: int = 0
    ) -> Witness:
        block, thread = (who.block, who.thread) if who else (None, None)
        return cls(span, action, block, thread, element, pointer)


class CallLabel(Label):
    """A call that led to a finding."""


@dataclass(frozen=True)
class Finding(Diagnostic):
    """What running code did wrong. The first witness is at fault; `count` includes repeats.

    A race is `harmless` if every order of the threads gives the same result.
    """

    witnesses: tuple[Witness, ...] = ()
    count: int = 1
    harmless: bool = False


def witnessed(diagnostic: Diagnostic, *witnesses: Witness) -> Finding:
    return Finding(**vars(diagnostic), witnesses=witnesses)


class Findings:
    def __init__(self, words: memoryview) -> None:
        self._words = words
        self._found: list[tuple[Tally, Finding]] = []

    def __len__(self) -> int:
        return len(self._found)

    def add(self, tally: int, finding: Finding) -> None:
        self._found.append((Tally(tally, self._words), finding))

    def take(self, start: int = 0) -> list[Diagnostic]:
        """Removes those from `start` on. Errors fold by their lines, and warnings by their hint.

        An error outweighs a warning of its kind at its place.
        """
        errors = {
            (each.code, witness.span)
            for _, each in self._found[start:]
            for witness in each.witnesses
            if each.severity == "error"
        }
        folded: dict[object, tuple[Finding, int]] = {}
        for tally, finding in self._found[start:]:
            tally.key = 0
            state.within(self._words).tally_count -= 1
            if finding.severity != "error" and (finding.code, finding.span) in errors:
                continue
            lines = frozenset(witness.span.line for witness in finding.witnesses)
            likeness = finding.hint if finding.severity == "warning" else lines
            key = finding.code, finding.span.file, likeness
            first, count = folded.get(key, (finding, 0))
            folded[key] = first, count + tally.count
        del self._found[start:]
        return [
            replace(first, message=f"{first.message} ({count:,} times in all)", count=count)
            if count > 1
            else first
            for first, count in folded.values()
        ]
