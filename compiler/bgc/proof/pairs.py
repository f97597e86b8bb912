"""Whether two accesses, as made by two different threads, can meet at the same bytes."""

from __future__ import annotations

from math import gcd

from bgc.analysis.affine import Form, Range, Symbol
from bgc.proof.accesses import Access
from bgc.proof.formulas import (
    FALSE,
    TRUE,
    Formula,
    at_least,
    both,
    conjuncts,
    either,
    equal,
    map_inequalities,
    negation,
)
from bgc.proof.symbols import mentioned
from bgc.proof.values import Evaluator

# For each symbol, the values that it can have where an access is made.
_Ranges = dict[Symbol, Range]


class Pairs:
    """Within one array. The second thread's symbols are numbered after the first's."""

    def __init__(self, values: Evaluator) -> None:
        self._values, self._symbols = values, values.symbols
        self._ranges: dict[Formula, _Ranges] = {}

    def collision(self, first: Access, second: Access, surely: bool = False) -> Formula:
        """With `surely`, what is not modelled counts as false, and else as whatever suits."""
        assert first.target is not None
        same_block, same_thread = self.same(self._values.block), self.same(self._values.thread)
        same_phase = equal(first.phase, self._twin(second.phase))
        if self._symbols.is_opaque(both(first.phase, second.phase)):
            same_phase = FALSE if surely else TRUE
        unordered = both(same_block, negation(same_thread), same_phase)
        if isinstance(first.target.root, int):
            unordered = either(unordered, negation(same_block))
        return both(unordered, self.overlap(first, second, surely))

    def overlap(self, first: Access, second: Access, surely: bool = False) -> Formula:
        assert first.target is not None and second.target is not None
        here, there = first.target.offset, self._twin(second.target.offset)
        return both(
            at_least(here.plus(Form(first.size - 1)), there),
            at_least(there.plus(Form(second.size - 1)), here),
            self._happens(first, surely),
            map_inequalities(self._happens(second, surely), self._twin),
        )

    def same(self, indices: list[Form]) -> Formula:
        return both(*(equal(index, self._twin(index)) for index in indices))

    def are_plainly_apart(self, first: Access, second: Access) -> bool:
        """Settles most pairs that cannot collide, at a hundredth of the cost of solving."""
        assert first.target is not None and second.target is not None
        ours, theirs = self._narrowed(first.reached), self._narrowed(second.reached)
        indices = self._values.thread
        if isinstance(first.target.root, int):
            indices = indices + self._values.block
        elif not self._can_differ_by(Range(0, 0), first.phase, ours, second.phase, theirs):
            return True
        here, there = first.target.offset, second.target.offset
        touching = Range(1 - first.size, second.size - 1)
        if not self._can_differ_by(touching, here, ours, there, theirs):
            return True
        if here.terms != there.terms:
            return False

        def spread(symbol: Symbol) -> int:
            one, other = self._range(symbol, ours), self._range(symbol, theirs)
            return max(one.high - other.low, other.high - one.low, 0)

        # As with digits: if each symbol outweighs all the smaller ones, none of them can differ.
        slack = max(abs(end - here.constant + there.constant) for end in touching)
        for weight, symbol in sorted((abs(each), symbol) for symbol, each in here.terms):
            if spread(symbol) and weight <= slack:
                return False
            slack += weight * spread(symbol)
        return not any(map(spread, set(mentioned(both(*indices))).difference(mentioned(here))))

    def _can_differ_by(
        self, wanted: Range, first: Form, ours: _Ranges, second: Form, theirs: _Ranges
    ) -> bool:
        constant = low = high = first.constant - second.constant
        step = 0
        for sign, form, ranges in ((1, first, ours), (-1, second, theirs)):
            for symbol, each in form.terms:
                ends = [sign * each * end for end in self._range(symbol, ranges)]
                low, high, step = low + min(ends), high + max(ends), gcd(step, each)
        low, high = max(low, wanted.low), min(high, wanted.high)
        return low + ((constant - low) % step if step else 0) <= high

    def _range(self, symbol: Symbol, ranges: _Ranges) -> Range:
        return ranges.get(symbol) or self._symbols.range(symbol)

    def _narrowed(self, reached: Formula) -> _Ranges:
        """By the conditions on one symbol."""
        if reached not in self._ranges:
            ranges = self._ranges[reached] = {}
            for part in conjuncts(reached):
                if isinstance(part, Form) and len(part.terms) == 1:
                    ((symbol, each),) = part.terms
                    known, end = self._range(symbol, ranges), part.constant // abs(each)
                    allowed = Range(-end, known.high) if each > 0 else Range(known.low, end)
                    ranges[symbol] = known.narrowed(allowed)
        return self._ranges[reached]

    def _happens(self, access: Access, surely: bool) -> Formula:
        assert access.target is not None
        symbols, reached = self._symbols, access.reached
        if surely:
            reached = map_inequalities(reached, lambda f: FALSE if symbols.is_opaque(f) else f)
        indices = *self._values.block, *self._values.thread
        return both(reached, symbols.facts(reached, access.target.offset, access.phase, *indices))

    def _twin(self, form: Form) -> Form:
        shift = len(self._symbols)
        return Form(form.constant, tuple((symbol + shift, each) for symbol, each in form.terms))
