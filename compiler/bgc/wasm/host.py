"""Runs a program's host code."""

from __future__ import annotations

import os
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir import Dim3
from bgc.ir.evaluate import fit
from bgc.recursion import deep_recursion
from bgc.wasm.allocation import Fault
from bgc.wasm.explain import Attempt, explain_free
from bgc.wasm.layout import (
    ARGUMENTS,
    FIRST_STACK_ID,
    HEAP_CHUNK_SIZE,
    HOST_STACK,
    HOST_STACK_SIZE,
    Kind,
    Request,
)
from bgc.wasm.loader import Loaded
from bgc.wasm.processor import Processor
from bgc.wasm.routines import core
from bgc.wasm.supervisor import Supervisor
from bgc.wasm.values import slot_format
from bgc.wasm.writer.host import compile_host
from bgc.wasm.writer.unit import UNITS, Compiled

F = TypeVar("F", bound=Callable[..., Any])


class LaunchRequest(NamedTuple):
    kernel: ir.Function
    grid: Dim3
    block: Dim3
    shared_bytes: int
    stream: int
    arguments: tuple[bytes, ...]
    span: Span


def quick(function: F) -> F:
    """Marks a supplied function that never blocks, and so can run on WebAssembly's own thread."""
    vars(function)["quick"] = True
    return function


def run(
    loaded: Loaded,
    argv: Sequence[str],
    functions: Mapping[str, Callable[..., Any]],
    on_launch: Callable[[LaunchRequest], None],
    on_idle: Callable[[], None] | None = None,
    on_guarded: Callable[[Attempt], None] | None = None,
    on_kernels: Callable[[list[ir.Function]], None] | None = None,
) -> int:
    """Runs the module's entry and gives its status, or raises `Fault`.

    `functions` supplies, by name, those with no body. Unless `quick`, they and `on_launch` run on
    this thread. What they raise ends the program. `on_idle` is called every 50 ms that the program
    spends alone. `on_guarded` hears of accesses to guarded memory. `Machine.guard` and
    `Machine.send_away` work only if it is given.
    `on_kernels` is told of those that the code launches by name, while that is being compiled.
    """
    module, entry = loaded.module, loaded.module.entry
    if not entry:
        raise ValueError("the module has no main()")
    guarded = on_guarded is not None
    with deep_recursion():
        compiled = UNITS.get((entry, guarded), lambda: compile_host(module, entry, guarded))
    if on_kernels:
        on_kernels(_launched_by_name(compiled))
    program = _Program(loaded, compiled, functions, on_launch)
    if on_guarded:
        program.handlers[Request.GUARDED_ACCESS] = lambda pointer, access, *_: on_guarded(
            program.attempt(pointer, access)
        )
    return program.run(argv, on_idle)


def _launched_by_name(compiled: Compiled) -> list[ir.Function]:
    kernels = (each.subject.kernel for each in compiled.sites if type(each.subject) is ir.Launch)
    return list(dict.fromkeys(k.function for k in kernels if isinstance(k, ir.FunctionAddress)))


class _Program(Supervisor):
    def __init__(
        self,
        loaded: Loaded,
        compiled: Compiled,
        functions: Mapping[str, Callable[..., Any]],
        on_launch: Callable[[LaunchRequest], None],
    ) -> None:
        super().__init__(loaded)
        self._compiled = compiled
        self._on_launch = on_launch
        self._supplied = [self._bind(each, functions.get(each.name)) for each in compiled.supplied]
        self.handlers |= {
            Request.SUPPLIED: lambda index, *_: self._supplied[index](),
            Request.LAUNCH: self._launch,
            Request.RECALL: lambda number, *_: self.machine.recall(number),
            Request.ALLOCATE: self._allocate,
            Request.FREE: self._free,
            Request.HEAP_CHUNK: self._heap_chunk,
        }

    def root(self) -> ir.Function:
        assert self.loaded.module.entry
        return self.loaded.module.entry

    def calls_in_progress(self) -> list[Span]:
        from bgc.wasm.backtrace import calls_in_progress

        return calls_in_progress(self.loaded, self._compiled.sites, within=None)

    def trace_fault(self, fault: Fault) -> None:
        """One from elsewhere, such as a kernel, may only have come to light in this call."""
        if fault.diagnostic.span == self.machine.caller:
            super().trace_fault(fault)

    @contextmanager
    def _tracing(self) -> Iterator[None]:
        self.machine.on_trace = self.traced
        try:
            yield
        finally:
            self.machine.on_trace = None

    def run(self, argv: Sequence[str], on_idle: Callable[[], None] | None) -> int:
        with self.fresh_registers(), self._tracing():
            self.machine.host_sites = self._compiled.sites
            self.state.stack, self.state.stack_end = HOST_STACK, HOST_STACK + HOST_STACK_SIZE
            self.state.next_local_id = FIRST_STACK_ID
            settle = self.loaded.instances.routine(core.settle)  # While `main` is being compiled.
            main = self.loaded.link(self._compiled)["root0"]
            status = self.execute(main, len(argv), self._place(argv), on_idle=on_idle)
            self.execute(settle)
            return ir.I32.wrap(status)

    def _place(self, argv: Sequence[str]) -> int:
        def place(data: bytes, name: str) -> int:
            pointer = self.machine.allocate(len(data), Kind.HOST, name)
            self.machine.write(pointer, data)
            return pointer

        pointers = [place(os.fsencode(word) + b"\0", f"argv[{i}]") for i, word in enumerate(argv)]
        return place(struct.pack(f"<{len(argv) + 1}Q", *pointers, 0), "argv")

    def _bind(self, declared: ir.Function, given: Callable[..., Any] | None) -> Callable[[], None]:
        processor = self.machine.processor
        slots = slot_format(parameter.type for parameter in declared.parameters)

        returned = None if declared.result == ir.VOID else slot_format([declared.result])

        def call() -> None:
            if given is None:
                message = f"`{declared.name}` is declared but never defined"
                raise Fault(codes.MISSING_FUNCTION.error(self.machine.caller, message))
            result = given(*slots.unpack_from(processor.bytes, ARGUMENTS))
            if returned:
                value = result if isinstance(result, bytes) else fit(result, declared.result)
                returned.pack_into(processor.bytes, ARGUMENTS, value)

        return _on_its_thread(processor, given, call)

    def _allocate(self, size: int, site: int, *_: int) -> int:
        try:
            return self.machine.allocate(size, Kind.HOST, span=self.span(site))
        except MemoryError:
            return 0

    def _free(self, pointer: int, site: int, *_: int) -> None:
        pointer %= 2**64
        allocation = self.machine.allocation(pointer)
        try:
            if allocation and allocation.kind is not Kind.HOST:
                raise Fault(explain_free(pointer, allocation, self.span(site)))
            self.machine.free(pointer, self.span(site))
        except Fault as fault:
            super().trace_fault(fault)
            raise

    def _heap_chunk(self, *_: int) -> int:
        try:
            return self.machine.reserve(HEAP_CHUNK_SIZE)
        except MemoryError:
            return 0

    def _launch(self, site: int, *_: int) -> None:
        request = LaunchRequest(*self.read_launch(site), self.machine.caller)
        _on_its_thread(self.machine.processor, self._on_launch, partial(self._on_launch, request))()


def _on_its_thread(
    processor: Processor, given: object, call: Callable[[], None]
) -> Callable[[], None]:
    return call if getattr(given, "quick", False) else lambda: processor.call_back(call)
