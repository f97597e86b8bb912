"""An executor in a process of its own, whose death becomes a diagnostic."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

from bgc.diagnostics import Diagnostic
from bgc.gpu import wire
from bgc.gpu.link import Broken, Link, lost, timed_out

_workers: weakref.WeakSet[Worker] = weakref.WeakSet()


class Worker(Link):
    """`module` is run with the timeout as its argument, and speaks `wire` on stdin and stdout."""

    chunk_bytes = wire.CHUNK_BYTES
    batch_seconds = 0.002

    def __init__(self, module: str) -> None:
        super().__init__()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        search_path = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, sys.path)])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(self.timeout)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, "PYTHONPATH": search_path},
            start_new_session=True,  # Ctrl-C goes to the whole group, and is ours to handle.
        )
        self._finalizer = weakref.finalize(self, _end, self._process, self._log, os.getpid())
        _workers.add(self)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self.failure is None and self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def _transmit(self, text: str, payload: bytes | bytearray | memoryview) -> None:
        assert self._process.stdin is not None
        try:
            wire.send(self._process.stdin, text, payload)
        except OSError:
            raise Broken(self._cause_of_death()) from None

    def _receive(self) -> tuple[dict[str, Any], bytes | memoryview]:
        assert self._process.stdout is not None
        try:
            text, payload = wire.receive(self._process.stdout)
        except (EOFError, OSError):
            raise Broken(self._cause_of_death()) from None
        return json.loads(text), payload

    def _end(self) -> None:
        self._finalizer()

    def _cause_of_death(self) -> Diagnostic:
        status = self._process.wait()
        if status == wire.TIMED_OUT:
            return timed_out(self.timeout)
        self._log.seek(0)
        said = self._log.read().decode(errors="replace")[-2000:].strip()
        how = f"signal {-status}" if status < 0 else f"status {status}"
        message = f"the GPU was lost: its worker process ended with {how}"
        if said:
            message += ", saying\n" + textwrap.indent(said, "  ")
        return lost(message)


def _end(process: subprocess.Popen[bytes], log: Any, owner: int) -> None:
    if os.getpid() != owner:  # A forked child leaves its parent's worker alone.
        return
    process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout, log):
        with suppress(OSError):
            stream.close()  # type: ignore[union-attr]


def _disown_workers() -> None:
    """The arrays that a forked child inherits must send nothing to its parent's workers."""
    for worker in _workers:
        worker.lock = threading.RLock()  # A thread that the child lacks may have held it.
        worker.fail(lost("the GPU stayed with the process from which this one was forked"))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_workers)
