"""Float sums that many threads add to, where the device has no atomic addition for them.

A loop of compare-and-swap lets one thread through at a time. Here a thread takes the sum out, adds
to it and puts it back. If it displaces another's, it carries that on, so rivals' work combines.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

from bgc import ir
from bgc.analysis.effects import call_graph
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import Access, Holder, holders_of, own_accesses
from bgc.lowering.editing import expand, performs
from bgc.lowering.layout import has_float_atomics
from bgc.lowering.target import Target
from bgc.lowering.tuning.fields import Field, Fields
from bgc.passes.building import unsigned, with_body
from bgc.passes.fold import reinterpret

_ANY_BYTE = Field(period=1, start=0, size=1)


@dataclass
class _Buffer:
    accesses: set[Access] = field(default_factory=set)
    sums: dict[ir.Stmt, Field] = field(default_factory=dict)
    others: set[Field] = field(default_factory=set)

    def sums_are_alone(self) -> bool:
        pairs = product(set(self.sums.values()), self.others)
        return all(total.is_apart_from(other) for total, other in pairs)


def combine_sums(kernel: ir.Function, addresses: Addresses, target: Target) -> ir.Function:
    """Only where nothing else touches them, since a sum is not always in its place."""
    body = kernel.body or ()
    if not any(performs(statement, "atomic_add") for statement in walk.statements(body)):
        return kernel
    fields = Fields(body)
    buffers: defaultdict[Holder, _Buffer] = defaultdict(_Buffer)
    for statement in walk.statements(s for each in call_graph(kernel) for s in each.body or ()):
        for place, access in own_accesses(statement):
            view = addresses.view_of(place)
            where = fields.of(place, view.unit) if isinstance(view, DirectView) else _ANY_BYTE
            adds = access.operation == "atomic_add" and isinstance(place.type, ir.FloatType)
            for buffer in map(buffers.__getitem__, holders_of(view)):
                buffer.accesses.add(access)
                if adds and isinstance(view, DirectView) and _is_unseen(statement, view):
                    buffer.sums[statement] = where
                else:
                    buffer.others.add(where)
    chosen = {
        statement
        for buffer in buffers.values()
        if buffer.sums_are_alone() and not has_float_atomics(buffer.accesses, target)
        for statement in buffer.sums
    }
    if not chosen or not all(isinstance(holder, ir.Variable) for holder in buffers):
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
