"""The state of one compilation, and errors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import field, replace
from typing import Any, NamedTuple, TypeVar

from bgc import ir
from bgc.diagnostics import NOWHERE, Code, CompileError, Diagnostic, Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.diagnostics.codes.syntax import SYNTAX_ERROR, UNSUPPORTED_SYNTAX
from bgc.frontend.sema import cpp
from bgc.frontend.sema.builder import Builder, Exit
from bgc.frontend.sema.entities import Function, Scope
from bgc.frontend.sema.files import Files
from bgc.frontend.syntax import tree
from bgc.records import record

T = TypeVar("T")

MAX_ERRORS = 20
MAX_TEMPLATE_DEPTH = 256
MAX_INSTANTIATIONS = 20_000
# No substitution causes a syntax error, so one may be the parser's own lack.
_LACKS = (codes.UNSUPPORTED_FEATURE.name, UNSUPPORTED_SYNTAX.name, SYNTAX_ERROR.name)


class Rejected(Exception):
    """Abandons a statement or declaration. With no diagnostics, the cause is already reported."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics = diagnostics

    def raise_if_unknown(self) -> None:
        """Before ruling a candidate out: one that needs what bgc lacks may be valid in C++."""
        if any(each.code in _LACKS and not each.span.file.library for each in self.diagnostics):
            raise self


def error(code: Code, span: Span, message: str, hint: str = "", *labels: Label) -> Rejected:
    return Rejected(code.error(span, message, hint, labels))


def unsupported(span: Span, feature: str, hint: str = "") -> Rejected:
    return error(codes.UNSUPPORTED_FEATURE, span, f"bgc does not support {feature}", hint)


@record(eq=False, slots=True)
class Instance:
    """A function as compiled for one side."""

    function: Function
    started: bool = False
    failed: bool = False
    errors: list[Diagnostic] = field(default_factory=list)
    side_errors: list[Diagnostic] = field(default_factory=list)
    assembly: list[Diagnostic] = field(default_factory=list)


class Thrown(NamedTuple):
    """The variables that describe an exception."""

    kind: ir.Variable
    value: ir.Variable
    name: ir.Variable
    what: ir.Variable

    @classmethod
    def in_globals(cls, prefix: str) -> Thrown:
        text = ir.PointerType(ir.I8)
        types: list[ir.Type] = [ir.I32, ir.VOID_POINTER, text, text]
        parts = zip(cls._fields, types, strict=True)
        return cls(*(ir.Variable(f"{prefix}_{n}", t, space=ir.Space.HOST) for n, t in parts))


# Every compile has the same ones, as the library's kept code does.
IN_FLIGHT, HANDLED = Thrown.in_globals("exception"), Thrown.in_globals("handled")


