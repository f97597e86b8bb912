"""The Python lines that nbgrader and otter leave in a `%%cuda` cell in place of its solution."""

from __future__ import annotations

import re

from bgc.diagnostics import CompileError, Span, source_file
from bgc.diagnostics.codes.grading import NOT_IMPLEMENTED

_STUB = re.compile(r"^[ \t]*(raise NotImplementedError(?:\(\))?|\.\.\.)[ \t]*$(?!\s*\))", re.M)
_MARKER = re.compile(
    r"^[ \t]*#+[ \t]*(?:YOUR CODE HERE|(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS))\b.*$", re.M
)
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"', re.S)


def without_stubs(text: str, name: str = "<cell>") -> str:
    """`text` with the graders' comments blanked. Raises CompileError if it is unanswered."""
    file = source_file(name, text)
    code = _COMMENT_OR_STRING.sub(lambda match: re.sub(".", " ", match[0]), file.text)
    if stub := _STUB.search(code):
        span = Span(file, *stub.span(1))
        hint = "replace this line with your code"
        raise CompileError(NOT_IMPLEMENTED.error(span, "not implemented yet", hint))
    return _MARKER.sub("", file.text)
