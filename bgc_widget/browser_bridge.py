"""Lets a running cell hear from its widget, whose messages would otherwise queue behind the cell.

This is the only file that uses ipykernel's private names. It is tested on versions 6 and 7.
"""

from __future__ import annotations

import queue
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import zmq

_UNFINISHED_AT_MOST = 100


class Heard(NamedTuple):
    """`client` is the front end's connection, by the name that its execute requests carry too."""

    content: Any
    buffers: list[memoryview]
    client: str


class Bridge:
    """A filter on the shell stream, which takes the custom messages of the comms it listens to."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._stream = kernel.shell_stream
        self._inboxes: dict[str, queue.SimpleQueue[Heard]] = {}
        self._unfinished: deque[dict[str, Any]] = deque()
        self._dispatch = self._stream._recv_callback
        # Version 7 reads the stream on a thread of its own, and version 6 only between cells.
        self._threaded = getattr(kernel, "shell_channel_thread", None) is not None
        installed = threading.Event()

        def install() -> None:
            self._stream.on_recv(self._filter, copy=False)
            installed.set()

        if self._reads_here:
            install()
        else:
            self._stream.io_loop.add_callback(install)
            installed.wait(5)

    @property
    def request(self) -> dict[str, Any]:
        """The message that the kernel is serving."""
        return dict(self._kernel.get_parent("shell"))

    def listen(self, comm_id: str) -> None:
        self._inboxes[comm_id] = queue.SimpleQueue()

    def ignore(self, comm_id: str) -> None:
        self._inboxes.pop(comm_id, None)

    def receive(self, comm_id: str, seconds: float) -> Heard | None:
        inbox = self._inboxes.get(comm_id)
        if inbox is None:
            return None
        if len(self._unfinished) >= _UNFINISHED_AT_MOST:
            self.finish()
        if self._reads_here:
            self._pump(inbox, seconds)
            seconds = 0
        with suppress(queue.Empty):
            return inbox.get(timeout=seconds)
        return None

    def finish(self) -> None:
        """Says that the messages taken are dealt with, or the front end would keep each for ever.

        It is done in batches, since every change of status makes JupyterLab redraw. It also resets
        the server's count of messages, above whose limit they are dropped.
        """
        if self._unfinished:
            with suppress(IndexError):  # Widgets' callbacks run on another thread, and call it too.
                while True:
                    self._kernel._publish_status("idle", "shell", self._unfinished.popleft())
            self._kernel._publish_status("busy", "shell")

    @property
    def _reads_here(self) -> bool:
        return not self._threaded and threading.current_thread() is threading.main_thread()

    def _pump(self, inbox: queue.SimpleQueue[Heard], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while inbox.empty():
            left = max(deadline - time.monotonic(), 0)
            if not self._stream.socket.poll(left * 1000, zmq.POLLIN):
                return
            self._stream.flush(zmq.POLLIN)

    def _filter(self, frames: list[zmq.Frame]) -> Any:
        session = self._kernel.session
        with suppress(ValueError, IndexError, KeyError, AttributeError):
            _, parts = session.feed_identities(frames, copy=False)
            if session.unpack(parts[1].bytes)["msg_type"] == "comm_msg":
                content = session.unpack(parts[4].bytes)
                inbox = self._inboxes.get(content["comm_id"])
                if inbox is not None and content["data"]["method"] == "custom":
                    message = session.deserialize(parts, copy=False)  # Checks the signature.
                    self._unfinished.append(message["header"])
                    said = message["content"]["data"]["content"]
                    inbox.put(Heard(said, message["buffers"], message["header"]["session"]))
                    return None
        return self._dispatch(frames)
