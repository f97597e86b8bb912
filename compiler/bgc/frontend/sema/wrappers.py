"""Substitutes the library's one-line functions at their calls.

So `sqrtf(x)` is an expression, and `atomicAdd` or `v[i]` stands on the user's own line.
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from bgc import ir
from bgc.diagnostics import Span
from bgc.frontend.sema import bodies, exceptions, values
from bgc.frontend.sema.context import Context
from bgc.ir import walk

_MAX_STATEMENTS = 3
_MAX_SOURCE_LENGTH = 300


def is_wrapper(cx: Context, callee: ir.Function, span: Span) -> bool:
    if (instance := cx.unit.instances.get(callee)) is None:
        return False
    definition = instance.function.definition
    if cx.builder.unevaluated or not instance.function.library or definition is None:
        return False
    if len(definition.body.span.text) > _MAX_SOURCE_LENGTH:
        return False
    bodies.build(cx.unit, callee, span)
    body = callee.body
    if body is None or len(body) > _MAX_STATEMENTS or instance.side_errors or instance.failed:
        return False
    straight = body[:-1] if body and isinstance(body[-1], ir.Return) else body
    if not all(isinstance(statement, ir.Perform | ir.Call) for statement in straight):
        return False
    # Each use of a variable must be a plain read.
    uses = Counter(type(node) for node in walk.descendants(*body) if _local(node) or _reads(node))
    return uses[ir.Var] == uses[ir.Load]


def _local(node: ir.Node) -> ir.Variable | None:
    is_local = isinstance(node, ir.Var) and node.variable.space is ir.Space.LOCAL
    return node.variable if isinstance(node, ir.Var) and is_local else None


def _reads(node: ir.Node) -> ir.Variable | None:
    return _local(node.place) if isinstance(node, ir.Load) else None


def substitute(
    cx: Context, callee: ir.Function, operands: list[ir.Expr], span: Span
) -> ir.Expr | None:
    """Emits the callee's effects, and gives its result."""
    assert callee.body is not None
    uses = Counter(map(_reads, walk.descendants(*callee.body)))
    after_effects = set(map(_reads, walk.descendants(*callee.body[1:])))
    given: dict[ir.Variable, ir.Expr] = {}
    for parameter, operand in zip(callee.parameters, operands, strict=True):
        repeated = uses[parameter] > 1 and _reads(operand) is None
        given[parameter] = (
            cx.builder.spill(operand) if repeated or parameter in after_effects else operand
        )

    def copy(node: Any) -> Any:
        if (variable := _reads(node)) is not None:
            return given[variable]
        node = walk.replace(walk.map_operands(node, copy), span=span)
        if isinstance(node, ir.Deref):
            return values.deref(node.pointer, span)
        return values.convert(node.operand, node.type) if isinstance(node, ir.Convert) else node

    for original in callee.body:
        statement = copy(original)
        if isinstance(statement, ir.Return):
            return statement.value
        if statement.result is not None:
            fresh = cx.builder.result(statement.result.type, span)
            assert fresh is not None
            given[statement.result] = values.read(fresh, span)
            statement = walk.replace(statement, result=fresh)
        cx.builder.emit(statement)
        if isinstance(statement, ir.Call):
            exceptions.propagate(cx, span)
    return None
