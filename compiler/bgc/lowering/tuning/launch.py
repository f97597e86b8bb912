"""Reshapes a kernel for one large launch, whose sizes and integers are all known."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from bgc import ir
from bgc.analysis.ranges import Assumptions, Range, analyze_ranges
from bgc.ir import Dim3, walk
from bgc.lowering import build
from bgc.lowering.arguments import workgroups
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import fix_coordinates, own_parameters, performs
from bgc.lowering.target import Target
from bgc.lowering.tuning.bounded import bound_loops
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.fitness import is_plain, is_short, may_be_copied, may_run_together, streams
from bgc.lowering.tuning.interior import Interior, choose_by_block, find_interior, whole_grid
from bgc.lowering.tuning.invariants import hoist_loads, hold_totals
from bgc.lowering.tuning.loads import join_loads
from bgc.lowering.tuning.narrowing import narrowings
from bgc.lowering.tuning.pitches import count_in_elements
from bgc.lowering.tuning.registers import promote_locals
from bgc.lowering.tuning.stores import join_stores, sink_stores
from bgc.lowering.tuning.together import run_blocks, run_neighbours
from bgc.lowering.tuning.turns import run_in_turn
from bgc.lowering.tuning.unrolling import ask_to_unroll
from bgc.lowering.tuning.vectors import join_members
from bgc.lowering.tuning.waiting import delay_stores
from bgc.lowering.weights import unrolling_cost
from bgc.passes import specialize
from bgc.passes.building import with_body
from bgc.passes.copying import Copier

_LEAST_TESTS_SAVED = 3
# A smaller launch does not repay the search, or the time to compile a second copy.
_LEAST_BLOCKS_FOR_INTERIOR = 1 << 9
# With fewer blocks than these, a workgroup for each is needed to fill a large GPU.
_LEAST_BLOCKS_FOR_NEIGHBOURS = 1 << 12
_LEAST_SHORT_BLOCKS = 1 << 14
_LEAST_IN_A_ROW = 32
# Below this, the edges' blocks, run in turn, outlast all the rest.
_MOST_BLOCKS_BETTER_NARROWED = 1 << 14
_SHORT_BLOCKS_TOGETHER = 4


class Tuned(NamedTuple):
    """A workgroup of the `kernel` runs so many neighbouring blocks along x.

    `workgroup` is its size, where that has changed. `surveyors` is the schedule's.
    """

    kernel: ir.Function
    blocks_in_workgroup: int = 1
    workgroup: Dim3 | None = None
    surveyors: int = 0

    def launch(self, known: Assumptions) -> Assumptions:
        """What is known of the kernel's workgroups, given what was of its blocks."""
        grid = known.grid and workgroups(known.grid, self.blocks_in_workgroup)
        return replace(known, grid=grid, block=self.workgroup or known.block)


def tune_for_launch(
    kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
) -> Tuned:
    """The kernel must be specialised already, and its blocks free to run in any order."""
    assert known.grid
    kernel = count_in_elements(kernel, known, buffers.addresses)
    if not may_be_copied(kernel):
        body = ask_to_unroll(kernel.body or (), buffers, analyze_ranges(kernel, known), target)
        if body is not kernel.body:
            kernel = specialize(with_body(kernel, body), known, unrolling_cost(target))
        return Tuned(kernel)
    sizes = {f"grid_dim_{axis}": build.u32(n) for axis, n in zip("xyz", known.grid, strict=True)}
    kernel = with_body(kernel, fix_coordinates(kernel.body or (), sizes))
    kernel = hoist_loads(promote_locals(own_parameters(kernel), buffers.addresses), known, buffers)
    kernel = hold_totals(kernel, known, buffers)
    facts = analyze_ranges(kernel, known)
    if bounded := bound_loops(kernel, known, buffers, facts):
        kernel, facts = bounded, analyze_ranges(bounded, known)
    body = sink_stores(ask_to_unroll(kernel.body or (), buffers, facts, target), buffers, facts)
    kernel = specialize(with_body(kernel, body), known, unrolling_cost(target))
    if not may_be_copied(kernel):
        return Tuned(kernel)
    kernel = join_members(kernel, known, buffers, target)
    if buffers.count_stores(kernel.body or ()).total() > 1:
        body = delay_stores(kernel.body or (), buffers, analyze_ranges(kernel, known))
        kernel = with_body(kernel, body)
    return _Tuner(kernel, known, buffers, target).tuned()


