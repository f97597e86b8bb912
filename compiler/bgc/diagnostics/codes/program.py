"""Problems in what a running program asks of the C library and the CUDA runtime."""

from dataclasses import replace

from bgc.diagnostics.codes import execution
from bgc.diagnostics.diagnostic import Code

CUDA_ERROR = Code(
    "cuda-error",
    "program",
    "A CUDA call returned an error code. It is shown even if the program never looks at it.",
)
WRONG_DATA_TYPE = Code(
    "wrong-data-type",
    "program",
    "A cuBLAS call is told that a pointer is to one type, and it is to another.",
)
UNCOOPERATIVE_LAUNCH = Code(
    "uncooperative-launch",
    "program",
    "A kernel that calls `grid.sync()` is not launched by `cudaLaunchCooperativeKernel`.",
)
SYMBOL_AS_POINTER = Code(
    "symbol-as-pointer",
    "program",
    "Host code uses the address of a `__device__` or `__constant__` variable as a device pointer.",
)
UNSYNCHRONIZED_PRINTF = Code(
    "unsynchronized-printf",
    "program",
    "The program ended without waiting for a kernel, so what the kernel printed is never shown.",
)
UNSYNCHRONIZED_ACCESS = Code(
    "unsynchronized-access",
    "program",
    "Host code does not wait for a kernel or a copy that uses the same managed or pinned memory.",
)
OUTPUT_LIMIT = replace(execution.OUTPUT_LIMIT, family="program")
ABORT = Code("abort", "program", "The program called `abort`, or did not catch an exception.")
UNSUPPORTED_CALL = Code(
    "unsupported-call", "unsupported", "A library call asks for something that bgc does not do."
)
APPROXIMATION = Code(
    "approximation", "program", "A library call runs, but gives other numbers than CUDA's would."
)
