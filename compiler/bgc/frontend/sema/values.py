"""What an expression gives, and small IR constructors that fold constants."""

from __future__ import annotations

from dataclasses import field
from enum import Enum, auto
from typing import cast

from bgc import ir
from bgc.diagnostics import Span
from bgc.frontend.sema import cpp
from bgc.frontend.sema.entities import Bits, Function
from bgc.frontend.syntax import tree
from bgc.ir import evaluate
from bgc.records import record


class Category(Enum):
    LVALUE = auto()
    XVALUE = auto()
    PRVALUE = auto()


@record(eq=False, slots=True)
class Value:
    """An object at `place`, a scalar in `known`, or both; neither for void.

    A prvalue of class type has been built in a temporary, which `place` names.
    """

    type: cpp.Type
    span: Span
    category: Category
    place: ir.Place | None = None
    known: ir.Expr | None = None
    bits: Bits | None = None
    null_constant: bool = False
    # A call gave it, and is not declared with a `*`. bgc's iterators are such pointers.
    may_be_iterator: bool = False

    @property
    def is_lvalue(self) -> bool:
        return self.category is Category.LVALUE

    @property
    def location(self) -> ir.Place:
        assert self.place is not None
        return self.place


@record(eq=False, slots=True)
class FunctionSet:
    """A function's name, before its use picks one overload."""

    span: Span
    identifier: str
    functions: list[Function]
    template_arguments: list[tree.TypeExpr | tree.Expr] | None = None
    receiver: Value | None = None
    qualified: bool = False


@record(eq=False, slots=True)
class BracedList:
    span: Span
    items: list[Argument]
    designators: list[str] | None = None
    parenthesized: bool = False  # `T({a, b})` gives a constructor one argument, unlike `T{a, b}`.


Operand = Value | FunctionSet | BracedList


@record(eq=False, slots=True)
class Argument:
    """An operand whose effects are held back until it is known what it converts to."""

    operand: Operand
    effects: list[ir.Stmt] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return self.operand.span

    @property
    def type(self) -> cpp.Type | None:
        return self.operand.type if isinstance(self.operand, Value) else None


# What initialises an object.
# None leaves a plain object unset; an empty list, as in `T()`, zeroes it.
Arguments = list[Argument] | None


def scalar(type_: cpp.Type, value: ir.Expr) -> Value:
    return Value(type_, value.span, Category.PRVALUE, known=value)


def lvalue(type_: cpp.Type, place: ir.Place) -> Value:
    return Value(type_, place.span, Category.LVALUE, place)


def nothing(span: Span) -> Value:
    return Value(cpp.VOID, span, Category.PRVALUE)


def number(type_: cpp.Type, value: int | float, span: Span) -> Value:
    return scalar(type_, const(cpp.lower(type_), value, span))


def referent(type_: cpp.Reference, pointer: ir.Expr, span: Span) -> Value:
    """What a call or cast of reference type gives."""
    category = Category.XVALUE if type_.rvalue else Category.LVALUE
    return Value(type_.target, span, category, deref(pointer, span))


def moved(value: Value) -> Value:
    return Value(value.type, value.span, Category.XVALUE, value.place, value.known, value.bits)


def const(type_: ir.Type, value: int | float, span: Span) -> ir.Const:
    return ir.Const(type_, span, evaluate.fit(value, type_))


def var(variable: ir.Variable, span: Span) -> ir.Var:
    return ir.Var(variable.type, span, variable)


def load(place: ir.Place) -> ir.Load:
    return ir.Load(place.type, place.span, place)


def read(variable: ir.Variable, span: Span) -> ir.Load:
    return load(var(variable, span))


def deref(pointer: ir.Expr, span: Span) -> ir.Place:
    assert isinstance(pointer.type, ir.PointerType)
    if isinstance(pointer, ir.Address):
        return pointer.place
    return ir.Deref(pointer.type.pointee, span, pointer)


def address(place: ir.Place, span: Span) -> ir.Expr:
    if isinstance(place, ir.Deref):
        return place.pointer
    return ir.Address(ir.PointerType(place.type), span, place)


def member(place: ir.Place, field_: ir.StructField, span: Span) -> ir.Member:
    return ir.Member(field_.type, span, place, field_)


def element(place: ir.Place, index: ir.Expr, span: Span) -> ir.Element:
    assert isinstance(place.type, ir.ArrayType)
    return ir.Element(place.type.element, span, place, index)


def offset(pointer: ir.Expr, index: ir.Expr, span: Span) -> ir.Expr:
    if isinstance(index, ir.Const) and index.value == 0:
        return pointer
    return ir.Offset(pointer.type, span, pointer, index)


def shifted(pointer: ir.Expr, distance: int, to: ir.Type) -> ir.Expr:
    """A pointer of type `to`, `distance` bytes further on."""
    if distance:
        span = pointer.span
        pointer = offset(convert(pointer, ir.VOID_POINTER), const(ir.I32, distance, span), span)
    return convert(pointer, to)


def reinterpret(place: ir.Place, type_: ir.Type, span: Span) -> ir.Place:
    return deref(convert(address(place, span), ir.PointerType(type_)), span)


def convert(value: ir.Expr, to: ir.Type) -> ir.Expr:
    """Any scalar to any other, in the steps that the IR allows."""
    source, span = value.type, value.span
    if source == to:
        return value
    if to == ir.BOOL:
        if isinstance(source, ir.IntType) and source.bits < 32:
            value = convert(value, ir.I32)
        return binary("!=", value, const(value.type, 0, span), span)
    pointers = isinstance(source, ir.PointerType), isinstance(to, ir.PointerType)
    if pointers[0] != pointers[1] and ir.U64 not in (source, to):
        return convert(convert(value, ir.U64), to)
    if isinstance(source, ir.FloatType) and isinstance(to, ir.IntType) and to.bits < 32:
        return convert(convert(value, ir.IntType(32, to.signed)), to)
    if isinstance(value, ir.Const):
        return ir.Const(to, span, evaluate.evaluate_convert(value.value, to))
    return ir.Convert(to, span, value)


def unary(op: str, operand: ir.Expr, span: Span) -> ir.Expr:
    if isinstance(operand, ir.Const):
        folded = evaluate.evaluate_unary(op, operand.value, operand.type)
        return ir.Const(operand.type, span, folded)
    return ir.Unary(operand.type, span, cast(ir.UnaryOp, op), operand)


def binary(op: str, left: ir.Expr, right: ir.Expr, span: Span) -> ir.Expr:
    type_ = ir.BOOL if op in evaluate.COMPARISONS else left.type
    if isinstance(left, ir.Const):
        if op in ("&&", "||"):
            return right if bool(left.value) == (op == "&&") else left
        if isinstance(right, ir.Const):
            folded = evaluate.evaluate_binary(op, left.value, right.value, left.type)
            if folded is not None:
                return ir.Const(type_, span, folded)
    return ir.Binary(type_, span, cast(ir.BinaryOp, op), left, right)


def select(condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr, span: Span) -> ir.Expr:
    if isinstance(condition, ir.Const):
        return then if condition.value else otherwise
    return ir.Select(then.type, span, condition, then, otherwise)


def branch(
    condition: ir.Expr, then: list[ir.Stmt], otherwise: list[ir.Stmt] | None = None
) -> ir.If:
    return ir.If(condition.span, condition, tuple(then), tuple(otherwise or ()))
