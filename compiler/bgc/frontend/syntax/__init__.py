"""Tokens to syntax trees."""

from bgc.frontend.syntax.unit import declarations, parse_expression

__all__ = ["declarations", "parse_expression"]
