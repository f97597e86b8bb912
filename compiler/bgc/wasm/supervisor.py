"""Answers the requests that all running code makes, and turns its faults into diagnostics."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

import wasmtime

from bgc import ir
from bgc.diagnostics import Diagnostic, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir import Dim3
from bgc.wasm.allocation import Fault
from bgc.wasm.explain import Attempt, explain_access, explain_device_pointer
from bgc.wasm.findings import Finding, Who, Witness, witnessed
from bgc.wasm.layout import (
    ALIGN_SHIFT,
    ARGUMENTS,
    SITE_MASK,
    SITE_SHIFT,
    SIZE_SHIFT,
    Access,
    Request,
    Stop,
    state,
)
from bgc.wasm.loader import Loaded
from bgc.wasm.processor import Handler
from bgc.wasm.routines import core
from bgc.wasm.values import slot_format

if TYPE_CHECKING:
    from bgc.analysis.call_paths import CallPaths

D = TypeVar("D", bound=Diagnostic)
NO_STEP_LIMIT = 1 << 62
_REGISTERS = slice(state.address, state.locate("interrupted"))
_COUNTERS = slice(state.address, state.locate("stack"))
_TRAPS = {
    wasmtime.TrapCode.STACK_OVERFLOW: Stop.STACK_OVERFLOW,
    wasmtime.TrapCode.TABLE_OUT_OF_BOUNDS: Stop.FUNCTION_POINTER,
    wasmtime.TrapCode.INDIRECT_CALL_TO_NULL: Stop.FUNCTION_POINTER,
    wasmtime.TrapCode.BAD_SIGNATURE: Stop.FUNCTION_POINTER,
}


@lru_cache(maxsize=64)
def _launch_slots(launch: ir.Launch) -> struct.Struct:
    """The kernel and its configuration as numbers, and then the bytes of each argument."""
    as_bytes = (ir.ArrayType(ir.U8, argument.type.size) for argument in launch.arguments)
    return slot_format([ir.U64, *(each.type for each in launch.configuration), *as_bytes])


class Supervisor(ABC):
    """Host code and the reference each extend it."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.machine = loaded.machine
        self.state = self.machine.processor.state
        self.handlers: dict[int, Handler] = {
            Request.BAD_ACCESS: self._bad_access,
            Request.STOP: self._stop,
        }

    def thread(self) -> Who | None:
        """The running thread of a kernel."""
        return None

    def span(self, site: int) -> Span:
        return self.machine.site(site).span

    @abstractmethod
    def root(self) -> ir.Function:
        """The function in which the running code began."""

    @abstractmethod
    def calls_in_progress(self) -> list[Span]:
        """From the outermost. Some may be missing."""

    def paths(self) -> CallPaths:
        from bgc.wasm.callers import paths_from

        return paths_from(self.root(), self.loaded.module)

    def traced(self, finding: D, is_past: bool = False) -> D:
        """With the calls that led to it. If it `is_past`, the code has gone on since."""
        from bgc.wasm.callers import with_callers

        return with_callers(finding, self.paths(), tuple if is_past else self.calls_in_progress)

    def trace_fault(self, fault: Fault) -> None:
        if not fault.is_traced:
            fault.diagnostic, fault.is_traced = self.traced(fault.diagnostic), True

    @contextmanager
    def fresh_registers(self) -> Iterator[None]:
        """Keeps those of any code that waits for this to end."""
        memory = self.machine.processor.bytes
        saved = bytes(memory[_REGISTERS])
        memory[_COUNTERS] = bytes(_COUNTERS.stop - _COUNTERS.start)
        self.state.step_limit, self.state.on_device = NO_STEP_LIMIT, 0
        try:
            yield
        finally:
            memory[_REGISTERS] = saved

    def execute(
        self, function: wasmtime.Func, *arguments: int, on_idle: Callable[[], None] | None = None
    ) -> int:
        instances = self.loaded.instances
        call = partial(instances.call, handlers=self.handlers, on_fault=self.trace_fault)
        try:
            return call(function, *arguments, on_idle=on_idle)
        except wasmtime.Trap as trap:
            if trap.trap_code not in _TRAPS:
                raise
            reason = _TRAPS[trap.trap_code]
        call(instances.routine(core.settle))
        stop = self._explain_stop(reason, self.state.caller)
        raise Fault(self.traced(stop, is_past=True), is_traced=True)

    def attempt(self, pointer: int, access: int) -> Attempt:
        site = self.machine.site(access >> SITE_SHIFT & SITE_MASK)
        alignment = 1 << (access >> ALIGN_SHIFT & 15)
        writes = bool(access & Access.WRITE)
        atomic = writes and bool(access & Access.ATOMIC)
        size = access >> SIZE_SHIFT
        attempt = Attempt(site, pointer % 2**64, size, writes, self.thread(), alignment, atomic)
        return attempt._replace(volatile=bool(access & Access.VOLATILE))

    def read_launch(self, site: int) -> tuple[ir.Function, Dim3, Dim3, int, int, tuple[bytes, ...]]:
        """The kernel, grid, block, shared bytes, stream and arguments of an `ir.Launch`."""
        statement = self.machine.site(site).subject
        assert isinstance(statement, ir.Launch)
        slots = _launch_slots(statement).unpack_from(self.machine.processor.bytes, ARGUMENTS)
        pointer, *sizes, shared_bytes, stream = slots[:9]
        kernel, arguments = self.loaded.function(pointer), slots[9:]
        expected = [parameter.type.size for parameter in kernel.parameters] if kernel else None
        if not kernel or kernel.side is not ir.Side.KERNEL or expected != list(map(len, arguments)):
            raise Fault(self._explain_stop(Stop.FUNCTION_POINTER, self.state.caller))
        grid, block = (sizes[0], sizes[1], sizes[2]), (sizes[3], sizes[4], sizes[5])
        return kernel, grid, block, shared_bytes, stream, arguments

    def _bad_access(self, pointer: int, access: int, tally: int, is_past: int) -> None:
        attempt = self.attempt(pointer, access)
        allocation = self.machine.allocation(attempt.pointer)
        if allocation and not (attempt.thread or allocation.kind.on_host or allocation.freed):
            diagnostic = explain_device_pointer(attempt, allocation)
        else:
            diagnostic = explain_access(attempt, allocation)
        # Host code settles on each turn of a loop, so it may be sure to be in the same calls yet.
        if is_past and not attempt.thread:
            is_past = not self.paths().is_followed_by_a_turn(diagnostic.span)
        diagnostic = self.traced(diagnostic, bool(is_past))
        if not tally:
            raise Fault(diagnostic, is_traced=True)
        self.machine.findings.add(tally, diagnostic)

    def _stop(self, reason: int, site: int, text: int, _: int) -> None:
        raise Fault(self.traced(self._explain_stop(Stop(reason), site, text)), is_traced=True)

    def _explain_stop(self, reason: Stop, site: int, text: int = 0) -> Finding:
        span, thread = self.span(site), self.thread()
        error = self._word_stop(reason, span, f", in {thread.name}" if thread else "", text)
        return witnessed(error, Witness.of(thread, span, "stops"))

    def _word_stop(self, reason: Stop, span: Span, by: str, text: int) -> Diagnostic:
        match reason:
            case Stop.ASSERT:
                condition = self.machine.string(text).decode(errors="replace")
                hint = (
                    "in a kernel it ends the launch, and every later CUDA call fails" if by else ""
                )
                return codes.ASSERT.error(span, f"the assertion `{condition}` failed{by}", hint)
            case Stop.TRAP:
                return codes.TRAP.error(span, f"the code was stopped here{by}")
            case Stop.DIVISION:
                return codes.DIVISION_BY_ZERO.error(span, "an integer is divided by zero")
            case Stop.STACK_OVERFLOW:
                hint = "check that recursion ends, and allocate large arrays with malloc or new"
                return codes.STACK_OVERFLOW.error(span, f"the stack has overflowed{by}", hint)
            case Stop.FUNCTION_POINTER:
                message = f"this calls a pointer that is not to a function of that type{by}"
                return codes.WILD_POINTER.error(span, message)
