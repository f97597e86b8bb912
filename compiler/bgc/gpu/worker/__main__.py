"""Serves messages (see `bgc.gpu.link`) from stdin until the parent goes.

A failure other than a refused request ends the process, and the parent reads why from its stderr.
"""

from __future__ import annotations

import json
import os
import sys
import time
from typing import IO, Any

from bgc.gpu import wire
from bgc.gpu.watchdog import Watchdog, begin_worker


def _serve(requests: IO[bytes], replies: IO[bytes], watchdog: Watchdog) -> None:
    from bgc.gpu.worker.server import Refusal, Server  # Loads the driver, which may print.

    server = Server()
    with server.explaining_loss():
        while True:
            text, payload = wire.receive(requests)
            watchdog.busy_since = time.monotonic()
            message = json.loads(text)
            server.payload = wire.payload_of(message, payload, server.window)
            for name, *arguments in message["commands"]:
                getattr(server, name)(*arguments)
            if message["request"]:
                name, *arguments = message["request"]
                try:
                    _reply(replies, getattr(server, name)(*arguments), server.window)
                except Refusal as refusal:
                    said = {"error": refusal.kind, "message": str(refusal)}
                    wire.send(replies, json.dumps(said))
            server.submit()
            watchdog.busy_since = None


def _reply(replies: IO[bytes], value: Any, window: memoryview) -> None:
    if not isinstance(value, memoryview):
        wire.send(replies, json.dumps({"value": value}))
    elif wire.goes_by_window(len(value), window):
        window[: len(value)] = value
        wire.send(replies, json.dumps({"value": None, "window": [0, len(value)]}))
    else:
        wire.send(replies, '{"value": null}', value)


def _main() -> None:
    replies, watchdog = begin_worker()
    try:
        _serve(sys.stdin.buffer, replies, watchdog)
    except (EOFError, BrokenPipeError):
        os._exit(0)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # Releasing a device that has failed can hang.


_main()
