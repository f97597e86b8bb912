"""Evaluates expressions symbolically: integers to affine forms, and bools to what they imply."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil, floor, gcd, prod, trunc
from typing import NamedTuple

from bgc import ir
from bgc.analysis.affine import Form, Knowledge, Range, Symbol, Terms
from bgc.analysis.intervals import binary_range, float_range, type_range
from bgc.analysis.journal import Journal
from bgc.ir.limits import MAX_BLOCK, MAX_GRID, MAX_THREADS
from bgc.ir.walk import operands

_MAX_TERMS = 12
_FACTS_KEPT = 32
# The products that `scaled_index` is sure to leave as they are.
UNCLAMPED = Range(-(1 << 30), 1 << 30)


@dataclass(frozen=True)
class Assumptions:
    """What is known of a launch. `values` is for parameters, and globals that nothing writes.

    `blocks` narrows it to the blocks whose index along each axis is in a range.
    """

    block: tuple[int, int, int] | None = None
    grid: tuple[int, int, int] | None = None
    values: Mapping[ir.Variable, int] = field(default_factory=dict)
    blocks: tuple[Range, ...] | None = None


class Integer(NamedTuple):
    """A value and its range. If it `wraps`, `form` has only the same low bits."""

    form: Form
    range: Range
    wraps: bool = False


Facts = tuple[tuple[Form, Range], ...]


class Truth(NamedTuple):
    """What follows if a bool is true, and if it is false. None is for a case that cannot be."""

    if_true: Facts | None = ()
    if_false: Facts | None = ()

    def negated(self) -> Truth:
        return Truth(self.if_false, self.if_true)


def both(first: Facts | None, second: Facts | None) -> Facts | None:
    return None if first is None or second is None else (first + second)[-_FACTS_KEPT:]


def either(first: Facts | None, second: Facts | None) -> Facts | None:
    if first is None or second is None:
        return second if first is None else first
    return tuple(fact for fact in first if fact in second)


@dataclass
class Seen:
    """The range of each integer and bool, and the form of each integer that always had the same."""

    ranges: dict[ir.Expr, Range] = field(default_factory=dict)
    forms: dict[ir.Expr, Form | None] = field(default_factory=dict)

    def note(self, node: ir.Expr, possible: Range, form: Form | None = None) -> None:
        before = self.ranges.get(node)
        self.ranges[node] = possible if before is None else before.hull(possible)
        self.forms[node] = form if before is None or self.forms[node] == form else None

    def range(self, node: ir.Expr) -> Range:
        return self.ranges.get(node) or type_range(node.type)


class Evaluator:
    """Holds the state at one point. `coordinates` names the symbols of threads' indices."""

    def __init__(self, assumptions: Assumptions) -> None:
        self.assumptions = assumptions
        self.knowledge = Knowledge()
        self.integers: Journal[ir.Variable, Form] = Journal()
        self.truths: Journal[ir.Variable, Truth] = Journal()
        self.seen = Seen()
        self.coordinates: dict[Symbol, str] = {}
        self._results: dict[Hashable, Form] = {}
        self._minima: dict[Terms, tuple[Form, Form]] = {}  # What each is the lesser of.
        for variable, value in assumptions.values.items():
            if isinstance(variable.type, ir.IntType):
                self.integers.set(variable, Form(variable.type.wrap(value)))

    @contextmanager
    def supposing(self, facts: Facts | None = ()) -> Iterator[None]:
        """Learns the facts; afterwards the whole state is as it was."""
        marks = self.knowledge.mark(), self.integers.mark(), self.truths.mark()
        self.learn(facts)
        yield
        self.knowledge.undo(marks[0])
        self.integers.undo(marks[1])
        self.truths.undo(marks[2])

    def learn(self, facts: Facts | None) -> None:
        for form, possible in facts or ():
            self.knowledge.learn(form, possible)

    def visit(self, nodes: Iterable[ir.Expr | ir.Place]) -> None:
        """Evaluates only to fill `seen`."""
        for node in nodes:
            if isinstance(node, ir.Place):
                self.visit(operands(node))
            elif type(node.type) is ir.IntType:
                self.integer(node)
            elif type(node.type) is ir.BoolType:
                self.truth(node)
            elif type(node) is ir.Select:
                for side, facts in zip(operands(node)[1:], self.truth(node.condition), strict=True):
                    with self.supposing(facts):
                        self.visit((side,))
            else:
                self.visit(operands(node))

    def exact(self, node: ir.Expr) -> Integer:
        return self.unwrapped(self.integer(node), node.type)

    def unwrapped(self, value: Integer, type_: ir.Type) -> Integer:
        if not value.wraps and len(value.form.terms) <= _MAX_TERMS:
            return value
        return self._result((type_, value.form), value.range, type_)

    def fitted(self, form: Form, type_: ir.Type) -> Integer:
        """The value of a type that has the same low bits as `form`."""
        whole, (low, high) = type_range(type_), self.knowledge.bounds(form)
        modulus = whole.high - whole.low + 1
        shift = (low - whole.low) // modulus * modulus
        if high - shift > whole.high:
            return Integer(form, whole, wraps=True)
        return Integer(Form(form.constant - shift, form.terms), Range(low - shift, high - shift))

    def integer(self, node: ir.Expr) -> Integer:
        value = self._integer(node)
        self.seen.note(node, value.range, None if value.wraps else value.form)
        return value

    def _integer(self, node: ir.Expr) -> Integer:
        type_ = node.type
        match node:
            case ir.Const(value=int(value)):
                return Integer(Form(value), Range(value, value))
            case ir.Load(place=ir.Var(variable=variable), volatile=False):
                if (form := self.integers.current.get(variable)) is not None:
                    return Integer(form, type_range(type_).narrowed(self.knowledge.bounds(form)))
            case ir.Binary(op="+" | "-"):
                left, right = self.integer(node.left), self.integer(node.right)
                return self._affine(left.form.plus(right.form, 1 if node.op == "+" else -1), type_)
            case ir.Binary():
                return self._operation(node.op, node.left, node.right)
            case ir.Unary(op=op, operand=operand):
                return self.fitted(Form(-(op == "~")).minus(self.integer(operand).form), type_)
            case ir.Convert(operand=operand) if isinstance(operand.type, ir.IntType):
                inner = (
                    self.exact(operand) if type_.size > operand.type.size else self.integer(operand)
                )
                if not inner.wraps and inner.range.within(*type_range(type_)):
                    return inner
                return self.fitted(inner.form, type_)
            case ir.Convert(operand=operand) if operand.type == ir.BOOL:
                self.truth(operand)
                return self._unknown(Range(0, 1))
            case ir.Convert(operand=operand) if isinstance(operand.type, ir.FloatType):
                rounded = self._rounded(operand, trunc)
                if rounded and rounded.range.within(*type_range(type_)):
                    return rounded
                return self._unknown(type_range(type_))
            case ir.Select():
                condition = self.truth(node.condition)
                with self.supposing(condition.if_true):
                    then = self.integer(node.then).range
                with self.supposing(condition.if_false):
                    return self._unknown(then.hull(self.integer(node.otherwise).range))
            case ir.Intrinsic():
                return self._intrinsic(node)
        self.visit(operands(node))
        return self._unknown(type_range(type_))

    def _affine(self, form: Form, type_: ir.Type) -> Integer:
        value = self.fitted(form, type_)
        return value if len(form.terms) <= _MAX_TERMS else self.unwrapped(value, type_)

    def _unknown(self, possible: Range) -> Integer:
        return Integer(self.knowledge.symbol(possible), possible)

    def _rounded(self, real: ir.Expr, rounding: Callable[[float], int]) -> Integer | None:
        self.visit((real,))
        bounds = float_range(real, self.seen.range)
        return self._unknown(Range(*map(rounding, bounds))) if bounds else None

    def _result(self, key: Hashable, possible: Range, type_: ir.Type) -> Integer:
        """The same operation on the same values gives the same symbol, and so the same facts."""
        if (form := self._results.get(key)) is None:
            form = self._results[key] = self.knowledge.symbol(type_range(type_))
        self.knowledge.learn(form, possible)
        return Integer(form, self.knowledge.bounds(form))

    def _operation(self, op: str, left_node: ir.Expr, right_node: ir.Expr) -> Integer:
        type_ = left_node.type
        assert isinstance(type_, ir.IntType)
        left, right = self.integer(left_node), self.integer(right_node)
        if op == "*" and not (left.form.terms and right.form.terms):
            constant, other = (right, left) if left.form.terms else (left, right)
            return self.fitted(other.form.times(constant.form.constant), type_)
        if op == "<<" and not right.form.terms and right.form.constant < type_.bits:
            return self.fitted(left.form.times(1 << right.form.constant), type_)
        left, right = self.unwrapped(left, type_), self.unwrapped(right, right_node.type)
        if (
            op == ">>"
            and left.range.low >= 0
            and not right.form.terms
            and 0 <= right.form.constant < type_.bits - 1
        ):
            divisor = 1 << right.form.constant
            op, right = "/", Integer(Form(divisor), Range(divisor, divisor))
        by_constant = op in ("/", "%") and not right.form.terms and right.form.constant > 0
        if by_constant and left.range.low >= 0:
            result = self._division(op, left, right.form.constant, type_)
        else:
            result = self._applied(op, left, right, type_)
        shrinks = (op == "/" and right.range.low > 1) or (op == ">>" and right.range.low > 0)
        if shrinks and left.range.low > 0:  # This is what shows that a halving loop ends.
            self.knowledge.learn(left.form.minus(result.form), Range(1, left.range.high))
        elif op in ("&", "%") and min(left.range.low, right.range.low) >= 0:
            self._learn_of_rest(op, left, right, result.form)
        elif op == "min" and result.form.terms:
            self._minima[result.form.terms] = left.form, right.form
        return result

    def _learn_of_rest(self, op: str, whole: Integer, other: Integer, part: Form) -> None:
        """Bounds what a mask or a remainder leaves out, as in `2 * t - (t & (stride - 1))`."""
        rest, (low, high) = whole.form.minus(part), whole.range
        modulus = other.range.low + (op == "&")
        if op == "%" and not modulus:
            return
        if not other.form.terms and (op == "%" or modulus.bit_count() == 1):
            self.knowledge.learn(rest, Range(low - low % modulus, high - high % modulus))
            return
        self.knowledge.learn(rest, Range(0, high))
        if op == "&":  # With the mask, it makes `whole | mask`.
            joined = binary_range("|", whole.range, other.range, ir.U64)
            self.knowledge.learn(rest.plus(other.form), joined)

    def _applied(self, op: str, left: Integer, right: Integer, type_: ir.IntType) -> Integer:
        possible = binary_range(op, left.range, right.range, type_)
        if possible.low == possible.high:
            return Integer(Form(possible.low), possible)
        return self._result((op, type_, left.form, right.form), possible, type_)

    def _division(self, op: str, left: Integer, divisor: int, type_: ir.IntType) -> Integer:
        """Cancels a common factor, so that `(4 * i + 1) % 640` is one more than `4 * i % 640`."""
        factor = gcd(divisor, *(each for _, each in left.form.terms))
        whole, rest = divmod(left.form.constant, factor)
        terms = tuple((symbol, each // factor) for symbol, each in left.form.terms)
        reduced = Integer(Form(whole, terms), Range(*(each // factor for each in left.range)))
        if (divisor := divisor // factor) == 1 and op == "/":
            return reduced
        result = self._applied(op, reduced, Integer(Form(divisor), Range(divisor, divisor)), type_)
        if op == "/":
            return result
        possible = Range(*(each * factor + rest for each in result.range))
        return Integer(Form(rest).plus(result.form, factor), possible)

    def _intrinsic(self, node: ir.Intrinsic) -> Integer:
        name, whole = node.builtin.name, type_range(node.type)
        if name in ("min", "max"):
            return self._operation(name, *node.arguments)
        if name == "narrow_index":
            index = self.exact(node.arguments[0])
            return index if index.range.within(*whole) else self._unknown(whole)
        if name == "scaled_index":
            index, factor = map(self.exact, node.arguments)
            product = self.fitted(index.form.times(factor.range.low), ir.I64)
            return product if product.range.within(*UNCLAMPED) else self._unknown(whole)
        self.visit(node.arguments)
        if name in ("popcount", "clz", "ctz"):
            return self._unknown(Range(0, 8 * node.type.size))
        if (possible := self._coordinate_range(name)) is None:
            return self._unknown(whole)
        if possible.low == possible.high:
            return Integer(Form(possible.low), possible)
        result = self._result(name, possible, node.type)
        self.coordinates[result.form.terms[0][0]] = name
        return result

    def _coordinate_range(self, name: str) -> Range | None:
        block, grid = self.assumptions.block, self.assumptions.grid
        if name == "invocation_index":
            return Range(0, (prod(block) if block else MAX_THREADS) - 1)
        kind, _, axis = name.rpartition("_")
        if kind == "block_idx" and self.assumptions.blocks:
            return self.assumptions.blocks["xyz".index(axis)]
        if kind in ("thread_idx", "block_dim"):
            known, largest = block, MAX_BLOCK
        elif kind in ("block_idx", "grid_dim"):
            known, largest = grid, MAX_GRID
        else:
            return None
        extent = (known or largest)["xyz".index(axis)]
        return (
            Range(0, extent - 1) if kind.endswith("idx") else Range(extent if known else 1, extent)
        )

    def truth(self, node: ir.Expr) -> Truth:
        truth = self._truth(node)
        never, always = truth.if_true is None, truth.if_false is None
        self.seen.note(node, Range(0, 1) if never == always else Range(always, always))
        return truth

    def _truth(self, node: ir.Expr) -> Truth:
        match node:
            case ir.Const(value=value):
                return Truth((), None) if value else Truth(None, ())
            case ir.Load(place=ir.Var(variable=variable), volatile=False):
                return self.truths.current.get(variable, Truth())
            case ir.Unary(operand=operand):
                return self.truth(operand).negated()
            case ir.Intrinsic(builtin=ir.Builtin(name="is_proved"), arguments=(condition,)):
                return Truth((), None) if self.truth(condition).if_false is None else Truth()
            case ir.Binary(op="&&" | "||"):
                return self._logical(node)
            case ir.Binary(op="==" | "!=", right=ir.Const(type=ir.IntType(), value=int(rest))):
                same, other = self._comparison("==", self.exact(node.left), self.exact(node.right))
                equal = Truth(both(same, self._congruence(node.left, rest)), other)
                return equal if node.op == "==" else equal.negated()
            case ir.Binary() if isinstance(node.left.type, ir.IntType):
                return self._comparison(node.op, self.exact(node.left), self.exact(node.right))
            case ir.Binary(op="<" | "<=" | ">" | ">=", left=ir.Convert(operand=whole)) if (
                isinstance(whole.type, ir.IntType)
            ):
                left = self.exact(whole)
                right = self._rounded(node.right, ceil if node.op in ("<", ">=") else floor)
                return self._comparison(node.op, left, right) if right else Truth()
        self.visit(operands(node))
        return Truth()

    def _congruence(self, remainder: ir.Expr, rest: int) -> Facts:
        """Where `i % 8 == 0` and `i < 256`, `i` is at most 248."""
        while isinstance(remainder, ir.Convert) and remainder.operand.type in (ir.I32, ir.U32):
            if remainder.type.size < 4:
                return ()
            remainder = remainder.operand
        match remainder:
            case ir.Binary(op="%", right=ir.Const(value=int(modulus))):
                form = self.seen.forms.get(remainder.left)
            case ir.Binary(op="&", right=ir.Const(value=int(mask))) if not mask & (mask + 1):
                form, modulus = self.seen.forms.get(remainder.left), mask + 1
            case _:
                return ()
        if form is None or not 0 <= rest < modulus <= ir.I32.max:
            return ()
        low, high = self.knowledge.bounds(form)
        low, high = low + (rest - low) % modulus, high - (high - rest) % modulus
        return ((form, Range(low, high)),) if low <= high else ()

    def _logical(self, node: ir.Binary) -> Truth:
        """`a || b` is handled as `!(!a && !b)`."""
        is_or = node.op == "||"
        left = self.truth(node.left).negated() if is_or else self.truth(node.left)
        with self.supposing(left.if_true):
            right = self.truth(node.right).negated() if is_or else self.truth(node.right)
        result = Truth(
            both(left.if_true, right.if_true),
            either(left.if_false, both(left.if_true, right.if_false)),
        )
        return result.negated() if is_or else result

    def _comparison(self, op: str, left: Integer, right: Integer) -> Truth:
        if op in ("==", "!="):
            equal = both(_below(left, right, 0), _below(right, left, 0))
            truth = Truth(equal, either(_below(left, right, 1), _below(right, left, 1)))
            return truth if op == "==" else truth.negated()
        if op in (">", ">="):
            left, right = right, left
        gap = int(op in ("<", ">"))
        return Truth(self._below_all(left, right, gap), self._below_all(right, left, 1 - gap))

    def _below_all(self, small: Integer, large: Integer, gap: int) -> Facts | None:
        """What is below `min(tile, n - base)` is below both."""
        facts = _below(small, large, gap)
        for operand in self._minima.get(large.form.terms, ()):
            if operand.terms:
                form = operand.plus(Form(large.form.constant))
                facts = both(facts, _below(small, Integer(form, self.knowledge.bounds(form)), gap))
        return facts


def _below(small: Integer, large: Integer, gap: int) -> Facts | None:
    """What follows from `small + gap <= large`."""
    difference = large.form.minus(small.form)
    if small.range.low + gap > large.range.high:
        return None
    if not difference.terms:
        return () if difference.constant >= gap else None
    facts = (
        (small.form, Range(small.range.low, large.range.high - gap)),
        (large.form, Range(small.range.low + gap, large.range.high)),
    )
    if not small.form.terms or not large.form.terms:
        return facts
    return (*facts, (difference, Range(gap, large.range.high - small.range.low)))
