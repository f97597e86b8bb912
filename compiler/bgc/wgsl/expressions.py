"""Expressions, with the parentheses that WGSL's grammar demands and no others."""

from __future__ import annotations

import operator
import re
from enum import IntEnum
from typing import NamedTuple


class Level(IntEnum):
    PRIMARY = 0
    UNARY = 1
    PRODUCT = 2
    SUM = 3
    BITS = 4
    COMPARISON = 5
    LOGIC = 6


class Expr(NamedTuple):
    """WGSL evaluates a `constant` when it compiles, and rejects what overflows there."""

    text: str
    level: Level = Level.PRIMARY
    depth: int = 0
    constant: bool = False
    parts: tuple[str, str, str] | None = None  # Of a binary operation.

    def __str__(self) -> str:
        return self.text

    def at_most(self, level: Level) -> str:
        return self.text if self.level <= level else f"({self.text})"


# For each operator, its own level and the loosest that its left and right operands may have.
_OPERATORS = {
    op: levels
    for ops, levels in {
        "* / %": (Level.PRODUCT, Level.PRODUCT, Level.UNARY),
        "+ -": (Level.SUM, Level.SUM, Level.PRODUCT),
        "& | ^ << >>": (Level.BITS, Level.UNARY, Level.UNARY),
        "== != < <= > >=": (Level.COMPARISON, Level.SUM, Level.SUM),
        "&& ||": (Level.LOGIC, Level.COMPARISON, Level.COMPARISON),
    }.items()
    for op in ops.split()
}

_ON_INDICES = {"+": operator.add, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}
_SMALL_U32 = re.compile(r"\d+u")


def literal(text: str) -> Expr:
    return Expr(text, Level.UNARY if text.startswith("-") else Level.PRIMARY, constant=True)


def u32(value: int) -> Expr:
    return literal(f"{value}u" if value < 1 << 20 else f"{value:#x}u")


def _over(text: str, level: Level, *operands: Expr) -> Expr:
    depth = 1 + max((operand.depth for operand in operands), default=0)
    return Expr(text, level, depth, all(operand.constant for operand in operands))


def unary(op: str, operand: Expr) -> Expr:
    return _over(op + operand.at_most(Level.PRIMARY), Level.UNARY, operand)


def binary(left: Expr, op: str, right: Expr) -> Expr:
    level, left_level, right_level = _OPERATORS[op]
    if level is Level.LOGIC and ("||" if op == "&&" else "&&") not in left.text:
        left_level = level
    text = f"{left.at_most(left_level)} {op} {right.at_most(right_level)}"
    return _over(text, level, left, right)._replace(parts=(left.text, op, right.text))


def unsigned(left: Expr, op: str, right: Expr) -> Expr:
    """Arithmetic on u32 indices, done here where it can be."""
    if "0u" in (left.text, right.text) and op == "+":
        return right if left.text == "0u" else left
    numbers = [int(each.text[:-1]) for each in (left, right) if _SMALL_U32.fullmatch(each.text)]
    return u32(_ON_INDICES[op](*numbers)) if len(numbers) == 2 else binary(left, op, right)


def assignment(place: str, value: Expr) -> str:
    """As `+=` or `++` where it can be."""
    if not value.parts or value.parts[0] != place or value.level > Level.BITS:
        return f"{place} = {value}"
    _, op, right = value.parts
    return f"{place}{op * 2}" if op in "+-" and right in ("1", "1u") else f"{place} {op}= {right}"


def builtin(name: str, *arguments: Expr) -> Expr:
    """A call of one of WGSL's own functions or constructors."""
    # In `f(a < b, c > d)`, WGSL would read `a<b, c>` as a template.
    texts = [argument.at_most(Level.BITS) for argument in arguments[:-1]]
    texts += (argument.text for argument in arguments[-1:])
    return _over(f"{name}({', '.join(texts)})", Level.PRIMARY, *arguments)


def call(name: str, *arguments: Expr) -> Expr:
    """A call of a function that the module declares, which is never constant."""
    return builtin(name, *arguments)._replace(constant=False)


def index(base: Expr, position: Expr) -> Expr:
    return _over(f"{base.at_most(Level.PRIMARY)}[{position}]", Level.PRIMARY, base, position)


def member(base: Expr, name: str) -> Expr:
    return _over(f"{base.at_most(Level.PRIMARY)}.{name}", Level.PRIMARY, base)
