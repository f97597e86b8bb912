"""Short ways to make IR, for the lowering's own passes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.builtins import LOWERED
from bgc.ir.evaluate import COMPARISONS


def load(place: ir.Place) -> ir.Load:
    return ir.Load(place.type, place.span, place)


def var(variable: ir.Variable, span: Span) -> ir.Var:
    return ir.Var(variable.type, span, variable)


def read(variable: ir.Variable, span: Span) -> ir.Load:
    return load(var(variable, span))


def u32(value: int, span: Span) -> ir.Const:
    return ir.Const(ir.U32, span, value)


def convert(value: ir.Expr, type_: ir.Type) -> ir.Expr:
    if value.type == type_:
        return value
    if isinstance(value, ir.Const) and isinstance(type_, ir.IntType) and type(value.value) is int:
        return ir.Const(type_, value.span, type_.wrap(value.value))
    return ir.Convert(type_, value.span, value)


def binary(op: ir.BinaryOp, left: ir.Expr, right: ir.Expr | int) -> ir.Expr:
    if isinstance(right, int):
        right = ir.Const(ir.U32 if op in ("<<", ">>") else left.type, left.span, right)
    return ir.Binary(ir.BOOL if op in COMPARISONS else left.type, left.span, op, left, right)


def intrinsic(name: str, span: Span, *arguments: ir.Expr) -> ir.Expr:
    builtin = LOWERED.get(name) or ir.BUILTINS[name]
    _, result = builtin.signature([argument.type for argument in arguments])
    return ir.Intrinsic(result, span, builtin, arguments)


def perform(
    name: str, span: Span, *arguments: ir.Expr, result: ir.Variable | None = None
) -> ir.Perform:
    return ir.Perform(span, result, LOWERED[name], arguments)


def address(place: ir.Place) -> ir.Expr:
    if isinstance(place, ir.Deref):
        return place.pointer
    return ir.Address(ir.PointerType(place.type), place.span, place)


def element(pointer: ir.Expr, type_: ir.Type, index: ir.Expr) -> ir.Place:
    """`((T *)pointer)[index]`."""
    typed = convert(pointer, ir.PointerType(type_))
    return ir.Deref(type_, pointer.span, ir.Offset(typed.type, pointer.span, typed, index))


def declare(name: str, value: ir.Expr, into: list[ir.Stmt]) -> ir.Load:
    """Appends a new local that holds `value`, and gives a load of it."""
    variable = ir.Variable(name, value.type, value.span)
    into.append(ir.Declare(value.span, variable, value))
    return read(variable, value.span)


def increment(counter: ir.Load) -> ir.Stmt:
    return ir.Store(counter.span, counter.place, binary("+", counter, 1))


def repeat(count: ir.Expr, body: Callable[[ir.Expr], Iterable[ir.Stmt]]) -> list[ir.Stmt]:
    """`for (k = 0; k < count; k++) body(k)`."""
    statements: list[ir.Stmt] = []
    index = declare("k", ir.Const(count.type, count.span, 0), statements)
    condition = binary("<", index, count)
    loop = ir.Loop(count.span, ir.Label(), condition, tuple(body(index)), (increment(index),))
    return [*statements, loop]


def expand(body: ir.Body, change: Callable[[ir.Stmt], Iterable[ir.Stmt]]) -> ir.Body:
    """Replaces each statement, innermost first, by the statements that `change` gives."""
    return tuple(
        new
        for statement in body
        for new in change(walk.map_bodies(statement, lambda inner: expand(inner, change)))
    )


def map_functions(kernel: ir.Function, change: Callable[[ir.Function], ir.Function]) -> ir.Function:
    """Changes the kernel and all that it calls, callees first. There must be no recursion."""
    done: dict[ir.Function, ir.Function] = {}

    def retarget(statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Call):
            return [walk.replace(statement, function=visit(statement.function))]
        return [statement]

    def visit(function: ir.Function) -> ir.Function:
        if function not in done:
            done[function] = change(replace(function, body=expand(function.body or (), retarget)))
        return done[function]

    return visit(kernel)


def rewrite_functions(kernel: ir.Function, change: Callable[[Any], Any]) -> ir.Function:
    """Changes each expression and place, children first, in the kernel and all that it calls."""

    def rewrite(function: ir.Function) -> ir.Function:
        return replace(function, body=tuple(walk.rewrite(s, change) for s in function.body or ()))

    return map_functions(kernel, rewrite)


def called_in(body: ir.Body) -> list[ir.Function]:
    return [each.function for each in walk.statements(body) if isinstance(each, ir.Call)]


def called_functions(kernel: ir.Function) -> list[ir.Function]:
    """The kernel and all that it calls, callees first."""
    found: dict[ir.Function, None] = {}

    def visit(function: ir.Function) -> None:
        for statement in walk.statements(function.body or ()):
            if isinstance(statement, ir.Call) and statement.function not in found:
                visit(statement.function)
        found[function] = None

    visit(kernel)
    return list(found)
