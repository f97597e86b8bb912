"""Integer operators and conversions, with the hardware's answer in every corner."""

from __future__ import annotations

from bgc import ir
from bgc.lowering.emit.funnels import constant_shift
from bgc.lowering.emit.scope import Scope
from bgc.lowering.emit.types import Types
from bgc.passes.building import variable_read
from bgc.wgsl import expressions as w

_PAIR_FUNCTIONS = {"+": "add64", "-": "subtract64", "*": "multiply64", "<<": "shift_left64"}
_WIDE_TEMPLATES = {"/": "divide", "%": "remainder", ">>": "shift_right"}
_SMALL = 1 << 18
_BIT_COUNTS = {"popcount": "countOneBits", "clz": "countLeadingZeros", "ctz": "countTrailingZeros"}
_WORD_FUNCTIONS = {
    "bit_reversal": "reverseBits",
    "dot_of_signed_bytes": "dot4I8Packed",
    "dot_of_unsigned_bytes": "dot4U8Packed",
}


def integer_unary(types: Types, op: str, type_: ir.IntType, operand: w.Expr) -> w.Expr:
    if op == "-" and types.is_pair(type_):
        return w.call("negate64", operand)
    if op == "-" and not type_.signed:
        return w.binary(types.literal(0, type_), "-", operand)
    return w.unary(op, operand)


