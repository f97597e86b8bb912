"""Follows one unnamed thread through a kernel, and lists where it accesses memory, and when."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from bgc import ir
from bgc.analysis.affine import Form, Range
from bgc.analysis.effects import assigned_variables, declared_variable, only_computes
from bgc.analysis.jumps import jumps_to
from bgc.analysis.loops import counters
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.flow import falls_through
from bgc.passes.inline import inline_calls, is_small
from bgc.proof import formulas
from bgc.proof.formulas import FALSE, TRUE, Formula, both, conjuncts, either, negation
from bgc.proof.omega import Budget
from bgc.proof.structure import barriers_in, can_leave, stays_in_thread, tests
from bgc.proof.symbols import ZERO, mentioned
from bgc.proof.values import Evaluator, Pointer, Registers, Root

# Enough for a counter that doubles or halves.
_TURNS_FOLLOWED = 33
_BARRIERS_PASSED = ir.Variable("barriers passed", ir.I64)

_Exit = tuple[type, ir.Label | None]


class Access(NamedTuple):
    """`target` is None if it may be anywhere. `phase` counts the barriers before it.

    A `tally` adds to an integer and ignores its old value, so tallies may come in any order.
    """

    span: Span
    target: Pointer | None
    size: int
    writes: bool
    reached: Formula
    phase: Form
    constant: int | float | None
    atomic: bool = False
    tally: bool = False


class _State(NamedTuple):
    reached: Formula
    registers: Registers


class _Limit(NamedTuple):
    last_turn: int
    is_exact: bool  # Every thread takes just that many turns.


def walkable(kernel: ir.Function) -> ir.Function:
    """Inlines all but the large functions that only compute, which `Walker` passes over."""
    return inline_calls(kernel, lambda each: is_small(each) or not only_computes(each))


class Walker:
    """With `reads` it lists those too, and atomics."""

    def __init__(self, values: Evaluator, budget: Budget, reads: bool = False) -> None:
        self.accesses: list[Access] = []
        self.written_locals: set[Root] = set()
        self._lists_reads = reads
        self._values = values
        self._symbols = values.symbols
        self._budget = budget
        self._reached: Formula = TRUE
        self._exits: defaultdict[_Exit, list[_State]] = defaultdict(list)
        values.assign(_BARRIERS_PASSED, ZERO)

    def run(self, body: ir.Body) -> None:
        for statement in body:
            if self._reached == FALSE:
                return
            self._budget.spend(1)
            if not isinstance(statement, ir.Loop):
                self._read(*walk.operands(statement))
            self._statement(statement)

    def _statement(self, statement: ir.Stmt) -> None:
        values = self._values
        match statement:
            case ir.Declare(variable=variable, value=value):
                values.declare(variable, value)
            case ir.Store(place=ir.Var(variable=variable)) if variable in values.registers:
                values.assign(variable, values.value(statement.value))
            case ir.Store(place=place, value=value):
                constant = value.value if isinstance(value, ir.Const) else None
                self._note(place.span, values.address(place), place.type.size, True, constant)
            case ir.Perform():
                self._perform(statement)
            case ir.Call(function=function) if only_computes(function):
                pass
            case ir.Call() | ir.CallIndirect():
                self._note(statement.span, None, 0)
                values.assign(_BARRIERS_PASSED, None)
            case ir.If():
                condition = values.condition(statement.condition)
                self._branch([(condition, statement.then)], statement.otherwise)
            case ir.Switch():
                tested = values.integer(statement.value)
                matches = (
                    either(*(values.compare("==", tested, Form(each)) for each in cases))
                    for cases in statement.cases
                )
                self._branch(list(zip(matches, statement.bodies, strict=True)), statement.default)
            case ir.Block():
                entry, before = self._reached, self._exit_count()
                self.run(statement.body)
                self._join(ir.Break, statement.label)
                self._reached = entry if self._exit_count() == before else self._reached
            case ir.Loop():
                self._loop(statement)
            case ir.Break() | ir.Continue():
                self._leave((type(statement), statement.label))
            case ir.Return():
                self._leave((ir.Return, None))
        if not isinstance(statement, ir.Declare) and (result := declared_variable(statement)):
            values.assign(result, None)

    def _perform(self, statement: ir.Perform) -> None:
        builtin = statement.builtin
        if builtin.effect is ir.Effect.BARRIER:
            self._values.assign(_BARRIERS_PASSED, self._phase().plus(Form(1)))
        elif builtin.effect is ir.Effect.STOP:
            self._leave((ir.Return, None))
        elif builtin.effect is ir.Effect.ATOMIC and self._lists_reads:
            pointer, operand = statement.arguments[:2]
            target = self._values.address(ir.Deref(operand.type, statement.span, pointer))
            adds = builtin.name == "atomic_add" and isinstance(operand.type, ir.IntType)
            tally = adds and statement.result is None
            self._note(statement.span, target, operand.type.size, atomic=True, tally=tally)
        elif builtin.name in ("memset", "memmove"):
            start = self._values.value(statement.arguments[0])
            size = self._values.integer(statement.arguments[2])
            if builtin.name == "memmove" and self._lists_reads:
                self._note(statement.span, None, 0, False)
            if isinstance(start, Pointer) and (not size.terms or _is_local(start)):
                self._note(statement.span, start, size.constant)
            else:
                self._note(statement.span, None, 0)

    def _read(self, *operands: ir.Expr | ir.Place) -> None:
        for node in walk.descendants(*operands) if self._lists_reads else ():
            if isinstance(node, ir.Load) and not _is_named_local(node.place):
                self._note(node.span, self._values.address(node.place), node.type.size, False)

    def _note(
        self,
        span: Span,
        target: Pointer | None,
        size: int,
        writes: bool = True,
        constant: int | float | None = None,
        atomic: bool = False,
        tally: bool = False,
    ) -> None:
        if target is None or not _is_local(target):
            when = self._reached, self._phase()
            self.accesses.append(Access(span, target, size, writes, *when, constant, atomic, tally))
        elif writes:
            self.written_locals.add(target.root)

    def _phase(self) -> Form:
        phase = self._values.registers[_BARRIERS_PASSED]
        assert isinstance(phase, Form)
        return phase

    def _state(self) -> _State:
        self._budget.spend(len(self._values.registers) // 16)
        return _State(self._reached, dict(self._values.registers))

    def _restore(self, state: _State, condition: Formula = TRUE) -> None:
        self._reached, self._values.registers = both(state.reached, condition), {**state.registers}

    def _leave(self, exit_: _Exit) -> None:
        self._exits[exit_].append(self._state())
        self._reached = FALSE

    def _exit_count(self) -> int:
        return sum(map(len, self._exits.values()))

    def _join(self, kind: type, label: ir.Label) -> None:
        for state in self._exits.pop((kind, label), ()):
            self._merge(state)

    def _merge(self, other: _State) -> None:
        """Control arrives here also from `other`."""
        if self._reached == FALSE:
            self._restore(other)
        elif other.reached != FALSE:
            ours, theirs = conjuncts(self._reached), conjuncts(other.reached)
            common = [part for part in ours if part in theirs]
            chosen = both(*(part for part in theirs if part not in common))
            for variable, value in self._values.registers.items():
                if other.registers.get(variable, value) is not value:
                    merged = self._values.choose(chosen, other.registers[variable], value)
                    self._values.assign(variable, merged)
            otherwise = both(*(part for part in ours if part not in common))
            self._reached = both(*common, either(chosen, otherwise))
            self._budget.spend(sum(1 for _ in formulas.inequalities(self._reached)))

    def _branch(self, arms: list[tuple[Formula, ir.Body]], default: ir.Body) -> None:
        entry, before, ends = self._state(), self._exit_count(), []
        for condition, body in arms:
            self._restore(entry, condition)
            self.run(body)
            ends.append(self._state())
        self._restore(entry, negation(either(*(condition for condition, _ in arms))))
        self.run(default)
        for end in ends:
            self._merge(end)
        if self._exit_count() == before:
            self._reached = entry.reached

    def _turn(self, loop: ir.Loop) -> None:
        entry, before = self._reached, self._exit_count()
        self.run(loop.body)
        self._join(ir.Continue, loop.label)
        self._reached = entry if self._exit_count() == before else self._reached
        self.run(loop.step)

    def _loop(self, loop: ir.Loop) -> None:
        if self._lists_reads and not all(map(stays_in_thread, walk.descendants(loop.condition))):
            before = self._state()
            self._start_turn(loop, before, {}, ZERO)
            self._read(loop.condition)
            self._restore(before)
        if self._values.condition(loop.condition) == FALSE:
            return
        entry, strides = self._state(), self._strides(loop)
        limits = (self._limit(loop, test, entry, strides) for test in tests(loop.condition))
        if limit := next(filter(None, limits), None):
            self._any_turn(loop, entry, strides, limit)
        elif not self._every_turn(loop, entry):
            self._any_turn(loop, entry, {}, _Limit(0, is_exact=False))

    def _strides(self, loop: ir.Loop) -> dict[ir.Variable, int]:
        """The integers that grow by a constant at each turn."""
        values, found = self._values, {}
        for variable, stores in counters(loop, values.addressed).items():
            assert isinstance(variable.type, ir.IntType)
            first, start = values.registers[variable], self._symbols.opaque(variable.type)
            values.assign(variable, start)
            for store in stores:
                values.assign(variable, values.value(store.value))
            last = values.registers[variable]
            if isinstance(last, Form) and not (stride := last.minus(start)).terms:
                found[variable] = ir.IntType(variable.type.bits, True).wrap(stride.constant)
            values.assign(variable, first)
        each_turn = barriers_in(loop.body + loop.step)
        if each_turn is not None and not (
            each_turn and jumps_to(loop.label, ir.Continue, loop.body)
        ):
            found[_BARRIERS_PASSED] = each_turn
        return found

    def _start_turn(
        self, loop: ir.Loop, entry: _State, strides: dict[ir.Variable, int], turn: Form
    ) -> Formula:
        """Sets the registers as they are after `turn` turns, and gives the loop's condition."""
        self._restore(entry)
        changed = assigned_variables((loop,))
        if barriers_in(loop.body + loop.step) != 0:
            changed.add(_BARRIERS_PASSED)
        for variable, first in entry.registers.items():
            if variable in strides and isinstance(first, Form):
                self._values.assign(variable, first.plus(turn, strides[variable]))
            elif variable in changed:
                self._values.assign(variable, None)
        return self._values.condition(loop.condition)

    def _limit(
        self, loop: ir.Loop, test: ir.Expr, entry: _State, strides: dict[ir.Variable, int]
    ) -> _Limit | None:
        """How long a test lets the loop go on, if it fails before any counter wraps."""
        if not isinstance(test, ir.Binary) or test.op not in ("<", "<=", ">", ">="):
            return None
        if not isinstance(test.left.type, ir.IntType):
            return None
        small, large = (test.left, test.right) if "<" in test.op else (test.right, test.left)
        strictness = Form("=" not in test.op)

        def slack(turn: Form) -> Form:
            self._start_turn(loop, entry, strides, turn)
            return self._values.integer(large).minus(self._values.integer(small)).minus(strictness)

        first = slack(ZERO)
        change = slack(Form(1)).minus(first)
        if change.terms or change.constant >= 0:
            return None
        last = max(0, self._symbols.bounds(first).high // -change.constant)
        turn = self._symbols.free(Range(0, last + 1))
        if slack(turn) != first.plus(turn, change.constant):
            return None
        return _Limit(last, not first.terms and test is loop.condition and not can_leave(loop))

    def _any_turn(
        self, loop: ir.Loop, entry: _State, strides: dict[ir.Variable, int], limit: _Limit
    ) -> None:
        """Follows one unnamed turn. With no `strides`, all that the loop changes is unknown."""
        symbols, before = self._symbols, self._exit_count()
        starts = self._start_turn(loop, entry, strides, ZERO)
        turn = symbols.free(Range(0, limit.last_turn))
        known = len(symbols)
        goes_on = self._start_turn(loop, entry, strides, turn)
        # Inequalities that hold at the first turn and at this one held at each between.
        is_convex = all(isinstance(part, Form) for part in conjuncts(goes_on)) and all(
            symbol < known for symbol in mentioned(goes_on)
        )
        is_sure = strides and is_convex and not can_leave(loop)
        self._reached = both(
            entry.reached, starts, goes_on, TRUE if is_sure else symbols.opaque_condition()
        )
        self._turn(loop)
        self._exits.pop((ir.Break, loop.label), None)
        self._start_turn(loop, entry, strides if limit.is_exact else {}, Form(limit.last_turn + 1))
        if not falls_through((loop,)):
            self._reached = FALSE
        elif self._exit_count() != before:
            self._reached = both(entry.reached, symbols.opaque_condition())

    def _every_turn(self, loop: ir.Loop, entry: _State) -> bool:
        """Follows a short loop turn by turn, if its condition is the same for all threads."""
        self._restore(entry)
        written = len(self.accesses)
        for _ in range(0 if can_leave(loop) else _TURNS_FOLLOWED):
            condition = self._values.condition(loop.condition)
            if condition == FALSE:
                return True
            if condition != TRUE:
                break
            self._turn(loop)
        del self.accesses[written:]
        return False


def _is_named_local(place: ir.Place) -> bool:
    return isinstance(place, ir.Var) and place.variable.space is ir.Space.LOCAL


def _is_local(pointer: Pointer) -> bool:
    return isinstance(pointer.root, ir.Variable) and pointer.root.space is ir.Space.LOCAL
