"""Starts the worker, batches commands to it, and turns its death into a diagnostic."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bgc.diagnostics import NOWHERE, Diagnostic, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu import wire

_DEFAULT_TIMEOUT = 300.0
_BATCH_SECONDS = 0.002
_RESTARTS = "The next launch starts the GPU afresh; data that was only on the GPU is gone."
_REFUSALS = {"memory": codes.GPU_OUT_OF_MEMORY, "shader": codes.SHADER_REJECTED}


class Worker:
    """One life of the worker process. After `failure` is set, every call raises it."""

    def __init__(self) -> None:
        self.failure: Diagnostic | None = None
        self.released: deque[int] = deque()  # Finalisers append here, at any time and unlocked.
        self._timeout = _timeout_from_environment()
        self._commands: list[str] = []
        self._last_sent = 0.0
        self._lock = threading.Lock()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        search_path = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bgc.gpu.worker", str(self._timeout)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, "PYTHONPATH": search_path},
            start_new_session=True,  # Ctrl-C goes to the whole group, and is ours to handle.
        )
        self._end = weakref.finalize(self, _end, self._process, self._log, os.getpid())

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self.failure is None and self._process.poll() is None

    def post(self, command: str) -> None:
        """Queues a command in JSON. One that follows a pause is sent at once; a burst, together."""
        with self._lock:
            if self.failure:
                raise KernelError(self.failure)
            self._commands.append(command)
            if time.monotonic() - self._last_sent > _BATCH_SECONDS:
                with self._exchange():
                    self._send()

    def post_with(self, payload: bytes | memoryview, *command: object) -> None:
        with self._lock, self._exchange():
            self._commands.append(json.dumps(command))
            self._send(payload=payload)

    def request(self, *command: object) -> tuple[Any, bytes]:
        """Runs all that is queued and then `command`, and gives its value and payload."""
        with self._lock, self._exchange():
            self._send(json.dumps(command))
            assert self._process.stdout is not None
            text, payload = wire.receive(self._process.stdout)
        reply = json.loads(text)
        if "error" in reply:
            raise KernelError(_REFUSALS[reply["error"]].error(NOWHERE, reply["message"].strip()))
        return reply["value"], payload

    def flush(self) -> None:
        """Sends what is queued, and word of what has been released. A dead worker needs neither."""
        with suppress(KernelError), self._lock, self._exchange():
            self._send()

    def kill(self) -> None:
        """May be called from any thread."""
        self._process.kill()

    def _send(self, request: str = "null", payload: bytes | memoryview = b"") -> None:
        while self.released:
            self._commands.append(f'["release",{self.released.popleft()}]')
        commands, self._commands = ",".join(self._commands), []
        assert self._process.stdin is not None
        wire.send(self._process.stdin, f'{{"commands":[{commands}],"request":{request}}}', payload)
        self._last_sent = time.monotonic()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        if self.failure:
            raise KernelError(self.failure)
        try:
            yield
        except (EOFError, OSError):
            self.failure = self._cause_of_death()
            self._end()
            raise KernelError(self.failure) from None
        except BaseException:  # Running work can be stopped in no other way.
            self.failure = codes.GPU_LOST.error(NOWHERE, "the GPU was interrupted", _RESTARTS)
            self._end()
            raise

    def _cause_of_death(self) -> Diagnostic:
        status = self._process.wait()
        if status == wire.TIMED_OUT:
            return codes.GPU_TIMEOUT.error(
                NOWHERE,
                f"the GPU did not finish within {self._timeout:g} s",
                "Look for an endless loop, which the reference's max_steps stops at its line, "
                f"or set BGC_GPU_TIMEOUT to more seconds. {_RESTARTS}",
            )
        self._log.seek(0)
        said = self._log.read().decode(errors="replace")[-2000:].strip()
        how = f"signal {-status}" if status < 0 else f"status {status}"
        message = f"the GPU was lost: its worker process ended with {how}"
        if said:
            message += ", saying\n" + textwrap.indent(said, "  ")
        return codes.GPU_LOST.error(NOWHERE, message, _RESTARTS)


def _end(process: subprocess.Popen[bytes], log: Any, owner: int) -> None:
    if os.getpid() != owner:  # A forked child leaves its parent's worker alone.
        return
    process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout, log):
        with suppress(OSError):
            stream.close()  # type: ignore[union-attr]


def _timeout_from_environment() -> float:
    text = os.environ.get("BGC_GPU_TIMEOUT", str(_DEFAULT_TIMEOUT))
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    message = f"BGC_GPU_TIMEOUT must be a positive number of seconds, not {text!r}"
    raise KernelError(codes.BACKEND_UNAVAILABLE.error(NOWHERE, message))
