"""Lets each thread wait for several reads at a time, once its work is settled."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.analysis.loops import has_loop
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.lowering.census import accesses_in
from bgc.lowering.target import Target
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.early_reads import read_early
from bgc.lowering.tuning.fitness import may_be_copied
from bgc.lowering.tuning.halves import fit_for_halves
from bgc.lowering.tuning.loads import join_loads, share_positions
from bgc.lowering.tuning.stores import join_stores
from bgc.lowering.tuning.unrolling import ask_to_overlap, unroll_cycles, unroll_passes
from bgc.lowering.weights import unrolling_cost
from bgc.passes import specialize
from bgc.passes.building import with_body


def hide_latency(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> ir.Function:
    if not may_be_copied(kernel):
        return kernel
    body = kernel.body or ()
    if has_loop(body):
        facts = analyze_ranges(kernel, known)
        if cycled := unroll_cycles(body, facts):
            kernel = with_body(kernel, cycled)
            facts = analyze_ranges(kernel, known)
        if passes := unroll_passes(kernel.body or (), buffers, facts):
            kernel = specialize(with_body(kernel, passes), known)
            facts = analyze_ranges(kernel, known)
        if asked := ask_to_overlap(kernel.body or (), buffers, facts):
            kernel = _overlap_turns(with_body(kernel, asked), known, buffers, target)
    return read_early(kernel, known, buffers, fit_for_halves(kernel, buffers, target))


def _overlap_turns(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> ir.Function:
    """The turns of a thread that goes along a row of bytes then also fill words."""
    kernel = specialize(kernel, known, unrolling_cost(target))
    body = kernel.body or ()
    if all(place.type.size >= WORD for place, _ in accesses_in(*body)):
        return kernel
    body = join_stores(body, buffers, analyze_ranges(kernel, known), target.has_warps)
    body = join_loads(body, buffers, analyze_ranges(with_body(kernel, body), known))
    kernel = with_body(kernel, body)
    halves = fit_for_halves(kernel, buffers, target)
    others = replace(buffers, sizes={k: v for k, v in buffers.sizes.items() if k not in halves})
    return with_body(kernel, share_positions(body, others, analyze_ranges(kernel, known)))
