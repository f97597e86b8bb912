"""C's printf formats as glibc prints them, for host code and for the records that kernels leave."""

from __future__ import annotations

import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple


class String(NamedTuple):
    """A pointer that comes with its text, for a format that may print either."""

    address: int
    text: bytes


Argument = int | float | bytes | String
_Plain = int | float | bytes
# Given a pointer and the most bytes that are wanted, which is negative if all are.
ReadString = Callable[[int, int], bytes]

# A wider field is taken as this wide, so that one call cannot fill the memory.
MAX_FIELD = 1 << 20

# A shader reads a format in the same way, in `include/bgc/formats.h`.
_CONVERSION = re.compile(
    rb"%(\d{1,4}\$|)([-+ #0']*)(\*(?:\d{1,4}\$)?|\d*)(?:\.(\*(?:\d{1,4}\$)?|\d*))?"
    rb"(hh|ll|[hlLqjzt]?)([diouxXcspnfFeEgGaA%])"
)
_INTEGER_BITS = {"": 32, "h": 16, "hh": 8}
_BASES = {"o": "o", "x": "x", "X": "X"}


class Star(NamedTuple):
    """A width or a precision that an argument gives."""

    argument: int


class Conversion(NamedTuple):
    """Arguments count from 0, after the format. With no precision, it is -1."""

    written: str
    flags: str
    width: int | Star
    precision: int | Star
    length: str
    letter: str
    argument: int

    @property
    def is_known_to_kernels(self) -> bool:
        """After any other, CUDA's own printf loses its place among the arguments."""
        is_plain = self.letter != "n" and "$" not in self.written and "'" not in self.flags
        return is_plain and self.length in ("", "h", "l", "ll")

    @property
    def takes(self) -> list[tuple[int, str]]:
        """Each argument that it uses, and the letter of what that must be."""
        stars = (each for each in (self.width, self.precision) if isinstance(each, Star))
        return [*((star.argument, "d") for star in stars), (self.argument, self.letter)]


def conversions(format: bytes) -> list[Conversion]:
    return [part for part in _parse(format) if isinstance(part, Conversion)]


def format_c(
    format: bytes,
    arguments: Iterable[Argument],
    read_string: ReadString,
    write: Callable[[int, bytes], object] | None = None,
) -> bytes:
    """A missing argument counts as zero, and one of the wrong kind gives its bits.

    `write` stores the count that `%n` asks for, which a kernel's printf never does.
    """
    given, text = list(arguments), bytearray()

    def take(index: int, as_text: bool = False) -> _Plain:
        value = given[index] if 0 <= index < len(given) else 0
        if isinstance(value, String):
            return value.text if as_text else value.address
        return value

    for part in _parse(format):
        if isinstance(part, bytes):
            text += part
        elif part.letter != "n":
            width, precision = (_field(each, take) for each in (part.width, part.precision))
            value = take(part.argument, as_text=part.letter == "s")
            text += _convert(part, width, precision, value, read_string)
        elif (pointer := _as_integer(take(part.argument), 64)) and write:
            size = _INTEGER_BITS.get(part.length, 64) // 8
            write(pointer, len(text).to_bytes(8, "little")[:size])
    return bytes(text)


@lru_cache(maxsize=256)
def _parse(format: bytes) -> list[bytes | Conversion]:
    parts: list[bytes | Conversion] = []
    position, unnamed = 0, count()
    for match in _CONVERSION.finditer(format):
        parts.append(format[position : match.start()])
        parts.append(b"%" if match[6] == b"%" else _conversion(match, unnamed))
        position = match.end()
    return [*parts, format[position:]]


def _conversion(match: re.Match[bytes], unnamed: Iterator[int]) -> Conversion:
    def argument(position: str) -> int:
        """The next one, or the one that a `2$` names."""
        return int(position[:-1]) - 1 if position else next(unnamed)

    def field(text: str) -> int | Star:
        if text.startswith("*"):
            return Star(argument(text[1:]))
        return min(int(text.lstrip("0")[:10] or 0), MAX_FIELD)

    position, flags, width, precision, length, letter = map(bytes.decode, match.groups(b""))
    fields = field(width), -1 if match[4] is None else field(precision)
    return Conversion(match[0].decode(), flags, *fields, length, letter, argument(position))


