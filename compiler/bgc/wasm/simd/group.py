"""A group's statements, and its place at the head of a loop's turn."""

from __future__ import annotations

from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    callees,
    declared_variable,
    is_library_math,
    mentions,
    written_variable,
)
from bgc.ir import walk
from bgc.passes.building import read, size, zero
from bgc.wasm.layout import SINK, state
from bgc.wasm.simd import instructions as simd
from bgc.wasm.simd.carried import counter_of, set_afresh, totals
from bgc.wasm.simd.instructions import LANES, Vector
from bgc.wasm.simd.members import Split, split_structs
from bgc.wasm.simd.memory import Frames, MemoryWriter
from bgc.wasm.simd.strides import Strides
from bgc.wasm.simd.values import GIVE_UP, InnerLoop, Scope, Unsuited
from bgc.wasm.values import constant, value_type
from bgc.wasm.writer import operators
from bgc.wasm.writer.bounds import Hoisted

if TYPE_CHECKING:
    from bgc.wasm.writer.statements import StatementWriter

_LEAST_SAVING = 4
_SHORT_SIDE = 48  # Nodes.
_INNER_TURNS = 8  # A guess.
_MOST_NODES = 3000  # With those of the callees.
_MOST_NODES_TRIED = 4 * _MOST_NODES  # With those of the sides that are then left out.
_MATH_DISCOUNT = 12  # Alone, the library's math is compiled already, and is little slower.
_MOST_STEPS = 1 << 24  # For each lane, since a group hears no interrupt.


class Group(NamedTuple):
    """`code` goes back to `$turn` if it has run some turns, and else falls through."""

    preamble: str
    code: str


def group_for(
    writer: StatementWriter,
    loop: ir.Loop,
    budget: float = inf,
    frames: Frames | None = None,
) -> Group | None:
    """None if it would gain little, or take more nodes than its `budget`."""
    counter, spare = counter_of(loop), int(min(budget, _MOST_NODES)) - size(loop.body)
    if counter is None or not writer.frame.in_register(counter) or spare < 0:
        return None
    try:
        return _GroupWriter(writer, loop, counter, frames, spare, budget / _MATH_DISCOUNT).write()
    except Unsuited:
        return None


