"""`new`, `delete` and variable-length arrays."""

from __future__ import annotations

from contextlib import nullcontext

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    calls,
    classes,
    conditionals,
    conversions,
    cpp,
    exceptions,
    expressions,
    initialization,
    lifetimes,
    lookup,
    overloads,
    typenames,
    values,
    virtuals,
)
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Overloads, Special
from bgc.frontend.sema.values import Argument, Arguments, BracedList, FunctionSet, Value
from bgc.frontend.syntax import tree

_LENGTH_POINTER = ir.PointerType(ir.U64)


def _cookie(element: cpp.Type) -> int:
    """An array whose elements have destructors keeps its length this many bytes before them."""
    return 0 if classes.is_trivial(element, Special.DESTROY) else max(8, cpp.lower(element).align)


def malloc(cx: Context, size: ir.Expr, span: Span) -> ir.Expr:
    memory = calls.library_call(cx, "malloc", [values.scalar(cpp.SIZE, size)], span)
    return cx.builder.spill(conversions.read(cx, memory))


def _users_operator(
    cx: Context, word: str, type_: cpp.Type, rooted: bool, span: Span
) -> FunctionSet | None:
    """The class's own `operator new` or the like, or else the program's global one."""
    name, inner = f"operator {word}", cpp.innermost(type_)
    found = None
    if isinstance(inner, cpp.Class) and not rooted:
        found = lookup.in_scope(cx.unit, inner.info.scope, name)
    if found is None and cx.builder.on_host and not span.file.library:
        names = cx.unit.globals.names
        found = names.get(name) or names.get(name.removesuffix("[]"))
    if not isinstance(found, Overloads):
        return None
    return FunctionSet(span, name, found.functions, qualified=True)


def _free(
    cx: Context, pointer: ir.Expr, size: ir.Expr, own: FunctionSet | None, span: Span
) -> None:
    memory = values.scalar(cpp.VOID_POINTER, values.convert(pointer, ir.VOID_POINTER))
    if own is None:
        calls.library_call(cx, "free", [memory], span)
        return
    given = [Argument(memory)]
    if not overloads.best(cx, own.functions, given):
        given.append(Argument(values.scalar(cpp.SIZE, size)))
    calls.by_name(cx, own, given, span)


def _is_null(pointer: ir.Expr, span: Span) -> ir.Expr:
    return values.binary("==", pointer, values.const(pointer.type, 0, span), span)


def _is_set(pointer: ir.Expr, span: Span) -> ir.Expr:
    return values.unary("!", _is_null(pointer, span), span)


def new(cx: Context, node: tree.New) -> Value:
    span, builder = node.span, cx.builder
    placement = [expressions.value(cx, each) for each in node.placement]
    depth = len(builder.cleanups)
    arguments = None if node.arguments is None else expressions.arguments(cx, node.arguments)
    temporaries = slice(depth, len(builder.cleanups))
    if node.braced:
        arguments = [Argument(BracedList(span, arguments or []))]
    elif arguments:
        arguments = initialization.in_parentheses(arguments)
    type_, count = _allocated(cx, node.type, arguments)
    total = typenames.size_of(type_, span)
    virtuals.require_concrete(cx, type_, span)
    cookie = 0
    if count is not None:
        cookie = _cookie(type_)
        total = _array_bytes(cx, count, total, cookie, span)
    own = _users_operator(cx, "new" + "[]" * (count is not None), type_, node.rooted, span)
    given = [Argument(each) for each in (values.scalar(cpp.SIZE, total), *placement)]
    may_be_null = False
    if own and (chosen := overloads.best(cx, own.functions, given)):
        memory = builder.spill(conversions.read(cx, calls.by_name(cx, own, given, span)))
        may_be_null = bool(chosen[0].type.noexcept)
    elif placement and isinstance(cpp.decayed(placement[0].type), cpp.Pointer):
        memory, cookie = builder.spill(conversions.read(cx, placement[0])), 0
    else:
        memory, may_be_null = malloc(cx, total, span), bool(placement)
        if builder.on_host and not placement:
            exceptions.throw_if(cx, _is_null(memory, span), "bad_alloc", span)
    pointer = values.shifted(memory, cookie, ir.PointerType(cpp.lower(type_)))
    succeeded = _is_set(memory, span)
    with conditionals.only_if(cx, succeeded, temporaries) if may_be_null else nullcontext():
        if count is None:
            initialization.initialize(cx, values.deref(pointer, span), type_, arguments, span)
        else:
            if cookie:
                length = values.deref(values.convert(memory, _LENGTH_POINTER), span)
                builder.emit(ir.Store(span, length, count))
            _initialize_run(cx, type_, pointer, count, arguments, span)
    if may_be_null and cookie:
        pointer = values.select(succeeded, pointer, values.const(pointer.type, 0, span), span)
    return values.scalar(cpp.Pointer(type_), pointer)