class Unit:
    """bgc's headers declare into `library`, which users' global names hide.

    When `salvaging`, host functions are left uncompiled and no number of errors ends the analysis.
    """

    def __init__(self, unwinds: bool, salvaging: bool = False) -> None:
        self.salvaging = salvaging
        self.library = Scope(None, "")
        self.globals = Scope(self.library, "")
        # Only a program that has a `try` pays for unwinding.
        self.unwinds = unwinds
        self.thrown: dict[cpp.Type, int] = {}  # The number of each kind of exception.
        self.matchers: dict[cpp.Type, ir.Function] = {}  # For each type that is caught.
        self.diagnostics: dict[tuple[str, Span], Diagnostic] = {}
        self.log: list[Diagnostic] = []  # Each error, as often as it is met.
        self.failed_declarations: dict[Span, list[Diagnostic]] = {}
        self.explicit_instantiations: list[tuple[Scope, tree.DeferredDeclaration]] = []
        self.user_functions: list[Function] = []
        self.instances: dict[ir.Function, Instance] = {}
        self.roots: list[ir.Function] = []
        self.user_globals: list[ir.Variable] = []
        self.undefined: set[ir.Variable] = set()
        self.constexpr_on_device: set[ir.Variable] = set()
        self.strings: dict[tuple[bytes, bool], ir.Variable] = {}  # The library's are apart.
        self.array_destructors: dict[tuple[cpp.Type, ir.Side], ir.Function] = {}
        self.virtual_tables: dict[tuple[str, ir.Side], ir.Variable] = {}
        self.startup = Builder(ir.Side.HOST, handlers=[Exit(ir.Label("unwind"), 0)])
        self.library_startup: list[ir.Stmt] = []
        self.user_startup: list[ir.Stmt] = []
        self.unchecked: list[Function] = []
        self.kernel_templates: list[str] = []
        self.library_shutdown: list[ir.Stmt] = []
        self.user_shutdown: list[ir.Stmt] = []
        self.statics_alive = ir.Variable("static objects alive", ir.I32, space=ir.Space.HOST)
        kept = (ir.Variable("kept", ir.I32),)
        self.destroy_statics = ir.Function(
            "destroy static objects", ir.Side.HOST, kept, ir.VOID, NOWHERE, ()
        )
        self.files = Files()
        self.may_extend = True  # The program may change what the library's code means.
        self.kept: dict[Hashable, Any] | None = None  # From earlier compiles.
        self.keepable: dict[ir.Variable, Hashable] = {}
        self.overloads_comma = self.overloads_delete = self.aligns_aliases = False
        self.member_templates: set[str] = set()
        self.opaque_types: list[cpp.Type] = []
        self.reading_constructors = 0  # How many classes are being defined on opaque arguments.
        self.origin = NOWHERE  # The user's code that the analysis of library code is for.
        self.instantiation: Label | None = None  # Why a template of the user's is being compiled.
        self._struct_names: Counter[str] = Counter()
        self._depth = self._instantiations = 0

    def context(self, scope: Scope, side: ir.Side = ir.Side.HOST) -> Context:
        """A context outside any function."""
        return Context(self, scope, Builder(side))

    def new_struct(self, name: str) -> ir.StructType:
        self._struct_names[name] += 1
        count = self._struct_names[name]
        return ir.StructType(name if count == 1 else f"{name}#{count}")

    @property
    def errors(self) -> list[Diagnostic]:
        return [each for each in self.reported if each.severity == "error"]

    @property
    def reported(self) -> list[Diagnostic]:
        return sorted(
            self.diagnostics.values(), key=lambda each: (each.span.file.name, each.span.start)
        )

    def report(self, diagnostic: Diagnostic) -> None:
        if diagnostic.span.file.library:
            if diagnostic.severity == "warning":
                return
            if self.origin is not NOWHERE:
                inside = Label(diagnostic.span, "in this part of bgc's library")
                diagnostic = replace(diagnostic, span=self.origin, labels=(inside,))
        elif self.instantiation is not None:
            diagnostic = replace(diagnostic, labels=(*diagnostic.labels, self.instantiation))
        self.diagnostics.setdefault((diagnostic.code, diagnostic.span), diagnostic)
        if diagnostic.severity == "error":
            self.log.append(diagnostic)
            if not self.salvaging and len(self.errors) >= MAX_ERRORS:
                raise CompileError(*self.errors)

    @contextmanager
    def recovering(self, span: Span, excused: Callable[[], bool] | None = None) -> Iterator[None]:
        """Reports an error in the statement or declaration at `span`, and carries on."""
        outer = self.origin
        if not span.file.library:
            self.origin = span
        try:
            yield
        except Rejected as rejection:
            for diagnostic in () if excused and excused() else rejection.diagnostics:
                self.report(diagnostic)
        finally:
            self.origin = outer

    @contextmanager
    def instantiating(self, span: Span, counted: bool = True) -> Iterator[None]:
        self._instantiations += counted
        if self._depth >= MAX_TEMPLATE_DEPTH or self._instantiations > MAX_INSTANTIATIONS:
            raise self.past_template_limit(span)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def past_template_limit(self, span: Span) -> CompileError:
        message = (
            f"templates nest more than {MAX_TEMPLATE_DEPTH} deep, "
            f"or have more than {MAX_INSTANTIATIONS:,} instances"
        )
        hint = "check that the recursion has a specialisation or `if constexpr` that ends it"
        self.report(codes.ANALYSIS_LIMIT.error(span, message, hint))
        return CompileError(*(self.log[-1:] if self.salvaging else self.errors))


@record(eq=False, slots=True)
class Context:
    """Where names are looked up, and where code goes."""

    unit: Unit
    scope: Scope
    builder: Builder

    def within(self, scope: Scope) -> Context:
        return Context(self.unit, scope, self.builder)

    def nested(self) -> Context:
        return self.within(Scope(self.scope))

    def unevaluated(self) -> Context:
        """For an operand of which only the type matters."""
        builder = Builder(self.builder.side, this=self.builder.this, unevaluated=True)
        return Context(self.unit, self.scope, builder)

    def parse(self, deferred: tree.Deferred[T]) -> T:
        try:
            return deferred.parse(self)
        except CompileError as failure:
            raise Rejected(*failure.diagnostics) from None

    def kind(self, name: tree.Name) -> tree.NameKind:
        from bgc.frontend.sema import lookup

        return lookup.classify(self, name)

    def is_member_template(self, identifier: str) -> bool:
        return identifier in self.unit.member_templates
