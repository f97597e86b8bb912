"""The order in which the passes run on device code."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import lru_cache

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    call_graph,
    callees,
    is_register,
    only_computes,
    recursive_functions,
)
from bgc.analysis.ranges import Assumptions
from bgc.ir.walk import descendants, map_bodies, replace, statements
from bgc.passes.block_size import fix_block_size
from bgc.passes.branches import simplify_branches
from bgc.passes.building import size
from bgc.passes.dead_code import remove_dead_code
from bgc.passes.history import is_recording, note
from bgc.passes.inline import SMALL_FUNCTION, inline_calls
from bgc.passes.propagate import propagate
from bgc.passes.scalarize import scalarize
from bgc.passes.settle import settle_by_ranges
from bgc.passes.tidy import tidy
from bgc.passes.unroll import MAX_GROWTH, Cost, unroll_loops, unroll_short_loops
from bgc.recursion import deep_recursion

# Each round of simplifying removes one level of references to references; each round of unrolling,
# one level of loops whose bounds depend on an enclosing loop.
_SIMPLIFY_ROUNDS = 12
_UNROLL_ROUNDS = 3
# A function up to this size is inlined if it is only ever called with mostly constants.
_SPECIALISED_FUNCTION = 512


@deep_recursion()
def optimize(
    kernel: ir.Function, block: Sequence[int] | None = None, cost: Cost = size
) -> ir.Function:
    """The kernel, ready to be lowered.

    The calls that remain are to optimised copies of functions that are recursive, or that are
    large and only compute one scalar from others.
    """
    kept, shape = _worth_keeping(kernel), None if block is None else tuple(block)
    copies = {kernel: dataclasses.replace(kernel)}
    pending = [kernel]
    while pending:
        original = pending.pop()
        # The math library is the same in every program, and often outweighs the kernel.
        is_reusable = original in kept and original.span.file.library and not is_recording()
        apart = frozenset(kept.intersection(call_graph(original)))
        function = (_reused if is_reusable else _optimized)(original, apart, shape, cost)
        for callee in callees(function.body):
            if callee not in copies:
                copies[callee] = dataclasses.replace(callee)
                pending.append(callee)
        copies[original].body = _redirect(function.body or (), copies)
    return copies[kernel]


def _optimized(
    function: ir.Function, kept: frozenset[ir.Function], block: Sequence[int] | None, cost: Cost
) -> ir.Function:
    function = note("Inline calls", inline_calls(function, lambda callee: callee not in kept))
    if block is not None:
        function = note("Fix the block size", fix_block_size(function, block))
    function = note("Fold and propagate", _reduce(function))
    return note("Tidy", tidy(note("Unroll loops", _unroll(function, cost))))


_reused = lru_cache(maxsize=128)(_optimized)


@deep_recursion()
def simplify(function: ir.Function) -> ir.Function:
    """Folds, propagates, splits and prunes, until none of these opens the way for another."""
    return tidy(_reduce(function))


@deep_recursion()
def specialize(
    function: ir.Function, assumptions: Assumptions, cost: Cost | None = None
) -> ir.Function:
    """The function as it runs where the assumptions hold, which may fix the counts of its loops.

    Those loops are unrolled if there is a `cost` to judge them by.
    """

    def settled(changed: ir.Function) -> ir.Function:
        return _reduce(settle_by_ranges(changed, assumptions))

    function = settled(function)
    if cost and (unrolled := _unroll(function, cost)) is not function:
        function = settled(unrolled)
    if cost and (unrolled := unroll_short_loops(function, assumptions, cost)) is not function:
        function = settled(unrolled)
    return tidy(function)


def _reduce(function: ir.Function) -> ir.Function:
    addressed = addressed_variables(function.body or ())
    for _ in range(_SIMPLIFY_ROUNDS):
        function = simplify_branches(remove_dead_code(propagate(function)))
        split = scalarize(function)
        before, addressed = addressed, addressed_variables(split.body or ())
        if split is function and not any(is_register(each, addressed) for each in before):
            break
        function = split
    return function


def _unroll(function: ir.Function, cost: Cost) -> ir.Function:
    ceiling = size(function.body or ()) + MAX_GROWTH
    for _ in range(_UNROLL_ROUNDS):
        unrolled = unroll_loops(function, ceiling - size(function.body or ()), cost)
        if unrolled is function:
            break
        function = _reduce(unrolled)
    return function


def _worth_keeping(kernel: ir.Function) -> set[ir.Function]:
    """The computations that would be large with their small callees inlined."""
    graph = call_graph(kernel)
    calls = {
        function: [each for each in statements(function.body or ()) if isinstance(each, ir.Call)]
        for function in graph
    }
    general = {call.function for made in calls.values() for call in made if not _is_special(call)}
    kept = set()
    sizes: dict[ir.Function, int] = {}
    for function, made in calls.items():
        total = size(function.body or ()) + sum(sizes.get(call.function, 0) for call in made)
        most = SMALL_FUNCTION if function in general else _SPECIALISED_FUNCTION
        if total > most and only_computes(function) and not recursive_functions(function):
            kept.add(function)
        sizes[function] = 0 if function in kept else total
    return kept


def _is_special(call: ir.Call) -> bool:
    """Whether most of its arguments are constants."""
    varying = [
        argument
        for argument in call.arguments
        if any(isinstance(node, ir.Load | ir.Intrinsic) for node in descendants(argument))
    ]
    return 2 * len(varying) < len(call.arguments)


def _redirect(body: ir.Body, copies: dict[ir.Function, ir.Function]) -> ir.Body:
    return tuple(
        replace(each, function=copies[each.function])
        if isinstance(each, ir.Call)
        else map_bodies(each, lambda inner: _redirect(inner, copies))
        for each in body
    )
