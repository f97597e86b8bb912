"""The syntax tree.

C++ cannot be parsed without knowing which names are types and templates. So whatever may depend on
an earlier declaration is `Deferred`: semantic analysis parses it on reaching it, and answers the
parser's questions from its own symbol table. Declarators are already folded into types.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol, TypeVar, dataclass_transform

from bgc.diagnostics import Span
from bgc.records import record

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


@dataclass_transform(eq_default=False)
def _node(kind: type[T]) -> type[T]:
    """Nodes are compared by identity."""
    return record(eq=False, repr=False)(kind)


class NameKind(Enum):
    TYPE = auto()
    TYPE_TEMPLATE = auto()  # Also a class template's own name inside it, where `<` is optional.
    VALUE_TEMPLATE = auto()  # A function or variable template.
    NAMESPACE = auto()
    VALUE = auto()
    UNKNOWN = auto()  # Undeclared, or a member of a dependent type.


class Names(Protocol):
    def kind(self, name: Name) -> NameKind:
        """What `name` means here; any template arguments on its last part are ignored."""

    def is_member_template(self, identifier: str) -> bool:
        """Whether some class has a member template so named, for `object.identifier <`."""


class Deferred(Protocol[T_co]):
    @property
    def span(self) -> Span: ...

    @property
    def words(self) -> list[str]:
        """The texts of its tokens."""

    @property
    def identifiers(self) -> list[str]:
        """Its identifiers, in order, but for those after `.`, `->` or `::`."""

    @property
    def addressed(self) -> set[str]:
        """The identifiers after an `&` that may be unary."""

    def parse(self, names: Names) -> T_co:
        """Parses on the first call and remembers the tree. Raises `CompileError`."""


class DeferredDeclaration(Deferred["Decl"], Protocol):
    @property
    def in_library(self) -> bool: ...

    @property
    def declares(self) -> tuple[str, ...] | None:
        """The identifiers it declares or adds to, told without parsing; None if unsure.

        It lets a library declaration wait until one of its names is looked up. An enum lists its
        enumerators too; a specialisation, or `A::f` defined outside its class, gives `A`, and a
        deduction guide gives `guides_of("A")`.
        """


# Names


@_node
class NamePart:
    """`identifier` may be `~A`, `operator+`, `operator()`, `operator new[]` and the like.

    A conversion function is `operator` alone; its type is the function's result. In
    `decltype(x)::y` the first part is `decltype`, with that type as its one argument.
    """

    identifier: str
    arguments: list[TypeExpr | Expr] | None = None


@_node
class Name:
    span: Span
    parts: list[NamePart]
    rooted: bool = False  # Starts with `::`.


# Types


@_node
class BuiltinType:
    """Spelt one way: `void`, `bool`, `char`, `signed char`, `unsigned char`, `short`,
    `unsigned short`, `int`, `unsigned int`, `long`, `unsigned long`, `long long`,
    `unsigned long long`, `float`, `double`, `long double` or `auto`."""

    span: Span
    keywords: str


@_node
class NamedType:
    """Any `typename` or `enum` before the name is dropped."""

    span: Span
    name: Name


@_node
class Decltype:
    span: Span
    operand: Expr | None  # None for `decltype(auto)`.
    is_typeof: bool = False  # GNU's, which never gives a reference.


@_node
class Qualified:
    """`__restrict__` is dropped."""

    span: Span
    inner: TypeExpr
    const: bool = False
    volatile: bool = False


@_node
class PointerTo:
    span: Span
    inner: TypeExpr


@_node
class ReferenceTo:
    span: Span
    inner: TypeExpr
    rvalue: bool = False


@_node
class ArrayOf:
    span: Span
    inner: TypeExpr
    count: Expr | None


@_node
class Parameter:
    span: Span
    name: str  # Empty if it has none.
    type: TypeExpr
    default: Deferred[Expr] | None = None
    pack: bool = False


@_node
class FunctionOf:
    """`inner` is the result, trailing or not; None for a constructor or destructor."""

    span: Span
    inner: TypeExpr | None
    parameters: list[Parameter]  # Empty for `(void)`.
    variadic: bool = False
    const: bool = False
    volatile: bool = False
    reference: str = ""  # The `&` or `&&` after a method's parameters.
    noexcept: bool | Deferred[Expr] | None = None
    override: bool = False


@_node
class BaseClass:
    span: Span
    name: Name
    virtual: bool = False
    pack: bool = False


@_node
class ClassSpecifier:
    """`struct A`, with a body or without. Access labels are among the members."""

    span: Span
    keyword: str
    name: Name | None
    bases: list[BaseClass]
    members: list[DeferredDeclaration] | None
    attributes: list[Attribute]


@_node
class Enumerator:
    span: Span
    name: str
    value: Deferred[Expr] | None


@_node
class EnumSpecifier:
    span: Span
    name: Name | None
    scoped: bool
    underlying: TypeExpr | None
    enumerators: list[Enumerator]


@_node
class PackExpansion:
    """`pattern...` among call, initialiser or template arguments."""

    span: Span
    pattern: TypeExpr | Expr


TypeExpr = (
    BuiltinType
    | NamedType
    | Decltype
    | Qualified
    | PointerTo
    | ReferenceTo
    | ArrayOf
    | FunctionOf
    | ClassSpecifier
    | EnumSpecifier
)


def unqualified(type_: TypeExpr) -> TypeExpr:
    while isinstance(type_, Qualified):
        type_ = type_.inner
    return type_


def written(type_: TypeExpr, name: Span | None = None) -> str:
    """The source text of a type, and of the name that is declared with it."""
    span = type_.span.to(name or type_.span)
    while isinstance(type_, Qualified | PointerTo | ReferenceTo | ArrayOf):
        type_ = type_.inner
        span = span.to(type_.span)
    return " ".join(span.text.split())


def decayed(type_: TypeExpr) -> TypeExpr:
    """A parameter's type as it counts in its function's."""
    if isinstance(type_, ArrayOf):
        return PointerTo(type_.span, type_.inner)
    return PointerTo(type_.span, type_) if isinstance(type_, FunctionOf) else unqualified(type_)


# Expressions


@_node
class NumberLiteral:
    span: Span
    text: str  # As written, with its suffix.


@_node
class CharLiteral:
    span: Span
    value: bytes  # Escapes decoded, in UTF-8.


@_node
class StringLiteral:
    span: Span
    value: bytes  # Neighbours joined, escapes decoded, in UTF-8, with no closing zero.


@_node
class Keyword:
    """`true`, `false`, `nullptr` or `this`."""

    span: Span
    word: str


@_node
class NameExpr:
    span: Span
    name: Name


@_node
class Parenthesized:
    span: Span
    inner: Expr


@_node
class Unary:
    """`+ - ! ~ * & ++ --`."""

    span: Span
    op: str
    operand: Expr
    postfix: bool = False


@_node
class Binary:
    """Also assignments and the comma. Word operators such as `and` arrive as symbols."""

    span: Span
    op: str
    left: Expr
    right: Expr


@_node
class Conditional:
    span: Span
    condition: Expr
    then: Expr | None  # None in GNU's `a ?: b`.
    otherwise: Expr


@_node
class Call:
    span: Span
    callee: Expr
    arguments: list[Expr]


@_node
class KernelLaunch:
    span: Span
    callee: Expr
    configuration: list[Expr]
    arguments: list[Expr]


@_node
class Subscript:
    span: Span
    base: Expr
    index: Expr


@_node
class MemberAccess:
    span: Span
    base: Expr
    member: Name
    arrow: bool


@_node
class Cast:
    span: Span
    keyword: str  # `static_cast` and the like; empty for a C cast.
    type: TypeExpr
    operand: Expr


@_node
class Construct:
    """`T(a, b)` or `T{a, b}`."""

    span: Span
    type: TypeExpr
    arguments: list[Expr]
    braced: bool


@_node
class InitList:
    """`{a, b}`. With `{.x = a}`, `designators` has a field name, or "", for each item."""

    span: Span
    items: list[Expr]
    designators: list[str] | None = None


@_node
class SizeOf:
    span: Span
    keyword: str  # `sizeof` or `alignof`.
    operand: TypeExpr | Expr


@_node
class TypeId:
    span: Span
    operand: TypeExpr | Expr


@_node
class SizeOfPack:
    span: Span
    name: str


@_node
class Fold:
    """`(left op ... op right)`; a unary fold has None on the side of the dots."""

    span: Span
    op: str
    left: Expr | None
    right: Expr | None


@_node
class New:
    """For `new T[n]`, `type` is an `ArrayOf`."""

    span: Span
    placement: list[Expr]
    type: TypeExpr
    arguments: list[Expr] | None
    braced: bool
    rooted: bool = False  # `::new`.


@_node
class Delete:
    span: Span
    operand: Expr
    array: bool
    rooted: bool = False


@_node
class Throw:
    span: Span
    operand: Expr | None


@_node
class Capture:
    span: Span
    name: str  # May be `this` or `*this`.
    by_reference: bool
    value: Expr | None = None


@_node
class Lambda:
    """Without a trailing result, the type's `inner` is `auto`."""

    span: Span
    default_capture: str  # `=`, `&` or empty.
    captures: list[Capture]
    specifiers: frozenset[str]  # `mutable`, `__device__`, ...
    type: FunctionOf
    body: Deferred[Compound]


