"""Device code as one thread runs it: indices, shared memory, kernel parameters and output."""

from __future__ import annotations

from bgc import ir
from bgc.ir.pointers import OFFSET_BITS
from bgc.reference.layout import grid
from bgc.reference.writer.unit import DeviceUnit
from bgc.wasm.layout import PARAMETERS, Request
from bgc.wasm.values import constant, slot_offsets
from bgc.wasm.writer.function import FunctionWriter
from bgc.wasm.writer.places import Address


class ThreadWriter(FunctionWriter):
    unit: DeviceUnit

    def __init__(self, unit: DeviceUnit, function: ir.Function) -> None:
        super().__init__(unit, function)
        self._shared = self.frame.local("i64")
        self.kernel_arguments: dict[ir.Variable, str] = {}
        if function.side is ir.Side.KERNEL:
            offsets = slot_offsets(parameter.type for parameter in function.parameters)
            for parameter, offset in zip(function.parameters, offsets, strict=False):
                self.kernel_arguments[parameter] = self.fetch(PARAMETERS + offset, parameter.type)

    @property
    def parameters(self) -> tuple[ir.Variable, ...]:
        return () if self.function.side is ir.Side.KERNEL else self.function.parameters

    def receive(self) -> str:
        own = (self.initialize(*argument) for argument in self.kernel_arguments.items())
        return f"{' '.join(own)} {super().receive()}"

    def push(self) -> str:
        self.unit.frame_bytes += self.frame.size
        self.unit.frame_ids += len(self.frame.allocations)
        return super().push() if self.unit.recursive else self.frame.push(None)

    def declare(self, statement: ir.Declare) -> str:
        """A local with no value starts as zero, and not as what another thread or turn left."""
        variable = statement.variable
        if statement.value or not self.frame.in_register(variable):
            return super().declare(statement)
        return self.initialize(variable, constant(variable.type, 0))

    def enter(self) -> str:
        return f"{grid.load('shared')} local.set {self._shared}"

    def variable_pointer(self, variable: ir.Variable) -> str:
        if variable.space not in ir.SHARED_SPACES:
            return super().variable_pointer(variable)
        number = f"{grid.load('shared_ids')} i64.const {self.unit.shared(variable).number} i64.add"
        return f"{number} i64.const {OFFSET_BITS} i64.shl"

    def variable_address(self, variable: ir.Variable) -> Address | None:
        if variable.space not in ir.SHARED_SPACES:
            return super().variable_address(variable)
        offset = self.unit.shared(variable).offset
        return None if offset is None else Address(f"local.get {self._shared}", offset)

    def size_of(self, variable: ir.Variable) -> int:
        is_shared = variable.space in ir.SHARED_SPACES
        return self.unit.shared(variable).size if is_shared else super().size_of(variable)

    def intrinsic(self, expression: ir.Intrinsic) -> str:
        name = expression.builtin.name
        if name.startswith("thread_idx"):
            return f"i64.const {grid.locate('thread_idx') + 2 * 'xyz'.index(name[-1])} i32.load16_u"
        if name.startswith(("block_idx", "block_dim", "grid_dim")):
            return f"i64.const {grid.locate(name)} i32.load"
        return super().intrinsic(expression)

    def perform(self, statement: ir.Perform) -> str:
        name = statement.builtin.name
        if name == "active_mask":
            return self.keep(statement, grid.load("group"))
        if statement.builtin.effect is ir.Effect.OUTPUT:
            request = Request.PRINT if name == "printf" else Request.QUEUE
            return self.request(request, statement, statement.arguments)
        return super().perform(statement)
