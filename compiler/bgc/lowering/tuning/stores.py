"""Writes neighbouring 8- and 16-bit elements as whole words, which need no atomic operation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bgc import ir
from bgc.analysis.effects import written_variable
from bgc.analysis.loops import mentioned
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import RangeFacts
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.editing import expand, spelling
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.guarded import guarded_runs, join_run
from bgc.lowering.tuning.waiting import Write, waiting_stores
from bgc.lowering.tuning.words import Destination, placed
from bgc.passes.building import zero


def join_stores(body: ir.Body, buffers: Buffers, facts: RangeFacts, has_warps: bool) -> ir.Body:
    return _Joiner(buffers, facts, has_warps).body(body, frozenset())


def sink_stores(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body:
    """Makes one narrow store of those that end both arms of an `if`, so that it can be joined."""

    def target(arm: ir.Body) -> ir.Element | None:
        match arm[-1:]:
            case (ir.Store(_, ir.Element() as place, _, False),) if place.type.size < WORD:
                return place if buffers.spot(place, facts) else None
        return None

    def sink(branch: ir.Stmt) -> list[ir.Stmt]:
        first, second = (
            map(target, walk.bodies(branch)) if isinstance(branch, ir.If) else (None, None)
        )
        # Equal forms are not enough: each holds only in its own arm.
        if not (first and second and spelling(first) == spelling(second)):
            return [branch]
        inside = set(map(written_variable, walk.statements([branch])))
        if mentioned(first.index, inside) or any(accesses_in(first.index)):
            return [branch]
        chosen = ir.Variable("chosen", first.type, branch.span)

        def keeping(arm: ir.Body) -> ir.Body:
            return (*arm[:-1], walk.replace(arm[-1], place=build.var(chosen)))

        declaration = build.declare(chosen, zero(chosen.type), branch.span)
        store = build.store(first, chosen, branch.span)
        return [declaration, walk.map_bodies(branch, keeping), store]

    return expand(body, sink)


class _Joiner:
    def __init__(self, buffers: Buffers, facts: RangeFacts, has_warps: bool) -> None:
        self._buffers = buffers
        self._facts = facts
        self._has_warps = has_warps

    def body(self, body: ir.Body, afterwards: frozenset[Holder]) -> ir.Body:
        """Each joined store only keeps its value, and the last of a run writes them all.

        `afterwards` has what the thread may access once it leaves the body.
        """
        later = self._accessed_from(body, afterwards)
        result: list[list[ir.Stmt]] = []
        for position, statement in enumerate(body):
            next_ = position if isinstance(statement, ir.Loop) else position + 1
            result.append([walk.map_bodies(statement, partial(self.body, afterwards=later[next_]))])
        for guarded in guarded_runs(body, self._buffers, self._facts):
            first, stop = guarded.positions.start, guarded.positions.stop
            hands_on = self._may_hand_on(guarded.line.buffer, later[stop])
            joined = join_run(guarded, body[first:stop], self._buffers, hands_on)
            result[first:stop] = [joined, *([] for _ in guarded.positions[1:])]
        groups = waiting_stores(body, self._buffers, self._facts, range(WORD))
        runs = ((run, group[-1].position) for group in groups for run in _whole_words(group))
        for run, end_of_group in runs:
            start, end = run[0].spot.offset, run[-1].spot.end
            final, last, _ = max(run, key=lambda write: write.position)
            if not self._buffers.holds_words(last, start, end - 1):
                continue
            words: dict[int, ir.Expr] = {}
            for position, spot, value in run:
                result[position] = []
                number, byte = divmod(spot.offset - start, WORD)
                bits = build.hold("part", placed(value, byte), result[position])
                words[number] = build.binary(words[number], "|", bits) if byte else bits
            hands_on = self._may_hand_on(last.line.buffer, later[end_of_group + 1])
            at = build.hold("at", last.byte_index(start), result[final])
            Destination(self._buffers, last, at, hands_on).write([*words.values()], result[final])
        return tuple(each for statements in result for each in statements)

    def _may_hand_on(self, buffer: ir.Variable, later: frozenset[Holder]) -> bool:
        """A lane may run ahead of the neighbour that stores its tail, so it must not look back."""
        return self._has_warps and not later & {buffer, Elsewhere.ANYWHERE}

    def _accessed_from(
        self, body: ir.Body, afterwards: frozenset[Holder]
    ) -> list[frozenset[Holder]]:
        """For each position, and for the end, what the thread may access from there on."""
        later = [afterwards]
        for statement in reversed(body):
            views = (self._buffers.addresses.view_of(place) for place, _ in accesses_in(statement))
            later.append(later[-1].union(*map(holders_of, views)))
        return later[::-1]


def _whole_words(group: list[Write]) -> Iterator[list[Write]]:
    """The runs of stores with no gap between them, cut to whole words."""
    runs: list[list[Write]] = []
    for write in sorted(group, key=lambda each: each.spot.offset):
        if runs and runs[-1][-1].spot.end == write.spot.offset:
            runs[-1].append(write)
        elif not (write.spot.line.is_aligned and write.spot.offset % WORD):
            runs.append([write])
    for run in runs:
        in_word = WORD // run[0].spot.place.type.size
        if whole := len(run) - len(run) % in_word:
            yield run[:whole]
