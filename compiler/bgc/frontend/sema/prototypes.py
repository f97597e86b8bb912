"""Declaring functions, and matching each declaration with any earlier one."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Label
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    cpp,
    deduction,
    functions,
    lookup,
    opaque,
    templates,
)
from bgc.frontend.sema.context import Context, Unit, error
from bgc.frontend.sema.entities import (
    ClassInfo,
    Definition,
    Function,
    Overloads,
    Scope,
)
from bgc.frontend.syntax import tree


def declares_function(node: tree.Declaration) -> bool:
    is_typedef = "typedef" in node.specifiers
    return (
        not is_typedef
        and bool(node.declarators)
        and isinstance(node.declarators[0].type, tree.FunctionOf)
    )


def new_function(
    cx: Context,
    node: tree.Declaration,
    declarator: tree.Declarator,
    template_parameters: list[tree.TemplateParameter] | None,
    owner: ClassInfo | None,
) -> Function:
    type_, name = declarator.type, declarator.name
    if name is None or not isinstance(type_, tree.FunctionOf):
        raise error(codes.INVALID_DECLARATION, declarator.span, "a function needs a name")
    identifier = name.parts[-1].identifier
    function = Function(
        identifier,
        cx.scope.qualify(identifier),
        name.span,
        cx.scope,
        type_,
        node.specifiers,
        [*node.attributes, *declarator.attributes],
        owner,
    )
    function.template_parameters = template_parameters or None
    cx.unit.overloads_comma |= identifier == "operator,"
    function.deleted, function.pure = declarator.special == "delete", declarator.special == "0"
    function.defaulted = declarator.special == "default"
    if declarator.body is not None:
        function.definition = Definition(
            type_, declarator.body, cx.scope, name.span, template_parameters
        )
    if cx.unit.salvaging and not function.library:
        cx.unit.user_functions.append(function)
    if type_.inner is None and not (function.is_constructor or function.is_destructor):
        hint = "write `void` before its name"
        raise error(
            codes.INVALID_DECLARATION, name.span, f"'{identifier}' has no return type", hint
        )
    return function


def add_overload(cx: Context, scope: Scope, function: Function) -> None:
    existing = scope.names.get(function.identifier)
    if isinstance(existing, Overloads):
        scope.names[function.identifier] = Overloads([*existing.functions, function])
    else:
        lookup.add(cx, scope, function.identifier, Overloads([function]), function.span)


def check_later(cx: Context, function: Function) -> None:
    """Users' functions are compiled even if nothing calls them, so that their errors show."""
    if function.library or templates.is_instance(function.scope):
        return
    if cx.unit.salvaging and function.runs_on(ir.Side.HOST) and not function.is_kernel:
        return
    if function.template_parameters is None:
        cx.unit.unchecked.append(function)
    elif function.is_kernel and function.name not in cx.unit.kernel_templates:
        cx.unit.kernel_templates.append(function.name)


def declare(
    cx: Context,
    node: tree.Declaration,
    declarator: tree.Declarator,
    template_parameters: list[tree.TemplateParameter] | None = None,
) -> None:
    """A function outside any class body. Empty `template_parameters` are `template <>`."""
    assert declarator.name is not None
    qualifier = lookup.qualifier(cx, declarator.name)
    scope = qualifier or cx.scope.namespace
    inner = cx if qualifier is None else cx.within(scope)
    function = new_function(inner, node, declarator, template_parameters, scope.owner)
    if not function.library and function.template_parameters is None:
        functions.signature(cx.unit, function)
    candidates = _same_name(cx.unit, scope, function)
    if template_parameters == [] and (target := _specialized(cx, candidates, function, declarator)):
        target.definition, target.explicit = function.definition, True
        target.specifiers |= function.specifiers
        return
    earlier = next((each for each in candidates if _redeclares(cx.unit, function, each)), None)
    if earlier is not None:
        _merge(earlier, function, overrides=template_parameters == [])
        function = earlier
    elif qualifier is not None or template_parameters == []:
        message = f"this '{function.identifier}' matches no earlier declaration"
        labels = [Label(each.span, "declared here") for each in candidates[:3]]
        raise error(
            codes.NO_MEMBER, function.span, message, "compare the parameters and `const`", *labels
        )
    else:
        add_overload(cx, scope, function)
        if scope is cx.unit.globals:
            _warn_if_replacement(cx.unit, function)
    check_later(cx, function)


