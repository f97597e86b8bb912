"""The IR's operators on constants, for `constexpr` and for constant folding."""

from __future__ import annotations

import ctypes
import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from bgc.ir.types import BoolType, FloatType, IntType, Type

Number = int | float

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "&&": operator.and_,
    "||": operator.or_,
}


def fit(value: Number, type_: Type) -> Number:
    """Wraps or rounds an exact result into its type."""
    if isinstance(type_, IntType):
        return type_.wrap(int(value))
    if isinstance(type_, FloatType):
        return ctypes.c_float(value).value if type_.bits == 32 else float(value)
    return int(bool(value)) if isinstance(type_, BoolType) else int(value) % 2**64


def evaluate_convert(value: Number, to: Type) -> Number:
    if isinstance(value, float) and isinstance(to, IntType):
        if math.isnan(value):
            return to.wrap(1 << 63)
        return int(max(to.min, min(to.max, value)))
    if isinstance(value, int) and to == FloatType(32) and abs(value) >> 53:
        # Keep a sticky bit, so that going through a double does not round twice.
        magnitude = abs(value)
        magnitude = (magnitude >> 11 | bool(magnitude & 0x7FF)) << 11
        value = magnitude if value > 0 else -magnitude
    return fit(value, to)


def evaluate_unary(op: str, value: Number, type_: Type) -> Number:
    if op == "!":
        return int(not value)
    return fit(-value if op == "-" else ~int(value), type_)


def evaluate_binary(op: str, left: Number, right: Number, type_: Type) -> Number | None:
    """`type_` is the left operand's. Gives None where host and device code differ."""
    if op in COMPARISONS:
        return int(COMPARISONS[op](left, right))
    if op in _ARITHMETIC:
        return fit(_ARITHMETIC[op](left, right), type_)
    if isinstance(type_, FloatType):
        if right == 0:
            return left * math.copysign(math.inf, right)
        return fit(left / right, type_)
    left, right = int(left), int(right)
    if op in ("<<", ">>"):
        if right >= type_.size * 8:
            return None
        return fit(left << right if op == "<<" else left >> right, type_)
    if right == 0:
        return None
    quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
    return fit(quotient if op == "/" else left - quotient * right, type_)


def _zeros_apart(value: float) -> tuple[float, float]:
    return value, math.copysign(1, value)


_HALF_OVERFLOW = 65520


def _to_half(value: float) -> int:
    if math.isnan(value):
        raise ValueError("each backend has its own NaN")
    value = value if abs(value) < _HALF_OVERFLOW else math.copysign(math.inf, value)
    return int.from_bytes(struct.pack("<e", value), "little")


def _from_half(bits: int) -> float:
    return float(struct.unpack("<e", struct.pack("<H", bits))[0])


_BUILTINS: dict[str, Callable[..., Number]] = {
    "min": min,
    "max": max,
    "fabs": abs,
    "copysign": math.copysign,
    "sqrt": math.sqrt,
    "fmin": lambda *pair: min(pair, key=_zeros_apart),
    "fmax": lambda *pair: max(pair, key=_zeros_apart),
    "floor": lambda x: math.copysign(math.floor(x), x),
    "ceil": lambda x: math.copysign(math.ceil(x), x),
    "trunc": lambda x: math.copysign(math.trunc(x), x),
    "rint": lambda x: math.copysign(round(x), x),
    "to_half": _to_half,
    "from_half": _from_half,
    "half_itself": float,
    "half_sum": lambda a, b: _from_half(_to_half(a + b)),
    "half_difference": lambda a, b: _from_half(_to_half(a - b)),
    "half_product": lambda a, b: _from_half(_to_half(a * b)),
    "f32_bits": lambda x: struct.unpack("<I", struct.pack("<f", x))[0],
    "f64_bits": lambda x: struct.unpack("<Q", struct.pack("<d", x))[0],
    "f32_from_bits": lambda x: struct.unpack("<f", struct.pack("<I", x))[0],
    "f64_from_bits": lambda x: struct.unpack("<d", struct.pack("<Q", x))[0],
}
_BIT_COUNTS: dict[str, Callable[[int, int], int]] = {
    "popcount": lambda x, width: x.bit_count(),
    "clz": lambda x, width: width - x.bit_length(),
    "ctz": lambda x, width: (x & -x).bit_length() - 1 if x else width,
}


def evaluate_builtin(name: str, arguments: list[Number], type_: Type) -> Number | None:
    """`type_` is the result's. Gives None where only a backend knows the answer."""
    if name in _BIT_COUNTS:
        return _BIT_COUNTS[name](int(arguments[0]) % 256**type_.size, 8 * type_.size)
    if name not in _BUILTINS or any(map(math.isnan, arguments)):
        return None
    try:
        return fit(_BUILTINS[name](*arguments), type_)
    except (ValueError, OverflowError):
        return None
