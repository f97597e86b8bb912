"""The thread that runs WebAssembly, so that the caller's stays free to receive an interrupt."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeVar

from bgc.wasm.engine import WASM_STACK_SIZE

T = TypeVar("T")


class _Reply(NamedTuple):
    value: Any
    error: Exception | None


class _Errand(NamedTuple):
    """A job that gets no reply."""

    job: Callable[[], object]


# A job to run, the reply to one, or None to end the thread.
_Inbox = SimpleQueue[Callable[[], Any] | _Errand | _Reply | None]
_IDLE_SECONDS = 0.05
_STACK_SIZE_LOCK = threading.Lock()


class Interrupted(Exception):
    """Unwinds the worker once its caller has stopped waiting."""


def _attempt(job: Callable[[], Any]) -> _Reply:
    try:
        return _Reply(job(), None)
    except Exception as error:
        return _Reply(None, error)


def _serve(inbox: _Inbox, outbox: _Inbox, on_idle: Callable[[], None] | None = None) -> Any:
    """Runs the other thread's jobs until it replies to ours."""
    while True:
        try:
            message = inbox.get(timeout=_IDLE_SECONDS if on_idle else None)
        except Empty:
            assert on_idle
            on_idle()
            continue
        if message is None:
            inbox.put(None)  # For the calls that this one is nested in.
            raise Interrupted
        if isinstance(message, _Reply):
            if message.error:
                raise message.error
            return message.value
        if isinstance(message, _Errand):
            _attempt(message.job)
        else:
            outbox.put(_attempt(message))
        del message  # An idle worker must not keep its machine alive.


class Worker:
    """But for errands, one of the two threads runs at a time. Calls between them may nest."""

    def __init__(self) -> None:
        self._jobs: _Inbox = SimpleQueue()
        self._replies: _Inbox = SimpleQueue()
        self._thread = threading.Thread(
            target=_attempt,
            args=(lambda: _serve(self._jobs, self._replies),),
            name="bgc-wasm",
            daemon=True,
        )
        with _STACK_SIZE_LOCK:
            usual = threading.stack_size(2 * WASM_STACK_SIZE)
            try:
                self._thread.start()
            finally:
                threading.stack_size(usual)

    def call(self, job: Callable[[], T], on_idle: Callable[[], None]) -> T:
        """Runs `job` on the worker. After a `BaseException`, the worker must be stopped."""
        if threading.current_thread() is self._thread:
            return job()
        self._jobs.put(partial(copy_context().run, job))
        result: T = _serve(self._replies, self._jobs, on_idle)
        return result

    def call_back(self, job: Callable[[], T]) -> T:
        """Runs `job` on the thread that waits for the worker, which may be this one."""
        if threading.current_thread() is not self._thread:
            return job()
        self._replies.put(job)
        result: T = _serve(self._jobs, self._replies)
        return result

    def meanwhile(self, job: Callable[[], object]) -> None:
        """As `call_back`, but the worker goes on. What `job` gives or raises is dropped."""
        self._replies.put(_Errand(job))

    def stop(self) -> None:
        self._jobs.put(None)
        if threading.current_thread() is not self._thread:
            self._thread.join()
            self._replies.put(None)  # For a third thread that still waits.
