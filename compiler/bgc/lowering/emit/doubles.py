"""Operations on doubles that are held as pairs of words, by `wgsl/library/doubles.wgsl`."""

from __future__ import annotations

from bgc import ir
from bgc.lowering.emit.types import Types
from bgc.wgsl import expressions as w

_OPERATORS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "==": "equal",
    "!=": "equal",
    "<": "less",
    ">": "less",
    "<=": "at_most",
    ">=": "at_most",
}
_NUMBERS: dict[ir.Type, str] = {
    ir.F32: "float",
    ir.I32: "int",
    ir.U32: "uint",
    ir.I64: "long",
    ir.U64: "ulong",
}


def emulated(types: Types, node: ir.Expr, operands: list[w.Expr]) -> w.Expr:
    match node:
        case ir.Unary():
            return w.call("double_negate", *operands)
        case ir.Binary(op=op):
            ordered = operands[::-1] if op in (">", ">=") else operands
            result = w.call(f"double_{_OPERATORS[op]}", *ordered)
            return w.unary("!", result) if op == "!=" else result
        case ir.Convert(type=ir.F64):
            return _to_double(types, operands[0], node.operand.type)
        case ir.Convert(type=to):
            result = w.call(f"double_to_{_NUMBERS[to]}", *operands)
            return types.from_words(result, to) if to.size == 8 else result
    assert isinstance(node, ir.Intrinsic)
    return w.call(f"double_{node.builtin.name}", *operands)


def _to_double(types: Types, value: w.Expr, from_: ir.Type) -> w.Expr:
    if from_.size < 4:
        value, from_ = w.builtin("i32", value), ir.I32
    given = types.as_words(value, from_) if from_.size == 8 else value
    return w.call(f"double_from_{_NUMBERS[from_]}", given)
