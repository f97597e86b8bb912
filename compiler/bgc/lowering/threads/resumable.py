"""The general lowering: each thread is a state machine, and the workgroup runs them in rounds.

In a round, one invocation for each warp works out which lanes can go on (`bgc/scheduler.h`), those
lanes collect their results, and they run to their next pause. The only barriers are those between
these phases, so WGSL accepts the shader whatever the kernel does.
"""

from __future__ import annotations

import math
from enum import IntEnum

from bgc import ir
from bgc.diagnostics import NOWHERE
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.editing import expand, performs, unshare
from bgc.lowering.segments import Code, Segments
from bgc.lowering.threads.crew import INVOCATION, LANE, THREAD, WARP, Crew
from bgc.lowering.threads.exchange import Library, Script, Tally
from bgc.lowering.threads.meetings import is_meeting, names_lanes
from bgc.lowering.threads.ordering import CONVERGE, mark


class Pause(IntEnum):
    """Why a thread has stopped, named after the builtin. A thread starts as if at a barrier."""

    BARRIER = 0
    EXIT = 1
    GRID_SYNC = 2
    POLL = 3
    TAKE_TURN = 4
    CONVERGE = 5
    ACTIVE_MASK = 6
    WARP_SYNC = 7
    BALLOT = 8
    SHUFFLE = 9
    MATCH_ANY = 10


# A thread's state is its pause, then a lane to read or a vote, then the point to go on from.
_PAUSE_BITS = 15
_OPERAND_SHIFT = 4
_POINT_SHIFT = 9
# The news of a round is a bit for each pause that a thread is at, these bits, and a count of votes.
_LANES_READY = 1 << 11
_TURN_TAKEN = 1 << 12
_PROGRESS = 1 << 13
_VOTES_SHIFT = 16

# A block stands aside after so many rounds in which threads polled and none got out of its loop.
_PATIENCE = 32
# Or after so many in all, since loops that do end may be inside one that waits.
_MOST_POLLING_ROUNDS = 1 << 14


def run_resumably(
    body: ir.Body, crew: Crew, library: Library, *, persistent: bool, stands_aside: bool
) -> ir.Body:
    """With `persistent`, a block's memory starts as zeros and lasts until the next dispatch."""
    body = unshare(expand(body, _converge_each_turn))
    return _Rounds(body, crew, library, persistent, stands_aside).kernel()


def _converge_each_turn(statement: ir.Stmt) -> list[ir.Stmt]:
    """Lanes converge by waiting for those at earlier points, so none may go round a loop early."""
    if isinstance(statement, ir.Loop):
        inside = list(walk.statements([statement]))
        converges = any(performs(each, "converge", "active_mask") for each in inside)
        if converges and not performs(inside[1], "poll"):
            step = (mark(CONVERGE, statement.span), *statement.step)
            return [walk.replace(statement, step=step)]
    return [statement]


