"""Lambdas: a struct of captures, with a call operator."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    conversions,
    cpp,
    deduction,
    expressions,
    functions,
    initialization,
    layout,
    lifetimes,
    lookup,
    packs,
    returns,
    special_members,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.entities import (
    ClassInfo,
    Definition,
    Field,
    Function,
    Object,
    Overloads,
    Pack,
    Scope,
    TypeName,
)
from bgc.frontend.sema.values import Argument, Category, Value
from bgc.frontend.syntax import tree

_Captured = dict[str, tuple[Argument, cpp.Type]]
_STATIC_WORDS = frozenset({"static", "thread_local", "__shared__"})


def closure(cx: Context, node: tree.Lambda) -> Value:
    span = node.span
    captured = _captures(cx, node)
    outer = cx.builder.function
    name = f"{outer.name if outer else ''}::lambda at line {span.line}".removeprefix("::")
    info = classes.new_class(cx, name, "lambda", span)
    info.fields = [Field(name, type_, info, span) for name, (_, type_) in captured.items()]
    initialised = {capture.name for capture in node.captures if capture.value is not None}
    for field in info.fields:
        if field.name not in initialised and isinstance(
            outside := lookup.find(cx, field.name), Object
        ):
            field.known, field.declared = outside.known, outside.declared or outside.type
            if outside.declared and not isinstance(field.type, cpp.Reference):
                # As in g++, a copy of a copy does not take the enclosing lambda's `const`.
                field.type = cpp.with_cv(field.type, cpp.without_reference(outside.declared).cv)
        if not isinstance(field.type, cpp.Reference):
            typenames.require_complete(field.type, span)
    info.scope.names["operator()"] = Overloads([_call_operator(cx, node, info)])
    info.aggregate = False
    special_members.declare(cx, info)
    layout.lay_out(info, [(field, None, 0) for field in info.fields])
    info.complete = True
    type_ = cpp.Class(info)
    whole = values.lvalue(type_, place := cx.builder.declare(info.struct, span))
    for field, (source, _) in zip(info.fields, captured.values(), strict=True):
        target = special_members.storage(whole, field)
        if isinstance(field.type, cpp.Array):
            special_members.copy_into(cx, target, expressions.evaluated(cx, source), assign=False)
        else:
            initialization.initialize(cx, target.location, field.type, [source], span)
    lifetimes.register(cx, type_, place, temporary=True)
    return Value(type_, span, Category.PRVALUE, place)


def _call_operator(cx: Context, node: tree.Lambda, info: ClassInfo) -> Function:
    type_ = replace(node.type, const="mutable" not in node.specifiers)
    generic = [
        tree.TemplateParameter(parameter.span, key, None, pack=parameter.pack)
        for parameter in type_.parameters
        if (auto := typenames.find_auto(parameter.type)) and (key := typenames.auto_key(auto))
    ] or None
    # The body must not see what the enclosing blocks declare later.
    scope = _snapshot(cx.scope)
    return Function(
        "operator()",
        info.name,
        node.span,
        scope,
        type_,
        node.specifiers,
        owner=info,
        definition=Definition(type_, node.body, scope, node.span, generic),
        template_parameters=generic,
        captures=info.fields,
    )


def _snapshot(scope: Scope) -> Scope:
    if scope.prefix is not None or scope.parent is None:
        return scope
    return replace(scope, parent=_snapshot(scope.parent), names=dict(scope.names))


def _captures(cx: Context, node: tree.Lambda) -> _Captured:
    captured: _Captured = {}
    this, span = cx.builder.this, node.span
    for capture in node.captures:
        if capture.name.endswith("this"):
            if this is None:
                raise error(
                    codes.UNDECLARED_NAME, capture.span, "there is no 'this' to capture here"
                )
            source = Argument(values.lvalue(this.type, this.place))
            captured["this"] = _capture(cx, source, by_reference=capture.name == "this")
        elif capture.value is not None:
            source = expressions.argument(cx, capture.value)
            type_ = expressions.as_value(cx, source.operand).type
            captured[capture.name] = (
                source,
                cpp.Reference(type_) if capture.by_reference else cpp.decayed(type_),
            )
        elif pack := packs.find(cx, capture.name):
            captured |= _capture_pack(cx, capture.name, pack, capture.by_reference, capture.span)
        else:
            name = tree.Name(capture.span, [tree.NamePart(capture.name)])
            source = expressions.argument(cx, tree.NameExpr(capture.span, name))
            captured[capture.name] = _capture(cx, source, capture.by_reference)
    if not node.default_capture:
        return captured
    parameters = {parameter.name for parameter in node.type.parameters}
    for identifier in dict.fromkeys(node.body.identifiers):
        entity = (
            None
            if identifier in captured or identifier in parameters
            else lookup.find(cx, identifier)
        )
        if isinstance(entity, Object) and entity.builder is cx.builder:
            if entity.known is not None and identifier not in node.body.addressed:
                continue
            source = Argument(expressions.object_value(cx, entity, identifier, span))
            captured[identifier] = _capture(cx, source, node.default_capture == "&")
        elif isinstance(entity, Pack):
            by_reference = node.default_capture == "&"
            captured = _capture_pack(cx, identifier, entity, by_reference, span) | captured
        elif this and "this" not in captured and (identifier == "this" or _needs(this, entity)):
            captured["this"] = _capture(cx, Argument(values.lvalue(this.type, this.place)), True)
    return captured


def _capture_pack(cx: Context, name: str, pack: Pack, by_reference: bool, span: Span) -> _Captured:
    """Its elements are captured as `name#0`, `name#1` and so on."""
    return {
        f"{name}#{index}": _capture(
            cx, Argument(expressions.object_value(cx, each, name, span)), by_reference
        )
        for index, each in enumerate(pack.elements)
        if isinstance(each, Object) and each.builder is cx.builder
    }


def _needs(this: Object, entity: object) -> bool:
    """Whether a name is a member's, or may come before one, as in `Base::f()`."""
    if isinstance(entity, TypeName):
        return classes.base_path(this.type, entity.type) is not None
    return isinstance(entity, Field) or (
        isinstance(entity, Overloads) and any(function.has_this for function in entity.functions)
    )


