"""Calls into WebAssembly and out of it, without the slow conversions of wasmtime's bindings."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

import wasmtime
from wasmtime import _ffi

_Values = _ffi.wasmtime_val_raw_t * 8
_TrapPointer = ctypes.POINTER(_ffi.wasm_trap_t)
_Callback = ctypes.CFUNCTYPE(ctypes.c_void_p)  # It ignores what wasmtime passes.
Failure = wasmtime.Trap | wasmtime.WasmtimeError
_NO_FINALIZER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()


class Bridge:
    """The one way out to Python, which must outlive its `function`'s last call."""

    def __init__(self, store: wasmtime.Store) -> None:
        self._store = store
        # The callback shares these, since it would make a cycle if it knew the bridge.
        answers: list[Callable[[], None]] = []
        errors: list[BaseException] = []

        def answer() -> int | None:
            try:
                answers[-1]()
            except BaseException as error:
                errors.append(error)
                return ctypes.cast(wasmtime.Trap("Python raised")._consume(), ctypes.c_void_p).value
            return None

        self._answers, self._errors = answers, errors
        self._callback = ctypes.cast(_Callback(answer), _ffi.wasmtime_func_unchecked_callback_t)
        raw, type_ = _ffi.wasmtime_func_t(), wasmtime.FuncType([], [])
        _ffi.wasmtime_func_new_unchecked(
            store._context(), type_.ptr(), self._callback, None, _NO_FINALIZER, raw
        )
        self.function = wasmtime.Func._from_raw(raw)

    def call(
        self, function: wasmtime.Func, arguments: tuple[int, ...], answer: Callable[[], None]
    ) -> int:
        """For one that takes just these integers and gives one, whose upper half may be rubbish.

        What `answer` raises unwinds the code, and is raised here.
        """
        values = _Values()
        for index, argument in enumerate(arguments):
            values[index].i64 = argument
        if failure := self._attempt(function, values, answer):
            raise self._errors.pop() if self._errors else failure
        return int(values[0].i64)

    def fail_in(self, function: wasmtime.Func) -> Failure:
        """Runs one that takes nothing and calls Python, and gives wasmtime's record of its end."""

        def refuse() -> None:
            raise RuntimeError

        failure = self._attempt(function, _Values(), refuse)
        self._errors.clear()
        assert failure
        return failure

    def _attempt(
        self, function: wasmtime.Func, values: Any, answer: Callable[[], None]
    ) -> Failure | None:
        trap = _TrapPointer()
        self._answers.append(answer)
        try:
            error = _ffi.wasmtime_func_call_unchecked(
                self._store._context(), function._func, values, len(values), trap
            )
        finally:
            self._answers.pop()
        if trap:
            return wasmtime.Trap._from_ptr(trap)
        return wasmtime.WasmtimeError._from_ptr(error) if error else None
