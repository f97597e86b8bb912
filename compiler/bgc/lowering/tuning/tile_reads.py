"""Reads four neighbouring words of a tile as one vector.

A driver does so by itself only where the index differs between threads.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.census import Access, Census
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot
from bgc.lowering.tuning.near_reads import Read, ReadJoiner
from bgc.passes.building import with_body
from bgc.passes.fold import fold

_LANES = 4
_VECTOR = _LANES * WORD


def join_tile_reads(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """Only where every read of a tile is joined. The target must have `lane_stores`."""
    body = kernel.body or ()
    tiles = {tile: tile.type.size for tile in _tiles_read_in_words(kernel, buffers)}
    if not tiles:
        return kernel
    facts = analyze_ranges(kernel, known)
    joined = _Vectors(replace(buffers, sizes=tiles), facts).join(body)
    if partly := set(_tiles_read_in_words(with_body(kernel, joined), buffers)):
        tiles = {tile: size for tile, size in tiles.items() if tile not in partly}
        joined = _Vectors(replace(buffers, sizes=tiles), facts).join(body) if tiles else body
    return with_body(kernel, joined)


def _tiles_read_in_words(kernel: ir.Function, buffers: Buffers) -> Iterator[ir.Variable]:
    """Those that hold one type, and have only plain loads and stores."""
    for tile, made in Census([kernel], buffers.addresses).accesses.items():
        if not isinstance(tile, ir.Variable) or tile.space is not ir.Space.SHARED:
            continue
        for lane in (ir.F32, ir.I32, ir.U32):
            types = lane, ir.ArrayType(lane, _LANES)
            plain = {Access(operation, each) for operation in ("load", "store") for each in types}
            if Access("load", lane) in made and made.keys() <= plain:
                yield tile


class _Vectors(ReadJoiner):
    def is_wanted(self, place: ir.Element) -> bool:
        return place.type.size == WORD

    def clusters(self, reads: list[Read]) -> Iterable[list[Read]]:
        by_vector: dict[int, list[Read]] = defaultdict(list)
        for read in reads:
            by_vector[read[1].offset // _VECTOR].append(read)
        return by_vector.values()

    def read(self, first: Spot, spots: list[Spot], out: list[ir.Stmt]) -> list[ir.Expr]:
        if len({spot.offset for spot in spots}) < _LANES or not first.line.is_aligned_to(_VECTOR):
            return []
        # A jump between the reads may be all that keeps the later ones inside the tile.
        start = first.offset - first.offset % _VECTOR
        if not self.buffers.holds_words(first, start, start + _VECTOR - 1):
            return []
        lane, span, element = first.place.type, first.place.span, self.buffers.addresses.element
        type_ = ir.ArrayType(lane, _LANES)
        vector = ir.Variable("four", type_, span)
        index = fold(build.binary(build.convert(first.place.index, ir.U32), "/", _LANES))
        source = element(DirectView(first.line.buffer, _VECTOR), type_, index, span)
        copy = element(DirectView(vector, _VECTOR), type_, build.u32(0, span), span)
        out.append(ir.Store(span, copy, build.load(source)))
        lanes = (build.u32(spot.offset % _VECTOR // WORD, span) for spot in spots)
        return [build.load(element(DirectView(vector, WORD), lane, each, span)) for each in lanes]
