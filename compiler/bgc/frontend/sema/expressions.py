"""Expressions: the dispatch, names, members and subscripts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    allocation,
    assignment,
    calls,
    casts,
    classes,
    conditionals,
    conversions,
    cpp,
    exceptions,
    functions,
    lambdas,
    launches,
    lints,
    literals,
    lookup,
    operators,
    overloads,
    packs,
    provided,
    statements,
    templates,
    type_ids,
    typenames,
    unknown_names,
    values,
)
from bgc.frontend.sema.context import Context, Rejected, error, unsupported
from bgc.frontend.sema.entities import (
    Constant,
    Entity,
    Field,
    Function,
    Object,
    Overloads,
    Poisoned,
    Provided,
)
from bgc.frontend.sema.values import Argument, BracedList, Category, FunctionSet, Operand, Value
from bgc.frontend.syntax import tree
from bgc.frontend.syntax.expression import ASSIGNMENTS
from bgc.ir import walk


def operand(cx: Context, node: tree.Expr) -> Operand:
    """Analyses an expression and emits its effects."""
    match node:
        case tree.NameExpr():
            return named(cx, lookup.resolve(cx, node.name), node.name)
        case tree.NumberLiteral():
            return literals.number(cx, node)
        case tree.Binary():
            if node.op in ASSIGNMENTS:
                return assignment.assign(cx, node, used=True)
            return operators.binary(cx, node)
        case tree.Parenthesized():
            return operand(cx, node.inner)
        case tree.MemberAccess():
            return _member_access(cx, node)
        case tree.Subscript():
            return _subscript(cx, node)
        case tree.Call():
            return calls.call(cx, node)
        case tree.Unary():
            if node.op in ("++", "--"):
                return assignment.increment(cx, node, used=True)
            return operators.unary(cx, node)
        case tree.Cast():
            return casts.cast(cx, node)
        case tree.Construct():
            return casts.construct(cx, node)
        case tree.StringLiteral():
            return literals.string(cx, node.value, node.span)
        case tree.CharLiteral():
            return literals.character(node)
        case tree.Keyword():
            return _keyword(cx, node)
        case tree.Conditional():
            return conditionals.conditional(cx, node)
        case tree.InitList():
            return BracedList(node.span, arguments(cx, node.items), node.designators)
        case tree.SizeOf():
            return _size_of(cx, node)
        case tree.SizeOfPack() if pack := packs.find(cx, node.name):
            return values.number(cpp.SIZE, len(pack.elements), node.span)
        case tree.TypeId():
            return type_ids.type_id(cx, node)
        case tree.KernelLaunch():
            return launches.launch(cx, node)
        case tree.Fold():
            return operators.fold(cx, node)
        case tree.New():
            return allocation.new(cx, node)
        case tree.Delete():
            return allocation.delete(cx, node)
        case tree.Throw():
            return exceptions.throw(cx, node)
        case tree.Lambda():
            return lambdas.closure(cx, node)
        case tree.StatementExpr():
            return statements.statement_expression(cx, node)
    raise error(codes.TEMPLATE_ARGUMENT, node.span, "there is no parameter pack to expand here")


def value(cx: Context, node: tree.Expr) -> Value:
    return as_value(cx, operand(cx, node))


def as_value(cx: Context, given: Operand) -> Value:
    if isinstance(given, Value):
        return given
    if isinstance(given, BracedList):
        message = "a list in braces has no type of its own"
        raise error(codes.TYPE_MISMATCH, given.span, message, "name the type before the braces")
    return functions.designator(cx, overloads.only_function(cx, given), given.span)


def discard(cx: Context, node: tree.Expr) -> None:
    """Analyses an expression whose value is not used."""
    if isinstance(node, tree.Binary) and node.op in ASSIGNMENTS:
        assignment.assign(cx, node, used=False)
    elif isinstance(node, tree.Binary) and node.op == "," and not cx.unit.overloads_comma:
        discard(cx, node.left)
        discard(cx, node.right)
    elif isinstance(node, tree.Unary) and node.op in ("++", "--"):
        assignment.increment(cx, node, used=False)
    elif isinstance(result := operand(cx, node), FunctionSet) and result.receiver is not None:
        as_value(cx, result)
    else:
        lints.discarded(cx, node, result)


def argument(cx: Context, node: tree.Expr) -> Argument:
    with cx.builder.capture() as effects:
        return Argument(operand(cx, node), effects)


def arguments(cx: Context, nodes: Iterable[tree.Expr]) -> list[Argument]:
    return [argument(inner, node) for inner, node in packs.expand(cx, nodes)]


def evaluated(cx: Context, held: Argument) -> Value:
    """Emits the effects that were held back."""
    cx.builder.emit(*held.effects)
    return as_value(cx, held.operand)


def named(cx: Context, entity: Entity, name: tree.Name) -> Operand:
    span, part = name.span, name.parts[-1]
    if isinstance(entity, Overloads):
        qualified = name.rooted or len(name.parts) > 1
        visible = lookup.declared_before(cx, entity.functions, span)
        return FunctionSet(span, part.identifier, visible, part.arguments, None, qualified)
    if isinstance(entity, Provided):
        return provided.value(cx, entity.name, part, span)
    match templates.applied(cx, entity, part, span):
        case Object() as found:
            return object_value(cx, found, part.identifier, span)
        case Constant(value=Function() as function):
            return FunctionSet(span, part.identifier, [function], qualified=True)
        case Constant(type_, int() | float() as number):
            return values.number(type_, number, span)
        case Field() as field:
            return field_of(cx, _implicit_object(cx, field, span), field, span)
        case Poisoned(causes):
            raise Rejected(*causes)
    message = f"'{part.identifier}' is not a value"
    raise error(codes.TYPE_MISMATCH, span, message, "a variable or a number is needed here")


def _implicit_object(cx: Context, field: Field, span: Span) -> Value:
    owner, this = cpp.Class(field.owner), cx.builder.this
    if this is not None and classes.base_path(this.type, owner) is not None:
        return values.lvalue(this.type, this.place)
    if cx.builder.unevaluated:
        return values.lvalue(owner, cx.builder.declare(field.owner.struct, span))
    message = f"the field '{field.name}' is used without an object"
    raise error(codes.INVALID_OPERANDS, span, message, f"write `object.{field.name}`")


def object_value(cx: Context, entity: Object, identifier: str, span: Span) -> Value:
    type_ = cpp.without_reference(entity.type)
    known = entity.known and walk.replace(entity.known, span=span)
    builder = cx.builder
    if entity.builder is not None and entity.builder is not builder and not builder.unevaluated:
        if known is not None:
            return values.scalar(cpp.unqualified(type_), known)
        message = f"'{identifier}' belongs to the enclosing function"
        hint = f"a lambda must capture it, as in `[&]` or `[{identifier}]`"
        raise error(codes.UNDECLARED_NAME, span, message, hint)
    if entity.builder is None and known is None:
        _check_side(cx, entity, identifier, span)
    return Value(type_, span, Category.LVALUE, walk.replace(entity.place, span=span), known)


def _check_side(cx: Context, entity: Object, identifier: str, span: Span) -> None:
    variable = root_variable(entity.place)
    space = variable.space if variable else ir.Space.HOST
    is_host_table = space is ir.Space.LITERAL and not (entity.constexpr or entity.span.file.library)
    declared = [Label(entity.span, "declared here")]
    if cx.builder.on_host and space in ir.SHARED_SPACES:
        message = f"the __shared__ variable '{identifier}' exists only in device code"
        hint = "have a kernel copy it to global memory"
        found = codes.DEVICE_VARIABLE_IN_HOST.error(span, message, hint, declared)
        cx.builder.side_errors.append(found)
    elif not cx.builder.on_host and space is ir.Space.HOST and entity.span.file.library:
        message = f"device code cannot use '{identifier}', which is for host code only"
        hint = "print with `printf` in a kernel" if identifier in ("cout", "cerr") else ""
        cx.builder.side_errors.append(codes.HOST_VARIABLE_IN_DEVICE.error(span, message, hint))
    elif not cx.builder.on_host and (space is ir.Space.HOST or is_host_table):
        message = f"device code cannot use the host variable '{identifier}'"
        hint = "pass it as an argument, or declare it `__device__` or `__constant__`"
        found = codes.HOST_VARIABLE_IN_DEVICE.error(span, message, hint, declared)
        cx.builder.side_errors.append(found)


def _keyword(cx: Context, node: tree.Keyword) -> Value:
    if node.word == "nullptr":
        return values.number(cpp.NULL_POINTER, 0, node.span)
    if node.word != "this":
        return values.number(cpp.BOOL, node.word == "true", node.span)
    this = cx.builder.this
    if this is None:
        raise error(codes.UNDECLARED_NAME, node.span, "'this' is used outside a member function")
    return values.scalar(cpp.Pointer(this.type), values.address(this.place, node.span))


def _size_of(cx: Context, node: tree.SizeOf) -> Value:
    if isinstance(node.operand, tree.TypeExpr):
        type_ = cpp.without_reference(typenames.resolve(cx, node.operand))
        asked = typenames.alias_alignment(cx, node.operand)
    else:
        type_, asked = value(cx.unevaluated(), node.operand).type, 0
    size = typenames.size_of(type_, node.span)
    if node.keyword == "alignof":
        return values.number(cpp.SIZE, max(asked, cpp.lower(type_).align), node.span)
    return values.scalar(cpp.SIZE, size)


def field_of(cx: Context, whole: Value, field: Field, span: Span) -> Value:
    lookup.check_access(cx, field, span)
    if field.packed and not cx.builder.on_host:
        hint = "read it in host code, or order the fields from largest to smallest"
        refusal = unsupported(span, "the fields of packed structs in device code", hint)
        cx.builder.side_errors += refusal.diagnostics
    place = classes.as_base(whole, cpp.Class(field.owner)).location
    for step in field.path:
        place = values.member(place, step, span)
    if isinstance(field.type, cpp.Reference):
        return values.lvalue(field.type.target, values.deref(values.load(place), span))
    cv = whole.type.cv & ~cpp.CONST if field.mutable else whole.type.cv
    category = Category.LVALUE if whole.is_lvalue else Category.XVALUE
    return Value(cpp.qualified(field.type, cv), span, category, place, bits=field.bits)


def _member_access(cx: Context, node: tree.MemberAccess) -> Operand:
    identifier = node.member.parts[-1].identifier
    if isinstance(node.base, tree.NameExpr) and identifier in ("x", "y", "z") and not node.arrow:
        entity = lookup.maybe(cx, node.base.name)
        if isinstance(entity, Provided) and entity.name in provided.THREAD_VARIABLES:
            return provided.thread_component(cx, entity.name, identifier, node.span)
    return member_of(cx, object_before(cx, node), node.member, node.span)


def object_before(cx: Context, node: tree.MemberAccess) -> Value:
    """The object on the left of `.` or `->`."""
    whole = value(cx, node.base)
    if not node.arrow:
        return whole
    passed: set[cpp.Type] = set()
    while isinstance(whole.type, cpp.Class) and whole.type not in passed:
        passed.add(whole.type)
        whole = overloads.operator(cx, "->", [Argument(whole)], node.span) or whole
    if not isinstance(cpp.decayed(whole.type), cpp.Pointer):
        message = f"'->' needs a pointer, and this is {cpp.quote(whole.type)}"
        raise error(codes.INVALID_OPERANDS, node.base.span, message, "did you mean `.`?")
    return operators.dereference(cx, whole, node.span)


def member_of(cx: Context, whole: Value, name: tree.Name, span: Span) -> Operand:
    identifier = name.parts[-1].identifier
    if not isinstance(whole.type, cpp.Class):
        is_pointer = isinstance(whole.type, cpp.Pointer)
        hint = (
            "did you mean `->`, or to index it first?"
            if is_pointer
            else "only structs have members"
        )
        message = f"{cpp.quote(whole.type)} has no member '{identifier}'"
        raise error(codes.NO_MEMBER, name.span, message, hint)
    typenames.require_complete(whole.type, span)
    scope = whole.type.info.scope
    if len(name.parts) > 1:
        in_class = lookup.in_scope(cx.unit, scope, name.parts[0].identifier)
        scope = lookup.qualifier(cx.within(scope) if in_class else cx, name) or scope
    entity = lookup.in_scope(cx.unit, scope, identifier)
    if entity is None:
        raise unknown_names.not_found(cx, scope, identifier, name.span)
    if isinstance(entity, Field):
        if classes.base_path(whole.type, cpp.Class(entity.owner)) is None:
            raise unsupported(span, "a member of an unrelated class here")
        return field_of(cx, whole, entity, span)
    found = named(cx, entity, name)
    return replace(found, receiver=whole) if isinstance(found, FunctionSet) else found


def _subscript(cx: Context, node: tree.Subscript) -> Value:
    base, index = argument(cx, node.base), argument(cx, node.index)
    if overloaded := overloads.operator(cx, "[]", [base, index], node.span):
        return overloaded
    if base.type and cpp.is_integral(base.type) and isinstance(index.type, cpp.Pointer | cpp.Array):
        base, index = index, base
    whole = conversions.as_builtin(cx, evaluated(cx, base))
    if not isinstance(whole.type, cpp.Pointer | cpp.Array):
        message = f"{cpp.quote(whole.type)} is not an array or pointer, so it cannot be indexed"
        hint = "a flat array takes one index, as in `a[row * width + column]`"
        raise error(codes.INVALID_OPERANDS, node.base.span, message, hint)
    with cx.builder.capture() as effects:
        position = conversions.integer(cx, evaluated(cx, index), "an index")
    if isinstance(whole.type, cpp.Array) and not cpp.is_variable_length(whole.type):
        place = cx.builder.pin(whole.location) if effects else whole.location
        cx.builder.emit(*effects)
        category = Category.LVALUE if whole.is_lvalue else Category.XVALUE
        element = values.element(place, position, node.span)
        return Value(whole.type.element, node.span, category, element)
    pointer, position = cx.builder.sequence(
        [([], conversions.read(cx, whole)), (effects, position)]
    )
    type_ = cpp.decayed(whole.type)
    assert isinstance(type_, cpp.Pointer)
    stepped = operators.advance(type_, pointer, position, node.span)
    return operators.dereference(cx, values.scalar(type_, stepped), node.span)
