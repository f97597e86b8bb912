"""The last step of tuning: lets each thread wait for several reads at a time."""

from __future__ import annotations

import math

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir import walk
from bgc.lowering.census import accesses_in, holders_of
from bgc.lowering.target import Target
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.early_reads import read_early
from bgc.lowering.tuning.fitness import may_be_copied
from bgc.lowering.tuning.loads import join_loads
from bgc.lowering.tuning.stores import join_stores
from bgc.lowering.tuning.unrolling import ask_to_overlap, pair_turns
from bgc.lowering.weights import unrolling_cost
from bgc.passes import specialize
from bgc.passes.building import with_body

# Half of what fills a large GPU, and of what fills one of its multiprocessors.
_FEW_INVOCATIONS, _FEW_SIDE_BY_SIDE = 1 << 17, 1 << 10


def hide_latency(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> ir.Function:
    if not may_be_copied(kernel):
        return kernel
    body = kernel.body or ()
    if any(isinstance(each, ir.Loop) for each in walk.statements(body)):
        body = pair_turns(body, analyze_ranges(kernel, known))
        kernel = with_body(kernel, body)
        if _leaves_gpu_idle(body, known, buffers, target):
            kernel = _overlap_turns(kernel, known, buffers, target)
    return read_early(kernel, known, buffers)


def _overlap_turns(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> ir.Function:
    """The turns of a thread that goes along a row of bytes then also fill words."""
    if (asked := ask_to_overlap(kernel.body or (), buffers)) is None:
        return kernel
    kernel = specialize(with_body(kernel, asked), known, unrolling_cost(target))
    body = kernel.body or ()
    if all(place.type.size >= WORD for place, _ in accesses_in(*body)):
        return kernel
    body = join_stores(body, buffers, analyze_ranges(kernel, known), target.subgroup_size == 32)
    facts = analyze_ranges(with_body(kernel, body), known)
    return with_body(kernel, join_loads(body, buffers, facts))


def _leaves_gpu_idle(body: ir.Body, known: Assumptions, buffers: Buffers, target: Target) -> bool:
    """Under Vulkan, a multiprocessor has no more shared memory than one workgroup may take."""
    assert known.grid and known.block
    views = (buffers.addresses.view_of(place) for place, _ in accesses_in(*body))
    variables = {
        each for view in views for each in holders_of(view) if isinstance(each, ir.Variable)
    }
    shared = sum(each.type.size for each in variables if each.space is ir.Space.SHARED)
    side_by_side = target.limits.max_compute_workgroup_storage_size // max(shared, 1)
    invocations = math.prod(known.block)
    return (
        invocations * math.prod(known.grid) <= _FEW_INVOCATIONS
        or invocations * side_by_side <= _FEW_SIDE_BY_SIDE
    )
