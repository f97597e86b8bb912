"""Float operators and conversions, kept from what a driver's optimiser would do to them."""

from __future__ import annotations

import math

from bgc import ir
from bgc.ir.builtins import HALF_OPERATIONS
from bgc.lowering.emit.algebra import Algebra
from bgc.lowering.emit.scope import Scope
from bgc.lowering.emit.types import float_bits, has_literal
from bgc.wgsl import expressions as w

_BUILTINS = {
    "fabs": "abs",
    "rint": "round",
    "approx_exp2": "exp2",
    "approx_log2": "log2",
    "approx_sin": "sin",
    "approx_cos": "cos",
    "approx_rsqrt": "inverseSqrt",
}
_ROUNDINGS = ("floor", "ceil", "trunc", "rint")


class Floats:
    def __init__(self, scope: Scope) -> None:
        self._context = scope.context
        self._algebra = Algebra(scope.function, scope.assigned)

    def constant(self, value: float, type_: ir.FloatType) -> w.Expr:
        types = self._context.types
        if has_literal(value, type_) or types.is_pair(type_):
            return types.literal(value, type_)
        bits = ir.IntType(type_.bits, False)
        zero = self._context.zero()
        zero = zero if bits == ir.U32 else w.builtin("u64", zero)
        hidden = w.binary(types.literal(float_bits(value, type_), bits), "|", zero)
        return types.bitcast(hidden, bits, type_)

    def binary(self, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
        type_, op, algebra = node.left.type, node.op, self._algebra
        if left.text == right.text and op in ("==", "!=", "<=", ">="):
            is_nan = w.call(f"is_nan_{type_}", left)
            return is_nan if op == "!=" else w.unary("!", is_nan)
        if algebra.simplifies(node.left, node):
            left = self._opaque(left, type_)
        if algebra.simplifies(node.right, node):
            right = self._opaque(right, type_)
        if op == "!=":  # WGSL's is false for a NaN on some drivers.
            return w.unary("!", w.binary(left, "==", right))
        if op == "/" and self._is_approximate(type_) and not _is_power_of_two(node.right):
            return w.call("rounded_quotient", left, right, self._context.zero())
        if op == "/" and self._has_fast_doubles(type_) and not _is_power_of_two(node.right):
            return w.call("quotient_from_estimate", left, right)
        return w.binary(left, op, right)

    def root_divisor(self, node: ir.Expr) -> ir.Expr | None:
        """The `x` of `a / sqrt(x)`, where the root's estimate can serve the division too."""
        match node:
            case ir.Binary(op="/", right=ir.Intrinsic(builtin=ir.Builtin(name="sqrt")) as root):
                return root.arguments[0] if self._has_fast_doubles(node.type) else None
        return None

    def builtin(self, node: ir.Intrinsic, *arguments: w.Expr) -> w.Expr:
        name, type_, target = node.builtin.name, node.type, self._context.target
        if name == "opaque":
            return self._opaque(arguments[0], type_)
        if name in HALF_OPERATIONS:
            return self._half_operation(node, arguments)
        if name == "fma" and not target.hardware:
            self._context.note("emulated fma", node.span)
            if target.native_f64:
                return w.call("float_fma_by_double", *arguments, self._context.zero())
            return w.call("float_fma", *arguments)
        if name in ("fmin", "fmax") and type_ == ir.F32 and target.math_unit:
            return w.builtin(name[1:], *arguments)
        if name == "sqrt" and self._has_fast_doubles(type_):
            return w.call("sqrt_from_estimate", *arguments)
        if name == "approx_reciprocal":
            return w.binary(self._context.types.literal(1.0, type_), "/", *arguments)
        if name in ("fmin", "fmax", "copysign"):
            return w.call(f"{name}_{type_}", *arguments)
        if name == "sqrt" and self._is_approximate(type_):
            return w.call("rounded_sqrt", *arguments)
        if name in _ROUNDINGS and type_ == ir.F64 and not target.hardware:
            # Lavapipe leaves doubles above 2^24 as they are, and loses the sign of a zero.
            types = self._context.types
            whole = w.call(f"double_{name}", types.as_words(arguments[0], type_))
            return types.from_words(whole, type_)
        return w.builtin(_BUILTINS.get(name, name), *arguments)

    def _half_operation(self, node: ir.Intrinsic, arguments: tuple[w.Expr, ...]) -> w.Expr:
        """A driver would drop a zero that it can see, whatever the other operands are."""
        name = node.builtin.name
        if name == "half_itself":
            return arguments[0]
        hidden = [
            self._opaque(value, ir.F32) if self._algebra.may_be_zero(operand) else value
            for operand, value in zip(node.arguments, arguments, strict=True)
        ]
        return w.call(name, *hidden, *[] if name == "half_fma" else [self._context.zero()])

    def chosen(self, node: ir.Select, then: w.Expr) -> w.Expr:
        """A GPU's driver would make `a < b ? a : b` a minimum, which drops a NaN in `b`."""
        test, same = node.condition, self._algebra.same
        if isinstance(test, ir.Unary):
            test = test.operand
        elif isinstance(node.otherwise, ir.Const):
            return then
        if not (self._context.target.hardware and isinstance(node.type, ir.FloatType)):
            return then
        if isinstance(test, ir.Binary) and test.op in ("<", "<=", ">", ">="):
            arms = (node.then, node.otherwise)
            is_native = not self._context.types.is_pair(node.type)
            if is_native and all(same(arm, test.left) or same(arm, test.right) for arm in arms):
                return self._opaque(then, node.type)
        return then

    def half_conversion(self, node: ir.Intrinsic, value: w.Expr) -> w.Expr:
        context, name = self._context, node.builtin.name
        context.note("half" if context.target.native_half else "emulated half", node.span)
        if not context.target.native_half:
            return w.call(name, value)
        if name == "from_half":
            return w.call("from_half_natively", value)
        number = node.arguments[0]
        if isinstance(number, ir.Intrinsic) and number.builtin.name in HALF_OPERATIONS:
            return w.call("bits_of_half", value)
        form = "packed_half" if context.target.half_cells else "to_half_natively"
        return w.call(form, value, context.zero())

    def convert(self, value: w.Expr, from_: ir.Type, to: ir.Type) -> w.Expr:
        target = self._context.target
        rounds_twice = from_ == ir.U32 and target.browser and not target.hardware
        if target.math_unit and from_ == ir.F32 and to in (ir.I32, ir.U32):
            return w.call(f"{to}_by_unit", value)
        if isinstance(to, ir.IntType) or self._context.types.is_pair(from_) or rounds_twice:
            return w.call(f"{to}_from_{from_}", value)
        converted = w.builtin(str(to), value)
        # A driver would drop a rounding to f32 that is widened again.
        return self._opaque(converted, to) if (from_, to) == (ir.F64, ir.F32) else converted

    def _has_fast_doubles(self, type_: ir.Type) -> bool:
        target = self._context.target
        return type_ == ir.F64 and target.math_unit and target.native_f64

    def _is_approximate(self, type_: ir.Type) -> bool:
        return type_ == ir.F32 and self._context.target.hardware

    def _opaque(self, value: w.Expr, type_: ir.Type) -> w.Expr:
        return w.call(f"opaque_{type_}", value, self._context.zero())


def _is_power_of_two(value: ir.Expr) -> bool:
    return isinstance(value, ir.Const) and abs(math.frexp(value.value)[0]) == 0.5
