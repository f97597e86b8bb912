"""Loops whose two ends close in on each other, as those of a binary search do.

The ends are written as `middle - half` and `middle + half + odd`. Once `odd` is taken to be 0 and
then 1, every way of working out their midpoint is an affine form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from bgc import ir
from bgc.analysis.affine import Form, Range
from bgc.analysis.intervals import type_range
from bgc.analysis.loops import mentioned
from bgc.analysis.values import Evaluator
from bgc.ir.walk import statements

_MOST_BRANCHES = 4

Run = Callable[[ir.Body], None]


@dataclass
class Bisection:
    """`span` holds both ends inside the loop, and `reached` has their ranges at its head."""

    loop: ir.Loop
    ends: tuple[ir.Variable, ir.Variable]
    span: Range
    reached: dict[ir.Variable, Range]

    def cases(self, state: Evaluator) -> Iterator[tuple[Form, Form]]:
        """Puts the state at the top of the body, for an even gap and then for an odd one."""
        knowledge, (first, last) = state.knowledge, self.span
        middle, half = knowledge.symbol(self.span), knowledge.symbol(Range(0, (last - first) // 2))
        for odd in range(2):
            forms = middle.minus(half), middle.plus(half).plus(Form(odd))
            with state.supposing(tuple((form, self.span) for form in forms)):
                state.integers.update(dict(zip(self.ends, forms, strict=True)))
                state.learn(state.truth(self.loop.condition).if_true)
                least = knowledge.bounds(half).low
                knowledge.learn(middle, Range(first + least, last - least - odd))
                yield forms


def find_bisection(
    loop: ir.Loop, starts: Mapping[ir.Variable, Range], state: Evaluator, run: Run
) -> Bisection | None:
    """Such a loop is sure to end. `state` must know nothing of what it assigns."""
    tested, inside = mentioned(loop.condition, starts), list(statements(loop.body + loop.step))
    if len(tested) != 2 or sum(isinstance(each, ir.If) for each in inside) > _MOST_BRANCHES:
        return None
    if any(isinstance(each, ir.Loop | ir.Block | ir.Switch | ir.Continue) for each in inside):
        return None
    for low, high in permutations(tested):
        span = Range(starts[low].low, starts[high].high)
        found = Bisection(loop, (low, high), span, {each: starts[each] for each in tested})
        if span.low <= span.high and _is_ordered(found, state) and _closes_in(found, state, run):
            return found
    return None


def _is_ordered(bisection: Bisection, state: Evaluator) -> bool:
    """Whether the test fails once the ends have crossed. Neither ever passes the other's start by
    more than one, as `_closes_in` then shows.
    """
    (first, last), reached = bisection.span, bisection.reached
    with state.supposing():
        for each in bisection.ends:
            possible = reached[each].hull(Range(first - 1, last + 1))
            state.integers.set(
                each, state.knowledge.symbol(type_range(each.type).narrowed(possible))
            )
        low, high = (state.integers.current[each] for each in bisection.ends)
        state.learn(state.truth(bisection.loop.condition).if_true)
        return state.knowledge.bounds(high.minus(low)).low >= 0


def _closes_in(bisection: Bisection, state: Evaluator, run: Run) -> bool:
    bounds, (first, last) = state.knowledge.bounds, bisection.span

    def on_each_path(body: ir.Body, low: Form, high: Form) -> Iterator[bool]:
        for position, statement in enumerate(body):
            if isinstance(statement, ir.Break | ir.Return):
                return
            if isinstance(statement, ir.If):
                arms = statement.then, statement.otherwise
                for facts, arm in zip(state.truth(statement.condition), arms, strict=True):
                    with state.supposing(facts):
                        yield from on_each_path(arm + body[position + 1 :], low, high)
                return
            run((statement,))
        new_low, new_high = (state.integers.current[each] for each in bisection.ends)
        for each, form in zip(bisection.ends, (new_low, new_high), strict=True):
            bisection.reached[each] = bisection.reached[each].hull(bounds(form))
            yield bounds(form).within(first - 1, last + 1)
        rise, fall = new_low.minus(low), high.minus(new_high)
        yield bounds(rise).low >= 0 and bounds(fall).low >= 0 and bounds(rise.plus(fall)).low > 0

    body = bisection.loop.body + bisection.loop.step
    # A list, so that every supposition is undone.
    verdicts = [each for forms in bisection.cases(state) for each in on_each_path(body, *forms)]
    return all(verdicts)
