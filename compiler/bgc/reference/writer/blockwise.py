"""Writes a kernel that `bgc.reference.blockwise` has turned into a function for a whole block."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from bgc import ir
from bgc.analysis.effects import mentions
from bgc.ir import walk
from bgc.passes.building import reads_memory
from bgc.reference.blockwise import BlockFunction
from bgc.reference.blockwise.loops import ENTER_THREAD, ThreadLoop
from bgc.reference.blockwise.stages import OF_THREAD
from bgc.reference.layout import Form, grid
from bgc.reference.writer.thread import ThreadWriter
from bgc.reference.writer.unit import CompiledKernel, DeviceUnit
from bgc.wasm.layout import PARAMETERS, SINK
from bgc.wasm.simd import Frames, Group, group_for
from bgc.wasm.values import load, slot_offsets, store
from bgc.wasm.writer.frame import FRAME
from bgc.wasm.writer.places import BETWEEN, Address

# These stand for code that is known only once the whole body has been written.
_OPEN_ALLOCATIONS, _FRAME_SIZE = "<open allocations>", "<frame size>"


def compile_blockwise(module: ir.Module, whole: BlockFunction, shared_bytes: int) -> CompiledKernel:
    def writer(unit: DeviceUnit, function: ir.Function) -> ThreadWriter:
        is_root = function is whole.function
        return _BlockWriter(unit, whole) if is_root else ThreadWriter(unit, function)

    return DeviceUnit(module, writer, shared_bytes).compile_kernel(whole.function, Form.BLOCKWISE)


class _BlockWriter(ThreadWriter):
    """The threads' frames lie side by side, and `$frame` is the running thread's."""

    avoids_branches = True

    def __init__(self, unit: DeviceUnit, whole: BlockFunction) -> None:
        super().__init__(unit, whole.function)
        self._frame_count = whole.frames
        self._frames = self.frame.local("i64")
        self._position: dict[str, str] = {}  # A local for each instruction that reads the grid.
        self.frame.pack(whole.stored)
        parameters = whole.function.parameters
        offsets = zip(parameters, slot_offsets(each.type for each in parameters), strict=False)
        self._given = {each: at for each, at in offsets if ir.is_aggregate(each.type)}

    def variable_address(self, variable: ir.Variable) -> Address | None:
        if variable in self._given:
            return Address(f"i64.const {PARAMETERS + self._given[variable]}")
        return super().variable_address(variable)

    def code(self) -> str:
        arguments = self.kernel_arguments.items()
        receive = (
            self.initialize(each, code) for each, code in arguments if each not in self._given
        )
        body = f"{' '.join(receive)}\n{self.statements(self.body)}"
        body = body.replace(_OPEN_ALLOCATIONS, self.frame.open_allocations())
        body = body.replace(_FRAME_SIZE, str(self.frame.size if self._frame_count > 1 else 0))
        self.frame.size *= self._frame_count
        position = " ".join(f"{code} local.set {name}" for code, name in self._position.items())
        return (
            f"{position} {self.enter()} {self.push()} {FRAME} local.set {self._frames}\n{body}\n"
            f"local.get {self._frames} local.set $frame {self.pop()}"
        )

    def _frame_of(self, rank: ir.Expr) -> str:
        offset = f"{self.value(rank)} i64.extend_i32_u i64.const {_FRAME_SIZE} i64.mul"
        return f"local.get {self._frames} {offset} i64.add"

    def perform(self, statement: ir.Perform) -> str:
        if statement.builtin is not ENTER_THREAD:
            return super().perform(statement)
        (rank,) = statement.arguments
        return (
            f"i64.const {grid.locate('rank')} {self.value(rank)} i32.store "
            f"{self._frame_of(rank)} local.set $frame {_OPEN_ALLOCATIONS}"
        )

    def intrinsic(self, expression: ir.Intrinsic) -> str:
        if expression.builtin is BETWEEN:
            return self.value(expression.arguments[0])
        match expression:
            case ir.Intrinsic(type_, _, builtin, (ir.Load(place=ir.Var() as kept), rank)) if (
                builtin is OF_THREAD
            ):
                return f"{self._frame_of(rank)} {load(type_, self.frame.offset(kept.variable))}"
        code = super().intrinsic(expression)
        if expression.builtin.name.startswith(("block_idx", "grid_dim")):
            if code not in self._position:
                self._position[code] = self.frame.local("i32")
            return f"local.get {self._position[code]}"
        return code

    def index_range(self, index: ir.Expr) -> tuple[float, float]:
        match index:
            case ir.Intrinsic(_, _, builtin, (_, ir.Const() as low, ir.Const() as high)) if (
                builtin is BETWEEN
            ):
                return low.value, high.value
        return super().index_range(index)

    def is_partial_sum(self, value: ir.Expr) -> bool:
        """Cranelift would put an unrolled loop's off to the end, and spill all that it loaded."""
        return isinstance(value, ir.Binary | ir.Intrinsic) and reads_memory(value)

    def conclude(self, statement: ir.Stmt) -> str:
        match statement:
            case ir.Declare(_, variable, value) | ir.Store(_, ir.Var(_, _, variable), value) if (
                value and self.frame.in_register(variable) and self.is_partial_sum(value)
            ):
                kept = self.frame.register(variable)
                return f"i64.const {SINK} local.get {kept} {store(variable.type)}"
        return ""

    def loop(self, loop: ir.Loop) -> str:
        """A loop over threads pays for all of them at once."""
        if not isinstance(loop.label, ThreadLoop):
            return super().loop(loop)
        steps = loop.label.threads * super().turn_steps(loop)
        return f"{self.spend(steps)} drop {super().loop(loop)}"

    def group(self, loop: ir.Loop) -> Group | None:
        if not isinstance(loop.label, ThreadLoop):
            return None
        enter, *turn = loop.body

        def holds(variable: ir.Variable) -> bool:
            in_memory = variable.space is ir.Space.LOCAL and not self.frame.in_register(variable)
            return in_memory and variable not in self._given

        def outlives(variable: ir.Variable) -> bool:
            return self._uses[variable] > sum(each is variable for each in mentions((loop,)))

        frames = Frames(_FRAME_SIZE, self.statement(enter), holds, outlives)
        return group_for(self, walk.replace(loop, body=tuple(turn)), frames=frames)

    @cached_property
    def _uses(self) -> Counter[ir.Variable]:
        return Counter(mentions(self.body))

    def turn_steps(self, loop: ir.Loop) -> int:
        return 0 if isinstance(loop.label, ThreadLoop) else super().turn_steps(loop)
