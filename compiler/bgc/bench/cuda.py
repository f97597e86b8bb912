"""The peer of the kernels: nvcc's build of the same source, run through NVIDIA's driver."""

from __future__ import annotations

import ctypes
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from bgc.bench.measuring import Unavailable
from bgc.bench.workloads import Array, Workload

_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


@cache
def has_nvcc() -> bool:
    """bgc's own stand-in may be on the PATH under that name, and is no peer."""
    if shutil.which("nvcc") is None:
        return False
    version = subprocess.run(["nvcc", "--version"], capture_output=True, text=True, check=False)
    return "NVIDIA Corporation" in version.stdout and "bgc" not in version.stdout


def nvcc(source: Path, *flags: str) -> bytes:
    """What it builds."""
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "built.out")
        command = ["nvcc", "-O3", "-std=c++17", *flags, "-o", str(built), str(source)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Unavailable(f"nvcc failed: {done.stderr.strip()}")
        return built.read_bytes()


def run(source: Path, name: str, workload: Workload, repeats: int) -> tuple[Array, list[float]]:
    """The output of a first launch, and the seconds of each later one by the GPU's clock."""
    _start()
    with ExitStack() as held:
        code = nvcc(source, "-arch=native", "-cubin")
        module = _create(held, "cuModuleLoadData", "cuModuleUnload", code)
        kernel = c_void_p()
        _call("cuModuleGetFunction", byref(kernel), module, name.encode())
        values = [
            np.array(_upload(held, each) if isinstance(each, np.ndarray) else each)
            for each in workload.arguments
        ]
        pointers = (c_void_p * len(values))(*(each.ctypes.data for each in values))
        sizes = (*(*workload.grid, 1, 1)[:3], *(*workload.block, 1, 1)[:3], workload.shared_bytes)

        def launch() -> None:
            _call("cuLaunchKernel", kernel, *sizes, None, pointers, None)

        launch()
        output = np.empty_like(workload.arguments[workload.output_index])
        address = c_uint64(int(values[workload.output_index]))
        _call("cuMemcpyDtoH_v2", c_void_p(output.ctypes.data), address, c_size_t(output.nbytes))

        # Nothing waits between launches, so the GPU's queue stays full and no gap is counted.
        events = [
            _create(held, "cuEventCreate", "cuEventDestroy_v2", 0) for _ in range(2 * repeats)
        ]
        pairs = list(zip(events[::2], events[1::2], strict=True))
        for start, end in pairs:
            _call("cuEventRecord", start, None)
            launch()
            _call("cuEventRecord", end, None)
        _call("cuCtxSynchronize")
        return output, [_seconds_between(*pair) for pair in pairs]


@cache
def _driver() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(_LIBRARY)
    except OSError as error:
        raise Unavailable(f"NVIDIA's driver did not load: {error}") from None


def _call(name: str, *arguments: object) -> None:
    if status := getattr(_driver(), name)(*arguments):
        raise Unavailable(f"{name} failed with CUDA error {status}")


@cache
def _start() -> None:
    context = c_void_p()
    _call("cuInit", 0)
    _call("cuDevicePrimaryCtxRetain", byref(context), 0)
    _call("cuCtxSetCurrent", context)


def _create(held: ExitStack, create: str, destroy: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    _call(create, byref(handle), *arguments)
    held.callback(_call, destroy, handle)
    return handle


def _upload(held: ExitStack, array: Array) -> np.uint64:
    size = c_size_t(array.nbytes)
    address = _create(held, "cuMemAlloc_v2", "cuMemFree_v2", size)
    _call("cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), size)
    return np.uint64(address.value or 0)


def _seconds_between(start: c_void_p, end: c_void_p) -> float:
    milliseconds = c_float()
    _call("cuEventElapsedTime", byref(milliseconds), start, end)
    return milliseconds.value / 1000
