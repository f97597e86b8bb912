"""Joins the narrow stores of a run of `if` statements, such as neighbouring threads have."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from bgc import ir
from bgc.analysis.jumps import Jump
from bgc.analysis.ranges import RangeFacts
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import PointerView
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import expand
from bgc.lowering.tuning.buffers import WORD, Buffers, Line, Spot
from bgc.lowering.tuning.words import Destination, placed

_MOST_WORDS = 4


class Run(NamedTuple):
    """The statements at `positions`, whose stores fill `words` from an offset of one line."""

    positions: range
    spots: dict[ir.Place, Spot]
    start: int
    words: int

    @property
    def line(self) -> Line:
        return next(iter(self.spots.values())).line


def guarded_runs(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> Iterator[Run]:
    found = [_stores_in(statement, buffers, facts) for statement in body]
    for line, group in groupby(
        range(len(body)), lambda at: found[at][0].line if found[at] else None
    ):
        positions = list(group)
        if line is None or len(positions) < 2:
            continue
        spots = [spot for at in positions for spot in found[at]]
        covered = {byte for spot in spots for byte in range(spot.offset, spot.end)}
        start = min(covered) - min(covered) % WORD * line.is_aligned
        words = (max(covered) - start) // WORD + 1
        is_dense = WORD <= len(covered) == max(covered) - min(covered) + 1
        whole_words = buffers.sizes[line.buffer] // WORD * WORD
        is_inside = all(spot.bytes.high < whole_words for spot in spots)
        straddles = any((spot.offset - start) % spot.place.type.size for spot in spots)
        if is_dense and is_inside and not straddles and words <= _MOST_WORDS:
            places: dict[ir.Place, Spot] = {spot.place: spot for spot in spots}
            yield Run(range(positions[0], positions[-1] + 1), places, start, words)


def _stores_in(statement: ir.Stmt, buffers: Buffers, facts: RangeFacts) -> list[Spot]:
    """Its narrow stores, if all lie on one line and nothing else in it could see them."""
    if not isinstance(statement, ir.If):
        return []
    if any(isinstance(each, ir.Loop | ir.Perform | Jump) for each in walk.statements([statement])):
        return []
    accesses = list(accesses_in(statement))
    written = {buffers.holding(place) for place, access in accesses if access.writes} - {None}
    spots = []
    for place, access in accesses:
        if access.volatile or isinstance(buffers.addresses.view_of(place), PointerView):
            return []
        if buffers.holding(place) in written:
            spot = buffers.spot(place, facts)
            if not (spot and access.writes and place.type.size < WORD):
                return []
            spots.append(spot)
    return spots if len({(spot.line, spot.place.type.size) for spot in spots}) == 1 else []


def join_run(run: Run, statements: ir.Body, buffers: Buffers, hands_on: bool) -> list[ir.Stmt]:
    """Each store only notes its bits, and they are all written after the last statement."""
    first = next(iter(run.spots.values()))
    span, out = first.place.span, list[ir.Stmt]()
    at = build.hold("at", build.u32(0, span), out)
    values = [build.hold("word", build.u32(0, span), out) for _ in range(run.words)]
    masks = [build.hold("mask", build.u32(0, span), out) for _ in range(run.words)]

    def note(store: ir.Stmt) -> list[ir.Stmt]:
        if not isinstance(store, ir.Store) or (spot := run.spots.get(store.place)) is None:
            return [store]
        word, byte = divmod(spot.offset - run.start, WORD)
        own = (1 << 8 * spot.place.type.size) - 1 << 8 * byte
        others = build.binary(values[word], "&", ir.U32.max ^ own)
        changes = (
            (at, spot.byte_index(run.start)),
            (values[word], build.binary(others, "|", placed(store.value, byte))),
            (masks[word], build.binary(masks[word], "|", own)),
        )
        return [build.store(held.place, value, store.span) for held, value in changes]

    out += expand(statements, note)
    writing: list[ir.Stmt] = []
    Destination(buffers, first, at, hands_on).write_masked(values, masks, writing)
    stored = reduce(
        lambda left, right: build.binary(left, "|", right), masks[1:], build.value(masks[0])
    )
    return [*out, ir.If(span, build.binary(stored, "!=", 0), tuple(writing))]
