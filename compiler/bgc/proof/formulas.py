"""Inequalities joined by "and" and "or". A bare form stands for `form >= 0`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bgc.analysis.affine import Form
from bgc.proof.omega import Budget, Model, solve, value_of


@dataclass(frozen=True)
class All:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Some:
    parts: tuple[Formula, ...]


Formula = Form | All | Some
TRUE, FALSE = All(()), Some(())


def _join(kind: type[All | Some], parts: tuple[Formula, ...]) -> Formula:
    deciding = FALSE if kind is All else TRUE
    flat: dict[Formula, None] = {}
    for part in parts:
        if part == deciding:
            return deciding
        flat.update(dict.fromkeys(part.parts if isinstance(part, kind) else (part,)))
    return next(iter(flat)) if len(flat) == 1 else kind(tuple(flat))


def both(*parts: Formula) -> Formula:
    return _join(All, parts)


def either(*parts: Formula) -> Formula:
    return _join(Some, parts)


def at_least(left: Form, right: Form) -> Formula:
    gap = left.minus(right)
    return gap if gap.terms else TRUE if gap.constant >= 0 else FALSE


def equal(left: Form, right: Form) -> Formula:
    return both(at_least(left, right), at_least(right, left))


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Form):
        return Form(-1).minus(formula)
    return (either if isinstance(formula, All) else both)(*map(negation, formula.parts))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, All) else (formula,)


def inequalities(formula: Formula) -> Iterator[Form]:
    if isinstance(formula, Form):
        yield formula
    else:
        for part in formula.parts:
            yield from inequalities(part)


def map_inequalities(formula: Formula, change: Callable[[Form], Formula]) -> Formula:
    if isinstance(formula, Form):
        return change(formula)
    return _join(type(formula), tuple(map_inequalities(part, change) for part in formula.parts))


def _holds(formula: Formula, model: Model) -> bool:
    if isinstance(formula, Form):
        return value_of(formula, model) >= 0
    return (all if isinstance(formula, All) else any)(_holds(part, model) for part in formula.parts)


def satisfy(formula: Formula, budget: Budget) -> Model | None:
    """An "or" is split only when a solution of the plain inequalities fails it."""
    parts = conjuncts(formula)
    model = solve((part for part in parts if isinstance(part, Form)), budget)
    if model is None:
        return None
    failed = [part for part in parts if isinstance(part, Some) and not _holds(part, model)]
    if not failed:
        return model
    choice = min(failed, key=lambda part: len(part.parts))
    rest = [part for part in parts if part is not choice]
    models = (satisfy(both(*rest, option), budget) for option in choice.parts)
    return next((each for each in models if each is not None), None)
