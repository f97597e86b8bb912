"""Finds the stores that a few neighbouring lanes are sure to make at once, to one aligned run.

Lanes are taken in aligned groups of `size`. A value that is the same in all of a group, or that
counts up by one along it, has a `_Pattern`. A test of any other value may part them.
"""

from __future__ import annotations

import math
from collections import defaultdict
from functools import reduce
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import written_variable
from bgc.analysis.jumps import Jump, escaping_jumps, target_of
from bgc.analysis.ranges import RangeFacts
from bgc.ir import Dim3, walk
from bgc.passes.building import variable_read

# Each loop is followed a few times for each time that the one around it is.
_DEEPEST_LOOP = 4


class _Pattern(NamedTuple):
    """`step` is 0 or 1. `first` is the first lane's value modulo the size, if that is known."""

    step: int
    first: int | None = None


_SAME, _ALIGNED = _Pattern(0), _Pattern(1, 0)
_Values = dict[ir.Variable, _Pattern | None]  # One that is missing is an argument of the launch.
_Partings = set[ir.Label | None]  # Where some lanes of a group may have jumped without the others.


def aligned_stores(body: ir.Body, size: int, workgroup: Dim3, facts: RangeFacts) -> set[ir.Stmt]:
    """No statement may appear twice in the body."""
    if math.prod(workgroup) % size:
        return set()
    groups = _Groups(size, workgroup[0] % size == 0, facts)
    groups.follow(body, {}, together=True)
    return {store for store, is_aligned in groups.stores.items() if is_aligned}


def _merged(values: _Values, other: _Values) -> _Values:
    def either(first: _Pattern | None, second: _Pattern | None) -> _Pattern | None:
        if not first or not second or first.step != second.step:
            return None
        return first if first == second else _Pattern(first.step)

    return {
        name: either(values.get(name, _SAME), other.get(name, _SAME)) for name in values | other
    }


class _Groups:
    def __init__(self, size: int, rows_are_whole: bool, facts: RangeFacts) -> None:
        self._size = size
        self._rows_are_whole = rows_are_whole
        self._facts = facts
        self._at_jumps: dict[ir.Label | None, list[_Values]] = defaultdict(list)
        self._depth = 0
        self.stores: dict[ir.Stmt, bool] = {}

    def follow(self, body: ir.Body, values: _Values, together: bool) -> _Partings:
        partings: _Partings = set()
        for statement in body:
            partings |= self._statement(statement, values, together and not partings)
        return partings

    def _statement(self, statement: ir.Stmt, values: _Values, together: bool) -> _Partings:
        match statement:
            case ir.Store(place=ir.Element(index=index)):
                self.stores[statement] = together and self._of(index, values) == _ALIGNED
            case ir.Store(_, ir.Var(variable=name), value) | ir.Declare(_, name, value):
                values[name] = self._of(value, values) if value and together else None
            case ir.If(_, condition, then, otherwise):
                together, other = together and bool(self._of(condition, values)), dict(values)
                partings = self.follow(then, values, together)
                partings |= self.follow(otherwise, other, together)
                values |= _merged(values, other)
                return partings
            case ir.Block(_, label, body):
                partings = self.follow(body, values, together)
                self._land(label, values)
                return partings - {label}
            case ir.Loop() if self._depth < _DEEPEST_LOOP:
                return self._loop(statement, values, together)
            case _:
                changed = map(written_variable, walk.statements([statement]))
                values |= dict.fromkeys(filter(None, changed))
                labels = {target_of(jump).label for jump in escaping_jumps(statement)}
                for each in labels:
                    self._at_jumps[each].append(dict(values))
                return set() if together and isinstance(statement, Jump) else labels
        return set()

    def _loop(self, loop: ir.Loop, values: _Values, together: bool) -> _Partings:
        self._depth += 1
        while True:
            now = together and bool(self._of(loop.condition, values))
            turn = dict(values)
            partings = self.follow(loop.body, turn, now)
            self._land(loop.label, turn)
            left = dict(turn)
            partings |= self.follow(loop.step, turn, now and not partings)
            self._land(loop.label, turn)
            before = dict(values), together
            values |= reduce(_merged, (values, left, turn))
            together = now and not partings
            if (values, together) == before:
                self._depth -= 1
                return partings - {loop.label}

    def _land(self, label: ir.Label, values: _Values) -> None:
        values |= reduce(_merged, self._at_jumps.pop(label, []), values)

    def _of(self, node: ir.Expr | ir.Place, values: _Values) -> _Pattern | None:
        if variable := variable_read(node):
            return values.get(variable, _SAME)
        if isinstance(node, ir.Const):
            return _Pattern(0, node.value % self._size) if type(node.value) is int else _SAME
        if isinstance(node, ir.Intrinsic) and not node.arguments:
            return self._coordinate(node.builtin.name)
        operands = [self._of(each, values) for each in walk.operands(node)]
        known = [each for each in operands if each]
        if isinstance(node, ir.Load | ir.Place) or len(known) < len(operands):
            return None
        match node:
            case ir.Convert(type=ir.IntType()) if isinstance(node.operand.type, ir.IntType):
                # Where a run is not aligned, its type may wrap in the middle of it.
                return known[0] if known[0] == _ALIGNED or not known[0].step else None
            case ir.Binary() if isinstance(node.left.type, ir.IntType):
                return self._operation(node, *known)
        return None if any(each.step for each in known) else _SAME

    def _coordinate(self, name: str) -> _Pattern | None:
        if name.startswith("thread_idx_") and self._rows_are_whole:
            return _ALIGNED if name.endswith("x") else _SAME
        if name == "invocation_index":
            return _ALIGNED
        return _SAME if name.startswith(("block_", "grid_")) else None

    def _operation(self, node: ir.Binary, left: _Pattern, right: _Pattern) -> _Pattern | None:
        op, size = str(node.op), self._size
        if op in ("+", "-"):
            sign = 1 if op == "+" else -1
            step, first = left.step + sign * right.step, None
            if left.first is not None and right.first is not None:
                first = (left.first + sign * right.first) % size
            return _Pattern(step, first) if step in (0, 1) else None
        constant = int(node.right.value) if isinstance(node.right, ir.Const) else None
        if op in ("<<", ">>") and constant in range(8 * node.type.size):
            assert constant is not None
            op, right = "*" if op == "<<" else "/", _Pattern(0, (1 << constant) % size)
        if not (left.step or right.step):
            return _Pattern(0, 0) if op == "*" and 0 in (left.first, right.first) else _SAME
        if right == _ALIGNED and op in ("<", "<=", ">", ">="):
            left, right, op = right, left, op.translate(str.maketrans("<>", "><"))
        if left != _ALIGNED or right.step:
            return None
        if right.first == size - 1:
            return {"<=": _SAME, ">": _SAME, "&": _ALIGNED}.get(op)
        # A negative number's quotient is rounded the other way, and one by zero is any number.
        is_natural = constant is not None and constant > 0 and self._facts.range(node.left).low >= 0
        by_multiple = {"<": _SAME, ">=": _SAME} | (
            {"/": _SAME, "%": _ALIGNED} if is_natural else {}
        )
        return by_multiple.get(op) if right.first == 0 else None
