"""Expanding parameter packs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import typenames
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Pack, Scope
from bgc.frontend.syntax import tree

Pattern = tree.TypeExpr | tree.Expr


@lru_cache(maxsize=1024)
def mentioned(pattern: Pattern, into_expansions: bool = True) -> tuple[str, ...]:
    """The first identifier of every name in a piece of syntax, and the key of every `auto`."""
    return tuple(_mentioned(pattern, into_expansions))


def _mentioned(node: Any, into_expansions: bool) -> Iterator[str]:
    if isinstance(node, list):
        for item in node:
            yield from _mentioned(item, into_expansions)
    elif isinstance(node, tree.BuiltinType):
        if key := typenames.auto_key(node):
            yield key
    elif isinstance(node, tree.SizeOfPack):
        if into_expansions:
            yield node.name
    elif isinstance(node, tree.Lambda):
        yield from node.body.identifiers
    elif is_dataclass(node) and type(node).__module__ == tree.__name__:
        if isinstance(node, tree.Name):
            yield node.parts[0].identifier
        if into_expansions or not isinstance(node, tree.PackExpansion | tree.Fold):
            for field in fields(node):
                yield from _mentioned(getattr(node, field.name), into_expansions)


def find(cx: Context, identifier: str) -> Pack | None:
    found = next((s.names[identifier] for s in cx.scope.outward() if identifier in s.names), None)
    return found if isinstance(found, Pack) else None


def within(cx: Context, pattern: Pattern) -> dict[str, Pack]:
    found = {name: find(cx, name) for name in mentioned(pattern, into_expansions=False)}
    return {name: pack for name, pack in found.items() if pack is not None}


def each(cx: Context, pattern: Pattern) -> list[Context]:
    """One context for each element, in which the pattern's packs name that element."""
    found = within(cx, pattern)
    lengths = {len(pack.elements) for pack in found.values()}
    if len(lengths) != 1:
        message = "'...' must expand one or more parameter packs of the same length"
        raise error(codes.TEMPLATE_ARGUMENT, pattern.span, message)
    return [
        cx.within(Scope(cx.scope, names={name: p.elements[index] for name, p in found.items()}))
        for index in range(lengths.pop())
    ]


def expand(cx: Context, items: Iterable[Pattern]) -> list[tuple[Context, Any]]:
    """A list of arguments with its expansions spelt out."""
    result: list[tuple[Context, Any]] = []
    for item in items:
        if isinstance(item, tree.PackExpansion):
            result += [(inner, item.pattern) for inner in each(cx, item.pattern)]
        else:
            result.append((cx, item))
    return result
