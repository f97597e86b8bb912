"""What running code can do wrong."""

from bgc.diagnostics.diagnostic import Code

OUT_OF_BOUNDS = Code(
    "out-of-bounds",
    "memory",
    "An access falls outside the array or allocation that it starts from.",
)
MISALIGNED = Code(
    "misaligned", "memory", "A kernel accesses a value at an address that its type does not allow."
)
USE_AFTER_FREE = Code(
    "use-after-free", "memory", "Memory is used after it was freed, or after its function returned."
)
UNINITIALIZED = Code("uninitialized", "memory", "A kernel reads a value that nothing has set.")
HOST_POINTER = Code("host-pointer", "memory", "A kernel dereferences a pointer to host memory.")
DEVICE_POINTER = Code(
    "device-pointer", "memory", "Host code dereferences a pointer to device memory."
)
NULL_POINTER = Code("null-pointer", "memory", "A null pointer is dereferenced.")
WILD_POINTER = Code(
    "wild-pointer", "memory", "A pointer that points to no allocation or function is used."
)
INVALID_FREE = Code(
    "invalid-free", "memory", "Memory is freed twice, or by a function that did not allocate it."
)
STACK_OVERFLOW = Code(
    "stack-overflow", "memory", "Recursion is too deep, or local arrays are too large."
)

RACE = Code(
    "race", "threads", "Two threads use the same bytes, one writes, and nothing orders the two."
)
BARRIER_DIVERGENCE = Code(
    "barrier-divergence", "threads", "Threads that must meet at one barrier or warp call do not."
)
SHUFFLE_DISTANCE = Code(
    "shuffle-distance", "threads", "A shuffle's delta or lane mask is 32 or more (a warning)."
)

ASSERT = Code("assert", "execution", "An assertion is false.")
TRAP = Code(
    "trap", "execution", "The code stopped itself, or reached a point that it never should."
)
DIVISION_BY_ZERO = Code("division-by-zero", "execution", "Host code divides an integer by zero.")
STEP_LIMIT = Code("step-limit", "execution", "A kernel has not ended within its budget of steps.")
LAUNCH_LIMIT = Code(
    "launch-limit",
    "execution",
    "A kernel's child launches are invalid, too deep or too many, or a grid is too large to "
    "synchronise.",
)
MISSING_FUNCTION = Code(
    "missing-function", "execution", "A function that has no definition is called."
)
PRINT_LIMIT = Code("print-limit", "execution", "A launch prints more than is kept.")
OUTPUT_LIMIT = Code(
    "output-limit", "execution", "A launch or a program prints more than its budget allows."
)
MEMORY_LIMIT = Code(
    "memory-limit", "execution", "A launch or a program's globals take more memory than they may."
)
CHECK_INCOMPLETE = Code(
    "check-incomplete", "execution", "Checking a launch would take more memory than there is."
)
