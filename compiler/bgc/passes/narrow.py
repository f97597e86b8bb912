"""Does 64-bit integer arithmetic in 32 bits wherever the result is the same.

Indices of type `size_t` are common, and on most adapters 64-bit integers are emulated.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, is_register
from bgc.analysis.ranges import NO_ASSUMPTIONS, Assumptions, Range, RangeFacts, analyze_ranges
from bgc.ir.evaluate import COMPARISONS
from bgc.ir.verify import verified
from bgc.ir.walk import descendants, map_bodies, map_operands, replace, statements
from bgc.passes.building import assign, read, with_body
from bgc.passes.fold import convert, fold

_WIDE = (ir.I64, ir.U64)
# The low word of the result depends only on the low words of the operands.
_MODULAR = ("+", "-", "*", "&", "|", "^")


@verified
def narrow_integers(
    function: ir.Function, assumptions: Assumptions = NO_ASSUMPTIONS
) -> ir.Function:
    body = function.body or ()
    if not any(_is_wide(node) for node in descendants(*body) if not isinstance(node, ir.Stmt)):
        return function
    facts = analyze_ranges(function, assumptions)
    return with_body(function, _Narrower(facts, _narrow_locals(body, facts)).body(body))


def _is_wide(node: ir.Expr | ir.Place | ir.Variable) -> bool:
    return node.type in _WIDE


def _narrow_type(*ranges: Range) -> ir.IntType | None:
    """A 32-bit type that holds all of the ranges; unsigned if it can be, which divides faster."""
    for type_ in (ir.U32, ir.I32):
        if all(each.within(type_.min, type_.max) for each in ranges):
            return type_
    return None


def _narrow_locals(body: ir.Body, facts: RangeFacts) -> dict[ir.Variable, ir.Variable]:
    addressed = addressed_variables(body)
    values: dict[ir.Variable, list[Range]] = {}
    for statement in statements(body):
        match statement:
            case ir.Declare(_, variable, value) if _is_wide(variable):
                values[variable] = [] if value is None else [facts.range(value)]
            case ir.Store(_, ir.Var(variable=variable), stored) if variable in values:
                values[variable].append(facts.range(stored))
    return {
        variable: ir.Variable(variable.name, type_, variable.span)
        for variable, ranges in values.items()
        if is_register(variable, addressed) and (type_ := _narrow_type(*ranges))
    }


class _Narrower:
    def __init__(self, facts: RangeFacts, variables: dict[ir.Variable, ir.Variable]) -> None:
        self.facts = facts
        self.variables = variables

    def body(self, body: ir.Body) -> ir.Body:
        return tuple(map(self.statement, body))

    def statement(self, statement: ir.Stmt) -> ir.Stmt:
        match statement:
            case ir.Declare(span, variable, value) if variable in self.variables:
                narrow = self.variables[variable]
                return ir.Declare(span, narrow, value and self.low_word(value, narrow.type))
            case ir.Store(span, ir.Var(variable=variable), stored) if variable in self.variables:
                narrow = self.variables[variable]
                return assign(narrow, self.low_word(stored, narrow.type), span)
        return map_bodies(map_operands(statement, self.operand), self.body)

    def fitting(self, *values: ir.Expr) -> ir.IntType | None:
        """The 32-bit type that holds these values, if they are 64-bit integers and one does."""
        return _narrow_type(*map(self.facts.range, values)) if _is_wide(values[0]) else None

    def operand(self, node: Any) -> Any:
        match node:
            case ir.Element(index=index) if type_ := self.fitting(index):
                return replace(
                    node, base=self.operand(node.base), index=self.low_word(index, type_)
                )
            case ir.Offset(index=index) if type_ := self.fitting(index):
                pointer = self.operand(node.pointer)
                return replace(node, pointer=pointer, index=self.low_word(index, type_))
            case ir.Binary(op=op, left=left, right=right) if op in COMPARISONS:
                if type_ := self.fitting(left, right):
                    left, right = self.low_word(left, type_), self.low_word(right, type_)
                    return replace(node, left=left, right=right)
            case ir.Convert(type=ir.IntType(bits=bits), operand=wide) if bits <= 32 and _is_wide(
                wide
            ):
                return convert(self.low_word(wide, node.type if bits == 32 else ir.U32), node.type)
            case ir.Convert(type=ir.FloatType(), operand=wide) if type_ := self.fitting(wide):
                return replace(node, operand=self.low_word(wide, type_))
            case ir.Intrinsic(arguments=(wide,)) if node.builtin.name == "narrow_index":
                if self.facts.range(wide).within(0, ir.I32.max):
                    return self.low_word(wide, ir.I32)
            case ir.Load(place=ir.Var(variable=variable)) if variable in self.variables:
                return convert(read(self.variables[variable], node.span), node.type)
        computed = isinstance(node, ir.Binary | ir.Unary | ir.Select | ir.Intrinsic)
        if computed and (type_ := self.fitting(node)) and (low := self.narrowed(node, type_)):
            return convert(low, node.type)
        return map_operands(node, self.operand)

    def low_word(self, node: ir.Expr, type_: ir.Type) -> ir.Expr:
        """The low 32 bits of a 64-bit integer."""
        if narrow := self.narrowed(node, type_):
            return narrow
        if isinstance(node, ir.Load):
            return convert(self.operand(node), type_)
        return convert(map_operands(node, self.operand), type_)

    def narrowed(self, node: ir.Expr, type_: ir.Type) -> ir.Expr | None:
        """The low word, if the node's own operation can be done in 32 bits."""

        def operands_as(as_type: ir.Type) -> ir.Expr:
            changed = map_operands(
                node,
                lambda each: self.low_word(each, as_type) if _is_wide(each) else self.operand(each),
            )
            return convert(fold(replace(changed, type=as_type)), type_)

        match node:
            case ir.Unary() | ir.Select():
                return operands_as(type_)
            case ir.Convert(operand=operand) if _is_wide(operand):
                return self.low_word(operand, type_)
            case ir.Binary(op=op) if op in _MODULAR:
                return operands_as(type_)
            case ir.Binary(op="<<") if self.facts.range(node.right).high < 32:
                return operands_as(type_)
            case ir.Binary(op=">>", left=left) if exact := self.fitting(left):
                return operands_as(exact)
            case ir.Binary(op="/" | "%", left=left, right=right) if self.facts.range(right).low > 0:
                exact = self.fitting(left, right)
                return operands_as(exact) if exact else None
            case ir.Intrinsic(arguments=arguments) if node.builtin.name in ("min", "max"):
                exact = self.fitting(*arguments)
                return operands_as(exact) if exact else None
        return None
