"""Declarators: the `*`, `&`, `[]` and `()` around a name, folded into its type."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial

from bgc.diagnostics import CompileError
from bgc.frontend import limits
from bgc.frontend.syntax import declaration, expression, keywords, name, specifiers, tree
from bgc.frontend.syntax.cursor import Cursor
from bgc.frontend.syntax.tree import NameKind

Layer = Callable[[tree.TypeExpr], tree.TypeExpr]

_POINTERS = ("*", "&", "&&")
_AFTER_METHOD = ("{", ";", "=", "->", "noexcept", "override", "final")


class Site(Enum):
    TYPE = auto()  # No name is allowed.
    PARAMETER = auto()  # The name may be left out.
    MEMBER = auto()  # Parentheses after the name hold parameters.
    NAMESPACE = auto()  # They hold parameters or an initialiser.
    BLOCK = auto()  # The same, but an initialiser is likelier.


@dataclass
class Shape:
    name: tree.Name | None = None
    layers: list[Layer] = field(default_factory=list)  # From the base type outwards.
    pack: bool = False
    converts_to: tree.TypeExpr | None = None  # The type in `operator T()`.

    @property
    def identifier(self) -> str:
        return self.name.parts[-1].identifier if self.name else ""

    def around(self, base: tree.TypeExpr) -> tree.TypeExpr:
        if len(self.layers) > limits.NESTING:
            raise limits.exceeded(base.span, "this type nests too deeply", limits.NESTING)
        for layer in self.layers:
            base = layer(base)
        return base


def type_id(p: Cursor) -> tree.TypeExpr:
    with p.nested():
        words = specifiers.parse_specifiers(p)
        base = words.required_type(p)
        return parse_shape(p, words, Site.TYPE).around(base)


def allocated_type(p: Cursor) -> tree.TypeExpr:
    """The type after `new` or `operator`, where parentheses are no part of it."""
    words = specifiers.parse_specifiers(p)
    base = words.required_type(p)
    pointers = _pointers(p, words)
    arrays = []
    while p.text == "[":
        arrays.append(_array_suffix(p))
    return Shape(layers=pointers + arrays[::-1]).around(base)


def parse_shape(p: Cursor, words: specifiers.Specifiers, site: Site) -> Shape:
    """Specifiers and attributes that stand inside the declarator are added to `words`."""
    pointers = _pointers(p, words)
    shape = _core(p, words, site)
    suffixes: list[Layer] = []
    while True:
        words.attributes += specifiers.parse_attributes(p)
        if p.text == "[":
            suffixes.append(_array_suffix(p))
        elif p.text == "(" and (function := _optional_function(p, words, site, shape)):
            suffixes.append(function)
        else:
            break
    shape.layers[:0] = pointers + suffixes[::-1]
    return shape


def _pointers(p: Cursor, words: specifiers.Specifiers) -> list[Layer]:
    layers: list[Layer] = []
    while p.text in _POINTERS:
        span, op = p.token.span, p.take()
        qualifiers = specifiers.parse_decorations(p, words)
        if op != "*":
            layers.append(partial(tree.ReferenceTo, span, rvalue=op == "&&"))
            continue
        layers.append(partial(tree.PointerTo, span))
        if qualifiers:
            layers.append(partial(specifiers.qualified, qualifiers=qualifiers, span=span))
    return layers


def _core(p: Cursor, words: specifiers.Specifiers, site: Site) -> Shape:
    if site in (Site.TYPE, Site.PARAMETER) and _at_member_pointer(p):
        raise p.unsupported("pointers to members")
    if p.text == "(" and _opens_declarator(p, site):
        p.take()
        shape = parse_shape(p, words, site)
        p.expect(")", "after the declarator")
        return shape
    shape = Shape(pack=site is Site.PARAMETER and p.accept("..."))
    if site is not Site.TYPE and (name.at_name(p) or p.text == "~"):
        shape.name = name.parse_name(p, name.Place.DECLARATION)
        if shape.identifier == "operator":
            with p.nested():
                shape.converts_to = allocated_type(p)
    return shape


def _at_member_pointer(p: Cursor) -> bool:
    """As after the `int` of `int T::*` or `int (T::*)()`."""
    ahead = int(p.text == "(")
    while p.at_identifier(ahead) and p.peek(ahead + 1) == "::":
        ahead += 2
    return ahead > 1 and p.peek(ahead) == "*"


def _opens_declarator(p: Cursor, site: Site) -> bool:
    """Whether the next parenthesis groups a declarator, as in `float (*rows)[16]`."""
    if site not in (Site.TYPE, Site.PARAMETER):
        return p.peek() != ")"
    if site is Site.PARAMETER and p.peek(2) == ")" and p.at_identifier(1):  # As in `int (x)`.
        written = tree.Name(p.token.span, [tree.NamePart(p.peek())])
        return name.kind_of(p, written) is NameKind.UNKNOWN
    if p.peek() not in _POINTERS:
        return False
    # `float(*p)` and `float(*p + 1)` are expressions.
    inside = list(p.stream.level(p.position + 1, p.closer))
    allowed = (*_POINTERS, "(", "[", *keywords.QUALIFIERS)
    others = [index for index in inside if p.text_at(index) not in allowed]
    if site is Site.PARAMETER and len(others) == 1:
        return p.stream.is_identifier(others[0]) and p.text_at(p.closer + 1) in ("(", "[")
    return not others and all(p.text_at(i) != "(" or p.text_at(i + 1) in "*)" for i in inside)


def _array_suffix(p: Cursor) -> Layer:
    start = p.position
    p.take()
    count = None if p.text == "]" else expression.full(p)
    p.expect("]", "after the array's size")
    return partial(tree.ArrayOf, p.span_from(start), count=count)


def _optional_function(
    p: Cursor, words: specifiers.Specifiers, site: Site, shape: Shape
) -> Layer | None:
    """The parameters that are next, unless the parentheses hold values, as in `dim3 grid(n)`."""
    start, end = p.position, p.end
    is_definition = p.text_at(p.closer + 1) in ("{", "const") and site is not Site.TYPE
    if site is Site.MEMBER or is_definition or shape.layers:
        return function_suffix(p, words)
    if not _may_be_parameters(p, site):
        return None
    has_group = p.stream.find(("(", "{"), start + 1, p.closer) < p.closer
    try:
        return function_suffix(p, words)
    except CompileError as error:
        # `dim3 grid(int(n / 2))` starts as parameters do.
        if not has_group or limits.is_exceeded(error):
            raise
    p.end = end
    p.seek(start)
    return None


def _may_be_parameters(p: Cursor, site: Site) -> bool:
    if (
        p.peek() in (")", "...")
        or p.peek() in keywords.STARTS_SPECIFIERS
        or p.peek(2) == "[" == p.peek()
    ):
        return True
    start = p.position
    p.take()
    kind, after = name.leading_name(p)
    p.seek(start)
    if kind is NameKind.UNKNOWN:
        pointer = p.text_at(after) in _POINTERS and site is not Site.BLOCK
        return pointer or p.stream.is_identifier(after)
    return kind in name.TYPE_KINDS


def function_suffix(
    p: Cursor, words: specifiers.Specifiers
) -> Callable[[tree.TypeExpr | None], tree.FunctionOf]:
    """Parameters, which a lambda may leave out, and all that follows them."""
    start = p.position
    parameters, variadic = _parameters(p) if p.accept("(") else ([], False)
    qualifiers: set[str] = set()
    reference = ""
    result: tree.TypeExpr | None = None
    noexcept: bool | tree.Deferred[tree.Expr] | None = None
    while True:
        qualifiers.update(specifiers.parse_decorations(p, words))
        if p.text in ("noexcept", "throw"):
            noexcept = _exception_specification(p)
        elif p.text in ("override", "final"):
            qualifiers.add(p.take())
        elif p.text in ("&", "&&") and p.peek() in _AFTER_METHOD:
            reference = p.take()
        elif p.accept("->"):
            result = type_id(p)
        else:
            break
    span, const, volatile = p.span_from(start), "const" in qualifiers, "volatile" in qualifiers
    override = "override" in qualifiers
    return lambda inner: tree.FunctionOf(
        span, result or inner, parameters, variadic, const, volatile, reference, noexcept, override
    )


def _exception_specification(p: Cursor) -> bool | tree.Deferred[tree.Expr]:
    word = p.take()
    if p.text != "(":
        return True
    if word == "noexcept":
        return p.defer(p.closer + 1, expression.full)
    is_empty = p.peek() == ")"
    p.skip()
    return is_empty


def _parameters(p: Cursor) -> tuple[list[tree.Parameter], bool]:
    if p.text == "void" and p.peek() == ")":
        p.take()
    outer, p.declared = p.declared, set(p.declared)
    try:
        found = p.separated(lambda p: None if _at_ellipsis(p) else parameter(p), ")", "parameter")
    finally:
        p.declared = outer
    return [parameter for parameter in found if parameter], None in found


def _at_ellipsis(p: Cursor) -> bool:
    return p.peek() == ")" and p.accept("...")


def parameter(p: Cursor) -> tree.Parameter:
    start = p.position
    with p.nested():
        words = specifiers.parse_specifiers(p)
        if words.type is None:
            raise p.expected("a parameter's type")
        shape = parse_shape(p, words, Site.PARAMETER)
    span = shape.name.span if shape.name else p.span_from(start)
    p.declared.add(shape.identifier)
    default = None
    if p.accept("="):
        default = p.defer(declaration.clause_end(p), expression.initializer_clause)
    return tree.Parameter(span, shape.identifier, shape.around(words.type), default, shape.pack)
