"""Statements."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.pointers import FUNCTION_ALLOCATION, make_pointer
from bgc.wasm.allocation import Site
from bgc.wasm.layout import ARGUMENTS, ASIDE, SCRATCH_SIZE, Access, Request, Stop, state
from bgc.wasm.routines import core
from bgc.wasm.values import constant, load, store, value_type
from bgc.wasm.writer import operators
from bgc.wasm.writer.bounds import Hoisted
from bgc.wasm.writer.expressions import ExpressionWriter
from bgc.wasm.writer.frame import LOCAL
from bgc.wasm.writer.operators import UNLIKELY
from bgc.wasm.writer.places import Address
from bgc.wasm.writer.unit import Unit

if TYPE_CHECKING:
    from bgc.wasm.simd import Group

_SPARSEST_TABLE = 8
_MEMORY_ROUTINES: dict[str, Callable[..., int | None]] = {
    "malloc": core.malloc,
    "free": core.free,
    "memmove": core.memmove,
    "memset": core.memset,
}


def weight(body: ir.Body) -> int:
    """The steps that a body is charged: its statements, but not those in its loops."""
    inner = (each for s in body if not isinstance(s, ir.Loop) for each in walk.bodies(s))
    return len(body) + sum(map(weight, inner))


def signature(parameters: list[ir.Type], result: ir.Type) -> tuple[list[str], str]:
    """An array or struct is returned to an address, which is the last argument."""
    types = [value_type(parameter) for parameter in parameters]
    if ir.is_aggregate(result):
        return [*types, "i64"], ""
    return types, "" if result == ir.VOID else f"(result {value_type(result)})"


class StatementWriter(ExpressionWriter):
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        super().__init__(unit, function)
        self._labels: dict[ir.Label, int] = {}

    def label(self, label: ir.Label, part: str) -> str:
        return f"${part}{self._labels.setdefault(label, len(self._labels))}"

    def statements(self, body: ir.Body) -> str:
        return "\n".join(
            f"{self.announce(each)} {self.statement(each)} {self.conclude(each)}"
            for each in self.spanning(body)
        )

    def spanning(self, body: ir.Body) -> Iterator[ir.Stmt]:
        """The statements, with `user_span` following them."""
        outer = self.user_span
        for statement in body:
            if not statement.span.file.library:
                self.user_span = statement.span
            yield statement
        self.user_span = outer

    def announce(self, statement: ir.Stmt) -> str:
        """What runs before each statement."""
        return ""

    def conclude(self, statement: ir.Stmt) -> str:
        """What runs after each statement that does not jump."""
        return ""

    def is_partial_sum(self, value: ir.Expr) -> bool:
        """Whether it must be stored somewhere, for Cranelift to work it out where it stands."""
        return False

    def statement(self, statement: ir.Stmt) -> str:
        match statement:
            case ir.Declare():
                return self.declare(statement)
            case ir.Store():
                return self.assign(statement.place, statement.value, self.store_flags(statement))
            case ir.If(span, when, (ir.Store(_, ir.Var() as local, new),), ()) if self.are_cheap(
                new, old := ir.Load(local.type, span, local)
            ):
                return self.assign(local, ir.Select(local.type, span, when, new, old))
            case ir.If(_, _, then, otherwise):
                test = self.condition(statement)
                return (
                    f"{test} if\n{self.statements(then)}\nelse\n{self.statements(otherwise)}\nend"
                )
            case ir.Call() | ir.CallIndirect():
                return self.call(statement)
            case ir.Perform():
                return self.perform(statement)
            case ir.Loop():
                return self.loop(statement)
            case ir.Switch():
                return self.switch(statement)
            case ir.Block(_, label, body):
                return f"block {self.label(label, 'break')}\n{self.statements(body)}\nend"
            case ir.Break():
                return f"br {self.label(statement.label, 'break')}"
            case ir.Continue():
                return f"br {self.label(statement.label, 'continue')}"
            case ir.Return():
                return self._return(statement.value)
            case ir.Launch():
                values = statement.kernel, *statement.configuration, *statement.arguments
                return self.request(Request.LAUNCH, statement, values)

    def store_flags(self, statement: ir.Store) -> int:
        return 0

    def condition(self, branch: ir.If | ir.Loop | ir.Switch) -> str:
        """The value that decides a branch."""
        return self.value(branch.value if isinstance(branch, ir.Switch) else branch.condition)

    def declare(self, statement: ir.Declare) -> str:
        variable, value = statement.variable, statement.value
        if value is None:
            return ""
        if self.frame.in_register(variable):
            return self.initialize(variable, self.value(value))
        return self.put_value(self.home(variable), value)

    def _return(self, value: ir.Expr | None) -> str:
        if value is None:
            return "br $exit"
        if ir.is_aggregate(value.type):
            return f"{self.put_value(Address('local.get $result'), value)} br $exit"
        return f"{self.value(value)} local.set $result br $exit"

    # Control

    def spend(self, steps: int) -> str:
        """Gives whether `attend` must run."""
        if not steps:
            return f"{state.load('fuel')} i64.const 0 i64.lt_s"
        left = f"{state.load('fuel')} i64.const {steps} i64.sub local.tee $a_i64"
        return f"{state.store('fuel', left)} local.get $a_i64 i64.const 0 i64.lt_s"

    def refund(self, steps: int) -> str:
        return state.store("fuel", f"{state.load('fuel')} i64.const {steps} i64.add")

    def may_change_limits(self, statement: ir.Stmt) -> bool:
        """Whether an allocation may be freed or guarded, which no kernel can do."""
        return False

    def keeps_limits(self, loop: ir.Loop) -> bool:
        return not any(map(self.may_change_limits, walk.statements((loop,))))

    def attend(self, span: Span) -> str:
        return f"{self.unit.call(core.attend, self.site(span))} drop"

    def turn_steps(self, loop: ir.Loop) -> int:
        return 1 + weight(loop.body + loop.step)

    def entry_steps(self, body: ir.Body) -> int:
        """Only a function that calls is charged, since recursion can run for ever with no loop."""
        calls = any(isinstance(s, ir.Call | ir.CallIndirect) for s in walk.statements(body))
        return weight(body) * calls

    def group(self, loop: ir.Loop) -> Group | None:
        """Code that runs several turns at once. It is asked for after the loop's body."""
        return None

    def loop(self, loop: ir.Loop) -> str:
        """It leaves `$turn` to call `attend`, so that the turns can keep values in registers."""
        hoisted = Hoisted(loop, self.frame, self.limit_field, self.recall())
        outer, earlier = self.hoisted, set(self.frame.locals)
        if self.keeps_limits(loop):
            self.hoisted = [*outer, hoisted]
        leave, again = self.label(loop.label, "break"), self.label(loop.label, "continue")
        steps = self.turn_steps(loop)
        turn = (
            f"{self.condition(loop)} i32.eqz br_if {leave}\n"
            f"block {again}\n{self.statements(loop.body)}\nend\n{self.statements(loop.step)}"
        )
        self.hoisted = outer
        preamble, attend = " ".join(hoisted.preamble), self.attend(loop.span)
        if group := self.group(loop):
            preamble, turn = f"{preamble} {group.preamble}", f"{group.code}\n{turn}"
        turn = f"{self.spend(steps)} {UNLIKELY} br_if $attend\n{turn}"
        if "call" not in turn:
            carried = earlier.intersection(LOCAL.findall(turn)).union(LOCAL.findall(preamble))
            attend = self.setting_aside(sorted(carried), attend)
        return (
            f"{preamble}\nblock {leave} loop $resume block $attend loop $turn\n"
            f"{turn}\nbr $turn end end {attend} {self.refund(steps)} br $resume end end"
        )

    def setting_aside(self, names: list[str], call: str) -> str:
        """Holds locals in memory over a call. If they lived through it, they would be spilled."""
        stores, loads = [], []
        for at, name in zip(range(ASIDE, ASIDE + SCRATCH_SIZE, 8), names, strict=False):
            type_ = self.frame.locals[name]
            stores.append(f"i64.const {at} local.get {name} {type_}.store")
            loads.append(f"i64.const {at} {type_}.load local.set {name}")
        return " ".join([*stores, call, *loads])

    def switch(self, switch: ir.Switch) -> str:
        bodies = *switch.bodies, switch.default
        targets = [f"$case{index}" for index in range(len(bodies))]
        code = ["block $switch", *(f"block {target}" for target in reversed(targets))]
        code.append(self.dispatch(switch, targets))
        code += [f"end\n{self.statements(body)}\nbr $switch" for body in bodies]
        return "\n".join([*code, "end"])

    def dispatch(self, switch: ir.Switch, targets: list[str]) -> str:
        """Branches to the target for a switch's body. The last is for its default."""
        type_, default = switch.value.type, targets[-1]
        t = value_type(type_)
        chosen = {n: target for ns, target in zip(switch.cases, targets, strict=False) for n in ns}
        value = self.condition(switch)
        low, high = min(chosen, default=0), max(chosen, default=0)
        if t == "i32" and high - low < _SPARSEST_TABLE * len(chosen):
            table = " ".join(chosen.get(number, default) for number in range(low, high + 1))
            return f"{value} {constant(type_, low)} i32.sub br_table {table} {default}"
        tests = (f"local.get $a_{t} {t}.const {n} {t}.eq br_if {to}" for n, to in chosen.items())
        return f"{value} local.set $a_{t} {' '.join(tests)} br {default}"

    # Calls

    def blame(self, span: Span) -> str:
        """Notes the user's call, at which anything that the library then does is reported."""
        number = self.site_number(span)
        return "" if number is None else state.store("caller", number)

    def call(self, call: ir.Call | ir.CallIndirect) -> str:
        target = self.value(call.pointer) if isinstance(call, ir.CallIndirect) else ""
        return self.invoke(call, self.arguments(call), target)

    def arguments(self, call: ir.Call | ir.CallIndirect) -> list[str]:
        return [self.value(argument) for argument in call.arguments]

    def invoke(self, call: ir.Call | ir.CallIndirect, arguments: list[str], pointer: str) -> str:
        result = call.result
        if isinstance(call, ir.Call):
            type_, instruction = call.function.result, f"call {self.unit.function(call.function)}"
            index = ""
        else:
            self.unit.need_table()
            type_ = result.type if result else ir.VOID
            types, returned = signature([argument.type for argument in call.arguments], type_)
            index = f"{pointer} i64.const {make_pointer(FUNCTION_ALLOCATION)} i64.sub"
            instruction = f"call_indirect (param {' '.join(types)}) {returned}"
        # `wasm.backtrace` finds the site just before the instruction.
        code, instruction = " ".join(arguments), f"{index} {self.blame(call.span)} {instruction}"
        if ir.is_aggregate(type_):
            return f"{code} {self.home(result or ir.Variable('', type_)).whole} {instruction}"
        if result:
            return self.initialize(result, f"{code} {instruction}")
        return f"{code} {instruction} {'' if type_ == ir.VOID else 'drop'}"

    def request(self, request: Request, statement: ir.Stmt, values: tuple[ir.Expr, ...]) -> str:
        """Passes a statement and some values to Python."""
        site = self.unit.site(Site(statement.span, statement))
        ask = self.unit.call(core.ask, request, site, 0, 0, 0)
        return f"{self.put_slots(ARGUMENTS, values)} {self.blame(statement.span)} {ask} drop"

    def perform(self, statement: ir.Perform) -> str:
        builtin, span = statement.builtin, statement.span
        if builtin.effect is ir.Effect.ATOMIC:
            return self.atomic(statement)
        if builtin.effect is ir.Effect.FENCE:
            return ""
        if builtin.name == "trap":
            return self.stop(Stop.TRAP, span)
        if builtin.name == "assert_fail":
            return self.stop(Stop.ASSERT, span, self.value(statement.arguments[0]))
        arguments = self.words(statement.arguments)
        return self.keep(
            statement, self.unit.call(_MEMORY_ROUTINES[builtin.name], *arguments, self.site(span))
        )

    def words(self, values: tuple[ir.Expr, ...]) -> list[str]:
        return [f"{self.value(each)} {operators.convert(each.type, ir.U64)}" for each in values]

    def keep(self, statement: ir.Perform, word: str) -> str:
        """Makes an i64 the statement's result."""
        if not (result := statement.result):
            return f"{word} drop"
        return self.initialize(result, f"{word} {operators.convert(ir.U64, result.type)}")

    def atomic_flags(self, statement: ir.Perform) -> int:
        return Access.WRITE | Access.ATOMIC

    def atomic(self, statement: ir.Perform) -> str:
        """Only one thread runs at a time, so this is a load and a store."""
        pointer, *operands = statement.arguments
        type_ = operands[0].type
        place = ir.Deref(type_, statement.span, pointer)
        address, old = self.frame.local("i64"), self.frame.local(value_type(type_))
        kept = [self.frame.local(value_type(type_)) for _ in operands]
        code = [f"{self.value(o)} local.set {k}" for o, k in zip(operands, kept, strict=True)]
        new = operators.atomic_update(
            statement.builtin.name, type_, f"local.get {old}", [f"local.get {k}" for k in kept]
        )
        code.append(self.address(place, self.atomic_flags(statement)).whole)
        code.append(f"local.tee {address} {load(type_)} local.set {old}")
        code.append(f"local.get {address} {new} {store(type_)}")
        if statement.result:
            code.append(self.initialize(statement.result, f"local.get {old}"))
        return " ".join(code)
