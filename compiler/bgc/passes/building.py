"""Shorthands for the nodes that passes build most."""

from __future__ import annotations

import dataclasses

from bgc import ir
from bgc.analysis.effects import call_graph
from bgc.diagnostics import NOWHERE, Span
from bgc.ir.walk import descendants


def with_body(function: ir.Function, body: ir.Body) -> ir.Function:
    return dataclasses.replace(function, body=body)


def read(variable: ir.Variable, span: Span) -> ir.Load:
    return ir.Load(variable.type, span, ir.Var(variable.type, span, variable))


def unsigned(size: int) -> ir.IntType:
    """The type of so many bytes."""
    return ir.IntType(8 * size, False)


def zero(type_: ir.Type, span: Span = NOWHERE) -> ir.Const:
    return ir.Const(type_, span, 0.0 if isinstance(type_, ir.FloatType) else 0)


def assign(variable: ir.Variable, value: ir.Expr, span: Span) -> ir.Store:
    return ir.Store(span, ir.Var(variable.type, span, variable), value)


def variable_read(node: ir.Expr | ir.Place | None) -> ir.Variable | None:
    """The variable, if `node` is a plain read of one."""
    if type(node) is ir.Load and type(node.place) is ir.Var and not node.volatile:
        return node.place.variable
    return None


def reads_memory(value: ir.Node) -> bool:
    """A read may be out of bounds, and is kept so that it is reported."""
    loads = (node for node in descendants(value) if isinstance(node, ir.Load))
    return any(variable_read(load) is None for load in loads)


def size(body: ir.Body) -> int:
    """The number of nodes, which is the unit of every limit on code size."""
    return sum(1 for _ in descendants(*body))


def size_with_callees(*functions: ir.Function) -> int:
    return sum(size(each.body or ()) for each in call_graph(*functions))
