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
    functions,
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
from bgc.frontend.sema.entities import ClassInfo, Function, Overloads, Special
from bgc.frontend.sema.values import Argument, Arguments, BracedList, FunctionSet, Value
from bgc.frontend.syntax import tree

_LENGTH_POINTER = ir.PointerType(ir.U64)


def _cookie(cx: Context, element: cpp.Type) -> int:
    """An array keeps its length this many bytes before its elements, if `delete[]` needs it."""
    own = _usual(cx, _in_class(cx, "delete[]", element), sized=False)
    if classes.is_trivial(element, Special.DESTROY) and not (own and _takes_size(cx, own)):
        return 0
    return max(8, cpp.lower(element).align)


def malloc(cx: Context, size: ir.Expr, span: Span) -> ir.Expr:
    memory = calls.library_call(cx, "malloc", [values.scalar(cpp.SIZE, size)], span)
    return cx.builder.spill(conversions.read(cx, memory))


def _in_class(cx: Context, word: str, type_: cpp.Type) -> list[Function]:
    """The class's own `operator new` or the like."""
    if not isinstance(inner := cpp.innermost(type_), cpp.Class):
        return []
    classes.define(inner.info)
    found = lookup.in_scope(cx.unit, inner.info.scope, f"operator {word}")
    return found.functions if isinstance(found, Overloads) else []


def _global(cx: Context, word: str, span: Span) -> list[Function]:
    """The program's own global operator. The library does not use it."""
    found = cx.unit.globals.names.get(f"operator {word}")
    is_used = cx.builder.on_host and not span.file.library
    return found.functions if is_used and isinstance(found, Overloads) else []


def _users(cx: Context, word: str, type_: cpp.Type, rooted: bool, span: Span) -> list[Function]:
    own = [] if rooted else _in_class(cx, word, type_)
    return own or _global(cx, word, span) or _global(cx, word.removesuffix("[]"), span)


def _taking(cx: Context, overloads: list[Function], *rest: cpp.Type) -> Function | None:
    """The `operator delete` that has these parameters after the pointer."""
    plain = (each for each in overloads if each.template_parameters is None)
    return next((f for f in plain if functions.signature(cx.unit, f).types[1:] == rest), None)


def _usual(cx: Context, overloads: list[Function], sized: bool) -> Function | None:
    """One with no placement. `sized` says which to prefer."""
    without, with_size = _taking(cx, overloads), _taking(cx, overloads, cpp.SIZE)
    return (with_size or without) if sized else (without or with_size)


def _takes_size(cx: Context, function: Function) -> bool:
    return len(functions.signature(cx.unit, function).parameters) > 1


def _deallocator(
    cx: Context, type_: cpp.Type, array: bool, rooted: bool, span: Span
) -> Function | None:
    """The user's `operator delete` that `delete` comes to, if there is one."""
    if not rooted and (own := _in_class(cx, "delete" + "[]" * array, type_)):
        return _usual(cx, own, sized=False) or own[0]  # Calling any other reports the error.
    single = _global(cx, "delete", span)
    if not array:
        return _usual(cx, single, sized=True)
    # The standard ones pass the call on: from the sized to the unsized, and then to the single.
    several = _global(cx, "delete[]", span)
    sized = _taking(cx, several, cpp.SIZE) if _cookie(cx, type_) else None
    return sized or _taking(cx, several) or _taking(cx, single)


def _untyped(pointer: ir.Expr) -> Value:
    return values.scalar(cpp.VOID_POINTER, values.convert(pointer, ir.VOID_POINTER))


def _free(cx: Context, pointer: ir.Expr, size: ir.Expr, own: Function | None, span: Span) -> None:
    if own is None:
        calls.library_call(cx, "free", [_untyped(pointer)], span)
        return
    given = [_untyped(pointer), *[values.scalar(cpp.SIZE, size)] * _takes_size(cx, own)]
    callee = FunctionSet(span, own.identifier, [own], qualified=True)
    calls.by_name(cx, callee, list(map(Argument, given)), span)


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
        cookie = _cookie(cx, type_)
        total = _array_bytes(cx, count, total, cookie, span)
    own = _users(cx, "new" + "[]" * (count is not None), type_, node.rooted, span)
    given = [values.scalar(cpp.SIZE, total), *placement]
    passed, chosen, may_be_null = list(map(Argument, given)), None, False
    if own and (fitting := overloads.best(cx, own, passed)):
        chosen, callee = fitting[0], FunctionSet(span, own[0].identifier, own, qualified=True)
        memory = builder.spill(conversions.read(cx, calls.by_name(cx, callee, passed, span)))
        noexcept = exceptions.is_noexcept(cx.within(chosen.scope), chosen, chosen.type)
        may_be_null = noexcept is not False
    elif placement and isinstance(cpp.decayed(placement[0].type), cpp.Pointer):
        memory, cookie = builder.spill(conversions.read(cx, placement[0])), 0
    else:
        memory, may_be_null = malloc(cx, total, span), bool(placement)
        if builder.on_host and not placement:
            exceptions.throw_if(cx, _is_null(memory, span), "bad_alloc", span)
    pointer = values.shifted(memory, cookie, ir.PointerType(cpp.lower(type_)))
    succeeded = _is_set(memory, span)
    undo = None
    if exceptions.unwinds(cx):
        undo = _undoing(cx, node, type_, count is not None, chosen, [_untyped(memory), *given])
    with (
        conditionals.only_if(cx, succeeded, temporaries) if may_be_null else nullcontext(),
        builder.if_thrown(undo) if undo else nullcontext(),
    ):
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


