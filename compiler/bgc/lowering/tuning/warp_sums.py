"""Has a warp add up its own floats first, where all its lanes add to one sum in memory.

WGSL adds a double, or a float in shared memory, by a loop that lets one lane through at a time.
"""

from __future__ import annotations

from bgc import ir
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.editing import expand
from bgc.passes.building import with_body
from bgc.passes.fold import bits_of, reinterpret


def sum_in_warps(kernel: ir.Function, addresses: Addresses) -> ir.Function:
    """For a device whose subgroups are warps, once pointers have become indices."""

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        match statement:
            case ir.Perform(
                _, None, ir.Builtin(name="atomic_add"), (ir.Address(place=ir.Element() as sum_), _)
            ) if isinstance(sum_.type, ir.FloatType) and sum_.index.type.size == 4:
                view = addresses.view_of(sum_)
                if isinstance(view, DirectView) and (
                    sum_.type == ir.F64 or view.variable.space is ir.Space.SHARED
                ):
                    return _summing(statement, sum_)
        return [statement]

    return with_body(kernel, expand(kernel.body or (), change))


def _summing(addition: ir.Perform, sum_: ir.Element) -> list[ir.Stmt]:
    span, out = addition.span, list[ir.Stmt]()
    at, total = build.hold("at", sum_.index, out), build.hold("total", addition.arguments[1], out)
    lane = build.binary(build.intrinsic("invocation_index", span), "%", WARP_SIZE)
    own = build.convert(at, ir.U32)
    first = build.result_of("subgroup_shuffle", out, own, build.u32(0, span))
    agreeing = build.result_of("subgroup_ballot", out, build.binary(own, "==", first))
    is_one_sum = build.hold("is_one_sum", build.binary(agreeing, "==", ir.U32.max), out)
    steps: list[ir.Stmt] = []
    for distance in (16, 8, 4, 2, 1):
        theirs = _from_lane(total, build.binary(lane, "^", distance), steps)
        steps.append(build.store(total.place, build.binary(total, "+", theirs), span))
    adds = build.binary(build.negation(is_one_sum), "||", build.binary(lane, "==", 0))
    address = build.address(walk.replace(sum_, index=at))
    last = walk.replace(addition, arguments=(address, total))
    return [*out, ir.If(span, is_one_sum, tuple(steps)), ir.If(span, adds, (last,))]


def _from_lane(value: ir.Expr, lane: ir.Expr, out: list[ir.Stmt]) -> ir.Expr:
    bits = bits_of(value)

    def word(shift: int) -> ir.Expr:
        own = build.convert(build.binary(bits, ">>", shift), ir.U32)
        theirs = build.result_of("subgroup_shuffle", out, own, lane)
        return build.binary(build.convert(theirs, bits.type), "<<", shift)

    received = word(0) if value.type.size == 4 else build.binary(word(0), "|", word(32))
    return reinterpret(received, value.type)