class _Tuner:
    """`inner` is the kernel as it runs in the blocks of the interior."""

    def __init__(
        self, kernel: ir.Function, known: Assumptions, buffers: Buffers, target: Target
    ) -> None:
        assert known.grid and known.block
        self._grid, self._block = known.grid, known.block
        self._kernel = kernel
        self._known = known
        self._buffers = buffers
        self._has_warps = target.has_warps
        self._interior = Interior(whole_grid(self._grid), tests_saved=0)
        if math.prod(self._grid) >= _LEAST_BLOCKS_FOR_INTERIOR:
            self._interior = find_interior(kernel, known, self._grid)
        self._inside = replace(known, blocks=self._interior.blocks)
        inner = with_body(kernel, Copier().body(kernel.body or ()))
        if self._interior.tests_saved:
            inner = specialize(inner, self._inside, unrolling_cost(target))
        self._unjoined = inner
        self._inner = self._joining_stores(inner, self._inside)

    def tuned(self) -> Tuned:
        first, second = self._neighbours_together, self._in_narrower_workgroups
        if math.prod(self._grid) < _MOST_BLOCKS_BETTER_NARROWED:
            first, second = second, first
        return first() or second() or self._blocks_together() or self._block_by_block()

    def _neighbours_together(self) -> Tuned | None:
        """For a kernel that stores only narrow elements, if neighbours' then make whole words."""
        sizes = self._stored_sizes(self._inner)
        count = WORD // min(sizes, default=WORD)
        if count <= 1 or max(sizes) >= WORD or self._block[0] % count:
            return None
        if not (self._may_regroup(_LEAST_BLOCKS_FOR_NEIGHBOURS) and self._may_run_together()):
            return None
        if (body := run_neighbours(self._inner, count, self._block[0])) is None:
            return None
        known = self._regrouped(count)
        together = self._joining_stores(specialize(with_body(self._inner, body), known), known)
        if self._stored_sizes(together) != {WORD}:
            return None
        return self._either(together, known, count)

    def _in_narrower_workgroups(self) -> Tuned | None:
        kernel, known, buffers = self._kernel, self._known, self._buffers
        ways = narrowings(kernel, known, buffers)
        if not ways or not is_plain(kernel, buffers, may_share=True):
            return None
        if min(self._stored_sizes(self._inner), default=WORD) >= WORD:
            return None
        for way in ways if may_run_together(kernel, known, buffers) else ():
            body = way.joined(self._unjoined, self._inside, buffers, self._has_warps)
            if body and self._interior.tests_saved:
                edges = way.joined(kernel, known, buffers, self._has_warps) or way.together(kernel)
                blocks = self._interior.blocks
                body = edges and choose_by_block(blocks, self._grid, body, edges, kernel)
            if body:
                return Tuned(with_body(kernel, body), workgroup=way.workgroup)
        return None

    def _blocks_together(self) -> Tuned | None:
        """A short block takes longer to start than to run."""
        count = _SHORT_BLOCKS_TOGETHER
        if not self._may_regroup(_LEAST_SHORT_BLOCKS):
            return None
        if not (is_short(self._inner, self._buffers) and streams(self._inner, self._inside)):
            return None
        if self._may_run_together() and (body := run_blocks(self._inner, count)):
            return self._either(with_body(self._inner, body), self._regrouped(count), count)
        return Tuned(
            with_body(self._kernel, run_in_turn(self._kernel, count, self._grid[0])), count
        )

    def _block_by_block(self) -> Tuned:
        # Before a barrier, a test also costs the flags that keep threads together.
        meets = any(performs(each, "barrier") for each in walk.statements(self._inner.body or ()))
        if self._interior.tests_saved >= (1 if meets else _LEAST_TESTS_SAVED):
            return self._either(self._inner, self._inside, 1)
        return self._either(self._joining_stores(self._kernel, self._known), self._known, 1)

    def _either(self, inner: ir.Function, known: Assumptions, count: int) -> Tuned:
        """Runs `inner` in the workgroups that `known` has, and the kernel as it was in the rest."""
        kernel, grid = self._kernel, workgroups(self._grid, count)
        fast = join_loads(inner.body or (), self._buffers, analyze_ranges(inner, known))
        general = run_in_turn(kernel, count, self._grid[0]) if count > 1 else kernel.body or ()
        body = choose_by_block(known.blocks or whole_grid(grid), grid, fast, general, kernel)
        return Tuned(with_body(kernel, body), count)

    def _regrouped(self, count: int) -> Assumptions:
        """What is known of the workgroups whose blocks are all in the interior."""
        (first, last), *others = self._interior.blocks
        along_x = Range(-(-first // count), (last + 1) // count - 1)
        return replace(self._known, grid=workgroups(self._grid, count), blocks=(along_x, *others))

    def _joining_stores(self, function: ir.Function, known: Assumptions) -> ir.Function:
        if min(self._stored_sizes(function), default=WORD) >= WORD:
            return function
        facts = analyze_ranges(function, known)
        return with_body(
            function, join_stores(function.body or (), self._buffers, facts, self._has_warps)
        )

    def _stored_sizes(self, function: ir.Function) -> set[int]:
        accesses = accesses_in(*function.body or ())
        return {place.type.size for place, access in accesses if access.operation == "store"}

    def _may_regroup(self, least_blocks: int) -> bool:
        is_large = math.prod(self._grid) >= least_blocks and self._grid[0] >= _LEAST_IN_A_ROW
        return is_large and is_plain(self._kernel, self._buffers)

    def _may_run_together(self) -> bool:
        return may_run_together(self._inner, self._inside, self._buffers)
