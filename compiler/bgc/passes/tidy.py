"""Makes what the other passes leave read more like the source. It does no more work or less.

A declaration moves down to the store that first gives it a value, and a temporary that only the
next statement reads is written there in place.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from bgc import ir
from bgc.analysis.effects import declared_variable, reads_volatile
from bgc.ir.verify import verified
from bgc.ir.walk import descendants, map_bodies, map_operands, operands, replace
from bgc.passes.building import variable_read, with_body
from bgc.passes.fold import fold

# Keeps lines readable, and expressions shallow however long a chain of temporaries is.
_MAX_MERGED_SIZE = 48


@verified
def tidy(function: ir.Function) -> ir.Function:
    body = _sink_declarations(function.body or (), {})
    mentions = Counter(node.variable for node in descendants(*body) if type(node) is ir.Var)
    return with_body(function, _merge_temporaries(body, mentions))


def _sink_declarations(body: ir.Body, unmentioned: dict[ir.Variable, None]) -> ir.Body:
    """`unmentioned` holds the locals that were declared with no value and not named since."""
    result: list[ir.Stmt | None] = []
    positions: dict[ir.Variable, int] = {}
    for statement in body:
        inputs = operands(statement)
        target = None
        if isinstance(statement, ir.Store) and isinstance(statement.place, ir.Var):
            target, inputs = statement.place.variable, [statement.value]
        for node in descendants(*inputs) if unmentioned else ():
            if type(node) is ir.Var:
                unmentioned.pop(node.variable, None)
        match statement:
            case ir.Declare(_, variable, None):
                unmentioned[variable], positions[variable] = None, len(result)
            case ir.Store(span, _, value, volatile) if target and target in unmentioned:
                del unmentioned[target]
                if target in positions and not volatile:
                    result[positions[target]] = None
                    statement = ir.Declare(span, target, value)
        result.append(map_bodies(statement, lambda inner: _sink_declarations(inner, unmentioned)))
    return tuple(statement for statement in result if statement is not None)


def _merge_temporaries(body: ir.Body, mentions: Counter[ir.Variable]) -> ir.Body:
    result: list[ir.Stmt] = []
    for statement in body:
        statement = map_bodies(statement, lambda inner: _merge_temporaries(inner, mentions))
        while result and (merged := _merge(result[-1], statement, mentions)) is not None:
            result.pop()
            statement = merged
        result.append(statement)
    return tuple(result)


def _merge(first: ir.Stmt, second: ir.Stmt, mentions: Counter[ir.Variable]) -> ir.Stmt | None:
    temporary = declared_variable(first)
    if temporary is None or temporary.name or mentions[temporary] != 1:
        return None
    if not isinstance(first, ir.Declare):
        if isinstance(second, ir.Declare) and variable_read(second.value) is temporary:
            return replace(first, result=second.variable)
        return None
    value = first.value
    if value is None or isinstance(second, ir.Loop) or reads_volatile(value):
        return None
    if sum(1 for _ in descendants(value, *operands(second))) > _MAX_MERGED_SIZE:
        return None

    def substitute(node: Any) -> Any:
        if variable_read(node) is temporary:
            return value
        changed = map_operands(node, substitute)
        return node if changed is node else fold(changed)

    merged = map_operands(second, substitute)
    return None if merged is second else merged
