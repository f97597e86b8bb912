"""Puts the short forms of `include/bgc/math/unit.h` in place of the portable ones."""

from __future__ import annotations

from bgc import ir
from bgc.ir.builtins import HALF_OPERATIONS
from bgc.lowering import build
from bgc.lowering.editing import map_functions
from bgc.lowering.target import Target
from bgc.passes.building import with_body

_OF_BOTH_WIDTHS = """
    exact_product rsqrt cbrt hypot fmod exp log log2 log10 log1p
    reduce sin_turned tan asin acos atan atan2 erf erfc_scaled
"""
_OF_FLOATS = f"{_OF_BOTH_WIDTHS} exp2 exp10 pow sinh cosh tanh asinh reduce_half_turns erf_root"
_OF_DOUBLES = f"{_OF_BOTH_WIDTHS} exp_wide expm1 log_wide"
_PLAIN = "fast_log2 fast_quotient within_a_turn high_word_of_product"
STAND_INS = {
    "__bgc_math::fast_exp2": "exp2",
    **{f"__bgc_math::{name}": name for name in _PLAIN.split()},
    **{f"__bgc_math::{name}<float>": name for name in _OF_FLOATS.split()},
    **{f"__bgc_math::{name}<double>": f"{name}_f64" for name in _OF_DOUBLES.split()},
}
# Functions that are one operation of the GPU. `opaque` keeps a value with a zero from the launch.
BUILTINS = {
    "__bgc_math::keep<float>": "opaque",
    "__bgc_math::keep<double>": "opaque",
    "__bgc_math::narrow_fma<10>": "half_fma",
    "__bgc_math::narrow_fused<10>": "half_fma",
    "__bgc_math::narrow_add<10>": "half_sum",
    "__bgc_math::narrow_sub<10>": "half_difference",
    "__bgc_math::narrow_mul<10>": "half_product",
    "__bgc_math::narrow_exact<10>": "half_itself",
    "__bgc_reverse_bits": "bit_reversal",
    "__bgc_packed::dot<4, true>": "dot_of_signed_bytes",
    "__bgc_packed::dot<4, false>": "dot_of_unsigned_bytes",
}


def use_math_unit(kernel: ir.Function, module: ir.Module, target: Target) -> ir.Function:
    def as_builtin(function: ir.Function) -> ir.Function:
        name = BUILTINS.get(function.name)
        if name is None or (function.result == ir.F64 and not target.native_f64):
            return function
        if name in HALF_OPERATIONS and not target.half_cells:
            return function
        operands = function.parameters[: len(build.builtin(name).parameters)]
        value = build.intrinsic(name, function.span, *map(build.value, operands))
        if function.result == ir.U16:
            value = build.convert(build.intrinsic("to_half", function.span, value), ir.U16)
        return with_body(function, (ir.Return(function.span, value),))

    return map_functions(with_stand_ins(kernel, module, target.native_f64), as_builtin)


def with_stand_ins(kernel: ir.Function, module: ir.Module, has_doubles: bool) -> ir.Function:
    def stand_in(function: ir.Function) -> ir.Function:
        name = STAND_INS.get(function.name)
        if name is None or (name.endswith("_f64") and not has_doubles):
            return function
        return module.library(f"__bgc_unit_{name}")

    return map_functions(kernel, stand_in)
