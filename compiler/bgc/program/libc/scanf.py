"""C's scanf formats."""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Callable

from bgc.program.files import EOF, File
from bgc.program.libc.numbers import clamp_integer, parse_float, parse_integer

_DIRECTIVE = re.compile(
    rb"(?P<space>\s+)"
    rb"|%(?P<skip>\*?)(?P<width>\d{0,9})(?P<length>hh|ll|[hlLqjzt]?)"
    rb"(?P<letter>[diouxXpfFeEgGaAscn%]|\[\^?\]?[^]]*\])"
    rb"|.",
    re.DOTALL,
)
_SPACE, _WORD = re.compile(rb"\s*"), re.compile(rb"\S*")
_NUMERAL = re.compile(rb"[\w.+-]*")
_INTEGER_BASES = {b"d": 10, b"i": 0, b"o": 8, b"u": 10, b"x": 16, b"X": 16, b"p": 16}
_INTEGER_BYTES = {b"": 4, b"h": 2, b"hh": 1}


def scan(file: File, format: bytes, assign: Callable[[bytes], None]) -> int:
    """Calls `assign` with the bytes of each value, and gives how many there were."""
    scanner, assigned = _Scanner(file), 0
    for directive in _DIRECTIVE.finditer(format):
        letter = directive["letter"]
        if directive["space"]:
            scanner.skip_space()
            continue
        if letter and letter[:1] not in b"c[n":
            scanner.skip_space()
        if letter != b"n" and not file.ahead and not file.fill():
            return assigned or EOF
        if letter in (None, b"%"):
            if not scanner.literal(letter or directive[0]):
                break
            continue
        value = scanner.convert(letter, directive["length"], int(directive["width"] or 0))
        if value is None:
            break
        if not directive["skip"]:
            assign(value)
            assigned += letter != b"n"
    return assigned


class _Scanner:
    def __init__(self, file: File) -> None:
        self._file = file
        self._consumed = 0

    def skip_space(self) -> None:
        self._take(self._file.run_length(_SPACE, sys.maxsize))

    def literal(self, byte: bytes) -> bool:
        return self._file.ahead.startswith(byte) and bool(self._take(1))

    def convert(self, letter: bytes, length: bytes, width: int) -> bytes | None:
        """None when the input does not match."""
        most = width or sys.maxsize
        if letter == b"n":
            return _integer_bytes(self._consumed, length)
        if letter == b"c":
            return self._take(width or 1)
        if letter == b"s" or letter.startswith(b"["):
            run = _WORD if letter == b"s" else _scanset(letter[1:-1])
            text = self._take(self._file.run_length(run, most))
            return text + b"\0" if text else None
        numeral = bytes(self._file.ahead[: self._file.run_length(_NUMERAL, most)])
        if letter in _INTEGER_BASES:
            integer, used = parse_integer(numeral, _INTEGER_BASES[letter])
            integer = clamp_integer(integer, signed=letter in b"di")
            value = _integer_bytes(integer, b"l" if letter == b"p" else length)
        else:
            number, used = parse_float(numeral, single=not length)
            value = struct.pack("<d" if length else "<f", number)
        return value if self._take(used) else None

    def _take(self, size: int) -> bytes:
        data = self._file.read(size)
        self._consumed += len(data)
        return data


def _integer_bytes(value: int, length: bytes) -> bytes:
    return (value % 2**64).to_bytes(8, "little")[: _INTEGER_BYTES.get(length, 8)]


def _scanset(members: bytes) -> re.Pattern[bytes]:
    negated = members.startswith(b"^")
    chosen: set[int] = set()
    for first, last in re.findall(rb"(.)(?:-(.))?", members[negated:], re.DOTALL):
        chosen.update(range(first[0], (last or first)[0] + 1))
    listed = b"".join(rb"\x%02x" % byte for byte in range(256) if (byte in chosen) != negated)
    return re.compile(b"[%s]*" % listed if listed else b"")
