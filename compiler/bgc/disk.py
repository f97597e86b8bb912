"""Keeps what is made from bgc's own sources on disk, as Python keeps its bytecode, where it can."""

from __future__ import annotations

import os
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from bgc.cache import is_off
from bgc.version import VERSION

_PACKAGE = Path(__file__).parent
_STARTED = time.time_ns()


class Outdated(OSError):
    """A source has changed under this process, which may hold the old one or the new."""


def is_used() -> bool:
    return not is_off("wasm")


def read(name: str, sources: tuple[str, ...]) -> bytes | None:
    """What was written, if it is whole and the folders of the package in `sources` are the same."""
    with suppress(OSError, RuntimeError):
        heading, _, data = _path(name).read_bytes().partition(b"\0")
        if heading == _heading(data, sources):
            return data
    return None


def write(name: str, sources: tuple[str, ...], data: bytes) -> None:
    with suppress(OSError, RuntimeError):
        path, heading = _path(name), _heading(data, sources)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
        unfinished.write_bytes(heading + b"\0" + data)
        unfinished.replace(path)


def _path(name: str) -> Path:
    """Each installation has its own files. Raises RuntimeError for a user with no home."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(home) if os.path.isabs(home) else Path.home() / ".cache"
    return folder / "bgc" / f"{name}-{zlib.crc32(os.fsencode(_PACKAGE)):08x}.code"


def _heading(data: bytes, sources: tuple[str, ...]) -> bytes:
    return b"".join(map(_listing, sources)) + f"{VERSION} {zlib.crc32(data):08x}".encode()


@cache
def _listing(part: str) -> bytes:
    """The name, size and time of each file in a folder."""
    lines = []
    for folder, inner, names in os.walk(_PACKAGE / part):
        inner[:] = (each for each in inner if each != "__pycache__")
        for path in (os.path.join(folder, name) for name in names):
            status = os.stat(path)
            if status.st_ctime_ns > _STARTED:
                raise Outdated(path)
            lines.append(f"{path} {status.st_size} {status.st_mtime_ns}\n")
    return os.fsencode("".join(sorted(lines)))
