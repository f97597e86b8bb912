"""The reserved words of C++ and CUDA, by the part that they play."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BUILTIN_TYPES = _words("void bool char short int long signed unsigned float double auto")
CLASS_KEYS = _words("struct class union")
DECLTYPE = _words("decltype typeof __typeof__ __typeof")
RESTRICT = _words("__restrict__ __restrict")
QUALIFIERS = _words("const volatile") | RESTRICT
SPECIFIERS = _words(
    """static extern typedef inline constexpr friend explicit virtual mutable register thread_local
    __inline__ __inline __global__ __device__ __host__ __shared__ __constant__ __managed__
    __forceinline__ __noinline__ __inline_hint__ __grid_constant__"""
)
ATTRIBUTES = _words(
    "__attribute__ alignas __align__ __launch_bounds__ __maxnreg__ __cluster_dims__"
)
ACCESS = _words("public protected private")
CASTS = _words("static_cast reinterpret_cast const_cast dynamic_cast")
ALIGNOF = _words("alignof __alignof__ __alignof")
ASM = _words("asm __asm__ __asm")
CONSTANTS = _words("true false nullptr this")
STATEMENTS = _words("if else for while do switch case break continue return goto try catch")

STARTS_TYPE = BUILTIN_TYPES | CLASS_KEYS | DECLTYPE | QUALIFIERS | {"enum", "typename"}
STARTS_SPECIFIERS = STARTS_TYPE | SPECIFIERS | ATTRIBUTES
STARTS_DECLARATION = STARTS_SPECIFIERS | _words("template namespace using static_assert")
RESERVED = (STARTS_DECLARATION | ACCESS | CASTS | ALIGNOF | ASM | CONSTANTS | STATEMENTS) | _words(
    "default delete new noexcept operator sizeof throw typeid"
)
