"""Expressions, for all the lanes of a group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bgc import ir
from bgc.ir import walk
from bgc.passes.building import read, reads_memory
from bgc.wasm.invariants import IS_READABLE
from bgc.wasm.simd import instructions as simd
from bgc.wasm.simd.instructions import LANES, Vector
from bgc.wasm.simd.strides import Strides
from bgc.wasm.values import constant, value_type
from bgc.wasm.writer import operators
from bgc.wasm.writer.bounds import Hoisted
from bgc.wasm.writer.operators import UNLIKELY
from bgc.wasm.writer.places import BETWEEN

if TYPE_CHECKING:
    from bgc.wasm.writer.statements import StatementWriter

GIVE_UP = "$give_up"
_LANE_BY_LANE_COST = 3  # Instructions to take a value out of a vector, and put one back.


class Unsuited(Exception):
    """The code cannot run in a group."""


@dataclass
class InnerLoop:
    changed: set[ir.Variable | None]
    hoisted: Hoisted


@dataclass
class Scope:
    """The loop's body, or that of a function which it calls."""

    strides: Strides
    callee: ir.Function | None = None
    result: ir.Variable | None = None
    vectors: dict[ir.Variable, list[str]] = field(default_factory=dict)
    loops: list[InnerLoop] = field(default_factory=list)
    labels: set[ir.Label] = field(default_factory=set)