class _GroupWriter(MemoryWriter):
    def __init__(
        self,
        writer: StatementWriter,
        loop: ir.Loop,
        counter: ir.Variable,
        frames: Frames | None,
        spare_nodes: int,
        math_nodes: float,
    ) -> None:
        written, split = loop.body, split_structs(loop.body, frames.outlives if frames else None)
        loop, in_register = walk.replace(loop, body=split.body), writer.frame.in_register
        statements = list(walk.statements(loop.body))
        declared = set(map(declared_variable, statements))
        self._afresh = [v for v in set_afresh(loop) if in_register(v) and v not in declared]
        self._own = declared.union(self._afresh)
        in_frames = filter(frames.holds, mentions(loop.body)) if frames else ()
        given = {counter: 1, **dict.fromkeys(in_frames)}
        strides = Strides(loop.body, given, self._own.__contains__, counter)
        super().__init__(writer, Scope(strides), loop, frames)
        self._loop, self._counter = loop, counter
        self._turn_steps: dict[ir.Label, int] = {}
        self._adopt(written, split)
        # A short loop that carries a value is better left whole, for the loop around it to use.
        self._may_carry = any(isinstance(each, ir.Loop | ir.Call) for each in statements)
        self._spare_nodes, self._nodes_tried = spare_nodes, 0
        self._math_nodes = math_nodes
        self._callers = [writer.function]
        self._mask: Vector | None = None  # The lanes whose variables the present code may set.
        self._declared_under: dict[ir.Variable, Vector | None] = {}
        self._running: Vector | None = None  # Those that really run it, even in a callee.
        self._steps_left = ""

    def _adopt(self, written: ir.Body, split: Split) -> None:
        self.wholes |= split.wholes
        loops = (each for each in walk.statements(written) if isinstance(each, ir.Loop))
        self._turn_steps |= {each.label: self.writer.turn_steps(each) for each in loops}

    def write(self) -> Group:
        loop, counter, t = self._loop, self._counter, value_type(self._counter.type)
        self._require_turns(loop.condition)
        self.code += self.frames.entry if self.frames else "", "block $commit"
        self._body(loop.body)
        self.code.append("end")
        if self.saving < _LEAST_SAVING:
            raise Unsuited
        self.commit()
        for variable in self._afresh:
            last = self.vector(read(variable, loop.span))
            self.code.append(
                self.writer.initialize(variable, simd.extract(variable.type, last, LANES - 1))
            )
        allow, pay = self._step_accounts()
        clear = (f"{_zero(self.frame.locals[each])} local.set {each}" for each in self.cleared)
        # Each group that gives up doubles the turns until the next is tried.
        wait, index = self.frame.local(t), self.frame.register(counter)
        reset = f"{t}.const {LANES // 2 - 1} local.set {wait}"
        lookups = " ".join(self.hoisted.preamble)
        once, always = (lookups, "") if self.writer.keeps_limits(loop) else ("", lookups)
        code = (
            f"local.get {index} local.get {wait} {t}.const {LANES - 1} {t}.or {t}.and {t}.eqz "
            f"if block {GIVE_UP} {always} {allow} {' '.join(clear)}\n"
            + "\n".join(self.code)
            + f"\n{pay} "
            f"local.get {index} {t}.const {LANES} {t}.add local.set {index} {reset} br $turn end "
            f"local.get {wait} {t}.const 1 {t}.shl {t}.const 1 {t}.or local.set {wait} end"
        )
        return Group(f"{once} {reset}", code)

    def _require_turns(self, condition: ir.Expr) -> None:
        strides = self.scope.strides
        match condition:
            case ir.Binary(_, _, "<" | "<=" as op, left, end) if (
                strides.is_counter(left) and strides.of(end) == 0
            ):
                t, bound = left.type, self.scalar(end)
                last = f"{self.scalar(left)} {constant(t, LANES - 1)} {operators.binary('+', t)}"
                self.give_up_if(f"{last} {bound} {operators.binary(op, t)} i32.eqz")
            case _:
                self.give_up_if(simd.not_every_lane(self.vector(condition)))

    # Steps

    def _spend(self, steps: int) -> None:
        if self._running:
            self.give_up_if(simd.not_every_lane(self._running))
        left = self._steps_left = self._steps_left or self.frame.local("i64")
        rest = f"local.get {left} i64.const {steps} i64.sub local.tee {left}"
        self.give_up_if(f"{rest} i64.const 0 i64.lt_s")

    def _step_accounts(self) -> tuple[str, str]:
        """Code for a group's start and end. It gives up before it would pass the step limit."""
        left, most = self._steps_left, f"i64.const {_MOST_STEPS}"
        if not left or not self.writer.unit.on_device:
            return left and f"{most} local.set {left}", ""
        allowed, fuel = self.frame.local("i64"), state.load("fuel")
        taken = f"{state.load('steps')} {state.load('slice')} i64.add {fuel} i64.sub"
        room = f"{state.load('step_limit')} {taken} i64.sub i64.const {LANES} i64.div_s"
        least = operators.intrinsic("min", ir.I64, [room, most])
        spent = f"local.get {allowed} local.get {left} i64.sub i64.const {LANES} i64.mul"
        pay = state.store("fuel", f"{fuel} {spent} i64.sub")
        return f"{least} local.tee {allowed} local.set {left}", pay

    # Statements

    def _body(self, body: ir.Body) -> None:
        for statement in body:
            self._statement(statement)

    def _statement(self, statement: ir.Stmt) -> None:
        label, scope = self.writer.label, self.scope
        match statement:
            case ir.Declare(span, variable, value):
                self._declared_under[variable] = self._mask
                self._set(variable, value or zero(variable.type, span))
            case ir.Store(_, ir.Var(_, _, variable), value, False) if self.frame.in_register(
                variable
            ):
                is_own = scope.callee or variable in self._own
                (self._set if is_own else self._carry)(variable, value)
            case ir.Store(_, place, value, False):
                self.store(place, value)
            case ir.If():
                (
                    self._masked
                    if self._mask or scope.strides.is_masked(statement)
                    else self._branch
                )(statement)
            case ir.Loop():
                self._inner_loop(statement)
            case ir.Block(_, own, body):
                scope.labels.add(own)
                self.code.append(f"block {label(own, 'break')}")
                self._body(body)
                self.code.append("end")
            case ir.Break(_, target) if target in scope.labels:
                self.code.append(f"br {label(target, 'break')}")
            case ir.Continue(_, target) if target in scope.labels:
                self.code.append(f"br {label(target, 'continue')}")
            case ir.Continue(_, self._loop.label):
                self.code.append("br $commit")
            case ir.Call():
                self._call(statement)
            case ir.Return(_, value) if scope.callee:
                if value and scope.result:
                    self._put(scope.result, self.vector(value))
                self.code.append("br $return")
            case _:
                raise Unsuited

    def _set(self, variable: ir.Variable, value: ir.Expr) -> None:
        if not self.frame.in_register(variable):
            raise Unsuited
        if self.scope.strides.variables[variable] is not None:
            self.code.append(self.writer.initialize(variable, self.scalar(value)))
            return
        new = self.vector(value)
        if self._mask and self._mask is not self._declared_under.get(variable):
            old = [f"local.get {part}" for part in self.parts(variable)]
            new = simd.select(variable.type, self._mask, new, old)
        self._put(variable, new)
        if not self.repeats and self.writer.is_partial_sum(value):
            for number, part in enumerate(self.parts(variable)):
                self.code.append(f"i64.const {SINK + 16 * number} local.get {part} v128.store")

    def _put(self, variable: ir.Variable, vector: Vector) -> None:
        self.code += *vector, *(f"local.set {part}" for part in self.parts(variable)[::-1])

    def _carry(self, variable: ir.Variable, value: ir.Expr) -> None:
        """A total is added up in order. Anything else must stay the same, as a maximum does."""
        type_, old = variable.type, f"local.get {self.frame.register(variable)}"
        if not self._may_carry or self.repeats:
            raise Unsuited
        if isinstance(value, ir.Binary) and variable in totals(self._loop):
            terms, add = (
                self.keep(self.vector(value.right), cleared=True),
                operators.binary("+", type_),
            )
            additions = (f"{simd.extract(type_, terms, lane)} {add}" for lane in range(LANES))
            self.defer(self.writer.initialize(variable, " ".join([old, *additions])))
        else:
            same = [simd.splat(type_, old)] * simd.part_count(type_)
            self.give_up_if(simd.any_lane(simd.each("v128.xor", self.vector(value), same)))

    def _masked(self, branch: ir.If) -> None:
        """A long side is skipped if no lane takes it."""
        test = self.keep(self.vector(branch.condition))
        for mask, body in (test, branch.then), (simd.each("v128.not", test), branch.otherwise):
            within = simd.each("v128.and", mask, self._mask) if self._mask else mask
            with self.having(_mask=within, _running=within, is_speculative=True):
                if size(body) <= _SHORT_SIDE and not callees(body):
                    self._body(body)
                else:
                    self.code += f"{simd.any_lane(within)} if", *self._side(body), "end"

    def _agreed(self, test: ir.Expr) -> str:
        """Its value, which must be the same in all lanes."""
        if self.scope.strides.of(test) == 0:
            return self.scalar(test)
        mask = self.keep(self.vector(test))
        holds = self.keep_scalar("i32", simd.any_lane(mask))
        self.code.append(f"{holds} if")
        self.give_up_if(simd.not_every_lane(mask))
        self.code.append("end")
        return holds

    def _branch(self, branch: ir.If) -> None:
        test = self._agreed(branch.condition)
        self.code += (
            f"{test} if",
            *self._side(branch.then),
            "else",
            *self._side(branch.otherwise),
            "end",
        )

    def _side(self, body: ir.Body) -> list[str]:
        """One that cannot run in a group only gives up if it is taken."""
        before = self.saving, self._spare_nodes, self._math_nodes, self.touches[:], self.deferred[:]
        code: list[str] = []
        # What the library does lane by lane, it does for unusual arguments.
        is_rare = self.scope.callee is not None and self.scope.callee.span.file.library
        try:
            with self.having(code=code, is_rare=is_rare):
                self._body(body)
        except Unsuited:
            self.saving, self._spare_nodes, self._math_nodes, self.touches, self.deferred = before
            self._spare_nodes += size(body)
            return [f"br {GIVE_UP}"]
        return code

    def _inner_loop(self, loop: ir.Loop) -> None:
        scope, turn = self.scope, list[str]()
        leave, again = (self.writer.label(loop.label, part) for part in ("break", "continue"))
        changed = set(map(written_variable, walk.statements((loop,))))
        inner = InnerLoop(changed, Hoisted(loop, self.frame, self.writer.limit_field))
        scope.labels.add(loop.label)
        within = replace(scope, loops=[*scope.loops, inner])
        with self.having(code=turn, scope=within, repeats=True, turns=self.turns * _INNER_TURNS):
            self._spend(self._turn_steps[loop.label])
            test = self._agreed(loop.condition)
            turn.append(f"{test} i32.eqz br_if {leave} block {again}")
            self._body(loop.body)
            turn.append("end")
            self._body(loop.step)
        self.code += (
            *inner.hoisted.preamble,
            f"block {leave} loop $lanes",
            *turn,
            "br $lanes end end",
        )

    def _call(self, call: ir.Call) -> None:
        """Writes the callee's body in its place, with the steps that the call would take."""
        callee, result = call.function, call.result
        passed = *callee.parameters, *filter(None, [result])
        if callee.body is None or callee in self._callers:
            raise Unsuited
        if not all(map(self.frame.in_register, passed)):
            raise Unsuited
        written = self.writer.unit.body(callee)
        nodes, spare = size(written), self._spare_nodes
        if nodes > _MOST_NODES or self._nodes_tried > _MOST_NODES_TRIED:
            raise Unsuited
        self._spare_nodes -= nodes
        self._nodes_tried += nodes
        if any(each.space is ir.Space.LOCAL for each in addressed_variables(written)):
            raise Unsuited
        body, _ = split = split_structs(written)
        self._adopt(written, split)
        arguments = dict(zip(callee.parameters, call.arguments, strict=True))
        given = {each: self.scope.strides.of(value) for each, value in arguments.items()}
        strides = Strides(body, given, self.frame.in_register, caller=self.scope.strides)
        vectors = {result: self.parts(result)} if result else {}
        inner = Scope(strides, callee, result, vectors)
        for parameter, value in arguments.items():
            if strides.variables[parameter] is not None:
                self.code.append(self.writer.initialize(parameter, self.scalar(value)))
            else:
                vector = self.vector(value)
                with self.having(scope=inner):
                    self._put(parameter, vector)
        if steps := self.writer.entry_steps(written):
            self._spend(steps)
        self.code.append("block $return")
        with self.having(scope=inner, _mask=None, _callers=[*self._callers, callee]):
            self._body(body)
        self.code.append("end")
        if is_library_math(callee):
            self._math_nodes -= spare - self._spare_nodes
        if self._spare_nodes < 0 or self._math_nodes < 0:
            raise Unsuited


def _zero(type_: str) -> str:
    return "v128.const i64x2 0 0" if type_ == "v128" else f"{type_}.const 0"
