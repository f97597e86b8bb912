"""Runs a launch's grid, and the work that its threads queue."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from bgc.diagnostics import Span
from bgc.diagnostics.codes import execution as codes
from bgc.reference.execution import Budget, Execution
from bgc.reference.job import Job, Queued
from bgc.reference.outcome import Outcome
from bgc.wasm import Fault, Loaded

MAX_LAUNCH_DEPTH = 2048
MAX_CHILD_LAUNCHES = 65_536
_MAX_WAITING_GRIDS = 24
TAIL_STREAM = 3  # cudaStreamTailLaunch

# Runs the blocks of a grid, which is the launch's own or a child's.
Schedule = Callable[[Execution], None]


class Family:
    def __init__(
        self, loaded: Loaded, budget: Budget, schedule: Schedule, outcome: Outcome
    ) -> None:
        self._loaded, self._budget = loaded, budget
        self._schedule, self._outcome = schedule, outcome
        self._room = MAX_CHILD_LAUNCHES
        self._waiting = 0

    def run(self, queued: list[Queued], depth: int = 0) -> None:
        """What a grid queues runs after it, depth first, and its tail stream last."""
        pending = [(each, depth) for each in reversed(queued)]
        while pending:
            (work, _, span), depth = pending.pop()
            if not isinstance(work, Job):
                work()
                continue
            if depth > MAX_LAUNCH_DEPTH:
                message = f"child launches are nested more than {MAX_LAUNCH_DEPTH:,} deep"
                raise Fault(
                    codes.LAUNCH_LIMIT.error(span, message, "check that the recursion ends")
                )
            execution = Execution(self._loaded, work, self._budget, self._outcome, self._room)
            execution.on_wait = partial(self._serve, execution, depth)
            with execution.started():
                self._schedule(execution)
            execution.close()
            self._room -= len(execution.queued)
            for each in sorted(execution.queued, key=_is_tail)[::-1]:
                pending.append((each, depth + (not _is_tail(each))))

    def _serve(self, parent: Execution, depth: int, span: Span) -> None:
        """Runs the children of a grid that waits for them."""
        if self._waiting >= _MAX_WAITING_GRIDS:
            message = (
                f"more than {_MAX_WAITING_GRIDS} grids wait for their children, one in another"
            )
            raise Fault(codes.LAUNCH_LIMIT.error(span, message))
        children = [each for each in parent.queued if not _is_tail(each)]
        parent.queued = [each for each in parent.queued if _is_tail(each)]
        self._room -= len(children)
        self._waiting += 1
        with parent.suspended():
            self.run(children, depth + 1)
        self._waiting -= 1
        parent.room = self._room


def _is_tail(queued: Queued) -> bool:
    return queued.stream == TAIL_STREAM
