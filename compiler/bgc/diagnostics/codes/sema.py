"""Problems with names, types and execution spaces."""

from bgc.diagnostics.diagnostic import Code

UNDECLARED_NAME = Code("undeclared-name", "names", "A name is used but was never declared.")
UNKNOWN_TYPE = Code("unknown-type", "names", "A name is used as a type but is not one.")
NO_MEMBER = Code("no-member", "names", "A struct, class or namespace has no such member.")
REDEFINITION = Code("redefinition", "names", "A name is defined twice in one scope.")
UNDEFINED_REFERENCE = Code(
    "undefined-reference", "names", "A function or variable is declared and used, but not defined."
)
INACCESSIBLE = Code("inaccessible", "names", "A private member is used outside its class.")

TYPE_MISMATCH = Code("type-mismatch", "types", "A value does not convert to the type needed.")
INVALID_OPERANDS = Code("invalid-operands", "types", "An operator does not apply to these types.")
NOT_ASSIGNABLE = Code("not-assignable", "types", "A constant or a temporary is written to.")
INCOMPLETE_TYPE = Code("incomplete-type", "types", "A type of unknown size is used as an object.")
NO_MATCHING_FUNCTION = Code("no-matching-function", "types", "No function takes these arguments.")
AMBIGUOUS_CALL = Code("ambiguous-call", "types", "Several functions fit the arguments equally.")
NOT_CONSTANT = Code("not-constant", "types", "A value must be known when compiling, but is not.")
INVALID_LITERAL = Code("invalid-literal", "types", "A number is malformed or too large.")
INVALID_DECLARATION = Code("invalid-declaration", "types", "A declaration breaks a rule of C++.")
TEMPLATE_ARGUMENT = Code("template-argument", "types", "Arguments do not fit a template.")
STATIC_ASSERT = Code("static-assert", "types", "A `static_assert` failed.")
LONG_DOUBLE = Code("long-double", "types", "`long double` is computed as `double` (a warning).")

INVALID_JUMP = Code("invalid-jump", "control", "A jump, label or `return` is out of place.")
MISSING_RETURN = Code(
    "missing-return", "control", "A function can end without returning its value (a warning)."
)

HOST_FUNCTION_IN_DEVICE = Code(
    "host-function-in-device", "execution-space", "Device code calls a host function."
)
DEVICE_FUNCTION_IN_HOST = Code(
    "device-function-in-host", "execution-space", "Host code calls a device function."
)
HOST_VARIABLE_IN_DEVICE = Code(
    "host-variable-in-device", "execution-space", "Device code uses a host variable."
)
DEVICE_VARIABLE_IN_HOST = Code(
    "device-variable-in-host", "execution-space", "Host code uses what only a kernel has."
)
HOST_ONLY = Code("host-only", "execution-space", "Device code uses a part of C++ that it lacks.")
KERNEL_CALL = Code(
    "kernel-call", "execution-space", "A kernel is called without `<<<>>>`, or a function with it."
)
INVALID_KERNEL = Code(
    "invalid-kernel", "execution-space", "A `__global__` function breaks a rule for kernels."
)

UNSUPPORTED_FEATURE = Code(
    "unsupported-feature", "unsupported", "The source is valid, but uses something that bgc lacks."
)
ANALYSIS_LIMIT = Code(
    "analysis-limit", "limits", "Templates, constants or expressions nest or grow past a limit."
)
