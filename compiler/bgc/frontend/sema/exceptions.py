"""`throw` and `catch`, as a flag that is tested after each call."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Iterator

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    allocation,
    calls,
    classes,
    constants,
    conversions,
    cpp,
    expressions,
    initialization,
    jumps,
    literals,
    lookup,
    ranking,
    reuse,
    statements,
    typenames,
    values,
    variables,
)
from bgc.frontend.sema.builder import FLYING, Cleanup, Exit
from bgc.frontend.sema.context import HANDLED, IN_FLIGHT, Context, Rejected, Unit, unsupported
from bgc.frontend.sema.entities import ClassInfo, Function, Overloads, TypeName
from bgc.frontend.sema.values import Argument, FunctionSet, Value
from bgc.frontend.syntax import tree

_TEXT = cpp.Pointer(cpp.qualified(cpp.CHAR, cpp.CONST))
# The library's code is kept from one compile to the next, and so is what it throws: for each
# class's name, its kind and the offset of each class that catches it.
_thrown_by_library: dict[str, tuple[int, dict[str, int]]] = {}
_library_kinds = itertools.count(-1, -1)


class NeedsUnwinding(Exception):
    """A `try` was met where only kernels are wanted."""


def _set(cx: Context, variable: ir.Variable, value: ir.Expr | int, span: Span) -> None:
    stored = values.const(variable.type, value, span) if isinstance(value, int) else value
    cx.builder.emit(ir.Store(span, values.var(variable, span), stored))


def _copies(to: Iterable[ir.Variable], from_: Iterable[ir.Variable], span: Span) -> list[ir.Stmt]:
    pairs = zip(to, from_, strict=True)
    return [ir.Store(span, values.var(new, span), values.read(old, span)) for new, old in pairs]


def _saved(cx: Context, variables: Iterable[ir.Variable], span: Span) -> list[ir.Variable]:
    return [cx.builder.declare(v.type, span, values.read(v, span)).variable for v in variables]


def _on_device(cx: Context, span: Span, what: str) -> None:
    if not span.file.library:
        message = f"device code cannot use '{what}'"
        hint = "report errors through a result, or with `assert`"
        cx.builder.side_errors.append(codes.HOST_ONLY.error(span, message, hint))


def unwinds(cx: Context) -> bool:
    builder = cx.builder
    if not (cx.unit.unwinds and builder.on_host and builder.handlers):
        return False
    return not (builder.function and reuse.is_math(builder.function))


def propagate(cx: Context, span: Span) -> None:
    """Follows a call."""
    if unwinds(cx):
        with cx.builder.capture() as body:
            cx.builder.leave_for_handler(span)
        cx.builder.emit(values.branch(values.read(FLYING, span), body))


def throw(cx: Context, node: tree.Throw) -> Value:
    if not cx.builder.on_host:
        _on_device(cx, node.span, "throw")
        cx.builder.emit(ir.Perform(node.span, None, ir.BUILTINS["trap"], ()))
    elif node.operand is not None:
        thrown = expressions.argument(cx, node.operand)
        _raise(cx, cpp.decayed(expressions.as_value(cx, thrown.operand).type), [thrown], node.span)
    elif unwinds(cx):
        _rethrow(cx, node.span)
    else:
        cx.builder.emit(ir.Perform(node.span, None, ir.BUILTINS["trap"], ()))
    return values.nothing(node.span)


def _rethrow(cx: Context, span: Span) -> None:
    with cx.builder.capture() as body:
        cx.builder.emit(*_copies(IN_FLIGHT, HANDLED, span))
        _set(cx, FLYING, True, span)
        cx.builder.leave_for_handler(span)
    is_handling = values.convert(values.read(HANDLED.value, span), ir.BOOL)
    cx.builder.emit(
        values.branch(is_handling, body), ir.Perform(span, None, ir.BUILTINS["trap"], ())
    )


def throw_if(cx: Context, condition: ir.Expr, standard_class: str, span: Span) -> None:
    """For what the language itself throws, whose `what()` is its name."""
    thrown = lookup.library_entity(cx.unit, "std", standard_class)
    with cx.builder.capture() as failure:
        if unwinds(cx) and isinstance(thrown, TypeName):
            _raise(cx, thrown.type, [], span)
        else:
            name = literals.string(cx, f"std::{standard_class}".encode(), span)
            _terminate(cx, name, name, span)
    cx.builder.emit(values.branch(condition, failure))


def _terminate(cx: Context, name: Value, what: Value, span: Span) -> None:
    _end_with(cx, "__bgc_terminate", [name, what], span)


def _end_with(cx: Context, function: str, arguments: list[Value], span: Span) -> None:
    if unwinds(cx):
        _set(cx, FLYING, False, span)  # Or the function would leave after its own first call.
    with cx.builder.capture() as effects:
        calls.library_call(cx, function, arguments, span)
    cx.builder.emit(effects[0], ir.Perform(span, None, ir.BUILTINS["trap"], ()))


def _raise(cx: Context, type_: cpp.Type, arguments: list[Argument], span: Span) -> None:
    memory = allocation.malloc(cx, typenames.size_of(type_, span), span)
    place = values.deref(values.convert(memory, ir.PointerType(cpp.lower(type_))), span)
    initialization.initialize(cx, place, type_, arguments, span)
    name = literals.string(cx, cpp.spell(type_).encode(), span)
    what = _message(cx, values.lvalue(type_, place))
    if not unwinds(cx):
        _terminate(cx, name, what, span)
        return
    _set(cx, IN_FLIGHT.kind, _kind(cx.unit, type_, span), span)
    _set(cx, IN_FLIGHT.value, memory, span)
    _set(cx, IN_FLIGHT.name, conversions.read(cx, name), span)
    _set(cx, IN_FLIGHT.what, conversions.scalar(cx, what, _TEXT), span)
    _set(cx, FLYING, True, span)
    cx.builder.leave_for_handler(span)


def _kind(unit: Unit, type_: cpp.Type, span: Span) -> int:
    if not (span.file.library and isinstance(type_, cpp.Class) and type_.info.span.file.library):
        return unit.thrown.setdefault(type_, len(unit.thrown))
    entry = next(_library_kinds), _lineage(type_.info)
    return _thrown_by_library.setdefault(type_.info.name, entry)[0]


def _lineage(info: ClassInfo) -> dict[str, int]:
    offsets = {info.name: 0}
    for base in info.bases:
        start = classes.offset_along([base])
        offsets |= {name: start + offset for name, offset in _lineage(base.info).items()}
    return offsets


def _message(cx: Context, thrown: Value) -> Value:
    base = lookup.library_entity(cx.unit, "std", "exception")
    if isinstance(base, TypeName) and classes.base_path(thrown.type, base.type) is not None:
        assert isinstance(thrown.type, cpp.Class)
        # The user's override may be private. The library's code is kept best with direct calls.
        is_direct = thrown.type.info.span.file.library
        thrown = thrown if is_direct else classes.as_base(thrown, base.type)
        assert isinstance(thrown.type, cpp.Class)
        what = lookup.in_scope(cx.unit, thrown.type.info.scope, "what")
        if isinstance(what, Overloads):
            callee = FunctionSet(thrown.span, "what", what.functions, None, thrown, is_direct)
            return calls.by_name(cx, callee, [], thrown.span)
    return values.number(cpp.NULL_POINTER, 0, thrown.span)


def try_statement(cx: Context, node: tree.Try) -> None:
    builder, span = cx.builder, node.span
    if not builder.on_host:
        _on_device(cx, span, "try")
        statements.compound(cx, node.body)
        return
    if not cx.unit.unwinds:
        raise NeedsUnwinding
    landing, done = ir.Label("throw"), ir.Label("try")
    passing = _saved(cx, IN_FLIGHT, span)  # This may be a destructor that an exception has run.
    builder.handlers.append(Exit(landing, len(builder.cleanups)))
    try:
        with builder.capture() as attempt:
            statements.compound(cx, node.body)
    finally:
        builder.handlers.pop()
    with builder.capture() as whole:
        builder.emit(ir.Block(span, landing, (*attempt, ir.Break(span, done))))
        for handler in node.handlers:
            _handler(cx.nested(), handler, done, passing)
        cx.builder.leave_for_handler(span)
    builder.emit(*jumps.block(done, whole, span))


def _handler(
    cx: Context, handler: tree.Handler, done: ir.Label, passing: list[ir.Variable]
) -> None:
    span, parameter = handler.span, handler.parameter
    matches: ir.Expr = values.const(ir.BOOL, True, span)
    if parameter is not None:
        declared = typenames.resolve(cx, parameter.type)
        type_ = cpp.unqualified(cpp.without_reference(declared))
        matcher = ir.Function(
            f"catch {cpp.spell(type_)}", ir.Side.HOST, (), ir.VOID_POINTER, span, ()
        )
        found = cx.builder.result(ir.VOID_POINTER, span)
        assert found is not None
        cx.builder.emit(ir.Call(span, found, cx.unit.matchers.setdefault(type_, matcher), ()))
        matches = values.convert(values.read(found, span), ir.BOOL)
    with cx.builder.capture() as body:
        with cx.builder.lifetime():
            outer = _saved(cx, HANDLED, span)
            cx.builder.cleanups += map(Cleanup, _copies(HANDLED, outer, span), outer)
            cx.builder.emit(*_copies(HANDLED, IN_FLIGHT, span), *_copies(IN_FLIGHT, passing, span))
            _set(cx, FLYING, False, span)
            if parameter is not None and parameter.name and found is not None:
                pointer = values.convert(values.read(found, span), ir.PointerType(cpp.lower(type_)))
                caught = Argument(values.lvalue(type_, values.deref(pointer, span)))
                variables.local_from(cx, parameter.name, declared, [caught], parameter.span)
            statements.compound(cx, handler.body)
        cx.builder.emit(ir.Break(span, done))
    cx.builder.emit(values.branch(matches, body))


def is_noexcept(cx: Context, function: Function, written: tree.FunctionOf) -> bool | None:
    """None if bgc cannot work out its condition."""
    if written.noexcept is None:
        return function.is_destructor
    if isinstance(written.noexcept, bool):
        return written.noexcept
    try:
        return constants.truth(cx, cx.parse(written.noexcept), "the condition of 'noexcept'")
    except Rejected:
        return None


def on_leaving(cx: Context, function: Function, written: tree.FunctionOf) -> list[ir.Stmt]:
    """What happens to an exception that leaves this function, if its caller is not to see it."""
    if function.library or not unwinds(cx):
        return []
    span, noexcept = function.span, is_noexcept(cx, function, written)
    with cx.builder.capture() as body:
        if noexcept:
            cx.builder.handlers[0].depth = sys.maxsize  # As under g++, its locals stay as they are.
            uncaught(cx, span)
        elif noexcept is None:
            _refuse(cx, "an exception from a function with this 'noexcept' condition", span)
        elif function.is_destructor:
            _refuse(cx, "an exception that leaves a destructor", span)
    return body


def _refuse(cx: Context, what: str, span: Span) -> None:
    message = literals.string(cx, f"bgc does not support {what}".encode(), span)
    _end_with(cx, "__bgc_unsupported_call", [message], span)


def uncaught(cx: Context, span: Span) -> None:
    """Ends the program for the exception that is in flight."""
    name, what = (
        values.scalar(_TEXT, values.read(each, span)) for each in (IN_FLIGHT.name, IN_FLIGHT.what)
    )
    _terminate(cx, name, what, span)


def finish(unit: Unit) -> None:
    """Writes each handler's test, now that every thrown type is known."""
    span = NOWHERE
    kind, whole = values.read(IN_FLIGHT.kind, span), values.read(IN_FLIGHT.value, span)
    for caught, matcher in unit.matchers.items():
        body: list[ir.Stmt] = []
        for number, offset in _caught_as(unit, caught):
            test = values.binary("==", kind, values.const(ir.I32, number, span), span)
            base = values.shifted(whole, offset, ir.VOID_POINTER)
            body.append(values.branch(test, [ir.Return(span, base)]))
        matcher.body = (*body, ir.Return(span, values.const(ir.VOID_POINTER, 0, span)))


