"""Which values, and which control flow, the threads of a block have in common.

The analysis ignores the order of statements, so it is stricter than WGSL's. A local is judged among
the threads that are inside its scope: a counter declared under `if (threadIdx.x < 32)` can be
uniform. No statement may appear twice in the function.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum

from bgc import ir
from bgc.analysis.affine import Range
from bgc.analysis.effects import addressed_variables, written_variable
from bgc.analysis.intervals import binary_range, type_range
from bgc.analysis.jumps import EXIT, Jump, Landing, target_of
from bgc.ir import walk
from bgc.ir.limits import MAX_GRID, WARP_SIZE


class Level(IntEnum):
    """How far a value or a decision varies."""

    UNIFORM = 0  # The same in a whole block, by WGSL's rules.
    BLOCK = 1  # The same in a whole block that has no race, which WGSL cannot tell.
    WARP = 2
    THREAD = 3


# Otherwise the usual index of a thread could wrap, and no warp would agree on `index / 32`.
_ASSUMED_MOST_THREADS = 1 << 31

Subject = ir.Variable | ir.Stmt | Landing


class Dependences:
    """What decides each variable, jump and jump target.

    A statement stands for the values of its own operands, so an `If` stands for its condition.
    """

    def __init__(self, body: ir.Body) -> None:
        self.inputs: dict[Subject, list[Subject]] = defaultdict(list)
        self._around: list[Subject] = [EXIT]
        self._depth: dict[ir.Variable | Landing, int] = {EXIT: 1}
        self._visit(body)

    def _visit(self, body: ir.Body, *around: Subject) -> None:
        outer = len(self._around)
        for subject in around:
            self._around.append(subject)
            if isinstance(subject, Landing):
                self._depth[subject] = len(self._around)
        for statement in body:
            self._statement(statement)
        del self._around[outer:]

    def _statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.If | ir.Switch):
            for body in walk.bodies(statement):
                self._visit(body, statement)
        elif isinstance(statement, ir.Block):
            self._visit(statement.body, Landing(statement.label))
        elif isinstance(statement, ir.Loop):
            end = Landing(statement.label)
            self.inputs[end].append(statement)
            self._visit(statement.body, end, Landing(statement.label, continues=True))
            self._visit(statement.step, end)
        elif isinstance(statement, Jump):
            target = target_of(statement)
            self.inputs[statement] = self._around[self._depth[target] :]
            self.inputs[target].append(statement)
        elif variable := written_variable(statement):
            if not isinstance(statement, ir.Store):
                self._depth[variable] = len(self._around)
            self.inputs[variable] += [statement, *self._around[self._depth.get(variable, 1) :]]


class Uniformity:
    """The level of everything in a kernel that runs in blocks of the given shape."""

    def __init__(self, body: ir.Body, block: tuple[int, int, int]) -> None:
        self._block = block
        self._addressed = addressed_variables(body)
        statements = list(walk.statements(body))
        writes = Counter(map(written_variable, statements))
        self._only_value = {
            each.variable: each.value
            for each in statements
            if isinstance(each, ir.Declare)
            and writes[each.variable] == 1
            and each.variable not in self._addressed
        }
        self._lane_counts: dict[ir.Expr, int | None] = {}
        self._ranges: dict[ir.Expr, Range] = {}
        self._coordinates = dict(_coordinate_ranges(block))
        self._levels: dict[Subject | Level, Level] = {level: level for level in Level}

        users: dict[Subject | Level, list[Subject]] = defaultdict(list)
        for subject, inputs in Dependences(body).inputs.items():
            for each in inputs:
                users[each].append(subject)
        for statement in statements:
            for source in self._statement_sources(statement):
                users[source].append(statement)
        for level in reversed(Level):
            pending = list(users[level])
            while pending:
                if (subject := pending.pop()) not in self._levels:
                    self._levels[subject] = level
                    pending += users[subject]

    def of(self, subject: Subject) -> Level:
        """For a branch, its condition. For a jump, whether threads inside its target take it."""
        return self._levels.get(subject, Level.UNIFORM)

    def _statement_sources(self, statement: ir.Stmt) -> Iterator[ir.Variable | Level]:
        operands = walk.operands(statement)
        if isinstance(statement, ir.Perform):
            match statement.builtin.name:
                case "barrier_count":
                    return
                case "ballot" | "active_mask":
                    operands = operands[:1]
                    yield Level.WARP
                case "shuffle":
                    operands = operands[::2]
                    yield Level.WARP
                case _:
                    yield Level.THREAD
        elif isinstance(statement, ir.Call):
            yield Level.BLOCK
        for operand in operands:
            yield from self._sources(operand)

    def _sources(self, node: ir.Expr | ir.Place) -> Iterator[ir.Variable | Level]:
        """The variables and levels whose greatest level is the node's."""
        if node.type == ir.F64:  # It may be emulated, with tables.
            yield Level.BLOCK
        match node:
            case ir.Var(variable=variable) if variable.space is ir.Space.LOCAL:
                yield Level.THREAD if variable in self._addressed else variable
            case ir.Load(volatile=True):
                yield Level.THREAD
            case ir.Load(place=place) if not _is_scalar_local(place):
                yield Level.BLOCK
            case ir.Intrinsic(builtin=builtin) if builtin.name.startswith("thread_idx_"):
                stride = math.prod(self._block[: "xyz".index(builtin.name[-1])])
                yield Level.THREAD if stride % WARP_SIZE else Level.WARP
            case ir.Binary() if self._ignores_lane(node):
                yield from self._sources_but_lane(node)
                return
        for operand in walk.operands(node):
            yield from self._sources(operand)

    def _ignores_lane(self, node: ir.Binary) -> bool:
        """Whether the node is like `threadIdx.x / 32` or `threadIdx.x < 64`."""
        if node.op == ">>":
            coarse = isinstance(node.right, ir.Const) and node.right.value >= 5
        else:
            coarse = node.op in ("/", "<", ">=") and self._lanes(node.right) == 0
        if not coarse or self._lanes(node.left) != 1:
            return False
        # A signed quotient is rounded towards zero, so -32 and -31 have different ones.
        return node.op != "/" or not ir.is_signed(node.type) or self._range(node.left).low >= 0

    def _range(self, value: ir.Expr) -> Range:
        """Of an integer. What may wrap, such as `threadIdx.x + -64`, can be any of its type."""
        if value not in self._ranges:
            self._ranges[value] = whole = type_range(value.type)  # For one declared from itself.
            if (found := self._unwrapped_range(value)) and found.within(*whole):
                self._ranges[value] = found
        return self._ranges[value]

    def _unwrapped_range(self, value: ir.Expr) -> Range | None:
        match value:
            case ir.Const():
                return Range(int(value.value), int(value.value))
            case ir.Intrinsic():
                return self._coordinates.get(value.builtin.name)
            case ir.Load(place=ir.Var(variable=name)) if known := self._only_value.get(name):
                return self._range(known)
            case ir.Convert() if isinstance(value.operand.type, ir.IntType):
                return self._range(value.operand)
            case ir.Binary(type=ir.IntType() as type_):
                left, right = self._range(value.left), self._range(value.right)
                if value.op == "+":
                    return Range(left.low + right.low, left.high + right.high)
                return binary_range(value.op, left, right, type_)
        return None

    def _lanes(self, value: ir.Expr) -> int | None:
        """`n` if the value is a multiple of 32 plus `n` times the lane."""
        if not isinstance(value.type, ir.IntType) or value.type.bits < 32:
            return None
        if value not in self._lane_counts:
            self._lane_counts[value] = None  # For one declared from itself.
            self._lane_counts[value] = self._count_lanes(value)
        return self._lane_counts[value]

    def _count_lanes(self, value: ir.Expr) -> int | None:
        match value:
            case ir.Const() if value.value % WARP_SIZE == 0:
                return 0
            case ir.Intrinsic(builtin=builtin) if builtin.name == "thread_idx_x":
                width, *others = self._block
                return 1 if width % WARP_SIZE == 0 or others == [1, 1] else None
            case ir.Load(place=ir.Var(variable=variable)) if known := self._only_value.get(
                variable
            ):
                return self._lanes(known)
            case ir.Convert():
                return self._lanes(value.operand)
            case ir.Binary(op="+"):
                left, right = self._lanes(value.left), self._lanes(value.right)
                return None if left is None or right is None else left + right
            case ir.Binary(op="*") if 0 in (self._lanes(value.left), self._lanes(value.right)):
                return 0
            case ir.Binary(op="<<", right=ir.Const(value=count)) if count >= 5:
                return 0
        return None

    def _sources_but_lane(self, value: ir.Expr) -> Iterator[ir.Variable | Level]:
        yield Level.WARP
        pending = [each for each in walk.operands(value) if isinstance(each, ir.Expr)]
        while pending:
            term = pending.pop()
            if self._lanes(term) != 1:
                yield from self._sources(term)
            elif isinstance(term, ir.Load) and isinstance(term.place, ir.Var):
                pending += filter(None, [self._only_value[term.place.variable]])
            else:
                pending += [each for each in walk.operands(term) if isinstance(each, ir.Expr)]


def _coordinate_ranges(block: ir.Dim3) -> Iterator[tuple[str, Range]]:
    for axis, size, limit in zip("xyz", block, MAX_GRID, strict=True):
        blocks = min(limit, _ASSUMED_MOST_THREADS // math.prod(block))
        yield f"thread_idx_{axis}", Range(0, size - 1)
        yield f"block_dim_{axis}", Range(size, size)
        yield f"block_idx_{axis}", Range(0, blocks - 1)
        yield f"grid_dim_{axis}", Range(1, blocks)


def _is_scalar_local(place: ir.Place) -> bool:
    local = isinstance(place, ir.Var) and place.variable.space is ir.Space.LOCAL
    return local and not ir.is_aggregate(place.type)
