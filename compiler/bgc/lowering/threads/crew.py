"""How a block's threads are dealt out to a workgroup's invocations."""

from __future__ import annotations

import math
from collections.abc import Iterable

from bgc import ir
from bgc.diagnostics import NOWHERE
from bgc.ir import Dim3, walk
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.arguments import round_up
from bgc.lowering.editing import array_of, index_variables
from bgc.lowering.target import Limits

INVOCATION = ir.Intrinsic(ir.U32, NOWHERE, build.builtin("invocation_index"), ())
# In code given to `Crew.each`, the thread's linear index in its block.
THREAD = ir.Intrinsic(ir.U32, NOWHERE, ir.Builtin("thread", (), "u32", ir.Effect.PURE), ())
WARP = build.binary(THREAD, "/", WARP_SIZE)
LANE = build.binary(THREAD, "%", WARP_SIZE)


class Crew:
    """Invocation `i` runs threads `i`, `i + invocations` and so on, one in each of its slots.

    With `whole_warps`, the workgroup is a row whose length is a multiple of 32. There may be more
    slots than threads.
    """

    def __init__(self, block: Dim3, limits: Limits, *, whole_warps: bool) -> None:
        self.block = block
        self.threads = math.prod(block)
        if limits.fits_workgroup(block) and not whole_warps:
            self.slots, self.size = 1, block
        else:
            widest = min(
                limits.max_compute_invocations_per_workgroup, limits.max_compute_workgroup_size_x
            )
            self.slots = math.ceil(self.threads / (widest - widest % WARP_SIZE))
            self.size = (round_up(math.ceil(self.threads / self.slots), WARP_SIZE), 1, 1)
        self.invocations = math.prod(self.size)
        self.capacity = self.slots * self.invocations
        self._by_slot: dict[ir.Variable, ir.Variable] = {}
        self._by_thread: dict[ir.Variable, ir.Variable] = {}

    @property
    def present(self) -> ir.Expr | None:
        """Whether the slot holds a thread, or None if all do."""
        return None if self.capacity == self.threads else build.binary(THREAD, "<", self.threads)

    def keep(self, variable: ir.Variable) -> ir.Stmt:
        """Declares a local that each of several slots keeps from one `each` to the next."""
        self._by_slot[variable] = array_of(variable, self.slots)
        return build.declare(self._by_slot[variable], span=variable.span)

    def keep_in_block(self, variable: ir.Variable) -> None:
        """Moves a local to the block's memory, which can outlast a dispatch."""
        self._by_thread[variable] = array_of(variable, self.threads, ir.Space.SHARED)

    def each(self, body: Iterable[ir.Stmt]) -> ir.Body:
        """Runs `body`, which no jump leaves, for each of the invocation's slots."""
        body = tuple(body)
        if self.slots == 1 or not body:
            return self._for_thread(body, INVOCATION)
        slot, thread = ir.Variable("slot", ir.U32), ir.Variable("thread", ir.U32)
        index = build.binary(build.binary(slot, "*", self.invocations), "+", INVOCATION)
        turn = (
            build.declare(thread, index),
            build.perform("set_thread", thread),
            *index_variables(self._for_thread(body, build.value(thread)), self._by_slot, slot),
        )
        more = build.binary(slot, "<", self.slots)
        step = build.store(slot, build.binary(slot, "+", 1))
        return build.declare(slot, 0), ir.Loop(NOWHERE, ir.Label(), more, turn, (step,))

    def _for_thread(self, body: ir.Body, thread: ir.Expr) -> ir.Body:
        def change(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
            if not isinstance(node, ir.Intrinsic):
                return node
            name = node.builtin.name
            if name.startswith("thread_idx_") and self.size != self.block:
                return self._coordinate(thread, "xyz".index(name[-1]))
            return thread if node is THREAD else node

        body = tuple(walk.rewrite(statement, change) for statement in body)
        return index_variables(body, self._by_thread, thread) if self._by_thread else body

    def _coordinate(self, thread: ir.Expr, axis: int) -> ir.Expr:
        stride, extent = math.prod(self.block[:axis]), self.block[axis]
        index = build.binary(thread, "/", stride) if stride > 1 else thread
        return build.binary(index, "%", extent) if stride * extent < self.capacity else index
