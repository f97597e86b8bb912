"""Guesses from rehearsals when a kernel has run long enough to repay a tuned shader."""

from __future__ import annotations

from collections import Counter
from math import inf

from bgc import ir
from bgc.plan.call import Call
from bgc.runtime.launch import Launch
from bgc.runtime.on_cpu import could_finish_check, likeness

# Steps: a guess at what a small GPU runs in less time than tuning takes, which is about 0.1 s.
_WORTH_TUNING = 1 << 33
_THREADS_TO_FILL = 1024  # With fewer, that GPU is no sooner done.
_REMEMBERED = 1024


class Lengths:
    """For a program that reads no clock, where only the sum of compiling and running can show."""

    def __init__(self) -> None:
        self._steps: dict[object, float] = {}  # Of one launch.
        self._totals: Counter[ir.Function] = Counter()

    def is_short(self, call: Call) -> bool:
        """So far, with all of its kernel's earlier launches."""
        return could_finish_check(call) and self._totals[call.kernel] < _WORTH_TUNING

    def add(self, launch: Launch) -> None:
        """After its rehearsal, if it has one. One that is like none rehearsed counts as long."""
        call, outcome = launch.call, launch.outcome
        if len(self._steps) >= _REMEMBERED:
            self._steps.clear()
        alike = likeness(call)
        same = alike, _scalars(call)
        if outcome and outcome.checked:
            self._steps[alike] = self._steps[same] = outcome.steps
        elif outcome:
            self._steps.pop(alike, None)  # Other values may be far longer still.
            self._steps[same] = outcome.steps / outcome.share_run if outcome.share_run else inf
        steps = self._steps.get(same, self._steps.get(alike, inf))
        steps *= max(1, _THREADS_TO_FILL / call.geometry.threads)
        self._totals[call.kernel] += int(min(steps, _WORTH_TUNING))


def _scalars(call: Call) -> tuple[bytes, ...]:
    given = zip(call.kernel.parameters, call.arguments, strict=True)
    return tuple(data for each, data in given if not isinstance(each.type, ir.PointerType))
