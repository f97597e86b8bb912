"""Carries constants, copies and addresses forward to their uses, folding as it goes.

Forwarding `&x` to where it is dereferenced is what makes references and `this` vanish after
inlining. Branches that a constant decides, and statements that nothing reaches, are removed.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    declared_variable,
    is_register,
)
from bgc.analysis.journal import Journal
from bgc.analysis.places import root_variable
from bgc.ir.verify import verified
from bgc.ir.walk import bodies, descendants, map_operands, replace
from bgc.passes.building import read, variable_read, with_body
from bgc.passes.fold import fold


@dataclass(eq=False, slots=True)
class _Definition:
    """One assignment. `value` may stand for the variable while its `inputs` are current."""

    value: ir.Expr | None = None
    inputs: tuple[tuple[ir.Variable, _Definition | None], ...] = ()


_Changes = dict[ir.Variable, _Definition]


@verified
def propagate(function: ir.Function) -> ir.Function:
    body = function.body or ()
    return with_body(function, _Propagator(body).scope(body)[0])


def _points_into_variable(pointer: ir.Expr) -> bool:
    while isinstance(pointer, ir.Offset | ir.Convert) and isinstance(pointer.type, ir.PointerType):
        pointer = pointer.pointer if isinstance(pointer, ir.Offset) else pointer.operand
    return isinstance(pointer, ir.Address) and root_variable(pointer.place) is not None


def _same_constant(first: ir.Expr | None, second: ir.Expr | None) -> bool:
    if not isinstance(first, ir.Const) or not isinstance(second, ir.Const):
        return False
    return repr(first.value) == repr(second.value)  # 0.0 is not -0.0.


class _Propagator:
    def __init__(self, body: ir.Body) -> None:
        self.addressed = addressed_variables(body)
        self.assigned = assigned_variables(body)
        self.definitions: Journal[ir.Variable, _Definition] = Journal()
        self.broken: set[ir.Label] = set()

    def operand(self, node: Any) -> Any:
        kind = type(node)
        if kind is ir.Const or kind is ir.Var:
            return node
        if (variable := variable_read(node)) is not None and variable.space is ir.Space.LOCAL:
            current = self.definitions.current
            known = current.get(variable)
            if known is None or known.value is None:
                return node
            if all(current.get(name) is definition for name, definition in known.inputs):
                return replace(known.value, span=node.span)
            return node
        return fold(map_operands(node, self.operand))

    def forget(self, variables: Iterable[ir.Variable]) -> None:
        for variable in variables:
            if is_register(variable, self.addressed):
                self.definitions.set(variable, _Definition())

    def scope(self, body: ir.Body) -> tuple[ir.Body, _Changes | None]:
        """The new body, and what it changes unless its end is never reached. Keeps no change."""
        mark = self.definitions.mark()
        result: list[ir.Stmt] = []
        reaches_end = self.sequence(body, result)
        changes = self.definitions.undo(mark)
        for statement in result:
            if (variable := declared_variable(statement)) is not None:
                changes.pop(variable, None)
        return tuple(result), changes if reaches_end else None

    def sequence(self, body: ir.Body, result: list[ir.Stmt]) -> bool:
        """Appends to `result`, and says whether control gets to the end."""
        return all(self.statement(statement, result) for statement in body)

    def statement(self, statement: ir.Stmt, result: list[ir.Stmt]) -> bool:
        if isinstance(statement, ir.Loop):
            return self.loop(statement, result)
        match statement := map_operands(statement, self.operand):
            case ir.Store(place=ir.Var(variable=variable)) if is_register(variable, self.addressed):
                if variable_read(statement.value) is variable:
                    return True
                statement = replace(statement, value=self.define(variable, statement.value, result))
            case ir.Declare(_, variable, value) if value and is_register(variable, self.addressed):
                statement = replace(statement, value=self.define(variable, value, result))
            case ir.If() | ir.Switch():
                return self.branch(statement, result)
            case ir.Block():
                return self.block(statement, result)
            case ir.Break(label=label):
                self.broken.add(label)
            case _ if (declared := declared_variable(statement)) is not None:
                self.definitions.set(declared, _Definition())
        result.append(statement)
        if isinstance(statement, ir.Perform):
            return statement.builtin.effect is not ir.Effect.STOP
        return not isinstance(statement, ir.Break | ir.Continue | ir.Return)

    def define(self, variable: ir.Variable, value: ir.Expr, result: list[ir.Stmt]) -> ir.Expr:
        definition = _Definition()
        if (source := variable_read(value)) is not None:
            # A name from the source is not given up for a temporary.
            forward = is_register(source, self.addressed) and bool(source.name or not variable.name)
        elif forward := _points_into_variable(value):
            value = self.pin_indices(value, result)
        if forward or isinstance(value, ir.Const | ir.FunctionAddress):
            named = (node.variable for node in descendants(value) if type(node) is ir.Var)
            inputs = tuple((each, self.definitions.current.get(each)) for each in named)
            definition = _Definition(value, inputs)
        self.definitions.set(variable, definition)
        return value

    def pin_indices(self, node: Any, result: list[ir.Stmt]) -> Any:
        """An address whose indices are worked out here, so that it means the same later."""
        if not isinstance(node.type, ir.IntType) or isinstance(node, ir.Place):
            return map_operands(node, lambda inner: self.pin_indices(inner, result))
        source = variable_read(node)
        if source and is_register(source, self.addressed) and source not in self.assigned:
            return node
        if isinstance(node, ir.Const):
            return node
        index = ir.Variable("", node.type, node.span)
        result.append(ir.Declare(node.span, index, node))
        self.definitions.set(index, _Definition())
        return read(index, node.span)

    def branch(self, statement: ir.If | ir.Switch, result: list[ir.Stmt]) -> bool:
        match statement:
            case ir.If(condition=ir.Const(value=value)):
                return self.sequence(statement.then if value else statement.otherwise, result)
            case ir.Switch(_, ir.Const(value=value), cases, options, default):
                chosen = (body for case, body in zip(cases, options, strict=True) if value in case)
                return self.sequence(next(chosen, default), result)
        new_bodies, ends = zip(*map(self.scope, bodies(statement)), strict=True)
        if isinstance(statement, ir.If):
            result.append(replace(statement, then=new_bodies[0], otherwise=new_bodies[1]))
        else:
            result.append(replace(statement, bodies=new_bodies[:-1], default=new_bodies[-1]))
        return self.join([changes for changes in ends if changes is not None])

    def join(self, paths: list[_Changes]) -> bool:
        if len(paths) == 1:
            self.definitions.update(paths[0])
            return True
        for variable in {variable: None for changes in paths for variable in changes}:
            before = self.definitions.current.get(variable, _Definition())
            first, *others = (changes.get(variable, before).value for changes in paths)
            agreed = all(_same_constant(first, other) for other in others)
            self.definitions.set(variable, _Definition(first if agreed else None))
        return bool(paths)

    def block(self, block: ir.Block, result: list[ir.Stmt]) -> bool:
        mark = self.definitions.mark()
        inner: list[ir.Stmt] = []
        reaches_end = self.sequence(block.body, inner)
        if block.label not in self.broken:
            result += inner
            return reaches_end
        self.definitions.undo(mark)
        self.forget(assigned_variables(block.body))
        result.append(replace(block, body=tuple(inner)))
        return True

    def loop(self, loop: ir.Loop, result: list[ir.Stmt]) -> bool:
        first_test = self.operand(loop.condition)
        if isinstance(first_test, ir.Const) and not first_test.value:
            return True
        self.forget(assigned_variables((loop,)))
        condition = self.operand(loop.condition)
        body, step = self.scope(loop.body)[0], self.scope(loop.step)[0]
        result.append(replace(loop, condition=condition, body=body, step=step))
        return not isinstance(condition, ir.Const) or loop.label in self.broken
