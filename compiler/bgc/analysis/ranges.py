"""The range of every integer in a function, and which of its loops are sure to end.

One walk through the function, with no fixed point: a loop's counters are solved for at its head,
as are the integers that it only toggles and the ends of a bisection. All else that it changes is
unknown there.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bgc import ir
from bgc.analysis.affine import Form, Range, Symbol
from bgc.analysis.bisection import find_bisection
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    declared_variable,
    is_register,
)
from bgc.analysis.intervals import type_range
from bgc.analysis.jumps import has_break
from bgc.analysis.loop_forms import stride_of, tested_first, with_ordered_test
from bgc.analysis.loops import counters, mentioned
from bgc.analysis.toggles import toggle_ranges
from bgc.analysis.values import Assumptions, Evaluator, Facts, Integer, Seen, Truth, both, either
from bgc.ir.flow import falls_through
from bgc.ir.walk import operands, statements

__all__ = ["Assumptions", "Range", "RangeFacts", "analyze_ranges"]

NO_ASSUMPTIONS = Assumptions()
# Each exit of a block costs a look at each of so many variables.
_MOST_FOLLOWED = 8


@dataclass(frozen=True)
class RangeFacts:
    """Facts about the very nodes that were analysed, which hold wherever a node is used."""

    _seen: Seen
    _ends: dict[ir.Loop, bool]
    _turns: dict[ir.Loop, float]
    coordinates: dict[Symbol, str]
    ordered: dict[ir.Loop, ir.Expr]  # For a loop that tests `!=`, a `<` or `>` that does the same.
    toggling: set[ir.Loop]

    def range(self, integer: ir.Expr) -> Range:
        return self._seen.range(integer)

    def form(self, integer: ir.Expr) -> Form | None:
        """Within one turn of the loops around them, a symbol has one value in all forms."""
        return self._seen.forms.get(integer)

    def ends(self, loop: ir.Loop) -> bool:
        return self._ends.get(loop, False)

    def most_turns(self, loop: ir.Loop) -> float:
        return self._turns.get(loop, math.inf)


def analyze_ranges(function: ir.Function, assumptions: Assumptions = NO_ASSUMPTIONS) -> RangeFacts:
    body = function.body or ()
    walk = _Walk(assumptions, addressed_variables(body))
    walk.forget(each for each in function.parameters if each not in walk.state.integers.current)
    walk.body(body)
    return RangeFacts(
        walk.state.seen, walk.ends, walk.turns, walk.state.coordinates, walk.ordered, walk.toggling
    )


class _Walk:
    def __init__(self, assumptions: Assumptions, addressed: set[ir.Variable]) -> None:
        values = {
            each: value for each, value in assumptions.values.items() if each not in addressed
        }
        self.state = Evaluator(replace(assumptions, values=values))
        self.addressed = addressed
        self.ends: dict[ir.Loop, bool] = {}
        self.iterations: dict[ir.Loop, tuple[Form, Range]] = {}  # Inside the body.
        self.turns: dict[ir.Loop, float] = {}
        self.ordered: dict[ir.Loop, ir.Expr] = {}
        self.toggling: set[ir.Loop] = set()
        self.exits: dict[ir.Label, dict[ir.Variable, Range | None]] = {}

    def forget(self, variables: Iterable[ir.Variable]) -> None:
        for variable in variables:
            if not is_register(variable, self.addressed):
                continue
            if isinstance(variable.type, ir.IntType):
                self.set_range(variable, type_range(variable.type))
            elif variable.type == ir.BOOL:
                self.state.truths.set(variable, Truth())

    def set_range(self, variable: ir.Variable, possible: Range) -> Form:
        form = self.state.knowledge.symbol(possible)
        self.state.integers.set(variable, form)
        return form

    def assign(self, variable: ir.Variable, value: ir.Expr) -> None:
        tracked = is_register(variable, self.addressed)
        if tracked and isinstance(variable.type, ir.IntType):
            self.state.integers.set(variable, self.state.exact(value).form)
        elif tracked and variable.type == ir.BOOL:
            self.state.truths.set(variable, self.state.truth(value))
        else:
            self.state.visit((value,))

    def body(self, body: ir.Body) -> None:
        for statement in body:
            match statement:
                case ir.Store(place=ir.Var(variable=variable), value=value):
                    self.assign(variable, value)
                case ir.Declare(_, variable, initial) if initial is not None:
                    self.assign(variable, initial)
                case ir.If(_, condition, then, otherwise):
                    if_true, if_false = self.state.truth(condition)
                    self.branch([(if_true, then), (if_false, otherwise)])
                case ir.Switch():
                    self.switch(statement)
                case ir.Loop():
                    self.loop(statement)
                case ir.Block():
                    self.block(statement)
                case ir.Break(label=label):
                    self.leave(label)
                case _:
                    self.state.visit(operands(statement))
                    self.forget(filter(None, [declared_variable(statement)]))

    def block(self, block: ir.Block) -> None:
        """Gives each integer from outside it what holds at all of its exits."""
        assigned = assigned_variables(block.body)
        outer = assigned - set(map(declared_variable, statements(block.body)))
        integers = [each for each in outer if each in self.state.integers.current]
        self.exits[block.label] = dict.fromkeys(integers if len(integers) <= _MOST_FOLLOWED else ())
        with self.state.supposing():
            self.body(block.body)
            if falls_through(block.body):
                self.leave(block.label)
        self.forget(assigned)
        for variable, possible in self.exits.pop(block.label).items():
            if possible:
                self.set_range(variable, possible)

    def leave(self, label: ir.Label) -> None:
        ranges = self.exits.get(label, {})
        for variable, before in ranges.items():
            here = self.range_of(variable)
            ranges[variable] = here.hull(before or here)

    def switch(self, switch: ir.Switch) -> None:
        form = self.state.exact(switch.value).form
        facts = [((form, Range(min(case), max(case))),) if case else None for case in switch.cases]
        self.branch([*zip(facts, switch.bodies, strict=True), ((), switch.default)])

    def branch(self, paths: Sequence[tuple[Facts | None, ir.Body]]) -> None:
        going_on = []
        for facts, body in paths:
            if falls_through(body):
                going_on.append((facts, body))
            else:
                with self.state.supposing(facts):
                    self.body(body)
        if len(going_on) == 1:
            self.state.learn(going_on[0][0])
            self.body(going_on[0][1])
        else:
            self.merge(going_on)

    def merge(self, paths: Sequence[tuple[Facts | None, ir.Body]]) -> None:
        """Follows each path, then gives each variable what holds at the end of all of them."""
        state = self.state
        changed = [each for _, body in paths for each in assigned_variables(body)]
        ranges: dict[ir.Variable, Range] = {}
        truths = {each: Truth(None, None) for each in changed if each in state.truths.current}
        integers = {each for each in changed if each in state.integers.current}
        for facts, body in paths:
            with state.supposing(facts):
                self.body(body)
                for variable in integers:
                    possible = self.range_of(variable)
                    ranges[variable] = ranges.get(variable, possible).hull(possible)
                for variable, (if_true, if_false) in truths.items():
                    here = state.truths.current[variable]
                    truths[variable] = Truth(
                        either(if_true, both(facts, here.if_true)),
                        either(if_false, both(facts, here.if_false)),
                    )
        state.truths.update(truths)
        for variable, possible in ranges.items():
            self.set_range(variable, possible)

    def range_of(self, variable: ir.Variable) -> Range:
        form = self.state.integers.current[variable]
        return type_range(variable.type).narrowed(self.state.knowledge.bounds(form))

    def loop(self, written: ir.Loop) -> None:
        state, assigned = self.state, assigned_variables((written,))
        seen, state.seen = state.seen, Seen()  # What is seen under a hypothesis is not a fact.
        plain = tested_first(written, state, self.addressed)
        loop = with_ordered_test(plain, state, self.addressed)
        if plain is written and loop is not written and written not in self.ends:
            self.ordered[written] = loop.condition
        else:
            self.ordered.pop(written, None)  # A loop that stands in two places may differ in each.
        if state.truth(loop.condition).if_true is None:
            state.seen = seen
            state.truth(loop.condition)
            self.ends.setdefault(written, True)
            return
        stores = counters(loop, self.addressed)
        starts = {
            each: Integer(state.integers.current[each], self.range_of(each)) for each in stores
        }
        inner = set(map(declared_variable, statements(loop.body + loop.step)))
        before = {
            each: self.range_of(each) for each in assigned - inner if each in state.integers.current
        }
        self.forget(assigned)
        toggles = toggle_ranges(loop, before, state, self.addressed)
        for variable, possible in toggles.items():
            self.set_range(variable, possible)
            if possible != type_range(variable.type):
                self.toggling.add(written)
        is_counted = self.solve_counters(loop, stores, starts)
        bisection = None if is_counted else find_bisection(loop, before, state, self.body)
        self.ends[written] = self.ends.get(written, True) and (is_counted or bisection is not None)
        for variable, possible in bisection.reached.items() if bisection else ():
            self.set_range(variable, possible)
        state.seen = seen
        if_true, if_false = state.truth(loop.condition)
        with state.supposing(if_true):
            if iteration := self.iterations.pop(loop, None):
                state.knowledge.learn(*iteration)
                self.turns[written] = max(iteration[1].high + 1, self.turns.get(written, 0))
            else:
                self.turns[written] = math.inf
            for _ in bisection.cases(state) if bisection else [None]:
                with state.supposing():
                    self.body(loop.body)
                self.forget(assigned_variables(loop.body))
                self.body(loop.step)
        if has_break(loop):
            self.forget(assigned)
            for variable, possible in toggles.items():
                self.set_range(variable, possible)
        else:
            state.learn(if_false)

    def solve_counters(
        self,
        loop: ir.Loop,
        stores: dict[ir.Variable, list[ir.Store]],
        starts: dict[ir.Variable, Integer],
    ) -> bool:
        """Gives the counters their values at the loop's head, and says whether it must end."""
        state = self.state
        tested = mentioned(loop.condition, stores)
        strides = {each: stride_of(each, stores[each], state) for each in stores}
        courses = {
            each: course
            for each in stores
            if each in tested
            and (course := self.course(loop, each, stores[each], starts[each].range))
        }
        for variable, (_, possible) in courses.items():
            self.set_range(variable, possible)
        for clock, (direction, possible) in courses.items():
            if direction * strides[clock] <= 0:
                continue
            rounds = (possible.high - possible.low) // abs(strides[clock])
            iteration = state.knowledge.symbol(Range(0, rounds))
            start, pace = starts[clock], strides.pop(clock)
            form = start.form.plus(iteration, pace)
            state.knowledge.learn(form, possible)
            state.integers.set(clock, form)
            # A test against the counter's own start, as in `a <= first + n`, allows far fewer.
            with state.supposing(state.truth(loop.condition).if_true):
                low, high = state.knowledge.bounds(form)
                travel = high - start.range.low if pace > 0 else start.range.high - low
                last = min(state.knowledge.bounds(iteration).high, max(0, travel // abs(pace)))
            self.iterations[loop] = iteration, Range(0, last)
            state.knowledge.learn(iteration, Range(0, last + 1))
            for variable, stride in strides.items():
                form = starts[variable].form.plus(iteration, stride)
                if stride and not (value := state.fitted(form, variable.type)).wraps:
                    state.integers.set(variable, value.form)
            break
        return bool(courses)

    def course(
        self, loop: ir.Loop, counter: ir.Variable, stores: list[ir.Store], start: Range
    ) -> tuple[int, Range] | None:
        """The direction and range of a counter, if every iteration moves it the same way.

        By induction: suppose that it has not gone back past its start, and run one iteration.
        """
        state, whole = self.state, type_range(counter.type)
        # A test such as `i + 4 <= n` tells nothing of an `i` so large that the sum wraps.
        roomy = Range(start.low, max(start.high, whole.high // 2))
        for direction, supposed in (
            (1, Range(start.low, whole.high)),
            (-1, Range(whole.low, start.high)),
            (1, roomy),
        ):
            with state.supposing():
                before = self.set_range(counter, supposed)
                state.learn(state.truth(loop.condition).if_true)
                self.body(tuple(stores))
                progress = state.integers.current[counter].minus(before).times(direction)
                reached = self.range_of(counter)
                is_held = supposed is not roomy or reached.high <= roomy.high
                if is_held and state.knowledge.bounds(progress).low > 0:
                    return direction, start.hull(reached)
        return None
