"""CUDA on any machine: compile CUDA C++ and run it on WebGPU or on a checking CPU reference."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "CompileError",
    "DeviceArray",
    "Graph",
    "Kernel",
    "KernelError",
    "Launch",
    "Module",
    "Plan",
    "Pool",
    "PreparedLaunch",
    "Texture",
    "compile",
    "set_cache_size",
    "to_device",
]

if TYPE_CHECKING:
    from bgc.api.array import DeviceArray, to_device
    from bgc.api.graph import Graph
    from bgc.api.kernel import Kernel
    from bgc.api.module import Module, compile
    from bgc.api.pool import Pool
    from bgc.api.prepared import PreparedLaunch
    from bgc.api.texture import Texture
    from bgc.cache import set_cache_size
    from bgc.diagnostics import CompileError, KernelError
    from bgc.plan.plan import Plan
    from bgc.runtime import Launch
else:
    # Each name is loaded on first use: a program needs no NumPy, and the GPU's worker no compiler.
    _HOMES = {
        "CompileError": "diagnostics",
        "DeviceArray": "api.array",
        "Graph": "api.graph",
        "Kernel": "api.kernel",
        "KernelError": "diagnostics",
        "Launch": "runtime",
        "Module": "api.module",
        "Plan": "plan.plan",
        "Pool": "api.pool",
        "PreparedLaunch": "api.prepared",
        "Texture": "api.texture",
        "compile": "api.module",
        "set_cache_size": "cache",
        "to_device": "api.array",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'bgc' has no attribute {name!r}")
        return getattr(import_module(f"bgc.{_HOMES[name]}"), name)

    def __dir__():
        return list(__all__)
