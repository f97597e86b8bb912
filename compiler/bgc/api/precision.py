"""Runs a source with its floats as doubles, to tell rounding error from a logic error."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from bgc.api.module import Module

Precision = Literal["f32", "f64"]

_MATH = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc erfcinv erfinv
    exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint
    llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter normcdf normcdfinv pow
    rcbrt remainder remquo rint round rsqrt scalbn sin sincos sincospi sinh sinpi sqrt tan tanh
    tgamma trunc
"""
_FAST_MATH = "cos exp exp10 log log10 log2 pow sin sincos tan"

FLOATS_AS_DOUBLES = {
    "float": "double",
    **{f"{make}float{n}": f"{make}double{n}" for make in ("", "make_") for n in range(1, 5)},
    **{f"{name}f": name for name in _MATH.split()},
    **{f"__{name}f": name for name in _FAST_MATH.split()},
    **{f"__f{op}_rn": f"__d{op}_rn" for op in ("add", "sub", "mul", "div", "sqrt", "rcp")},
    "__fmaf_rn": "__fma_rn",
    "__saturatef(x)": "fmin(fmax((double)(x), 0.0), 1.0)",
    "__fdividef(x, y)": "((double)(x) / (y))",
}


def is_f64(precision: object) -> bool:
    if precision not in ("f32", "f64"):
        raise ValueError(f"precision must be 'f32' or 'f64', not {precision!r}")
    return precision == "f64"


@contextmanager
def widened(module: Module, args: Sequence[object]) -> Iterator[list[object]]:
    """Around a run on `module.in_f64`, which gets the variables and copies of the float arrays.

    Afterwards both are rounded back.
    """
    import numpy as np

    copies: dict[int, tuple[Any, Any]] = {
        id(given): (given, np.array(given, np.float64))
        for given in args
        if getattr(given, "dtype", None) == np.float32 and not isinstance(given, np.generic)
    }
    for (one, _), (other, _) in combinations(copies.values(), 2):
        if _overlap(one, other):
            raise ValueError("with precision='f64', float32 arrays that overlap cannot be widened")
    module.variables.copy_to(module.in_f64.variables)
    yield [copies[id(given)][1] if id(given) in copies else given for given in args]
    module.in_f64.variables.copy_to(module.variables)
    for original, copy in copies.values():
        if not np.array_equal(original, copy, equal_nan=True):
            original[...] = copy


def _overlap(one: Any, other: Any) -> bool:
    """Of two contiguous arrays, each NumPy's or resident."""
    starts = [
        each.ctypes.data if hasattr(each, "ctypes") else each.pointer for each in (one, other)
    ]
    alike = hasattr(one, "ctypes") == hasattr(other, "ctypes")
    return alike and bool(-other.nbytes < starts[1] - starts[0] < one.nbytes)
