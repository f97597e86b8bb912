"""The link to the wgpu worker, whose large payloads go through memory that both processes map.

A pipe carries about 1 GB/s. In a message, `"window": [start, size]` stands for the payload.
"""

from __future__ import annotations

import json
import mmap
import tempfile
from contextlib import suppress
from typing import Any

from bgc.gpu import wire
from bgc.gpu.process import Worker

_WINDOW_BYTES = 2 * wire.CHUNK_BYTES  # One chunk is filled while the other is taken.
_PING = '{"commands":[],"request":["submit"]}'


class WgpuWorker(Worker):
    def __init__(self) -> None:
        super().__init__("bgc.gpu.worker")
        self._window = memoryview(b"")
        self._unread = 0  # The worker may not yet have taken so much of the window.

    def expect_data(self) -> None:
        """With no room for the window's file, the pipe carries everything."""
        with suppress(OSError), tempfile.NamedTemporaryFile() as file:
            file.write(bytes(_WINDOW_BYTES))  # On a full disk, a hole would be a bus error.
            file.flush()
            window = memoryview(mmap.mmap(file.fileno(), 0))
            self.request("map_window", file.name)
            self._window = window

    def _transmit(self, text: str, payload: bytes | bytearray | memoryview) -> None:
        size = len(payload)
        if not wire.goes_by_window(size, self._window):
            super()._transmit(text, payload)
            return
        if self._unread + size > len(self._window):
            super()._transmit(_PING, b"")
            self._receive()
        start, self._unread = self._unread, self._unread + size
        self._window[start : start + size] = payload
        super()._transmit(f'{text[:-1]},"window":{json.dumps([start, size])}}}', b"")

    def _receive(self) -> tuple[dict[str, Any], bytes | memoryview]:
        reply, payload = super()._receive()
        self._unread = 0
        return reply, wire.payload_of(reply, payload, self._window)
