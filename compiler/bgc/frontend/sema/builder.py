"""The statements of the function being compiled, and the objects that it must destroy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field

from bgc import ir
from bgc.diagnostics import Diagnostic, Span
from bgc.frontend.sema.entities import Function, Object
from bgc.frontend.sema.jumps import Jumps
from bgc.ir import walk
from bgc.records import record

_LEAVING = (ir.Return, ir.Break, ir.Continue)


@record(eq=False, slots=True)
class Cleanup:
    """What ends an object's life. That of a temporary runs at the end of its full expression."""

    statement: ir.Stmt
    variable: ir.Variable
    temporary: bool = False


@record(eq=False, slots=True)
class Exit:
    """Where `break`, `continue` or an exception goes, and how many cleanups lie outside it."""

    label: ir.Label
    depth: int


@record(eq=False, slots=True)
class Builder:
    side: ir.Side
    function: Function | None = None
    compiled: ir.Function | None = None
    statements: list[ir.Stmt] = field(default_factory=list)
    cleanups: list[Cleanup] = field(default_factory=list)
    # Temporaries that are written once.
    settled: set[ir.Variable] = field(default_factory=set)
    this: Object | None = None
    result_place: ir.Place | None = None
    variadic_arguments: ir.Expr | None = None
    # Where each returned local was declared, and the one of them that is built in `result_place`.
    returned: list[Span | None] = field(default_factory=list)
    elided: Span | None = None
    breaks: list[Exit] = field(default_factory=list)
    continues: list[Exit] = field(default_factory=list)
    handlers: list[Exit] = field(default_factory=list)
    jumps: Jumps = field(default_factory=Jumps)
    # A `__host__ __device__` function may be wrong for one side, unless it is used there.
    side_errors: list[Diagnostic] = field(default_factory=list)
    assembly: list[Diagnostic] = field(default_factory=list)  # Errors, if anything can run it.
    unevaluated: bool = False
    failed: bool = False

    @property
    def on_host(self) -> bool:
        return self.side is ir.Side.HOST

    def emit(self, *statements: ir.Stmt) -> None:
        self.statements += statements

    def capture(self) -> _Capture:
        """Collects what is emitted, to be placed elsewhere."""
        return _Capture(self, self.statements)

    @contextmanager
    def lifetime(self) -> Iterator[None]:
        """Destroys, at the end, all that is constructed inside."""
        depth = len(self.cleanups)
        try:
            yield
            if not self.statements or not isinstance(self.statements[-1], _LEAVING):
                self.unwind(depth)
        finally:
            del self.cleanups[depth:]

    def unwind(self, depth: int) -> None:
        self.emit(*(cleanup.statement for cleanup in reversed(self.cleanups[depth:])))

    def destroy_temporaries(self, depth: int) -> None:
        inner = self.cleanups[depth:]
        self.emit(*(cleanup.statement for cleanup in reversed(inner) if cleanup.temporary))
        self.cleanups[depth:] = [cleanup for cleanup in inner if not cleanup.temporary]

    def declare(self, type_: ir.Type, span: Span, value: ir.Expr | None = None) -> ir.Var:
        variable = ir.Variable("", type_, span)
        self.emit(ir.Declare(span, variable, value))
        return ir.Var(type_, span, variable)

    def result(self, type_: ir.Type, span: Span) -> ir.Variable | None:
        """The temporary that a call declares."""
        if type_ == ir.VOID:
            return None
        variable = ir.Variable("", type_, span)
        if not ir.is_aggregate(type_):
            self.settled.add(variable)
        return variable

    def is_stable(self, node: ir.Expr | ir.Place) -> bool:
        """Whether no later effect can change the value, or which place it is."""
        if isinstance(node, ir.Load):
            return isinstance(node.place, ir.Var) and node.place.variable in self.settled
        return all(map(self.is_stable, walk.operands(node)))

    def spill(self, value: ir.Expr) -> ir.Expr:
        """The value as it is now."""
        if self.is_stable(value):
            return value
        place = self.declare(value.type, value.span, value)
        self.settled.add(place.variable)
        return ir.Load(value.type, value.span, place)

    def pin(self, place: ir.Place) -> ir.Place:
        """The place that this names now."""
        return walk.map_operands(
            place, lambda part: self.pin(part) if isinstance(part, ir.Place) else self.spill(part)
        )

    def sequence(self, steps: Sequence[tuple[Iterable[ir.Stmt], ir.Expr]]) -> list[ir.Expr]:
        """Emits each value's effects in order, keeping earlier values safe from later effects."""
        last = max((index for index, (effects, _) in enumerate(steps) if effects), default=0)
        results = []
        for index, (effects, value) in enumerate(steps):
            self.emit(*effects)
            results.append(self.spill(value) if index < last else value)
        return results


@record(eq=False, slots=True)
class _Capture:
    """Every operand passes through one, and a generator would take three times as long."""

    builder: Builder
    outer: list[ir.Stmt]

    def __enter__(self) -> list[ir.Stmt]:
        self.builder.statements = []
        return self.builder.statements

    def __exit__(self, *_: object) -> None:
        self.builder.statements = self.outer
