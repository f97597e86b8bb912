"""The passes that take an optimised kernel to a program with no decisions left in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from bgc import ir
from bgc.analysis.effects import call_graph
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import Assumptions, RangeFacts, analyze_ranges
from bgc.diagnostics import Diagnostic
from bgc.ir import Dim3
from bgc.lowering.addresses import Addresses, lower_addresses
from bgc.lowering.arguments import Shape
from bgc.lowering.barriers import storage_barriers
from bgc.lowering.calls import remove_recursion
from bgc.lowering.census import Census
from bgc.lowering.choices import choose_values
from bgc.lowering.copies import split_copies
from bgc.lowering.demotion import demote_doubles
from bgc.lowering.doubles import lower_double_fma
from bgc.lowering.editing import map_functions
from bgc.lowering.features import Use, use
from bgc.lowering.layout import Home, Layout, lay_out
from bgc.lowering.log import LogSite
from bgc.lowering.loops import budget_loops, hoist_tests
from bgc.lowering.output import lower_output
from bgc.lowering.roots import Roots, bind_roots
from bgc.lowering.shader import MemoryUse, Schedule
from bgc.lowering.sharing import share_calls
from bgc.lowering.signature import Signature
from bgc.lowering.subnormals import keep_subnormals, subnormal_constant
from bgc.lowering.survey import source_uses
from bgc.lowering.target import Target
from bgc.lowering.threads import Threads, lower_threads
from bgc.lowering.threads.exchange import hold_open_votes
from bgc.lowering.tuning.buffers import Buffers
from bgc.lowering.tuning.counters import count_by_adding, name_counting
from bgc.lowering.tuning.fitness import may_be_copied
from bgc.lowering.tuning.halves import hold_as_halves
from bgc.lowering.tuning.lane_stores import join_lanes
from bgc.lowering.tuning.latency import hide_latency
from bgc.lowering.tuning.launch import Tuned, tune_for_launch
from bgc.lowering.tuning.math_unit import use_math_unit
from bgc.lowering.tuning.rereads import keep_tested_reads, keep_within_tests
from bgc.lowering.tuning.sums import combine_sums
from bgc.lowering.tuning.swaps import join_swapped_arrays
from bgc.lowering.tuning.tile_reads import join_tile_reads
from bgc.lowering.tuning.warp_sums import sum_in_warps
from bgc.lowering.tuning.wide_indices import narrow_indices
from bgc.lowering.weights import unrolling_cost
from bgc.passes import narrow_integers, optimize, simplify, specialize
from bgc.passes.history import note
from bgc.passes.inline import inline_constant_calls


@dataclass(frozen=True)
class Prepared:
    """A kernel as far as it can be lowered for many shapes at once.

    It depends on the target, the block, whether an argument is subnormal and whether it is a draft.
    """

    kernel: ir.Function
    target: Target
    threads: Threads
    log_sites: list[LogSite]
    assertions: list[str]
    uses: list[Use]
    warnings: list[Diagnostic]


@dataclass(frozen=True)
class Program:
    """`functions` has callees first and the kernel last."""

    functions: list[ir.Function]
    ranges: dict[ir.Function, RangeFacts]
    shape: Shape
    workgroup_size: Dim3
    roots: Roots
    addresses: Addresses
    layout: Layout
    memory: MemoryUse
    schedule: Schedule
    storage_barriers: set[ir.Stmt]
    assertions: list[str]
    uses: list[Use]


def prepare(
    module: ir.Module,
    signature: Signature,
    target: Target,
    block: Dim3,
    tiny_argument: bool,
    draft: bool,
) -> Prepared:
    kernel, uses = remove_recursion(signature.kernel, module)
    uses += source_uses(note("Remove recursion", kernel))
    warnings: list[Diagnostic] = []
    if target.f64 == "f32":
        kernel, demoted, warnings = demote_doubles(kernel, module)
        note("Demote doubles", kernel)
        uses += demoted
    if target.math_unit and not tiny_argument:
        kernel = note("Use the math unit", use_math_unit(kernel, module, target))
    kernel = optimize(name_counting(kernel), block, unrolling_cost(target, draft))
    if target.math_unit and (inlined := inline_constant_calls(kernel)) is not kernel:
        kernel = note("Inline calls on constants", simplify(inlined))
    kernel, output = lower_output(choose_values(kernel), module)
    note("Log output", kernel)
    span = kernel.span if tiny_argument else subnormal_constant(kernel)
    if span is not None:
        kernel, target = keep_subnormals(kernel, target)
        uses.append(use("subnormal number", span))
    kernel, emulated = lower_double_fma(kernel, module, target)
    kernel, shared = share_calls(note("Emulate arithmetic", kernel), target)
    threads = lower_threads(note("Share calls", kernel), module, block, target)
    kernel = note("Map threads to invocations", threads.kernel)
    uses += [*output.uses, *emulated, *shared, *threads.uses]
    kernel = note("Split copies", map_functions(kernel, partial(split_copies, uses=uses)))
    return Prepared(kernel, target, threads, output.sites, output.assertions, uses, warnings)


def finish(module: ir.Module, signature: Signature, prepared: Prepared, shape: Shape) -> Program:
    target, threads, uses = prepared.target, prepared.threads, list(prepared.uses)
    is_tuned = target.hardware and shape.facts
    kernel = join_swapped_arrays(prepared.kernel) if is_tuned else prepared.kernel
    kernel, roots = bind_roots(kernel, signature.parameters, signature.globals, shape)
    known = Assumptions(threads.workgroup_size, shape.facts and shape.facts.grid, roots.assumed)
    kernel, addresses = lower_addresses(note("Bind buffers", kernel), module, roots, known)
    note("Turn pointers into indices", kernel)
    kernel = map_functions(kernel, lambda each: simplify(narrow_integers(simplify(each), known)))
    buffers = Buffers(addresses, _buffer_sizes(roots, shape), threads.fenced)

    def layout_of(function: ir.Function) -> Layout:
        census = Census(list(call_graph(function)), addresses)
        return lay_out(census, roots, signature.in_place, shape, target, threads)

    tuned = _tune(kernel, known, buffers, prepared, layout_of)
    kernel, known = hold_open_votes(tuned.kernel), tuned.launch(known)
    threads = replace(threads, workgroup_size=known.block or threads.workgroup_size)
    large_grid = shape.large_grid
    if known.grid:
        large_grid = max(known.grid) > target.limits.max_compute_workgroups_per_dimension
    ranges: dict[ir.Function, RangeFacts] = {}
    kernel = map_functions(kernel, lambda each: _prove(each, known, target, ranges, uses))
    functions = list(call_graph(note("Narrow and simplify", kernel)))
    census = Census(functions, addresses)
    layout = lay_out(census, roots, signature.in_place, shape, target, threads)
    if large_grid:
        uses.append(use("large grid", kernel.span))
    split = large_grid or threads.serial or bool(layout.scratch_per_block)
    ordering: set[ir.Stmt] = set()
    if threads.fenced or not target.full_barriers:
        ordering = storage_barriers(kernel.body or (), ranges[kernel], addresses, layout, threads)
    return Program(
        functions,
        ranges,
        shape,
        threads.workgroup_size,
        roots,
        addresses,
        layout,
        _memory_use(census, layout),
        Schedule(
            split, threads.serial, threads.persistent, tuned.blocks_in_workgroup, tuned.surveyors
        ),
        ordering,
        prepared.assertions,
        uses + layout.uses,
    )


def _buffer_sizes(roots: Roots, shape: Shape) -> dict[ir.Variable, int]:
    facts = shape.facts
    return (
        {variable: facts.sizes[number] for variable, number in roots.buffers.items()}
        if facts
        else {}
    )


def _tune(
    kernel: ir.Function,
    known: Assumptions,
    buffers: Buffers,
    prepared: Prepared,
    layout_of: Callable[[ir.Function], Layout],
) -> Tuned:
    target, threads = prepared.target, prepared.threads
    if target.has_warps:
        kernel = sum_in_warps(kernel, buffers.addresses)
    if target.hardware:
        kernel = combine_sums(kernel, buffers.addresses, target)
    if not known.grid:
        return Tuned(kernel)
    cost = unrolling_cost(target) if target.hardware else None
    kernel = note("Fix the launch's sizes", specialize(hoist_tests(kernel), known, cost))
    if not target.hardware or threads.serial or threads.persistent:
        return Tuned(kernel)
    tuned = tune_for_launch(kernel, known, buffers, target)
    known = tuned.launch(known)
    kernel, surveyors = count_by_adding(tuned.kernel, known, buffers)
    kernel = hide_latency(keep_within_tests(kernel, known, buffers), known, buffers, target)
    kernel = keep_tested_reads(narrow_indices(kernel, known, buffers), known, buffers)
    kernel = specialize(kernel, known)
    kernel = hold_as_halves(kernel, buffers, target, layout_of)
    if target.has_warps:
        kernel = join_lanes(kernel, known, buffers)
    if target.lane_stores:
        kernel = join_tile_reads(kernel, known, buffers)
    return tuned._replace(kernel=note("Tune for the launch", kernel), surveyors=surveyors)


def _prove(
    function: ir.Function,
    known: Assumptions,
    target: Target,
    ranges: dict[ir.Function, RangeFacts],
    uses: list[Use],
) -> ir.Function:
    facts = analyze_ranges(function, known)
    may_unroll = target.hardware and known.grid is not None and may_be_copied(function)
    budgeted = budget_loops(function, facts.ends, target.loop_budget, may_unroll, uses)
    # A loop that its budget ends has not made its condition false, so the proofs are made again.
    ranges[budgeted] = facts if budgeted is function else analyze_ranges(budgeted, known)
    return budgeted


def _writes(census: Census, holder: ir.Variable | Elsewhere) -> bool:
    return any(access.writes for access in census.accesses.get(holder, ()))


def _memory_use(census: Census, layout: Layout) -> MemoryUse:
    buffers = {each.buffer: each for each in layout.regions.values() if each.buffer is not None}
    return MemoryUse(
        frozenset(number for number, region in buffers.items() if _writes(census, region.holder)),
        frozenset(number for number, each in buffers.items() if each.storage.home is Home.ARENA),
        Elsewhere.ANYWHERE in census.accesses,
        _writes(census, Elsewhere.ANYWHERE),
        layout.scratch_per_block,
        tuple(
            (number, census.smallest_unit[each.holder] << 31) for number, each in buffers.items()
        ),
    )
