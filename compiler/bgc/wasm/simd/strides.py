"""By how much each value grows from one lane to the next.

A stride of 0 means that all lanes have one value, and None that they differ in no known way. A
value with a stride is held as a scalar, which is the first lane's.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from bgc import ir
from bgc.analysis.effects import certain_operands, is_library_math
from bgc.ir import walk
from bgc.passes.building import reads_memory
from bgc.wasm.simd.instructions import LANES
from bgc.wasm.writer.places import BETWEEN

Stride = int | None

_LARGEST = 1 << 16
_SHORTEST_ROW = 4 * LANES  # In a shorter one, too many groups would meet its end.


class Strides:
    """For one body. A variable that it does not own, and that is not `given`, has stride 0."""

    def __init__(
        self,
        body: ir.Body,
        given: Mapping[ir.Variable, Stride],
        owns: Callable[[ir.Variable], bool],
        counter: ir.Variable | None = None,
        caller: Strides | None = None,
    ) -> None:
        """`counter` is a multiple of `LANES` in the first lane."""
        # A row of unknown length may be so short that every group gives up.
        self._risks_short_rows: bool = not _computes_much(body) and (
            caller is None or caller._risks_short_rows
        )
        self.variables = dict(given)
        self._owns, self._counter = owns, counter
        self._known: dict[ir.Node, Stride] = {}
        self._is_settled = False
        while not self._is_settled:
            self._is_settled, self._known = True, {}
            self._follow(body, masked=False)

    def is_masked(self, branch: ir.If) -> bool:
        """Whether both sides run in all lanes, which then keep what their own side assigned."""
        nodes = walk.descendants(*branch.then, *branch.otherwise)
        return self.of(branch.condition) != 0 and all(map(self._can_mask, nodes))

    def _can_mask(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Store):
            return isinstance(node.place, ir.Var) and self._owns(node.place.variable)
        return isinstance(node, ir.Expr | ir.Var | ir.Declare | ir.If | ir.Call)

    def _follow(self, body: ir.Body, masked: bool) -> None:
        for statement in body:
            match statement:
                case ir.Declare(_, variable, value):
                    self._assign(variable, self.of(value) if value else 0)
                case ir.Store(_, ir.Var(_, _, variable), value) if self._owns(variable):
                    self._assign(variable, None if masked else self.of(value))
                case ir.Call(_, ir.Variable() as result):
                    self._assign(result, None)
                case _:
                    masks = masked or (isinstance(statement, ir.If) and self.is_masked(statement))
                    for inner in walk.bodies(statement):
                        self._follow(inner, masks)

    def _assign(self, variable: ir.Variable, stride: Stride) -> None:
        if self.variables.setdefault(variable, stride) not in (stride, None):
            self.variables[variable], self._is_settled = None, False

    def of(self, node: ir.Expr | ir.Place) -> Stride:
        """For a place, that of its address. A widened integer has one only if it does not wrap."""
        if node not in self._known:
            stride = self._find(node)
            self._known[node] = stride if stride is None or abs(stride) <= _LARGEST else None
        return self._known[node]

    def _find(self, node: ir.Expr | ir.Place) -> Stride:
        match node:
            case ir.Const():
                return 0
            case ir.Var(_, _, variable) | ir.Load(_, _, ir.Var(_, _, variable)):
                return self.variables.get(variable, 0)
            case ir.Member(_, _, inner) | ir.Deref(_, _, inner) | ir.Address(_, _, inner):
                return self.of(inner)
            case ir.Element(item, _, start, index) | ir.Offset(
                ir.PointerType(item), _, start, index
            ):
                return _sum(self.of(start), self.of(index), item.size)
            case ir.Binary(ir.IntType(), _, "+" | "-" as op, left, right):
                return _sum(self.of(left), self.of(right), 1 if op == "+" else -1)
            case ir.Binary(ir.IntType(), _, "*", other, ir.Const(value=factor)) | ir.Binary(
                ir.IntType(), _, "*", ir.Const(value=factor), other
            ):
                return _sum(0, self.of(other), int(factor))
            case ir.Binary() if self._fills_rows(node) or self.needs_one_row(node):
                return int(node.op != "/")
            case ir.Convert(ir.IntType() | ir.PointerType() as type_, _, operand) if (
                type_.size >= 4
            ):
                return self.of(operand)
            case ir.Intrinsic(_, _, builtin, arguments) if builtin is BETWEEN:
                return self.of(arguments[0])
        operands = walk.operands(node)
        if any(self.of(each) != 0 for each in operands):
            return None
        # A read that a test guards is left to the vectors' choice, which keeps the guard.
        guarded = operands[len(certain_operands(node)) :]
        return None if any(isinstance(g, ir.Expr) and reads_memory(g) for g in guarded) else 0

    def needs_one_row(self, value: ir.Binary) -> bool:
        """Whether it is an index's row or column, which has a stride if the lanes share a row."""
        op, length = value.op, value.right
        if op not in ("/", "%", "&") or not isinstance(value.type, ir.IntType):
            return False
        if self.of(value.left) != 1 or self.of(length) != 0 or self._fills_rows(value):
            return False
        if not isinstance(length, ir.Const):
            return op != "&" and self._risks_short_rows
        row = int(length.value) + (op == "&")
        return row >= _SHORTEST_ROW and (op != "&" or row.bit_count() == 1)

    def _fills_rows(self, value: ir.Binary) -> bool:
        match value:
            case ir.Binary(ir.U32, _, "/" | "%", left, ir.Const(value=row)):
                return self.is_counter(left) and row > 0 and row % LANES == 0
        return False

    def is_counter(self, value: ir.Expr) -> bool:
        match value:
            case ir.Load(_, _, ir.Var(_, _, variable)):
                return variable is self._counter
        return False


def _computes_much(body: ir.Body) -> bool:
    """Whether it has work that gains from a group however its memory is reached."""
    return any(
        (isinstance(each, ir.Call) and is_library_math(each.function))
        or (isinstance(each, ir.Loop) and not reads_memory(each))
        for each in walk.statements(body)
    )


def _sum(first: Stride, second: Stride, factor: int) -> Stride:
    return None if first is None or second is None else first + factor * second
