"""Rewrites of bodies and functions that the lowering's passes share."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables, declared_variable
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.arguments import round_up


def expand(body: ir.Body, change: Callable[[ir.Stmt], Iterable[ir.Stmt]]) -> ir.Body:
    """Replaces each statement, innermost first, by the statements that `change` gives."""
    return tuple(
        new
        for statement in body
        for new in change(walk.map_bodies(statement, lambda inner: expand(inner, change)))
    )


def map_functions(kernel: ir.Function, change: Callable[[ir.Function], ir.Function]) -> ir.Function:
    """Changes the kernel and all that it calls, callees first. There must be no recursion."""
    done: dict[ir.Function, ir.Function] = {}

    def retarget(statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Call):
            return [walk.replace(statement, function=visit(statement.function))]
        return [statement]

    def visit(function: ir.Function) -> ir.Function:
        if function not in done:
            done[function] = change(replace(function, body=expand(function.body or (), retarget)))
        return done[function]

    return visit(kernel)


def rewrite_functions(kernel: ir.Function, change: Callable[[Any], Any]) -> ir.Function:
    """Changes each expression and place, children first, in the kernel and all that it calls."""

    def rewrite(function: ir.Function) -> ir.Function:
        return replace(function, body=tuple(walk.rewrite(s, change) for s in function.body or ()))

    return map_functions(kernel, rewrite)


def replace_elements(
    body: ir.Body, change: Callable[[ir.Element, ir.Expr], ir.Element | None]
) -> ir.Body:
    """`change` takes each element as it was, of which facts are known, and its index as it is."""

    def operand(node: Any) -> Any:
        changed = walk.map_operands(node, operand)
        return (isinstance(node, ir.Element) and change(node, changed.index)) or changed

    def statements(inner: ir.Body) -> ir.Body:
        return tuple(walk.map_bodies(walk.map_operands(s, operand), statements) for s in inner)

    return statements(body)


def rename(body: ir.Body, variables: Mapping[ir.Variable, ir.Variable]) -> ir.Body:
    """Replaces each use of a variable. Declarations stay as they are."""

    def change(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if isinstance(node, ir.Var) and node.variable in variables:
            return build.var(variables[node.variable], node.span)
        return node

    return tuple(walk.rewrite(statement, change) for statement in body)


def unshare(body: ir.Body) -> ir.Body:
    """A copy in which no statement appears twice, so that facts can be kept by statement."""
    return expand(body, lambda statement: [walk.replace(statement)])


def performs(node: ir.Node, *names: str) -> bool:
    return isinstance(node, ir.Perform) and node.builtin.name in names


def spelling(operand: ir.Expr | ir.Place) -> tuple[object, ...]:
    """The same for two that are written alike, wherever they stand."""
    details = ("type", "op", "value", "variable", "builtin")
    nodes = walk.descendants(operand)
    return tuple((type(node), *(getattr(node, name, None) for name in details)) for node in nodes)


def holders(body: ir.Body, wanted: Callable[[ir.Stmt], bool]) -> set[ir.Stmt]:
    """The wanted statements, and every statement that has one inside it."""
    found: set[ir.Stmt] = set()
    for statement in reversed(list(walk.statements(body))):
        inside = (each for inner in walk.bodies(statement) for each in inner)
        if wanted(statement) or not found.isdisjoint(inside):
            found.add(statement)
    return found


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
            place = walk.replace(build.element(arrays[node.variable], index), span=node.span)
            if isinstance(place.type, ir.StructType) and place.type != node.type:
                return ir.Member(node.type, node.span, place, place.type.fields[0])
            return place
        return node

    return tuple(walk.rewrite(statement, change) for statement in body)


def array_of(variable: ir.Variable, count: int, space: ir.Space = ir.Space.LOCAL) -> ir.Variable:
    """Each copy is padded to the alignment that the variable asks for."""
    element, align = variable.type, variable.align
    if align and element.size % align:
        name, fields = f"{element} padded to {align}", (ir.StructField("value", element, 0),)
        element = ir.StructType(name, fields, round_up(element.size, align), align)
    return ir.Variable(variable.name, ir.ArrayType(element, count), variable.span, space, align)


def fix_coordinates(body: ir.Body, values: Mapping[str, ir.Expr]) -> ir.Body:
    """Puts a value in place of each builtin, such as `block_idx_x`, that has one."""

    def change(node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        return values.get(node.builtin.name, node) if isinstance(node, ir.Intrinsic) else node

    return tuple(walk.rewrite(statement, change) for statement in body)


def own_parameters(kernel: ir.Function) -> ir.Function:
    """Copies those that a thread may change, since an invocation may run more than one thread."""
    body = kernel.body or ()
    return copy_parameters(kernel, assigned_variables(body) | addressed_variables(body))


def copy_parameters(kernel: ir.Function, wanted: Container[ir.Variable]) -> ir.Function:
    """Puts a local in place of each of these."""
    body = kernel.body or ()
    copies = {each: replace(each) for each in kernel.parameters if each in wanted}
    declarations = (build.declare(copy, each, each.span) for each, copy in copies.items())
    return replace(kernel, body=(*declarations, *rename(body, copies)))
