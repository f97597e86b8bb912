"""Runs a block of a byte kernel on a narrower workgroup, each invocation with a word's threads.

This is for the kernels whose blocks cannot share a workgroup: those with a tile in shared memory,
those whose few blocks stride over the data, and those whose stores run down a block's columns.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bgc import ir
from bgc.analysis.effects import declared_variable
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir import Dim3, walk
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import holders, performs, undeclare
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.loads import join_loads
from bgc.lowering.tuning.stores import join_stores
from bgc.lowering.tuning.together import run_in_fewer
from bgc.passes import specialize
from bgc.passes.building import with_body, zero

# With fewer, a GPU has too little to do while it waits for memory.
_LEAST_INVOCATIONS = 1 << 13
_LEAST_IN_A_WORKGROUP = 32
# Rows that are not whole words make each access to a tile dearer.
_MOST_ACCESSES_WHEN_RAGGED = 24


@dataclass(frozen=True)
class Narrowing:
    """An invocation runs `count` neighbours along an axis of the `block`."""

    block: Dim3
    axis: int
    count: int

    @property
    def workgroup(self) -> Dim3:
        x, y, z = (-(-n // self.count) if k == self.axis else n for k, n in enumerate(self.block))
        return x, y, z

    @property
    def is_ragged(self) -> bool:
        return self.block[self.axis] % self.count != 0

    def together(self, kernel: ir.Function) -> ir.Body | None:
        coordinate, extent = f"thread_idx_{'xyz'[self.axis]}", self.block[self.axis]
        if self.is_ragged:
            exists = build.binary(build.intrinsic(coordinate, kernel.span), "<", extent)
            kernel = with_body(kernel, _only_if(exists, kernel.body or ()))
        return run_in_fewer(kernel, coordinate, self.count)

    def joined(
        self, kernel: ir.Function, known: Assumptions, buffers: Buffers, has_warps: bool
    ) -> ir.Body | None:
        """`together`, with elements moved as words. None unless most stores to buffers are."""
        if (body := self.together(kernel)) is None:
            return None
        known = replace(known, block=self.workgroup)
        together = specialize(with_body(kernel, body), known)
        body = together.body or ()
        packed = replace(buffers, sizes={**buffers.sizes, **dict(_byte_tiles(body, buffers))})
        joined = join_stores(body, packed, analyze_ranges(together, known), has_warps)
        before, after, each = (len(_narrow_stores(b, buffers)) for b in (body, joined, kernel.body))
        if 2 * (before - after) <= self.count * each:
            return None
        return join_loads(joined, packed, analyze_ranges(with_body(kernel, joined), known))


def narrowings(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> list[Narrowing]:
    """Those worth trying, for a kernel that writes only narrow elements to buffers."""
    assert known.grid and known.block
    stores = _narrow_stores(kernel.body, buffers)
    if not stores or len(stores) < buffers.count_stores(kernel.body or ()).total():
        return []
    count, blocks = WORD // min(place.type.size for place in stores), math.prod(known.grid)
    least = max(_LEAST_IN_A_WORKGROUP, _LEAST_INVOCATIONS / blocks)
    ways = (Narrowing(known.block, axis, count) for axis in range(2) if known.block[axis] >= count)
    is_short = sum(1 for _ in accesses_in(*kernel.body or ())) <= _MOST_ACCESSES_WHEN_RAGGED
    return [
        each
        for each in ways
        if math.prod(each.workgroup) >= least and (is_short or not each.is_ragged)
    ]


def _narrow_stores(body: ir.Body | None, buffers: Buffers) -> list[ir.Element]:
    stores = (place for place, access in accesses_in(*body or ()) if access.operation == "store")
    return [place for place in stores if place.type.size < WORD and buffers.holding(place)]


def _only_if(exists: ir.Expr, body: ir.Body) -> ir.Body:
    """Keeps threads that fill out a word from all but barriers and their own arithmetic."""
    meetings = holders(body, lambda statement: performs(statement, "barrier"))
    out: list[ir.Stmt] = []
    for statement in body:
        if statement in meetings:
            out.append(walk.map_bodies(statement, lambda inner: _only_if(exists, inner)))
        elif isinstance(statement, ir.Declare | ir.Store) and not any(accesses_in(statement)):
            out.append(statement)
        else:
            declared = declared_variable(statement)
            out += [build.declare(declared, zero(declared.type))] if declared else []
            out.append(ir.If(statement.span, exists, undeclare([statement], {declared})))
    return tuple(out)


def _byte_tiles(body: ir.Body, buffers: Buffers) -> Iterator[tuple[ir.Variable, int]]:
    """The shared arrays of bytes, which are then read and written in words, as buffers are."""
    for place, _ in accesses_in(*body):
        match buffers.addresses.view_of(place):
            case DirectView(ir.Variable(space=ir.Space.SHARED) as tile) if place.type.size == 1:
                yield tile, tile.type.size
