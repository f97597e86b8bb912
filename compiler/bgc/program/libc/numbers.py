"""Text to numbers: strtol, strtoul, strtod and strtof."""

from __future__ import annotations

import errno
import math
import re
import sys
from ctypes import c_float
from decimal import Decimal
from fractions import Fraction

from bgc.program.libc.errors import set_errno
from bgc.program.process import Process, supplies

_SIGN_AND_PREFIX = re.compile(rb"\s*([-+]?)(0x(?=[0-9a-f]))?", re.IGNORECASE)
_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyz"
_FLOAT = re.compile(
    rb"\s*[-+]?(?:(?P<hexadecimal>0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)(?:p[-+]?\d+)?)"
    rb"|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)",
    re.IGNORECASE,
)
# This many digits overflow in any base.
_MOST_DIGITS = 65
_LEAST_NORMAL_FLOAT = 2.0**-126


def parse_integer(text: bytes | memoryview, base: int) -> tuple[int, int]:
    """The value at the start of `text`, and the bytes that it takes: none if there is none."""
    start = _SIGN_AND_PREFIX.match(text)
    assert start is not None
    position = start.end() if base in (0, 16) else start.end(1)
    if base == 0:
        base = 16 if start[2] else 8 if text[position : position + 1] == b"0" else 10
    if not 2 <= base <= len(_DIGITS):
        return 0, 0
    digits = re.compile(b"[%s]+" % _DIGITS[:base], re.IGNORECASE).match(text, position)
    if digits is None:
        return 0, 0
    return int(start[1] + (digits[0].lstrip(b"0")[:_MOST_DIGITS] or b"0"), base), digits.end()


def clamp_integer(value: int, signed: bool) -> int:
    """A negative value for an unsigned type is kept, and wraps when it is stored."""
    if signed:
        return max(-(2**63), min(value, 2**63 - 1))
    return value if abs(value) < 2**64 else 2**64 - 1


def parse_float(text: bytes | memoryview, single: bool = False) -> tuple[float, int]:
    match = _FLOAT.match(text)
    if match is None:
        return 0.0, 0
    try:
        number = float.fromhex(match[0].decode()) if match["hexadecimal"] else float(match[0])
    except OverflowError:
        number = -math.inf if match[0].lstrip().startswith(b"-") else math.inf
    return _as_single(number, match[0]) if single else number, match.end()


def _as_single(nearest: float, numeral: bytes) -> float:
    """Rounds once: a double halfway between two floats may itself have been rounded."""
    if not nearest or not math.isfinite(nearest):
        return nearest
    below, above = (c_float(math.nextafter(nearest, to)).value for to in (-math.inf, math.inf))
    is_halfway = below != above and nearest / math.ulp(nearest) % 2 == 0
    if is_halfway and (exact := _exact(numeral)) != nearest:
        return above if exact > nearest else below
    return c_float(nearest).value


def _exact(numeral: bytes) -> Fraction:
    text = numeral.decode().lower()
    if "x" not in text:
        return Fraction(Decimal(text))
    digits, _, exponent = text.partition("p")
    whole, _, fraction = digits.partition(".")
    return int(whole + fraction, 16) * Fraction(2) ** (int(exponent or 0) - 4 * len(fraction))


def _is_out_of_range(number: float, numeral: bytes, least_normal: float) -> bool:
    text = numeral.lower()
    if math.isinf(number):
        return b"inf" not in text
    if not number:
        digits = text.partition(b"p" if b"x" in text else b"e")[0]
        return re.search(rb"[1-9a-f]", digits) is not None
    return abs(number) < least_normal and _exact(numeral) != number


def _finish(process: Process, end: int, position: int, overflowed: bool) -> None:
    if end:
        process.memory.store("Q", end, position)
    if overflowed:
        set_errno(process, errno.ERANGE)


@supplies("strtol", quick=True)
def strtol(process: Process, text: int, end: int, base: int, signed: bool = True) -> int:
    value, used = parse_integer(process.memory.rest(text), base)
    clamped = clamp_integer(value, signed)
    _finish(process, end, text + used, clamped != value)
    return clamped


@supplies("strtoul", quick=True)
def strtoul(process: Process, text: int, end: int, base: int) -> int:
    return strtol(process, text, end, base, signed=False) % 2**64


@supplies("strtod", quick=True)
def strtod(process: Process, text: int, end: int, single: bool = False) -> float:
    source = process.memory.rest(text)
    number, used = parse_float(source, single)
    least = _LEAST_NORMAL_FLOAT if single else sys.float_info.min
    _finish(process, end, text + used, _is_out_of_range(number, bytes(source[:used]), least))
    return number


@supplies("strtof", quick=True)
def strtof(process: Process, text: int, end: int) -> float:
    return strtod(process, text, end, single=True)
