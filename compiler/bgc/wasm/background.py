"""Has Cranelift, which needs no GIL, compile on a thread of its own while Python gets on."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

import wasmtime

from bgc.overhead import as_overhead


class MachineCode:
    def __init__(
        self,
        engine: wasmtime.Engine,
        text: str,
        on_compiled: Callable[[wasmtime.Module], None] = lambda _: None,
    ) -> None:
        self._on_compiled = on_compiled
        # Here, since the other thread would wait for the GIL between this and compiling.
        self._engine, self.binary = engine, bytes(wasmtime.wat2wasm(text))
        self._module: wasmtime.Module | None = None
        self._thread = threading.Thread(target=self._attempt, name="bgc-cranelift")
        self._thread.start()

    def wait(self) -> wasmtime.Module:
        with as_overhead():
            self._thread.join()
            # If that thread failed, or was lost in a fork, this one compiles or gets the error.
            return self._module or self._compile()

    def _attempt(self) -> None:
        with suppress(wasmtime.WasmtimeError):
            self._compile()

    def _compile(self) -> wasmtime.Module:
        self._module = wasmtime.Module(self._engine, self.binary)
        self._on_compiled(self._module)
        return self._module
