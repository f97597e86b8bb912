"""The way to an executor, wherever it runs: commands go in batches, and only requests wait."""

from __future__ import annotations

import json
import math
import os
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from bgc.diagnostics import NOWHERE, Diagnostic, KernelError
from bgc.diagnostics.codes import runtime as codes

RESTARTS = "The next launch starts the GPU afresh; data that was only on the GPU is gone."
_GATHERED_BYTES = 1 << 18  # A larger payload is sent at once, without being copied.
WITHOUT_A_GPU = "backend='auto' uses the CPU reference when there is no GPU"
_REFUSALS = {
    "memory": (codes.GPU_OUT_OF_MEMORY, ""),
    "shader": (codes.SHADER_REJECTED, ""),
    "unavailable": (codes.BACKEND_UNAVAILABLE, WITHOUT_A_GPU),
}


class Broken(Exception):
    """The executor will never answer."""

    def __init__(self, cause: Diagnostic) -> None:
        self.cause = cause


class Link(ABC):
    """One life of an executor. After `failure` is set, every call raises it.

    A message is `{"commands": [...], "request": ...}` and the bytes that its commands write. A
    command is `[name, *arguments]`; the request is one more, or null. A request gets one reply,
    `{"value": ...}` with any bytes, or `{"error": ..., "message": ...}`.
    """

    chunk_bytes: int  # The most that one command writes or reads.
    batch_seconds: float

    def __init__(self) -> None:
        self.failure: Diagnostic | None = None
        self.released: deque[int] = deque()  # Finalisers append here, at any time and unlocked.
        self.timeout = seconds_from_environment("BGC_GPU_TIMEOUT", 300)
        self._commands: list[str] = []
        self._payload = bytearray()
        self._last_sent = 0.0
        self.lock = threading.RLock()

    @property
    def alive(self) -> bool:
        return self.failure is None

    def post(self, command: str) -> None:
        """Queues a command in JSON. One that follows a pause is sent at once; a burst, together."""
        with self.lock:
            if self.failure:
                raise KernelError(self.failure)
            self._commands.append(command)
            if time.monotonic() - self._last_sent > self.batch_seconds:
                with self._exchange():
                    self._send()

    def post_with(self, payload: bytes | memoryview, *command: object) -> None:
        with self.lock, self._exchange():
            if len(self._payload) + len(payload) <= _GATHERED_BYTES:
                self._commands.append(json.dumps(command))
                self._payload += payload
                return
            if self._payload:
                self._send()
            self._commands.append(json.dumps(command))
            self._send(payload=payload)

    def request(self, *command: object) -> tuple[Any, bytes | memoryview]:
        """Runs all that is queued and then `command`, and gives its value and payload.

        The next message may overwrite the payload, so hold `lock` until it has been read.
        """
        with self.lock, self._exchange():
            self._send(json.dumps(command))
            reply, payload = self._receive()
            if reply.get("error") == "lost":
                raise Broken(lost(f"the GPU was lost: {reply['message'].strip()}"))
        if "error" in reply:
            code, hint = _REFUSALS[reply["error"]]
            raise KernelError(code.error(NOWHERE, reply["message"].strip(), hint))
        return reply["value"], payload

    def expect_data(self) -> None:  # noqa: B027 (only some links need to prepare)
        """Comes before the first read or write."""

    def flush(self) -> None:
        """Sends what is queued, and word of what has been released. A dead link needs neither."""
        with suppress(KernelError), self.lock, self._exchange():
            if self._commands or self.released:
                self._send()

    def fail(self, cause: Diagnostic) -> None:
        if self.failure is None:
            self.failure = cause
            self._end()

    @abstractmethod
    def kill(self) -> None:
        """Ends a wait for the executor. May be called from any thread."""

    @abstractmethod
    def _transmit(self, text: str, payload: bytes | bytearray | memoryview) -> None:
        """Raises Broken."""

    @abstractmethod
    def _receive(self) -> tuple[dict[str, Any], bytes | memoryview]:
        """Waits for the next reply. Raises Broken."""

    @abstractmethod
    def _end(self) -> None:
        """Stops the executor, whatever it is doing."""

    def _send(self, request: str = "null", payload: bytes | memoryview = b"") -> None:
        while self.released:
            self._commands.append(f'["release",{self.released.popleft()}]')
        commands, self._commands = ",".join(self._commands), []
        gathered, self._payload = self._payload, bytearray()
        self._transmit(f'{{"commands":[{commands}],"request":{request}}}', payload or gathered)
        self._last_sent = time.monotonic()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        if self.failure:
            raise KernelError(self.failure)
        try:
            yield
        except Broken as broken:
            self.fail(broken.cause)
            raise KernelError(broken.cause) from None
        except BaseException:  # Running work can be stopped in no other way.
            self.fail(lost("the GPU was interrupted"))
            raise


def lost(message: str) -> Diagnostic:
    return codes.GPU_LOST.error(NOWHERE, message, RESTARTS)


def timed_out(seconds: float) -> Diagnostic:
    return codes.GPU_TIMEOUT.error(
        NOWHERE,
        f"the GPU did not finish within {seconds:g} s",
        "Look for an endless loop, which the reference's max_steps stops at its line, "
        f"or set BGC_GPU_TIMEOUT to more seconds. {RESTARTS}",
    )


def seconds_from_environment(name: str, default: float) -> float:
    text = os.environ.get(name, str(default))
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    message = f"{name} must be a positive number of seconds, not {text!r}"
    raise KernelError(codes.BACKEND_UNAVAILABLE.error(NOWHERE, message))
