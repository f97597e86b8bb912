"""Torch's dispatch macros, through which most bindings say what instances a kernel has,
and its namespaces.

The rest of Torch's headers is passed over, and so are the types that only it has, such as at::Half.
"""

from __future__ import annotations

_FLOATING = ("float", "double")
_INTEGRAL = ("int", "long", "short", "signed char", "unsigned char")
_FAMILIES = {"FLOATING": _FLOATING, "INTEGRAL": _INTEGRAL, "ALL": _FLOATING + _INTEGRAL}
# Each suffix, and the arguments that it takes before the usual ones.
_VARIANTS = {"": "", "_AND_HALF": "", "_AND": "a, ", "_AND2": "a, b, ", "_AND3": "a, b, c, "}


def _calls(types: tuple[str, ...]) -> str:
    cases = "".join(f"{{ using scalar_t = {each}; (__VA_ARGS__)(); }}" for each in types)
    return f"do {{ {cases} }} while (false)"


DISPATCH_MACROS = {
    f"AT_DISPATCH_{family}_TYPES{suffix}({extra}type, name, ...)": _calls(types)
    for family, types in _FAMILIES.items()
    for suffix, extra in _VARIANTS.items()
}

# Any of Torch's headers declares all three.
FOLDERS = ("torch", "ATen", "c10")
NAMESPACES = ("torch", "at", "c10")