class ValueWriter(ABC):
    """What a value needs to have run first is added to `code`."""

    def __init__(self, writer: StatementWriter, scope: Scope) -> None:
        self.writer, self.frame, self.scope = writer, writer.frame, scope
        self.code: list[str] = []
        self.cleared: list[str] = []  # Locals that are zero when a group starts.
        self.temporaries: set[ir.Variable] = set()
        self.saving = 0  # A guess at the instructions that each turn is spared.
        self.turns = 1  # And at how often the present code runs in it.
        self.is_speculative = False  # Some lanes would not run the present code.
        self.is_rare = False

    @abstractmethod
    def load(self, place: ir.Place) -> Vector: ...

    @abstractmethod
    def load_one(self, place: ir.Place) -> str:
        """From a place that is the same in all lanes."""

    @abstractmethod
    def require_shared(self, variable: ir.Variable) -> None:
        """Refuses a variable in memory of which each turn has its own."""

    @contextmanager
    def having(self, **values: object) -> Iterator[None]:
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)

    def give_up_if(self, test: str) -> None:
        self.code.append(f"{test} {UNLIKELY} br_if {GIVE_UP}")

    def save(self, instructions: int) -> None:
        if instructions < 0 and self.is_rare:
            raise Unsuited
        self.saving += instructions * self.turns

    def keep_scalar(self, type_: str, code: str, cleared: bool = False) -> str:
        """One that is read where it may not have been set must be `cleared`."""
        local = self.frame.local(type_)
        self.code.append(f"{code} local.set {local}")
        self.cleared += [local] * cleared
        return f"local.get {local}"

    def keep(self, vector: Vector, cleared: bool = False) -> Vector:
        return [self.keep_scalar("v128", part, cleared) for part in vector]

    def temporary(self, like: ir.Expr, code: str) -> ir.Load:
        variable = ir.Variable("", like.type)
        self.temporaries.add(variable)
        self.code.append(self.writer.initialize(variable, code))
        return read(variable, like.span)

    def parts(self, variable: ir.Variable) -> list[str]:
        """The locals of a variable that has no stride."""
        vectors = self.scope.vectors
        if variable not in vectors:
            vectors[variable] = [
                self.frame.local("v128") for _ in range(simd.part_count(variable.type))
            ]
        return vectors[variable]

    # Values with a stride

    def scalar(self, value: ir.Expr) -> str:
        return self.writer.value(self.in_first_lane(value))

    def in_first_lane(self, node: Any) -> Any:
        """As something that the scalar writer can evaluate with no fault and no call."""
        match node:
            case ir.Load(type_, _, place, volatile):
                if volatile or ir.is_aggregate(type_):
                    raise Unsuited
                if isinstance(place, ir.Var) and self.frame.in_register(place.variable):
                    return node
                return self.temporary(node, self.load_one(place))
            case ir.Var(_, _, variable):
                self.require_shared(variable)
            case ir.Intrinsic() if not _is_plain(node):
                raise Unsuited
        first = walk.map_operands(node, self.in_first_lane)
        match node:
            case ir.Element() | ir.Offset():
                self._require_no_wrap(node.index, first.index)
            case ir.Convert() if node.type.size == 8:
                self._require_no_wrap(node.operand, first.operand)
            case ir.Binary():
                self.save(1)
                self._require_divisor(first)
                if self.scope.strides.needs_one_row(node):
                    return self._in_one_row(first)
        return first

    def _in_one_row(self, first: ir.Binary) -> ir.Expr:
        """A negative index or length gives up too."""
        type_, value = first.type, self.writer.value
        assert isinstance(type_, ir.IntType)
        index, length = (self.temporary(each, value(each)) for each in (first.left, first.right))
        kept = walk.replace(first, left=index, right=length)
        column = self.temporary(first, value(walk.replace(kept, op=first.op.replace("/", "%"))))
        if first.op == "&":
            t, mask = value_type(type_), value(length)
            self.give_up_if(f"{value(column)} {mask} {t}.const {LANES - 1} {t}.sub {t}.gt_u")
            return column
        most = constant(type_, type_.max - (LANES - 1))
        self.give_up_if(f"{value(index)} {most} {value_type(type_)}.gt_u")
        last = f"{value(column)} {constant(type_, LANES - 1)} {operators.binary('+', type_)}"
        self.give_up_if(f"{last} {value(length)} {operators.binary('>=', type_)}")
        return kept if first.op == "/" else column

    def _require_no_wrap(self, value: ir.Expr, first: ir.Expr) -> None:
        strides, type_ = self.scope.strides, value.type
        if not (stride := strides.of(value)) or type_.size == 8 or strides.is_counter(value):
            return
        if isinstance(value, ir.Intrinsic) and not self.is_speculative:  # It has a proved range.
            return
        assert isinstance(type_, ir.IntType)
        last = (type_.max if stride > 0 else type_.min) - (LANES - 1) * stride
        beyond = operators.binary(">" if stride > 0 else "<", type_)
        self.give_up_if(f"{self.writer.value(first)} {constant(type_, last)} {beyond}")

    def _require_divisor(self, node: ir.Expr) -> None:
        match node:
            case ir.Binary(ir.IntType(), _, "/" | "%", _, right) if not self.writer.unit.on_device:
                if not (isinstance(right, ir.Const) and right.value):
                    self.give_up_if(f"{self.writer.value(right)} {value_type(right.type)}.eqz")

    # Vectors

    def vector(self, value: ir.Expr) -> Vector:
        type_, stride = value.type, self.scope.strides.of(value)
        if ir.is_aggregate(type_) or (isinstance(value, ir.Load) and value.volatile):
            raise Unsuited
        if isinstance(value, ir.Const):
            return simd.constant(type_, value.value)
        if stride is not None:
            first = self.keep_scalar("v128", simd.splat(type_, self.scalar(value)))
            same = [first] * simd.part_count(type_)
            if not stride:
                return same
            growth = simd.constants(type_, range(0, LANES * stride, stride))
            return simd.binary("+", type_, same, growth)
        match value:
            case ir.Load(_, _, ir.Var(_, _, variable)) if self.frame.in_register(variable):
                return [f"local.get {part}" for part in self.parts(variable)]
            case ir.Load():
                return self.load(value.place)
        self.save(1)
        return self._operation(value) or self._lane_by_lane(value)

    def _operation(self, value: ir.Expr) -> Vector | None:
        match value:
            case ir.Select(_, _, test, then, otherwise):
                return self._choice(test, then, otherwise)
            case ir.Binary(_, span, "&&" | "||" as op, left, right):
                if not reads_memory(right):
                    return simd.binary(op[0], ir.BOOL, self.vector(left), self.vector(right))
                sides = right, ir.Const(ir.BOOL, span, op == "||")
                return self._choice(left, *(sides if op == "&&" else sides[::-1]))
            case ir.Binary(type_, _, "<<" | ">>" as op, left, ir.Const(value=count)) if (
                count < 8 * type_.size
            ):
                return simd.shift(op, type_, self.vector(left), int(count))
            case ir.Binary(_, _, op, left, right) if simd.has_binary(op, left.type):
                return simd.binary(op, left.type, self.vector(left), self.vector(right))
            case ir.Unary(type_, _, op, operand):
                return simd.unary(op, type_, self.vector(operand))
            case ir.Convert(type_, _, operand) if simd.has_conversion(operand.type, type_):
                return simd.convert(operand.type, type_, self.vector(operand), self.keep)
            case ir.Convert(ir.FloatType() as type_, _, operand):  # Most such values are small.
                wide = self.keep(self.vector(operand))
                self.give_up_if(simd.any_lane(simd.beyond_an_int(operand.type, wide)))
                low = simd.convert(operand.type, ir.I32, wide, self.keep)
                return simd.convert(ir.I32, type_, low, self.keep)
            case ir.Intrinsic(_, _, builtin, (first, *_)) if builtin is BETWEEN:
                return self.vector(first)
            case ir.Intrinsic(_, _, builtin, arguments):
                if builtin is IS_READABLE or not _is_plain(value):
                    raise Unsuited
                if simd.has_intrinsic(builtin.name, arguments[0].type):
                    given = list(map(self.vector, arguments))
                    return simd.intrinsic(builtin.name, arguments[0].type, given, self.keep)
        return None

    def _choice(self, test: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> Vector:
        """A side that reads memory, perhaps out of bounds, is skipped if no lane takes it."""
        mask = self.keep(self.vector(test))

        def side(value: ir.Expr, is_taken: Callable[[Vector], str]) -> Vector:
            if not reads_memory(value):
                return self.vector(value)
            self.code.append(f"{is_taken(mask)} if")
            kept = self.keep(self.vector(value), cleared=True)
            self.code.append("end")
            return kept

        with self.having(is_speculative=True):
            sides = side(then, simd.any_lane), side(otherwise, simd.not_every_lane)
        return simd.select(then.type, mask, *sides)

    def _lane_by_lane(self, value: ir.Expr) -> Vector:
        scalars = []
        for own in self.in_each_lane(value):
            self._require_divisor(own)
            scalars.append(self.keep_scalar(value_type(value.type), self.writer.value(own)))
        return simd.from_scalars(value.type, scalars)

    def in_each_lane(self, node: Any) -> list[Any]:
        """Copies of an operation or a place, whose operands are temporaries."""
        if isinstance(node, ir.Var):
            raise Unsuited
        self.save(-_LANE_BY_LANE_COST)
        copies: dict[ir.Node, list[Any]] = {}
        for operand in walk.operands(node):
            if self.scope.strides.of(operand) == 0:
                copies[operand] = [self.in_first_lane(operand)] * LANES
            elif isinstance(operand, ir.Place | ir.Offset | ir.Address):
                self.save(_LANE_BY_LANE_COST)
                copies[operand] = self.in_each_lane(operand)
            else:
                kept = self.keep(self.vector(operand))
                lanes = (simd.extract(operand.type, kept, lane) for lane in range(LANES))
                copies[operand] = [self.temporary(operand, code) for code in lanes]
        chosen = (dict(zip(copies, own, strict=True)) for own in zip(*copies.values(), strict=True))
        return [walk.map_operands(node, each.__getitem__) for each in chosen]


def _is_plain(call: ir.Intrinsic) -> bool:
    """Whether it is a few instructions, and does not depend on which thread is running."""
    name = call.builtin.name
    if not call.arguments:
        return name.startswith(("block_", "grid_"))
    is_own = call.builtin in (BETWEEN, IS_READABLE)
    return is_own or operators.intrinsic(name, call.arguments[0].type, []) is not None
