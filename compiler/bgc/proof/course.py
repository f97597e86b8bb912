"""What decides a launch's course: where its threads go, and which bytes they touch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    certain_operands,
    is_library_math,
    is_register,
    joins_threads,
)
from bgc.analysis.jumps import EXIT, Landing, target_of
from bgc.analysis.places import PRIVATE_SPACES, inner_elements, root_variable
from bgc.diagnostics import CompileError, Span
from bgc.ir import Dim3, walk
from bgc.passes import optimize
from bgc.passes.building import with_body
from bgc.passes.inline import inline_calls
from bgc.proof.races import signals
from bgc.recursion import deep_recursion
from bgc.reference.intent import copies_byte, copies_struct, is_users


class Course(NamedTuple):
    """Launches with the same `steering` arguments take the same course, whatever is in memory.

    Unless it `is_fixed`, data also decides some accesses, all to scalars in global memory.
    """

    steering: frozenset[ir.Variable]
    is_fixed: bool
    places: frozenset[Span] = frozenset()  # Of those accesses.


class _LedByData(Exception):
    """Data may decide more than that."""


@lru_cache(maxsize=64)
@deep_recursion()
def course_of(kernel: ir.Function) -> Course | None:
    try:
        body = _inlined(kernel).body or ()
        return (
            None if any(map(signals, walk.descendants(*body))) else _Follower(body).follow(kernel)
        )
    except (_LedByData, CompileError):
        return None


@lru_cache(maxsize=64)
@deep_recursion()
def keeps_loads(kernel: ir.Function, block: Dim3, places: frozenset[Span]) -> bool:
    """Whether the optimised kernel makes all loads from these. It drops those that nothing uses."""

    def pin(node: Any) -> Any:
        is_wanted = isinstance(node, ir.Load) and node.place.span in places
        return walk.replace(node, volatile=True) if is_wanted else node

    def loads(function: ir.Function) -> Counter[Span]:
        nodes = walk.descendants(*optimize(function, block).body or ())
        return Counter(n.span for n in nodes if isinstance(n, ir.Load) and n.place.span in places)

    try:
        inlined = _inlined(kernel)
        pinned = tuple(walk.rewrite(each, pin) for each in inlined.body or ())
        return loads(inlined) == loads(with_body(inlined, pinned))
    except CompileError:
        return False


def _inlined(kernel: ir.Function) -> ir.Function:
    return inline_calls(kernel, lambda each: not is_library_math(each))


class _Follower:
    def __init__(self, body: ir.Body) -> None:
        self._body, self._addressed = body, addressed_variables(body)
        declarations = [each for each in walk.statements(body) if isinstance(each, ir.Declare)]
        self._unset = {each.variable for each in declarations if not each.value}
        # Whether a pointer may lead to memory of which a check follows more than the bounds.
        self._may_point_inward = any(
            each.space in PRIVATE_SPACES and (each in self._unset or not is_register(each, set()))
            for each in self._addressed
        )
        self._data = set(self._addressed)  # The locals whose values may depend on data.
        self._sources: dict[ir.Variable, set[ir.Node]] = defaultdict(set)
        self._steering: set[ir.Node] = set()
        self._landings: set[Landing] = set()  # Where jumps that data decides are heading.
        self._is_fixed = True
        self._places: set[Span] = set()

    def follow(self, kernel: ir.Function) -> Course:
        known = -1
        while known != len(self._data):
            known, self._landings = len(self._data), set()
            self._statements(self._body, False)
        # Whether a thread has gone round a barrier or a warp call depends on how it ends.
        if EXIT in self._landings and any(map(joins_threads, walk.statements(self._body))):
            raise _LedByData
        if not self._is_fixed and any(map(self._may_unset, walk.statements(self._body))):
            raise _LedByData
        found: set[ir.Variable] = set()
        pending = list(self._steering)
        while pending:
            for node in walk.descendants(pending.pop()):
                if isinstance(node, ir.Var) and node.variable not in found:
                    found.add(node.variable)
                    pending += self._sources[node.variable]
        steering = frozenset(found.intersection(kernel.parameters))
        return Course(steering, self._is_fixed, frozenset(self._places))

    def _may_unset(self, statement: ir.Stmt) -> bool:
        """Whether it may copy unset bytes of a local or of shared memory to global memory."""
        match statement:
            case ir.Store(_, place, ir.Load(_, _, source) as value):
                is_copy = copies_struct(value) or copies_byte(value)
                root = root_variable(place)
                stays = root is not None and root.space in PRIVATE_SPACES
                return is_copy and not stays and self._is_private(source)
            case ir.Perform(builtin=ir.Builtin(name="memmove")):
                return self._may_point_inward
        return False

    def _is_private(self, place: ir.Place) -> bool:
        root = root_variable(place)
        return root.space in PRIVATE_SPACES if root else self._may_point_inward

    def _is_data(self, *roots: ir.Node) -> bool:
        loads = (node for node in walk.descendants(*roots) if isinstance(node, ir.Load))
        named = (root_variable(load.place) for load in loads)
        return any(not v or v.space is not ir.Space.LOCAL or v in self._data for v in named)

    def _decides(self, test: ir.Node) -> bool:
        """Notes a value that steers, and gives whether it is data."""
        if self._is_data(test):
            return True
        self._steering.add(test)
        return False

    def _statements(self, body: ir.Body, by_data: bool) -> None:
        """`by_data` is whether data decides that they run."""
        for statement in body:
            self._statement(statement, by_data or bool(self._landings))

    def _statement(self, statement: ir.Stmt, by_data: bool) -> None:
        operands = walk.operands(statement)
        for operand in operands:
            self._evaluate(operand, by_data)
        match statement:
            case ir.Declare(_, variable):
                self._assign(variable, operands, False)
            case ir.Store(_, place):
                self._access(place, by_data)
                if root := root_variable(place):
                    self._assign(root, [statement.value, *_indices(place)], by_data)
            case ir.Call(_, result, function) if is_library_math(function):
                self._assign(result, operands, False)
            case ir.Perform():
                self._perform(statement, by_data)
            case ir.If(_, test) | ir.Switch(_, test):
                is_data = self._decides(test)
                for inner in walk.bodies(statement):
                    self._statements(inner, by_data or is_data)
            case ir.Block(_, label, body):
                self._statements(body, by_data)
                self._landings.discard(Landing(label))
            case ir.Loop(_, label, test, body, step):
                self._statements(body, by_data)
                self._landings.discard(Landing(label, continues=True))
                self._statements(step, by_data)
                if by_data or self._landings or self._decides(test):
                    raise _LedByData
            case ir.Break() | ir.Continue() | ir.Return():
                self._landings |= {target_of(statement)} if by_data else set()
            case _:
                raise _LedByData

    def _assign(
        self, variable: ir.Variable | None, sources: list[ir.Expr | ir.Place], by_data: bool
    ) -> None:
        if variable and variable.space is ir.Space.LOCAL:
            self._sources[variable].update(sources)
            if by_data or self._is_data(*sources):
                self._data.add(variable)

    def _perform(self, statement: ir.Perform, by_data: bool) -> None:
        effect, arguments = statement.builtin.effect, statement.arguments
        self._assign(statement.result, [], True)
        if effect is ir.Effect.ATOMIC:
            self._access(ir.Deref(arguments[1].type, statement.span, arguments[0]), by_data)
        elif effect is ir.Effect.STOP:
            self._is_fixed &= not by_data
        else:
            steering = {ir.Effect.WARP: arguments[:1], ir.Effect.MEMORY: arguments}.get(effect, ())
            if by_data or any(map(self._decides, steering)):
                raise _LedByData

    def _evaluate(self, node: ir.Expr | ir.Place, by_data: bool) -> None:
        if isinstance(node, ir.Load):
            self._access(node.place, by_data)
        operands, certain = walk.operands(node), certain_operands(node)
        guarded = operands[len(certain) :]
        is_data = any(map(self._is_checked, walk.descendants(*guarded))) and self._decides(
            certain[0]
        )
        for operand in operands:
            self._evaluate(operand, by_data or (is_data and operand in guarded))

    def _is_checked(self, node: ir.Node) -> bool:
        if isinstance(node, ir.Var):
            is_followed = node.variable in self._unset and is_users(node.variable)
            return is_followed or not is_register(node.variable, self._addressed)
        return isinstance(node, ir.Place)

    def _access(self, place: ir.Place, by_data: bool) -> None:
        indices = list(_indices(place))
        self._steering.update(indices)
        if not self._is_checked(place) or not (by_data or self._is_data(*indices)):
            return
        if self._is_private(place) or ir.is_aggregate(place.type) or inner_elements(place):
            raise _LedByData
        self._is_fixed = False
        self._places.add(place.span)


def _indices(place: ir.Place) -> Iterator[ir.Expr]:
    """And the pointer, if there is one."""
    while isinstance(place, ir.Element | ir.Member):
        if isinstance(place, ir.Element):
            yield place.index
        place = place.base
    if isinstance(place, ir.Deref):
        yield place.pointer
