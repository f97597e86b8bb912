"""Where threads meet: barriers and warp operations, and whether they all meet at the same one."""

from __future__ import annotations

from collections.abc import Callable

from bgc import ir
from bgc.analysis.effects import joins_threads
from bgc.analysis.jumps import EXIT, Landing, target_of
from bgc.analysis.uniformity import Level, Subject, Uniformity
from bgc.ir import walk
from bgc.ir.builtins import LOWERED
from bgc.lowering.editing import holders, performs


def is_meeting(statement: ir.Stmt) -> bool:
    if not isinstance(statement, ir.Perform) or statement.builtin.name in LOWERED:
        return False
    return joins_threads(statement)


def is_barrier(statement: ir.Stmt) -> bool:
    return performs(statement, "barrier", "barrier_count")


def names_lanes(statement: ir.Stmt) -> bool:
    """Whether it is a warp operation that waits for the lanes of a mask."""
    return performs(statement, "warp_sync", "ballot", "shuffle", "match_any")


def exchanges_lanes(statement: ir.Stmt) -> bool:
    return performs(statement, "active_mask", "ballot", "shuffle", "match_any")


def can_run_in_lockstep(body: ir.Body, uniformity: Uniformity) -> bool:
    """Whether threads that meet always do so at one place, in one turn of the loops around it."""
    if any(performs(each, "poll", "take_turn", "grid_sync") for each in walk.statements(body)):
        return False
    barriers = _Strays(body, uniformity, is_barrier, Level.BLOCK)
    lanes = _Strays(body, uniformity, names_lanes, Level.WARP)
    return not barriers.found and not lanes.found


class _Strays:
    """Looks for threads that can pass a meeting by and then come to another of its kind.

    `together` is the greatest level at which the threads that must meet still act as one.
    """

    def __init__(
        self,
        body: ir.Body,
        uniformity: Uniformity,
        wanted: Callable[[ir.Stmt], bool],
        together: Level,
    ) -> None:
        self.found = False
        self._uniformity = uniformity
        self._together = together
        self._holders = holders(body, wanted)
        self._ahead_of = {EXIT: False}
        self._body(body, ahead=False)

    def _splits(self, subject: Subject) -> bool:
        return self._uniformity.of(subject) > self._together

    def _body(self, body: ir.Body, ahead: bool) -> bool:
        """Given whether a meeting may come next after the body, says the same of its start."""
        for statement in reversed(body):
            ahead = self._statement(statement, ahead)
        return ahead

    def _statement(self, statement: ir.Stmt, ahead: bool) -> bool:
        holds = statement in self._holders
        match statement:
            case ir.If() | ir.Switch():
                arms = [self._body(arm, ahead) for arm in walk.bodies(statement)]
                self.found |= holds and self._splits(statement) and sum(arms) > 1
                return any(arms)
            case ir.Block():
                self._enter(Landing(statement.label), holds, ahead)
                return self._body(statement.body, ahead)
            case ir.Loop():
                self._enter(Landing(statement.label), holds, ahead)
                at_step = self._body(statement.step, ahead or holds)
                self._enter(Landing(statement.label, continues=True), holds, at_step)
                return self._body(statement.body, at_step) or ahead
            case ir.Break() | ir.Continue() | ir.Return():
                return self._ahead_of[target_of(statement)]
        # Lanes that are at a barrier join no warp operation.
        return holds or (ahead and not is_barrier(statement))

    def _enter(self, target: Landing, holds: bool, ahead: bool) -> None:
        self._ahead_of[target] = ahead
        self.found |= holds and ahead and self._splits(target)
