"""Serves lists of commands from stdin until the parent goes.

A command is `[name, *arguments]`. A message whose last command is a request gets one reply,
`{"value": ...}` or `{"error": ..., "message": ...}`. Any other failure ends the process, and the
parent reads the reason from its stderr.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from typing import IO, Any

from bgc.gpu import wire


class _Watchdog(threading.Thread):
    """Ends the process when the parent dies or a message takes too long, even inside the driver."""

    def __init__(self, timeout: float) -> None:
        super().__init__(daemon=True)
        self.busy_since: float | None = None
        self._timeout = timeout
        self._parent = os.getppid()

    def run(self) -> None:
        while os.getppid() == self._parent:
            since = self.busy_since
            if since is not None and time.monotonic() - since > self._timeout:
                os._exit(wire.TIMED_OUT)
            time.sleep(0.25)
        os._exit(0)


def _serve(requests: IO[bytes], replies: IO[bytes], watchdog: _Watchdog) -> None:
    from bgc.gpu.worker.server import Refusal, Server  # Loads the driver, which may print.

    server = Server()
    while True:
        text, server.payload = wire.receive(requests)
        watchdog.busy_since = time.monotonic()
        message = json.loads(text)
        for name, *arguments in message["commands"]:
            getattr(server, name)(*arguments)
        if message["request"]:
            name, *arguments = message["request"]
            try:
                _reply(replies, getattr(server, name)(*arguments))
            except Refusal as refusal:
                wire.send(replies, json.dumps({"error": refusal.kind, "message": str(refusal)}))
        server.submit()
        watchdog.busy_since = None


def _reply(replies: IO[bytes], value: Any) -> None:
    if isinstance(value, memoryview):
        wire.send(replies, '{"value": null}', value)
    else:
        wire.send(replies, json.dumps({"value": value}))


def _main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    watchdog = _Watchdog(float(sys.argv[1]))
    watchdog.start()
    try:
        _serve(sys.stdin.buffer, replies, watchdog)
    except (EOFError, BrokenPipeError):
        os._exit(0)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # Releasing a device that has failed can hang.


_main()
