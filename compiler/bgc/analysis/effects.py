"""What statements and functions may read, write and do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeGuard

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.ir.walk import descendants, operands, statements


def callees(body: ir.Body | None) -> list[ir.Function]:
    """The target of each call by name, repeats included."""
    return [each.function for each in statements(body or ()) if isinstance(each, ir.Call)]


def call_graph(*roots: ir.Function) -> dict[ir.Function, list[ir.Function]]:
    """The callees of all that the roots call. Recursion aside, callees come before callers."""
    graph: dict[ir.Function, list[ir.Function]] = {}
    seen: set[ir.Function] = set()
    path: list[tuple[ir.Function | None, list[ir.Function], Iterator[ir.Function]]] = [
        (None, [], iter(roots))
    ]
    while path:
        caller, targets, pending = path[-1]
        if (callee := next((each for each in pending if each not in seen), None)) is not None:
            seen.add(callee)
            inner = callees(callee.body)
            path.append((callee, inner, iter(inner)))
        else:
            path.pop()
            if caller is not None:
                graph[caller] = targets
    return graph


def calls_only_by_name(root: ir.Function) -> bool:
    code = statements(each for function in call_graph(root) for each in function.body or ())
    return not any(isinstance(each, ir.CallIndirect) for each in code)


def recursive_functions(*roots: ir.Function) -> set[ir.Function]:
    """Those of the roots and their callees that may call themselves, at any remove."""
    # Kosaraju's algorithm; the graph is already in the order that its first search gives.
    graph = call_graph(*roots)
    callers: dict[ir.Function, list[ir.Function]] = {function: [] for function in graph}
    for function, targets in graph.items():
        for target in targets:
            callers[target].append(function)
    found: set[ir.Function] = set()
    unplaced = dict.fromkeys(graph)
    while unplaced:
        component = [unplaced.popitem()[0]]
        for member in component:
            for caller in callers[member]:
                if caller in unplaced:
                    del unplaced[caller]
                    component.append(caller)
        if len(component) > 1 or component[0] in graph[component[0]]:
            found.update(component)
    return found


def only_computes(function: ir.Function) -> bool:
    """Whether it takes and gives only numbers, and touches nothing outside itself."""
    types = (function.result, *(each.type for each in function.parameters))
    if not all(isinstance(each, ir.BoolType | ir.IntType | ir.FloatType) for each in types):
        return False
    code = (statement for each in call_graph(function) for statement in each.body or ())
    return all(map(_is_contained, descendants(*code)))


def is_library_math(function: ir.Function) -> bool:
    return function.span.file.library and only_computes(function)


def _is_contained(node: ir.Node) -> bool:
    match node:
        case ir.Var():
            return node.variable.space in (ir.Space.LOCAL, ir.Space.LITERAL)
        case ir.Intrinsic():
            return bool(node.arguments)
        case ir.Convert(type=ir.PointerType()):
            return isinstance(node.operand.type, ir.PointerType)
        case ir.Load() | ir.Store():
            return not node.volatile
    return not isinstance(node, ir.Perform | ir.Launch | ir.CallIndirect | ir.FunctionAddress)


def has_effect(node: object, *effects: ir.Effect) -> TypeGuard[ir.Perform]:
    return isinstance(node, ir.Perform) and node.builtin.effect in effects


def joins_threads(statement: ir.Stmt) -> bool:
    return has_effect(statement, ir.Effect.BARRIER, ir.Effect.WARP)


def declared_variable(statement: ir.Stmt) -> ir.Variable | None:
    if isinstance(statement, ir.Declare):
        return statement.variable
    if isinstance(statement, ir.Call | ir.CallIndirect | ir.Perform):
        return statement.result
    return None


def assigned_variables(body: ir.Body) -> set[ir.Variable]:
    """The variables that are stored to by name, whole or in part."""
    roots = (root_variable(each.place) for each in statements(body) if type(each) is ir.Store)
    return {root for root in roots if root is not None}


def addressed_variables(body: ir.Body) -> set[ir.Variable]:
    """The variables whose address is taken, so that a store through any pointer may change them."""
    roots = (root_variable(each.place) for each in descendants(*body) if type(each) is ir.Address)
    return {root for root in roots if root is not None}


def is_register(variable: ir.Variable, addressed: set[ir.Variable]) -> bool:
    """Whether a variable is a scalar that only its own name can read or change."""
    return (
        variable.space is ir.Space.LOCAL
        and variable not in addressed
        and not ir.is_aggregate(variable.type)
    )


def reads_only_registers(value: ir.Expr, addressed: set[ir.Variable]) -> bool:
    """Whether it keeps its value for as long as no variable in it is assigned by name."""
    loads = (node for node in descendants(value) if type(node) is ir.Load)
    return all(
        type(each.place) is ir.Var
        and not each.volatile
        and is_register(each.place.variable, addressed)
        for each in loads
    )


def reads_volatile(*roots: ir.Expr | ir.Place) -> bool:
    return any(type(node) is ir.Load and node.volatile for node in descendants(*roots))


def written_variable(statement: ir.Stmt) -> ir.Variable | None:
    if isinstance(statement, ir.Store):
        return root_variable(statement.place)
    return declared_variable(statement)


def own_nodes(statement: ir.Stmt) -> Iterator[ir.Node]:
    """The expressions and places of a statement, leaving out those of the bodies inside it."""
    return descendants(*operands(statement))


def mentioned_variables(statement: ir.Stmt) -> list[ir.Variable]:
    return [node.variable for node in own_nodes(statement) if isinstance(node, ir.Var)]


def mentions(body: Iterable[ir.Stmt]) -> Iterator[ir.Variable]:
    """Each use of a variable, not counting its declaration."""
    for statement in statements(body):
        yield from mentioned_variables(statement)


def certain_loads(value: ir.Expr | ir.Place) -> Iterator[ir.Load]:
    """The reads that happen whenever the value, or the place's address, is worked out."""
    if isinstance(value, ir.Load):
        yield value
    for operand in certain_operands(value):
        yield from certain_loads(operand)


def certain_operands(value: ir.Expr | ir.Place) -> Sequence[ir.Expr | ir.Place]:
    """All of them, or of a choice only its test."""
    is_choice = isinstance(value, ir.Select) or (
        isinstance(value, ir.Binary) and value.op in ("&&", "||")
    )
    return operands(value)[: 1 if is_choice else None]