class _Rounds:
    def __init__(
        self, body: ir.Body, crew: Crew, library: Library, persistent: bool, stands_aside: bool
    ) -> None:
        self.crew = crew
        self.library = library
        self.persistent = persistent
        self.stands_aside = stands_aside
        self.warps = math.ceil(crew.threads / WARP_SIZE)
        self.tally = Tally()
        self.ready = build.shared_words("ready", self.warps)
        self.states = self.masks = self.values = build.shared_words("states", crew.threads)
        if any(map(names_lanes, walk.statements(body))):
            self.masks = build.shared_words("masks", crew.threads)
            self.values = build.shared_words("values", crew.threads)
        self.state = build.element(self.states, THREAD)
        self.news = ir.Variable("news", ir.U32)
        self.received = ir.Variable("received", ir.U32)
        self.receives = False
        self.segments = Segments(ir.Variable("point", ir.U32))
        body = expand(body, self._report_progress)
        self.segments.add(self.segments.new_point(), body, is_meeting, self._pause, self._exit)

    def _report_progress(self, statement: ir.Stmt) -> Code:
        if not performs(statement, "progress"):
            return [statement]
        return [self.tally.change("atomic_or", _PROGRESS)] if self.stands_aside else []

    def _exit(self, statement: ir.Return) -> Code:
        return [build.store(self.state, Pause.EXIT, statement.span), self.segments.stop()]

    def _pause(self, meeting: ir.Stmt, code: Code) -> Code:
        assert isinstance(meeting, ir.Perform)
        name, span, operands = meeting.builtin.name, meeting.span, list(meeting.arguments)
        pause = Pause[name.removesuffix("_count").upper()]
        point = self.segments.new_point()
        if names_lanes(meeting):
            for array, operand in zip([self.masks, self.values], operands, strict=False):
                word = build.convert(operand, ir.U32)
                code.append(build.store(build.element(array, THREAD), word, span))
            del operands[:2]
        state = build.value(point << _POINT_SHIFT | pause)
        for operand in operands:
            shifted = build.binary(build.convert(operand, ir.U32), "<<", _OPERAND_SHIFT)
            state = build.binary(state, "|", shifted)
        code += [build.store(self.state, state, span), self.segments.stop()]
        self.segments.code[point] += self._resumption(meeting, pause)
        return self.segments.code[point]

    def _resumption(self, meeting: ir.Perform, pause: Pause) -> Code:
        if pause is Pause.TAKE_TURN:
            before = ir.Variable("", ir.U32)
            taken = build.when(build.has_bits(before, _TURN_TAKEN), self.segments.stop())
            progress = _PROGRESS if self.stands_aside else 0
            return [self.tally.change("atomic_or", _TURN_TAKEN | progress, before), taken]
        if meeting.result is None:
            return []
        if pause is Pause.BARRIER:
            votes = build.convert(build.binary(self.news, ">>", _VOTES_SHIFT), ir.I32)
            return [build.declare(meeting.result, votes, meeting.span)]
        self.receives = True
        return [build.declare(meeting.result, self.received, meeting.span)]

    def kernel(self) -> ir.Body:
        script = Script(self.crew)
        lasting = self.segments.lasting_variables()
        if self.persistent:
            for variable in lasting:
                self.crew.keep_in_block(variable)
        else:
            script.declare(*lasting)
            self._each_thread(script, build.store(self.state, Pause.BARRIER))
        script.together(self.tally.clear())

        rounds, turn = ir.Label(), Script(self.crew)
        self._schedule(turn)
        if self.stands_aside:
            self._stand_aside(script, turn, rounds)
        released = self._release(script, turn, rounds)
        pause = build.binary(self.state, "&", _PAUSE_BITS)
        goes_on = build.binary(self._is_ready(), "||", build.binary(pause, "==", released))
        point = build.declare(self.segments.point, build.binary(self.state, ">>", _POINT_SHIFT))
        self._each_thread(turn, build.when(goes_on, point, self.segments.machine(lasting)))
        script.together(ir.Loop(NOWHERE, rounds, build.TRUE, turn.finish()))
        return script.finish()

    def _each_thread(self, script: Script, *code: ir.Stmt) -> None:
        present = self.crew.present
        script.each(*([build.when(present, *code)] if present else code))

    def _is_ready(self) -> ir.Expr:
        return build.has_bits(build.binary(build.element(self.ready, WARP), ">>", LANE), 1)

    def _schedule(self, turn: Script) -> None:
        """Declares `news`, and gives each lane that is ready its result."""
        states, masks, values, ready = (
            build.address(build.element(array, 0))
            for array in (self.states, self.masks, self.values, self.ready)
        )
        found = ir.Variable("", ir.U32)
        schedule = self.library("__bgc_schedule_warp")
        turn.barrier()
        turn.together(
            build.when(
                build.binary(INVOCATION, "<", self.warps),
                build.call(
                    schedule, states, masks, ready, INVOCATION, self.crew.threads, result=found
                ),
                self.tally.change("atomic_or", build.binary(found, "%", 1 << _VOTES_SHIFT)),
                self.tally.change("atomic_add", build.binary(found, "&", 0xFFFF << _VOTES_SHIFT)),
            )
        )
        turn.barrier()
        if self.receives:
            result, collect = ir.Variable("", ir.U32), self.library("__bgc_collect")
            call = build.call(collect, states, masks, values, ready, THREAD, result=result)
            turn.declare(self.received)
            receive = build.when(self._is_ready(), call, build.store(self.received, result))
            self._each_thread(turn, receive)
        turn.together(*self.tally.take(self.news))

    def _any(self, pause: Pause) -> ir.Expr:
        return build.has_bits(self.news, 1 << pause)

    def _release(self, script: Script, turn: Script, rounds: ir.Label) -> ir.Variable:
        """When no lane is ready, those at a barrier go on. With none there, the dispatch ends."""
        released, nobody = ir.Variable("released", ir.U32), _PAUSE_BITS
        end: Code = [ir.Break(NOWHERE, rounds)]
        last_resort = build.value(nobody)
        if self.persistent:
            # Threads found at a grid sync when a dispatch starts got there in the one before.
            first = ir.Variable("first_round", ir.BOOL)
            script.together(build.declare(first, build.TRUE))
            synced = build.both(first, self._any(Pause.GRID_SYNC))
            last_resort = build.select(synced, Pause.GRID_SYNC, nobody)
            end.insert(0, build.when(self._any(Pause.GRID_SYNC), build.perform("dispatch_again")))
        waiting = build.select(self._any(Pause.BARRIER), Pause.BARRIER, last_resort)
        lanes_ready = build.has_bits(self.news, _LANES_READY)
        stuck = build.both(build.negation(lanes_ready), build.binary(released, "==", nobody))
        turn.together(
            build.declare(released, build.select(lanes_ready, nobody, waiting)),
            build.when(stuck, *end),
            *([build.store(first, build.FALSE)] if self.persistent else []),
        )
        return released

    def _stand_aside(self, script: Script, turn: Script, rounds: ir.Label) -> None:
        """Ends the block's part in this dispatch when it seems to be waiting for another block."""
        idle, polling = ir.Variable("idle_rounds", ir.U32), ir.Variable("polling_rounds", ir.U32)
        script.together(build.declare(idle, 0), build.declare(polling, 0))
        count = [build.store(each, build.binary(each, "+", 1)) for each in (idle, polling)]
        enough = build.binary(
            build.binary(idle, ">", _PATIENCE),
            "||",
            build.binary(polling, ">", _MOST_POLLING_ROUNDS),
        )
        turn.together(
            build.when(build.has_bits(self.news, _PROGRESS), build.store(idle, 0)),
            build.when(self._any(Pause.POLL), *count),
            build.when(enough, build.perform("dispatch_again"), ir.Break(NOWHERE, rounds)),
        )
