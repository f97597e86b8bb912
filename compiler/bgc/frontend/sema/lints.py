"""Warnings for valid code that is almost surely a mistake."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import cpp, literals
from bgc.frontend.sema.context import Context
from bgc.frontend.sema.entities import Function
from bgc.frontend.sema.values import Argument, FunctionSet, Operand
from bgc.frontend.syntax import tree
from bgc.printf import conversions

# Where each function takes its format.
_FORMATS = {"printf": 0, "fprintf": 1, "sprintf": 1, "snprintf": 2}


def _warn(cx: Context, span: Span, message: str, hint: str) -> None:
    """Macros do such things on purpose."""
    if span.spelling is None:
        cx.unit.report(codes.SUSPICIOUS_CODE.warning(span, message, hint))


def discarded(cx: Context, node: tree.Expr, result: Operand) -> None:
    if isinstance(result, FunctionSet):
        name = result.identifier
        _warn(cx, node.span, f"'{name}' is named here, but not called", f"write `{name}()`")
    elif isinstance(node, tree.Binary) and node.op == "==":
        _warn(cx, node.span, "this comparison's result is not used", "assign with a single `=`")


def comma(cx: Context, node: tree.Binary) -> None:
    if isinstance(node.left, tree.NumberLiteral | tree.NameExpr):
        message = f"this `,` throws '{node.left.span.text}' away, and gives only its right side"
        hint = "for sizes write `dim3 size(a, b)`, and for indices `m[row][column]`"
        _warn(cx, node.span, message, hint)


def condition(cx: Context, node: tree.Expr) -> None:
    if (
        isinstance(node, tree.Binary)
        and node.op == "="
        and isinstance(node.right, tree.NumberLiteral)
    ):
        _warn(cx, node.span, "this condition assigns, and does not compare", "write `==`")


def branch(cx: Context, node: tree.If) -> None:
    if node.otherwise is None and node.then.span.text == ";":
        message = "this `;` ends the `if`, so what follows always runs"
        _warn(cx, node.then.span, message, "remove the `;`")


def returned(cx: Context, value: ir.Expr | None, span: Span) -> None:
    variable = root_variable(value.place) if isinstance(value, ir.Address) else None
    if variable is not None and variable.space is ir.Space.LOCAL and variable.name:
        message = f"'{variable.name}' is gone when this returns, and so is what its address names"
        _warn(cx, span, message, "have the caller pass the memory in")


def call(cx: Context, function: Function, arguments: list[Argument], span: Span) -> None:
    if not function.library or span.file.library:
        return
    if function.identifier in ("ceil", "ceilf") and len(arguments) == 1:
        _rounded_up(cx, arguments[0])
    elif (position := _FORMATS.get(function.identifier)) is not None:
        _format(cx, arguments, position, span)


def _rounded_up(cx: Context, number: Argument) -> None:
    """With a `+`, it is likely `(n + d - 1) / d`, which needs no `ceil` but is right."""
    divides = set(number.span.text) & set("/+[") == {"/"}
    if divides and number.type and cpp.is_integral(number.type):
        message = "this divides integers, so it has rounded down before `ceil` sees it"
        hint = "to round `n / d` up, write `(n + d - 1) / d`"
        cx.unit.report(codes.SUSPICIOUS_CODE.warning(number.span, message, hint))


def _format(cx: Context, arguments: list[Argument], position: int, span: Span) -> None:
    text = literals.string_bytes(arguments[position].operand) or b""
    given = dict(enumerate(arguments[position + 1 :]))
    for conversion in conversions(text):
        written = conversion.written
        if not cx.builder.on_host and not conversion.is_known_to_kernels:
            message = (
                f"a kernel's printf does not know `{written}`, and on a GPU it may print rubbish"
            )
            hint = "it has no `%1$d`, and only the sizes `h`, `l` and `ll`: `%llu` for a `size_t`"
            cx.unit.report(codes.BAD_FORMAT.warning(span, message, hint))
            return
        for index, letter in conversion.takes:
            if (argument := given.get(index)) is None:
                message = f"the format's `{written}` has no argument"
                cx.unit.report(codes.BAD_FORMAT.warning(span, message, "add one"))
                return
            type_ = cpp.decayed(argument.type or cpp.VOID_POINTER)
            is_wrong = (letter in "aAeEfFgG") != cpp.is_floating(type_) or (
                letter == "s" and not isinstance(type_, cpp.Pointer)
            )
            if is_wrong and cpp.is_scalar(type_):
                message = f"`{written}` cannot print {cpp.quote(type_)}"
                hint = f"use `{_conversion_for(type_)}`, or cast the value"
                cx.unit.report(codes.BAD_FORMAT.warning(argument.span, message, hint))


def _conversion_for(type_: cpp.Type) -> str:
    if isinstance(type_, cpp.Pointer):
        return "%p"
    return "%f" if cpp.is_floating(type_) else "%lld" if cpp.lower(type_).size == 8 else "%d"
