"""The constructors, destructors and assignments that the compiler writes or adds to."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    aggregates,
    assignment,
    classes,
    cpp,
    exceptions,
    functions,
    initialization,
    lifetimes,
    lookup,
    prototypes,
    statements,
    templates,
    values,
    virtuals,
)
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context, Unit, error
from bgc.frontend.sema.entities import (
    ClassInfo,
    Field,
    Function,
    Object,
    Overloads,
    Parameter,
    Signature,
    Special,
    TypeName,
)
from bgc.frontend.sema.values import Argument, Value
from bgc.frontend.syntax import tree

_ASSIGNMENTS = (Special.COPY_ASSIGN, Special.MOVE_ASSIGN)
_COPIES = (Special.COPY, Special.COPY_ASSIGN)
_MOVES = (Special.MOVE, Special.MOVE_ASSIGN)


def kind_of(unit: Unit, function: Function) -> Special | None:
    if function.special is not None or function.template_parameters is not None:
        return function.special
    if function.is_destructor:
        return Special.DESTROY
    required = [each for each in function.type.parameters if each.default is None]
    if function.is_constructor and not required:
        return Special.DEFAULT
    if len(required) != 1 or function.owner is None:
        return None
    if function.is_constructor and not isinstance(required[0].type, tree.ReferenceTo):
        return None
    if not (types := functions.signature(unit, function).types):  # Its one pack is empty.
        return Special.DEFAULT if function.is_constructor else None
    first = types[0]
    if cpp.unqualified(cpp.without_reference(first)) != cpp.Class(function.owner):
        return None
    moves = isinstance(first, cpp.Reference) and first.rvalue
    if function.is_constructor:
        return Special.MOVE if moves else Special.COPY
    if function.identifier == "operator=":
        return Special.MOVE_ASSIGN if moves else Special.COPY_ASSIGN
    return None


def declare(cx: Context, info: ClassInfo) -> None:
    """Adds the members that the class does not declare, and notes which of them do any work."""
    own = [each for each in info.constructors if each.owner is info]
    found = info.scope.names.get("operator=")
    assignments = found.functions if isinstance(found, Overloads) else []
    declared: set[Special] = set()
    for function in [*own, *assignments, *filter(None, [info.destructor])]:
        if function.owner is info and (kind := kind_of(cx.unit, function)):
            declared.add(kind)
            if function.deleted and kind in (*_COPIES, *_MOVES):
                info.lacking.add(kind)
            if function.special is None and not function.deleted:
                info.nontrivial.add(kind)
    lacking_in_parts: set[Special] = set()
    for part in parts(info):
        info.nontrivial |= {kind for kind in Special if not classes.is_trivial(part, kind)}
        if isinstance(inner := cpp.innermost(part), cpp.Class):
            lacking_in_parts |= inner.info.lacking
    if info.virtuals or any(field.initializer for field in info.fields):
        info.nontrivial.add(Special.DEFAULT)
    if info.virtuals:
        info.nontrivial |= set(Special) - {Special.DESTROY}
    for copy, move in ((Special.COPY, Special.MOVE), _ASSIGNMENTS):
        if copy in info.nontrivial:
            info.nontrivial.add(move)
    written = [each for each in own if each.special is None and not each.deleted]
    info.aggregate &= not written and not info.virtuals
    if written and Special.DEFAULT not in declared:
        info.nontrivial.add(Special.DEFAULT)
    for kind in Special:
        if kind in declared or (kind is Special.DEFAULT and own):
            continue
        if kind in _MOVES and (declared - {Special.DEFAULT} or kind in lacking_in_parts):
            lacks = _COPIES[_MOVES.index(kind)] in info.lacking  # A move falls back on the copy.
        else:
            lacks = kind in _COPIES and (
                kind in lacking_in_parts or not declared.isdisjoint(_MOVES)
            )
            _add(cx, info, kind).deleted = lacks
        if lacks:
            info.lacking.add(kind)
    virtuals.override_destructor(info)


def parts(info: ClassInfo) -> list[cpp.Type]:
    return [*(cpp.Class(base.info) for base in info.bases), *(each.type for each in info.fields)]


def _add(cx: Context, info: ClassInfo, kind: Special) -> Function:
    type_, span = cpp.Class(info), info.span
    parameters = []
    if kind not in (Special.DEFAULT, Special.DESTROY):
        source = type_ if kind in _MOVES else cpp.qualified(type_, cpp.CONST)
        parameters.append(Parameter("other", cpp.Reference(source, kind in _MOVES), span))
    result = cpp.Reference(type_) if kind in _ASSIGNMENTS else cpp.VOID
    identifier = (
        "operator=" if kind in _ASSIGNMENTS else "~" * (kind is Special.DESTROY) + info.identifier
    )
    function = Function(
        identifier, f"{info.name}::{identifier}", span, info.scope, tree.FunctionOf(span, None, [])
    )
    function.owner, function.special, function.signature = info, kind, Signature(parameters, result)
    if kind is Special.DESTROY:
        info.destructor = function
    elif kind in _ASSIGNMENTS:
        prototypes.add_overload(cx, info.scope, function)
    else:
        info.constructors.append(function)
    return function


def storage(whole: Value, field: Field) -> Value:
    """A field itself: for a reference, the pointer that it holds."""
    place = whole.location
    for step in field.path:
        place = values.member(place, step, whole.span)
    return Value(
        cpp.qualified(field.type, whole.type.cv), whole.span, whole.category, place, bits=field.bits
    )


def _this(cx: Context, span: Span) -> tuple[Value, ClassInfo]:
    this = cx.builder.this
    assert this is not None and isinstance(this.type, cpp.Class)
    return Value(this.type, span, values.Category.LVALUE, this.place), this.type.info


def initialize_members(cx: Context, written: list[tree.MemberInitializer], span: Span) -> None:
    """What a constructor does before its body."""
    whole, info = _this(cx, span)
    given = {_initialized(cx, info, each.name): each.initializer for each in written}

    def run(target: Value, initializer: tree.Initializer | None) -> None:
        with statements.full_expression(cx):
            arguments = initialization.arguments_of(cx, initializer)
            aggregates.set_subobject(
                cx, target, arguments, initializer.span if initializer else span, True
            )
        _undo_if_thrown(cx, target)

    if info in given:
        run(whole, given[info])
        return
    for base in info.bases:
        run(classes.as_base(whole, cpp.Class(base.info)), given.get(base.info))
    virtuals.install_table(cx, whole)
    for field in info.fields:
        inner = [f for f in given if isinstance(f, Field) and f.path[0] is field.path[0]]
        if inner and _is_anonymous_struct(field):
            run(storage(whole, field), None)  # For the defaults of its other members.
        for member in inner:
            run(storage(whole, member), given[member])
        if inner or (info.is_union and given):
            continue
        if field.initializer is not None:
            with statements.full_expression(cx):
                default_member(cx, whole, field, span)
            _undo_if_thrown(cx, storage(whole, field))
        elif not info.is_union:
            run(storage(whole, field), None)


def _is_anonymous_struct(field: Field) -> bool:
    return not field.name and isinstance(field.type, cpp.Class) and not field.type.info.is_union


def _undo_if_thrown(cx: Context, part: Value) -> None:
    """A constructor that throws destroys the parts that it has built."""
    if not exceptions.unwinds(cx) or part.span.file.library:
        return
    if statement := lifetimes.destruction(cx, part.type, part.location):
        variable = ir.Variable("", part.location.type)
        cx.builder.cleanups.append(Cleanup(statement, variable, only_if_thrown=True))


def _initialized(cx: Context, info: ClassInfo, name: tree.Name) -> Field | ClassInfo:
    outside_parameters = cx.within(info.scope) if len(name.parts) == 1 else cx
    entity = lookup.maybe(outside_parameters, name) or lookup.resolve(cx, name)
    entity = templates.applied(cx, entity, name.parts[-1], name.span)
    if isinstance(entity, Field) and entity.owner is info:
        return entity
    for each in (info, *(base.info for base in info.bases)):
        if entity == TypeName(cpp.Class(each)):
            return each
    message = f"'{name.parts[-1].identifier}' is not a field or direct base of '{info.name}'"
    raise error(codes.NO_MEMBER, name.span, message)


def default_member(cx: Context, whole: Value, field: Field, span: Span) -> None:
    """Runs a field's default initialiser."""
    outer, cx.builder.this = (
        cx.builder.this,
        Object(cpp.unqualified(whole.type), whole.location, span),
    )
    inner = cx.within(field.owner.scope)
    try:
        arguments = initialization.arguments_of(inner, field.initializer)
        direct = initialization.is_direct(field.initializer)
        aggregates.set_subobject(inner, storage(whole, field), arguments, span, direct)
    finally:
        cx.builder.this = outer


