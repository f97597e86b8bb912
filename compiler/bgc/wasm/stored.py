"""Keeps the routines' machine code on disk, as Python keeps its bytecode, where it can."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import wasmtime

_PACKAGE = Path(__file__).parents[1]
_SOURCES = ("ir", "wasm", "reference")  # Of the routines, their constants and their translator.


def load(engine: wasmtime.Engine, name: str) -> wasmtime.Module | None:
    """wasmtime itself refuses code from another version, or for another processor."""
    with suppress(OSError, RuntimeError, wasmtime.WasmtimeError):
        data = _path(name).read_bytes()
        code = data.partition(b"\0")[2]
        if data.startswith(_heading(code)):
            return wasmtime.Module.deserialize(engine, code)
    return None


def save(module: wasmtime.Module, name: str) -> None:
    code = bytes(module.serialize())
    with suppress(OSError, RuntimeError):
        path = _path(name)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(_heading(code) + code)
        unfinished.replace(path)


def _path(name: str) -> Path:
    """Each installation has its own files. Raises RuntimeError for a user with no home."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(home) if os.path.isabs(home) else Path.home() / ".cache"
    return folder / "bgc" / f"{name}-{zlib.crc32(os.fsencode(_PACKAGE)):08x}.code"


def _heading(code: bytes) -> bytes:
    return _sources() + b"%08x\0" % zlib.crc32(code)


@cache
def _sources() -> bytes:
    """The name, size and time of each."""
    lines = []
    for folder, _, names in (each for part in _SOURCES for each in os.walk(_PACKAGE / part)):
        for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            status = os.stat(path)
            lines.append(f"{path} {status.st_size} {status.st_mtime_ns}\n")
    return os.fsencode("".join(sorted(lines)))
