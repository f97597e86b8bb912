"""Assignment, increment and decrement."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    conversions,
    cpp,
    expressions,
    mismatches,
    operators,
    overloads,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.values import Argument, Value
from bgc.frontend.syntax import tree


def assign(cx: Context, node: tree.Binary, used: bool) -> Value:
    left, right = expressions.argument(cx, node.left), expressions.argument(cx, node.right)
    return apply(cx, node.op, left, right, node.span, used)


def apply(
    cx: Context, op: str, left: Argument, right: Argument, span: Span, used: bool = True
) -> Value:
    """As C++17 has it, the right side is evaluated first."""
    if overloaded := overloads.operator(cx, op, [left, right], span):
        return overloaded
    target = expressions.as_value(cx, left.operand)
    _require_writable(target)
    if isinstance(target.type, cpp.Class):
        typenames.require_complete(target.type, span)
        if op == "=":
            raise mismatches.mismatch(right.operand, target.type)
        given = mismatches.describe(right.operand)
        message = f"{cpp.quote(target.type)} has no '{op}' that takes {given}"
        hint = f"define `operator{op}`, or write `a = a {op[:-1]} b`"
        raise error(codes.INVALID_OPERANDS, span, message, hint)
    cx.builder.emit(*right.effects)
    if op == "=":
        source = values.scalar(target.type, conversions.scalar(cx, right.operand, target.type))
    else:
        source = conversions.as_builtin(cx, expressions.as_value(cx, right.operand))
    if left.effects:
        source = operators.settled(cx, source)
        cx.builder.emit(*left.effects)
    if used:
        target = replace(target, place=cx.builder.pin(target.location))
    if op == "=":
        result = conversions.read(cx, source)
    else:
        combined = operators.builtin(cx, op[:-1], conversions.as_builtin(cx, target), source, span)
        result = conversions.scalar(cx, combined, target.type)
    return _store_giving(cx, target, result, span, used)


def _store_giving(cx: Context, target: Value, result: ir.Expr, span: Span, used: bool) -> Value:
    """Gives the target. Reading that does not go back to memory."""
    remembered = used and target.bits is None and not isinstance(target.place, ir.Var)
    if remembered:
        result = cx.builder.spill(result)
    store(cx, target, result, span)
    return replace(target, span=span, known=result if remembered else None)


def store(cx: Context, target: Value, value: ir.Expr, span: Span) -> None:
    place, volatile = target.location, bool(target.type.cv & cpp.VOLATILE)
    if target.bits is not None:
        wide = ir.IntType(max(32, place.type.size * 8), False)
        mask = (1 << target.bits.width) - 1 << target.bits.shift
        shift = values.const(ir.U32, target.bits.shift, span)
        raised = values.binary("<<", values.convert(value, wide), shift, span)
        new = values.binary("&", raised, values.const(wide, mask, span), span)
        unit = values.convert(ir.Load(place.type, span, place, volatile), wide)
        kept = values.binary("&", unit, values.const(wide, ~mask, span), span)
        value = values.convert(values.binary("|", kept, new, span), place.type)
    cx.builder.emit(ir.Store(span, place, value, volatile))


def _require_writable(target: Value) -> None:
    what = f"'{target.span.text}'" if len(target.span.text) < 40 else "this"
    if isinstance(target.type, cpp.Array | cpp.Function):
        problem, hint = f"it is {cpp.quote(target.type)}", "assign to its elements one by one"
    elif target.type.cv & cpp.CONST:
        problem, hint = f"it is {cpp.quote(target.type)}", "remove `const` from its declaration"
    elif not target.is_lvalue and not isinstance(target.type, cpp.Class):
        problem, hint = (
            "it is a value, not a variable",
            "copy it to a variable, or compare with `==`",
        )
    else:
        return
    raise error(codes.NOT_ASSIGNABLE, target.span, f"cannot assign to {what}: {problem}", hint)


def increment(cx: Context, node: tree.Unary, used: bool) -> Value:
    span = node.span
    held = expressions.argument(cx, node.operand)
    operands = [held, Argument(values.number(cpp.INT, 0, span))] if node.postfix else [held]
    if overloaded := overloads.operator(cx, node.op, operands, span):
        return overloaded
    target = expressions.evaluated(cx, held)
    if target.may_be_iterator:  # `--v.end()` is valid where iterators are classes.
        target = values.lvalue(target.type, conversions.materialize(cx, target).location)
    _require_writable(target)
    old = target
    if used:
        old = target = replace(target, place=cx.builder.pin(target.location))
        if node.postfix:
            old = operators.settled(cx, target)
    stepped = operators.builtin(cx, node.op[0], old, values.number(cpp.INT, 1, span), span)
    result = conversions.scalar(cx, stepped, target.type)
    new = _store_giving(cx, target, result, span, used and not node.postfix)
    return old if node.postfix else new
