"""The state of one running program, and the table of the functions that it can call."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from bgc import wasm
from bgc.diagnostics import NOWHERE
from bgc.diagnostics.codes import program as codes
from bgc.program.console import Console, Streams
from bgc.program.files import Files
from bgc.program.findings import Findings
from bgc.program.gpu import Gpu
from bgc.program.host_memory import HostMemory
from bgc.runtime import Options

Supplier = TypeVar("Supplier", bound=Callable[..., Any])

SUPPLIED: dict[str, tuple[Callable[..., Any], bool]] = {}


def supplies(*names: str, quick: bool = False) -> Callable[[Supplier], Supplier]:
    """Makes a function the body of a bodiless one in `include/`. It gets the process first.

    A `quick` function saves two thread switches, and must call back to wait or use the GPU.
    """

    def register(function: Supplier) -> Supplier:
        SUPPLIED.update(dict.fromkeys(names, (function, quick)))
        return function

    return register


class Exit(Exception):
    """Unwinds the program."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Process:
    def __init__(self, loaded: wasm.Loaded, options: Options, streams: Streams) -> None:
        self.loaded = loaded
        self.machine = loaded.machine
        self.memory = HostMemory(self.machine)
        self.findings = Findings(self.machine)
        self.console = Console(streams, self._warn_of_overflow, self.machine.processor.call_back)
        self.files = Files(self.memory, self.console)
        self.gpu = Gpu(loaded, options, self.console, self.findings)
        self.environment = dict(os.environ)
        self.started = time.perf_counter_ns()
        self._buffers: dict[str, int] = {}

    def supplied_functions(self) -> dict[str, Callable[..., Any]]:
        return {
            name: wasm.quick(partial(function, self)) if quick else partial(function, self)
            for name, (function, quick) in SUPPLIED.items()
        }

    def static_buffer(self, name: str, size: int) -> int:
        """Storage that the C library keeps between calls."""
        if name not in self._buffers:
            self._buffers[name] = self.machine.allocate(size, wasm.Kind.HOST, name)
        return self._buffers[name]

    @cached_property
    def errno(self) -> int:
        """Its address."""
        return self.static_buffer("errno", 4)

    def close(self) -> None:
        try:
            self.files.close()
            self.findings.collect()
            self.console.flush()
        finally:
            self.gpu.device.close()

    def _warn_of_overflow(self) -> None:
        message = f"output past the first {self.console.streams.output_limit:,} bytes is not shown"
        self.findings.add(codes.OUTPUT_LIMIT.warning(NOWHERE, message, "write it to a file"))
