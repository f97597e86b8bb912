"""Whether two accesses, as made by two different threads, can meet at the same bytes."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd

from bgc.analysis.affine import Form, Range, Terms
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
from bgc.proof.omega import substitute
from bgc.proof.symbols import mentioned
from bgc.proof.values import Evaluator

# Where an access is made, the values that a symbol or a sum of symbols can have.
_Ranges = dict[Terms, Range]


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
        identity = set(mentioned(both(*indices)))
        guarded = [terms for terms in ours if len(terms) > 1 and terms in theirs]
        # A guard such as `t % 32 == 0` gives one symbol in terms of others.
        for terms in guarded:
            (symbol, factor), (low, high) = terms[0], ours[terms].hull(theirs[terms])
            if factor == 1 and low == high:
                value = Form(low).minus(Form(0, terms[1:]))
                here, there = (substitute(each, symbol, value) for each in (here, there))
                if symbol in identity:
                    identity = identity - {symbol} | set(mentioned(value))
        touching = Range(1 - first.size, second.size - 1)
        if not self._can_differ_by(touching, here, ours, there, theirs):
            return True
        if here.terms != there.terms:
            return False

        def spread(terms: Terms) -> int:
            one, other = self._range(terms, ours), self._range(terms, theirs)
            return max(one.high - other.low, other.high - one.low, 0)

        slack = max(abs(end - here.constant + there.constant) for end in touching)
        free = identity.difference(mentioned(here))
        return not any(spread(((symbol, 1),)) for symbol in free) and (
            _fixes_symbols(here.terms, slack, [], spread)
            or _fixes_symbols(here.terms, slack, guarded, spread)
        )

    def _can_differ_by(
        self, wanted: Range, first: Form, ours: _Ranges, second: Form, theirs: _Ranges
    ) -> bool:
        constant = low = high = first.constant - second.constant
        step = 0
        for sign, form, ranges in ((1, first, ours), (-1, second, theirs)):
            for symbol, each in form.terms:
                ends = [sign * each * end for end in self._range(((symbol, 1),), ranges)]
                low, high, step = low + min(ends), high + max(ends), gcd(step, each)
        low, high = max(low, wanted.low), min(high, wanted.high)
        return low + ((constant - low) % step if step else 0) <= high

    def _range(self, terms: Terms, ranges: _Ranges) -> Range:
        return ranges.get(terms) or self._symbols.bounds(Form(0, terms))

    def _narrowed(self, reached: Formula) -> _Ranges:
        if reached not in self._ranges:
            ranges = self._ranges[reached] = {}
            for part in conjuncts(reached):
                if isinstance(part, Form) and part.terms:
                    factor = gcd(*(each for _, each in part.terms))
                    end, factor = (
                        part.constant // factor,
                        factor if part.terms[0][1] > 0 else -factor,
                    )
                    terms = tuple((symbol, each // factor) for symbol, each in part.terms)
                    known = self._range(terms, ranges)
                    allowed = Range(-end, known.high) if factor > 0 else Range(known.low, end)
                    ranges[terms] = known.narrowed(allowed)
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


def _fixes_symbols(
    terms: Terms, slack: int, sums: list[Terms], spread: Callable[[Terms], int]
) -> bool:
    """Whether two values of the terms that are within `slack` must have the same symbols.

    As with the digits of a number, that is so if each outweighs all the smaller ones. Any of the
    `sums` may be one digit, as a guarded `column` is in `row * width + column`.
    """
    rest, digits = dict(terms), []
    for part in sums:
        factor = rest.get(part[0][0], 0) // part[0][1]
        is_inside = factor and all(rest.get(symbol) == factor * each for symbol, each in part)
        if is_inside and _fixes_symbols(part, 0, [], spread):
            digits.append((abs(factor), spread(part)))
            for symbol, _ in part:
                del rest[symbol]
    digits += ((abs(each), spread(((symbol, 1),))) for symbol, each in rest.items())
    for weight, most in sorted(digits):
        if most and weight <= slack:
            return False
        slack += weight * most
    return True
