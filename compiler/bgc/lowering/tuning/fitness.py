"""Which kernels may have their threads regrouped, and which gain by it."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.affine import Form
from bgc.analysis.effects import call_graph
from bgc.analysis.loops import has_loop
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir import walk
from bgc.lowering.census import accesses_in, holders_of
from bgc.lowering.tuning.buffers import Buffers
from bgc.passes.building import size

# A larger kernel is not written twice.
_MOST_COPIED_NODES = 4000
_MOST_SHORT_NODES = 800
_MOST_SHORT_ACCESSES = 8
_LONGEST_STEP = 8


def may_be_copied(kernel: ir.Function) -> bool:
    return size(kernel.body or ()) <= _MOST_COPIED_NODES


def is_plain(kernel: ir.Function, buffers: Buffers, may_share: bool = False) -> bool:
    """Whether its threads keep nothing in memory, and meet only in atomics.

    If they `may_share`, they may also have shared memory and barriers.
    """
    body = kernel.body or ()
    refused = {ir.Space.LOCAL} if may_share else {ir.Space.LOCAL, ir.Space.SHARED}
    for place, access in accesses_in(*body):
        holders = holders_of(buffers.addresses.view_of(place))
        spaces = {holder.space for holder in holders if isinstance(holder, ir.Variable)}
        if access.volatile or spaces & refused:
            return False
    used = (each.builtin for each in walk.statements(body) if isinstance(each, ir.Perform))
    return all(
        each.effect is ir.Effect.ATOMIC or (may_share and each.name == "barrier") for each in used
    )


def may_run_together(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> bool:
    """Not if a thread can fail, since the fault could not name it, or uses its invocation."""
    if not may_be_copied(kernel):
        return False
    for function in call_graph(kernel):
        facts = analyze_ranges(function, known)
        for node in walk.descendants(*function.body or ()):
            match node:
                case ir.Element() if not buffers.is_proved(node, facts):
                    return False
                case ir.Loop() if not facts.ends(node):
                    return False
                case ir.Intrinsic(builtin=ir.Builtin(name="invocation_index")):
                    return False
    return True


def is_short(kernel: ir.Function, buffers: Buffers) -> bool:
    code = tuple(statement for each in call_graph(kernel) for statement in each.body or ())
    in_buffers = [place for place, _ in accesses_in(*code) if buffers.holding(place)]
    return (
        size(code) <= _MOST_SHORT_NODES
        and len(in_buffers) <= _MOST_SHORT_ACCESSES
        and not has_loop(code)
    )


def streams(kernel: ir.Function, known: Assumptions) -> bool:
    """Whether its stores are scalars that lie side by side. Others are no faster in groups."""
    facts = analyze_ranges(kernel, known)
    for place, access in accesses_in(*kernel.body or ()):
        terms = (facts.form(place.index) or Form(0)).terms
        steps = [each for symbol, each in terms if facts.coordinates.get(symbol) == "thread_idx_x"]
        if access.writes and (ir.is_aggregate(place.type) or max(steps, default=0) > _LONGEST_STEP):
            return False
    return True
