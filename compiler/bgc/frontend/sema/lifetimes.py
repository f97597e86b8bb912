"""Running destructors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Span
from bgc.frontend.sema import calls, classes, cpp, functions, jumps, values
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context
from bgc.frontend.sema.entities import Special
from bgc.frontend.sema.values import Argument, Value


def destruction(cx: Context, type_: cpp.Type, place: ir.Place) -> ir.Stmt | None:
    """The one statement that destroys a whole object, if it needs any."""
    if classes.is_trivial(type_, Special.DESTROY):
        return None
    span = place.span
    if isinstance(type_, cpp.Array):
        assert isinstance(type_.count, int)
        first = values.element(place, values.const(ir.I32, 0, span), span)
        count = values.const(ir.U64, type_.count, span)
        return run_destruction(cx, type_.element, values.address(first, span), count)
    assert isinstance(type_, cpp.Class) and type_.info.destructor is not None
    function = functions.callee(cx, type_.info.destructor, span)
    return ir.Call(span, None, function, (values.address(place, span),))


def run_destruction(cx: Context, element: cpp.Type, first: ir.Expr, count: ir.Expr) -> ir.Stmt:
    """`destroy_run` as one call, which may stand at every way out of a scope."""
    span, key = first.span, (cpp.unqualified(element), cx.builder.side)
    if key not in cx.unit.array_destructors:
        inner = cx.unit.context(cx.scope, cx.builder.side)
        array, length = ir.Variable("array", first.type, span), ir.Variable("count", ir.U64, span)
        destroy_run(inner, element, values.read(array, span), values.read(length, span), span)
        name, body = f"destroy {cpp.spell(cpp.Array(key[0], None))}", inner.builder.statements
        function = ir.Function(name, key[1], (array, length), ir.VOID, span, tuple(body))
        cx.unit.array_destructors[key] = function
    return ir.Call(span, None, cx.unit.array_destructors[key], (first, count))


def destroy_run(cx: Context, type_: cpp.Type, first: ir.Expr, count: ir.Expr, span: Span) -> None:
    """Destroys `count` objects, the last first."""
    one = values.const(ir.U64, 1, span)
    with counting(cx, one, values.binary("+", count, one, span), span) as step:
        last = values.offset(first, values.binary("-", count, step, span), span)
        if statement := destruction(cx, type_, values.deref(last, span)):
            cx.builder.emit(statement)


def destroy(cx: Context, value: Value) -> None:
    """Destroys an object through a pointer, so a virtual destructor is dispatched."""
    if isinstance(value.type, cpp.Class) and not classes.is_trivial(value.type, Special.DESTROY):
        assert value.type.info.destructor is not None
        calls.invoke(cx, value.type.info.destructor, [Argument(value)], value.span)


def register(cx: Context, type_: cpp.Type, place: ir.Var, temporary: bool = False) -> None:
    if statement := destruction(cx, type_, place):
        if temporary:
            cx.builder.add_temporary(statement, place.variable)
        else:
            cx.builder.cleanups.append(Cleanup(statement, place.variable))


def held_by(holder: ir.Variable | None, effects: Sequence[ir.Stmt]) -> set[ir.Variable | None]:
    """An object, and those that its first value refers to: they live as long as it does."""
    held = {holder}
    for each in reversed(effects):
        if isinstance(each, ir.Store) and (root := root_variable(each.place)) and root in held:
            value = each.value
            while isinstance(value, ir.Convert):
                value = value.operand
            if isinstance(value, ir.Address):
                held.add(root_variable(value.place))
    return held


def extend(cx: Context, holder: ir.Variable | None, effects: Sequence[ir.Stmt]) -> None:
    """Keeps what an object holds to the end of the scope. Its `effects` have been emitted."""
    if any(each.birth for each in cx.builder.cleanups):
        cx.builder.keep_temporaries(0, held_by(holder, effects))


def forget(cx: Context, variable: ir.Variable, effects: list[ir.Stmt]) -> list[ir.Stmt]:
    """The effects that build a temporary, now that something else is to destroy it."""
    cleanups = cx.builder.cleanups
    births = {each.birth for each in cleanups if each.birth and each.variable is variable}
    cleanups[:] = [each for each in cleanups if each.variable is not variable]
    return [each for each in effects if jumps.marked(each) not in births]


@contextmanager
def counting(cx: Context, start: ir.Expr, stop: ir.Expr, span: Span) -> Iterator[ir.Expr]:
    """Runs what is emitted inside once for each index."""
    stop = cx.builder.spill(stop)
    counter = cx.builder.declare(start.type, span, start)
    index = values.load(counter)
    with cx.builder.capture() as body, cx.builder.lifetime():
        yield index
    step = ir.Store(
        span, counter, values.binary("+", index, values.const(start.type, 1, span), span)
    )
    condition = values.binary("<", index, stop, span)
    cx.builder.emit(ir.Loop(span, ir.Label(), condition, tuple(body), (step,)))
