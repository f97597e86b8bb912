"""Expressions whose value must be known when compiling."""

from __future__ import annotations

from collections.abc import Sequence

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import conversions, cpp, expressions, interpreter
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Constant, Entity
from bgc.frontend.syntax import tree
from bgc.ir.evaluate import Number


def attempt(cx: Context, effects: Sequence[ir.Stmt], value: ir.Expr) -> Number | None:
    if isinstance(value, ir.Const) and not effects:
        return value.value
    return interpreter.evaluate(cx.unit, effects, value)


def require(
    cx: Context, effects: Sequence[ir.Stmt], value: ir.Expr, what: str, hint: str = ""
) -> Number:
    number = attempt(cx, effects, value)
    if number is None:
        hint = (
            hint or "use only literals, `const` integers, and `constexpr` variables and functions"
        )
        raise error(codes.NOT_CONSTANT, value.span, f"{what} must be known when compiling", hint)
    return number


def _analysed(cx: Context, node: tree.Expr) -> tuple[list[ir.Stmt], cpp.Type, ir.Expr]:
    inner = cx.unevaluated()
    value = conversions.as_builtin(inner, expressions.value(inner, node))
    result = conversions.read(inner, value)
    return inner.builder.statements, cpp.decayed(value.type), result


def is_constant(cx: Context, node: tree.Expr) -> bool:
    effects, _, value = _analysed(cx, node)
    return attempt(cx, effects, value) is not None


def typed(cx: Context, node: tree.Expr, what: str, hint: str = "") -> Constant:
    effects, type_, value = _analysed(cx, node)
    return Constant(type_, require(cx, effects, value, what, hint))


def as_integer(constant: Entity, span: Span, what: str = "this") -> int:
    if not isinstance(constant, Constant) or not isinstance(constant.value, int):
        raise error(
            codes.TYPE_MISMATCH, span, f"{what} must be an integer", "convert it with `(int)`"
        )
    return constant.value


def integer(cx: Context, node: tree.Expr, what: str, hint: str = "") -> int:
    return as_integer(typed(cx, node, what, hint), node.span, what)


def truth(cx: Context, node: tree.Expr, what: str) -> bool:
    return bool(typed(cx, node, what).value)
