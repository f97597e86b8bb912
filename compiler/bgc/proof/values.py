"""The value of an expression, for any thread of one launch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from bgc import ir
from bgc.analysis.affine import Form, Range, Symbol
from bgc.analysis.effects import addressed_variables, assigned_variables, is_register
from bgc.ir.evaluate import evaluate_binary
from bgc.ir.pointers import OFFSET_BITS, split_pointer
from bgc.plan.call import Call
from bgc.proof.formulas import FALSE, TRUE, Formula, both, either, negation
from bgc.proof.symbols import ZERO, Symbols

# An allocation's number, a local or shared variable, or all of dynamic shared memory.
Root = int | ir.Variable | ir.Space
REACH = 1 << OFFSET_BITS - 1  # Further than this, a pointer is in another allocation.


class Pointer(NamedTuple):
    root: Root
    offset: Form


@dataclass(frozen=True)
class Truth:
    formula: Formula


# An integer's form is right in its type's low bits. None is a value that is not modelled.
Value = Form | Pointer | Truth | None
Registers = dict[ir.Variable, Value]
# The weights of the digits into which to cut an index, by the symbol that it has when it is whole.
Cuts = dict[Symbol, set[int]]


class Evaluator:
    """If `trusting`, it takes arguments to keep their values even where they are lent.

    The caller must then see that nothing writes to those that end up `trusted`.
    """

    def __init__(
        self,
        call: Call,
        kernel: ir.Function,
        trusting: bool = False,
        unknown: Collection[ir.Variable] = (),
        cuts: Cuts | None = None,
    ) -> None:
        self.symbols = Symbols()
        self.registers: Registers = {}
        self.addressed = addressed_variables(kernel.body or ())
        self._addresses = call.addresses
        grid, block, _ = call.geometry
        self.wanted_cuts: Cuts = defaultdict(set)
        chosen = (cuts.get(symbol, ()) if cuts else () for symbol in count())
        indices = [self._index(each, next(chosen)) if each > 1 else ZERO for each in grid + block]
        self.block, self.thread = indices[:3], indices[3:]
        vectors = {
            "block_idx": self.block,
            "thread_idx": self.thread,
            "grid_dim": map(Form, grid),
            "block_dim": map(Form, block),
        }
        self._builtins = {
            f"{name}_{axis}": form
            for name, forms in vectors.items()
            for axis, form in zip("xyz", forms, strict=True)
        }
        self.trusted: set[ir.Variable] = set()
        self._changed = assigned_variables(kernel.body or ())
        if not trusting:
            self._changed |= self.addressed
        self._changed.update(unknown)
        # A proof is kept for any floats, so it must not read their bits through a cast either.
        self._changed.update(v for v in kernel.parameters if isinstance(v.type, ir.FloatType))
        arguments = dict(zip(kernel.parameters, call.arguments, strict=True))
        self._arguments = {v: data for v, data in arguments.items() if v not in self._changed}
        for parameter, data in arguments.items():
            self.assign(parameter, None if parameter in unknown else _decode(data, parameter.type))

    def _index(self, extent: int, cuts: Collection[int]) -> Form:
        """Each value below the extent is one choice of its digits."""
        index, weight = ZERO, 1
        for end in sorted({*cuts, extent}):
            if end > weight and end % weight == 0 and extent % end == 0:
                index, weight = (
                    index.plus(self.symbols.free(Range(0, end // weight - 1)), weight),
                    end,
                )
        return index

    def assign(self, variable: ir.Variable, value: Value) -> None:
        """Each read of an unknown integer or condition gives the same unknown."""
        if is_register(variable, self.addressed):
            self.registers[variable] = value or self._unknown(variable.type)

    def declare(self, variable: ir.Variable, value: ir.Expr | None) -> None:
        """A copy of an argument is as well known as the argument."""
        self.assign(variable, self.value(value) if value else None)
        self._arguments.pop(variable, None)
        if not isinstance(value, ir.Load) or not ir.is_aggregate(value.type):
            return
        if variable not in self._changed and (data := self._bytes(value.place)):
            self._arguments[variable] = data

    def _unknown(self, type_: ir.Type) -> Value:
        if isinstance(type_, ir.IntType):
            return self.symbols.opaque(type_)
        return Truth(self.symbols.opaque_condition()) if type_ == ir.BOOL else None

    def condition(self, node: ir.Expr) -> Formula:
        value = self.value(node)
        return value.formula if isinstance(value, Truth) else self.symbols.opaque_condition()

    def integer(self, node: ir.Expr) -> Form:
        assert isinstance(node.type, ir.IntType)
        return self.symbols.wrap(self._low_bits(node), node.type)

    def _low_bits(self, node: ir.Expr) -> Form:
        assert isinstance(node.type, ir.IntType)
        value = self.value(node)
        return value if isinstance(value, Form) else self.symbols.opaque(node.type)

    def address(self, place: ir.Place) -> Pointer | None:
        match place:
            case ir.Var(variable=variable):
                if variable in self._addresses:
                    return _pointer(self._addresses[variable])
                is_dynamic = variable.space is ir.Space.DYNAMIC_SHARED
                return Pointer(variable.space if is_dynamic else variable, ZERO)
            case ir.Member():
                return _moved(self.address(place.base), Form(place.field.offset))
            case ir.Element():
                distance = self.integer(place.index).times(place.type.size)
                return _moved(self.address(place.base), distance)
        return _moved(self.value(place.pointer), ZERO)

    def value(self, node: ir.Expr) -> Value:
        if not isinstance(node.type, ir.IntType | ir.BoolType | ir.PointerType):
            return None
        match node:
            case ir.Const():
                return _scalar(int(node.value), node.type)
            case ir.Load():
                return self._load(node.place)
            case ir.Address():
                return self.address(node.place)
            case ir.Offset(type=ir.PointerType(pointee)):
                distance = self.integer(node.index).times(pointee.size)
                return _moved(self.value(node.pointer), distance)
            case ir.Unary(op="!"):
                return Truth(negation(self.condition(node.operand)))
            case ir.Unary():
                return Form(-1 if node.op == "~" else 0).minus(self._low_bits(node.operand))
            case ir.Binary():
                return self._binary(node)
            case ir.Convert():
                return self._convert(node.operand, node.type)
            case ir.Select():
                sides = self.value(node.then), self.value(node.otherwise)
                return self.choose(self.condition(node.condition), *sides)
            case ir.Intrinsic(builtin=builtin) if builtin.name in ("min", "max"):
                left, right = map(self.integer, node.arguments)
                picks = (left, right) if builtin.name == "max" else (right, left)
                return self.symbols.choose(self.symbols.at_least(left, right), *picks)
            case ir.Intrinsic():
                return self._builtins.get(node.builtin.name)
        return None

    def choose(self, condition: Formula, then: Value, otherwise: Value) -> Value:
        if then == otherwise or condition in (TRUE, FALSE):
            return then if condition == TRUE else otherwise
        match then, otherwise:
            case Form() as first, Form() as second:
                return self.symbols.choose(condition, first, second)
            case Pointer(root, first), Pointer(other, second) if root == other:
                return Pointer(root, self.symbols.choose(condition, first, second))
            case Truth(yes), Truth(no):
                return Truth(either(both(condition, yes), both(negation(condition), no)))
        return None

    def _load(self, place: ir.Place) -> Value:
        if isinstance(place, ir.Var) and place.variable in self.registers:
            return self.registers[place.variable]
        data = self._bytes(place)
        return _decode(data, place.type) if data else None

    def _bytes(self, place: ir.Place) -> bytes | None:
        """Of a place that lies within an argument."""
        match self.address(place):
            case Pointer(ir.Variable() as root, Form(start, ())) if root in self._arguments:
                if 0 <= start <= len(self._arguments[root]) - place.type.size:
                    self.trusted.add(root)
                    return self._arguments[root][start : start + place.type.size]
        return None

    def _convert(self, operand: ir.Expr, to: ir.Type) -> Value:
        match operand.type, to:
            case ir.PointerType(), ir.PointerType():
                return self.value(operand)
            case ir.BoolType(), ir.IntType():
                return self.symbols.choose(self.condition(operand), Form(1), ZERO)
            case ir.IntType(bits), ir.IntType(wanted):
                return self.integer(operand) if wanted > bits else self._low_bits(operand)
        return None

    def _binary(self, node: ir.Binary) -> Value:
        op, type_ = node.op, node.left.type
        if op in ("&&", "||"):
            sides = self.condition(node.left), self.condition(node.right)
            return Truth(both(*sides) if op == "&&" else either(*sides))
        if not isinstance(type_, ir.IntType):
            return None
        left, right = self._low_bits(node.left), self._low_bits(node.right)
        if op in ("+", "-"):
            return left.plus(right, 1 if op == "+" else -1)
        if op in ("*", "&", "^") and not left.terms:
            left, right = right, left
        if op == "*":
            return None if right.terms else left.times(right.constant)
        right = self.symbols.wrap(right, ir.U32 if op in ("<<", ">>") else type_)
        if node.type == ir.BOOL:
            return Truth(self.compare(op, self.symbols.wrap(left, type_), right))
        return None if right.terms else self._by_constant(op, left, right.constant, type_)

    def compare(self, op: str, left: Form, right: Form) -> Formula:
        above, below = self.symbols.at_least(left, right), self.symbols.at_least(right, left)
        holds = {">=": above, "<": above, "<=": below, ">": below}.get(op) or both(above, below)
        return negation(holds) if op in ("<", ">", "!=") else holds

    def _by_constant(self, op: ir.BinaryOp, left: Form, right: int, type_: ir.IntType) -> Value:
        symbols = self.symbols
        if not left.terms:
            result = evaluate_binary(op, type_.wrap(left.constant), right, type_)
            return None if result is None else Form(int(result))
        if op == "<<" and right < type_.bits:
            return left.times(1 << right)
        if op == ">>" and right < type_.bits:
            return symbols.floor(symbols.wrap(left, type_), 1 << right)
        if op in ("/", "%") and right > 0:
            left = symbols.wrap(left, type_)
            quotient = symbols.quotient(left, right)
            return quotient if op == "/" else left.plus(quotient, -right)
        if op == "^":
            return self._flipped(left, right % (1 << type_.bits))
        if op == "&" and right:
            # One run of ones is what lies between two powers of two.
            mask = right % (1 << type_.bits)
            low = mask & -mask
            if (high := mask + low).bit_count() == 1:
                below = symbols.floor(left, low).times(low)
                return below if high >> type_.bits else below.plus(symbols.floor(left, high), -high)
        return None

    def _flipped(self, value: Form, mask: int) -> Form | None:
        """For one run of ones, if the bits under it are whole digits. Else it asks for cuts."""
        low = mask & -mask
        if not mask or (high := mask + low).bit_count() > 1:
            return None if mask else value
        floors = [self.symbols.exact_floor(value, end) for end in (low, high)]
        if floors[0] is not None and floors[1] is not None:
            return value.plus(Form(mask)).plus(floors[0], -2 * low).plus(floors[1], 2 * high)
        for symbol, each in value.terms:
            self.wanted_cuts[symbol].update(end // each for end in (low, high) if end > each > 0)
        return None


def _pointer(bits: int) -> Pointer:
    allocation, offset = split_pointer(bits)
    return Pointer(allocation, Form(offset))


def _moved(base: Value, distance: Form) -> Pointer | None:
    return Pointer(base.root, base.offset.plus(distance)) if isinstance(base, Pointer) else None


def _scalar(bits: int, type_: ir.Type) -> Value:
    if isinstance(type_, ir.PointerType):
        return _pointer(bits)
    if isinstance(type_, ir.IntType):
        return Form(type_.wrap(bits))
    return Truth(TRUE if bits else FALSE) if type_ == ir.BOOL else None


def _decode(data: bytes, type_: ir.Type) -> Value:
    return _scalar(int.from_bytes(data, "little"), type_)
