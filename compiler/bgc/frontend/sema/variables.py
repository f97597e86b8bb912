"""Declaring variables; those that live in a function are made here too."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    allocation,
    bindings,
    constants,
    conversions,
    cpp,
    deduction,
    guides,
    initialization,
    lifetimes,
    lookup,
    statics,
    typenames,
    values,
    virtuals,
)
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Object
from bgc.frontend.sema.values import Argument, Arguments, BracedList
from bgc.frontend.syntax import tree
from bgc.ir import walk

_STATIC = {
    "static",
    "extern",
    "thread_local",
    "__shared__",
    "__device__",
    "__constant__",
    "__managed__",
}


def declare(cx: Context, node: tree.Declaration, declarator: tree.Declarator) -> None:
    # A statement expression has locals even in `typeof` or `sizeof`.
    in_block = cx.builder.function or (cx.builder.unevaluated and cx.scope.prefix is None)
    if not in_block or not _STATIC.isdisjoint(node.specifiers):
        statics.declare(cx, node, declarator)
    else:
        declare_with(cx, node, declarator, None)


def needs_initializer_first(cx: Context, written: tree.TypeExpr) -> bool:
    """Whether the type is incomplete until the initialiser has been analysed."""
    written = tree.unqualified(written)
    return (
        typenames.find_auto(written) is not None
        or (isinstance(written, tree.ArrayOf) and written.count is None)
        or guides.bare_template(cx, written) is not None
    )


def declared_type(
    cx: Context,
    node: tree.Declaration,
    declarator: tree.Declarator,
    arguments: Arguments,
    variable_length: bool = False,
) -> cpp.Type:
    written, direct = declarator.type, initialization.is_direct(declarator.initializer)
    if given := _named_for_decltype(cx, declarator):
        type_ = typenames.declared_type(cx, given)
    elif typenames.find_auto(written) is not None and arguments:
        source = arguments[0]
        in_braces = declarator.initializer is not None and declarator.initializer.form == "{"
        if in_braces and isinstance(source.operand, BracedList) and len(source.operand.items) == 1:
            source = source.operand.items[0]
        type_ = deduction.for_auto(cx, written, source)
    elif isinstance(written, tree.Qualified) and (
        deduced := guides.deduce(cx, written.inner, arguments, direct)
    ):
        type_ = cpp.qualified(deduced, cpp.CONST * written.const)
    else:
        type_ = guides.deduce(cx, written, arguments, direct) or typenames.resolve(
            cx, written, variable_length
        )
    type_ = aggregates.sized(cx, type_, arguments)
    return cpp.qualified(type_, cpp.CONST) if "constexpr" in node.specifiers else type_


def _named_for_decltype(cx: Context, declarator: tree.Declarator) -> tree.Expr | None:
    """The `x` of `decltype(auto) y = x`, which gives its declared type and no reference."""
    type_, initializer = declarator.type, declarator.initializer
    if not isinstance(type_, tree.Decltype) or type_.operand or initializer is None:
        return None
    written = cx.parse(initializer.arguments)
    if len(written) == 1 and isinstance(written[0], tree.InitList):
        written = written[0].items
    is_named = len(written) == 1 and isinstance(written[0], tree.NameExpr | tree.MemberAccess)
    return written[0] if is_named else None


def declare_with(
    cx: Context, node: tree.Declaration, declarator: tree.Declarator, arguments: Arguments
) -> None:
    """A local. `arguments` stand for its initialiser, in a range-based `for`."""
    depth, initializer = len(cx.builder.cleanups), declarator.initializer
    span = declarator.name.span if declarator.name else declarator.span
    name = declarator.name.parts[-1].identifier if declarator.name else ""
    if initializer is not None and needs_initializer_first(cx, declarator.type):
        arguments, initializer = initialization.arguments_of(cx, initializer), None
    type_ = declared_type(cx, node, declarator, arguments, variable_length=cx.builder.on_host)
    if declarator.bindings is not None and isinstance(type_, cpp.Pointer) and arguments:
        type_, arguments = bindings.copy_of_array(cx, arguments[0])
    if "constexpr" in node.specifiers and declarator.name and _is_read_from_memory(type_):
        statics.declare(cx, node, declarator)
        return
    align = typenames.declared_alignment(cx, node, declarator)
    direct = initialization.is_direct(declarator.initializer)
    entity = _local(
        cx,
        name,
        type_,
        initializer or arguments,
        span,
        direct,
        align,
        "constexpr" in node.specifiers,
    )
    cx.builder.destroy_temporaries(depth)
    if declarator.bindings is not None:
        bindings.declare(cx, entity, declarator.bindings, declarator.span)


def _is_read_from_memory(type_: cpp.Type) -> bool:
    """Whether a constant needs bytes of its own. A number is known by its value alone."""
    if isinstance(type_, cpp.Class):
        typenames.require_complete(type_, type_.info.span)
        return bool(type_.info.struct.fields)
    return isinstance(type_, cpp.Array | cpp.Pointer)


def local_from(
    cx: Context, name: str, type_: cpp.Type, arguments: list[Argument], span: Span
) -> Object:
    return _local(cx, name, type_, arguments, span, direct=True)


def _local(
    cx: Context,
    name: str,
    type_: cpp.Type,
    source: tree.Initializer | Arguments,
    span: Span,
    direct: bool,
    align: int = 0,
    constexpr: bool = False,
) -> Object:
    builder = cx.builder
    if not isinstance(type_, cpp.Reference):
        typenames.require_complete(type_, span)
        virtuals.require_concrete(cx, type_, span)
    variable = ir.Variable(name, cpp.lower(type_), span, align=align)
    entity = Object(type_, values.var(variable, span), span, builder=builder)
    if builder.elided == span and builder.result_place is not None:
        entity.place = builder.result_place
    elif isinstance(type_, cpp.Reference):
        entity.place = values.deref(values.read(variable, span), span)
    # The name is in scope in its own initialiser, as in `int *p = malloc(sizeof *p)`.
    if name:
        lookup.add(cx, cx.scope, name, entity, span)
    arguments = (
        initialization.arguments_of(cx, source) if isinstance(source, tree.Initializer) else source
    )
    if isinstance(type_, cpp.Reference):
        _bind(cx, entity, variable, type_, initialization.sole_argument(type_, arguments, span))
    elif isinstance(type_, cpp.Array) and cpp.is_variable_length(type_):
        entity.place = allocation.variable_length_array(cx, name, type_, arguments, span)
    elif entity.place is builder.result_place:
        initialization.initialize(cx, entity.place, type_, arguments, span, direct)
        if destruction := lifetimes.destruction(cx, type_, entity.place):
            builder.cleanups.append(Cleanup(destruction, variable, unless_returned=True))
    else:
        if arguments is None and cpp.is_scalar(type_) and type_.cv & cpp.CONST:
            raise error(
                codes.INVALID_DECLARATION,
                span,
                f"the constant '{name}' has no value",
                "add `= ...`",
            )
        with builder.capture() as effects:
            initialization.initialize(cx, entity.place, type_, arguments, span, direct)
        if cpp.is_scalar(type_) and type_.cv == cpp.CONST:
            entity.known = _known(cx, type_, effects, constexpr)
        builder.emit(*_declaration(variable, effects, entity.known))
        if not cpp.is_scalar(type_):
            lifetimes.extend(cx, variable, effects)
        lifetimes.register(cx, type_, values.var(variable, span))
    return entity


def _known(cx: Context, type_: cpp.Type, effects: list[ir.Stmt], constexpr: bool) -> ir.Expr | None:
    *before, store = effects
    if not isinstance(store, ir.Store) or isinstance(type_, cpp.Pointer):
        return None
    value = store.value
    if constexpr:
        return ir.Const(
            value.type, value.span, constants.require(cx, before, value, "a 'constexpr' variable")
        )
    if cpp.is_floating(type_) and (before or not isinstance(value, ir.Const)):
        return None
    number = constants.attempt(cx, before, value)
    return None if number is None else ir.Const(value.type, value.span, number)


def _declaration(
    variable: ir.Variable, effects: list[ir.Stmt], known: ir.Expr | None
) -> list[ir.Stmt]:
    """Declares the variable with its value where it can, as the source does."""
    span, last = variable.span, effects[-1] if effects else None
    if known is not None:
        return [ir.Declare(span, variable, known)]
    if not (
        isinstance(last, ir.Store)
        and isinstance(last.place, ir.Var)
        and last.place.variable is variable
    ):
        return [ir.Declare(span, variable), *effects]
    before, value = effects[:-1], last.value
    if any(
        isinstance(n, ir.Var) and n.variable is variable for n in walk.descendants(*before, value)
    ):
        return [ir.Declare(span, variable), *effects]
    match before[-1] if before else None, value:
        case ir.Call(result=result) | ir.Perform(result=result) as call, ir.Load(
            place=ir.Var(variable=read)
        ):
            if result is read and not read.name:
                return [*before[:-1], walk.replace(call, result=variable)]
    return [*before, ir.Declare(span.to(value.span), variable, value)]


def _bind(
    cx: Context, entity: Object, variable: ir.Variable, type_: cpp.Reference, source: Argument
) -> None:
    """A reference to a variable, or to a fixed part of one, is only another name for it."""
    with cx.builder.capture() as effects:
        target = conversions.bind(cx, source, type_)
    cx.builder.emit(*effects)
    lifetimes.extend(cx, root_variable(target), effects)
    if root_variable(target) is not None:
        entity.place = cx.builder.pin(target)
    else:
        cx.builder.emit(ir.Declare(entity.span, variable, values.address(target, entity.span)))
        cx.builder.settled.add(variable)
