"""Remembers the launches that a check found clean, since a repeat on the same course is too."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bgc import ir
from bgc.overhead import as_overhead
from bgc.plan.call import Call
from bgc.recursion import deep_recursion
from bgc.reference import Outcome
from bgc.reference.reach import reachable
from bgc.reference.snapshot import holds_device_data
from bgc.runtime.image import job_of
from bgc.runtime.memory import save
from bgc.runtime.race_proofs import prove_for_any
from bgc.wasm import Allocation, Loaded, Machine
from bgc.wasm.reuse import across_edits

if TYPE_CHECKING:
    from bgc.proof import Course

# Checked steps: of a kernel, to repay compiling it again; and of one course, to repay a proof.
_WORTH_COMPILING, _WORTH_PROVING = 8_000_000, 1_000_000
_BYTES_PER_STEP = 4  # That may be compared or copied to spare a check.
_BYTES_BESIDE_GPU = 1 << 18  # More would show in the time of the launch.
_MOST_VERDICTS, _MOST_BYTES = 1024, 32 << 20
_MOST_KERNELS = 128  # A verdict keeps its kernel's whole module alive.

# For each allocation, a byte for each of its own that is 1 if that is set. Empty if all are.
_Marks = tuple[bytes, ...]


@dataclass
class _Verdict:
    call: Call
    course: Course
    marks: _Marks  # Both before the launch and after it.
    steps: int
    repeats: int = 1

    @cached_property
    def cannot_race(self) -> bool:
        unknown = set(self.call.kernel.parameters) - self.course.steering
        with as_overhead():
            return prove_for_any(self.call, unknown).is_all

    @cached_property
    def tests_all_bounds(self) -> bool:
        from bgc.proof import keeps_loads

        with as_overhead():
            return keeps_loads(self.call.kernel, self.call.geometry.block, self.course.places)

    @property
    def is_final(self) -> bool:
        """Where data decides an access, all that may yet be wrong with it must be its bounds."""
        if self.course.is_fixed:
            return True
        is_worth_it = self.steps * self.repeats >= _WORTH_PROVING
        return is_worth_it and not any(self.marks) and self.cannot_race and self.tests_all_bounds


@dataclass
class _Checked:
    """Of one kernel. It is kept for as long as its code would be, through edits and runs."""

    steps: int = 0


class Verdicts:
    """`beside_gpu` is for rehearsals, where a repeat that is spared does not run at all."""

    def __init__(self, beside_gpu: bool = False) -> None:
        self._beside_gpu = beside_gpu
        self._checked: dict[ir.Function, _Checked] = {}
        self._latest_steps: dict[ir.Function, int] = {}
        self._courses: dict[ir.Function, Course | None] = {}
        self._clean: dict[object, _Verdict] = {}
        self._seen: set[object] = set()
        self._bytes = 0

    def run(
        self, loaded: Loaded, call: Call, check: Callable[[], Outcome], spare: Callable[[], Outcome]
    ) -> Outcome:
        """Gives what `check` would. `spare` runs the launch unchecked, and marks no bytes set."""
        course, machine = self._course(call.kernel), loaded.machine
        used = reachable(loaded, job_of(call)) if course else []
        live = list(filter(holds_device_data, used))
        maps = [machine.set_map(each.pointer) for each in live]
        if not course or not self._repays(call.kernel, course, live, maps):
            return self._count(call.kernel, check())
        given = zip(call.kernel.parameters, call.arguments, strict=True)
        steering = tuple(data for parameter, data in given if parameter in course.steering)
        key = (call.kernel, call.geometry, steering, *used)
        if any(maps) and self._is_new(key):  # Marks are dear to copy, and it may never come again.
            return self._count(call.kernel, check())
        verdict, marks = self._clean.get(key), _marks(maps)
        if verdict and verdict.marks == marks:
            if verdict.is_final and (outcome := _spared(machine, live, verdict, spare)):
                return outcome
            verdict.repeats += 1
            return self._count(call.kernel, check())
        outcome = self._count(call.kernel, check())
        after = (machine.set_map(each.pointer) for each in live)
        if outcome.checked and not outcome.findings and _marks(after) == marks:
            self._remember(key, _Verdict(call, course, marks, outcome.steps))
        return outcome

    def _course(self, kernel: ir.Function) -> Course | None:
        least_steps = 0 if self._beside_gpu else _WORTH_COMPILING
        if kernel not in self._checked or self._checked[kernel].steps < least_steps:
            return None
        if kernel not in self._courses:
            from bgc.proof import course_of

            with as_overhead():
                self._courses[kernel] = course_of(kernel)
        course = self._courses[kernel]
        return None if course and self._beside_gpu and not course.is_fixed else course

    def _repays(
        self, kernel: ir.Function, course: Course, live: list[Allocation], maps: list[memoryview]
    ) -> bool:
        handled = sum(map(len, maps)) if course.is_fixed else sum(each.size for each in live)
        most = _BYTES_PER_STEP * self._latest_steps[kernel]
        return handled <= (_BYTES_BESIDE_GPU if self._beside_gpu else most)

    def _is_new(self, key: object) -> bool:
        if len(self._seen) >= _MOST_VERDICTS:
            self._seen.clear()
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _count(self, kernel: ir.Function, outcome: Outcome) -> Outcome:
        if kernel not in self._checked:
            if len(self._checked) >= _MOST_KERNELS:
                self._checked, self._latest_steps, self._courses = {}, {}, {}
                self._clean, self._seen, self._bytes = {}, set(), 0
            with deep_recursion():
                self._checked[kernel] = across_edits(kernel, _Checked, _Checked, lambda it, _: it)
        self._checked[kernel].steps += outcome.steps * outcome.checked
        self._latest_steps[kernel] = outcome.steps
        return outcome

    def _remember(self, key: object, verdict: _Verdict) -> None:
        if len(self._clean) >= _MOST_VERDICTS or self._bytes > _MOST_BYTES:
            self._clean, self._bytes = {}, 0
        self._clean[key] = verdict
        self._bytes += sum(map(len, verdict.marks))


def _marks(maps: Iterable[memoryview]) -> _Marks:
    return tuple(each if b"\0" in each else b"" for each in map(bytes, maps))


def _spared(
    machine: Machine, live: list[Allocation], verdict: _Verdict, spare: Callable[[], Outcome]
) -> Outcome | None:
    """None if data has led to a finding. Memory is then as it was, for a check to explain that."""
    restore = save(
        [] if verdict.course.is_fixed else (machine.view(a.pointer, a.size) for a in live)
    )
    outcome = spare()
    if outcome.findings and not verdict.course.is_fixed:
        restore()
        return None
    outcome.checked, outcome.was_spared, outcome.steps = True, True, verdict.steps
    return outcome
