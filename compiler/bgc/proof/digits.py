"""Shows cheaply that two threads' offsets differ, by reading each as the digits of a number."""

from __future__ import annotations

from collections.abc import Iterable
from math import gcd
from typing import NamedTuple

from bgc.analysis.affine import Form, Range, Symbol, Terms
from bgc.proof.formulas import Formula, conjuncts
from bgc.proof.omega import substitute
from bgc.proof.symbols import Symbols, mentioned

_MOST_CHOICES = 3  # For one digit.
_MOST_DIGITS = 8

# The values that each symbol, and some sums of symbols, can have.
Ranges = dict[Terms, Range]


class Number(NamedTuple):
    """In one thread. The other's symbols have the same names, and values of their own."""

    form: Form
    ranges: Ranges


class _Digit(NamedTuple):
    weight: int
    spread: int  # The most that it can differ between the threads.


def ranges_where(reached: Formula, symbols: Symbols, wanted: Iterable[Symbol]) -> Ranges:
    ranges = {_alone(each): symbols.bounds(Form(0, _alone(each))) for each in wanted}
    for part in conjuncts(reached):
        if isinstance(part, Form) and part.terms:
            divisor = gcd(*(each for _, each in part.terms))
            sign, end = 1 if part.terms[0][1] > 0 else -1, part.constant // divisor
            terms = tuple((symbol, sign * each // divisor) for symbol, each in part.terms)
            for each in (terms, *(_alone(symbol) for symbol, _ in terms)):
                ranges[each] = ranges.get(each) or symbols.bounds(Form(0, each))
            low, high = known = ranges[terms]
            ranges[terms] = known.narrowed(Range(-end, high) if sign > 0 else Range(low, end))
    return ranges


def can_differ_by(wanted: Range, first: Number, second: Number) -> bool:
    """By their bounds and their common divisor alone."""
    constant = low = high = first.form.constant - second.form.constant
    step = 0
    for sign, (form, ranges) in ((1, first), (-1, second)):
        for symbol, each in form.terms:
            ends = [sign * each * end for end in ranges[_alone(symbol)]]
            low, high, step = low + min(ends), high + max(ends), gcd(step, each)
    low, high = max(low, wanted.low), min(high, wanted.high)
    return low + ((constant - low) % step if step else 0) <= high


def only_one_thread(wanted: Range, first: Number, second: Number, identity: set[Symbol]) -> bool:
    """Whether they can differ by a `wanted` amount only if the `identity` symbols are the same."""
    second = _renamed(second, first, identity)
    if _by_digits(wanted, first, second, identity):
        return True
    # A guard such as `t % 32 == 0` gives one symbol in terms of others.
    for terms in _common_sums(first, second):
        (symbol, factor), (low, high) = terms[0], first.ranges[terms].hull(second.ranges[terms])
        if factor == 1 and low == high:
            value = Form(low).minus(Form(0, terms[1:]))
            one, other = (Number(substitute(f, symbol, value), r) for f, r in (first, second))
            others = identity - {symbol} | set(mentioned(value))
            if not can_differ_by(wanted, one, other) or _by_digits(wanted, one, other, others):
                return True
    return False


def _alone(symbol: Symbol) -> Terms:
    return ((symbol, 1),)


def _common_sums(first: Number, second: Number) -> list[Terms]:
    return [terms for terms in first.ranges if len(terms) > 1 and terms in second.ranges]


def _renamed(number: Number, like: Number, identity: set[Symbol]) -> Number:
    """With names swapped so that, say, the counters of two loops are one digit."""
    ours, theirs = dict(number.form.terms), dict(like.form.terms)
    unmatched = {
        each: symbol
        for symbol, each in theirs.items()
        if symbol not in ours and symbol not in identity
    }
    names: dict[Symbol, Symbol] = {}
    for symbol, each in ours.items():
        if symbol not in theirs and symbol not in identity and each in unmatched:
            names[symbol] = unmatched.pop(each)
            names[names[symbol]] = symbol

    def rename(terms: Terms) -> Terms:
        return tuple(sorted((names.get(symbol, symbol), each) for symbol, each in terms))

    form = Form(number.form.constant, rename(number.form.terms))
    return Number(form, {rename(terms): each for terms, each in number.ranges.items()})


def _by_digits(wanted: Range, first: Number, second: Number, identity: set[Symbol]) -> bool:
    """A guarded sum may be one digit, as `column` is in `row * width + column`."""
    if first.form.terms != second.form.terms:
        return False

    def digit(terms: Terms, weight: int) -> _Digit:
        one, other = first.ranges[terms], second.ranges[terms]
        return _Digit(abs(weight), max(one.high - other.low, other.high - one.low))

    def digits_of(terms: Iterable[tuple[Symbol, int]]) -> list[_Digit]:
        return [digit(_alone(symbol), each) for symbol, each in terms]

    shift = first.form.constant - second.form.constant
    wanted = Range(wanted.low - shift, wanted.high - shift)
    unseen = identity.difference(mentioned(first.form))
    differs = any(digit(_alone(symbol), 0).spread for symbol in unseen)
    if not _may_sum_to(wanted, digits_of(first.form.terms), differs):
        return True
    rest, sums = dict(first.form.terms), []
    for terms in _common_sums(first, second):
        factor = rest.get(terms[0][0], 0) // terms[0][1]
        is_inside = factor and all(rest.get(symbol) == factor * each for symbol, each in terms)
        if is_inside and not _may_sum_to(Range(0, 0), digits_of(terms), False):
            sums.append(digit(terms, factor))
            for symbol, _ in terms:
                del rest[symbol]
    return bool(sums) and not _may_sum_to(wanted, sums + digits_of(rest.items()), differs)


def _may_sum_to(wanted: Range, digits: list[_Digit], differs: bool) -> bool:
    """Whether the digits' differences can, with one of them not 0 unless another `differs`."""
    if not digits:
        return differs and 0 in wanted
    (weight, spread), *rest = sorted(digits, reverse=True)
    reach = sum(each.weight * each.spread for each in rest)
    least = max(-spread, -((reach - wanted.low) // weight))
    most = min(spread, (wanted.high + reach) // weight)
    if most - least >= _MOST_CHOICES or len(digits) > _MOST_DIGITS:
        return True
    return any(
        _may_sum_to(Range(*(end - n * weight for end in wanted)), rest, differs or n != 0)
        for n in range(least, most + 1)
    )
