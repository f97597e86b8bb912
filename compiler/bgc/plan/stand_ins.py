"""Wraps a device function in a kernel of one thread, with stand-ins for the launch around it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NoReturn

from bgc import ir
from bgc.analysis.effects import joins_threads
from bgc.diagnostics import KernelError, Span
from bgc.diagnostics.codes import runtime as codes
from bgc.ir import Dim3, walk
from bgc.ir.limits import WARP_SIZE
from bgc.passes.building import read

_VARIABLES = {
    "thread_idx": "threadIdx",
    "block_idx": "blockIdx",
    "block_dim": "blockDim",
    "grid_dim": "gridDim",
}
_FULL_MASK = 0xFFFFFFFF


def as_kernel(function: ir.Function, indices: Mapping[str, Dim3], uniform: bool) -> ir.Function:
    """Its last parameter, if the function has a result, points to where that goes.

    `indices` has `threadIdx` and the like by name. With `uniform`, every other thread is taken to
    hold the same values as this one.
    """
    span = function.span
    parameters = [replace(parameter) for parameter in function.parameters]
    result = None if function.result == ir.VOID else ir.Variable("result", function.result)
    callee = _StandIns(indices, uniform).apply(function)
    body: list[ir.Stmt] = [ir.Call(span, result, callee, tuple(read(p, span) for p in parameters))]
    if result:
        parameters.append(ir.Variable("result", ir.PointerType(result.type), span))
        place = ir.Deref(result.type, span, read(parameters[-1], span))
        body.append(ir.Store(span, place, read(result, span)))
    return ir.Function(function.name, ir.Side.KERNEL, tuple(parameters), ir.VOID, span, tuple(body))


@dataclass
class _StandIns:
    indices: Mapping[str, Dim3]
    uniform: bool

    def apply(self, root: ir.Function) -> ir.Function:
        self._root = root
        self._copies = {function: replace(function) for function in walk.reachable_functions(root)}
        code = list(walk.statements(each for source in self._copies for each in source.body or ()))
        self._indirect = any(isinstance(each, ir.CallIndirect) for each in code)
        self._meets = any(map(joins_threads, code))
        for copy in self._copies.values():
            copy.body = self._body(
                tuple(walk.rewrite(s, self._expression) for s in copy.body or ())
            )
        return self._copies[root]

    def _body(self, body: ir.Body) -> ir.Body:
        statements = (self._statement(walk.map_bodies(each, self._body)) for each in body)
        return tuple(statement for statement in statements if statement)

    def _expression(self, node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if not isinstance(node, ir.Intrinsic) or node.builtin.name[:-2] not in _VARIABLES:
            return node
        name, axis = _VARIABLES[node.builtin.name[:-2]], "xyz".index(node.builtin.name[-1])
        if name not in self.indices:
            # Headers work out the lane for a warp operation, which is then what is refused.
            if not (node.span.file.library and (self.uniform or self._meets)):
                self._refuse(node.span, f"`{name}`", f"pass `{name}=...`")
            return node
        self._require_direct(node.span)
        return ir.Const(node.type, node.span, self.indices[name][axis])

    def _statement(self, statement: ir.Stmt) -> ir.Stmt | None:
        if isinstance(statement, ir.Call):
            return walk.replace(statement, function=self._copies[statement.function])
        if not isinstance(statement, ir.Perform) or not joins_threads(statement):
            return statement
        if not self.uniform:
            hint = "pass `uniform=True` to let every other thread hold this one's values"
            self._refuse(statement.span, "a barrier or warp operation", hint)
        self._require_direct(statement.span)
        result = statement.result
        if result is None:
            return None
        return ir.Declare(statement.span, result, self._agreed(statement, result.type))

    def _agreed(self, statement: ir.Perform, type_: ir.Type) -> ir.Expr:
        """What an operation gives when all threads bring the same value."""
        span, arguments = statement.span, statement.arguments
        zero = ir.Const(type_, span, 0)
        match statement.builtin.name:
            case "shuffle":
                return arguments[1]
            case "match_any":
                return arguments[0]
            case "ballot":
                return ir.Select(type_, span, arguments[1], arguments[0], zero)
            case "barrier_count":
                threads = math.prod(self.indices.get("blockDim", (WARP_SIZE,)))
                return ir.Select(type_, span, arguments[0], ir.Const(type_, span, threads), zero)
        return ir.Const(type_, span, _FULL_MASK)

    def _require_direct(self, span: Span) -> None:
        if self._indirect:
            self._refuse(span, "this", "stand-ins do not follow function pointers: launch a kernel")

    def _refuse(self, span: Span, what: str, hint: str) -> NoReturn:
        place = self._root.span if span.file.library else span
        message = f"`{self._root.name}` uses {what}, which has no meaning outside a launch"
        raise KernelError(codes.NEEDS_LAUNCH.error(place, message, hint))
