"""Makes one array of the shared arrays that a pointer is swapped between, as in double buffering.

The pointer is then an offset whose range can be proved, where it was a test at every access.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import assigned_variables
from bgc.analysis.pointers import PointerTargets, is_pointer
from bgc.ir import walk
from bgc.lowering import build
from bgc.passes.building import with_body


def join_swapped_arrays(kernel: ir.Function) -> ir.Function:
    body = kernel.body or ()
    if not any(is_pointer(each.type) for each in assigned_variables(body)):
        return kernel
    places: dict[ir.Variable, ir.Place] = {}
    for group in _groups(kernel):
        first = group[0]
        type_ = ir.ArrayType(first.type, len(group))
        name, align = "_".join(each.name for each in group), max(each.align for each in group)
        whole = ir.Variable(name, type_, first.span, ir.Space.SHARED, align)
        places |= {each: build.element(whole, number) for number, each in enumerate(group)}

    def move(node: Any) -> Any:
        is_moved = isinstance(node, ir.Var) and node.variable in places
        return walk.replace(places[node.variable], span=node.span) if is_moved else node

    return with_body(kernel, tuple(walk.rewrite(each, move) for each in body)) if places else kernel


def _groups(kernel: ir.Function) -> list[list[ir.Variable]]:
    """Shared arrays of one type, where no pointer chooses between one of them and anything else."""
    targets = PointerTargets([kernel])
    groups: list[frozenset[Any]] = []
    for node in walk.descendants(*kernel.body or ()):
        if isinstance(node, ir.Deref) and len(chosen := targets.of(node.pointer)) > 1:
            apart = [group for group in groups if group.isdisjoint(chosen)]
            groups = [*apart, chosen.union(*(group for group in groups if group & chosen))]

    def is_alike(group: frozenset[Any]) -> bool:
        arrays = targets.variables(group)
        kinds = {(each.space, each.type) for each in arrays}
        is_aligned = all(each.type.size % (each.align or 1) == 0 for each in arrays)
        is_shared = all(each.space is ir.Space.SHARED for each in arrays)
        return len(arrays) == len(group) and len(kinds) == 1 and is_shared and is_aligned

    return [targets.variables(group) for group in groups if is_alike(group)]
