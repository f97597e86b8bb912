"""Integer operators and conversions, with the hardware's answer in every corner."""

from __future__ import annotations

from bgc import ir
from bgc.lowering.emit.scope import Scope
from bgc.lowering.emit.types import Types
from bgc.wgsl import expressions as w

_PAIR_FUNCTIONS = {"+": "add64", "-": "subtract64", "*": "multiply64", "<<": "shift_left64"}
_PAIR_TEMPLATES = {"/": "divide", "%": "remainder", ">>": "shift_right"}
_SMALL = 1 << 18
_BIT_COUNTS = {"popcount": "countOneBits", "clz": "countLeadingZeros", "ctz": "countTrailingZeros"}


def integer_unary(types: Types, op: str, type_: ir.IntType, operand: w.Expr) -> w.Expr:
    if op == "-" and types.is_pair(type_):
        return w.call("negate64", operand)
    if op == "-" and not type_.signed:
        return w.binary(types.literal(0, type_), "-", operand)
    return w.unary(op, operand)


def integer_binary(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_, op = node.left.type, node.op
    assert isinstance(type_, ir.IntType)
    if scope.context.types.is_pair(type_):
        return _pair_binary(scope, node, left, right)
    if op in ("<<", ">>") and not scope.within(node.right, 0, type_.bits - 1):
        name = "shift_left" if op == "<<" else "shift_right"
        return w.call(f"{name}_{type_}", left, right, w.u32(type_.bits))
    if op in ("<<", ">>") and left.text.isdigit():
        left = w.literal(left.text + "i")
    if op in ("/", "%"):
        return _division(scope, node, left, right)
    return w.binary(left, op, right)


def _division(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_ = node.type
    assert isinstance(type_, ir.IntType)
    if not scope.within(node.right, 1, type_.max):
        name = "divide" if node.op == "/" else "remainder"
        return w.call(f"{name}_{'signed' if type_.signed else 'unsigned'}_{type_}", left, right)
    if node.op == "/" and _divides_as_floats(scope, node):
        dividend = w.binary(w.builtin("f32", left), "+", w.literal("0.5f"))
        return w.builtin(str(type_), w.binary(dividend, "/", w.builtin("f32", right)))
    if node.op == "%" and not scope.within(node.left, 0, type_.max):
        # Vulkan leaves the remainder of a negative number undefined.
        left, right = scope.hold(left), scope.reusable(right)
        return w.binary(left, "-", w.binary(w.binary(left, "/", right), "*", right))
    return w.binary(left, node.op, right)


def _divides_as_floats(scope: Scope, node: ir.Binary) -> bool:
    """A GPU has no integer divider. With a half added, a small quotient truncates correctly."""
    low, high = scope.ranges.range(node.right)
    varies = low < high and not isinstance(node.right, ir.Const)
    is_small = scope.within(node.left, 0, _SMALL) and high <= _SMALL
    return scope.context.target.hardware and node.type.size == 4 and varies and is_small


def _pair_binary(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_, op = node.left.type, node.op
    if op in ("&", "|", "^"):
        return w.binary(left, op, right)
    if op == ">>" and type_ == ir.U64:
        return w.call("shift_right64", left, right)
    if op in _PAIR_FUNCTIONS:
        return w.call(_PAIR_FUNCTIONS[op], left, right)
    if op in _PAIR_TEMPLATES:
        return w.call(f"{_PAIR_TEMPLATES[op]}_{type_}", left, right)
    if op in (">", "<="):
        left, right = right, left
    test = w.call("equal64" if op in ("==", "!=") else f"less_{type_}", left, right)
    return w.unary("!", test) if op in ("!=", "<=", ">=") else test


def integer_builtin(types: Types, name: str, type_: ir.IntType, *arguments: w.Expr) -> w.Expr:
    if name in ("min", "max"):
        if types.is_pair(type_):
            return w.call(f"{name}_{type_}", *arguments)
        return w.builtin(name, *arguments)
    (value,) = arguments
    if type_.bits == 32:
        count = w.builtin(_BIT_COUNTS[name], resize(types, value, type_, ir.U32))
    else:
        count = w.call(f"{name}_pair", types.as_words(value, type_))
    return resize(types, count, ir.U32, type_)


def integer_conversion(scope: Scope, node: ir.Convert, value: w.Expr) -> w.Expr:
    """NVIDIA's optimiser must not see through a change between 32 and 64 bits.

    It gives `(long)x * 0x80000000` the wrong sign, and misreads the bit in `((int)y & 1) * z`.
    """
    from_, to, context = node.operand.type, node.type, scope.context
    assert isinstance(from_, ir.IntType) and isinstance(to, ir.IntType)
    types = context.types
    if not (context.target.hardware and context.target.native_int64):
        return resize(types, value, from_, to)
    if from_.bits == 64 > to.bits:
        low = w.binary(resize(types, value, from_, ir.U32), "^", context.zero())
        return resize(types, low, ir.U32, to)
    if not (from_.signed and from_.bits < 64 == to.bits):
        return resize(types, value, from_, to)
    if scope.within(node.operand, 0, from_.max):
        return resize(types, resize(types, value, from_, ir.U32), ir.U32, to)
    return w.binary(resize(types, value, from_, to), "^", resize(types, context.zero(), ir.U32, to))


def resize(types: Types, value: w.Expr, from_: ir.IntType, to: ir.IntType) -> w.Expr:
    """C's conversion between integers."""
    if types.is_pair(from_):
        return value if to.bits == 64 else resize(types, w.member(value, "x"), ir.U32, to)
    if types.is_pair(to):
        return w.call("extend64", value) if from_.signed else w.builtin("vec2", value, w.u32(0))
    # The width changes first and the sign second, since doing both at once is open to drivers.
    held = ir.IntType(max(to.bits, 32), from_.signed)
    if held.bits != max(from_.bits, 32):
        value = w.builtin(str(held), value)
    fits = to.bits >= 32 or to.min <= from_.min <= from_.max <= to.max
    if not fits and to.signed:
        return types.from_words(w.builtin("u32", value) if from_.signed else value, to)
    if from_.signed != to.signed:
        value = w.builtin(types.name(to), value)
    return value if fits else w.binary(value, "&", w.u32(to.max))
