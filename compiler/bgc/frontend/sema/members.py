"""The body of a class."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    constants,
    cpp,
    declarations,
    layout,
    lookup,
    opaque,
    packs,
    prototypes,
    special_members,
    templates,
    typenames,
    variables,
    virtuals,
)
from bgc.frontend.sema.context import Context, Rejected, Unit, error, unsupported
from bgc.frontend.sema.entities import Base, ClassInfo, Field, Function, Overloads, Pending, Special
from bgc.frontend.syntax import tree


@dataclass(slots=True)
class _Body:
    info: ClassInfo
    access: str
    slots: list[layout.Slot] = field(default_factory=list)
    methods: list[Function] = field(default_factory=list)
    anonymous: list[Field] = field(default_factory=list)


def define(unit: Unit, info: ClassInfo, node: tree.ClassSpecifier) -> None:
    cx = unit.context(info.scope)
    info.is_union = node.keyword == "union"
    body = _Body(info, "private" if node.keyword == "class" else "public")
    mark = len(unit.log)
    excused = partial(opaque.in_class, cx)  # Real arguments may have what these lack.
    for base in node.bases:
        with unit.recovering(base.span, excused):
            for inner in _expanded(cx, base):
                _base(inner, info, base)
    for member in node.members or ():
        with unit.recovering(member.span, excused):
            try:
                _member(cx, body, cx.parse(member))
            except Rejected:
                declarations.poison(cx, member.declares or ())
                raise
    with unit.recovering(node.span, excused):
        virtuals.inherit(cx, info, body.methods)
        special_members.declare(cx, info)
    with unit.recovering(node.span, excused):
        align, packing = 0, None
        try:
            align, packing = typenames.alignment(cx, node.attributes), _packing(cx, body, node)
        finally:
            layout.lay_out(info, body.slots, align, packing)
            info.complete = True
        virtuals.check_results(cx, info)
    for holder in body.anonymous:
        _expose(info, holder)
    if unit.salvaging:
        info.flaws = unit.log[mark:]
    if not info.span.file.library and not templates.is_instance(info.scope):
        for name in list(info.scope.pending):
            lookup.declared(unit, info.scope, name)


def _packing(cx: Context, body: _Body, node: tree.ClassSpecifier) -> int | None:
    """The most that any field is aligned to."""
    asked = [
        constants.as_integer(templates.resolve_argument(cx, each.arguments[0]), each.span)
        if each.arguments
        else 1
        for each in node.attributes
        if each.name in ("packed", "pack")
    ]
    if asked and any(
        width and cpp.lower(member.type).size > min(asked) for member, width, _ in body.slots
    ):
        raise unsupported(node.span, "bit-fields wider than a packed struct's alignment")
    return min(asked, default=None)


def _expanded(cx: Context, node: tree.BaseClass | tree.Using) -> list[Context]:
    return packs.each(cx, tree.NamedType(node.span, node.name)) if node.pack else [cx]


def _base(cx: Context, info: ClassInfo, node: tree.BaseClass) -> None:
    if node.virtual:
        raise unsupported(node.span, "virtual base classes")
    type_ = typenames.named(cx, node.name)
    if not isinstance(type_, cpp.Class):
        raise error(codes.INVALID_DECLARATION, node.span, f"{cpp.quote(type_)} is not a class")
    if type_.info.name == "std::streambuf":  # bgc's has no virtual functions to override.
        raise unsupported(node.span, "stream buffers of your own", "use a `std::stringstream`")
    typenames.require_complete(type_, node.span)
    written = packs.mentioned(tree.NamedType(node.span, node.name))
    dependent = not node.span.file.library and not templates.bound_names(info.scope).isdisjoint(
        written
    )
    info.bases.append(Base(type_.info, dependent=dependent))


def _member(cx: Context, body: _Body, node: tree.Decl) -> None:
    if isinstance(node, tree.AccessLabel):
        body.access = node.access
    elif isinstance(node, tree.Using):
        for each in _expanded(cx, node):
            _using(each, body.info, node)
    elif isinstance(node, tree.Template):
        headers, inner = templates.parse(cx, node)
        if isinstance(inner, tree.Declaration) and "friend" in inner.specifiers:
            _friend(cx, body.info, inner, headers[-1])
        elif isinstance(inner, tree.Declaration) and prototypes.declares_function(inner):
            _method(cx, body, inner, inner.declarators[0], headers[-1])
        else:
            templates.declare(cx, node)
    elif not isinstance(node, tree.Declaration) or "typedef" in node.specifiers:
        declarations.declare(cx, node)
    elif "friend" in node.specifiers:
        _friend(cx, body.info, node, None)
    else:
        _declaration(cx, body, node)


def _declaration(cx: Context, body: _Body, node: tree.Declaration) -> None:
    base = node.base
    if not node.declarators and isinstance(base, tree.ClassSpecifier) and base.name is None:
        holder = _field(cx, body, node, tree.Declarator(node.span, None, base))
        body.anonymous.append(holder)
    elif not node.declarators:
        declarations.declare(cx, node)
    for declarator in node.declarators:
        if isinstance(declarator.type, tree.FunctionOf):
            _method(cx, body, node, declarator, None)
        elif "static" in node.specifiers and declarator.name is not None:
            _static(cx, body.info, node, declarator)
        else:
            _field(cx, body, node, declarator)


def _static(
    cx: Context, info: ClassInfo, node: tree.Declaration, declarator: tree.Declarator
) -> None:
    def declare() -> None:
        with cx.unit.recovering(declarator.span):
            try:
                variables.declare(cx, node, declarator)
                if declarator.initializer is None and identifier not in info.specialized:
                    templates.define_static_member(cx.unit, info, identifier)
            except Rejected:
                declarations.poison(cx, [identifier])
                raise

    assert declarator.name is not None
    identifier = declarator.name.parts[-1].identifier
    info.scope.pending[identifier] = [Pending(declare)]


def _field(cx: Context, body: _Body, node: tree.Declaration, declarator: tree.Declarator) -> Field:
    info, span = body.info, declarator.span
    type_ = typenames.resolve(cx, declarator.type)
    if isinstance(type_, cpp.Array) and type_.count is None:
        type_ = cpp.Array(type_.element, 0)
    if not isinstance(type_, cpp.Reference):
        typenames.require_complete(type_, span)
    name = declarator.name.parts[-1].identifier if declarator.name else ""
    member = Field(name, type_, info, span, initializer=declarator.initializer)
    member.mutable, member.private = "mutable" in node.specifiers, body.access == "private"
    if any(attribute.name == "packed" for attribute in (*node.attributes, *declarator.attributes)):
        raise unsupported(span, "`packed` on one field", "put it on the whole struct")
    width = None
    if declarator.bit_width is not None:
        width = constants.integer(cx, declarator.bit_width, "a bit-field's width")
        is_integer = cpp.is_integral(type_) or isinstance(type_, cpp.Enum)
        if not is_integer or not bool(name) <= width <= cpp.lower(type_).size * 8:
            message = f"{cpp.quote(type_)} cannot hold a bit-field of {width} bits"
            raise error(codes.INVALID_DECLARATION, span, message)
    if name:
        if name == info.identifier:
            del info.scope.names[name]
        lookup.add(cx, info.scope, name, member, span)
    if name or width is None:
        info.fields.append(member)
    info.aggregate &= body.access == "public"
    body.slots.append((member, width, typenames.declared_alignment(cx, node, declarator)))
    if not name and isinstance(type_, cpp.Class):
        _expose(info, member)
    return member


def _expose(info: ClassInfo, holder: Field) -> None:
    """Makes the members of an anonymous struct or union those of the class around it."""
    assert isinstance(holder.type, cpp.Class)
    for name, inner in holder.type.info.scope.names.items():
        if isinstance(inner, Field):
            info.scope.names[name] = replace(inner, owner=info, path=holder.path + inner.path)


def _method(
    cx: Context,
    body: _Body,
    node: tree.Declaration,
    declarator: tree.Declarator,
    template_parameters: list[tree.TemplateParameter] | None,
) -> None:
    info = body.info
    function = prototypes.new_function(cx, node, declarator, template_parameters, info)
    function.private = body.access == "private"
    body.methods.append(function)
    if function.is_constructor:
        info.constructors.append(function)
    elif function.is_destructor:
        info.destructor = function
    elif function.identifier == "operator":
        info.conversions.append(function)
    else:
        if function.identifier.startswith(("operator new", "operator delete")):
            function.specifiers |= {"static"}
        prototypes.add_overload(cx, info.scope, function)
    if declarator.special == "default":
        function.special = special_members.kind_of(cx.unit, function)
        if function.special is None:
            raise unsupported(function.span, "'= default' on this function")
    if template_parameters is not None:
        cx.unit.member_templates.add(function.identifier)
    prototypes.check_later(cx, function)


def _friend(
    cx: Context,
    info: ClassInfo,
    node: tree.Declaration,
    template_parameters: list[tree.TemplateParameter] | None,
) -> None:
    """A friend that is defined here is found only through its arguments."""
    info.has_friends = True
    if prototypes.declares_function(node) and node.declarators[0].body is not None:
        function = prototypes.new_function(cx, node, node.declarators[0], template_parameters, None)
        function.name = cx.scope.namespace.qualify(function.identifier)
        prototypes.add_overload(cx, info.friends, function)
        prototypes.check_later(cx, function)


def _using(cx: Context, info: ClassInfo, node: tree.Using) -> None:
    parts = node.name.parts
    scope = lookup.qualifier(cx, node.name)
    base = scope and scope.owner
    if base and parts[-1].identifier in (base.identifier, parts[-2].identifier):
        classes.define(base)
        copies = (Special.COPY, Special.MOVE)
        info.constructors += [
            each
            for each in base.constructors
            if each.type.parameters and special_members.kind_of(cx.unit, each) not in copies
        ]
        info.aggregate = False
    elif isinstance(entity := lookup.resolve(cx, node.name), Overloads):
        for function in entity.functions:
            prototypes.add_overload(cx, info.scope, function)
    else:
        info.scope.names[parts[-1].identifier] = entity
