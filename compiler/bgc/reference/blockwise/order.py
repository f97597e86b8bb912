"""Whether stages leave a kernel's accesses in the scheduler's order, so that even a race agrees.

The scheduler takes a thread from one pause to the next at once. Stages that have no pause between
them go through the threads separately, which shows only if one writes what the other uses.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.ir import walk
from bgc.reference.blockwise.ranks import picks_first_thread
from bgc.reference.blockwise.stages import EachThread, EachWarp
from bgc.reference.writes import WRITING_EFFECTS, Pointers, Targets


class _Argument(NamedTuple):
    parameter: ir.Variable


class _Use(NamedTuple):
    memory: object  # None may be any.
    writes: bool


_Uses = frozenset[_Use]


def keeps_order(staged: ir.Function, apart: bool) -> bool:
    follower = _Follower(staged, apart)
    follower.follow(staged.body or (), frozenset())
    return not follower.reordered


class _Follower:
    """Carries along the spine what the stages since the last pause have used."""

    def __init__(self, staged: ir.Function, apart: bool) -> None:
        self.reordered = False
        self._apart = apart
        self._pointers = Pointers(staged)
        self._jumps: dict[ir.Label, _Uses] = defaultdict(frozenset)

    def follow(self, body: ir.Body, earlier: _Uses) -> _Uses:
        for statement in body:
            earlier = self._after(statement, earlier)
        return earlier

    def _after(self, statement: ir.Stmt, earlier: _Uses) -> _Uses:
        match statement:
            case ir.Perform():
                return frozenset()
            case ir.Block(_, EachThread() | EachWarp() as label, body):
                if isinstance(label, EachWarp):
                    self.follow(body, frozenset())
                uses = frozenset(self._uses(body))
                self.reordered |= any(_conflict(one, other) for one in uses for other in earlier)
                return earlier.union(self._uses(_without_first_thread(body)))
            case ir.Block(_, label, body):
                return self.follow(body, earlier) | self._jumps[label]
            case ir.Break(_, label) | ir.Continue(_, label):
                self._jumps[label] |= earlier
                return frozenset()
            case ir.Loop(_, label, _, body, step):
                while True:
                    turned = self.follow(step, self.follow(body, earlier) | self._jumps[label])
                    if turned <= earlier:
                        return earlier | self._jumps[label]
                    earlier |= turned
            case ir.If() | ir.Switch():
                return frozenset().union(*(self.follow(b, earlier) for b in walk.bodies(statement)))
        return earlier

    def _uses(self, body: ir.Body) -> Iterator[_Use]:
        for node in walk.descendants(*body):
            targets: Targets = set()
            if isinstance(node, ir.Load | ir.Store):
                targets = self._pointers.holding(node.place)
            elif has_effect(node, ir.Effect.ATOMIC):
                targets = self._pointers.targets(node.arguments[0])
            elif isinstance(node, ir.Launch) or (
                isinstance(node, ir.Perform) and node.builtin.effect in WRITING_EFFECTS
            ):
                targets = {None}
            yield from (
                _Use(_memory(each, self._apart), not isinstance(node, ir.Load)) for each in targets
            )


def _without_first_thread(body: ir.Body) -> ir.Body:
    """What only that one does comes before the next stage in either order."""
    return tuple(
        walk.replace(each, then=())
        if isinstance(each, ir.If) and picks_first_thread(each.condition)
        else walk.map_bodies(each, _without_first_thread)
        for each in body
    )


def _memory(target: ir.Variable | None, apart: bool) -> object:
    """Arguments may point into globals, and unless they are `apart`, into each other's arrays."""
    if target is None or target.space is ir.Space.SHARED:
        return target
    if target.space is ir.Space.LOCAL and apart:
        return _Argument(target)
    return target.space if target.space is ir.Space.DYNAMIC_SHARED else ir.Space.DEVICE


def _conflict(one: _Use, other: _Use) -> bool:
    pair = one.memory, other.memory
    in_global = ir.Space.DEVICE in pair and any(isinstance(each, _Argument) for each in pair)
    return (one.writes or other.writes) and (None in pair or pair[0] == pair[1] or in_global)
