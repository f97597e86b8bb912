"""Expressions, with the parentheses that WGSL's grammar demands and no others."""

from __future__ import annotations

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
    return _over(
        f"{left.at_most(left_level)} {op} {right.at_most(right_level)}", level, left, right
    )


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
