"""Traversal and rewriting that work on every kind of node."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import Any, TypeVar, get_args

from bgc.ir import nodes
from bgc.ir.nodes import Body, Call, Expr, Function, FunctionAddress, Node, Place, Stmt

N = TypeVar("N", bound=Node)
T = TypeVar("T")

_FIELDS = {kind: tuple(f.name for f in fields(kind)) for kind in get_args(Node)}


def _fields_typed(*annotations: str) -> dict[type, tuple[str, ...]]:
    return {kind: tuple(f.name for f in fields(kind) if f.type in annotations) for kind in _FIELDS}


_OPERAND_TYPES = ("Expr", "Expr | None", "Place", "tuple[Expr, ...]")
_OPERANDS = _fields_typed(*_OPERAND_TYPES)
_BODIES = _fields_typed("Body")
# Each gives a node, None, or tuples of those. Half of all the time in passes goes through these.
_CHILDREN = {
    kind: attrgetter(*names) if names else None
    for kind, names in _fields_typed(*_OPERAND_TYPES, "Body", "tuple[Body, ...]").items()
}


def replace(node: N, **changes: Any) -> N:
    """A copy of `node` with some fields changed."""
    kind: Any = type(node)
    copy: N = kind(*[changes[n] if n in changes else getattr(node, n) for n in _FIELDS[kind]])
    return copy


def operands(node: Node) -> list[Expr | Place]:
    """The expressions and places directly inside a node."""
    found: list[Expr | Place] = []
    for name in _OPERANDS[type(node)]:
        value = getattr(node, name)
        if type(value) is tuple:
            found += value
        elif value is not None:
            found.append(value)
    return found


def bodies(statement: Node) -> list[Body]:
    """The bodies directly inside a statement."""
    if isinstance(statement, nodes.Switch):
        return [*statement.bodies, statement.default]
    return [getattr(statement, name) for name in _BODIES[type(statement)]]


def statements(body: Iterable[Stmt]) -> Iterator[Stmt]:
    """Every statement at any depth, in source order."""
    pending = list(body)[::-1]
    while pending:
        statement = pending.pop()
        yield statement
        if _BODIES[type(statement)]:
            for inner in reversed(bodies(statement)):
                pending += reversed(inner)


def descendants(*roots: Node) -> Iterator[Node]:
    """The roots and every node under them, parents first."""
    pending: list[Any] = [roots]
    while pending:
        node = pending.pop()
        if type(node) is tuple:
            pending += node[::-1]
        elif node is not None:
            yield node
            if (children := _CHILDREN[type(node)]) is not None:
                pending.append(children(node))


def map_operands(node: N, change: Callable[[Any], Expr | Place]) -> N:
    """`node` with `change` applied to each direct operand; `node` itself if none changed."""
    changes: dict[str, Any] = {}
    for name in _OPERANDS[type(node)]:
        old = getattr(node, name)
        if old is not None:
            new = tuple(map(change, old)) if type(old) is tuple else change(old)
            if new != old:
                changes[name] = new
    return replace(node, **changes) if changes else node


def map_bodies(statement: N, change: Callable[[Body], Body]) -> N:
    """`statement` with `change` applied to each body directly inside it."""
    changes: dict[str, Any] = {}
    if isinstance(statement, nodes.Switch):
        changes["bodies"] = tuple(map(change, statement.bodies))
    for name in _BODIES[type(statement)]:
        changes[name] = change(getattr(statement, name))
    return replace(statement, **changes) if changes else statement


def rewrite(node: Any, change: Callable[[Any], Expr | Place]) -> Any:
    """Applies `change` to every expression and place in or under `node`, children first."""

    def visit(inner: Expr | Place) -> Expr | Place:
        return change(map_operands(inner, visit))

    def visit_body(body: Body) -> Body:
        return tuple(map_bodies(map_operands(each, visit), visit_body) for each in body)

    return visit_body((node,))[0] if isinstance(node, Stmt) else visit(node)


def reached(roots: Iterable[T], uses: Callable[[T], Iterable[T]]) -> list[T]:
    """The roots and all that they use, at any remove."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for item in found:
        found += (new := [used for used in dict.fromkeys(uses(item)) if used not in seen])
        seen.update(new)
    return found


def reachable_functions(*roots: Function) -> list[Function]:
    """The roots and all that they call, launch or take the address of."""

    def named(function: Function) -> Iterator[Function]:
        inside = descendants(*(function.body or ()))
        return (node.function for node in inside if isinstance(node, Call | FunctionAddress))

    return reached(roots, named)
