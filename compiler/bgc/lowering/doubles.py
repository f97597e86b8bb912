"""Doubles on a device without them, and a fused multiply-add on one that would round twice."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from bgc import ir
from bgc.diagnostics import Diagnostic, Span
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.features import Use, use
from bgc.lowering.target import Target
from bgc.passes import optimize

_SIGN = 1 << 63
_OPERATORS = {
    "+": "add",
    "*": "multiply",
    "/": "divide",
    "==": "equal",
    "<": "less",
    "<=": "at_most",
}
_MIRRORED = {">": "<", ">=": "<="}


@cache
def _optimized(function: ir.Function) -> ir.Function:
    return optimize(function)


def lower_doubles(
    kernel: ir.Function, module: ir.Module, target: Target
) -> tuple[ir.Function, list[Use], list[Diagnostic]]:
    """Without native doubles, leaves them only to be moved and reinterpreted."""
    if target.native_f64 and target.fused_fma:
        return kernel, [], []
    lowering = _Lowering(module.library, target)
    lowered = build.map_functions(kernel, lowering.function)
    return lowered, lowering.uses, []


def _bits(value: ir.Expr) -> ir.Expr:
    if isinstance(value, ir.Intrinsic) and value.builtin.name == "f64_from_bits":
        return value.arguments[0]
    return build.intrinsic("f64_bits", value.span, value) if value.type == ir.F64 else value


def _double(bits: ir.Expr) -> ir.Expr:
    return build.intrinsic("f64_from_bits", bits.span, bits)


def _negated(value: ir.Expr) -> ir.Expr:
    return _double(build.binary("^", _bits(value), _SIGN))


def _absolute_bits(value: ir.Expr) -> ir.Expr:
    return build.binary("&", _bits(value), _SIGN - 1)


class _Lowering:
    def __init__(self, library: Callable[[str], ir.Function], target: Target) -> None:
        self._library = library
        self._target = target
        self.uses: list[Use] = []

    def function(self, function: ir.Function) -> ir.Function:
        if not any(map(self._is_lowered, walk.descendants(*function.body or ()))):
            return function
        return replace(function, body=build.expand(function.body or (), self._statement))

    def _is_lowered(self, node: ir.Node) -> bool:
        if not isinstance(node, ir.Unary | ir.Binary | ir.Convert | ir.Intrinsic):
            return False
        name = node.builtin.name if isinstance(node, ir.Intrinsic) else ""
        if name == "fma" and not self._target.fused_fma:
            return True
        types = [node.type, *(each.type for each in walk.operands(node))]
        return not self._target.native_f64 and ir.F64 in types and not name.endswith("_bits")

    def _statement(self, statement: ir.Stmt) -> list[ir.Stmt]:
        before: list[ir.Stmt] = []
        lowered = walk.map_operands(statement, lambda operand: self._value(operand, before))
        if not before or not isinstance(lowered, ir.Loop):
            return [*before, lowered]
        span = lowered.span
        done = ir.Unary(ir.BOOL, span, "!", lowered.condition)
        body = (*before, ir.If(span, done, (ir.Break(span, lowered.label),)), *lowered.body)
        return [walk.replace(lowered, condition=ir.Const(ir.BOOL, span, 1), body=body)]

    def _value(self, node: Any, before: list[ir.Stmt]) -> Any:
        """Appends the calls that `node` needs to `before`, and gives what is left of it."""
        if isinstance(node, ir.Select):
            return self._choice(node, node.condition, node.then, node.otherwise, before)
        if isinstance(node, ir.Binary) and node.op in ("&&", "||"):
            decided = ir.Const(ir.BOOL, node.span, int(node.op == "||"))
            sides = (node.right, decided) if node.op == "&&" else (decided, node.right)
            return self._choice(node, node.left, *sides, before)
        inner = walk.map_operands(node, lambda operand: self._value(operand, before))
        return self._operation(inner, before) if self._is_lowered(inner) else inner

    def _choice(
        self,
        node: ir.Expr,
        condition: ir.Expr,
        then: ir.Expr,
        otherwise: ir.Expr,
        before: list[ir.Stmt],
    ) -> ir.Expr:
        """Only the chosen side may be evaluated, as the other may read out of bounds."""
        bodies: tuple[list[ir.Stmt], list[ir.Stmt]] = [], []
        test = self._value(condition, before)
        first, second = self._value(then, bodies[0]), self._value(otherwise, bodies[1])
        if not any(bodies):
            if isinstance(node, ir.Binary):
                return walk.replace(node, left=test, right=first if node.op == "&&" else second)
            return ir.Select(node.type, node.span, test, first, second)
        result = build.var(ir.Variable("", node.type, node.span), node.span)
        taken, other = (
            (*body, ir.Store(node.span, result, value))
            for body, value in zip(bodies, (first, second), strict=True)
        )
        before += [ir.Declare(node.span, result.variable), ir.If(node.span, test, taken, other)]
        return build.load(result)

    def _operation(self, node: ir.Expr, before: list[ir.Stmt]) -> ir.Expr:
        def call(name: str, *arguments: ir.Expr) -> ir.Expr:
            result = self._call(name, node.span, arguments, before)
            return _double(result) if node.type == ir.F64 else result

        match node:
            case ir.Unary():
                return _negated(node.operand)
            case ir.Binary(op="-"):
                return call("f64_add", node.left, _negated(node.right))
            case ir.Binary(op="!="):
                return ir.Unary(ir.BOOL, node.span, "!", call("f64_equal", node.left, node.right))
            case ir.Binary(op=">" | ">="):
                return call(f"f64_{_OPERATORS[_MIRRORED[node.op]]}", node.right, node.left)
            case ir.Binary():
                return call(f"f64_{_OPERATORS[node.op]}", node.left, node.right)
            case ir.Convert(operand=operand) if operand.type == ir.F64:
                return call(f"f64_to_{node.type}", operand)
            case ir.Convert(operand=operand):
                wide = (
                    operand if operand.type in (ir.F32, ir.U64) else build.convert(operand, ir.I64)
                )
                return call(f"f64_from_{wide.type}", wide)
        assert isinstance(node, ir.Intrinsic)
        if node.builtin.name == "fabs":
            return _double(_absolute_bits(node.arguments[0]))
        if node.builtin.name == "copysign":
            sign = build.binary("&", _bits(node.arguments[1]), _SIGN)
            return _double(build.binary("|", _absolute_bits(node.arguments[0]), sign))
        return call(f"{node.type}_{node.builtin.name}", *node.arguments)

    def _call(
        self, name: str, span: Span, arguments: tuple[ir.Expr, ...], before: list[ir.Stmt]
    ) -> ir.Expr:
        function = _optimized(self._library(f"__bgc_{name}"))
        result = ir.Variable("", function.result, span)
        before.append(ir.Call(span, result, function, tuple(map(_bits, arguments))))
        self.uses.append(use("emulated fma" if name.endswith("fma") else "emulated double", span))
        return build.read(result, span)
