"""Writes a kernel whose only pauses are its own barriers, with the loop over threads inside it."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.analysis.jumps import jumps_to
from bgc.reference.layout import Pause, Thread, grid
from bgc.reference.writer.resumable import ResumableWriter
from bgc.reference.writer.unit import KernelUnit
from bgc.wasm.layout import align_up, state
from bgc.wasm.routines import core
from bgc.wasm.writer.frame import SLOT_ALIGNMENT


class SweepingWriter(ResumableWriter):
    def __init__(self, unit: KernelUnit, function: ir.Function) -> None:
        super().__init__(unit, function)
        self._loop_site = self.frame.local("i64")

    def set_pause(self, pause: Pause) -> str:
        return ""

    def turn(self, loop: ir.Loop) -> str:
        """If each turn pauses, it is enough that the sweep attends after each thread."""
        if not _always_pauses(loop):
            return super().turn(loop)
        spend = self.spend(self.turn_steps(loop))
        return f"{spend} drop {self.site(loop.span)} local.set {self._loop_site}"

    def drive(self, machine: str) -> str:
        """Takes each thread of the block to its next barrier, with no call for each.

        A thread's segment is 0 before it starts and after it ends.
        """
        thread, end, stack, stride, fresh, some, every = (self.frame.local("i64") for _ in range(7))
        saved = self.frame.reserve(8, alignment=8)
        self.frame.size = align_up(self.frame.size, SLOT_ALIGNMENT)

        def field(name: str) -> str:
            return f"local.get {thread} i64.load offset={Thread.offsets[name]}"

        push = self.push()
        take, give = f"local.get {stack} local.set $frame", ""
        if self.frame.allocations or "call $f" in machine or "call_indirect" in machine:
            take = state.store("stack", f"local.get {stack}")
            take += f" {state.store('next_local_id', field('ids'))} {push}"
            give = self.pop()
        # As in a loop, the call is kept out of the turns so that they can use registers.
        attend = self.unit.call(core.attend, f"local.get {self._loop_site}")
        carried = [thread, end, stack, stride, fresh, some, every, self._loop_site]
        segment = "local.get $segment i64.extend_i32_u"
        note = f"local.get {thread} {segment} i64.store offset={Thread.offsets['position']} "
        note += f"local.get {every} {segment} i64.and local.set {every}"
        return (
            f"{self.enter()} {grid.load('thread')} local.tee {thread} "
            f"{grid.load('block_size')} i64.const {Thread.SIZE} i64.mul i64.add local.set {end} "
            f"{field('stack')} local.set {stack} {grid.load('stack_size')} local.set {stride} "
            f"{grid.load('pause')} i64.eqz i64.extend_i32_u local.set {fresh} "
            f"i64.const -1 local.set {every}\n"
            f"loop $resume loop $threads block $next\n"
            f"local.get {stack} i32.load offset={saved} local.set $segment "
            f"{segment} local.get {fresh} i64.or i64.eqz br_if $next\n"
            f"{grid.store('thread', f'local.get {thread}')} {take}\n{machine}\n"
            f"br $next end {give} i32.const 0 local.set $segment end\n"
            f"local.get {stack} local.get $segment i32.store offset={saved} "
            f"local.get {some} {segment} i64.or local.set {some} {note * self.unit.check}\n"
            f"local.get {stack} local.get {stride} i64.add local.set {stack} "
            f"local.get {thread} i64.const {Thread.SIZE} i64.add local.tee {thread} "
            f"local.get {end} i64.lt_u {state.load('fuel')} i64.const 0 i64.ge_s i32.and "
            f"br_if $threads end\n"
            f"{state.load('fuel')} i64.const 0 i64.lt_s "
            f"if {self.setting_aside(carried, f'{attend} drop')} {self.enter()} end "
            f"local.get {thread} local.get {end} i64.lt_u br_if $resume end\n"
            f"{grid.store('any_position', f'local.get {some}')} "
            f"{grid.store('every_position', f'local.get {every}')}"
        )

    def intrinsic(self, expression: ir.Intrinsic) -> str:
        """A sweep does not set the register for `threadIdx`."""
        name = expression.builtin.name
        if name.startswith("thread_idx"):
            offset = Thread.offsets["index"] + 2 * "xyz".index(name[-1])
            return f"{grid.load('thread')} i32.load16_u offset={offset}"
        return super().intrinsic(expression)


def _always_pauses(loop: ir.Loop) -> bool:
    has_barrier = any(has_effect(each, ir.Effect.BARRIER) for each in loop.body)
    return has_barrier and not jumps_to(loop.label, ir.Continue, loop.body)
