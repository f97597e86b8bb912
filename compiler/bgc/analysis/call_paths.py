"""Which calls must have led to a place in the source."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import own_nodes
from bgc.analysis.jumps import escaping_jumps, has_break
from bgc.diagnostics import Span
from bgc.ir import walk

# Gives the calls in progress, from the outermost. Some may be missing, or go past the place.
Stack = Callable[[], Iterable[Span]]


class Step(NamedTuple):
    """A call, and one function that it may reach. A template's instances share their spans."""

    span: Span
    caller: ir.Function
    callee: ir.Function
    is_by_name: bool


class CallPaths:
    """From one root. A call through a pointer may reach any function of `by_pointer`."""

    def __init__(self, root: ir.Function, by_pointer: Sequence[ir.Function]) -> None:
        self._root, self._by_pointer = root, by_pointer
        self._steps: dict[ir.Function, list[Step]] = {}
        self._steps_at: dict[Span, list[Step]] = {}
        self._holders: dict[Span, set[ir.Function]] = {}
        self.launches = False
        walk.reached([root], self._add)

    def leading_to(self, place: Span, stack: Stack = tuple) -> list[Step]:
        """The user's calls that every way to `place` takes, from the outermost."""
        goals = self._holders.get(place, set())
        starts, steps = {self._root}, []
        if goals <= starts:  # The usual case. Reading the stack takes as long as a launch.
            return []
        for span in takewhile(lambda each: each != place, stack()):
            taken = [
                step
                for step in self._steps_at.get(span, ())
                if self._path(starts, {step.caller}) is not None
                and self._path([step.callee], goals) is not None
            ]
            if taken:
                steps += [*self._unavoidable(starts, {each.caller for each in taken}), taken[0]]
                starts = {each.callee for each in taken}
        steps += self._unavoidable(starts, goals)
        # The entry's calls, as of `main`, are written nowhere and have its own span.
        return [s for s in steps if not s.span.file.library and s.span != s.caller.span]

    def is_followed_by_a_turn(self, place: Span) -> bool:
        """Whether a loop must come round again after `place`, in the same call of its function."""
        holders = self._holders.get(place, set())
        callees = [step.callee for each in holders for step in self._steps[each]]
        return self._path(callees, holders) is None and not any(
            node.span == place for each in holders for node in _outside_turns(each.body or ())
        )

    def _add(self, function: ir.Function) -> list[ir.Function]:
        steps = self._steps[function] = []
        body = function.body or ()
        for each in walk.statements(body):
            if isinstance(each, ir.Call):
                steps.append(Step(each.span, function, each.function, True))
            elif isinstance(each, ir.CallIndirect):
                steps += (Step(each.span, function, f, False) for f in self._by_pointer)
            self.launches |= isinstance(each, ir.Launch)
        for step in steps:
            self._steps_at.setdefault(step.span, []).append(step)
        # The library's code may hold the user's too, as a member's initialiser.
        for span in {function.span, *(node.span for node in walk.descendants(*body))}:
            if not span.file.library:
                self._holders.setdefault(span, set()).add(function)
        return [step.callee for step in steps]

    def _unavoidable(
        self, starts: Collection[ir.Function], goals: Collection[ir.Function]
    ) -> list[Step]:
        path = self._path(starts, goals) or []
        return [step for step in path if self._path(starts, goals, without=step.span) is None]

    def _path(
        self,
        starts: Iterable[ir.Function],
        goals: Collection[ir.Function],
        without: Span | None = None,
    ) -> list[Step] | None:
        paths: dict[ir.Function, list[Step]] = {each: [] for each in starts}
        found = list(paths)
        for function in found:
            if function in goals:
                return paths[function]
            for step in self._steps[function]:
                if step.callee not in paths and step.span != without:
                    paths[step.callee] = [*paths[function], step]
                    found.append(step.callee)
        return None


def _outside_turns(body: ir.Body) -> Iterator[ir.Node]:
    """All but the turns of loops that only their conditions end."""
    for statement in body:
        yield statement
        yield from own_nodes(statement)
        if not isinstance(statement, ir.Loop) or has_break(statement) or escaping_jumps(statement):
            for inner in walk.bodies(statement):
                yield from _outside_turns(inner)
