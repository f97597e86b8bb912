"""Problems with names, types and execution spaces."""

from bgc.diagnostics.diagnostic import Code

UNDECLARED_NAME = Code(
    "undeclared-name",
    "names",
    "A name is used but was never declared.",
    "check the spelling, and declare it before this line",
)
UNKNOWN_TYPE = Code(
    "unknown-type",
    "names",
    "A name is used as a type but is not one.",
    "check the spelling, and declare the type before this line",
)
NO_MEMBER = Code(
    "no-member",
    "names",
    "A struct, class or namespace has no such member.",
    "compare it with the declaration",
)
REDEFINITION = Code(
    "redefinition",
    "names",
    "A name is defined twice in one scope.",
    "rename or remove one of the two",
)
UNDEFINED_REFERENCE = Code(
    "undefined-reference", "names", "A function or variable is declared and used, but not defined."
)
INACCESSIBLE = Code("inaccessible", "names", "A private member is used outside its class.")

TYPE_MISMATCH = Code(
    "type-mismatch",
    "types",
    "A value does not convert to the type needed.",
    "change the value or the declared type, or convert it explicitly",
)
INVALID_OPERANDS = Code(
    "invalid-operands",
    "types",
    "An operator does not apply to these types.",
    "check the types on this line",
)
NOT_ASSIGNABLE = Code("not-assignable", "types", "A constant or a temporary is written to.")
INCOMPLETE_TYPE = Code(
    "incomplete-type",
    "types",
    "A type of unknown size is used as an object.",
    "define it first, or use a pointer to it",
)
NO_MATCHING_FUNCTION = Code(
    "no-matching-function",
    "types",
    "No function takes these arguments.",
    "compare the arguments with the declaration",
)
AMBIGUOUS_CALL = Code("ambiguous-call", "types", "Several functions fit the arguments equally.")
NOT_CONSTANT = Code(
    "not-constant",
    "types",
    "A value must be known when compiling, but is not.",
    "use only literals and `constexpr` variables and functions",
)
INVALID_LITERAL = Code(
    "invalid-literal",
    "types",
    "A number is malformed or too large.",
    "write it as a floating-point number",
)
INVALID_DECLARATION = Code(
    "invalid-declaration",
    "types",
    "A declaration breaks a rule of C++.",
    "nvcc refuses this too: change the declaration",
)
TEMPLATE_ARGUMENT = Code(
    "template-argument",
    "types",
    "Arguments do not fit a template.",
    "compare the arguments with the template's parameters",
)
STATIC_ASSERT = Code(
    "static-assert",
    "types",
    "A `static_assert` failed.",
    "the condition is false for the values used here",
)
LONG_DOUBLE = Code("long-double", "types", "`long double` is computed as `double` (a warning).")

INVALID_JUMP = Code(
    "invalid-jump",
    "control",
    "A jump, label or `return` is out of place.",
    "move it into the statement that it belongs to",
)
MISSING_RETURN = Code(
    "missing-return", "control", "A function can end without returning its value (a warning)."
)

SUSPICIOUS_CODE = Code(
    "suspicious-code", "control", "Valid code that is almost surely a slip (a warning)."
)
BAD_FORMAT = Code(
    "bad-format", "types", "A `printf` format does not fit its arguments (a warning)."
)

HOST_FUNCTION_IN_DEVICE = Code(
    "host-function-in-device", "execution-space", "Device code calls a host function."
)
DEVICE_FUNCTION_IN_HOST = Code(
    "device-function-in-host", "execution-space", "Host code calls a device function."
)
HOST_VARIABLE_IN_DEVICE = Code(
    "host-variable-in-device",
    "execution-space",
    "Device code uses a host variable.",
    "pass its value as an argument",
)
DEVICE_VARIABLE_IN_HOST = Code(
    "device-variable-in-host", "execution-space", "Host code uses what only a kernel has."
)
HOST_ONLY = Code("host-only", "execution-space", "Device code uses a part of C++ that it lacks.")
KERNEL_CALL = Code(
    "kernel-call", "execution-space", "A kernel is called without `<<<>>>`, or a function with it."
)
INVALID_KERNEL = Code(
    "invalid-kernel",
    "execution-space",
    "A `__global__` function breaks a rule for kernels.",
    "declare it `__global__ void` everywhere",
)

UNSUPPORTED_FEATURE = Code(
    "unsupported-feature",
    "unsupported",
    "The source is valid, but uses something that bgc lacks.",
    "the source may be valid CUDA: write this part another way",
)
ANALYSIS_LIMIT = Code(
    "analysis-limit", "limits", "Templates, constants or expressions nest or grow past a limit."
)
