"""Whether stages leave a kernel's accesses in the scheduler's order, so that even a race agrees.

The scheduler takes a thread from one pause to the next at once. Stages that have no pause between
them go through the threads separately, which shows only if one writes what the other uses.
"""

from __future__ import annotations

from collections import defaultdict

from bgc import ir
from bgc.ir import walk
from bgc.reference.blockwise.ranks import picks_first_thread
from bgc.reference.blockwise.stages import EachThread, EachWarp
from bgc.reference.blockwise.uses import Use, Uses

_Uses = frozenset[Use]


def keeps_order(staged: ir.Function, apart: bool) -> bool:
    follower = _Follower(staged, apart)
    follower.follow(staged.body or (), frozenset())
    return not follower.reordered


class _Follower:
    """Carries along the spine what the stages since the last pause have used."""

    def __init__(self, staged: ir.Function, apart: bool) -> None:
        self.reordered = False
        self._uses = Uses(staged, apart)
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
                uses = frozenset(self._uses.of(walk.descendants(*body)))
                self.reordered |= any(one.conflicts(other) for one in uses for other in earlier)
                later = walk.descendants(*_without_first_thread(body))
                return earlier.union(self._uses.of(later))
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


def _without_first_thread(body: ir.Body) -> ir.Body:
    """What only that one does comes before the next stage in either order."""
    return tuple(
        walk.replace(each, then=())
        if isinstance(each, ir.If) and picks_first_thread(each.condition)
        else walk.map_bodies(each, _without_first_thread)
        for each in body
    )
