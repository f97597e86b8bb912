"""Whether the pointers that a kernel is given could be found in memory after it."""

from __future__ import annotations

from functools import lru_cache

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.ir import walk
from bgc.reference.reach import holds_pointer


@lru_cache(maxsize=64)
def may_keep_pointers(kernel: ir.Function) -> bool:
    """It errs towards yes. The kernel's children count too."""
    functions = walk.reachable_functions(kernel)
    return any(_keeps(node) for each in functions for node in walk.descendants(*each.body or ()))


def _keeps(node: ir.Node) -> bool:
    match node:
        case ir.Store(place=place) if holds_pointer(place.type):
            return not _is_local(place)
        # A local pointer's own bytes can be read as something else, and then stored.
        case ir.Address(place=place) if _is_local(place):
            root = root_variable(place)
            return root is not None and holds_pointer(root.type)
        case ir.Member(base=base) if isinstance(base.type, ir.StructType):
            return base.type.overlapping and holds_pointer(base.type)
        case ir.Convert(type=ir.IntType(), operand=operand):
            return isinstance(operand.type, ir.PointerType)
    return isinstance(node, ir.CallIndirect)


def _is_local(place: ir.Place) -> bool:
    root = root_variable(place)
    return root is not None and root.space is ir.Space.LOCAL