def _array_bytes(cx: Context, count: ir.Expr, each: ir.Expr, cookie: int, span: Span) -> ir.Expr:
    """For too many items, g++ throws. If they need a cookie, it asks for more than there is."""
    total = values.binary("*", count, each, span)
    total = values.binary("+", total, values.const(ir.U64, cookie, span), span)
    if cx.builder.on_host and not isinstance(count, ir.Const) and isinstance(each, ir.Const):
        most = (ir.I64.max - cookie) // max(int(each.value), 1)
        too_many = values.binary(">", count, values.const(ir.U64, most, span), span)
        if cookie:
            total = values.select(too_many, values.const(ir.U64, ir.U64.max, span), total, span)
        else:
            exceptions.throw_if(cx, too_many, "bad_array_new_length", span)
    return cx.builder.spill(total)


def _allocated(
    cx: Context, node: tree.TypeExpr, arguments: Arguments
) -> tuple[cpp.Type, ir.Expr | None]:
    """The type of each object, and how many there are in an array."""
    if isinstance(node, tree.ArrayOf) and node.count is not None:
        count = conversions.integer(cx, expressions.value(cx, node.count), "an array's size")
        return typenames.resolve(cx, node.inner), cx.builder.spill(values.convert(count, ir.U64))
    type_ = aggregates.sized(cx, typenames.resolve(cx, node), arguments)
    if isinstance(type_, cpp.Array) and isinstance(type_.count, int):
        return type_.element, values.const(ir.U64, type_.count, node.span)
    return type_, None


def _initialize_run(
    cx: Context, type_: cpp.Type, first: ir.Expr, count: ir.Expr, arguments: Arguments, span: Span
) -> None:
    """Initialises an array whose length is known only at run time."""
    listed = 0
    if arguments is not None:
        size = values.binary("*", count, typenames.size_of(type_, span), span)
        operands = values.convert(first, ir.VOID_POINTER), values.const(ir.I32, 0, span), size
        cx.builder.emit(ir.Perform(span, None, ir.BUILTINS["memset"], operands))
    if arguments:
        head = aggregates.sized(cx, cpp.Array(type_, None), arguments)
        assert isinstance(head, cpp.Array) and isinstance(head.count, int)
        if listed := head.count:
            place = values.deref(values.convert(first, ir.PointerType(cpp.lower(head))), span)
            initialization.initialize(cx, place, head, arguments, span)
    if not classes.is_trivial(type_, Special.DEFAULT):
        with lifetimes.counting(cx, values.const(ir.U64, listed, span), count, span) as index:
            element = values.deref(values.offset(first, index, span), span)
            initialization.initialize(cx, element, type_, None, span)


def delete(cx: Context, node: tree.Delete) -> Value:
    span = node.span
    operand = conversions.as_builtin(cx, expressions.value(cx, node.operand))
    type_ = cpp.decayed(operand.type)
    if not isinstance(type_, cpp.Pointer):
        raise error(
            codes.INVALID_OPERANDS,
            span,
            f"cannot delete {cpp.quote(operand.type)}: it is not a pointer",
        )
    pointer = cx.builder.spill(conversions.read(cx, operand))
    own = _users_operator(cx, "delete" + "[]" * node.array, type_.target, node.rooted, span)
    size = values.const(ir.U64, cpp.lower(type_.target).size, span)
    is_plain = classes.is_trivial(type_.target, Special.DESTROY)
    if is_plain and own is None:
        _free(cx, pointer, size, own, span)
        return values.nothing(span)
    with cx.builder.capture() as body:
        if is_plain:
            start = pointer
        elif node.array:
            start = values.shifted(pointer, -_cookie(type_.target), _LENGTH_POINTER)
            count = cx.builder.spill(values.load(values.deref(start, span)))
            lifetimes.destroy_run(cx, type_.target, pointer, count, span)
        else:
            start = pointer
            lifetimes.destroy(cx, values.lvalue(type_.target, values.deref(pointer, span)))
        _free(cx, start, size, own, span)
    cx.builder.emit(values.branch(_is_set(pointer, span), body))
    return values.nothing(span)


def variable_length_array(
    cx: Context, name: str, type_: cpp.Array, arguments: Arguments, span: Span
) -> ir.Place:
    element = type_.element
    while isinstance(element, cpp.Array) and cpp.is_variable_length(element):
        element = element.element
    count = typenames.run_length(type_, span)
    assert count is not None
    memory = malloc(cx, typenames.size_of(type_, span), span)
    variable = ir.Variable(name, ir.PointerType(cpp.lower(element)), span)
    cx.builder.emit(ir.Declare(span, variable, values.convert(memory, variable.type)))
    cx.builder.settled.add(variable)
    release = ir.Perform(span, None, ir.BUILTINS["free"], (memory,))
    cx.builder.cleanups.append(Cleanup(release, variable))
    first = values.read(variable, span)
    _initialize_run(cx, element, first, count, arguments, span)
    if not classes.is_trivial(element, Special.DESTROY):
        destruction = lifetimes.run_destruction(cx, element, first, count)
        cx.builder.cleanups.append(Cleanup(destruction, variable))
    return values.deref(first, span)
