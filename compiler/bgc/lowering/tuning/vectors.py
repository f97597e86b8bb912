"""Writes neighbouring elements, such as the members of a `float4`, as one vector."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bgc import ir
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.target import Target
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.waiting import Write, waiting_stores
from bgc.passes.building import with_body


class _Vector(NamedTuple):
    lanes: int
    lane_size: int

    @property
    def size(self) -> int:
        return self.lanes * self.lane_size


def join_members(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> ir.Function:
    for shape in [_Vector(4, WORD), _Vector(2, WORD), *[_Vector(2, 2 * WORD)] * target.native_f64]:
        kernel = _join(kernel, known, buffers, shape)
    return kernel


def _join(kernel: ir.Function, known: Assumptions, buffers: Buffers, shape: _Vector) -> ir.Function:
    """Only where every store to a buffer is joined, since one word's would make its cells words."""
    body = kernel.body or ()
    stores = buffers.count_stores(body)
    chosen = {
        buffer
        for buffer, count in stores.items()
        if count % shape.lanes == 0 and buffers.sizes[buffer] % shape.size == 0
    }
    if not chosen:
        return kernel
    facts = analyze_ranges(kernel, known)
    bodies = [body, *(inner for each in walk.statements(body) for inner in walk.bodies(each))]
    joined = Counter(
        vector[0].spot.line.buffer
        for each in bodies
        for vector in _vectors(each, buffers, facts, shape)
    )
    chosen = {buffer for buffer in chosen if joined[buffer] * shape.lanes == stores[buffer]}

    def join(body: ir.Body) -> ir.Body:
        result = [[walk.map_bodies(each, join)] for each in body]
        for vector in _vectors(body, buffers, facts, shape):
            if vector[0].spot.line.buffer in chosen:
                _gather(vector, buffers, result)
        return tuple(each for statements in result for each in statements)

    return with_body(kernel, join(body)) if chosen else kernel


def _vectors(
    body: ir.Body, buffers: Buffers, facts: RangeFacts, shape: _Vector
) -> Iterator[list[Write]]:
    """Stores that fill an aligned vector, in the order of the body."""
    size = shape.size
    for group in waiting_stores(body, buffers, facts, [shape.lane_size]):
        if not group[0].spot.line.is_aligned_to(size):
            continue
        by_vector: dict[tuple[int, ir.Type], list[Write]] = defaultdict(list)
        for write in group:
            if not ir.is_aggregate(lane := write.spot.place.type):  # A `float2` is no lane.
                by_vector[write.spot.offset // size, lane].append(write)
        yield from (writes for writes in by_vector.values() if len(writes) == shape.lanes)


def _gather(writes: list[Write], buffers: Buffers, result: list[list[ir.Stmt]]) -> None:
    """Each store goes to a local vector, which the last then copies."""
    final, last, _ = writes[-1]
    lane, span, element = last.place.type, last.place.span, buffers.addresses.element
    type_ = ir.ArrayType(lane, len(writes))
    members = ir.Variable("members", type_, span)
    for position, spot, value in writes:
        which = build.u32(spot.offset % type_.size // lane.size, span)
        place = element(DirectView(members, lane.size), lane, which, spot.place.span)
        result[position] = [ir.Store(spot.place.span, place, value)]
    whole = element(DirectView(members, type_.size), type_, build.u32(0, span), span)
    index = build.binary(build.convert(last.place.index, ir.U32), "/", type_.count)
    place = element(DirectView(last.line.buffer, type_.size), type_, index, span)
    result[final].append(ir.Store(span, place, build.load(whole)))
