"""Whether the pointers that a kernel is given could be found in memory after it."""

from __future__ import annotations

from functools import lru_cache

from bgc import ir
from bgc.analysis.pointers import exposes_pointer_bytes, holds_pointer, is_local
from bgc.ir import walk


@lru_cache(maxsize=64)
def may_keep_pointers(kernel: ir.Function) -> bool:
    """It errs towards yes. The kernel's children count too."""
    functions = walk.reachable_functions(kernel)
    return any(_keeps(node) for each in functions for node in walk.descendants(*each.body or ()))


def _keeps(node: ir.Node) -> bool:
    match node:
        case ir.Store(place=place) if holds_pointer(place.type):
            return not is_local(place)
        case ir.Convert(type=ir.IntType(), operand=operand):
            return isinstance(operand.type, ir.PointerType)
    return isinstance(node, ir.CallIndirect) or exposes_pointer_bytes(node)
