"""Optimises host code where it repeats. Elsewhere that would cost more time than it saves."""

from __future__ import annotations

from functools import lru_cache

from bgc import ir
from bgc.analysis.effects import call_graph, callees, is_library_math, recursive_functions
from bgc.ir import walk
from bgc.passes.inline import (
    inline_arithmetic_on_objects,
    inline_calls,
    inline_small_functions,
    inline_small_functions_in_loops,
)
from bgc.passes.scalarize import scalarize
from bgc.wasm.invariants import hoist_members
from bgc.wasm.writer.unit import with_objects_in_registers


def run_seldom(entry: ir.Function, by_pointer: list[ir.Function]) -> set[ir.Function]:
    """The functions that no loop, recursion or pointer leads to."""
    graph = call_graph(entry)
    code = walk.statements(statement for each in graph for statement in each.body or ())
    in_loops = callees(tuple(each for each in code if isinstance(each, ir.Loop)))
    return graph.keys() - call_graph(*in_loops, *recursive_functions(entry), *by_pointer).keys()


def host_body(function: ir.Function, is_seldom_run: bool) -> ir.Body:
    return (_reused if function.span.file.library else _optimized)(function, is_seldom_run)


def _optimized(function: ir.Function, is_seldom_run: bool) -> ir.Body:
    if not function.body:
        return ()
    if is_seldom_run:
        function = inline_small_functions_in_loops(function)
    elif is_library_math(function):  # As `expf` does, in many steps.
        return scalarize(inline_calls(function, lambda _: True)).body or ()
    else:
        function = inline_small_functions(function)
    if not function.span.file.library:
        function = inline_arithmetic_on_objects(function, least_depth=1 + is_seldom_run)
    return hoist_members(with_objects_in_registers(function))


_reused = lru_cache(maxsize=512)(_optimized)