def _undoing(
    cx: Context,
    node: tree.New,
    type_: cpp.Type,
    array: bool,
    allocator: Function | None,
    given: list[Value],
) -> ir.Stmt | None:
    """The call of the user's `operator delete`, for when the object cannot be built."""
    span, (memory, size, *placement) = node.span, given
    if not placement:
        function = _deallocator(cx, type_, array, node.rooted, span)
        if function and not _usual(cx, [function], sized=False):
            return None
        rest = [size] if function and _takes_size(cx, function) else []
    elif allocator:
        own = _users(cx, "delete" + "[]" * array, type_, node.rooted, span)
        function = _taking(cx, own, *functions.signature(cx.unit, allocator).types[1:])
        rest = placement
    else:
        return None
    if function is None or function.deleted:
        return None
    arguments = [Argument(each) for each in (memory, *rest)]
    if allocator and placement:
        arguments = calls.with_defaults(cx, allocator, arguments)
    pairs = zip(arguments, functions.signature(cx.unit, function).types, strict=True)
    operands = cx.builder.sequence([calls.pass_argument(cx, *pair) for pair in pairs])
    callee = functions.callee(cx, function, span)
    return ir.Call(span, None, callee, tuple(map(cx.builder.spill, operands)))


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
    target = type_.target
    own = _deallocator(cx, target, node.array, node.rooted, span)
    size: ir.Expr = values.const(ir.U64, cpp.lower(target).size, span)
    cookie = _cookie(cx, target) if node.array else 0
    is_plain = classes.is_trivial(target, Special.DESTROY)
    if is_plain and own is None and not cookie:
        _free(cx, pointer, size, own, span)
        return values.nothing(span)
    with cx.builder.capture() as body:
        if cookie:
            start = values.shifted(pointer, -cookie, _LENGTH_POINTER)
            count = cx.builder.spill(values.load(values.deref(start, span)))
            if not is_plain:
                lifetimes.destroy_run(cx, target, pointer, count, span)
            size = values.binary("*", count, size, span)
            size = values.binary("+", size, values.const(ir.U64, cookie, span), span)
            _free(cx, start, size, own, span)
        elif not node.rooted and virtuals.has_releaser(cx, target):
            _delete_whole(cx, target, pointer, own, span)
        else:
            lifetimes.destroy(cx, values.lvalue(target, values.deref(pointer, span)))
            _free(cx, pointer, size, own, span)
    cx.builder.emit(values.branch(_is_set(pointer, span), body))
    return values.nothing(span)


def _delete_whole(
    cx: Context, base: cpp.Type, pointer: ir.Expr, own: Function | None, span: Span
) -> None:
    """Through a virtual destructor, where the object's own class decides how it is freed."""
    release = cx.builder.spill(virtuals.releaser_of(pointer, span))  # Destructors change the table.
    lifetimes.destroy(cx, values.lvalue(base, values.deref(pointer, span)))
    memory = values.convert(pointer, ir.VOID_POINTER)
    size = conversions.read(cx, calls.emit_call(cx, release, [memory], cpp.SIZE, span))
    with cx.builder.capture() as body:
        _free(cx, pointer, size, own, span)
    cx.builder.emit(values.branch(values.convert(size, ir.BOOL), body))


def releaser(cx: Context, info: ClassInfo) -> ir.Function:
    """It calls the class's own `operator delete` and gives 0, or else gives the size to free."""
    span, side = info.span, cx.builder.side
    inner, memory = cx.unit.context(info.scope, side), ir.Variable("memory", ir.VOID_POINTER, span)
    size = values.const(ir.U64, info.struct.size, span)
    own = _usual(cx, _in_class(cx, "delete", cpp.Class(info)), sized=False)
    if own and own.runs_on(side) and not own.deleted:
        _free(inner.within(own.scope), values.read(memory, span), size, own, span)
        size = values.const(ir.U64, 0, span)
    body = *inner.builder.statements, ir.Return(span, size)
    return ir.Function(f"release {info.name}", side, (memory,), ir.U64, span, body)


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
