"""Copies of a correct kernel, each with one bug planted in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.analysis.places import root_variable
from bgc.api.build import Build
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.recursion import deep_recursion
from bgc.testing._candidate import Candidate
from bgc.testing._source import own_functions

_ORDERINGS = ("<", "<=", ">", ">=")


class _Bug(NamedTuple):
    name: str
    plant: Callable[[], None]


@dataclass(frozen=True)
class _BuildWithBug(Build):
    kernel: str
    bug: int

    def compile(self, *kernels: str) -> ir.Module:
        return self._code

    @cached_property
    def _code(self) -> ir.Module:
        """Past the cache, since it is changed in place."""
        code = self._compile((self.kernel,) if "<" in self.kernel else ())
        kernel = next(each for each in code.kernels if each.name == self.kernel)
        with deep_recursion():
            list(_bugs(kernel))[self.bug].plant()
        return code


def variants_of(correct: Candidate, kernel: ir.Function) -> dict[str, Candidate]:
    """By a name such as `barrier removed (line 9)`. Some of them may do no harm."""
    recipe = {each.name: getattr(correct.build, each.name) for each in fields(Build)}
    variants: dict[str, Candidate] = {}
    for index, bug in enumerate(_bugs(kernel)):
        name = bug.name
        while name in variants:  # Two on one line.
            name += "'"
        build = _BuildWithBug(**recipe, kernel=correct.name, bug=index)
        variants[name] = Candidate(build, correct.name)
    return variants


def _bugs(kernel: ir.Function) -> Iterator[_Bug]:
    for function in own_functions(kernel):
        for node in walk.descendants(*function.body or ()):
            for kind, replacement in _changes(node):
                swap = partial(_swap, function, node, replacement)
                yield _Bug(f"{kind} (line {node.span.line})", swap)
    yield _Bug("one thread per block", partial(_keep_first_thread, kernel))


def _changes(node: ir.Node) -> Iterator[tuple[str, ir.Node]]:
    nothing = ir.Block(node.span, ir.Label(), ())
    match node:
        case ir.Perform(builtin=ir.Builtin(name="barrier" | "warp_sync")):
            yield "barrier removed", nothing
        case ir.Call() if _is_barrier(node.function):
            yield "barrier removed", nothing
        case ir.Store() if _zeroes_shared_memory(node):
            yield "shared memory not zeroed", nothing
        case ir.If() | ir.Select() if _is_guard(node.condition):
            passes = ir.Const(ir.BOOL, node.span, int(not _turns_away(node)))
            yield "guard removed", walk.replace(node, condition=passes)


def _is_barrier(function: ir.Function) -> bool:
    """Such as a cooperative group's `sync`."""
    if not function.span.file.library or function.result != ir.VOID:
        return False
    return any(
        has_effect(statement, ir.Effect.BARRIER)
        for each in walk.reachable_functions(function)
        for statement in walk.statements(each.body or ())
    )


def _zeroes_shared_memory(store: ir.Store) -> bool:
    if not _is_zero(store.value):
        return False
    return any(
        isinstance(node, ir.Place)
        and (root := root_variable(node))
        and root.space in ir.SHARED_SPACES
        for node in walk.descendants(store.place)
    )


def _is_zero(value: ir.Expr) -> bool:
    while isinstance(value, ir.Convert):
        value = value.operand
    return isinstance(value, ir.Const) and value.value == 0


def _is_guard(condition: ir.Expr) -> bool:
    """It orders two integers, as `i < n` does."""
    return any(
        isinstance(node, ir.Binary)
        and node.op in _ORDERINGS
        and isinstance(node.left.type, ir.IntType)
        for node in walk.descendants(condition)
    )


def _turns_away(guard: ir.If | ir.Select) -> bool:
    """Whether it is true for the threads that must keep out, as `if (i >= n) return;` is."""
    if isinstance(guard, ir.Select):
        return isinstance(guard.then, ir.Const)
    leaves = ir.Return | ir.Break | ir.Continue
    return len(guard.then) == 1 and isinstance(guard.then[0], leaves)


def _swap(function: ir.Function, old: ir.Node, new: ir.Node) -> None:
    def in_expression(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if node is old and isinstance(new, ir.Expr):
            return new
        return walk.map_operands(node, in_expression)

    def in_statement(statement: ir.Stmt) -> ir.Stmt:
        if statement is old and isinstance(new, ir.Stmt):
            return new
        return walk.map_bodies(walk.map_operands(statement, in_expression), in_body)

    def in_body(body: ir.Body) -> ir.Body:
        return tuple(map(in_statement, body))

    function.body = in_body(function.body or ())


def _keep_first_thread(kernel: ir.Function) -> None:
    span = kernel.span
    exits = (ir.If(span, _is_not_first(axis, span), (ir.Return(span),)) for axis in "xyz")
    kernel.body = (*exits, *(kernel.body or ()))


def _is_not_first(axis: str, span: Span) -> ir.Expr:
    index = ir.Intrinsic(ir.U32, span, ir.BUILTINS[f"thread_idx_{axis}"], ())
    return ir.Binary(ir.BOOL, span, "!=", index, ir.Const(ir.U32, span, 0))
