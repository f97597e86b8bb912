"""Has the lanes whose narrow elements fill a word exchange them, and each store the whole word.

Where that cannot be proved, the shader's `join_narrow` finds it out at several times the cost.
"""

from __future__ import annotations

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import unshare
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot, bit_in_word
from bgc.lowering.tuning.lane_groups import aligned_stores
from bgc.lowering.tuning.words import placed
from bgc.passes.building import with_body


def join_lanes(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """The target's subgroups must be warps."""
    assert known.block
    stored = (place for place, access in accesses_in(*kernel.body or ()) if access.writes)
    types = {each.type for each in stored if buffers.holding(each)}
    sizes = {each.size for each in types if isinstance(each, ir.IntType) and each.size < WORD}
    if not sizes:
        return kernel
    body = unshare(kernel.body or ())
    facts = analyze_ranges(with_body(kernel, body), known)
    aligned = {size: aligned_stores(body, WORD // size, known.block, facts) for size in sizes}

    def joined(statements: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in statements:
            match statement:
                case ir.Store(_, ir.Element(type=ir.IntType(size=size)) as place, value, False) if (
                    statement in aligned.get(size, ()) and (spot := buffers.spot(place, facts))
                ):
                    _store_word(spot, value, buffers, out)
                case _:
                    out.append(walk.map_bodies(statement, joined))
        return tuple(out)

    return with_body(kernel, joined(body))


def _store_word(spot: Spot, value: ir.Expr, buffers: Buffers, out: list[ir.Stmt]) -> None:
    span, size = spot.place.span, spot.place.type.size
    lane = build.binary(build.intrinsic("invocation_index", span), "*", size)
    word = build.hold("word", build.binary(placed(value, 0), "<<", bit_in_word(lane)), out)
    for distance in range(1, WORD // size // 2 + 1):
        other = build.result_of("subgroup_exchange", out, word, build.u32(distance, span))
        word = build.hold("word", build.binary(word, "|", other), out)
    index = build.binary(spot.byte_index(spot.offset), ">>", 2)
    out.append(ir.Store(span, buffers.word(spot, index), word))