def integer_binary(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_, op = node.left.type, node.op
    assert isinstance(type_, ir.IntType)
    is_pair = scope.context.types.is_pair(type_)
    if scope.context.target.hardware and scope.funnels.joins(node):
        zero = scope.context.zero()
        right = w.binary(right, ">>", w.builtin("vec2", zero) if is_pair else zero)
    if is_pair:
        return _pair_binary(scope, node, left, right)
    if type_.bits == 64 and op in ("<", "<=", ">", ">="):
        return w.binary(_hidden(scope, left, type_), op, _hidden(scope, right, type_))
    if type_.bits == 64 and op in ("<<", "*") and constant_shift(node) == 31:
        left, right = _hidden(scope, left, type_), _hidden(scope, right, type_)
    result = _native_binary(scope, node, type_, left, right)
    if node.type.size < 8:
        return result
    if scope.within(node, 0, 1):
        return _hidden(scope, result, type_)
    if op == "*" and not (left.constant or right.constant or _has_narrow_factors(scope, node)):
        # A shift also hides which bits are wanted: the low two of `a * a` would become `a & 1`.
        return _hidden(scope, result, ir.U32, ">>")
    return result


def _has_narrow_factors(scope: Scope, product: ir.Binary) -> bool:
    return all(scope.within(each, 0, ir.U32.max) for each in (product.left, product.right))


def _hidden(scope: Scope, value: w.Expr, type_: ir.IntType, op: str = "|") -> w.Expr:
    """The same value, which a GPU's optimiser cannot trace to where it came from.

    NVIDIA's goes wrong on 64-bit integers in `(long)x * 0x80000000`, `(a & 1) * b`, `(a << 31) > 0`
    and `(a < 256) * (a - 256)`. So changes of width, single bits, what is ordered and what is
    moved 31 bits up are hidden. An exclusive or would not do, since two of them cancel.
    """
    context = scope.context
    if value.constant or not (context.target.hardware and context.target.native_int64):
        return value
    return w.binary(value, op, resize(context.types, context.zero(), ir.U32, type_))


def _native_binary(
    scope: Scope, node: ir.Binary, type_: ir.IntType, left: w.Expr, right: w.Expr
) -> w.Expr:
    op = node.op
    if op in ("<<", ">>") and not scope.within(node.right, 0, type_.bits - 1):
        name = "shift_left" if op == "<<" else "shift_right" if type_.signed else "shift_down"
        return w.call(f"{name}_{type_}", left, right, w.u32(type_.bits))
    if op in ("<<", ">>") and left.text.isdigit():
        left = w.literal(left.text + "i")
    if op in ("/", "%"):
        return (_wide_division if type_.bits == 64 else _division)(scope, node, left, right)
    return w.binary(left, op, right)


def _division(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_ = node.type
    assert isinstance(type_, ir.IntType)
    if not (scope.within(node.left, 0, type_.max) and scope.within(node.right, 1, type_.max)):
        name = "divide" if node.op == "/" else "remainder"
        return w.call(f"{name}_{'signed' if type_.signed else 'unsigned'}_{type_}", left, right)
    if node.op == "/" and _divides_as_floats(scope, node):
        dividend = w.binary(w.builtin("f32", left), "+", w.literal("0.5f"))
        return w.builtin(str(type_), w.binary(dividend, "/", w.builtin("f32", right)))
    return w.binary(left, node.op, right)


def _wide_division(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    """A driver's own takes the long way, even for a constant or for small numbers."""
    type_, types = node.type, scope.context.types
    divisor = int(node.right.value) if isinstance(node.right, ir.Const) else 0
    if divisor <= 0:
        return w.call(f"{_WIDE_TEMPLATES[node.op]}_{type_}", left, right)
    if divisor.bit_count() == 1 and scope.within(node.left, 0, ir.U64.max):
        if node.op == "%":
            return w.binary(left, "&", types.literal(divisor - 1, type_))
        return w.binary(left, ">>", w.u32(divisor.bit_length() - 1))
    left, inverse = scope.hold(left), types.literal(ir.U64.max // divisor, ir.U64)
    if node.op == "%" and divisor < 1 << 30:
        return w.call(f"remainder_by_small_{type_}", left, w.u32(divisor), inverse)
    quotient = w.call(f"divide_by_constant_{type_}", left, right, inverse)
    return quotient if node.op == "/" else w.binary(left, "-", w.binary(quotient, "*", right))


def _divides_as_floats(scope: Scope, node: ir.Binary) -> bool:
    """A GPU has no integer divider. With a half added, a small quotient truncates correctly."""
    low, high = scope.ranges.range(node.right)
    varies = low < high and not isinstance(node.right, ir.Const)
    is_small = scope.within(node.left, 0, _SMALL) and high <= _SMALL
    return scope.context.target.hardware and varies and is_small


def _pair_binary(scope: Scope, node: ir.Binary, left: w.Expr, right: w.Expr) -> w.Expr:
    type_, op = node.left.type, node.op
    if op in ("&", "|", "^"):
        return w.binary(left, op, right)
    if op == ">>" and type_ == ir.U64:
        return w.call("shift_right64", left, right)
    if op in _PAIR_FUNCTIONS:
        return w.call(_PAIR_FUNCTIONS[op], left, right)
    if op in _WIDE_TEMPLATES:
        return w.call(f"{_WIDE_TEMPLATES[op]}_{type_}", left, right)
    if op in (">", "<="):
        left, right = right, left
    test = w.call("equal64" if op in ("==", "!=") else f"less_{type_}", left, right)
    return w.unary("!", test) if op in ("!=", "<=", ">=") else test


def rotation(node: ir.Binary) -> tuple[ir.Expr, int] | None:
    """The variable and the count, if it turns 64 bits to the left by a constant."""
    if node.type != ir.U64 or node.op not in ("|", "^", "+"):
        return None
    shifts = {
        each.op: (each.left, int(each.right.value))
        for each in (node.left, node.right)
        if isinstance(each, ir.Binary) and isinstance(each.right, ir.Const)
    }
    match shifts:
        case {"<<": (first, up), ">>": (second, down)} if up + down == 64 and 0 < up < 64:
            if variable_read(first) is variable_read(second) is not None:
                return first, up
    return None


def rotated(types: Types, value: w.Expr, count: int) -> w.Expr:
    """In two shifts of a pair. A driver would take four, and join their results."""
    words = types.as_words(value, ir.U64)
    words = w.member(words, "yx") if count >= 32 else words
    turned = w.call("rotate_pair", words, w.u32(count % 32)) if count % 32 else words
    return types.from_words(turned, ir.U64)


def integer_builtin(types: Types, name: str, type_: ir.IntType, *arguments: w.Expr) -> w.Expr:
    if name in ("min", "max"):
        if types.is_pair(type_):
            return w.call(f"{name}_{type_}", *arguments)
        return w.builtin(name, *arguments)
    if name in _WORD_FUNCTIONS:
        return w.builtin("u32", w.builtin(_WORD_FUNCTIONS[name], *arguments))
    (value,) = arguments
    if type_.bits == 32:
        count = w.builtin(_BIT_COUNTS[name], resize(types, value, type_, ir.U32))
    else:
        count = w.call(f"{name}_pair", types.as_words(value, type_))
    return resize(types, count, ir.U32, type_)


def integer_conversion(
    scope: Scope, operand: ir.Expr, value: w.Expr, from_: ir.IntType, to: ir.IntType
) -> w.Expr:
    types = scope.context.types
    if from_.bits == 64 > to.bits:
        low = resize(types, value, from_, ir.U32)
        low = low if _is_from_high_word(operand) else _hidden(scope, low, ir.U32)
        return resize(types, low, ir.U32, to)
    if not (from_.signed and from_.bits < 64 == to.bits):
        return resize(types, value, from_, to)
    if scope.within(operand, 0, from_.max):
        return resize(types, resize(types, value, from_, ir.U32), ir.U32, to)
    return _hidden(scope, resize(types, value, from_, to), to)


def _is_from_high_word(wide: ir.Expr) -> bool:
    """Nothing before such a shift can be done in 32 bits, so a driver does not try."""
    match wide:
        case ir.Binary(type=ir.U64, op=">>", right=ir.Const(value=count)):
            return count >= 32
    return False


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
