"""Variables that outlive a call: globals, statics, and those in CUDA's memory spaces."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    cpp,
    initialization,
    interpreter,
    jumps,
    lifetimes,
    lookup,
    reuse,
    static_order,
    typenames,
    values,
    variables,
)
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.entities import Object, Scope, Special
from bgc.frontend.syntax import tree

_STATIC_WORDS = ("static", "extern", "thread_local", "constexpr")


def _space(cx: Context, specifiers: frozenset[str]) -> ir.Space:
    if "__shared__" in specifiers:
        return ir.Space.DYNAMIC_SHARED if "extern" in specifiers else ir.Space.SHARED
    for space in (ir.Space.MANAGED, ir.Space.CONSTANT, ir.Space.DEVICE):
        if f"__{space.value}__" in specifiers:
            return space
    return ir.Space.HOST if cx.builder.on_host else ir.Space.DEVICE


def declare(cx: Context, node: tree.Declaration, declarator: tree.Declarator) -> None:
    if declarator.name is None:
        raise unsupported(declarator.span, "structured bindings outside a function")
    span, initializer = declarator.name.span, declarator.initializer
    space = _space(cx, node.specifiers)
    _check(cx, node, space, declarator, span)
    cx, scope = _placed(cx, declarator.name, node, space)
    depth = len(cx.builder.cleanups)
    early = initializer is not None and variables.needs_initializer_first(cx, declarator.type)
    arguments = initialization.arguments_of(cx, initializer) if early else None
    type_ = variables.declared_type(cx, node, declarator, arguments)
    if isinstance(type_, cpp.Function):
        raise unsupported(span, "declaring a function by its type", "write its parameters out")
    if space is ir.Space.HOST and _is_texture_reference(type_):
        space = ir.Space.MANAGED
        cx = cx.unit.context(cx.scope, ir.Side.DEVICE)
    identifier = declarator.name.parts[-1].identifier
    entity, variable = _declare(cx, scope, identifier, type_, space, span)
    if cx.builder.function is not None:  # An `extern` one hides the locals further out.
        cx.scope.names[identifier] = entity
    variable.align = max(variable.align, typenames.declared_alignment(cx, node, declarator))
    entity.constexpr = "constexpr" in node.specifiers
    in_class = (
        scope.owner is not None
        and len(declarator.name.parts) == 1
        and "inline" not in node.specifiers
    )
    if space is ir.Space.DYNAMIC_SHARED:
        cx.unit.undefined.discard(variable)
    if initializer is None and ("extern" in node.specifiers or in_class):
        return
    if variable not in cx.unit.undefined:
        if initializer is None and scope.owner is not None:
            return
        message = f"redefinition of '{identifier}'"
        raise error(
            codes.REDEFINITION,
            span,
            message,
            "rename one",
            Label(entity.span, "first declared here"),
        )
    cx.unit.undefined.discard(variable)
    if not isinstance(type_, cpp.Reference):
        typenames.require_complete(type_, span)
    if space not in ir.SHARED_SPACES and not reuse.find_variable(cx.unit, variable, scope):
        with cx.builder.capture() as effects:
            arguments = arguments if early else initialization.arguments_of(cx, initializer)
            place = values.var(variable, span)
            initialization.initialize(
                cx, place, type_, arguments, span, initialization.is_direct(initializer)
            )
            held = (
                lifetimes.held_by(variable, effects)
                if space is ir.Space.HOST and not cpp.is_scalar(type_)
                else set()
            )
            extended = cx.builder.take_temporaries(depth, held)
            cx.builder.destroy_temporaries(depth)
        effects = _made_static(effects, held - {variable}, variable.name)
        is_plain = "__" not in "".join(node.specifiers)
        _initialize(cx, entity, variable, effects, is_plain, extended)


def _made_static(effects: list[ir.Stmt], held: set[ir.Variable | None], name: str) -> list[ir.Stmt]:
    """The temporaries that a static variable holds become static too."""
    if not any(each and each.space is ir.Space.LOCAL for each in held):
        return effects
    declarations: list[ir.Stmt] = []
    body = jumps.hoist(effects, declarations)
    for each in list(declarations):
        if isinstance(each, ir.Declare) and each.variable in held:
            each.variable.name, each.variable.space = f"value of {name}", ir.Space.HOST
            declarations.remove(each)
    return declarations + body


def _is_texture_reference(type_: cpp.Type) -> bool:
    """Host code binds one and kernels read it, though its declaration names no memory space."""
    return (
        isinstance(type_, cpp.Class)
        and type_.info.identifier == "texture"
        and type_.info.span.file.library
    )


def _check(
    cx: Context, node: tree.Declaration, space: ir.Space, declarator: tree.Declarator, span: Span
) -> None:
    if space in ir.SHARED_SPACES and declarator.initializer is not None:
        message = "a __shared__ variable cannot have an initialiser"
        hint = "have the threads set it, then call `__syncthreads()`"
        raise error(codes.INVALID_DECLARATION, declarator.initializer.span, message, hint)
    if cx.builder.function is None:
        return
    if space in ir.SHARED_SPACES and cx.builder.on_host:
        message = "a __shared__ variable can be declared only in device code"
        hint = "mark this function `__global__` or `__device__`"
        cx.builder.side_errors.append(codes.DEVICE_VARIABLE_IN_HOST.error(span, message, hint))
    elif "thread_local" in node.specifiers and not cx.builder.on_host:
        message, hint = "device code cannot use 'thread_local'", "each thread has its own locals"
        cx.builder.side_errors.append(codes.HOST_ONLY.error(span, message, hint))
    elif space not in ir.SHARED_SPACES and node.specifiers.isdisjoint(_STATIC_WORDS):
        message = f"a __{space.value}__ variable cannot be declared inside a function"
        raise error(codes.INVALID_DECLARATION, span, message, "move it outside")


def _placed(
    cx: Context, name: tree.Name, node: tree.Declaration, space: ir.Space
) -> tuple[Context, Scope]:
    """The context for its initialiser, and the scope that it belongs to."""
    if cx.builder.function is not None:
        is_global = "extern" in node.specifiers and space is ir.Space.HOST
        return cx, cx.scope.namespace if is_global else cx.scope
    scope = lookup.qualifier(cx, name) or cx.scope
    inner = cx.scope if scope in cx.scope.outward() else scope
    if space is ir.Space.HOST:
        return Context(cx.unit, inner, cx.unit.startup), scope
    return cx.unit.context(inner, ir.Side.DEVICE), scope


def _declare(
    cx: Context, scope: Scope, identifier: str, type_: cpp.Type, space: ir.Space, span: Span
) -> tuple[Object, ir.Variable]:
    earlier = lookup.declared(cx.unit, scope, identifier)
    if (
        isinstance(earlier, Object)
        and earlier.builder is None
        and (variable := root_variable(earlier.place))
    ):
        if (
            isinstance(earlier.type, cpp.Array)
            and earlier.type.count is None
            and isinstance(type_, cpp.Array)
        ):
            earlier.type, variable.type = type_, cpp.lower(type_)
            earlier.place = values.var(variable, span)
        if isinstance(type_, cpp.Array) and isinstance(earlier.type, cpp.Array):
            type_ = cpp.Array(type_.element, type_.count or earlier.type.count)
        if cpp.lower(earlier.type) == cpp.lower(type_):
            return earlier, variable
    name = identifier if cx.builder.function else scope.qualify(identifier)
    variable = ir.Variable(name, cpp.lower(type_), span, space, spelling=cpp.spell(type_))
    variable = reuse.find_variable(cx.unit, variable, scope) or variable
    place: ir.Place = values.var(variable, span)
    if isinstance(type_, cpp.Reference):
        place = values.deref(values.load(place), span)
    entity = Object(type_, place, span)
    lookup.add(cx, scope, identifier, entity, span)
    cx.unit.undefined.add(variable)
    if not span.file.library and space in ir.DEVICE_SPACES:
        cx.unit.user_globals.append(variable)
    return entity, variable


def _constant_address(pointer: ir.Variable, span: Span) -> ir.Expr | None:
    (relocation,) = pointer.relocations
    target = relocation.target
    if not isinstance(target, ir.Variable) or target.space is not ir.Space.LITERAL:
        return None
    start = values.address(values.var(target, span), span)
    return values.shifted(start, relocation.addend, pointer.type)


def _initialize(
    cx: Context,
    entity: Object,
    variable: ir.Variable,
    effects: list[ir.Stmt],
    is_plain: bool,
    extended: list[Cleanup],
) -> None:
    """At compile time if it can be, else when the program starts or first passes here."""
    type_, span = entity.type, entity.span
    place = values.var(variable, span)
    is_constant = interpreter.initialize(
        cx.unit, variable, effects, any_function=not cx.builder.on_host
    )
    if (
        is_constant
        and cpp.innermost(type_).cv == cpp.CONST
        and classes.is_trivial(type_, Special.DESTROY)
    ):
        if is_plain:
            variable.space = ir.Space.LITERAL
            entity.constexpr |= not cx.builder.on_host or isinstance(type_, cpp.Pointer)
        elif entity.constexpr:
            cx.unit.constexpr_on_device.add(variable)
        if cpp.is_scalar(type_) and not variable.relocations and (is_plain or entity.constexpr):
            entity.known = ir.Const(variable.type, span, interpreter.scalar_in(variable))
        elif isinstance(type_, cpp.Pointer) and (is_plain or entity.constexpr):
            entity.known = _constant_address(variable, span)
    elif not is_constant and (entity.constexpr or not cx.builder.on_host):
        what = "constexpr" if entity.constexpr else f"__{variable.space.value}__"
        message = f"a {what} variable must be initialised with constants"
        raise error(
            codes.NOT_CONSTANT,
            span,
            message,
            "or set it later, with `cudaMemcpyToSymbol`" * (not entity.constexpr),
        )
    if not cx.builder.on_host:
        return
    startup = [] if is_constant else effects
    destructions = [each.statement for each in reversed(extended)]
    if own := lifetimes.destruction(cx, type_, place):
        destructions.insert(0, own)
    if startup or destructions:
        static_order.schedule(cx, variable.name, startup, destructions, span)
    else:
        reuse.offer_variable(cx.unit, variable, cx.scope)
