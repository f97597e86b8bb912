"""Short ways to write the IR that this package adds. A plain `int` is a u32 constant."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.ir.builtins import LOWERED
from bgc.ir.evaluate import COMPARISONS

Value = ir.Expr | ir.Place | ir.Variable | int

TRUE = ir.Const(ir.BOOL, NOWHERE, 1)
FALSE = ir.Const(ir.BOOL, NOWHERE, 0)


def builtin(name: str) -> ir.Builtin:
    return ir.BUILTINS.get(name) or LOWERED[name]


def place(where: ir.Place | ir.Variable) -> ir.Place:
    return ir.Var(where.type, NOWHERE, where) if isinstance(where, ir.Variable) else where


def value(what: Value) -> ir.Expr:
    if isinstance(what, int):
        return ir.Const(ir.U32, NOWHERE, int(what))
    if isinstance(what, ir.Variable | ir.Place):
        return ir.Load(what.type, NOWHERE, place(what))
    return what


def zero(type_: ir.Type) -> ir.Expr:
    return ir.Const(type_, NOWHERE, 0.0 if isinstance(type_, ir.FloatType) else 0)


def binary(left: Value, op: ir.BinaryOp, right: Value) -> ir.Expr:
    first = value(left)
    return ir.Binary(ir.BOOL if op in COMPARISONS else first.type, NOWHERE, op, first, value(right))


def negation(condition: Value) -> ir.Expr:
    return ir.Unary(ir.BOOL, NOWHERE, "!", value(condition))


def both(first: Value | None, second: Value) -> ir.Expr:
    """`first && second`, where None always holds."""
    return value(second) if first is None else binary(first, "&&", second)


def has_bits(word: Value, bits: Value) -> ir.Expr:
    return binary(binary(word, "&", bits), "!=", 0)


def convert(what: Value, type_: ir.Type) -> ir.Expr:
    operand = value(what)
    return operand if operand.type == type_ else ir.Convert(type_, NOWHERE, operand)


def select(condition: Value, then: Value, otherwise: Value) -> ir.Expr:
    chosen = value(then)
    return ir.Select(chosen.type, NOWHERE, value(condition), chosen, value(otherwise))


def element(array: ir.Variable, index: Value) -> ir.Place:
    assert isinstance(array.type, ir.ArrayType)
    return ir.Element(array.type.element, NOWHERE, place(array), value(index))


def address(where: ir.Place | ir.Variable) -> ir.Expr:
    return ir.Address(ir.PointerType(where.type), NOWHERE, place(where))


def shared_words(name: str, count: int | None = None) -> ir.Variable:
    """A shared u32, or an array of them."""
    type_ = ir.U32 if count is None else ir.ArrayType(ir.U32, count)
    return ir.Variable(name, type_, space=ir.Space.SHARED)


def declare(variable: ir.Variable, initial: Value | None = None, span: Span = NOWHERE) -> ir.Stmt:
    return ir.Declare(span, variable, None if initial is None else value(initial))


def store(where: ir.Place | ir.Variable, what: Value, span: Span = NOWHERE) -> ir.Stmt:
    return ir.Store(span, place(where), value(what))


def perform(
    name: str, *arguments: Value, result: ir.Variable | None = None, span: Span = NOWHERE
) -> ir.Stmt:
    return ir.Perform(span, result, builtin(name), tuple(map(value, arguments)))


def call(function: ir.Function, *arguments: Value, result: ir.Variable) -> ir.Stmt:
    return ir.Call(NOWHERE, result, function, tuple(map(value, arguments)))


def when(condition: Value, *body: ir.Stmt) -> ir.Stmt:
    return ir.If(NOWHERE, value(condition), body)
