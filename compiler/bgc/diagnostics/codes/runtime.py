"""Launches that are refused, and failures of the GPU."""

from bgc.diagnostics.diagnostic import Code

INVALID_GRID = Code("invalid-grid", "launch", "The grid's size is one that CUDA refuses.")
INVALID_BLOCK = Code("invalid-block", "launch", "The block's size is one that CUDA refuses.")
INVALID_SHARED_MEMORY = Code(
    "invalid-shared-memory", "launch", "A block needs more shared memory than the device has."
)
ARGUMENT_COUNT = Code("argument-count", "launch", "A launch has too few or too many arguments.")
ARGUMENT_TYPE = Code("argument-type", "launch", "An argument's type is not its parameter's.")
ARGUMENT_RANGE = Code("argument-range", "launch", "A number does not fit its parameter.")
ARRAY_LAYOUT = Code(
    "array-layout", "launch", "An array is not contiguous, aligned and in native byte order."
)
READ_ONLY_ARRAY = Code("read-only-array", "launch", "A kernel may write to a read-only array.")
CLOSED = Code("closed", "launch", "An array, prepared launch or graph is used after close().")
NOT_SINGLE_DISPATCH = Code(
    "not-single-dispatch", "launch", "A strict launch needs more than one direct dispatch."
)
NEEDS_LAUNCH = Code(
    "needs-launch", "launch", "A function called from Python uses what only a launch gives."
)
INVALID_GRAPH = Code("invalid-graph", "launch", "A graph is given a step that it cannot record.")
READBACK_IN_GRAPH = Code(
    "readback-in-graph", "launch", "Device memory is read while a graph's loop is being recorded."
)
DEVICE_MEMSET = Code(
    "device-memset", "launch", "A kernel's cudaMemsetAsync writes zeros, whatever its value."
)

BACKEND_UNAVAILABLE = Code(
    "backend-unavailable", "backend", "The backend that was asked for cannot run here."
)
OUT_OF_MEMORY = Code("out-of-memory", "backend", "There is no room for an array on the CPU.")
GPU_OUT_OF_MEMORY = Code("gpu-out-of-memory", "backend", "The GPU has no room for a buffer.")
GPU_LOST = Code("gpu-lost", "backend", "The GPU's driver failed, or its work was interrupted.")
GPU_TIMEOUT = Code("gpu-timeout", "backend", "The GPU did not finish in the time allowed.")
SHADER_REJECTED = Code(
    "shader-rejected", "backend", "The GPU's driver refused a shader that bgc made."
)
