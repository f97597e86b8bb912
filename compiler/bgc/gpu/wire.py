"""Messages between bgc and its worker: a JSON value, then any raw bytes."""

from __future__ import annotations

import struct
from typing import IO, Any

_HEADER = struct.Struct("<II")

CHUNK_BYTES = 8 << 20  # The most that one message carries, which bounds the worker's staging.
_WINDOWED_BYTES = 1 << 15  # A smaller payload fits in the pipe's own buffer.
TIMED_OUT = 75  # The worker's exit status when the GPU has not answered in time.


def header(text: bytes, payload: bytes | bytearray | memoryview) -> bytes:
    return _HEADER.pack(len(text), len(payload))


def send(stream: IO[bytes], text: str, payload: bytes | bytearray | memoryview = b"") -> None:
    encoded = text.encode()
    stream.write(header(encoded, payload) + encoded)
    stream.write(payload)
    stream.flush()


def receive(stream: IO[bytes]) -> tuple[bytes, bytes]:
    """The JSON and the payload. Raises EOFError once the other side has gone."""
    text_size, payload_size = _HEADER.unpack(_read(stream, _HEADER.size))
    return _read(stream, text_size), _read(stream, payload_size)


def goes_by_window(size: int, window: memoryview) -> bool:
    return _WINDOWED_BYTES <= size <= len(window)


def payload_of(
    message: dict[str, Any], piped: bytes | memoryview, window: memoryview
) -> memoryview:
    """See `bgc.gpu.window`."""
    if "window" not in message:
        return memoryview(piped)
    start, size = message["window"]
    return window[start : start + size]


def _read(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise EOFError
    return data
