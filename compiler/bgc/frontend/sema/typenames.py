"""From a type as written to the type that it means."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    constants,
    conversions,
    cpp,
    enums,
    expressions,
    lookup,
    packs,
    templates,
    values,
)
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.entities import Field, Object, Parameter, Template, TypeName
from bgc.frontend.sema.values import Category, Value
from bgc.frontend.syntax import tree

MAX_OBJECT_BYTES = 2**38


def auto_key(node: tree.TypeExpr) -> str | None:
    """The name under which a scope binds this `auto`, once it is deduced."""
    is_auto = isinstance(node, tree.BuiltinType) and node.keywords == "auto"
    return f"auto {id(node)}" if is_auto else None


def find_auto(node: tree.TypeExpr | None) -> tree.TypeExpr | None:
    while isinstance(node, tree.Qualified | tree.PointerTo | tree.ReferenceTo | tree.ArrayOf):
        node = node.inner
    if node is None or auto_key(node):
        return node
    return node if isinstance(node, tree.Decltype) and node.operand is None else None


def resolve(cx: Context, node: tree.TypeExpr, variable_length: bool = False) -> cpp.Type:
    match node:
        case tree.BuiltinType():
            return _builtin(cx, node)
        case tree.NamedType():
            return named(cx, node.name)
        case tree.Qualified():
            cv = cpp.CONST * node.const | cpp.VOLATILE * node.volatile
            return cpp.qualified(resolve(cx, node.inner, variable_length), cv)
        case tree.PointerTo():
            target = resolve(cx, node.inner, variable_length)
            if isinstance(target, cpp.Reference):
                raise _invalid(node.span, "a pointer cannot point to a reference")
            # Templates older than `enable_if` rule themselves out with `char (*)[condition]`.
            if (
                isinstance(target, cpp.Array)
                and target.count == 0
                and templates.is_instance(cx.scope)
            ):
                raise _invalid(node.span, "the array's size is 0")
            return cpp.Pointer(target)
        case tree.ReferenceTo():
            target = resolve(cx, node.inner)
            if isinstance(target, cpp.Void):
                raise _invalid(node.span, "a reference cannot refer to 'void'")
            return cpp.reference_to(target, node.rvalue)
        case tree.ArrayOf():
            return _array(cx, node, variable_length)
        case tree.FunctionOf():
            types = tuple(cpp.unqualified(each.type) for each in parameters(cx, node))
            result = resolve(cx, node.inner) if node.inner else cpp.VOID
            return cpp.Function(result, types, node.variadic)
        case tree.Decltype():
            if node.operand is None:
                raise _invalid(node.span, "'decltype(auto)' is not allowed here")
            type_ = declared_type(cx, node.operand)
            return cpp.without_reference(type_) if node.is_typeof else type_
        case tree.ClassSpecifier():
            return specified(cx, node) or classes.declare(cx, node)
        case tree.EnumSpecifier():
            return specified(cx, node) or enums.declare(cx, node)


def aliased(cx: Context, node: tree.TypeExpr, name: str) -> cpp.Type:
    """The type that a `typedef` or an alias template calls `name`."""
    type_ = resolve(cx, node)
    if node.span.file.library and isinstance(node, tree.NamedType) and isinstance(type_, cpp.Class):
        info, part = type_.info, node.name.parts[-1]
        is_instance = part.arguments and part.identifier == info.identifier
        if is_instance and _is_internal(info.name) and not _is_internal(name):
            info.public_name = info.public_name or name
    return type_


def _is_internal(name: str) -> bool:
    return "::__" in name.partition("<")[0]


def _invalid(span: Span, message: str) -> Exception:
    return error(codes.INVALID_DECLARATION, span, message)


def specified(cx: Context, node: tree.ClassSpecifier | tree.EnumSpecifier) -> cpp.Type | None:
    """The type that this specifier has already defined here, for an earlier declarator."""
    return cx.scope.tags.get(specifier_key(node))


def specifier_key(node: tree.ClassSpecifier | tree.EnumSpecifier) -> str:
    return f"specifier {id(node)}"


def _builtin(cx: Context, node: tree.BuiltinType) -> cpp.Type:
    if key := auto_key(node):
        deduced = lookup.find(cx, key)
        if not isinstance(deduced, TypeName):
            raise _invalid(node.span, "'auto' needs an initialiser to take its type from")
        return deduced.type
    if node.keywords == "long double":
        message = "'long double' has only the size and precision of 'double' here"
        cx.unit.report(codes.LONG_DOUBLE.warning(node.span, message, "use `double`"))
    return cpp.VOID if node.keywords == "void" else cpp.Arithmetic(node.keywords)


def named(cx: Context, name: tree.Name) -> cpp.Type:
    entity = lookup.resolve(cx, name, codes.UNKNOWN_TYPE)
    entity = templates.applied(cx, entity, name.parts[-1], name.span)
    identifier = name.parts[-1].identifier
    if isinstance(entity, Template):
        message = f"use of template '{identifier}' requires template arguments"
        raise error(codes.TEMPLATE_ARGUMENT, name.span, message, f"write `{identifier}<...>`")
    if not isinstance(entity, TypeName):
        raise error(codes.UNKNOWN_TYPE, name.span, f"'{identifier}' does not name a type")
    return entity.type


def _array(cx: Context, node: tree.ArrayOf, variable_length: bool) -> cpp.Type:
    element = resolve(cx, node.inner, variable_length)
    if isinstance(element, cpp.Reference | cpp.Function):
        raise _invalid(node.span, f"an array cannot hold elements of type {cpp.quote(element)}")
    require_complete(element, node.span)
    if node.count is None:
        return cpp.Array(element, None)
    if variable_length and not constants.is_constant(cx, node.count):
        length = conversions.integer(cx, expressions.value(cx, node.count))
        held = cx.builder.declare(ir.U64, node.span, values.convert(length, ir.U64))
        return cpp.Array(element, held.variable)
    hint = "use a `const int` or a macro; for shared memory sized at launch, `extern __shared__`"
    count = constants.integer(cx, node.count, "an array's size", hint)
    if count < 0 or count * cpp.lower(element).size > MAX_OBJECT_BYTES:
        problem = "negative" if count < 0 else "too large"
        raise _invalid(node.count.span, f"the array's size, {count}, is {problem}")
    return cpp.Array(element, count)


def parameters(cx: Context, node: tree.FunctionOf) -> list[Parameter]:
    result = []
    for index, parameter in enumerate(node.parameters):
        for inner in packs.each(cx, parameter.type) if parameter.pack else [cx]:
            written = parameter.type
            if isinstance(written, tree.ArrayOf):
                # The size is not part of the type, and may name another parameter.
                written = tree.PointerTo(written.span, written.inner)
            type_ = resolve(inner, written)
            if isinstance(type_, cpp.Array | cpp.Function):
                type_ = cpp.decayed(type_)
            if isinstance(type_, cpp.Void):
                raise _invalid(parameter.span, "a parameter cannot have type 'void'")
            result.append(
                Parameter(parameter.name, type_, parameter.span, parameter.default, index)
            )
    return result


def declared_type(cx: Context, operand: tree.Expr) -> cpp.Type:
    """`decltype(operand)`."""
    if isinstance(operand, tree.NameExpr):
        entity = lookup.maybe(cx, operand.name)
        if isinstance(entity, Object | Field):
            return entity.declared or entity.type
    value = expressions.value(cx.unevaluated(), operand)
    if isinstance(operand, tree.MemberAccess):
        whole = expressions.object_before(cx.unevaluated(), operand).type
        if isinstance(whole, cpp.Class):
            entity = lookup.in_scope(cx.unit, whole.info.scope, operand.member.parts[-1].identifier)
            if isinstance(entity, Field):
                return entity.type
    is_named = isinstance(operand, tree.MemberAccess | tree.NameExpr)
    return value.type if is_named else type_with_category(value)


def type_with_category(value: Value) -> cpp.Type:
    if value.category is Category.PRVALUE:
        return value.type
    return cpp.Reference(value.type, value.category is Category.XVALUE)


def require_complete(type_: cpp.Type, span: Span) -> None:
    inner = cpp.innermost(type_)
    if isinstance(inner, cpp.Class):
        classes.define(inner.info)
    if (
        isinstance(inner, cpp.Void | cpp.Function)
        or (isinstance(inner, cpp.Class) and not inner.info.complete)
        or (isinstance(type_, cpp.Array) and type_.count is None)
    ):
        message = f"{cpp.quote(type_)} is an incomplete type, so its size is unknown"
        raise error(codes.INCOMPLETE_TYPE, span, message, "define it first, or use a pointer to it")


def size_of(type_: cpp.Type, span: Span) -> ir.Expr:
    """In bytes, as a u64."""
    require_complete(type_, span)
    size = values.const(ir.U64, cpp.lower(type_).size, span)
    count = run_length(type_, span)
    return size if count is None else values.binary("*", count, size, span)


def run_length(type_: cpp.Type, span: Span) -> ir.Expr | None:
    """How many of its lowered type a variable-length array holds; None for any other type."""
    if not isinstance(type_, cpp.Array) or not cpp.is_variable_length(type_):
        return None
    if type_.count is None:
        raise unsupported(span, "this use of a variable-length array")
    if isinstance(type_.count, int):
        count: ir.Expr = values.const(ir.U64, type_.count, span)
    else:
        count = values.read(type_.count, span)
    inner = run_length(type_.element, span)
    return count if inner is None else values.binary("*", count, inner, span)


def declared_alignment(cx: Context, node: tree.Declaration, declarator: tree.Declarator) -> int:
    """What is asked for beyond the type's own, or 0."""
    asked = alignment(cx, [*node.attributes, *declarator.attributes])
    return max(asked, alias_alignment(cx, declarator.type))


def alias_alignment(cx: Context, node: tree.TypeExpr) -> int:
    while isinstance(node, tree.Qualified | tree.ArrayOf):
        node = node.inner
    if not (cx.unit.aligns_aliases and isinstance(node, tree.NamedType)):
        return 0
    entity = lookup.maybe(cx, node.name)
    return entity.align if isinstance(entity, TypeName) else 0


def alignment(cx: Context, attributes: list[tree.Attribute]) -> int:
    """The alignment that attributes ask for, or 0."""
    result = 0
    for attribute in attributes:
        if attribute.name != "aligned":
            continue
        argument = attribute.arguments[0] if attribute.arguments else None
        if argument is None:
            wanted = 16
        elif isinstance(argument, tree.TypeExpr):
            type_ = resolve(cx, argument)
            require_complete(type_, attribute.span)
            wanted = cpp.lower(type_).align
        else:
            wanted = constants.integer(cx, argument, "an alignment")
        if wanted < 0 or wanted & (wanted - 1):
            raise _invalid(attribute.span, f"the alignment {wanted} is not a power of two")
        result = max(result, wanted)
    return result