@_node
class StatementExpr:
    """GNU's `({ ...; value; })`."""

    span: Span
    body: Compound


Expr = (
    NumberLiteral
    | CharLiteral
    | StringLiteral
    | Keyword
    | NameExpr
    | Parenthesized
    | Unary
    | Binary
    | Conditional
    | Call
    | KernelLaunch
    | Subscript
    | MemberAccess
    | Cast
    | Construct
    | InitList
    | SizeOf
    | SizeOfPack
    | TypeId
    | Fold
    | New
    | Delete
    | Throw
    | Lambda
    | StatementExpr
    | PackExpansion
)


# Declarations


@_node
class Attribute:
    """`aligned` (however spelt), `packed`, `pack`, `launch_bounds` or `noreturn`.

    All others are dropped.
    """

    span: Span
    name: str
    arguments: list[TypeExpr | Expr]


@_node
class Initializer:
    """`= x` and `= {x}` have form `=`, `(x, y)` has `(`, and `{x, y}` has `{`.

    Only form `(` has other than one argument; braces are an `InitList`.
    """

    span: Span
    form: str
    arguments: Deferred[list[Expr]]


@_node
class MemberInitializer:
    name: Name
    initializer: Initializer


@_node
class FunctionBody:
    initializers: list[MemberInitializer]
    statements: Compound


