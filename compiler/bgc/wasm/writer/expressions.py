"""Expressions, and the storing of their values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.pointers import FUNCTION_ALLOCATION, make_pointer
from bgc.wasm.invariants import IS_READABLE
from bgc.wasm.layout import SCRATCH_SIZE, ZEROS, Access, Request, Stop
from bgc.wasm.routines import core
from bgc.wasm.values import constant, load, slot_offsets, store, value_type
from bgc.wasm.writer import bounds, operators
from bgc.wasm.writer.places import Address, PlaceWriter

_MOST_COPIED_PIECES = 16
_MOST_CHEAP_NODES = 10
_PIECES = {1: ir.U8, 2: ir.U16, 4: ir.U32, 8: ir.U64}


class ExpressionWriter(PlaceWriter):
    avoids_branches = False  # Not for a writer that watches each value and branch.

    def value(self, expression: ir.Expr) -> str:
        match expression:
            case ir.Load():
                return self.read(expression.place, self.load_flags(expression))
            case ir.Const(type_) if ir.is_aggregate(type_):
                return self._zeros(type_.size)
            case ir.Const():
                return constant(expression.type, expression.value)
            case ir.Binary():
                return self._binary(expression)
            case ir.Convert(type_, _, operand):
                return f"{self.value(operand)} {operators.convert(operand.type, type_)}"
            case ir.Address() | ir.Offset():
                return self.pointer(self.locate_pointer(expression))
            case ir.Unary(type_, _, op, operand):
                return f"{self.value(operand)} {operators.unary(op, type_)}"
            case ir.Select(_, _, condition, then, otherwise) if self.are_cheap(then, otherwise):
                return f"{self.value(then)} {self.value(otherwise)} {self.value(condition)} select"
            case ir.Select(type_, _, condition, then, otherwise):
                sides = f"{self.value(then)} else {self.value(otherwise)}"
                return f"{self.value(condition)} if (result {value_type(type_)}) {sides} end"
            case ir.Intrinsic():
                return self.intrinsic(expression)
            case ir.FunctionAddress(_, _, function):
                return f"i64.const {make_pointer(FUNCTION_ALLOCATION, self.unit.numbers[function])}"

    def are_cheap(self, *choices: ir.Expr) -> bool:
        """Whether working them all out costs less than a branch that the CPU cannot foresee."""
        if not (self.avoids_branches and isinstance(choices[0].type, ir.IntType)):
            return False
        nodes = list(islice(walk.descendants(*choices), _MOST_CHEAP_NODES + 1))
        return len(nodes) <= _MOST_CHEAP_NODES and all(map(self._is_cheap, nodes))

    def _is_cheap(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Var):
            return self.frame.in_register(node.variable)
        if isinstance(node, ir.Binary):
            return node.op not in ("/", "%")
        return isinstance(node, ir.Const | ir.Load | ir.Unary | ir.Convert)

    def load_flags(self, expression: ir.Load) -> int:
        polls = self.unit.guarded and expression.volatile
        return Access.COPY * ir.is_aggregate(expression.type) | Access.VOLATILE * polls

    def _zeros(self, size: int) -> str:
        if size <= SCRATCH_SIZE:
            return f"i64.const {ZEROS}"
        address = self.frame.address(self.frame.reserve(size))
        return f"{address} i32.const 0 i64.const {size} memory.fill {address}"

    def _binary(self, expression: ir.Binary) -> str:
        op, type_ = expression.op, expression.left.type
        left, right = self.value(expression.left), self.value(expression.right)
        if op == "&&":
            return f"{left} if (result i32) {right} else i32.const 0 end"
        if op == "||":
            return f"{left} if (result i32) i32.const 1 else {right} end"
        known = expression.right.value if isinstance(expression.right, ir.Const) else None
        on_host = self.function.side is ir.Side.HOST
        if op in ("/", "%") and isinstance(type_, ir.IntType) and known in (None, 0, -1):
            by_zero = self.stop(Stop.DIVISION, expression.span) if on_host else constant(type_, -1)
            return f"{left} {right} {operators.guarded_division(op, type_, by_zero)}"
        if op in ("<<", ">>") and not on_host and (known is None or known >= type_.size * 8):
            return f"{left} {right} {operators.clamped_shift(op, type_)}"
        return f"{left} {right} {operators.binary(op, type_)}"

    def intrinsic(self, expression: ir.Intrinsic) -> str:
        name = expression.builtin.name
        if expression.builtin is IS_READABLE:
            (pointer,) = expression.arguments
            assert isinstance(pointer, ir.Address)
            use = self.use(pointer.place, 0)
            return f"{bounds.is_outside(use, self.value(pointer), self.limit_field)} i32.eqz"
        arguments = [self.value(argument) for argument in expression.arguments]
        if code := operators.intrinsic(name, expression.arguments[0].type, arguments):
            return code
        polyfill = self.unit.module.library(f"__bgc_soft_{name}")
        return f"{' '.join(arguments)} call {self.unit.function(polyfill)}"

    def stop(self, reason: Stop, span: Span, text: str | int = 0) -> str:
        ask = self.unit.call(core.ask, Request.STOP, reason, self.site(span), text, 0)
        return f"{ask} unreachable"

    def assign(self, place: ir.Place, value: ir.Expr, flags: int = 0) -> str:
        if isinstance(place, ir.Var) and self.frame.in_register(place.variable):
            return self.initialize(place.variable, self.value(value))
        return self.put_value(self.address(place, flags | Access.WRITE), value)

    def initialize(self, variable: ir.Variable, value: str) -> str:
        if self.frame.in_register(variable):
            return f"{value} local.set {self.frame.register(variable)}"
        return self.put(self.home(variable), variable.type, value)

    def home(self, local: ir.Variable) -> Address:
        address = self.variable_address(local)
        assert address
        return address

    def put_value(self, target: Address, value: ir.Expr) -> str:
        size = value.type.size
        if isinstance(value, ir.Const) and size > SCRATCH_SIZE:
            return f"{target.whole} i32.const 0 i64.const {size} memory.fill"
        return self.put(target, value.type, self.value(value))

    def put(self, target: Address, type_: ir.Type, value: str) -> str:
        if not ir.is_aggregate(type_):
            return f"{target.code} {value} {store(type_, target.offset)}"
        # Pieces as wide as the members let the CPU forward each store to the load that follows.
        piece = _PIECES[_first_scalar_size(type_)]
        if type_.size % piece.size or type_.size > _MOST_COPIED_PIECES * piece.size:
            return f"{target.whole} {value} i64.const {type_.size} memory.copy"
        both = "local.get $a_i64 local.get $b_i64"
        copies = (
            f"{both} {load(piece, at)} {store(piece, target.offset + at)}"
            for at in range(0, type_.size, piece.size)
        )
        return f"{target.code} {value} local.set $b_i64 local.set $a_i64 {' '.join(copies)}"

    def put_slots(self, area: int, values: Sequence[ir.Expr]) -> str:
        """Lays out arguments for Python."""
        offsets = slot_offsets(value.type for value in values)
        return "\n".join(
            self.put_value(Address(f"i64.const {area + offset}"), value)
            for offset, value in zip(offsets, values, strict=False)
        )

    def fetch(self, address: int, type_: ir.Type) -> str:
        return f"i64.const {address} {'' if ir.is_aggregate(type_) else load(type_)}"


def _first_scalar_size(type_: ir.Type) -> int:
    if isinstance(type_, ir.ArrayType):
        return _first_scalar_size(type_.element)
    if isinstance(type_, ir.StructType):
        return _first_scalar_size(type_.fields[0].type) if type_.fields else 1
    return type_.size
