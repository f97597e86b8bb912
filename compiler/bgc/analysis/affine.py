"""Affine forms over unknown integers, and the bounds that known facts put on them.

All arithmetic here is exact. Wrapping is the business of whoever builds the forms.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from bgc.analysis.journal import Journal

Symbol = int
Terms = tuple[tuple[Symbol, int], ...]

# Only the latest relations on a symbol are kept, so that a query takes bounded time.
_RELATIONS_KEPT = 8


class Range(NamedTuple):
    """The integers from `low` to `high`, both included."""

    low: int
    high: int

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int) and self.low <= value <= self.high

    def within(self, low: int, high: int) -> bool:
        return low <= self.low and self.high <= high

    def hull(self, other: Range) -> Range:
        return Range(min(self.low, other.low), max(self.high, other.high))

    def narrowed(self, other: Range) -> Range:
        """The common part. There is none only where control never goes, so then `self` will do."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Range(low, high) if low <= high else self


class Form(NamedTuple):
    """`constant` plus each symbol times its coefficient. Terms are in the symbols' order."""

    constant: int
    terms: Terms = ()

    def plus(self, other: Form, times: int = 1) -> Form:
        constant = self.constant + times * other.constant
        if not other.terms:
            return Form(constant, self.terms)
        total = dict(self.terms)
        for symbol, coefficient in other.terms:
            total[symbol] = total.get(symbol, 0) + times * coefficient
        return Form(constant, tuple(sorted(term for term in total.items() if term[1])))

    def minus(self, other: Form) -> Form:
        return self.plus(other, -1)

    def times(self, factor: int) -> Form:
        return Form(0).plus(self, factor)

    def is_multiple_of(self, factor: int) -> bool:
        return math.gcd(self.constant, *(each for _, each in self.terms)) % factor == 0


class _Relation(NamedTuple):
    terms: Terms
    range: Range


class Knowledge:
    """What is known of the symbols at one point in a function."""

    def __init__(self) -> None:
        self._declared: list[Range] = []
        self._ranges: Journal[Symbol, Range] = Journal()
        self._relations: Journal[Symbol, tuple[_Relation, ...]] = Journal()  # By last symbol.

    def symbol(self, possible: Range) -> Form:
        self._declared.append(possible)
        return Form(0, ((len(self._declared) - 1, 1),))

    def mark(self) -> tuple[int, int]:
        return self._ranges.mark(), self._relations.mark()

    def undo(self, mark: tuple[int, int]) -> None:
        self._ranges.undo(mark[0])
        self._relations.undo(mark[1])

    def learn(self, form: Form, possible: Range) -> None:
        """Takes it as a fact that the form's value is in the range."""
        if not form.terms:
            return
        low, high = possible.low - form.constant, possible.high - form.constant
        divisor = math.gcd(*(coefficient for _, coefficient in form.terms))
        last, leading = form.terms[-1]
        if leading < 0:
            low, high, divisor = high, low, -divisor
        possible = Range(-(-low // divisor), high // divisor)
        if len(form.terms) == 1:
            self._ranges.set(last, self._range(last).narrowed(possible))
            return
        terms = tuple((symbol, coefficient // divisor) for symbol, coefficient in form.terms)
        known = dict(self._relations.current.get(last, ()))
        known[terms] = known.pop(terms, possible).narrowed(possible)
        self._relations.set(last, tuple(map(_Relation._make, known.items()))[-_RELATIONS_KEPT:])

    def bounds(self, form: Form) -> Range:
        low = high = form.constant
        relations: list[_Relation] = []
        for symbol, coefficient in form.terms:
            least, most = self._range(symbol)
            low += coefficient * (least if coefficient > 0 else most)
            high += coefficient * (most if coefficient > 0 else least)
            relations += self._relations.current.get(symbol, ())
        if not relations or len(form.terms) == 1:
            return Range(low, high)
        rise = self._saving({symbol: -each for symbol, each in form.terms}, relations)
        fall = self._saving(dict(form.terms), relations)
        return Range(low, high).narrowed(Range(low + rise, high - fall))

    def _range(self, symbol: Symbol) -> Range:
        return self._ranges.current.get(symbol) or self._declared[symbol]

    def _most(self, symbol: Symbol, coefficient: int) -> int:
        least, most = self._range(symbol)
        return coefficient * (most if coefficient > 0 else least)

    def _saving(self, terms: dict[Symbol, int], relations: list[_Relation]) -> int:
        """How far relations lower the bound that the symbols' own ranges give.

        `row * 64 + column` is split into a multiple of what is known of `row`, the same for
        `column`, and a remainder. The split that helps most is taken first.
        """
        total = 0
        for _ in relations:
            best, chosen, multiple = 0, relations[0], 0
            for relation in relations:
                if factor := _multiple_inside(terms, relation.terms):
                    saving = -max(factor * relation.range.low, factor * relation.range.high)
                    saving += sum(self._most(s, factor * each) for s, each in relation.terms)
                    if saving > best:
                        best, chosen, multiple = saving, relation, factor
            if not best:
                break
            total += best
            for symbol, coefficient in chosen.terms:
                terms[symbol] -= multiple * coefficient
        return total


def _multiple_inside(whole: dict[Symbol, int], part: Terms) -> int:
    """The largest multiple of `part` that can be taken from `whole` with no sign changing."""
    first_symbol, first = part[0]
    sign = 1 if whole.get(first_symbol, 0) * first > 0 else -1
    return sign * max(0, min(sign * whole.get(symbol, 0) // each for symbol, each in part))
