"""Rewrites of bodies that the ways of running threads share."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from bgc import ir
from bgc.analysis.effects import declared_variable
from bgc.analysis.uniformity import Jump, mentioned_variables, target_of
from bgc.ir import walk
from bgc.lowering.build import expand
from bgc.lowering.threads import build


def unshare(body: ir.Body) -> ir.Body:
    """A copy in which no statement appears twice, so that facts can be kept by statement."""
    return expand(body, lambda statement: [walk.replace(statement)])


def performs(node: ir.Node, *names: str) -> bool:
    return isinstance(node, ir.Perform) and node.builtin.name in names


def holders(body: ir.Body, wanted: Callable[[ir.Stmt], bool]) -> set[ir.Stmt]:
    """The wanted statements, and every statement that has one inside it."""
    found: set[ir.Stmt] = set()
    for statement in reversed(list(walk.statements(body))):
        inside = (each for inner in walk.bodies(statement) for each in inner)
        if wanted(statement) or not found.isdisjoint(inside):
            found.add(statement)
    return found


def escaping_jumps(*body: ir.Stmt) -> list[Jump]:
    """The jumps that leave these statements."""
    inside = list(walk.statements(body))
    labels = {each.label for each in inside if isinstance(each, ir.Loop | ir.Block)}
    return [j for j in inside if isinstance(j, Jump) and target_of(j).label not in labels]


def mentions(body: Iterable[ir.Stmt]) -> Iterator[ir.Variable]:
    """Each use of a variable, not counting its declaration."""
    for statement in walk.statements(body):
        yield from mentioned_variables(statement)


def undeclare(body: Iterable[ir.Stmt], variables: Container[ir.Variable | None]) -> ir.Body:
    """Turns the declarations of `variables` into stores, so that they can be declared elsewhere."""

    def assign(statement: ir.Stmt) -> list[ir.Stmt]:
        variable = declared_variable(statement)
        if variable is None or variable not in variables:
            return [statement]
        if isinstance(statement, ir.Declare):
            initial = statement.value
            return [] if initial is None else [build.store(variable, initial, statement.span)]
        result = ir.Variable("", variable.type)
        return [
            walk.replace(statement, result=result),
            build.store(variable, result, statement.span),
        ]

    return expand(tuple(body), assign)


def index_variables(
    body: ir.Body, arrays: Mapping[ir.Variable, ir.Variable], index: build.Value
) -> ir.Body:
    """Replaces each variable that has an array with that array's element."""

    def change(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if isinstance(node, ir.Var) and node.variable in arrays:
            return walk.replace(build.element(arrays[node.variable], index), span=node.span)
        return node

    return tuple(walk.rewrite(statement, change) for statement in body)


def array_of(variable: ir.Variable, count: int, space: ir.Space = ir.Space.LOCAL) -> ir.Variable:
    type_ = ir.ArrayType(variable.type, count)
    return ir.Variable(variable.name, type_, variable.span, space, variable.align)
