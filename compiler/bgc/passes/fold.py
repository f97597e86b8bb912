"""Simplifies one node of device code, whose operands are already simple.

No rule changes a float result, or drops a volatile read that would have happened.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from typing import Any

from bgc import ir
from bgc.analysis.effects import reads_volatile
from bgc.analysis.places import locate
from bgc.ir.evaluate import (
    Number,
    evaluate_binary,
    evaluate_builtin,
    evaluate_convert,
    evaluate_unary,
    fit,
)
from bgc.ir.walk import replace
from bgc.passes.building import unsigned

_OPPOSITES: dict[str, ir.BinaryOp] = {
    "==": "!=",
    "!=": "==",
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
}
_IDENTITIES = {"+": 0, "-": 0, "|": 0, "^": 0, "<<": 0, ">>": 0, "*": 1, "/": 1}
_COMMUTATIVE = ("+", "*", "&", "|", "^")
_FLOAT_FORMATS = {4: "<f", 8: "<d"}


def fold(node: Any) -> Any:
    """An expression or place that means the same as `node`."""
    rule = _RULES.get(type(node))
    return node if rule is None else rule(node)


def negate(condition: ir.Expr) -> ir.Expr:
    return _unary(ir.Unary(ir.BOOL, condition.span, "!", condition))


def convert(value: ir.Expr, to: ir.Type) -> ir.Expr:
    return _convert(ir.Convert(to, value.span, value))


def can_reinterpret(source: ir.Type, target: ir.Type) -> bool:
    """Whether `reinterpret` takes one scalar type to the other."""
    if isinstance(source, ir.PointerType):
        return isinstance(target, ir.PointerType)
    numbers = all(isinstance(each, ir.IntType | ir.FloatType) for each in (source, target))
    return source == target or (numbers and source.size == target.size)


def reinterpret(value: ir.Expr, to: ir.Type) -> ir.Expr:
    """The value of type `to` that has the same bits."""
    if value.type == to:
        return value
    bits = unsigned(to.size)
    if isinstance(value.type, ir.FloatType):
        builtin = ir.BUILTINS[f"{value.type}_bits"]
        value = _intrinsic(ir.Intrinsic(bits, value.span, builtin, (value,)))
    elif isinstance(to, ir.FloatType):
        builtin = ir.BUILTINS[f"{to}_from_bits"]
        return _intrinsic(ir.Intrinsic(to, value.span, builtin, (convert(value, bits),)))
    return convert(value, to)


def bits_of(value: ir.Expr) -> ir.Expr:
    """A number as the unsigned integer of its size."""
    return reinterpret(value, unsigned(value.type.size))


def _constant(node: ir.Expr, value: Number) -> ir.Const:
    # This processor's NaN may have its sign set; a GPU's never has.
    return ir.Const(node.type, node.span, math.nan if math.isnan(value) else value)


def _unary(node: ir.Unary) -> ir.Expr:
    operand = node.operand
    if type(operand) is ir.Const:
        return ir.Const(node.type, node.span, evaluate_unary(node.op, operand.value, node.type))
    if type(operand) is ir.Unary and operand.op == node.op:
        return operand.operand
    if type(operand) is ir.Binary and operand.op in _OPPOSITES:
        # With a NaN, `a < b` and `a >= b` are both false.
        ordered = not isinstance(operand.left.type, ir.FloatType)
        if ordered or operand.op in ("==", "!="):
            return replace(operand, op=_OPPOSITES[operand.op])
    return node


def _binary(node: ir.Binary) -> ir.Expr:
    op, left, right = node.op, node.left, node.right
    if op in ("&&", "||"):
        return _logical(node)
    if type(right) is ir.Const:
        if type(left) is ir.Const:
            return _constant(node, _evaluate(op, left, right))
        if isinstance(left.type, ir.IntType):
            return _with_constant(node, left, int(right.value))
        if op in ("==", "!=") and right.value == 0 and type(left) is ir.Address:
            return node if locate(left) is None else _constant(node, int(op == "!="))
    elif type(left) is ir.Const and op in _COMMUTATIVE and isinstance(left.type, ir.IntType):
        return _with_constant(node, right, int(left.value))
    return node


def _evaluate(op: str, left: ir.Const, right: ir.Const) -> Number:
    value = evaluate_binary(op, left.value, right.value, left.type)
    if value is not None:
        return value
    return fit(-1 if op in ("/", "%") or (op == ">>" and left.value < 0) else 0, left.type)


def _logical(node: ir.Binary) -> ir.Expr:
    deciding = node.op == "||"
    if type(node.left) is ir.Const:
        return node.left if node.left.value == deciding else node.right
    if type(node.right) is ir.Const:
        if node.right.value != deciding:
            return node.left
        return node if reads_volatile(node.left) else node.right
    return node


def _with_constant(node: ir.Binary, other: ir.Expr, constant: int) -> ir.Expr:
    """An integer operation with one constant, which is on the right unless order is no matter."""
    op = node.op
    if _IDENTITIES.get(op) == constant:
        return other
    if (op, constant) in (("*", 0), ("&", 0), ("%", 1)) and not reads_volatile(other):
        return _constant(node, 0)
    if op == "+" and ir.I32.min < constant < 0:
        return _binary(replace(node, op="-", left=other, right=_constant(node, -constant)))
    match other:
        case ir.Convert(operand=flag) if flag.type == ir.BOOL and constant in (0, 1):
            if op in ("==", "!="):
                return flag if (op == "==") == constant else negate(flag)
        case ir.Binary(op="+" | "-", right=ir.Const(value=first)) if op in ("+", "-"):
            total = (first if other.op == "+" else -first) + (constant if op == "+" else -constant)
            amount = _constant(node, fit(abs(total), node.type))
            sign: ir.BinaryOp = "+" if total >= 0 else "-"
            return _binary(replace(node, op=sign, left=other.left, right=amount))
    return node


def _convert(node: ir.Convert) -> ir.Expr:
    operand, to = node.operand, node.type
    if operand.type == to:
        return operand
    if type(operand) is ir.Const:
        return _constant(node, evaluate_convert(operand.value, to))
    if type(operand) is ir.Convert and _is_needless_step(operand.operand.type, operand.type, to):
        return _convert(replace(node, operand=operand.operand))
    match operand:  # `i += blockDim.x` on an `int`.
        case ir.Binary(op="+" | "-", left=ir.Convert(operand=own), right=ir.Const(value=int(step))):
            if isinstance(to, ir.IntType) and own.type == to and operand.type.size == to.size:
                return _binary(
                    replace(operand, type=to, left=own, right=_constant(node, to.wrap(step)))
                )
    return node


def _is_needless_step(source: ir.Type, middle: ir.Type, target: ir.Type) -> bool:
    if isinstance(source, ir.PointerType) or isinstance(middle, ir.PointerType):
        return isinstance(target, ir.PointerType) or target == ir.U64
    if not isinstance(middle, ir.IntType) or isinstance(target, ir.PointerType):
        return (source, middle, target) == (ir.F32, ir.F64, ir.F32)
    if not isinstance(source, ir.IntType):
        return source == ir.BOOL
    keeps_value = middle.min <= source.min and source.max <= middle.max
    return keeps_value or (isinstance(target, ir.IntType) and target.bits <= middle.bits)


def _select(node: ir.Select) -> ir.Expr:
    if type(node.condition) is ir.Const:
        return node.then if node.condition.value else node.otherwise
    return node


def _intrinsic(node: ir.Intrinsic) -> ir.Expr:
    values = [each.value for each in node.arguments if type(each) is ir.Const]
    if not values or len(values) < len(node.arguments):
        return node
    value = evaluate_builtin(node.builtin.name, values, node.type)
    # A `Const` would lose a NaN's bits.
    return node if value is None or math.isnan(value) else _constant(node, value)


def _from_bytes(node: ir.Expr, data: bytes) -> ir.Expr:
    """The constant with these bytes; `node` if that is a NaN, whose bits a `Const` would lose."""
    if not isinstance(node.type, ir.FloatType):
        return _constant(node, fit(int.from_bytes(data, "little"), node.type))
    (value,) = struct.unpack(_FLOAT_FORMATS[len(data)], data)
    return node if math.isnan(value) else _constant(node, value)


def _load(node: ir.Load) -> ir.Expr:
    place, width = node.place, node.type.size
    if node.volatile or not isinstance(node.type, ir.IntType | ir.FloatType | ir.BoolType):
        return node
    if (location := locate(place)) is None:
        return node
    variable, offset, _ = location
    is_table = variable.space is ir.Space.LITERAL and not variable.relocations
    if is_table and 0 <= offset <= variable.type.size - width:
        return _from_bytes(node, variable.initial[offset : offset + width].ljust(width, b"\0"))
    match place:
        case ir.Deref(pointer=ir.Convert(operand=ir.Address(place=punned))):
            if can_reinterpret(punned.type, node.type):
                return reinterpret(ir.Load(punned.type, node.span, punned), node.type)
    return node


def _deref(node: ir.Deref) -> ir.Place:
    if type(node.pointer) is ir.Address:
        return replace(node.pointer.place, span=node.span)
    return node


def _address(node: ir.Address) -> ir.Expr:
    return node.place.pointer if type(node.place) is ir.Deref else node


def _offset(node: ir.Offset) -> ir.Expr:
    pointer, index = node.pointer, node.index
    if type(index) is ir.Const and index.value == 0:
        return pointer
    if type(pointer) is ir.Address and type(element := pointer.place) is ir.Element:
        first = element.index
        if type(first) is not ir.Const or first.value != 0:
            # Signed, since either may count backwards; no array has 2**31 elements.
            type_ = ir.I64 if 8 in (first.type.size, index.type.size) else ir.I32
            left, right = convert(first, type_), convert(index, type_)
            index = _binary(ir.Binary(type_, node.span, "+", left, right))
        return ir.Address(node.type, node.span, replace(element, span=node.span, index=index))
    return node


_RULES: dict[type, Callable[[Any], ir.Expr | ir.Place]] = {
    ir.Unary: _unary,
    ir.Binary: _binary,
    ir.Convert: _convert,
    ir.Select: _select,
    ir.Intrinsic: _intrinsic,
    ir.Load: _load,
    ir.Deref: _deref,
    ir.Address: _address,
    ir.Offset: _offset,
}