def _capture(cx: Context, source: Argument, by_reference: bool) -> tuple[Argument, cpp.Type]:
    value = conversions.materialize(cx, expressions.as_value(cx, source.operand))
    if isinstance(value.type, cpp.Array) and cpp.is_variable_length(value.type):
        element, span = value.type.element, value.span
        if cpp.is_variable_length(element) or not by_reference:
            hint = "capture a pointer to its first element"
            raise unsupported(span, "this capture of a variable-length array", hint)
        # Its length stays behind, in the enclosing function.
        unsized = cpp.Array(element, None)
        value = values.lvalue(unsized, values.reinterpret(value.location, cpp.lower(unsized), span))
    if by_reference or isinstance(value.type, cpp.Function):
        return Argument(replace(value, category=Category.LVALUE)), cpp.Reference(value.type)
    return source, value.type


def enter_body(cx: Context, captures: list[Field], span: Span) -> None:
    """Binds the captured names, and `this` as the enclosing function had it."""
    closure_object, cx.builder.this = cx.builder.this, None
    gathered: dict[str, list[Object]] = {}
    for field in captures:
        assert closure_object is not None
        whole = values.lvalue(closure_object.type, closure_object.place)
        value = expressions.field_of(cx, whole, field, span)
        entity = Object(value.type, value.location, span, builder=cx.builder)
        entity.known, entity.declared = field.known, field.declared or field.type
        if field.name == "this":
            cx.builder.this = entity
        elif "#" in field.name:
            gathered.setdefault(field.name.partition("#")[0], []).append(entity)
        else:
            cx.scope.names[field.name] = entity
    cx.scope.names |= {name: Pack(tuple(elements)) for name, elements in gathered.items()}


def plain_function(type_: cpp.Type) -> Function | None:
    """The function, or template, to which a lambda without captures converts."""
    if not isinstance(type_, cpp.Class):
        return None
    info = type_.info
    operators = info.scope.names.get("operator()")
    if not isinstance(operators, Overloads) or operators.functions[0].captures != []:
        return None
    (call,) = operators.functions
    free = replace(call, owner=None, signature=None, compiled={}, specializations={})
    free.call_operator = call
    plain = info.scope.names.setdefault("plain function", Overloads([free]))
    assert isinstance(plain, Overloads)
    return plain.functions[0]


def must_forward(function: Function, definition: Definition) -> bool:
    """Whether this plain function has variables to share with its lambda. Others save the call."""
    return bool(function.call_operator) and not _STATIC_WORDS.isdisjoint(definition.body.words)


def forward(cx: Context, function: Function) -> None:
    """The body of a plain function that calls its lambda. No argument is copied on the way."""
    unit, builder, span, call = cx.unit, cx.builder, function.span, function.call_operator
    assert call is not None and call.owner is not None and builder.compiled is not None
    this = values.address(builder.declare(call.owner.struct, span), span)
    if function.template is not None:
        call = functions.specialization(unit, call, function.arguments)
    functions.signature(unit, function).result = functions.result_type(
        unit, call, span, builder.side
    )
    returns.settle(cx, function)
    operands: list[ir.Expr] = [values.read(each, span) for each in builder.compiled.parameters]
    operands.insert(builder.result_place is not None, this)
    result = builder.result(builder.compiled.result, span)
    builder.emit(ir.Call(span, result, functions.callee(cx, call, span), tuple(operands)))
    builder.emit(ir.Return(span, values.read(result, span) if result else None))


def as_plain_function(cx: Context, type_: cpp.Type, target: cpp.Type) -> Function | None:
    wanted = target.target if isinstance(target, cpp.Pointer) else None
    if not isinstance(wanted, cpp.Function) or (plain := plain_function(type_)) is None:
        return None
    found = deduction.for_type(cx, plain, [], wanted)
    return found if found and functions.type_of(cx.unit, found) == wanted else None
