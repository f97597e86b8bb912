"""Writes a kernel that never pauses, with the loop over a block's threads inside it."""

from __future__ import annotations

from bgc.ir.limits import WARP_SIZE
from bgc.reference.layout import Mode, Thread, grid
from bgc.reference.writer.resumable import ResumableWriter
from bgc.wasm.routines import core
from bgc.wasm.writer.operators import UNLIKELY


class StraightWriter(ResumableWriter):
    """A call through a table would cost more than a short thread does."""

    def code(self) -> str:
        thread = grid.load("thread")
        number, acquired = (f"offset={Thread.offsets[name]}" for name in ("number", "acquired"))
        turn = grid.store("turn", f"{grid.load('turn')} i64.const 1 i64.add")
        starts_warp = f"{thread} i32.load {number} i32.const {WARP_SIZE - 1} i32.and i32.eqz"
        note_turn = f"{starts_warp} if {turn} end" if self.unit.mode & ~Mode.CHECK else ""
        return (
            f"loop $threads {note_turn}\n"
            f"{super().code()}\n"
            f"{self.spend(self.unit.thread_steps)} {UNLIKELY} "
            f"if {self.unit.call(core.attend, 0)} drop end\n"
            f"{thread} {thread} i64.load {number} i64.const 1 i64.add i64.store {number} "
            f"{thread} i64.const 0 i64.store {acquired}\n"
            f"{' '.join(map(_advance, 'xyz'))} end"
        )


def _advance(axis: str) -> str:
    """Goes on to the next thread along an axis, or else back to its start."""
    index = f"i64.const {grid.locate('thread_idx') + 2 * 'xyz'.index(axis)}"
    return (
        f"{index} {index} i32.load16_u i32.const 1 i32.add local.tee $a_i32 i32.store16 "
        f"local.get $a_i32 i64.const {grid.locate(f'block_dim_{axis}')} i32.load i32.lt_u "
        f"br_if $threads {index} i32.const 0 i32.store16"
    )
