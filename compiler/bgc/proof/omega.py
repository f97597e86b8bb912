"""Integer solutions of linear equations and inequalities, by Pugh's Omega test."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from bgc.analysis.affine import Form, Symbol, Terms

_FEW = 33

Model = dict[Symbol, int]  # A symbol that is left out is 0.


class TooHard(Exception):
    """The budget has run out."""


class Budget:
    """Work is counted and never timed, so that a verdict is the same on every machine."""

    def __init__(self, work: int) -> None:
        self._left = work

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise TooHard()


def value_of(form: Form, model: Mapping[Symbol, int]) -> int:
    return form.constant + sum(each * model.get(symbol, 0) for symbol, each in form.terms)


def coefficient(form: Form, symbol: Symbol) -> int:
    return next((each for other, each in form.terms if other == symbol), 0)


def substitute(form: Form, symbol: Symbol, value: Form) -> Form:
    factor = coefficient(form, symbol)
    return _without(form, symbol).plus(value, factor) if factor else form


def _without(form: Form, symbol: Symbol) -> Form:
    return Form(form.constant, tuple(term for term in form.terms if term[0] != symbol))


def solve(forms: Iterable[Form], budget: Budget) -> Model | None:
    """Integers that make every form at least 0, or None if there are none."""
    least: dict[Terms, int] = {}
    for form in forms:
        budget.spend(1)
        if not form.terms:
            if form.constant < 0:
                return None
            continue
        divisor = math.gcd(*(each for _, each in form.terms))
        terms = tuple((symbol, each // divisor) for symbol, each in form.terms)
        constant = form.constant // divisor
        least[terms] = min(constant, least.get(terms, constant))
    system = [Form(constant, terms) for terms, constant in least.items()]
    equations = []
    for form in system:
        opposite = least.get(tuple((symbol, -each) for symbol, each in form.terms))
        if opposite is not None and form.constant + opposite < 0:
            return None
        if opposite == -form.constant:
            equations.append(form)
    if equations:
        simplest = min(equations, key=lambda form: min(abs(each) for _, each in form.terms))
        return _use_equation(simplest, system, budget)
    return _eliminate(system, budget) if system else {}


def _use_equation(equation: Form, system: list[Form], budget: Budget) -> Model | None:
    """Solves it for a symbol, or else shrinks its coefficients as Euclid's algorithm does."""
    symbol, pivot = min(equation.terms, key=lambda term: abs(term[1]))
    rest = _without(equation, symbol)
    if abs(pivot) == 1:
        value = rest.times(-pivot)
    else:
        quotients = tuple((other, each // pivot) for other, each in rest.terms if each // pivot)
        value = Form(0, ((symbol, 1),)).minus(Form(rest.constant // pivot, quotients))
    model = solve((substitute(form, symbol, value) for form in system), budget)
    if model is not None:
        model[symbol] = value_of(value, model)
    return model


def _eliminate(system: list[Form], budget: Budget) -> Model | None:
    """Pairs each lower bound of one symbol with each upper bound."""
    symbol = _easiest_symbol(system)
    bounds = [(coefficient(form, symbol), form) for form in system]
    lower = [(factor, form) for factor, form in bounds if factor > 0]
    upper = [(-factor, form) for factor, form in bounds if factor < 0]
    others = [form for factor, form in bounds if not factor]
    is_exact = all(a == 1 for a, _ in lower) or all(b == 1 for b, _ in upper)
    if (not is_exact or len(lower) * len(upper) > _FEW) and (choices := _few_choices(system)):
        models = (solve([*system, each, each.times(-1)], budget) for each in choices)
        return next((each for each in models if each is not None), None)
    budget.spend(len(lower) * len(upper))
    # An integer surely lies between two bounds that are this much further apart.
    pairs = [
        (low.times(b).plus(high, a), (a - 1) * (b - 1)) for a, low in lower for b, high in upper
    ]
    model = solve([*others, *(gap.plus(Form(-margin)) for gap, margin in pairs)], budget)
    if model is not None:
        model[symbol] = 0
        lows = [-(value_of(form, model) // factor) for factor, form in lower]
        highs = [value_of(form, model) // factor for factor, form in upper]
        model[symbol] = max(lows) if lows else min(highs)
        return model
    if is_exact or solve([*others, *(gap for gap, _ in pairs)], budget) is None:
        return None
    return _search_near_bounds(system, lower, upper, budget)


def _few_choices(system: list[Form]) -> list[Form]:
    """An equation for each value of the symbol that has the fewest, if those are few."""
    limits = {form.terms[0]: form.constant for form in system if len(form.terms) == 1}
    ranges = {
        symbol: range(-low, limits[symbol, -1] + 1)
        for (symbol, sign), low in limits.items()
        if sign == 1 and (symbol, -1) in limits and limits[symbol, -1] + low < _FEW
    }
    symbol = min(ranges, key=lambda each: len(ranges[each]), default=None)
    return [] if symbol is None else [Form(-value, ((symbol, 1),)) for value in ranges[symbol]]


def _search_near_bounds(
    system: list[Form],
    lower: list[tuple[int, Form]],
    upper: list[tuple[int, Form]],
    budget: Budget,
) -> Model | None:
    """Any solution that the margin has hidden lies close to one of the lower bounds."""
    largest = max(factor for factor, _ in upper)
    for factor, form in lower:
        for distance in range((largest * factor - largest - factor) // largest + 1):
            model = solve([*system, Form(distance).minus(form), form.minus(Form(distance))], budget)
            if model is not None:
                return model
    return None


def _easiest_symbol(system: list[Form]) -> Symbol:
    factors: defaultdict[Symbol, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for form in system:
        for symbol, each in form.terms:
            factors[symbol][each < 0].append(abs(each))

    def difficulty(symbol: Symbol) -> tuple[int, int]:
        lower, upper = factors[symbol]
        inexactness = min(max(lower, default=1), max(upper, default=1))
        return inexactness, len(lower) * len(upper)

    return min(factors, key=difficulty)
