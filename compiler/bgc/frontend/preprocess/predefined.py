"""The macros that nvcc 13.0 defines on 64-bit Linux, as far as programs test them."""

from __future__ import annotations

from collections.abc import Mapping

from bgc.diagnostics import SourceFile
from bgc.frontend.preprocess.macros import Macro, parse_definition
from bgc.frontend.preprocess.tokens import lex

_FLAGS = """__CUDACC__ __NVCC__ __CUDACC_EXTENDED_LAMBDA__ __STDC__ __STDC_HOSTED__ __linux__
    __linux __unix__ __unix __x86_64__ __LP64__ _LP64 __BGC__"""

PREDEFINED = {
    **dict.fromkeys(_FLAGS.split(), "1"),
    "__cplusplus": "201703L",
    "__CUDACC_VER_MAJOR__": "13",
    "__CUDACC_VER_MINOR__": "0",
    "__CUDACC_VER_BUILD__": "88",
    "__CUDA_API_VER_MAJOR__": "13",
    "__CUDA_API_VER_MINOR__": "0",
    "__CUDA_ARCH_LIST__": "900",
    "__GNUC__": "12",
    "__GNUC_MINOR__": "2",
    "__GNUC_PATCHLEVEL__": "0",
    "__CHAR_BIT__": "8",
    "__SIZEOF_INT__": "4",
    "__SIZEOF_LONG__": "8",
    "__SIZEOF_POINTER__": "8",
    "__SIZE_TYPE__": "unsigned long",
    "__PTRDIFF_TYPE__": "long",
    "__INT_MAX__": "0x7fffffff",
    "__LONG_MAX__": "0x7fffffffffffffffL",
    "__FLT_EPSILON__": "1.1920928955078125e-7F",
    "__FLT_MIN__": "1.1754943508222875e-38F",
    "__FLT_MAX__": "3.4028234663852886e+38F",
    "__DBL_EPSILON__": "2.220446049250313e-16",
    "__DBL_MIN__": "2.2250738585072014e-308",
    "__DBL_MAX__": "1.7976931348623157e+308",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__BYTE_ORDER__": "__ORDER_LITTLE_ENDIAN__",
    "__has_attribute(name)": "0",
    "__has_builtin(name)": "0",
    "__has_cpp_attribute(name)": "0",
    "__extension__": "",
}


def define_all(definitions: Mapping[str, str], *, library: bool) -> dict[str, Macro]:
    """The macros that `-D name=value` would define."""
    macros = {}
    for name, value in definitions.items():
        file = SourceFile("<command line>", f"#define {name} {value}", library)
        _, directive, *operands = (token for line in lex(file) for token in line)
        macro = parse_definition(directive, operands)
        macros[macro.name.text] = macro
    return macros
