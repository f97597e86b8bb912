"""Adds the profile's probes."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.reference.layout import Event
from bgc.reference.pauses import is_inserted, own_nodes
from bgc.reference.routines import profiler
from bgc.reference.writer.checked import CheckedWriter
from bgc.wasm.layout import SITE_SHIFT
from bgc.wasm.writer.bounds import Use
from bgc.wasm.writer.operators import convert

_ARITHMETIC = ("+", "-", "*", "/")


class ProfiledWriter(CheckedWriter):
    def _observe(self, event: Event, value: str | int, span: Span) -> str:
        access = f"{self.site(span)} i64.const {SITE_SHIFT} i64.shl"
        return self.unit.call(profiler.observe, value, self.unit.probe(), event, access)

    def watch(self, use: Use, pointer: str) -> str:
        if self.unit.profile:
            probe = self.unit.probe()
            pointer = self.unit.call(profiler.observe, pointer, probe, Event.ACCESS, use.word)
        return super().watch(use, pointer)

    def condition(self, branch: ir.If | ir.Loop | ir.Switch) -> str:
        value = super().condition(branch)
        test = branch.value if isinstance(branch, ir.Switch) else branch.condition
        if not self.unit.profile or not self.user_span or isinstance(test, ir.Const):
            return value
        span = self.user_span if test.span.file.library else test.span
        count = self._observe(Event.STATEMENT, _flops(*own_nodes(branch)), span)
        outcome = self._observe(Event.BRANCH, f"{value} {convert(test.type, ir.U64)}", span)
        return f"{count} drop {outcome} {convert(ir.U64, test.type)}"

    def announce(self, statement: ir.Stmt) -> str:
        if not self.unit.profile:
            return ""
        match statement:
            case ir.Perform(builtin=builtin) if builtin.effect is ir.Effect.BARRIER:
                return f"{self._observe(Event.BARRIER, 0, statement.span)} drop"
            case ir.Perform() if is_inserted(statement):
                return ""
            case ir.Declare(value=None) | ir.If() | ir.Loop() | ir.Switch() | ir.Block():
                return ""
        if not self.user_span:
            return ""
        flops = _flops(*own_nodes(statement))
        return f"{self._observe(Event.STATEMENT, flops, statement.span)} drop"


def _flops(*nodes: ir.Node) -> int:
    total = 0
    for node in nodes:
        if isinstance(node, ir.Binary) and isinstance(node.type, ir.FloatType):
            total += node.op in _ARITHMETIC
        elif isinstance(node, ir.Intrinsic):
            total += 2 * (node.builtin.name == "fma")
    return total
