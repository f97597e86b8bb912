"""Has tree-sitter arrange an expression's operators and operands into a tree.

tree-sitter knows no names, so it takes `(a)-b` for a cast and `i<n && j>m` for a template. It is
therefore shown an outline that has none: each operand is `0`, each cast's type is `int`, and
brackets are emptied. Few outlines differ, so their trees are remembered.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import tree_sitter
import tree_sitter_cuda

from bgc.diagnostics import CompileError, Span
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.syntax import tree

OPERAND = "0"
PREFIX = "!"  # Stands for every prefix operator, since they all bind alike.
CAST = "(int)"
CALL = "()"
POSTFIX = "[0]"  # Stands for subscripts, members, and `++` and `--` after their operand.
CONDITIONAL = "? 0 :"

_LANGUAGE = tree_sitter.Language(tree_sitter_cuda.language())
_OPENING, _CLOSING = "int x = ", ";"

# For each kind of node, the fields that hold its operands.
_OPERANDS = {
    "number_literal": (),
    "unary_expression": ("argument",),
    "cast_expression": ("value",),
    "call_expression": ("function",),
    "subscript_expression": ("argument",),
    "binary_expression": ("left", "right"),
    "conditional_expression": ("condition", "alternative"),
}


class Piece(NamedTuple):
    """An operand or operator: its text in the outline, and what makes its node of its operands."""

    text: str
    arity: int
    build: Callable[..., tree.Expr]


def operand(expression: tree.Expr) -> Piece:
    return Piece(OPERAND, 0, lambda: expression)


def infix(op: str) -> Piece:
    def build(left: tree.Expr, right: tree.Expr) -> tree.Expr:
        return tree.Binary(left.span.to(right.span), op, left, right)

    return Piece("<=" if op in ("<", ">") else op, 2, build)


def arrange(pieces: list[Piece], span: Callable[[], Span]) -> tree.Expr:
    if len(pieces) == 1:
        return pieces[0].build()
    order = _evaluation_order(tuple(piece[:2] for piece in pieces))
    if order is None:
        message, hint = "this expression cannot be parsed", "add parentheses, or split it up"
        raise CompileError(codes.SYNTAX_ERROR.error(span(), message, hint))
    stack: list[tree.Expr] = []
    for index in order:
        first = len(stack) - pieces[index].arity
        stack[first:] = [pieces[index].build(*stack[first:])]
    return stack[0]


@lru_cache(maxsize=1024)
def _evaluation_order(outline: tuple[tuple[str, int], ...]) -> tuple[int, ...] | None:
    """The pieces' indices with operands before their operator; None if tree-sitter misread them."""
    source = _OPENING
    piece_at: dict[int, int] = {}
    for index, (text, _) in enumerate(outline):
        piece_at[len(source)] = index
        source += text + " "
    root = tree_sitter.Parser(_LANGUAGE).parse((source + _CLOSING).encode()).root_node
    pending = [root.named_descendant_for_byte_range(len(_OPENING), len(source) - 1)]
    order: list[int] = []
    while pending and not root.has_error:
        node = pending.pop()
        if node is None or node.type not in _OPERANDS:
            return None
        operands = [node.child_by_field_name(field) for field in _OPERANDS[node.type]]
        own = next((child for child in node.children if child not in operands), node)
        index = piece_at.get(own.start_byte, -1)
        if outline[index][1] != len(operands):
            return None
        order.append(index)
        pending += operands
    return tuple(reversed(order)) if sorted(order) == list(range(len(outline))) else None
