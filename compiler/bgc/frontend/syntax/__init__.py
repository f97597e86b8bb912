"""Tokens to syntax trees."""

from bgc.frontend.syntax.unit import declarations, declarations_by_file, parse_expression

__all__ = ["declarations", "declarations_by_file", "parse_expression"]
