"""The symbol table: scopes, and what a name can stand for."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from bgc import ir
from bgc.diagnostics import NOWHERE, Diagnostic, Span
from bgc.frontend.sema import cpp
from bgc.frontend.syntax import tree
from bgc.records import record

if TYPE_CHECKING:
    from bgc.frontend.sema.builder import Builder


@record(eq=False, repr=False, slots=True)
class Scope:
    """`prefix` qualifies the names in a namespace or class, and is None for any other scope."""

    parent: Scope | None
    prefix: str | None = None
    owner: ClassInfo | None = None
    names: dict[str, Entity] = field(default_factory=dict)
    # Classes and enums again, for `struct stat` where a function has taken the name.
    tags: dict[str, cpp.Type] = field(default_factory=dict)
    # Library declarations and static members that wait for one of their names to be looked up.
    pending: dict[str, list[Pending]] = field(default_factory=dict)
    used_namespaces: list[Scope] = field(default_factory=list)

    def outward(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    @property
    def declaring(self) -> Scope:
        """The nearest namespace or class."""
        return next(scope for scope in self.outward() if scope.prefix is not None)

    @property
    def namespace(self) -> Scope:
        return next(s for s in self.outward() if s.prefix is not None and s.owner is None)

    def qualify(self, name: str) -> str:
        return f"{self.declaring.prefix}{name}"


@record(eq=False, repr=False, slots=True)
class Pending:
    declare: Callable[[], None]
    started: bool = False


@record(eq=False, repr=False, slots=True)
class Namespace:
    scope: Scope


@record(frozen=True, slots=True)
class TypeName:
    type: cpp.Type
    align: int = field(default=0, compare=False)  # What a `typedef` asks for.


@record(frozen=True, slots=True)
class Constant:
    """An enumerator, or a template's value argument, which may be a function."""

    type: cpp.Type = field(compare=False)
    value: int | float | Function


@record(frozen=True, slots=True)
class Pack:
    elements: tuple[Entity, ...]


@record(eq=False, repr=False, slots=True)
class Placeholder:
    """A template parameter, while the template's declaration is parsed."""

    kind: tree.NameKind


@record(eq=False, repr=False, slots=True)
class Poisoned:
    """A name whose declaration was in error. Using it reports nothing new."""

    causes: tuple[Diagnostic, ...] = ()


@record(eq=False, repr=False, slots=True)
class Object:
    """A variable, parameter, capture or structured binding. For a reference, `place` is its target.

    `known` is the value of a constant. `builder` is set for those that live in one function.
    """

    type: cpp.Type
    place: ir.Place
    span: Span
    known: ir.Expr | None = None
    builder: Builder | None = None
    constexpr: bool = False
    declared: cpp.Type | None = None  # What `decltype` gives for a capture or structured binding.


class Bits(NamedTuple):
    shift: int
    width: int


@record(eq=False, repr=False, slots=True)
class Field:
    """A data member. `path` passes through any anonymous structs and unions."""

    name: str
    type: cpp.Type
    owner: ClassInfo
    span: Span
    path: tuple[ir.StructField, ...] = ()
    bits: Bits | None = None
    initializer: tree.Initializer | None = None
    mutable: bool = False
    packed: bool = False  # It may lie at an address that its type does not allow.
    private: bool = False
    known: ir.Expr | None = None  # The value of a constant that a lambda captures.
    declared: cpp.Type | None = None  # The type of the variable that a lambda captures.


@record(eq=False, repr=False, slots=True)
class Base:
    """`field` is None for an empty base."""

    info: ClassInfo
    field: ir.StructField | None = None
    dependent: bool = False  # It is written with a parameter of the user's template.


@record(eq=False, repr=False, slots=True)
class Outside:
    """A member's definition outside its class template, matched up when the member is needed."""

    template_parameters: list[list[tree.TemplateParameter]]
    declaration: tree.Declaration
    declarator: tree.Declarator


@record(eq=False, repr=False, slots=True)
class ClassInfo:
    name: str
    identifier: str
    struct: ir.StructType
    scope: Scope
    span: Span
    is_union: bool = False
    complete: bool = False
    define: Callable[[], None] | None = None  # Completes it, when first needed.
    template: Template | None = None
    arguments: tuple[Entity, ...] = ()
    bases: list[Base] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    constructors: list[Function] = field(default_factory=list)
    destructor: Function | None = None
    conversions: list[Function] = field(default_factory=list)
    friends: Scope = field(default_factory=lambda: Scope(None))
    has_friends: bool = False
    aggregate: bool = True
    data_size: int = 0  # Without the tail padding that a derived class may reuse.
    nontrivial: set[Special] = field(default_factory=set)
    lacking: set[Special] = field(default_factory=set)  # Copies and moves that are deleted.
    virtuals: list[Function] = field(default_factory=list)
    flaws: list[Diagnostic] = field(default_factory=list)  # They make its layout unreliable.
    specialized: set[str] = field(default_factory=set)  # Static members with a `template <>`.
    public_name: str = ""  # For messages, where the library has it only through an alias.


