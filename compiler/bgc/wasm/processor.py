"""A linear memory with the thread that works on it, and the wasmtime stores that share them."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import wasmtime
from wasmtime import _ffi

from bgc.wasm.allocation import Fault
from bgc.wasm.calls import Bridge, Failure
from bgc.wasm.engine import compile_routines, engine
from bgc.wasm.layout import (
    ADDRESS_SPACE,
    FIRST_HEAP_ID,
    FIXED_END,
    MEMORY_PAGES,
    WASM_PAGE,
    align_up,
    state,
)
from bgc.wasm.worker import Interrupted, Worker

T = TypeVar("T")
Handler = Callable[[int, int, int, int], int | None]
Exports = Mapping[str, Any]
_GROWTH = 256 * WASM_PAGE


class _SharedMemory(wasmtime.SharedMemory):
    def _as_extern(self) -> _ffi.wasmtime_extern_t:
        """wasmtime's own passes a pointer to the pointer."""
        union = _ffi.wasmtime_extern_union(sharedmemory=self.ptr())
        return _ffi.wasmtime_extern_t(_ffi.WASMTIME_EXTERN_SHAREDMEMORY, union)


class Processor:
    def __init__(self) -> None:
        limits = wasmtime.Limits(*MEMORY_PAGES)
        try:
            self.memory = _SharedMemory(engine(), wasmtime.MemoryType(limits, True, shared=True))
        except wasmtime.WasmtimeError as error:
            raise MemoryError(f"the system will not reserve address space: {error}") from None
        self._size = FIXED_END
        self.origin = ctypes.addressof(self.memory.data_ptr().contents)
        array: Any = (ctypes.c_ubyte * ADDRESS_SPACE).from_address(self.origin)
        array.owner = self.memory  # So that no view outlives the mapping.
        self.bytes = memoryview(array).cast("B")
        self.words = self.bytes.cast("q")
        self.state = state.within(self.words)
        self.state.next_heap_id = FIRST_HEAP_ID
        self._worker: Worker | None = None
        self._starting, self._closed = threading.Lock(), False

    @property
    def size(self) -> int:
        return self._size

    def grow(self, size: int) -> None:
        if size > self._size:
            size = align_up(size, _GROWTH)
            try:
                self.memory.grow((size - self._size) // WASM_PAGE)
            except wasmtime.WasmtimeError:
                raise MemoryError("the system has no more memory to give") from None
            self._size = size

    def call(self, job: Callable[[], T], on_idle: Callable[[], None] | None = None) -> T:
        """Runs `job` on the worker. An interrupt, or an error from `on_idle`, stops it."""

        def idle() -> None:
            try:
                if on_idle:
                    on_idle()
            except Exception:
                self.stop()
                raise

        with self._starting:
            if self._closed:
                raise Interrupted
            worker = self._worker = self._worker or Worker()
        try:
            return worker.call(job, idle)
        except Exception:
            raise
        except BaseException:
            self.stop()
            raise

    def call_back(self, job: Callable[[], T]) -> T:
        """Runs `job` on the thread that makes calls, after the errands that it has been given."""
        return self._worker.call_back(job) if self._worker else job()

    def meanwhile(self, job: Callable[[], object]) -> None:
        """From the worker, gives the thread that waits in `call` a cache to fill."""
        assert self._worker
        self._worker.meanwhile(job)

    def close(self) -> None:
        """As `stop`, but for good. Any thread may call it."""
        with self._starting:
            self._closed = True
        self.stop()

    def stop(self) -> None:
        """Unwinds whatever is running, and ends the worker."""
        if self._worker:
            self.state.interrupted = 1
            self._worker.stop()
            self._worker = None
            self.state.interrupted = 0


class Instances:
    """The compiled code of one loaded module, which wasmtime can only free all together."""

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        self._store = store = wasmtime.Store(engine())
        self._bridge = Bridge(store)
        slot = wasmtime.TableType(wasmtime.ValType.funcref(), wasmtime.Limits(1, 1))
        self._kernel = wasmtime.Table(store, slot, None)
        self._chosen: wasmtime.Func | None = None
        own = {"memory": processor.memory, "python": self._bridge.function, "kernel": self._kernel}
        self._exports: dict[str, Exports] = {"machine": own}

    def routine(self, routine: Callable[..., Any]) -> wasmtime.Func:
        function: wasmtime.Func = self._routines(routine.__module__)[routine.__name__]
        return function

    def _routines(self, name: str) -> Exports:
        if name not in self._exports:
            self._exports[name] = self.instantiate(compile_routines(name), {}, {})
        return self._exports[name]

    def instantiate(
        self, module: wasmtime.Module, constants: Mapping[str, int], library: Exports
    ) -> Exports:
        """`constants` are the i64 globals that it imports from "link"."""
        constant = wasmtime.GlobalType(wasmtime.ValType.i64(), False)

        def resolve(source: str, name: str) -> Any:
            if source == "link":
                return wasmtime.Global(self._store, constant, constants[name])
            return (library if source == "library" else self._routines(source))[name]

        def link() -> Exports:
            imports = [resolve(each.module, each.name or "") for each in module.imports]
            return wasmtime.Instance(self._store, module, imports).exports(self._store)

        return self._processor.call(link)

    def set_kernel(self, thread: wasmtime.Func) -> None:
        """Chooses what `call_kernel` runs."""
        if thread is not self._chosen:
            self._kernel.set(self._store, 0, thread)
            self._chosen = thread

    def fail_in(self, function: wasmtime.Func) -> Failure:
        return self._processor.call(partial(self._bridge.fail_in, function))

    def call(
        self,
        function: wasmtime.Func,
        *arguments: int,
        handlers: Mapping[int, Handler],
        on_fault: Callable[[Fault], None],
        on_idle: Callable[[], None] | None = None,
    ) -> int:
        """Handlers run on the worker. What one raises unwinds the code, and is raised here.

        `on_fault` hears of a fault before that.
        """
        registers = self._processor.state

        def answer() -> None:
            if registers.interrupted:
                raise Interrupted
            given = registers.first, registers.second, registers.third, registers.fourth
            try:
                registers.first = handlers[registers.request](*given) or 0
            except Fault as fault:
                on_fault(fault)
                raise

        return self._processor.call(
            partial(self._bridge.call, function, arguments, answer), on_idle
        )
