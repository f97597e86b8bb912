"""Adds the events of a trace, or the notes of who writes."""

from __future__ import annotations

from functools import cached_property

from bgc import ir
from bgc.analysis.effects import declared_variable, has_effect
from bgc.reference.layout import Logged, Mode
from bgc.reference.pauses import is_inserted
from bgc.reference.routines import tracer
from bgc.reference.writer.profiled import ProfiledWriter
from bgc.wasm.allocation import Site
from bgc.wasm.layout import SCRATCH_SIZE, Access
from bgc.wasm.routines import core
from bgc.wasm.writer import bounds, operators
from bgc.wasm.writer.places import Address, Location


class TracedWriter(ProfiledWriter):
    @cached_property
    def _traced(self) -> bool:
        """Pure library functions are not: their results depend on all of their arguments."""
        return Mode.TRACE in self.unit.mode and self.unit.pauses.is_observed(self.function)

    def _site_of(self, subject: ir.Node | ir.Variable) -> int:
        return self.unit.site(Site(subject.span, subject))

    def _log(self, kind: Logged, subject: ir.Node | ir.Variable, value: str | int = 0) -> str:
        return self.unit.call(tracer.log_value, value, kind, self._site_of(subject))

    def _log_variable(self, variable: ir.Variable) -> str:
        """After it has been given a value."""
        if self.frame.in_register(variable):
            bits = f"local.get {self.frame.register(variable)} {_to_bits(variable.type)}"
            return f"{self._log(Logged.SET, variable, bits)} drop"
        pointer, site = self.variable_pointer(variable), self._site_of(variable)
        size = variable.type.size
        return f"{self.unit.call(tracer.log_range, pointer, size, Logged.WRITE, site)} drop"

    def receive(self) -> str:
        logged = map(self._log_variable, self.function.parameters) if self._traced else ()
        return " ".join([super().receive(), *logged])

    def announce(self, statement: ir.Stmt) -> str:
        if not self._traced or is_inserted(statement) or isinstance(statement, ir.Block | ir.Loop):
            return super().announce(statement)
        if isinstance(statement, ir.If | ir.Switch):
            return ""
        return f"{self._log(Logged.STATEMENT, statement)} drop"

    def condition(self, branch: ir.If | ir.Loop | ir.Switch) -> str:
        value = super().condition(branch)
        if not self._traced:
            return value
        type_ = (branch.value if isinstance(branch, ir.Switch) else branch.condition).type
        site, bits = self._site_of(branch), f"{value} {operators.convert(type_, ir.U64)}"
        begin = self.unit.call(tracer.log_value, 0, Logged.STATEMENT, site)
        outcome = self.unit.call(tracer.log_value, bits, Logged.BRANCH, site)
        return f"{begin} drop {outcome} {operators.convert(ir.U64, type_)}"

    def conclude(self, statement: ir.Stmt) -> str:
        if not self._traced:
            return ""
        match statement:
            case ir.Declare(value=None):
                return ""
            case ir.Store(_, ir.Var(_, _, variable)) if self.frame.in_register(variable):
                return self._log_variable(variable)
        code = []
        is_atomic = has_effect(statement, ir.Effect.ATOMIC)
        if isinstance(statement, ir.Store) or is_atomic:
            code.append(f"{self.unit.call(tracer.log_store)} drop")
        if declared := declared_variable(statement):
            code.append(self._log_variable(declared))
        return " ".join(code)

    def checked_address(self, place: ir.Place, location: Location, flags: int) -> Address:
        watched = Mode.WATCH in self.unit.mode and flags & Access.WRITE and not _is_own(location)
        if not (self._traced or watched):
            return super().checked_address(place, location, flags)
        use, pointer = self.use(place, flags), self.pointer(location)
        if watched:
            pointer = self.unit.call(tracer.note_writer, pointer, use.size, self.site(place.span))
        else:
            pointer = self.unit.call(tracer.log_access, pointer, use.word)
        if use.size > SCRATCH_SIZE:
            return Address(self.unit.call(core.resolve, pointer, use.size, use.word))
        return Address(bounds.through_table(use, pointer, self.limit_field))

    def perform(self, statement: ir.Perform) -> str:
        code = super().perform(statement)
        name = statement.builtin.name
        if name not in ("memmove", "memset") or not (Mode.TRACE | Mode.WATCH) & self.unit.mode:
            return code
        destination, source, size = self.words(statement.arguments)
        site = self.site(statement.span)
        if Mode.WATCH in self.unit.mode:
            return f"{self.unit.call(tracer.note_writer, destination, size, site)} drop {code}"
        if name == "memmove":
            code = (
                f"{self.unit.call(tracer.log_range, source, size, Logged.READ, site)} drop {code}"
            )
        return (
            f"{code} {self.unit.call(tracer.log_range, destination, size, Logged.WRITE, site)} drop"
        )


def _is_own(location: Location) -> bool:
    root = location.root
    return isinstance(root, ir.Variable) and root.space in (ir.Space.LOCAL, ir.Space.SHARED)


def _to_bits(type_: ir.Type) -> str:
    if type_ == ir.F64:
        return "i64.reinterpret_f64"
    if type_ == ir.F32:
        return "i32.reinterpret_f32 i64.extend_i32_u"
    return operators.convert(type_, ir.U64)
