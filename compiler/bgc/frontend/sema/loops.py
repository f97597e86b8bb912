"""`for`, `while` and `do`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bgc import ir
from bgc.analysis.jumps import jumps_to
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    calls,
    constants,
    conversions,
    cpp,
    expressions,
    initialization,
    jumps,
    lookup,
    operators,
    overloads,
    statements,
    typenames,
    values,
    variables,
)
from bgc.frontend.sema.builder import Exit
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Overloads
from bgc.frontend.sema.values import Argument, BracedList, FunctionSet, Value
from bgc.frontend.syntax import tree


@contextmanager
def _inside(cx: Context, label: ir.Label) -> Iterator[None]:
    target = Exit(label, len(cx.builder.cleanups))
    cx.builder.breaks.append(target)
    cx.builder.continues.append(target)
    try:
        yield
    finally:
        cx.builder.breaks.pop()
        cx.builder.continues.pop()


def _unroll(cx: Context, pragma: tree.Unroll | None) -> int | None:
    if pragma is None or pragma.count is None:
        return 0 if pragma else None
    count = cx.parse(pragma.count)
    return (
        max(1, constants.integer(cx, count, "the count"))
        if constants.is_constant(cx, count)
        else None
    )


def _break_unless(cx: Context, test: ir.Expr) -> None:
    target = cx.builder.breaks[-1]
    with cx.builder.capture() as leaving:
        statements.leave(cx, target, ir.Break(test.span, target.label))
    cx.builder.emit(values.branch(values.unary("!", test, test.span), leaving))


def for_loop(cx: Context, node: tree.For) -> None:
    builder, label = cx.builder, ir.Label()
    always = values.const(ir.BOOL, True, node.span)
    with builder.lifetime():
        if node.init is not None:
            statements.run(cx, node.init)
        with _inside(cx, label), builder.capture() as body, builder.lifetime():
            inner = cx.nested()
            test = statements.condition(inner, node.condition) if node.condition else always
            if body:
                _break_unless(cx, test)
                test = always
            builder.emit(*statements.body(inner, node.body))
        with builder.capture() as step, statements.full_expression(cx):
            if node.step is not None:
                expressions.discard(cx, cx.parse(node.step))
        builder.emit(
            ir.Loop(node.span, label, test, tuple(body), tuple(step), _unroll(cx, node.unroll))
        )


def do_while(cx: Context, node: tree.DoWhile) -> None:
    builder, label = cx.builder, ir.Label()
    with _inside(cx, label):
        body = statements.body(cx, node.body)
        with builder.capture() as step:
            test = statements.condition(cx, node.condition)
            once = not step and isinstance(test, ir.Const) and not test.value
            _break_unless(cx, test)
    if once and not jumps_to(label, ir.Continue, tuple(body)):
        builder.emit(*jumps.block(label, body, node.span))
    else:
        always = values.const(ir.BOOL, True, node.span)
        builder.emit(
            ir.Loop(node.span, label, always, tuple(body), tuple(step), _unroll(cx, node.unroll))
        )


def range_for(cx: Context, node: tree.RangeFor) -> None:
    builder, label, span = cx.builder, ir.Label(), node.range.span
    with builder.lifetime():
        depth = len(builder.cleanups)
        whole = _range(cx, node.range)
        position, end = _bounds(cx, whole)
        builder.keep_temporaries(depth)
        with _inside(cx, label), builder.capture() as body, builder.lifetime():
            different = "<" if position.type == cpp.INT else "!="
            test = conversions.condition(
                cx, operators.combine(cx, different, Argument(position), Argument(end), span)
            )
            if body:
                _break_unless(cx, test)
                test = values.const(ir.BOOL, True, span)
            with builder.capture() as effects:
                current = Argument(_current(cx, whole, position), effects)
            variables.declare_with(cx, node.variable, node.variable.declarators[0], [current])
            builder.emit(*statements.body(cx, node.body))
        with builder.capture() as step, statements.full_expression(cx):
            if overloads.operator(cx, "++", [Argument(position)], span) is None:
                following = operators.builtin(
                    cx, "+", position, values.number(cpp.INT, 1, span), span
                )
                builder.emit(ir.Store(span, position.location, conversions.read(cx, following)))
        builder.emit(
            ir.Loop(node.span, label, test, tuple(body), tuple(step), _unroll(cx, node.unroll))
        )


def _range(cx: Context, node: tree.Expr) -> Value:
    operand = expressions.operand(cx, node)
    if isinstance(operand, BracedList) and operand.items:
        element = cpp.decayed(expressions.as_value(cx, operand.items[0].operand).type)
        listed = [Argument(operand)]
        type_ = aggregates.sized(cx, cpp.Array(element, None), listed)
        operand = initialization.temporary(cx, type_, listed, node.span)
    whole = expressions.as_value(cx, operand)
    if not isinstance(whole.type, cpp.Array | cpp.Class):
        message = f"cannot loop over {cpp.quote(whole.type)}: its length is not known"
        raise error(codes.INVALID_OPERANDS, node.span, message, "count with an index instead")
    typenames.require_complete(whole.type, node.span)
    return Value(whole.type, node.span, values.Category.LVALUE, cx.builder.pin(whole.location))


def _bounds(cx: Context, whole: Value) -> tuple[Value, Value]:
    """An array is walked by index, and a class by its iterators."""
    span = whole.span
    if isinstance(whole.type, cpp.Array):
        count = whole.type.count
        stop = (
            values.read(count, span)
            if isinstance(count, ir.Variable)
            else values.const(ir.I32, count or 0, span)
        )
        index = cx.builder.declare(ir.I32, span, values.const(ir.I32, 0, span))
        return values.lvalue(cpp.INT, index), values.scalar(cpp.INT, values.convert(stop, ir.I32))
    return _iterator(cx, whole, "begin", span), _iterator(cx, whole, "end", span)


def _iterator(cx: Context, whole: Value, name: str, span: Span) -> Value:
    assert isinstance(whole.type, cpp.Class)
    members = lookup.in_scope(cx.unit, whole.type.info.scope, name)
    with cx.builder.capture() as effects:
        if isinstance(members, Overloads):
            found = calls.by_name(
                cx, FunctionSet(span, name, members.functions, receiver=whole), [], span
            )
        else:
            found = calls.by_name(cx, FunctionSet(span, name, []), [Argument(whole)], span)
    entity = variables.local_from(
        cx.nested(), name, cpp.decayed(found.type), [Argument(found, effects)], span
    )
    return values.lvalue(entity.type, entity.place)


def _current(cx: Context, whole: Value, position: Value) -> Value:
    span = whole.span
    if not isinstance(whole.type, cpp.Array):
        overloaded = overloads.operator(cx, "*", [Argument(position)], span)
        return overloaded or operators.dereference(cx, position, span)
    if cpp.is_variable_length(whole.type):
        return operators.dereference(cx, operators.builtin(cx, "+", whole, position, span), span)
    return values.lvalue(
        whole.type.element, values.element(whole.location, values.load(position.location), span)
    )