@record(eq=False, repr=False, slots=True)
class EnumInfo:
    name: str
    scope: Scope
    scoped: bool
    underlying: cpp.Type = cpp.INT
    fixed: cpp.Type | None = None  # The underlying type, if the source chose it.
    promoted: cpp.Arithmetic = cpp.INT


class Special(Enum):
    """The members that the compiler writes."""

    DEFAULT = auto()
    COPY = auto()
    MOVE = auto()
    COPY_ASSIGN = auto()
    MOVE_ASSIGN = auto()
    DESTROY = auto()


@record(eq=False, repr=False, slots=True)
class Parameter:
    name: str
    type: cpp.Type  # Decayed, but with its own qualifiers.
    span: Span
    default: tree.Deferred[tree.Expr] | None = None
    source: int = 0  # Its index in the declarator, which a pack's elements share.


@record(eq=False, repr=False, slots=True)
class Signature:
    parameters: list[Parameter]
    result: cpp.Type | None  # None until `auto` is deduced.
    variadic: bool = False

    @property
    def types(self) -> tuple[cpp.Type, ...]:
        return tuple(cpp.unqualified(parameter.type) for parameter in self.parameters)


class Definition(NamedTuple):
    """A function's body, with the declarator that names its parameters."""

    type: tree.FunctionOf
    body: tree.Deferred[tree.FunctionBody | tree.Compound]
    scope: Scope
    span: Span
    template_parameters: list[tree.TemplateParameter] | None = None


@record(eq=False, repr=False, slots=True)
class Function:
    """A function, or a function template if it has `template_parameters`."""

    identifier: str
    name: str
    span: Span
    scope: Scope
    type: tree.FunctionOf
    specifiers: frozenset[str] = frozenset()
    attributes: list[tree.Attribute] = field(default_factory=list)
    owner: ClassInfo | None = None
    definition: Definition | None = None
    special: Special | None = None
    defaulted: bool = False  # By `= default`, which leaves `special` unset outside the class.
    deleted: bool = False
    private: bool = False
    pure: bool = False
    explicit: bool = False  # Whether it is an explicit specialisation of its `template`.
    signature: Signature | None = None
    template_parameters: list[tree.TemplateParameter] | None = None
    specializations: dict[Hashable, Function] = field(default_factory=dict)
    template: Function | None = None
    arguments: tuple[Entity, ...] = ()
    captures: list[Field] | None = None  # Set for a lambda.
    call_operator: Function | None = None  # Set for the plain function that a lambda converts to.
    compiled: dict[ir.Side, ir.Function] = field(default_factory=dict)

    @property
    def library(self) -> bool:
        return self.span.file.library

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.specifiers

    @property
    def has_this(self) -> bool:
        return self.owner is not None and "static" not in self.specifiers

    @property
    def is_constructor(self) -> bool:
        return self.owner is not None and self.identifier == self.owner.identifier

    @property
    def is_destructor(self) -> bool:
        return self.identifier.startswith("~")

    @property
    def never_returns(self) -> bool:
        if self.library:
            return self.name in ("exit", "abort")
        return any(each.name == "noreturn" for each in self.attributes)

    @property
    def may_be_constant(self) -> bool:
        implicitly = self.library or self.special is not None or self.captures is not None
        return implicitly or "constexpr" in self.specifiers

    def runs_on(self, side: ir.Side) -> bool:
        host, device = "__host__" in self.specifiers, "__device__" in self.specifiers
        if self.special is not None or self.captures is not None or "constexpr" in self.specifiers:
            return True
        if not host and not device:
            return self.library or side is ir.Side.HOST
        return host if side is ir.Side.HOST else device


@record(eq=False, repr=False, slots=True)
class Overloads:
    functions: list[Function]


class Specialization(NamedTuple):
    """A partial or explicit specialisation of a class or variable template."""

    parameters: list[tree.TemplateParameter]
    pattern: list[tree.TypeExpr | tree.Expr]
    declaration: tree.Declaration
    scope: Scope


@record(eq=False, repr=False, slots=True)
class Template:
    """A class, alias or variable template."""

    identifier: str
    parameters: list[tree.TemplateParameter]
    declaration: tree.Declaration
    scope: Scope
    span: Span = NOWHERE
    specializations: list[Specialization] = field(default_factory=list)
    instances: dict[Hashable, Entity] = field(default_factory=dict)
    outside: list[Outside] = field(default_factory=list)
    guides: list[Function] = field(default_factory=list)  # Each returns the class that it deduces.

    @property
    def is_alias(self) -> bool:
        return "typedef" in self.declaration.specifiers

    @property
    def is_class(self) -> bool:
        return not self.declaration.declarators


@record(eq=False, repr=False, slots=True)
class Provided:
    """A name that the compiler itself gives meaning to, such as `threadIdx`."""

    name: str


Entity = (
    Namespace
    | TypeName
    | Constant
    | Pack
    | Placeholder
    | Poisoned
    | Object
    | Field
    | Overloads
    | Template
    | Provided
)
