"""Rewrites a kernel as one function that runs a whole block, with loops over its threads.

What all threads have in common, such as a loop around a barrier, then runs once, and no thread has
to be suspended. The threads' accesses keep the order that the scheduler would give them,
unless it is proved not to matter.
"""

from __future__ import annotations

import math

from bgc import ir
from bgc.analysis.effects import calls_only_by_name, recursive_functions
from bgc.diagnostics import CompileError
from bgc.ir import Dim3
from bgc.passes import optimize
from bgc.reference.blockwise.indices import with_index_ranges
from bgc.reference.blockwise.loops import BlockFunction, with_thread_loops
from bgc.reference.blockwise.order import keeps_order
from bgc.reference.blockwise.ranks import with_ranks
from bgc.reference.blockwise.stages import Irregular, split_into_stages
from bgc.reference.blockwise.totals import with_totals_in_registers
from bgc.reference.blockwise.turns import with_turns_together

__all__ = ["BlockFunction", "for_whole_block"]


def for_whole_block(
    kernel: ir.Function, block: Dim3, apart: bool = False, any_order: bool = False
) -> BlockFunction | None:
    """None if its threads need the scheduler. If `apart`, no two arguments share an allocation.

    A launch with no race may run in `any_order`.
    """
    if recursive_functions(kernel) or not calls_only_by_name(kernel):
        return None
    try:
        kernel = with_totals_in_registers(optimize(kernel, block), apart)
        if any_order:
            kernel = with_turns_together(kernel, math.prod(block))
        staged = split_into_stages(with_index_ranges(kernel, block), block)
    except (CompileError, Irregular):
        return None
    staged = staged._replace(function=with_ranks(staged.function, block))
    return (
        with_thread_loops(staged, math.prod(block)) if keeps_order(staged.function, apart) else None
    )
