"""An exercise: cases, their right results, and rules."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

import bgc
from bgc.diagnostics import KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.runtime import quietly
from bgc.runtime.observers import announce
from bgc.runtime.options import Backend, Options
from bgc.testing._answers import Answer, only_kernel, work_out
from bgc.testing._candidate import Candidate, Run, first_few
from bgc.testing._cases import Case
from bgc.testing._comparison import Comparison, Difference
from bgc.testing._evidence import Evidence, Rule
from bgc.testing._feedback import describe_difference, describe_launch, parameter_names
from bgc.testing._mark import Mark, Shortfall, share_of
from bgc.testing._source import does_nothing
from bgc.testing._student_tests import surviving
from bgc.testing._variants import variants_of

T = TypeVar("T")

_MISFITS = {codes.ARGUMENT_COUNT.name, codes.ARGUMENT_TYPE.name, codes.ARRAY_LAYOUT.name}
_MACHINE_FAULTS = {
    codes.BACKEND_UNAVAILABLE.name,
    codes.GPU_LOST.name,
    codes.GPU_TIMEOUT.name,
    codes.OUT_OF_MEMORY.name,
}


class Exercise:
    """Holds a kernel to `expected`: a NumPy function, the teacher's kernel, or its source.

    The function takes the kernel's arguments, and changes them or returns each `Output`. Results
    are compared bit for bit unless there is a tolerance, and `key(*args)` picks what to compare.
    With `partial`, each right case earns its share of `points`. A fault such as a race, or a
    broken rule, earns nothing. The budgets hold for each launch. `kernel` is the name that `grade`
    looks for in a submission, by default that of `expected`.
    """

    def __init__(
        self,
        expected: Callable[..., object] | bgc.Kernel | str,
        cases: Iterable[Case],
        *,
        rules: Iterable[Rule] = (),
        rtol: float = 0,
        atol: float = 0,
        key: Callable[..., object] | None = None,
        points: float = 1,
        partial: bool = False,
        kernel: str | None = None,
        backend: Backend = "reference",
        check: bool = True,
        max_steps: int = 20_000_000,
        max_memory: int = 256 << 20,
        max_output: int = 1 << 20,
    ) -> None:
        for name, value in {"rtol": rtol, "atol": atol, "points": points}.items():
            if not isinstance(value, numbers.Real) or not 0 <= float(value) < math.inf:
                raise ValueError(f"{name} must be a number, 0 or more, not {value!r}")
        if isinstance(expected, str):
            expected = only_kernel(expected, kernel)
        if not callable(expected):
            kind = type(expected).__name__
            raise TypeError(f"expected must be a function, a kernel or CUDA source, not {kind}")
        self._teacher = Candidate.of(expected) if isinstance(expected, bgc.Kernel) else None
        self._rules = _all_of(Rule, rules, "rules must be a list of calls such as no_doubles()")
        self._needs = {need for rule in self._rules for need in rule.needs}
        if "teacher" in self._needs and self._teacher is None:
            raise ValueError("a ratio needs a teacher's kernel as `expected`, not a function")
        self._points = points
        self._partial = partial
        self._kernel_name = kernel or getattr(self._teacher, "name", None) or _name_of(expected)
        self._comparison = Comparison(rtol, atol, key)
        self._options = Options(
            backend=backend,
            check=bool(check),
            profile="counters" in self._needs,
            max_steps=max_steps,
            max_memory=max_memory,
            max_output=max_output,
        )
        self._answers = [
            work_out(case, self._teacher or expected, self._comparison, self._options)
            for case in _all_of(Case, cases, "cases must be a list of Case")
        ]
        if all(answer.free for answer in self._answers):
            raise ValueError("a kernel that does nothing would pass: no case changes an array")

    def __repr__(self) -> str:
        return f"<Exercise {self._kernel_name or 'for any kernel'}: {len(self._answers)} cases>"

    def check(self, kernel: bgc.Kernel) -> None:
        """Raises CheckFailed unless the kernel passes."""
        __tracebackhide__ = True
        self.mark(kernel).check()

    def score(self, kernel: bgc.Kernel) -> float:
        """Prints the feedback and gives the points: as a cell's last line, nbgrader's mark."""
        return self.mark(kernel).score()

    def mark(self, kernel: bgc.Kernel) -> Mark:
        try:
            return self._mark(Candidate.of(kernel))
        except Shortfall as shortfall:
            return self._nothing(shortfall)

    def mark_tests(self, test: Callable[[bgc.Kernel], object], kernel: bgc.Kernel | str) -> Mark:
        """Marks a student's `test(kernel)` by the bugs that it catches in a correct `kernel`.

        A bug is planted only if this exercise's own cases catch it.
        """
        if isinstance(kernel, str):
            kernel = only_kernel(kernel, self._kernel_name)
        with quietly():
            if not (own := self.mark(kernel)):
                raise ValueError(f"the kernel to plant bugs in must pass:\n{own.feedback}")
            correct = Candidate.of(kernel)
            variants = variants_of(correct, kernel.function)
            bugs = {name: each for name, each in variants.items() if self._catches(each)}
            if not bugs:
                raise ValueError("the exercise's own cases catch no planted bug; add larger ones")
            try:
                survivors = surviving(test, correct, bugs, self._options, self._answers[0].case)
            except Shortfall as shortfall:
                return self._nothing(shortfall)
        caught = len(bugs) - len(survivors)
        feedback = f"the test catches {caught} of {len(bugs)} planted bugs"
        if not survivors:
            return Mark(self._points, self._points, "passed", feedback)
        points = share_of(self._points, caught, len(bugs)) if self._partial else 0
        listed = "".join(f"\n  {name}" for name in survivors)
        return Mark(points, self._points, "wrong", f"{feedback}. These survive:{listed}")

    def _nothing(self, shortfall: Shortfall) -> Mark:
        return Mark(0, self._points, shortfall.outcome, shortfall.feedback)

    def _mark(self, student: Candidate) -> Mark:
        name, total = student.name, len(self._answers)
        if all(map(does_nothing, student.fresh(self._options)._overloads)):
            raise Shortfall("not-implemented", f"not implemented yet: `{name}` writes no result")
        right: list[Run] = []
        earning, mistake = 0, ""
        for answer in self._answers:
            run = self._run(student, answer.case)
            if error := self._error(run, answer):
                mistake = mistake or self._explain(run, error)
                if not self._partial:
                    raise Shortfall("wrong", f"`{name}` gives a wrong result\n{mistake}")
            else:
                right.append(replace(run, args=[]))
                earning += not answer.free
        counters = {answer.case: answer.counters for answer in self._answers}
        broken = self._broken_rules(Evidence(student, right, self._teacher, counters))
        if not mistake:
            if broken:
                raise Shortfall("rule", f"`{name}` gives the right result, but:\n{broken}")
            return Mark(self._points, self._points, "passed", f"`{name}` passes {_all(total)}")
        feedback = (
            f"`{name}` is wrong in {total - len(right)} of {total} cases\n{mistake}\n{broken}"
        )
        points = share_of(self._points, 0 if broken else earning, earning + total - len(right))
        return Mark(points, self._points, "wrong", feedback.rstrip())

    def _run(self, student: Candidate, case: Case) -> Run:
        try:
            return student.run(case, self._options)
        except KernelError as error:
            if error.launch:
                announce(error.launch)
            launch = describe_launch(student.fresh(self._options).function, case)
            raise _stopped(f"`{student.name}` fails on {launch}", error) from None

    def _error(self, run: Run, answer: Answer) -> Difference | str | None:
        """Text where the key fails on what the kernel left."""
        names = parameter_names(run.launch.function)
        try:
            return self._comparison.difference(run.args, answer.results, names)
        except (IndexError, ValueError, OverflowError) as error:
            return f"the results make no sense: {error}"

    def _explain(self, run: Run, error: Difference | str) -> str:
        if isinstance(error, str):
            return f"On {describe_launch(run.launch.function, run.case)}, {error}"
        if error.name in parameter_names(run.launch.function):
            run.launch.expected = {error.name: error.wanted}
        announce(run.launch)  # The inspector turns to it. Right launches are kept quiet.
        return describe_difference(run, error, self._comparison)

    def _broken_rules(self, evidence: Evidence) -> str:
        try:
            verdicts = [(rule, rule.judge(evidence)) for rule in self._rules if evidence.runs]
        except KernelError as error:
            raise _stopped(f"`{evidence.student.name}` cannot be timed", error) from None
        return "\n".join(f"It must {rule.demand}. {amiss}" for rule, amiss in verdicts if amiss)

    def _catches(self, variant: Candidate) -> bool:
        try:
            return any(self._error(self._run(variant, each.case), each) for each in self._answers)
        except Shortfall:
            return True


def _stopped(what: str, error: KernelError) -> Shortfall:
    unmarked = error.diagnostics[0].code in _MACHINE_FAULTS
    feedback = f"{what}\n{first_few(error.diagnostics)}"
    if error.diagnostics[0].code in _MISFITS:
        feedback += (
            "\nIf the parameters are as the task gave them, the exercise's case is at fault."
        )
    return Shortfall("not-marked" if unmarked else "finding", feedback)


def _name_of(function: object) -> str | None:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else None


def _all(count: int) -> str:
    return "its one case" if count == 1 else f"all {count} cases"


def _all_of(kind: type[T], given: Iterable[T], complaint: str) -> list[T]:
    items = list(given) if isinstance(given, Iterable) else None
    if items is None or not all(isinstance(item, kind) for item in items):
        raise TypeError(complaint)
    return items