def _caught_as(unit: Unit, caught: cpp.Type) -> Iterator[tuple[int, int]]:
    """Each kind that a handler takes, and where in the exception its own type lies."""
    for thrown, number in unit.thrown.items():
        if (path := [] if thrown == caught else classes.base_path(thrown, caught)) is not None:
            yield number, classes.offset_along(path)
        elif isinstance(caught, cpp.Pointer) and _takes_pointer(unit, caught, thrown):
            yield number, 0
    if isinstance(caught, cpp.Class) and caught.info.span.file.library:
        for number, offsets in list(_thrown_by_library.values()):
            if caught.info.name in offsets:
                yield number, offsets[caught.info.name]


def _takes_pointer(unit: Unit, caught: cpp.Pointer, thrown: cpp.Type) -> bool:
    if not isinstance(thrown, cpp.Pointer):
        return thrown == cpp.NULL_POINTER
    if ranking.pointer_rank(thrown.target, caught.target) is None:
        return False
    if classes.offset_along(classes.base_path(thrown.target, caught.target) or []):
        what = f"catching {cpp.quote(thrown)} as {cpp.quote(caught)}, which is not its first base"
        refusal = unsupported(unit.matchers[caught].span, what, "throw the object itself")
        unit.report(*refusal.diagnostics)
    return True
