"""What to say about a header that is not there."""

from __future__ import annotations

import re
from collections.abc import Iterable

from bgc.diagnostics import CompileError, Diagnostic, Span, did_you_mean
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.preprocess.directives import Include

_WRITE_KERNEL = "write the operation as a kernel of your own"
_USE_PYTHON = "do this part in Python, and pass NumPy arrays to the kernel"
_ONE_THREAD = "host code runs on one thread here"
_STANDARD = (
    r"(c?signal|filesystem|regex|execution|variant|any|valarray|forward_list|atomic"
    r"|span|c?wchar|c?wctype|c?fenv|c?locale|c?setjmp|complex|fcntl|dirent|libgen|dlfcn|sched"
    r"|charconv|codecvt|memory_resource|system_error|typeindex|bit|numbers|ranges|format)"
    r"(\.h)?$|sys/|arpa/|netinet/"
)
_THREADS = r"(pthread|semaphore)\.h|(shared_mutex|future|condition_variable)$"
_X86 = r"(\w*mm|x86)intrin\.h|cpuid\.h"
# These are there in part: a function with no body in them is one that bgc lacks.
PARTIAL_HEADERS = ("omp.h", "pthread.h")

# The start of a header's name, its library, and what to do without it.
_LIBRARIES = [
    (r"cudnn", "cuDNN", _WRITE_KERNEL),
    (r"cufft", "cuFFT", "numpy.fft does the same from Python"),
    (r"cusparse", "cuSPARSE", _WRITE_KERNEL),
    (r"cusolver", "cuSOLVER", "numpy.linalg does the same from Python"),
    (r"cublas(Lt|Xt)", "cuBLASLt and cuBLASXt", "<cublas_v2.h> has gemm"),
    (r"cutlass/|cute/", "CUTLASS", "<mma.h> has the tensor cores' matrix operations"),
    (r"cub/", "CUB", "<cooperative_groups/reduce.h> and Thrust have reductions and scans"),
    (r"thrust/", "this part of Thrust", _WRITE_KERNEL),
    (r"cuda/", "this part of libcu++", ""),
    (r"torch/|ATen/|c10/", "PyTorch's C++ interface", "keep the kernel, and launch it from Python"),
    (r"pybind11/|Python\.h", "Python's C interface", "keep the kernel, and launch it from Python"),
    (r"nccl", "NCCL", "there is one device here"),
    (r"npp", "NPP", _WRITE_KERNEL),
    (r"nvrtc", "NVRTC", "bgc.compile compiles source from Python"),
    (r"nvml", "NVML", "`cudaGetDeviceProperties` describes the device"),
    (r"cublas\.h", "cuBLAS's legacy interface", "use <cublas_v2.h>"),
    (r"helper_\w+\.h", "the helpers of NVIDIA's samples", "copy the header beside your source"),
    (r"opencv", "OpenCV", _USE_PYTHON),
    (r"Eigen/", "Eigen", _USE_PYTHON),
    (r"boost/", "Boost", _USE_PYTHON),
    (r"GL/|GLFW/|SDL|cuda_gl_interop", "OpenGL or windows", "draw the result from Python"),
    (r"mpi\.h", "MPI", "a program runs as one process here"),
    (r"omp\.h", "OpenMP", _ONE_THREAD),
    (_THREADS, "host threads", _ONE_THREAD),
    (_X86, "x86's intrinsics", "write plain loops, which bgc runs in SIMD lanes where it can"),
    (r"[wW]indows\.h|conio\.h", "Windows' libraries", "programs see Linux here"),
    (
        _STANDARD,
        "this part of the C and C++ libraries",
        "the rest of the program runs if it uses nothing from this header",
    ),
]


def is_for_x86(header: str) -> bool:
    return bool(re.match(_X86, header))


def may_go_unused(header: str) -> bool:
    """People include these by habit."""
    return bool(re.match(f"{_STANDARD}|{_THREADS}", header))


def missing_library(header: str) -> tuple[str, str] | None:
    """The library that a header belongs to, and what to do without it."""
    return next((row[1:] for row in _LIBRARIES if re.match(row[0], header)), None)


def not_available(name: str, header: str, span: Span) -> Diagnostic | None:
    """`name` is the header's own, or that of a function in it."""
    if not (found := missing_library(header)):
        return None
    library, hint = found
    message = f"'{name}' is not available: bgc does not have {library}"
    return codes.UNSUPPORTED_LIBRARY.error(span, message, hint)


def openmp_warning(include: Include) -> Diagnostic:
    message = "bgc does not have OpenMP's threads, so its pragmas are ignored"
    return codes.UNSUPPORTED_LIBRARY.warning(include.span, message, _ONE_THREAD)


def not_found(include: Include, known: Iterable[str]) -> CompileError:
    name = include.name
    if error := not_available(name, name, include.span):
        return CompileError(error)
    hint = did_you_mean(name, known)
    if include.quoted and not hint:
        hint = f"a cell that starts with '%%cuda --name {name}' can be included by later cells"
    message = f"'{name}' file not found"
    return CompileError(codes.INCLUDE_NOT_FOUND.error(include.span, message, hint))