def finish_inherited(cx: Context, whole: Value, constructor: Function, span: Span) -> None:
    """Initialises what a base's constructor, brought in by `using`, has left."""
    assert isinstance(whole.type, cpp.Class) and constructor.owner is not None
    for base in whole.type.info.bases:
        part = classes.as_base(whole, cpp.Class(base.info))
        path = classes.base_path(part.type, cpp.Class(constructor.owner))
        if path is None:
            initialization.initialize(cx, part.location, part.type, None, span)
        elif path:
            finish_inherited(cx, part, constructor, span)
    virtuals.install_table(cx, whole)
    for field in whole.type.info.fields:
        if field.initializer is not None:
            with statements.full_expression(cx):
                default_member(cx, whole, field, span)
        else:
            aggregates.set_subobject(cx, storage(whole, field), None, span, True)


def destroy_members_at_exit(cx: Context, span: Span) -> None:
    whole, info = _this(cx, span)
    virtuals.install_table(cx, whole)
    built = [classes.as_base(whole, cpp.Class(base.info)) for base in info.bases]
    built += [storage(whole, field) for field in info.fields if not info.is_union]
    for part in built:
        if statement := lifetimes.destruction(cx, part.type, part.location):
            cx.builder.cleanups.append(Cleanup(statement, ir.Variable("", part.location.type)))


