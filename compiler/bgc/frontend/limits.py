"""How much source the preprocessor and parser take. docs/language.md states the same."""

from __future__ import annotations

from bgc.diagnostics import CompileError, Span
from bgc.diagnostics.codes import syntax as codes

SOURCE_CHARACTERS = 4_000_000  # In one program; a file counts each time that it is read.
INCLUDE_DEPTH = 64
INCLUDES = 10_000
EXPANDED_TOKENS = 1_000_000  # Made or moved by macros in one program.
TOKENS_PER_MACRO_USE = 8  # What each use adds to that count, since it takes as long.
TOKEN_CHARACTERS = 65_536  # In one token made by `#` or `##`.
NESTING = 256  # Of brackets, statements, template arguments and macro arguments.
EXPRESSION_TOKENS = 4_096  # Operators and operands in a row; what is in brackets counts as one.


def exceeded(span: Span, what: str, limit: int, hint: str = "") -> CompileError:
    return CompileError(codes.SOURCE_LIMIT.error(span, f"{what}: the limit is {limit:,}", hint))


def is_exceeded(error: CompileError) -> bool:
    return error.diagnostics[0].code == codes.SOURCE_LIMIT.name
