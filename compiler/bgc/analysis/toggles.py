"""The ranges of integers that a loop only flips or cycles, such as which of two tiles is in use."""

from __future__ import annotations

from collections.abc import Mapping

from bgc import ir
from bgc.analysis.affine import Range
from bgc.analysis.loops import mentioned
from bgc.analysis.values import Evaluator
from bgc.ir import walk

# A cycle of four stages settles, even through a temporary, in so many rounds.
_MOST_ROUNDS = 8

_Assignment = tuple[ir.Variable, ir.Expr]


def toggle_ranges(
    loop: ir.Loop,
    starts: Mapping[ir.Variable, Range],
    state: Evaluator,
    addressed: set[ir.Variable],
) -> dict[ir.Variable, Range]:
    """For those of `starts` that no turn takes out of a range, in whatever order it runs.

    `starts` has integers from outside the loop. `state` must know nothing of what it assigns.
    """
    statements = list(walk.statements((loop,)))
    assignments = [
        (each.place.variable, each.value)
        for each in statements
        if isinstance(each, ir.Store) and isinstance(each.place, ir.Var)
    ]
    drifting = {variable for variable, value in assignments if _drifts(variable, value)}
    supposed = {each: start for each, start in starts.items() if each not in drifting}
    if not supposed:
        return {}
    stores = [(variable, value) for variable, value in assignments if variable in supposed]
    temporaries = _temporaries(statements, stores, addressed)
    followed = supposed.keys() | dict(temporaries)
    rounds = 0
    while followed:
        reached = dict(supposed)
        with state.supposing():
            for variable, possible in supposed.items():
                state.integers.set(variable, state.knowledge.symbol(possible))
            for variable, value in (*temporaries, *assignments):
                if variable not in followed:
                    continue
                possible = state.exact(value).range
                if variable not in reached:
                    state.integers.set(variable, state.knowledge.symbol(possible))
                reached[variable] = reached.get(variable, possible).hull(possible)
        if reached == supposed:
            break
        if (rounds := rounds + 1) > _MOST_ROUNDS:
            followed = {each for each in followed if reached[each] == supposed[each]}
        supposed = {each: reached[each] for each in followed}
    return {each: supposed[each] for each in followed if each in starts}


def _drifts(variable: ir.Variable, value: ir.Expr) -> bool:
    """Counters and sums, which are most of what loops assign, are not worth the search."""
    while isinstance(value, ir.Convert):
        value = value.operand
    if not isinstance(value, ir.Binary) or value.op not in ("+", "-", "*", "/", "<<", ">>"):
        return False
    return bool(mentioned(value.left, {variable}))


def _temporaries(
    statements: list[ir.Stmt], stores: list[_Assignment], addressed: set[ir.Variable]
) -> list[_Assignment]:
    """The loop's own integers that the stores depend on, as a swap has, with their first values."""
    declared = {
        each.variable: each.value
        for each in statements
        if isinstance(each, ir.Declare) and each.value and isinstance(each.value.type, ir.IntType)
    }
    needed = {each for _, value in stores for each in mentioned(value, declared)}
    for variable, value in reversed(declared.items()):
        if variable in needed:
            needed |= mentioned(value, declared)
    needed -= addressed
    return [(each, value) for each, value in declared.items() if each in needed]