@_node
class Declarator:
    """One declared name. A function's type is a `FunctionOf`."""

    span: Span
    name: Name | None  # None for an unnamed bit-field or a structured binding.
    type: TypeExpr
    initializer: Initializer | None = None
    bit_width: Expr | None = None
    body: Deferred[FunctionBody] | None = None
    special: str = ""  # `default`, `delete` or `0`, after a function's `=`.
    bindings: list[str] | None = None  # `auto [a, b]`.
    attributes: Sequence[Attribute] = ()  # Its own, besides those of its declaration.


@_node
class Declaration:
    """Variables, fields, functions, typedefs, classes and enums.

    `specifiers` has the words that are not part of the type, wherever they were written: `static`,
    `extern`, `typedef`, `inline`, `constexpr`, `friend`, `explicit`, `virtual`, `mutable`,
    `__global__`, `__shared__` and so on. `base` is the type before any declarator, and the very
    same object lies inside each declarator's type. `using A = T;` arrives as a typedef.
    """

    span: Span
    specifiers: frozenset[str]
    attributes: list[Attribute]
    base: TypeExpr | None
    declarators: list[Declarator]


@_node
class TemplateParameter:
    span: Span
    name: str  # Empty if it has none.
    type: TypeExpr | None  # None for a type parameter or a template template parameter.
    default: Deferred[TypeExpr | Expr] | None = None
    pack: bool = False
    is_template: bool = False