def _field(field: int | Star, take: Callable[[int], _Plain]) -> int:
    if not isinstance(field, Star):
        return field
    return max(-MAX_FIELD, min(_as_integer(take(field.argument), 32, True), MAX_FIELD))


def _convert(
    conversion: Conversion, width: int, precision: int, value: _Plain, read_string: ReadString
) -> bytes:
    flags, letter = conversion.flags, conversion.letter
    if letter in "fFeEgGaA":
        number = _as_float(value)
        prefix, text = _float(number, letter, flags, precision)
        zeros = math.isfinite(number)
    elif letter in "diouxX":
        prefix, text = _integer(value, conversion, precision)
        zeros = precision < 0
    else:
        prefix, text, zeros = "", _text(value, letter, precision, read_string), False
    if "-" in flags or width < 0:
        return (prefix + text).ljust(abs(width)).encode("latin-1")
    if zeros and "0" in flags:
        text = text.rjust(width - len(prefix), "0")
    return (prefix + text).rjust(width).encode("latin-1")


def _as_integer(value: _Plain, bits: int, signed: bool = False) -> int:
    if not isinstance(value, int):
        raw = value[:8] if isinstance(value, bytes) else struct.pack("<d", value)
        value = int.from_bytes(raw, "little")
    value &= (1 << bits) - 1
    return value - (1 << bits) if signed and value >> bits - 1 else value


def _as_float(value: _Plain) -> float:
    if isinstance(value, float):
        return value
    number: float = struct.unpack("<d", _as_integer(value, 64).to_bytes(8, "little"))[0]
    return number


def _sign(negative: bool, flags: str) -> str:
    return "-" if negative else "+" if "+" in flags else " " if " " in flags else ""


def _integer(value: _Plain, conversion: Conversion, precision: int) -> tuple[str, str]:
    """The sign or base prefix, and the digits."""
    flags, letter = conversion.flags, conversion.letter
    signed = letter in "di"
    number = _as_integer(value, _INTEGER_BITS.get(conversion.length, 64), signed)
    digits = format(abs(number), _BASES.get(letter, "d")) if number or precision else ""
    digits = digits.rjust(precision, "0")
    if signed:
        return _sign(number < 0, flags), digits
    if "#" in flags and letter == "o" and not digits.startswith("0"):
        return "", "0" + digits
    return "0" + letter if "#" in flags and letter in "xX" and number else "", digits


def _float(number: float, letter: str, flags: str, precision: int) -> tuple[str, str]:
    prefix = _sign(math.copysign(1, number) < 0, flags)
    if letter in "aA" and math.isfinite(number):
        prefix, text = prefix + "0x", _hexadecimal(abs(number), precision, "#" in flags)
    else:
        template = "%" + "#" * ("#" in flags) + ".*" + letter.lower().replace("a", "f")
        text = template % (6 if precision < 0 else precision, abs(number))
    return (prefix.upper(), text.upper()) if letter.isupper() else (prefix, text)


def _hexadecimal(number: float, precision: int, always_point: bool) -> str:
    mantissa, exponent = number.hex()[2:].split("p")
    digits = mantissa.replace(".", "").ljust(14, "0")
    if precision < 0:
        digits = digits[0] + digits[1:].rstrip("0")
    elif precision < 13:
        digits = format(round(int(digits, 16) / 16 ** (13 - precision)), "x")
        digits = digits.rjust(precision + 1, "0")
    fraction = digits[1:].ljust(precision, "0")
    return f"{digits[0]}{'.' if fraction or always_point else ''}{fraction}p{exponent}"


def _text(value: _Plain, letter: str, precision: int, read_string: ReadString) -> str:
    if letter == "c":
        return chr(_as_integer(value, 8))
    pointer = _as_integer(value, 64)
    if letter == "p":
        return hex(pointer) if pointer else "(nil)"
    if not isinstance(value, bytes):
        null = b"" if 0 <= precision < 6 else b"(null)"
        value = read_string(pointer, precision) if pointer else null
    return (value if precision < 0 else value[:precision]).decode("latin-1")
