"""Declaring templates, and instantiating those of classes, aliases and variables."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    constants,
    cpp,
    deduction,
    expressions,
    functions,
    guides,
    lookup,
    members,
    opaque,
    overloads,
    packs,
    prototypes,
    typenames,
    variables,
)
from bgc.frontend.sema.context import Context, Rejected, Unit, error, unsupported
from bgc.frontend.sema.entities import (
    ClassInfo,
    Constant,
    Entity,
    Function,
    Outside,
    Overloads,
    Pack,
    Placeholder,
    Poisoned,
    Scope,
    Specialization,
    Template,
    TypeName,
)
from bgc.frontend.sema.values import FunctionSet
from bgc.frontend.syntax import tree
from bgc.frontend.syntax.tree import NameKind
from bgc.ir.evaluate import fit

Parameters = list[tree.TemplateParameter]

# Marks a scope that binds a template's parameters.
_INSTANCE = "template instance"


def parse(cx: Context, node: tree.Template) -> tuple[list[Parameters], tree.Decl]:
    """The parameters of each `template <...>`, and the declaration after them."""
    inner, headers = cx.nested(), []
    declaration: tree.Decl = node
    while isinstance(declaration, tree.Template):
        parameters = []
        for deferred in declaration.parameters or ():
            parameters.append(parameter := inner.parse(deferred))
            kind = NameKind.TYPE_TEMPLATE if parameter.is_template else NameKind.TYPE
            inner.scope.names[parameter.name] = Placeholder(
                NameKind.VALUE if parameter.type else kind
            )
        headers.append(parameters)
        declaration = inner.parse(declaration.declaration)
    return headers, declaration


def declare(cx: Context, node: tree.Template) -> None:
    if node.parameters is None:
        cx.unit.explicit_instantiations.append((cx.scope, node.declaration))
    headers, declaration = parse(cx, node)
    if isinstance(declaration, tree.DeductionGuide):
        guides.declare(cx, declaration, headers[-1])
        return
    if not isinstance(declaration, tree.Declaration):
        raise error(codes.INVALID_DECLARATION, node.span, "this cannot be a template")
    declarator = declaration.declarators[0] if declaration.declarators else None
    base = declaration.base
    class_ = base if isinstance(base, tree.ClassSpecifier) else None
    name = declarator.name if declarator else class_.name if class_ else None
    if name is None:
        raise error(codes.INVALID_DECLARATION, node.span, "a template needs a name")
    # The parser may meet `make<T>().member<int>()` before anything has instantiated the class.
    for member in (class_.members or ()) if class_ else ():
        if member.words[0] == "template":
            cx.unit.member_templates.update(member.declares or ())
    if node.parameters is None:
        if declarator and prototypes.declares_function(declaration):
            prototypes.instantiate_explicitly(cx, declaration, declarator)
    elif declarator and headers[0] and (owner := _qualifying_template(cx, name)):
        owner.outside.append(Outside(headers, declaration, declarator))
    elif headers[0] and any(part.arguments is not None for part in name.parts[:-2]):
        raise _nested_outside(name)
    elif declarator and prototypes.declares_function(declaration):
        prototypes.declare(cx, declaration, declarator, headers[-1])
    elif declarator and len(name.parts) > 1 and name.parts[-1].arguments is None:
        if (scope := lookup.qualifier(cx, name)) and scope.owner:
            scope.owner.specialized.add(name.parts[-1].identifier)
        variables.declare(cx, declaration, declarator)
    elif (pattern := name.parts[-1].arguments) is not None:
        primary = lookup.resolve(cx, name)
        if not isinstance(primary, Template):
            raise error(codes.TEMPLATE_ARGUMENT, name.span, "only a template can be specialised")
        if not name.span.file.library:
            _check_pattern(cx, pattern, {each.name for header in headers for each in header})
        primary.specializations.append(Specialization(headers[-1], pattern, declaration, cx.scope))
    elif any(part.arguments is not None for part in name.parts):
        raise _nested_outside(name)
    elif (scope := lookup.qualifier(cx, name)) is not None:
        _primary(cx.within(scope), name, headers[-1], declaration)
    else:
        _primary(cx, name, headers[-1], declaration)


def _check_pattern(cx: Context, pattern: Sequence[packs.Pattern], unknown: set[str]) -> None:
    """Reports the errors that would otherwise only keep a specialisation from ever matching."""
    for each in pattern:
        if unknown.isdisjoint(packs.mentioned(each)):
            resolve_arguments(cx, [each])
        elif isinstance(each, tree.NamedType | tree.NameExpr):
            *outer, last = each.name.parts
            if not last.arguments or any(p.arguments or p.identifier in unknown for p in outer):
                continue
            # What else bgc lacks is no type's template, but `std::string` ought to match this one.
            find = lookup.resolve if last.identifier.startswith("basic_") else lookup.maybe
            found = None if last.identifier in unknown else find(cx, each.name)
            if isinstance(found, Template):
                single = [a for a in last.arguments if not isinstance(a, tree.PackExpansion)]
                group(found.parameters, [Pack(())] * len(single), each.span)
            _check_pattern(cx, last.arguments, unknown)


def _nested_outside(name: tree.Name) -> Rejected:
    what = "defining a class template's nested class, or a member of that, outside the template"
    return unsupported(name.span, what, "move it inside")


def _qualifying_template(cx: Context, name: tree.Name) -> Template | None:
    if len(name.parts) < 2 or name.parts[-2].arguments is None:
        return None
    found = lookup.resolve(cx, replace(name, parts=name.parts[:-1]))
    return found if isinstance(found, Template) else None


def with_defaults_of(parameters: Parameters, earlier: Parameters) -> Parameters:
    pairs = zip(parameters, earlier, strict=True)
    return [replace(new, default=new.default or old.default) for new, old in pairs]


def _primary(
    cx: Context, name: tree.Name, parameters: Parameters, declaration: tree.Declaration
) -> None:
    identifier = name.parts[-1].identifier
    earlier = cx.scope.names.get(identifier)
    if not isinstance(earlier, Template) or len(earlier.parameters) != len(parameters):
        template = Template(identifier, parameters, declaration, cx.scope, name.span)
        lookup.add(cx, cx.scope, identifier, template, name.span)
    elif not _is_forward(declaration):
        if not _is_forward(earlier.declaration):
            raise error(codes.REDEFINITION, name.span, f"redefinition of '{identifier}'")
        earlier.parameters = with_defaults_of(parameters, earlier.parameters)
        earlier.declaration = declaration


def _is_forward(declaration: tree.Declaration) -> bool:
    base = declaration.base
    return (
        not declaration.declarators
        and isinstance(base, tree.ClassSpecifier)
        and base.members is None
    )


def bind(parameters: Parameters, arguments: Iterable[Entity], parent: Scope) -> Scope:
    names = {p.name: argument for p, argument in zip(parameters, arguments, strict=False)}
    return Scope(parent, names={**names, _INSTANCE: Pack(())})


def binds_parameters(scope: Scope) -> bool:
    return _INSTANCE in scope.names


def is_instance(scope: Scope) -> bool:
    return any(map(binds_parameters, scope.outward()))


def bound_names(scope: Scope) -> set[str]:
    """The parameters of the templates around a scope."""
    return {name for each in scope.outward() if _INSTANCE in each.names for name in each.names}


def spell(arguments: Iterable[Entity], parameters: Sequence[tree.TemplateParameter] = ()) -> str:
    """For an `auto` parameter, `1` and `(long)1` name different instances."""
    words = (
        _spell(each, typed=bool(parameter and typenames.find_auto(parameter.type)))
        for argument, parameter in zip_longest(arguments, parameters)
        for each in flattened([argument])
    )
    return f"<{', '.join(words)}>"


def flattened(arguments: Iterable[Entity]) -> list[Entity]:
    return [
        one for each in arguments for one in (each.elements if isinstance(each, Pack) else [each])
    ]


def _spell(argument: Entity, typed: bool) -> str:
    match argument:
        case TypeName(type_):
            return cpp.spell(type_)
        case Constant(value=Function() as function):
            return function.name
        case Constant(type_, value) if type_ == cpp.BOOL:
            return str(bool(value)).lower()
        case Constant(type_, value):
            return f"({cpp.spell(type_)}){value}" if typed and type_ != cpp.INT else str(value)
    return argument.identifier if isinstance(argument, Template) else "?"


def resolve_arguments(cx: Context, nodes: Sequence[packs.Pattern]) -> list[Entity]:
    return [resolve_argument(inner, node) for inner, node in packs.expand(cx, nodes)]


def resolve_argument(cx: Context, node: packs.Pattern) -> Entity:
    if isinstance(node, tree.NamedType | tree.NameExpr):
        # Inside a template, the parser may not have known whether this is a type.
        entity = applied(cx, lookup.resolve(cx, node.name), node.name.parts[-1], node.span)
        if isinstance(entity, TypeName) and entity.align:
            return TypeName(entity.type)  # As g++ has it, a template does not see the attribute.
        if isinstance(entity, TypeName | Template | Constant):
            return entity
        node = tree.NameExpr(node.span, node.name)
        if isinstance(entity, Overloads):
            named = expressions.named(cx, entity, node.name)
            assert isinstance(named, FunctionSet)
            try:
                return _function_constant(cx, overloads.only_function(cx, named))
            except Rejected:
                if named.template_arguments is not None:
                    raise
                return entity  # The parameter's type will choose among them.
    if isinstance(node, tree.TypeExpr):
        return TypeName(typenames.resolve(cx, node))
    if isinstance(node, tree.Unary) and node.op == "&":
        return resolve_argument(cx, node.operand)
    hint = "a template's arguments are fixed when compiling: pass this to the function instead"
    return constants.typed(cx, node, "a template argument", hint)


def _function_constant(cx: Context, function: Function) -> Constant:
    return Constant(cpp.Pointer(functions.type_of(cx.unit, function)), function)


def complete_arguments(
    cx: Context, parameters: Parameters, given: Sequence[Entity | None], scope: Scope, span: Span
) -> tuple[Entity, ...]:
    """One argument for each parameter, with defaults for those that are None or left out."""
    result: list[Entity] = []
    inner = cx.unit.context(bind([], [], scope)).unevaluated()
    for index, parameter in enumerate(parameters):
        argument = given[index] if index < len(given) else None
        if argument is None and parameter.pack:
            argument = Pack(())
        elif argument is None:
            if parameter.default is None:
                message = f"no argument is given for the template parameter '{parameter.name}'"
                raise error(codes.TEMPLATE_ARGUMENT, span, message)
            argument = resolve_argument(inner, inner.parse(parameter.default))
        result.append(_fitted(inner, parameter, argument, span))
        inner.scope.names[parameter.name] = result[-1]
    return tuple(result)


def group(parameters: Parameters, given: list[Entity], span: Span) -> list[Entity]:
    """Gathers into a pack the arguments that a pack parameter takes."""
    for index, parameter in enumerate(parameters):
        if parameter.pack and index < len(given):
            return [*given[:index], Pack(tuple(given[index:]))]
    if len(given) > len(parameters):
        message = f"this template takes {len(parameters)} arguments, not {len(given)}"
        raise error(codes.TEMPLATE_ARGUMENT, span, message)
    return given


def _fitted(cx: Context, parameter: tree.TemplateParameter, argument: Entity, span: Span) -> Entity:
    if isinstance(argument, Pack):
        return Pack(tuple(_fitted(cx, parameter, each, span) for each in argument.elements))
    if parameter.is_template:
        argument = _template_of(argument)
    if isinstance(argument, Overloads) and parameter.type:
        named = FunctionSet(span, argument.functions[0].identifier, argument.functions)
        pointer = typenames.resolve(cx, parameter.type)
        return _function_constant(cx, overloads.function_for(cx, named, pointer))
    wanted = Template if parameter.is_template else Constant if parameter.type else TypeName
    if not isinstance(argument, wanted):
        what = {Template: "template", Constant: "constant", TypeName: "type"}[wanted]
        message = f"the template parameter '{parameter.name}' needs a {what}"
        raise error(codes.TEMPLATE_ARGUMENT, span, message)
    if (
        isinstance(argument, Constant)
        and parameter.type
        and not typenames.find_auto(parameter.type)
    ):
        type_ = cpp.unqualified(typenames.resolve(cx, parameter.type))
        if isinstance(argument.value, Function):
            return argument
        if not cpp.is_scalar(type_) or cpp.is_floating(argument.type):
            raise error(codes.TEMPLATE_ARGUMENT, span, f"'{parameter.name}' needs an integer")
        return Constant(type_, fit(argument.value, cpp.lower(type_)))
    return argument


def _template_of(entity: Entity) -> Entity:
    """Inside a class template, its name stands for the template too."""
    if isinstance(entity, TypeName) and isinstance(entity.type, cpp.Class):
        return entity.type.info.template or entity
    return entity


def applied(cx: Context, entity: Entity, part: tree.NamePart, span: Span) -> Entity:
    """What a name means, with its template arguments if it has any."""
    if part.arguments is None or isinstance(entity, Overloads | Poisoned):
        return entity
    template = _template_of(entity)
    if not isinstance(template, Template):
        raise error(codes.TEMPLATE_ARGUMENT, span, f"'{part.identifier}' is not a template")
    given = group(template.parameters, resolve_arguments(cx, part.arguments), span)
    return instance(cx, template, given, span)


def instance(cx: Context, template: Template, given: Sequence[Entity | None], span: Span) -> Entity:
    arguments = complete_arguments(cx, template.parameters, given, template.scope, span)
    if (key := identity(arguments)) not in template.instances:
        if cx.unit.reading_constructors and opaque.counts_down(arguments):
            raise Rejected()
        with cx.unit.instantiating(span):
            template.instances[key] = _instantiate(cx.unit, template, arguments, span)
    return template.instances[key]


def identity(arguments: tuple[Entity, ...]) -> Hashable:
    """Of complete arguments. For an `auto` parameter, `1` and `1L` are different ones."""
    return arguments, *(each.type for each in flattened(arguments) if isinstance(each, Constant))


def _instantiate(
    unit: Unit, template: Template, arguments: tuple[Entity, ...], span: Span
) -> Entity:
    name = template.scope.qualify(template.identifier) + spell(arguments, template.parameters)
    if template.is_class:
        info = classes.new_class(
            unit.context(template.scope), name, template.identifier, template.span
        )
        info.template, info.arguments = template, arguments
        written = template.declaration.base
        info.is_union = isinstance(written, tree.ClassSpecifier) and written.keyword == "union"
        info.define = lambda: _define_class(unit, info, span)
        return TypeName(cpp.Class(info))
    declaration, scope = _choose(unit, template, arguments)
    cx, declarator = unit.context(scope), declaration.declarators[0]
    if template.is_alias:
        return TypeName(typenames.aliased(cx, declarator.type, name))
    plain = tree.Name(declarator.span, [tree.NamePart(name)])
    variables.declare(cx, declaration, replace(declarator, name=plain))
    return scope.names[name]


def _define_class(unit: Unit, info: ClassInfo, span: Span) -> None:
    assert info.template is not None
    with unit.instantiating(span):
        declaration, info.scope.parent = _choose(unit, info.template, info.arguments)
        assert isinstance(declaration.base, tree.ClassSpecifier)
        if declaration.base.members is None:
            info.define = lambda: _define_class(unit, info, span)
        else:
            members.define(unit, info, declaration.base)


def _choose(
    unit: Unit, template: Template, arguments: tuple[Entity, ...]
) -> tuple[tree.Declaration, Scope]:
    """The most specialised declaration that fits, and the scope that binds its parameters."""
    best: tuple[Specialization, tuple[Entity, ...]] | None = None
    for each in template.specializations:
        found = deduction.for_specialization(unit, template, each, arguments)
        if found is not None and (
            best is None or opaque.is_narrower(unit, template, each, best[0])
        ):
            best = each, found
    if best is None:
        return template.declaration, bind(template.parameters, arguments, template.scope)
    return best[0].declaration, bind(best[0].parameters, best[1], best[0].scope)


def outside_definitions(
    unit: Unit, info: ClassInfo, identifier: str
) -> list[tuple[Outside, Scope]]:
    """The definitions of a member outside its class template, each with its parameters bound."""
    found = []
    for outside in info.template.outside if info.template else ():
        assert outside.declarator.name is not None and info.template is not None
        *_, owner, member = outside.declarator.name.parts
        if member.identifier == identifier:
            header = outside.template_parameters[0]
            pattern = Specialization(
                header, owner.arguments or [], outside.declaration, info.template.scope
            )
            arguments = deduction.for_specialization(unit, info.template, pattern, info.arguments)
            if arguments is not None:
                found.append((outside, bind(header, arguments, info.scope)))
    return found


def define_static_member(unit: Unit, info: ClassInfo, identifier: str) -> None:
    for outside, scope in outside_definitions(unit, info, identifier):
        variables.declare(unit.context(scope), outside.declaration, outside.declarator)
