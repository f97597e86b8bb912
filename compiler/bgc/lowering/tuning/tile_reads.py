"""Reads four words of a tile as one vector, where a driver will not: at constant indices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot
from bgc.lowering.tuning.near_reads import Read, ReadJoiner
from bgc.passes.building import with_body

_LANES = 4
_VECTOR = _LANES * WORD
_ALL = False


def join_tile_reads(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """The target must have `lane_stores`, since the tile becomes an array of vectors."""
    body = kernel.body or ()
    types: dict[Holder, set[ir.Type | None]] = defaultdict(set)
    for place, access in accesses_in(*body):
        is_plain = access.operation == "store" or (
            access.operation == "load" and (_ALL or isinstance(place.index, ir.Const))
        )
        for holder in holders_of(buffers.addresses.view_of(place)):
            types[holder].add(place.type if is_plain and not access.volatile else None)
    tiles = {
        tile: tile.type.size
        for tile, used in types.items()
        if isinstance(tile, ir.Variable) and tile.space is ir.Space.SHARED
        if used - {ir.ArrayType(ir.F32, 4)} in ({ir.F32}, {ir.I32}, {ir.U32})
        and tile.type.size >= _VECTOR
    }
    if not tiles:
        return kernel
    joiner = _Vectors(replace(buffers, sizes=tiles), analyze_ranges(kernel, known))
    return with_body(kernel, joiner.join(body))


class _Vectors(ReadJoiner):
    def is_wanted(self, place: ir.Element) -> bool:
        return place.type.size == WORD

    def clusters(self, reads: list[Read]) -> Iterable[list[Read]]:
        by_vector: dict[int, list[Read]] = defaultdict(list)
        for read in reads:
            by_vector[read[1].offset // _VECTOR].append(read)
        return by_vector.values()

    def read(self, first: Spot, spots: list[Spot], out: list[ir.Stmt]) -> list[ir.Expr]:
        if len({spot.offset for spot in spots}) < _LANES or any(
            c % 16 for _, c in first.line.terms
        ):
            return []
        lane, span, element = first.place.type, first.place.span, self.buffers.addresses.element
        type_ = ir.ArrayType(lane, _LANES)
        vector = ir.Variable("four", type_, span)
        index = build.binary(build.convert(first.place.index, ir.U32), "/", _LANES)
        source = element(DirectView(first.line.buffer, _VECTOR), type_, index, span)
        copy = element(DirectView(vector, _VECTOR), type_, build.u32(0, span), span)
        out.append(ir.Store(span, copy, build.load(source)))
        lanes = (build.u32(spot.offset % _VECTOR // WORD, span) for spot in spots)
        return [build.load(element(DirectView(vector, WORD), lane, each, span)) for each in lanes]
