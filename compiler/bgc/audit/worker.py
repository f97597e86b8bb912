"""The process that does the work, so that a kernel which hangs or crashes fails alone."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from bgc.audit.documents import Document
from bgc.audit.reading import Reading
from bgc.audit.results import Entry, Failure, Instance, Place, Stage
from bgc.audit.settings import Settings
from bgc.diagnostics import NOWHERE, Diagnostic
from bgc.diagnostics.codes import audit as codes
from bgc.diagnostics.codes.notebook import INTERNAL_ERROR
from bgc.diagnostics.internal import internal_error, wants_traceback

_EXIT_SECONDS = 5


class Stopped(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


class Worker:
    """Starts its process when first needed, and again after a failure."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._running: tuple[BaseProcess, Connection] | None = None
        self._closed = False

    def read(self, document: Document) -> list[Entry]:
        """Raises Stopped."""
        (entries,) = self._ask(document, None, None)
        return list(entries)

    def examine(self, document: Document, place: Place, instance: Instance) -> Instance:
        """A stage that stops the process fails, and a new process tries those that are left."""
        while True:
            stage: Stage | None = None
            try:
                for progress in self._ask(document, place, instance):
                    stage, instance = progress
                return instance
            except Stopped as stop:
                instance.failures.append(Failure.of(stage or "wgsl", stop.diagnostic))
                if stage is None:
                    return instance

    def close(self, at_once: bool = False) -> None:
        self._closed = True
        self._end(0 if at_once else _EXIT_SECONDS)

    def _ask(self, *request: object) -> Iterator[Any]:
        connection = self._connection()
        try:
            connection.send(request)
            while connection.poll(self._settings.timeout):
                reply = connection.recv()
                if reply is None:
                    return
                if isinstance(reply, str):
                    self._end(_EXIT_SECONDS)
                    raise Stopped(INTERNAL_ERROR.error(NOWHERE, reply))
                yield reply
            self._end(0)
            message = f"it did not finish within {self._settings.timeout:g} s"
        except (EOFError, OSError):
            message = f"the process that worked on it ended with status {self._end(1)}"
        raise Stopped(codes.AUDIT_STOPPED.error(NOWHERE, message))

    def _connection(self) -> Connection:
        if self._closed:
            raise KeyboardInterrupt
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._settings))
            process.start()
            theirs.close()
            self._running = process, ours
            with suppress(EOFError):
                ours.recv()  # Starting takes none of a kernel's time.
            return ours
        return self._running[1]

    def _end(self, patience: float) -> int | None:
        running, self._running = self._running, None
        if running is None:
            return None
        process, connection = running
        connection.close()
        process.join(patience)
        process.kill()
        process.join()
        return process.exitcode


def _serve(connection: Connection, settings: Settings) -> None:
    """Answers each request with its replies and then None, or with the text of a crash."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A hung driver is best ended by the process that started it.
    os.environ.setdefault("BGC_GPU_TIMEOUT", str(settings.timeout / 2))
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Kernels print.
    from bgc.audit.stages import Examination

    reading: Reading | None = None
    with suppress(EOFError, BrokenPipeError):
        connection.send(None)
        while True:
            document, place, result = connection.recv()
            try:
                if reading is None or reading.document != document:
                    reading = Reading(document, settings)
                if place is None:
                    connection.send(reading.entries)
                else:
                    key = place, result.name
                    fixtures = reading.fixtures.get(key, ())
                    examination = Examination(result, reading.kernels[key], fixtures, settings)
                    for stage in examination.run():
                        connection.send((stage, result))
                    connection.send((None, result))
            except Exception as error:
                if wants_traceback():
                    raise
                connection.send(internal_error(error).message)
                return
            connection.send(None)
