"""The statements of the function being compiled, and the objects that it must destroy."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field
from functools import partial

from bgc import ir
from bgc.diagnostics import Diagnostic, Span
from bgc.frontend.sema import values
from bgc.frontend.sema.entities import Function, Object
from bgc.frontend.sema.jumps import Jumps, hoist, marked, marker
from bgc.ir import walk
from bgc.records import record

_LEAVING = (ir.Return, ir.Break, ir.Continue)
# With more in one expression, destroying them after each call would take quadratic code.
_FEW_TEMPORARIES = 8
# Set while an exception is on its way to a handler.
FLYING = ir.Variable("exception_flying", ir.BOOL, space=ir.Space.HOST)


@record(eq=False, slots=True)
class Cleanup:
    """What ends an object's life. That of a temporary runs at the end of its full expression.

    Operands are not emitted in the order that they are analysed. So a temporary's `birth` labels
    a marker among the statements, which says afterwards where its life began.
    """

    statement: ir.Stmt
    variable: ir.Variable
    birth: ir.Label | None = None
    only_if_thrown: bool = False  # For a part of the object that a constructor is building.
    unless_returned: bool = False  # For the local that is built in the caller's object.


@record(eq=False, slots=True)
class Exit:
    """Where `break`, `continue` or an exception goes, and how many cleanups lie outside it."""

    label: ir.Label
    depth: int


@record(eq=False, slots=True)
class _Throw:
    """A way out to a handler, with what it destroys other than temporaries."""

    handler: Exit
    named: list[ir.Stmt]


@record(eq=False, slots=True)
class _Landing:
    """A way out that many calls share. Each first says how many temporaries are alive."""

    label: ir.Label
    count: ir.Var
    throw: _Throw | None = None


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
    # The first statement of each way out to a handler.
    throws: dict[ir.Stmt, _Throw] = field(default_factory=dict)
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
            self.destroy_temporaries(depth)
            if not self.statements or not isinstance(self.statements[-1], _LEAVING):
                self.unwind(depth)
        finally:
            del self.cleanups[depth:]

    def unwind(self, depth: int, returning: bool = False) -> None:
        for each in reversed(self.cleanups[depth:]):
            if not (each.only_if_thrown or (returning and each.unless_returned)):
                self.emit(each.statement)

    def leave_for_handler(self, span: Span) -> None:
        """The temporaries that are alive here are added when they are taken."""
        handler = self.handlers[-1]
        named = [each.statement for each in self.cleanups[handler.depth :] if not each.birth]
        self._leave(_Throw(handler, named), span)

    def _leave(self, throw: _Throw, span: Span) -> None:
        leaving = [*_while_unwinding(throw.named[::-1], span), ir.Break(span, throw.handler.label)]
        self.throws[leaving[0]] = throw
        self.emit(*leaving)

    def add_temporary(self, destruction: ir.Stmt, variable: ir.Variable) -> None:
        birth = ir.Label("temporary")
        self.emit(marker(birth, destruction.span))
        self.cleanups.append(Cleanup(destruction, variable, birth))

    @contextmanager
    def if_thrown(self, undo: ir.Stmt) -> Iterator[None]:
        """Runs `undo` for an exception from what is emitted inside, in turn with temporaries."""
        span = undo.span
        unfinished = self.declare(ir.BOOL, span, values.const(ir.BOOL, True, span))
        self.add_temporary(values.branch(values.load(unfinished), [undo]), unfinished.variable)
        yield
        self.emit(ir.Store(span, unfinished, values.const(ir.BOOL, False, span)))

    def take_temporaries(self, depth: int, only: Container[object] | None = None) -> list[Cleanup]:
        """Gives them up, the oldest first. Each exception since one's birth now destroys it."""
        unborn = {
            each.birth: each
            for each in self.cleanups[depth:]
            if each.birth and (only is None or each.variable in only)
        }
        if not unborn:
            return []
        self.cleanups[depth:] = [each for each in self.cleanups[depth:] if each.birth not in unborn]
        statements, start, missing = self.statements, len(self.statements), len(unborn)
        while missing and start:
            start -= 1
            missing -= marked(statements[start]) in unborn
        rest, statements[start:] = statements[start:], []
        taken: list[Cleanup] = []
        landing = None
        if len(unborn) > _FEW_TEMPORARIES and all(b in unborn for b in map(marked, rest) if b):
            count = values.var(ir.Variable("", ir.I32), rest[0].span)
            landing = _Landing(ir.Label("temporaries"), count)
        for statement in rest:
            if (birth := marked(statement)) and (cleanup := unborn.get(birth)):
                taken.append(Cleanup(cleanup.statement, cleanup.variable))
            elif self.throws:
                statements += self._destroying(taken, landing, [statement])
            else:
                statements.append(statement)
        if landing and landing.throw:
            rest, statements[start:] = statements[start:], []
            self._land(landing, landing.throw, rest, taken)
        return taken

    def _destroying(
        self, alive: list[Cleanup], landing: _Landing | None, body: Sequence[ir.Stmt]
    ) -> ir.Body:
        result: list[ir.Stmt] = []
        for statement in body:
            throw, span = self.throws.get(statement), statement.span
            if throw and throw.handler is self.handlers[-1]:
                if landing and isinstance(body[-1], ir.Break) and self._shares(landing, throw):
                    count = ir.Store(span, landing.count, ir.Const(ir.I32, span, len(alive)))
                    return (*result, count, ir.Break(span, landing.label))
                result += _while_unwinding([each.statement for each in alive[::-1]], span)
            result.append(walk.map_bodies(statement, partial(self._destroying, alive, landing)))
        return tuple(result)

    def _shares(self, landing: _Landing, throw: _Throw) -> bool:
        """Not if it destroys a statement expression's locals, which the landing cannot see."""
        if landing.throw is None and set(throw.named) <= {each.statement for each in self.cleanups}:
            landing.throw = throw
        return landing.throw is not None and landing.throw.named == throw.named

    def _land(
        self, landing: _Landing, throw: _Throw, body: list[ir.Stmt], born: list[Cleanup]
    ) -> None:
        span, done, count = landing.count.span, ir.Label("built"), values.load(landing.count)
        destructions: list[ir.Stmt] = []
        for older, each in enumerate(born):
            is_alive = values.binary(">", count, ir.Const(ir.I32, span, older), span)
            destructions.append(values.branch(is_alive, [each.statement]))
        self.emit(ir.Declare(span, landing.count.variable))
        attempt = *hoist(body, self.statements), ir.Break(span, done)
        with self.capture() as whole:
            self.emit(ir.Block(span, landing.label, attempt))
            self.emit(*_while_unwinding(destructions[::-1], span))
            self._leave(throw, span)
        self.emit(ir.Block(span, done, tuple(whole)))

    def destroy_temporaries(self, depth: int) -> None:
        self.emit(*(cleanup.statement for cleanup in reversed(self.take_temporaries(depth))))

    def keep_temporaries(self, depth: int, only: Container[object] | None = None) -> None:
        """They last to the end of the scope."""
        kept = self.take_temporaries(depth, only)
        self.cleanups += kept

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


def _while_unwinding(destructions: list[ir.Stmt], span: Span) -> list[ir.Stmt]:
    """Destructors run with the flag down."""
    if not destructions:
        return []
    down, up = (
        ir.Store(span, ir.Var(ir.BOOL, span, FLYING), ir.Const(ir.BOOL, span, n)) for n in (0, 1)
    )
    return [down, *destructions, up]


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
