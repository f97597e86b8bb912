"""Findings that do not stop the code. Python hears of the first, and the machine counts repeats."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir import Dim3
from bgc.ir.pointers import split_pointer
from bgc.wasm.layout import Tally, state

_ACCESSES_SHOWN = 3
_MOST_RECALLED = 1024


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


class AlsoLabel(Label):
    """Another access that has been folded into a finding."""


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
        self._earlier: dict[Hashable, tuple[Tally, Finding]] = {}
        self.shows_repeats = True

    def __len__(self) -> int:
        return len(self._found)

    def add(self, tally: int, finding: Finding) -> None:
        self._found.append((Tally(tally, self._words), finding))

    def recall(self, circumstances: Hashable, add_one: Callable[[], object]) -> None:
        """Where only a bug's first finding is shown, the same circumstances get the same words."""
        if earlier := self._earlier.get(circumstances):
            self._found.append(earlier)
            return
        add_one()
        if not self.shows_repeats and len(self._earlier) < _MOST_RECALLED:
            self._earlier[circumstances] = self._found[-1]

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
        folded: dict[object, list[Finding]] = {}
        for tally, finding in self._found[start:]:
            tally.key = 0
            state.within(self._words).tally_count -= 1
            if finding.severity != "error" and (finding.code, finding.span) in errors:
                continue
            lines = frozenset(witness.span.line for witness in finding.witnesses)
            likeness = finding.hint if finding.severity == "warning" else lines
            key = finding.code, finding.span.file, likeness
            folded.setdefault(key, []).append(replace(finding, count=tally.count))
        del self._found[start:]
        return list(map(_fold, folded.values()))


def _fold(alike: list[Finding]) -> Finding:
    first, count = alike[0], sum(each.count for each in alike)
    if count == 1:
        return first
    notes = (AlsoLabel(each.span, f"also, {each.message}") for each in _worth_a_note(alike))
    message = f"{first.message} ({count:,} times in all)"
    return replace(first, message=message, count=count, labels=(*first.labels, *notes))


def _worth_a_note(alike: list[Finding]) -> list[Finding]:
    """One for each further array, and then for a few more accesses, such as a stencil's."""
    first = alike[0]
    if first.code not in (codes.OUT_OF_BOUNDS.name, codes.UNINITIALIZED.name, codes.RACE.name):
        return []
    by_place: dict[Span, Finding] = {}
    for each in alike:
        by_place.setdefault(each.span, each)
    by_array: dict[object, Finding] = {}
    for each in by_place.values():
        number, _ = split_pointer(each.witnesses[0].pointer)
        by_array.setdefault(number or each.span.text, each)  # A register has no pointer.
    chosen = {each.span for each in by_array.values()}
    if first.code != codes.RACE.name:  # One array's races are one bug, seen from each side.
        others = [span for span in by_place if span not in chosen]
        chosen.update(others[: max(_ACCESSES_SHOWN - len(chosen), 0)])
    return [each for span, each in by_place.items() if span in chosen and each is not first]
