"""Float sums that many threads add to, where the device has no atomic addition for them.

A loop of compare-and-swap lets one thread through at a time. Here a thread takes the sum out, adds
to it and puts it back. If it displaces another's, it carries that on, so rivals' work combines.
"""

from __future__ import annotations

from bgc import ir
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import Holder, holders_of, own_accesses
from bgc.lowering.editing import expand
from bgc.lowering.target import Target
from bgc.passes.building import unsigned, with_body
from bgc.passes.fold import reinterpret


def combine_sums(kernel: ir.Function, addresses: Addresses, target: Target) -> ir.Function:
    """Only in buffers that nothing else touches, since a sum is not always in its place."""
    types = (ir.F64,) if "shader-float32-atomic" in target.features else (ir.F64, ir.F32)
    body = kernel.body or ()
    sums: dict[ir.Stmt, Holder] = {}
    observed: set[Holder] = set()
    for statement in walk.statements(body):
        for place, access in own_accesses(statement):
            view = addresses.view_of(place)
            adds = access.operation == "atomic_add" and place.type in types
            if adds and isinstance(view, DirectView) and _is_unseen(statement, view):
                sums[statement] = view.variable
            else:
                observed.update(holders_of(view))
    chosen = {statement for statement, buffer in sums.items() if buffer not in observed}
    if not chosen or not all(isinstance(holder, ir.Variable) for holder in observed):
        return kernel
    return with_body(kernel, expand(body, lambda s: _carry(s) if s in chosen else [s]))


def _is_unseen(addition: ir.Stmt, view: DirectView) -> bool:
    is_buffer = view.variable.space is ir.Space.DEVICE
    return is_buffer and isinstance(addition, ir.Perform) and addition.result is None


def _carry(addition: ir.Stmt) -> list[ir.Stmt]:
    address, operand = walk.operands(addition)
    assert isinstance(address, ir.Address) and isinstance(address.place, ir.Element)
    span, type_, out = addition.span, operand.type, list[ir.Stmt]()
    bits = unsigned(type_.size)
    index = build.hold("at", address.place.index, out)
    cell = build.address(walk.replace(address.place, type=bits, index=index))
    carried = build.hold("carried", build.value(operand), out)
    # Adding a negative zero changes nothing, so it marks the place as empty.
    empty = ir.Const(bits, span, 1 << bits.bits - 1)
    taken, displaced, label = ir.Variable("taken", bits), ir.Variable("displaced", bits), ir.Label()
    total = build.binary(carried, "+", reinterpret(build.value(taken), type_))
    # An access out of bounds gives zeros. A true zero can be dropped too, after adding another.
    only_zeros = build.binary(build.binary(taken, "|", displaced), "==", 0)
    is_done = build.binary(build.binary(displaced, "==", empty), "||", only_zeros)
    turn = (
        build.perform("atomic_exchange", cell, empty, result=taken, span=span),
        build.perform(
            "atomic_exchange", cell, reinterpret(total, bits), result=displaced, span=span
        ),
        build.when(is_done, ir.Break(span, label)),
        build.store(carried.place, reinterpret(build.value(displaced), type_), span),
    )
    return [*out, ir.Loop(span, label, build.TRUE, turn)]
