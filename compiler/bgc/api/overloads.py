"""Picks the overload that takes some Python arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bgc import ir
from bgc.diagnostics import KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.ir.dtypes import dtype_of
from bgc.plan.arguments import Value, validate_arguments

Validator = Callable[[ir.Function, Any], list[Value]]

# As C++ types their literals.
_LITERALS: dict[type, np.dtype[Any]] = {
    bool: np.dtype(bool),
    int: np.dtype(np.int32),
    float: np.dtype(np.float64),
}


def choose(
    overloads: Sequence[ir.Function], args: Any, validate: Validator = validate_arguments
) -> tuple[ir.Function, list[Value]]:
    """Among those that fit, the one whose numbers need the least conversion."""
    if len(overloads) == 1:
        return overloads[0], validate(overloads[0], args)
    fitting, refusals = [], []
    for function in overloads:
        try:
            fitting.append((function, validate(function, args)))
        except KernelError as error:
            refusals += error.diagnostics
    if not fitting:
        raise KernelError(*refusals)
    least = min(_conversions(function, args) for function, _ in fitting)
    best = [each for each in fitting if _conversions(each[0], args) == least]
    if len(best) > 1:
        message = f"these arguments fit {len(best)} overloads of `{overloads[0].name}`"
        hint = "give each number its type, as in `np.float32(2)`"
        raise KernelError(codes.ARGUMENT_TYPE.error(best[1][0].span, message, hint))
    return best[0]


def _conversions(function: ir.Function, args: Sequence[object]) -> tuple[int, int]:
    """How many numbers change their kind, and how many their type."""
    pairs = [
        (_LITERALS.get(type(given), np.asarray(given).dtype), dtype_of(parameter.type))
        for parameter, given in zip(function.parameters, args, strict=True)
        if type(given) in _LITERALS or isinstance(given, np.number)
    ]
    return sum(a.kind != b.kind for a, b in pairs), sum(a != b for a, b in pairs)
