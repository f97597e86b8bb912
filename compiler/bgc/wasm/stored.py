"""Keeps the routines' machine code on disk."""

from __future__ import annotations

from contextlib import suppress

import wasmtime

from bgc import disk

_SOURCES = ("ir", "wasm", "reference")  # Of the routines, their constants and their translator.


def load(engine: wasmtime.Engine, name: str) -> wasmtime.Module | None:
    """wasmtime itself refuses code from another version, or for another processor."""
    with suppress(wasmtime.WasmtimeError):
        if disk.is_used() and (code := disk.read(name, _SOURCES)):
            return wasmtime.Module.deserialize(engine, code)
    return None


def save(module: wasmtime.Module, name: str) -> None:
    if disk.is_used():
        disk.write(name, _SOURCES, bytes(module.serialize()))