def _warn_if_replacement(unit: Unit, function: Function) -> None:
    """C++ gives the whole program an operator that takes the place of the library's."""
    name = function.identifier
    if not name.startswith(("operator new", "operator delete")):
        return
    if function.template_parameters is not None:
        return
    placement = functions.signature(unit, function).types[1:]
    if not placement or (placement == (cpp.SIZE,) and "delete" in name):
        message = f"this '{name}' serves neither the code above it nor the library's containers"
        hint = "with nvcc it serves the whole program; one inside a class is the same in both"
        unit.report(codes.UNSUPPORTED_FEATURE.warning(function.span, message, hint))


def _same_name(unit: Unit, scope: Scope, function: Function) -> list[Function]:
    if owner := scope.owner:
        if function.is_constructor:
            return owner.constructors
        if function.identifier == "operator":
            return owner.conversions
        if function.is_destructor:
            return [owner.destructor] if owner.destructor else []
    found = lookup.declared(unit, scope, function.identifier)
    return found.functions if isinstance(found, Overloads) else []


def _redeclares(unit: Unit, function: Function, earlier: Function) -> bool:
    if function.library != earlier.library or len(function.type.parameters) != len(
        earlier.type.parameters
    ):
        return False
    both_defined = function.definition is not None and earlier.definition is not None
    if (function.library or function.template_parameters) and both_defined:
        return False
    if function.library and any(
        function.runs_on(side) != earlier.runs_on(side) for side in ir.Side
    ):
        return False
    return functions.same_signature(unit, function, earlier) and (
        not function.template_parameters
        or opaque.constraints(unit, function) == opaque.constraints(unit, earlier)
    )


def _merge(earlier: Function, later: Function, overrides: bool) -> None:
    if later.definition is not None:
        if earlier.definition is not None and not overrides:
            message = f"redefinition of '{later.identifier}'"
            first = Label(earlier.definition.span, "first defined here")
            raise error(codes.REDEFINITION, later.span, message, "rename or remove one", first)
        earlier.definition = later.definition
    if earlier.compiled and earlier.is_kernel != later.is_kernel:
        message = f"'{later.identifier}' was first declared without `__global__`"
        raise error(
            codes.INVALID_KERNEL, later.span, message, "", Label(earlier.span, "declared here")
        )
    earlier.defaulted |= later.defaulted
    earlier.specifiers |= later.specifiers
    earlier.attributes = earlier.attributes + later.attributes
    if any(each.default for each in later.type.parameters):
        pairs = zip(earlier.type.parameters, later.type.parameters, strict=True)
        parameters = [replace(old, default=old.default or new.default) for old, new in pairs]
        earlier.type, earlier.signature = replace(earlier.type, parameters=parameters), None


def _specialized(
    cx: Context, candidates: list[Function], written: Function, declarator: tree.Declarator
) -> Function | None:
    """The instance of a template that an explicit specialisation or instantiation names."""
    assert declarator.name is not None
    explicit = templates.resolve_arguments(cx, declarator.name.parts[-1].arguments or [])
    declared = functions.signature(cx.unit, written)
    wanted = cpp.Function(declared.result or cpp.VOID, declared.types)
    found = (
        deduction.for_type(cx, each, explicit, wanted)
        for each in candidates
        if each.template_parameters
    )
    return next(filter(None, found), None)


def instantiate_explicitly(
    cx: Context, node: tree.Declaration, declarator: tree.Declarator
) -> None:
    assert declarator.name is not None
    found = lookup.resolve(cx, declarator.name)
    written = new_function(cx, node, declarator, None, None)
    target = _specialized(
        cx, found.functions if isinstance(found, Overloads) else [], written, declarator
    )
    if target is None:
        raise error(codes.TEMPLATE_ARGUMENT, written.span, "this matches no function template")
    cx.unit.unchecked.append(target)
