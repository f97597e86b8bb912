"""The libraries that launch kernels of their own: what a user calls them, and what to advise."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.calls import called_name
from bgc.wasm import LaunchRequest


class Library(NamedTuple):
    """`hints` has advice for the caller, by code. If it `waits`, its calls end their own work."""

    name: str
    header: str
    functions: str
    waits: bool
    hints: Mapping[str, str]

    def called_at(self, call: Span) -> str:
        """The function, ready for a message. An operator or a function pointer names none."""
        function = called_name(call, self.functions)
        return f"`{function}`" if function else f"this use of {self.name}"


CUBLAS = Library(
    "cuBLAS",
    "bgc/cublas/",
    r"cublas[A-Z]\w*",
    waits=False,
    hints={
        "out-of-bounds": "check the sizes, leading dimensions and steps, which count elements, "
        "against the allocation, which counts bytes",
        "host-pointer": "vectors and matrices must be in memory from cudaMalloc or "
        "cudaMallocManaged, and under CUBLAS_POINTER_MODE_DEVICE so must scalars",
        "device-pointer": "by default, scalars such as `alpha` are read on the host: pass a host "
        "variable's address, or call `cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE)`",
        "race": "the output must not overlap an input, or itself",
    },
)
CURAND = Library(
    "cuRAND",
    "curand.h",
    r"curand[A-Z]\w*",
    waits=False,
    hints={
        "out-of-bounds": "the count is of numbers, not of bytes, and they must fit the allocation",
        "host-pointer": "a generator from `curandCreateGenerator` writes on the device: pass "
        "memory from cudaMalloc, or make it with `curandCreateGeneratorHost`",
        "device-pointer": "a generator from `curandCreateGeneratorHost` writes on the host: pass "
        "host memory, or make it with `curandCreateGenerator`",
    },
)
THRUST = Library(
    "Thrust",
    "bgc/thrust/",
    r"thrust::.+",
    waits=True,
    hints={
        "out-of-bounds": "an algorithm neither checks nor grows a range: give each input and "
        "output enough elements, and keep any indices within theirs",
        "host-pointer": "on the device, every range must be in device memory: use "
        "`thrust::device_vector`, or pass `thrust::host` first",
        "device-pointer": "Thrust takes a raw pointer to be the host's: wrap it with "
        "`thrust::device_pointer_cast`, or pass `thrust::device` first",
        "race": "outputs must not overlap each other, or inputs at other positions, and the "
        "indices of a scatter must differ",
    },
)
LIBRARIES = CUBLAS, CURAND, THRUST


def library_of(kernel: ir.Function) -> Library | None:
    file = kernel.span.file
    if not file.library:
        return None
    return next((each for each in LIBRARIES if file.name.startswith(each.header)), None)


def name_launch(launch: LaunchRequest) -> str:
    """The user's kernel, or the library's function that the user called."""
    library = library_of(launch.kernel)
    return library.called_at(launch.span) if library else f"`{launch.kernel.name}`"