@_node
class Template:
    """`template <...> declaration`; `parameters` is None for an explicit instantiation."""

    span: Span
    parameters: list[Deferred[TemplateParameter]] | None
    declaration: DeferredDeclaration


@_node
class Namespace:
    """`names` is `["a", "b"]` for `a::b`; empty if unnamed, or an `extern "C"` block."""

    span: Span
    names: list[str]
    declarations: list[DeferredDeclaration]
    inline: bool = False


@_node
class NamespaceAlias:
    span: Span
    alias: str
    target: Name


@_node
class Using:
    span: Span
    name: Name
    namespace: bool
    pack: bool = False


@_node
class StaticAssert:
    span: Span
    condition: Expr
    message: str


@_node
class AccessLabel:
    span: Span
    access: str


@_node
class Empty:
    span: Span


@_node
class DeductionGuide:
    """`Name(parameters) -> Name<arguments>;`"""

    span: Span
    name: Name
    type: FunctionOf


def guides_of(identifier: str) -> str:
    """The name that a template's guides declare, so that the library's wait until one is needed."""
    return f"guides of {identifier}"


Decl = (
    DeductionGuide
    | Declaration
    | Template
    | Namespace
    | NamespaceAlias
    | Using
    | StaticAssert
    | AccessLabel
    | Empty
)


# Statements


@_node
class Compound:
    """Labels, `case` and `default` are statements of their own, before what they label."""

    span: Span
    statements: list[Deferred[Stmt]]


@_node
class ExprStatement:
    span: Span
    expression: Expr


@_node
class If:
    span: Span
    constexpr: bool
    init: Deferred[Stmt] | None
    condition: Deferred[Expr | Declaration]
    then: Deferred[Stmt]
    otherwise: Deferred[Stmt] | None


@_node
class Switch:
    span: Span
    init: Deferred[Stmt] | None
    condition: Deferred[Expr | Declaration]
    body: Deferred[Stmt]


@_node
class Case:
    span: Span
    value: Expr | None  # None for `default`.
    last: Expr | None = None  # In GNU's `case 1 ... 5`.


@_node
class Unroll:
    """The `#pragma unroll` before a loop."""

    span: Span
    count: Deferred[Expr] | None


@_node
class For:
    """Also `while`, which has only a condition."""

    span: Span
    init: Deferred[Stmt] | None
    condition: Deferred[Expr | Declaration] | None
    step: Deferred[Expr] | None
    body: Deferred[Stmt]
    unroll: Unroll | None = None


@_node
class DoWhile:
    span: Span
    body: Deferred[Stmt]
    condition: Deferred[Expr]
    unroll: Unroll | None = None


@_node
class RangeFor:
    span: Span
    variable: Declaration
    range: Expr
    body: Deferred[Stmt]
    unroll: Unroll | None = None


@_node
class Jump:
    span: Span
    keyword: str  # `break`, `continue` or `goto`.
    label: str = ""


@_node
class Label:
    span: Span
    name: str


@_node
class Return:
    span: Span
    value: Expr | None


@_node
class Handler:
    span: Span
    parameter: Parameter | None  # None for `...`.
    body: Compound


@_node
class Try:
    span: Span
    body: Compound
    handlers: list[Handler]


@_node
class Asm:
    span: Span


Stmt = (
    Compound
    | ExprStatement
    | If
    | Switch
    | Case
    | For
    | DoWhile
    | RangeFor
    | Jump
    | Label
    | Return
    | Try
    | Asm
    | Decl
)
