"""The process's one wasmtime engine, and what it has compiled."""

from __future__ import annotations

import atexit
import functools
import importlib

import wasmtime
from wasmtime import _ffi
from wasmtime._managed import Managed

from bgc.cache import Cache
from bgc.wasm import stored
from bgc.wasm.background import MachineCode
from bgc.wasm.layout import ADDRESS_SPACE, MIB
from bgc.wasm.routines.translate import translate

# For return addresses and spilled registers. Locals with an address are in linear memory.
WASM_STACK_SIZE = 32 * MIB

_COMPILED: Cache[str, MachineCode] = Cache("wasm", 64)
_routines: dict[str, wasmtime.Module] = {}

# An object that outlasts wasmtime's own modules would print a traceback as it is finalised.
atexit.register(setattr, Managed, "__del__", lambda _: None)


@functools.cache
def engine() -> wasmtime.Engine:
    config = wasmtime.Config()
    config.wasm_memory64 = True
    config.wasm_threads = config.shared_memory = True  # Lets a memory outlive its stores.
    config.memory_reservation = ADDRESS_SPACE
    config.memory_may_move = False  # NumPy views point into it.
    config.wasm_relaxed_simd_deterministic = True  # Makes `relaxed_madd` a fused multiply-add.
    config.max_wasm_stack = WASM_STACK_SIZE
    # The code is the user's own, and masking each address slows loops by a quarter.
    config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false")
    # The Python API lacks these two. The first must exceed `max_wasm_stack`, though it is not used.
    _ffi.wasmtime_config_async_stack_size_set(config.ptr(), 2 * WASM_STACK_SIZE)
    _ffi.wasmtime_config_wasm_branch_hinting_set(config.ptr(), True)
    return wasmtime.Engine(config)


def compile_text(text: str) -> MachineCode:
    return _COMPILED.get(text, lambda: MachineCode(engine(), text))


def compile_early(*module_names: str) -> None:
    """Has other threads compile routines that will be needed, while this one gets on."""
    for name in module_names:
        if not _is_stored(name):
            _begin(name)


def compile_routines(module_name: str) -> wasmtime.Module:
    if not _is_stored(module_name):
        _routines[module_name] = _begin(module_name).wait()
    return _routines[module_name]


def _is_stored(module_name: str) -> bool:
    """In this process, or on disk."""
    if module_name not in _routines and (module := stored.load(engine(), module_name)):
        _routines[module_name] = module
    return module_name in _routines


@functools.cache
def _begin(module_name: str) -> MachineCode:
    save = functools.partial(stored.save, name=module_name)
    return MachineCode(engine(), translate(importlib.import_module(module_name)), save)
