"""The link to an executor in the notebook's tab. Its other end is frontend/src/executor/."""

from __future__ import annotations

import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import anywidget
from IPython.core.events import EventManager
from IPython.core.getipython import get_ipython

from bgc.diagnostics import NOWHERE, Diagnostic, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu.link import WITHOUT_A_GPU, Broken, Link, lost, seconds_from_environment, timed_out
from bgc_widget.browser_bridge import Bridge, Heard

_PING_SECONDS = 0.5
_OTHER_TAB_SECONDS = 2  # For a tab that did not run the cell, and may well be gone.
_UNCONFIRMED_BYTES = 1 << 20


class _Executor(anywidget.AnyWidget):
    _esm = (Path(__file__).with_name("static") / "executor.js").read_text("utf-8")


def connect() -> Link | None:
    """The `bgc.tabs` entry point. None outside a kernel."""
    shell: Any = get_ipython()
    kernel = getattr(shell, "kernel", None)
    return TabLink(shell_bridge(kernel), shell.events) if hasattr(kernel, "shell_stream") else None


shell_bridge = cache(Bridge)


class TabLink(Link):
    """Addresses one tab: the one that ran the cell, when the link was made."""

    chunk_bytes = 2 << 20  # A message above 10 MiB is lost, and a slow line must not seem silent.
    batch_seconds = 0.05

    def __init__(self, bridge: Bridge, events: EventManager) -> None:
        super().__init__()
        self._bridge, self._events = bridge, events
        self._patience = seconds_from_environment("BGC_TAB_TIMEOUT", 10)
        self._sent = self._unconfirmed_bytes = 0
        self._killed = False
        self._tab = self._client = ""
        if not bridge.request.get("content", {}).get("allow_stdin", True):
            why = "this notebook is being run without one, as by nbconvert or nbgrader"
            raise KernelError(_unavailable(f"the browser backend needs an open tab, and {why}"))
        self._id = uuid.uuid4().hex
        bridge.listen(self._id)
        self._widget = _Executor(model_id=self._id)
        self._hooks = {"pre_execute": self._before_cell, "post_execute": self._after_cell}
        for event, hook in self._hooks.items():
            self._events.register(event, hook)
        with self._exchange():
            hello = self._await_hello()
        self._tab, self._client = hello.content["tab"], hello.client

    def kill(self) -> None:
        self._killed = True

    def _transmit(self, text: str, payload: bytes | bytearray | memoryview) -> None:
        # The kernel sends later, from another thread, so it is given bytes that cannot change.
        buffers = [bytes(payload)] if payload else []
        self._say("work", buffers, number=self._sent, text=text)
        self._sent += 1
        self._unconfirmed_bytes += len(text) + len(payload)
        if self._unconfirmed_bytes > _UNCONFIRMED_BYTES and text.endswith('"request":null}'):
            self._ping(self._patience)

    def _receive(self) -> tuple[dict[str, Any], bytes | memoryview]:
        began = last_heard = time.monotonic()
        while True:
            heard = self._hear(_PING_SECONDS)
            if heard and heard.content["kind"] == "reply":
                self._unconfirmed_bytes = 0
                return heard.content["reply"], heard.buffers[0] if heard.buffers else b""
            now = time.monotonic()
            if heard:
                last_heard = now
            elif now - last_heard > self._patience:
                self._silent(self._patience)
            else:
                self._say("ping")
            if now - began > self.timeout:
                raise Broken(timed_out(self.timeout))

    def _end(self) -> None:
        self._say("end")
        self._bridge.ignore(self._id)
        self._bridge.finish()
        self._widget.layout.close()
        self._widget.close()
        for event, hook in self._hooks.items():
            self._events.unregister(event, hook)

    def _say(self, kind: str, buffers: list[bytes] | None = None, **body: object) -> None:
        self._widget.send({"kind": kind, "to": self._tab, **body}, buffers)

    def _hear(self, seconds: float) -> Heard | None:
        """The next message from our tab. Raises Broken if it says that the device is gone."""
        deadline = time.monotonic() + seconds
        while heard := self._bridge.receive(self._id, max(deadline - time.monotonic(), 0)):
            if heard.content["tab"] != self._tab:
                continue
            if heard.content["kind"] == "left":
                raise Broken(lost("the GPU was lost: its tab was closed or reloaded"))
            if heard.content["kind"] == "lost":
                raise Broken(lost(f"the tab's GPU was lost: {heard.content['reason']}"))
            return heard
        if self._killed:
            raise Broken(lost("the tab's GPU was stopped"))
        return None

    def _ping(self, seconds: float) -> None:
        self._say("ping")
        if self._hear(seconds) is None:
            self._silent(seconds)
        self._unconfirmed_bytes = 0

    def _silent(self, seconds: float) -> NoReturn:
        cause = "it was closed, reloaded, put to sleep or disconnected"
        raise Broken(lost(f"the GPU was lost: its tab gave no answer in {seconds:g} s, so {cause}"))

    def _await_hello(self) -> Heard:
        """Every tab on the notebook answers. Another is taken only if the cell's own does not."""
        first, deadline = None, time.monotonic() + self._patience
        while heard := self._bridge.receive(self._id, max(deadline - time.monotonic(), 0)):
            if heard.content["kind"] != "hello":
                continue
            if heard.client == self._running_client():
                return heard
            first, deadline = first or heard, min(deadline, time.monotonic() + _OTHER_TAB_SECONDS)
        if first is None:
            cause = "this front end has no widgets, or anywidget is not installed with its server"
            raise Broken(_unavailable(f"no tab answered in {self._patience:g} s: {cause}"))
        return first

    def _running_client(self) -> str:
        return str(self._bridge.request.get("header", {}).get("session"))

    def _before_cell(self) -> None:
        """Learns of a tab that has gone, so that the cell starts afresh instead of failing."""
        with suppress(KernelError), self.lock, self._exchange():
            while self._hear(0):
                pass
            from_a_person = self._bridge.request.get("content", {}).get("allow_stdin")
            if from_a_person and self._running_client() != self._client:
                self._ping(_OTHER_TAB_SECONDS)

    def _after_cell(self) -> None:
        self.flush()
        self._bridge.finish()


def _unavailable(message: str) -> Diagnostic:
    return codes.BACKEND_UNAVAILABLE.error(NOWHERE, message, WITHOUT_A_GPU)
