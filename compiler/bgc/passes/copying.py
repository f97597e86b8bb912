"""Copies of code, with their own locals and labels, for inlining and unrolling."""

from __future__ import annotations

import dataclasses
from typing import TypeVar

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir.walk import map_bodies, map_operands, replace

N = TypeVar("N", bound=ir.Node)


class Copier:
    """Makes one copy. With `call`, code from bgc's own headers takes that span."""

    def __init__(self, call: Span | None = None) -> None:
        self._call = call
        self._variables: dict[ir.Variable, ir.Variable] = {}
        self._labels: dict[ir.Label, ir.Label] = {}

    def declare(self, variable: ir.Variable) -> ir.Variable:
        copy = dataclasses.replace(variable, span=self._span(variable.span))
        self._variables[variable] = copy
        return copy

    def body(self, body: ir.Body) -> ir.Body:
        return tuple(map(self._statement, body))

    def _operand(self, node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if type(node) is ir.Var:
            variable = self._variables.get(node.variable, node.variable)
            return ir.Var(node.type, self._span(node.span), variable)
        return self._respan(map_operands(node, self._operand))

    def _statement(self, statement: ir.Stmt) -> ir.Stmt:
        statement = self._respan(map_operands(statement, self._operand))
        match statement:
            case ir.Declare(variable=variable):
                return replace(statement, variable=self.declare(variable))
            case ir.Call() | ir.CallIndirect() | ir.Perform() if statement.result is not None:
                return replace(statement, result=self.declare(statement.result))
            case ir.Loop(label=label) | ir.Block(label=label):
                self._labels[label] = ir.Label(label.name)
                statement = replace(statement, label=self._labels[label])
            case ir.Break(label=label) | ir.Continue(label=label):
                return replace(statement, label=self._labels.get(label, label))
        return map_bodies(statement, self.body)

    def _span(self, span: Span) -> Span:
        return self._call if self._call is not None and span.file.library else span

    def _respan(self, node: N) -> N:
        span = self._span(node.span)
        return node if span is node.span else replace(node, span=span)
