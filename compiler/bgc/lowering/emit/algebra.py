"""Finds the float expressions that a driver would simplify as if they were of real numbers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Hashable

from bgc import ir
from bgc.ir import walk

_ANY_CONSTANT = -1


class Algebra:
    """Numbers values, so that those which a driver could see to be equal have one number."""

    def __init__(self, function: ir.Function, assigned: Container[ir.Variable]) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[ir.Node | ir.Variable, int] = {}
        # For a value that may be a sum, its terms. Those that may be subtracted are listed again.
        self._terms: defaultdict[int, set[int]] = defaultdict(set)
        self._subtracted: defaultdict[int, set[int]] = defaultdict(set)
        self._scaled: set[int] = set()  # Products with a constant.
        self._maybe_zero = {self._intern(0)}  # Zero, and choices such as `c ? 1 : 0` or `float(c)`.
        for statement in walk.statements(function.body or ()):
            match statement:
                case ir.Declare(_, variable, value) if value and variable not in assigned:
                    self._known[variable] = self._number(value)
                case ir.Call(_, ir.Variable() as result, callee) if result not in assigned:
                    self._known[result] = self._intern(
                        callee, *map(self._number, statement.arguments)
                    )
                case ir.Declare(_, variable, value) | ir.Store(_, ir.Var(_, _, variable), value):
                    if value and isinstance(value.type, ir.FloatType):
                        held, given = self._intern(variable), self._number(value)
                        self._terms[held] |= self._terms[given]
                        self._subtracted[held] |= self._subtracted[given]

    def same(self, left: ir.Expr, right: ir.Expr) -> bool:
        return self._number(left) == self._number(right)

    def may_be_zero(self, value: ir.Expr) -> bool:
        """In a way that a driver could see."""
        return self._number(value) in self._maybe_zero

    def simplifies(self, operand: ir.Expr, node: ir.Binary) -> bool:
        """Whether the operand must be hidden, for the driver to do `node` as it is written."""
        op, is_right = node.op, operand is node.right
        # What a zero does depends on the other operand's sign, and on whether that is finite.
        if op in ("*", "/") and self.may_be_zero(operand):
            return True
        if _is_zero(operand):
            return op == "+" or (op == "-" and not is_right)
        is_twin = self._term(node.left) == self._term(node.right) != _ANY_CONSTANT
        doubles = op == "*" or (op == "+" and self.same(node.left, node.right))
        return (is_right and is_twin and not doubles) or self._cancels(operand, node)

    def _cancels(self, operand: ir.Expr, node: ir.Binary) -> bool:
        """Whether `node` is like `(a + b) - a`, `(b - a) + a`, `a + b > a` or `(a + b) + (a - b)`.

        Or like `(a * 3) * 5` or `(a - 32) * 5`, whose constants a driver multiplies first.
        """
        other = node.right if operand is node.left else node.left
        if _is_zero(other):
            return False
        number, term = self._number(operand), self._term(other)
        if node.op in ("*", "/"):
            inner = self._term(operand)
            distributes = node.op == "*" and _ANY_CONSTANT in self._terms[inner]
            return term == _ANY_CONSTANT and (inner in self._scaled or distributes)
        if number != term and self._terms[number] and self._terms[number] == self._terms[term]:
            return True
        # Accumulating, as in `sum = sum + x`, cancels nothing.
        if node.op == "+" and term != _ANY_CONSTANT and not _is_negation(other):
            return term in self._subtracted[number]
        return term in self._terms[number]

    def _intern(self, *key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _term(self, value: ir.Expr) -> int:
        if isinstance(value, ir.Unary):
            return self._term(value.operand)
        return _ANY_CONSTANT if isinstance(value, ir.Const) else self._number(value)

    def _number(self, node: ir.Expr | ir.Place) -> int:
        match node:
            case ir.Load():
                return self._number(node.place)
            case ir.Var(variable=variable):
                return self._known[variable] if variable in self._known else self._intern(variable)
            case ir.Const():
                return self._intern(node.value)
        if node not in self._known:
            operation = getattr(node, "op", None) or getattr(node, "builtin", str(type(node)))
            operands = map(self._number, walk.operands(node))
            self._known[node] = number = self._intern(operation, node.type, *operands)
            if isinstance(node, ir.Binary) and isinstance(node.type, ir.FloatType):
                self._note_operation(number, node)
            elif self._is_choice_of_zero(node):
                self._maybe_zero.add(number)
        return self._known[node]

    def _is_choice_of_zero(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Select):
            return isinstance(node.then, ir.Const) and isinstance(node.otherwise, ir.Const)
        if isinstance(node, ir.Intrinsic) and node.builtin.name == "from_half":
            return self.may_be_zero(node.arguments[0])
        return isinstance(node, ir.Convert) and (
            node.operand.type == ir.BOOL or self.may_be_zero(node.operand)
        )

    def _note_operation(self, number: int, node: ir.Binary) -> None:
        if node.op in ("+", "-"):
            self._terms[number] |= {self._term(node.left), self._term(node.right)}
            negated = [each for each in (node.left, node.right) if _is_negation(each)]
            self._subtracted[number].update(
                map(self._term, negated + [node.right] * (node.op == "-"))
            )
        elif isinstance(node.left, ir.Const) or isinstance(node.right, ir.Const):
            self._scaled.add(number)


def _is_negation(value: ir.Expr) -> bool:
    return isinstance(value, ir.Unary)


def _is_zero(value: ir.Expr) -> bool:
    return isinstance(value, ir.Const) and value.value == 0
