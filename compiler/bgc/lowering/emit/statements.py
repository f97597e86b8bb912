"""Statements and their control flow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from bgc import ir
from bgc.analysis.effects import mentions
from bgc.diagnostics import CompileError
from bgc.lowering.emit.integers import resize
from bgc.lowering.emit.jumps import Jumps
from bgc.lowering.emit.scope import Scope
from bgc.lowering.emit.values import Values
from bgc.lowering.features import refusal
from bgc.lowering.log import LOG_WORDS
from bgc.lowering.status import Failure, FaultSite
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Code, Later, Line, flatten

# WGSL allows 127 levels of braces, and guards add a few.
_DEEPEST = 120
_LONGEST_EXIT = 72
BLOCK_NUMBER = w.Expr("(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x", w.Level.SUM)


@dataclass
class Surroundings:
    """A thread does the `epilogue` as it leaves the kernel, and `asking` as it gives way."""

    functions: Mapping[ir.Function, str]
    assertions: list[str]
    storage_barriers: set[ir.Stmt]
    asking: Later
    is_draft: bool
    epilogue: Later = field(default_factory=lambda: Later([]))


class Statements:
    def __init__(self, scope: Scope, values: Values, surroundings: Surroundings) -> None:
        self._scope = scope
        self._context = scope.context
        self._values = values
        self._value = values.emit
        self._surroundings = surroundings
        self._jumps = Jumps(scope)
        self._depth = 0

    def body(self, body: ir.Body) -> Code:
        with self._context.names.scope():
            return self._lines(body)

    def _lines(self, body: ir.Body) -> Code:
        scope = self._scope
        self._depth += 1
        if self._depth > _DEEPEST:
            reason = f"statements are nested more than {_DEEPEST} deep"
            raise CompileError(refusal(scope.span, reason))
        with scope.capture() as code:
            counters = _loop_counters(body)
            moved = set(counters.values())
            for statement in body:
                scope.span = statement.span
                if isinstance(statement, ir.Loop):
                    self._loop(statement, counters.get(statement))
                elif statement not in moved:
                    self._statement(statement)
                if isinstance(statement, ir.Break | ir.Continue | ir.Return):
                    break
        self._depth -= 1
        return code

    def _statement(self, statement: ir.Stmt) -> None:
        scope = self._scope
        match statement:
            case ir.Declare(variable=variable, value=value):
                zero = self._context.types.zero(variable.type)
                scope.declare(variable, self._value(value) if value else zero)
            case ir.Store(place=ir.Var(variable=variable), value=value):
                scope.line(f"{w.assignment(scope.names[variable], self._value(value))};")
            case ir.Store(place=ir.Element() as place, value=value):
                self._values.accesses.store(place, value, statement.volatile)
            case ir.Call(function=function, arguments=arguments):
                name = self._surroundings.functions[function]
                self._result(statement.result, w.call(name, *map(self._value, arguments)))
            case ir.Perform():
                self._perform(statement)
            case ir.If():
                self._if(statement)
            case ir.Switch():
                self._switch(statement)
            case ir.Block():
                with self._jumps.construct(statement.label, is_loop=False):
                    body = self.body(statement.body)
                    scope.code += [scope.tagged("switch (0) { default: {"), body, "} }"]
            case ir.Break(label=label):
                self._jumps.jump(label, "break")
            case ir.Continue(label=label):
                self._jumps.jump(label, "continue")
            case ir.Return(value=value):
                if scope.function.side is ir.Side.KERNEL:
                    scope.code.append(self._surroundings.epilogue)
                scope.line(f"return {self._value(value)};" if value else "return;")
            case _:
                raise AssertionError(f"{statement} was not lowered")

    def _result(self, variable: ir.Variable | None, value: w.Expr) -> None:
        if variable is not None:
            self._scope.declare(variable, value)
        elif value.text.startswith(("bitcast", "workgroupUniformLoad", "subgroup")) or value.level:
            self._scope.line(f"_ = {value};")
        else:
            self._scope.line(f"{value};")

    def _if(self, statement: ir.If) -> None:
        scope = self._scope
        opening = scope.tagged(f"if ({self._value(statement.condition)}) {{")
        then, otherwise = self.body(statement.then), self.body(statement.otherwise)
        if not otherwise and (line := _as_short_exit(opening, then)):
            scope.code.append(line)
            return
        scope.code += [opening, then]
        first = otherwise[0] if otherwise else None
        is_chain = len(statement.otherwise) == 1 and isinstance(statement.otherwise[0], ir.If)
        if (
            is_chain
            and isinstance(first, Line)
            and first.text.startswith("if (")
            and len(otherwise) > 1
        ):
            scope.code += [Line("} else " + first.text, first.span), *otherwise[1:]]
        else:
            scope.code += ["} else {", otherwise, "}"] if otherwise else ["}"]

    def _switch(self, statement: ir.Switch) -> None:
        scope, type_ = self._scope, statement.value.type
        arms = [arm for arm in zip(statement.cases, statement.bodies, strict=True) if arm[0]]
        if type_.size == 8:
            value = self._scope.hold(self._value(statement.value))
            selector, labels = self._case_number(value, type_, [cases for cases, _ in arms])
        else:
            selector = self._value(statement.value)
            literal = self._context.types.literal
            labels = [", ".join(str(literal(case, type_)) for case in cases) for cases, _ in arms]
        with self._jumps.construct(None, is_loop=False):
            code: Code = []
            for label, (_, body) in zip(labels, arms, strict=True):
                code += [f"case {label}: {{", self.body(body), "}"]
            code += ["default: {", self.body(statement.default), "}"]
            scope.block(f"switch ({selector})", code)

    def _case_number(
        self, value: w.Expr, type_: ir.Type, arms: list[tuple[int, ...]]
    ) -> tuple[w.Expr, list[str]]:
        """WGSL cannot switch on 64 bits, so this numbers the arms."""
        scope, types = self._scope, self._context.types
        name = self._context.names.local("arm")
        scope.line(f"var {name} = -1;")
        for number, cases in enumerate(arms):
            for case in cases:
                equal = w.builtin("all", w.binary(value, "==", types.literal(case, type_)))
                scope.line(f"if ({equal}) {{ {name} = {number}; }}")
        return w.Expr(name), [str(number) for number in range(len(arms))]

    def _loop(self, loop: ir.Loop, counter: ir.Declare | None) -> None:
        scope = self._scope
        with self._jumps.construct(loop.label, is_loop=True), self._context.names.scope():
            with scope.capture() as start:
                if counter:
                    self._start(loop, counter)
            with scope.capture() as test:
                condition = self._value(loop.condition)
            # To naga, `continuing` is in the scope of the loop's body.
            body, step = self._lines(loop.body), self.body(loop.step)
            is_simple_step = len(step) == 1 and isinstance(loop.step[0], ir.Store)
            if not test and is_simple_step and len(start) <= 1:
                first, then = (_only_line(each).removesuffix(";") for each in (start, step))
                scope.block(f"for ({first}; {condition}; {then})", body)
                return
            with scope.capture() as code:
                self._general_loop(test, condition, body, step)
            scope.code += ["{", [*start, *code], "}"] if start else code

    def _start(self, loop: ir.Loop, counter: ir.Declare) -> None:
        """A draft hides the first value, since a driver is slow to build a loop that it unrolls."""
        match counter.value, loop.condition:
            case ir.Const(type=ir.IntType(bits=32) as type_) as first, ir.Binary(
                right=ir.Const()
            ) if self._surroundings.is_draft:
                zero = resize(self._context.types, self._context.zero(), ir.U32, type_)
                hidden = w.binary(zero, "+", self._value(first)) if first.value else zero
                self._scope.declare(counter.variable, hidden)
            case _:
                self._statement(counter)

    def _general_loop(self, test: Code, condition: w.Expr, body: Code, step: Code) -> None:
        scope = self._scope
        if not test and not step:
            scope.block("loop" if condition.text == "true" else f"while ({condition})", body)
            return
        if condition.text != "true":
            test.append(scope.tagged(f"if ({w.unary('!', condition)}) {{ break; }}"))
        continuing: Code = ["continuing {", step, "}"] if step else []
        scope.block("loop", [*test, *body, *continuing])

    def _perform(self, statement: ir.Perform) -> None:
        scope, span, name = self._scope, statement.span, statement.builtin.name
        match statement.arguments:
            case (ir.Address(place=ir.Element() as place),) if name == "uniform_load":
                self._storage_barrier(statement)
                self._result(statement.result, self._values.accesses.uniform_load(place))
            case (ir.Address(place=ir.Element() as place), *operands):
                self._result(statement.result, self._values.accesses.atomic(name, place, operands))
            case (ir.Const(value=number),) if name == "fail":
                site = FaultSite(Failure(int(number)), span)
                scope.line(f"stop({self._context.site(site)}, 0u);")
            case (ir.Const(value=number),) if name == "fail_assertion":
                site = FaultSite(Failure.ASSERT, span, self._surroundings.assertions[int(number)])
                scope.line(f"stop({self._context.site(site)}, 0u);")
            case (ir.Convert(operand=wide), lane) if (
                name == "subgroup_shuffle" and wide.type == ir.U64
            ):
                # The shuffle hides this change of width from the driver by itself.
                word = resize(self._context.types, self._value(wide), ir.U64, ir.U32)
                self._simple_effect(statement, [word, self._value(lane)])
            case arguments:
                self._simple_effect(statement, [self._value(argument) for argument in arguments])

    def _simple_effect(self, statement: ir.Perform, arguments: list[w.Expr]) -> None:
        scope, result = self._scope, statement.result
        match statement.builtin.name:
            case "barrier":
                self._storage_barrier(statement)
                scope.line("workgroupBarrier();")
            case "set_thread":
                scope.code.append(self._surroundings.asking)
                scope.line(f"thread = {arguments[0]};")
            case "dispatch_again":
                scope.line("atomicStore(&status.again, 1u);")
            case "counter_misfits":
                scope.line("status.misfit = 1u;")
            case "log_reserve":
                self._result(
                    result, w.call("log_reserve", *arguments, BLOCK_NUMBER, w.u32(LOG_WORDS))
                )
            case "log_word":
                self._result(None, w.call("log_word", *arguments))
            case "subgroup_shuffle":
                self._result(result, w.call("subgroupShuffle", *arguments))
            case "subgroup_exchange":
                self._result(result, w.call("subgroupShuffleXor", *arguments))
            case "subgroup_barrier":
                scope.line("subgroupBarrier();")
            case "subgroup_ballot":
                self._result(result, w.member(w.call("subgroupBallot", *arguments), "x"))
            case name:
                raise AssertionError(f"{name} was not lowered")

    def _storage_barrier(self, barrier: ir.Stmt) -> None:
        if barrier in self._surroundings.storage_barriers:
            self._scope.line("storageBarrier();")


def _as_short_exit(opening: Line, then: Code) -> Line | None:
    """`if (done) { break; }` on one line."""
    if len(then) > 2 or not all(isinstance(each, Line) for each in then):
        return None
    text = " ".join([opening.text, *(line.text for line in flatten(then)), "}"])
    is_short = len(text) <= _LONGEST_EXIT and text.endswith((" break; }", " continue; }"))
    return Line(text, opening.span) if is_short else None


def _only_line(code: Code) -> str:
    return "".join(line.text for line in flatten(code))


def _loop_counters(body: ir.Body) -> dict[ir.Stmt, ir.Declare]:
    """For each loop that has one, the declaration before it that can go into its `for`."""
    counters: dict[ir.Stmt, ir.Declare] = {}
    first_loop = next((at for at, each in enumerate(body) if isinstance(each, ir.Loop)), len(body))
    used_later: set[ir.Variable] = set()
    for at in reversed(range(first_loop, len(body))):
        match body[at]:
            case ir.Loop(step=(ir.Store(place=ir.Var(variable=counter)),)) as loop:
                if counter not in used_later and (found := _declaration(counter, body[:at])):
                    counters[loop] = found
        used_later.update(mentions([body[at]]))
    return counters


def _declaration(variable: ir.Variable, body: ir.Body) -> ir.Declare | None:
    """Its declaration, if only those of constants come after it."""
    for statement in reversed(body):
        if isinstance(statement, ir.Declare) and statement.variable is variable:
            return statement
        if not (isinstance(statement, ir.Declare) and isinstance(statement.value, ir.Const)):
            break
    return None