def is_written(unit: Unit, function: Function) -> bool:
    """Whether the compiler writes its body."""
    return bool(function.special or (function.defaulted and kind_of(unit, function)))


def write(cx: Context, function: Function, source: Object | None) -> None:
    """The body of a member that the compiler writes."""
    kind, span = kind_of(cx.unit, function), function.span
    if kind is Special.DEFAULT:
        initialize_members(cx, [], span)
    elif kind is Special.DESTROY:
        destroy_members_at_exit(cx, span)
    else:
        assert source is not None
        other = values.lvalue(cpp.without_reference(source.type), source.place)
        _copy_members(cx, values.moved(other) if kind in _MOVES else other, kind in _ASSIGNMENTS)


def _copy_members(cx: Context, other: Value, assign: bool) -> None:
    whole, info = _this(cx, other.span)

    def copy(target: Value, source: Value) -> None:
        copy_into(cx, target, source, assign)
        if not assign:
            _undo_if_thrown(cx, target)

    for base in info.bases:
        type_ = cpp.Class(base.info)
        copy(classes.as_base(whole, type_), classes.as_base(other, type_))
    if not assign:
        virtuals.install_table(cx, whole)
    for field in info.fields:
        copy(storage(whole, field), storage(other, field))
    if assign:
        cx.builder.emit(ir.Return(other.span, values.address(whole.location, other.span)))


def copy_into(cx: Context, target: Value, source: Value, assign: bool) -> None:
    span = source.span
    kinds = _ASSIGNMENTS if assign else (Special.COPY, Special.MOVE)
    if classes.is_trivial(target.type, *kinds) and not isinstance(target.type, cpp.Class):
        cx.builder.emit(ir.Store(span, target.location, values.load(source.location)))
    elif isinstance(target.type, cpp.Array) and isinstance(source.type, cpp.Array):
        assert isinstance(target.type.count, int)
        bounds = (values.const(ir.I32, bound, span) for bound in (0, target.type.count))
        with lifetimes.counting(cx, next(bounds), next(bounds), span) as index:
            to = values.lvalue(target.type.element, values.element(target.location, index, span))
            origin = Value(
                source.type.element,
                span,
                source.category,
                values.element(source.location, index, span),
            )
            copy_into(cx, to, origin, assign)
    elif assign:
        assignment.apply(cx, "=", Argument(target), Argument(source), span, used=False)
    else:
        initialization.initialize(cx, target.location, target.type, [Argument(source)], span)
