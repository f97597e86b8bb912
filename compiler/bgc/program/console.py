"""A program's standard streams."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

Sink = Callable[[bytes], object]

# What a notebook's page takes in its stride.
NOTEBOOK_OUTPUT_LIMIT = 1 << 20


@dataclass(frozen=True)
class Streams:
    """Where output goes and input comes from. All are called on the thread that runs the program.

    `stdin` gives the next chunk, or nothing at the end. Bytes past `output_limit` are dropped.
    """

    stdout: Sink
    stderr: Sink
    stdin: Callable[[], bytes] = bytes
    output_limit: int | None = None


class Console:
    """Gathers output from any thread, in order, until the caller's thread delivers it."""

    def __init__(
        self,
        streams: Streams,
        on_overflow: Callable[[], object],
        call_back: Callable[[Callable[[], None]], None],
    ) -> None:
        self.streams = streams
        self._on_overflow = on_overflow
        self._call_back = call_back
        self.gather: Callable[[], None] = lambda: None  # Brings in what stdout still holds.
        self._written = 0
        self._pending: list[tuple[Sink, bytearray]] = []
        # Held during delivery too, so that a program cannot outrun a slow reader.
        self._lock = threading.Lock()

    def write_output(self, data: bytes) -> None:
        self._write(self.streams.stdout, data)

    def write_error(self, data: bytes) -> None:
        self.gather()
        self._write(self.streams.stderr, data)

    def read(self) -> bytes:
        self.flush()
        return self.streams.stdin()

    def flush(self) -> None:
        self.gather()
        if self._pending:
            self._call_back(self._deliver)

    def _deliver(self) -> None:
        with self._lock:
            pending, self._pending = self._pending, []
            for sink, data in pending:
                sink(bytes(data))

    def _write(self, sink: Sink, data: bytes) -> None:
        limit, before = self.streams.output_limit, self._written
        self._written += len(data)
        if limit is None or self._written <= limit:
            self._append(sink, data)
        elif before <= limit:
            self._append(sink, data[: limit - before])
            # An endless program never gets as far as its findings, so this is said at once.
            notice = f"\n[bgc: output past {limit:,} bytes is dropped]\n"
            self._append(self.streams.stderr, notice.encode())
            self._on_overflow()

    def _append(self, sink: Sink, data: bytes) -> None:
        with self._lock:
            if self._pending and self._pending[-1][0] is sink:
                self._pending[-1][1].extend(data)
            elif data:
                self._pending.append((sink, bytearray(data)))
