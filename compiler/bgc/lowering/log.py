"""The log, in which threads leave what they print and the work that they queue.

A record is `HEADER_WORDS` words (its site, its length, the block and the thread), then the counters
that order it, then its values. Threads append in any order. Sorting by the counters gives the
order of a machine that runs one block at a time, and each warp in step up to the next barrier.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir.limits import WARP_SIZE
from bgc.printf import Argument, String

HEADER_WORDS = 4
LOG_WORDS = 1 << 22
NULL_TEXT = 0xFFFFFFFF


class Printed(NamedTuple):
    """One call of printf. A string for `%s` arrives as bytes."""

    format: bytes
    values: tuple[Argument, ...]


class ChildLaunch(NamedTuple):
    kernel: int
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    shared_bytes: int
    stream: int
    arguments: tuple[bytes, ...]
    span: Span


class Copy(NamedTuple):
    destination: int
    source: int
    size: int
    stream: int
    span: Span


class Fill(NamedTuple):
    destination: int
    byte: int
    size: int
    stream: int
    span: Span


Request = ChildLaunch | Copy | Fill


@dataclass(frozen=True)
class Text:
    """A string of any length: a word for the length, then its bytes."""


@dataclass(frozen=True)
class Addressed:
    """A pointer that may be printed either way: two words for its bits, then its text."""

    text: bytes | Text


@dataclass(frozen=True)
class Raw:
    size: int


# A value is known beforehand, or is recorded as text, as bytes, or as a number of a type.
Value = bytes | Text | Addressed | Raw | ir.Type


@dataclass(frozen=True)
class LogSite:
    """`path` is the position in the source of each enclosing loop, and then of the statement.

    The counters are the grid syncs passed, the barriers passed, and each loop's turn.
    """

    kind: Literal["printf", "launch", "queue_copy", "queue_fill"]
    span: Span
    path: tuple[int, ...]
    values: tuple[Value, ...]


def read_log(data: bytes, sites: Sequence[LogSite]) -> tuple[list[Printed], list[Request]]:
    printed: list[Printed] = []
    requests: list[Request] = []
    for _, site, values in sorted(_records(data, sites), key=lambda record: record[0]):
        if site.kind == "printf":
            printed.append(Printed(values[0] or b"", tuple(values[1:])))
        else:
            requests.append(_request(site, values))
    return printed, requests


def _request(site: LogSite, values: list[Any]) -> Request:
    if site.kind == "launch":
        kernel, gx, gy, gz, bx, by, bz, shared, stream, *arguments = values
        grid, block = (gx, gy, gz), (bx, by, bz)
        return ChildLaunch(kernel, grid, block, shared, stream, tuple(arguments), site.span)
    destination, what, size, stream = values
    return (Copy if site.kind == "queue_copy" else Fill)(destination, what, size, stream, site.span)


def _records(
    data: bytes, sites: Sequence[LogSite]
) -> Iterator[tuple[tuple[int, ...], LogSite, list[Any]]]:
    start = 0
    while start + 4 * HEADER_WORDS <= len(data):
        number, length, block, thread = struct.unpack_from("<4I", data, start)
        if number == 0:  # The first record that did not fit.
            return
        site = sites[number - 1]
        counters = struct.unpack_from(f"<{len(site.path) + 1}I", data, start + 4 * HEADER_WORDS)
        grid_syncs, barriers, *turns = counters
        position = [step for pair in zip(site.path, [*turns, 0], strict=True) for step in pair]
        key = (grid_syncs, block, barriers, thread // WARP_SIZE, *position, thread)
        payload = start + 4 * (HEADER_WORDS + len(counters))
        start += 4 * (HEADER_WORDS + length)
        yield key, site, list(_values(data[payload:start], site.values))


def _values(data: bytes, values: Sequence[Value]) -> Iterator[Argument]:
    at = 0

    def take(value: Value) -> Argument:
        nonlocal at
        if isinstance(value, bytes):
            return value
        if isinstance(value, Addressed):
            address, text = take(ir.U64), take(value.text)
            assert isinstance(address, int)
            return String(address, text) if isinstance(text, bytes) else address
        if isinstance(value, Text):
            (length,) = struct.unpack_from("<I", data, at)
            at += 4
            return 0 if length == NULL_TEXT else take(Raw(length))
        start, at = at, at + -(-value.size // 4) * 4
        return _value(data[start : start + value.size], value)

    return map(take, values)


def _value(data: bytes, kind: Raw | ir.Type) -> int | float | bytes:
    if isinstance(kind, Raw):
        return data
    if isinstance(kind, ir.FloatType):
        return float(struct.unpack("<f" if kind.bits == 32 else "<d", data)[0])
    return int.from_bytes(data, "little", signed=ir.is_signed(kind))
