"""Diagnostics as text for people and as JSON for programs."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

from bgc.diagnostics.source import NOWHERE, Span

if TYPE_CHECKING:
    from bgc.diagnostics.diagnostic import Diagnostic

_TAB_WIDTH = 4
_CONTEXT = 80  # Characters of a long line that are shown on each side of the caret.
_ANSI = {"error": "1;31", "warning": "1;35", "note": "1;36", "help": "1;32", "bold": "1"}


def render(diagnostic: Diagnostic, color: bool = False) -> str:
    """The message, its source line with a caret, a note for each other place, and the hint."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_ANSI[style]}m{text}\x1b[0m" if color else text

    def section(span: Span, style: str, heading: str, message: str) -> list[str]:
        title = f"{paint(style, heading + ':')} {paint('bold', _printable(message))}"
        if span.file is NOWHERE.file:
            return [title]
        text, marker = _excerpt(span)
        return [
            f"{_printable(span.file.name)}:{span.line}:{span.column}: {title}",
            f"{span.line:5} | {text}".rstrip(),
            f"{'':{max(5, len(str(span.line)))}} | {paint(style, marker)}",
        ]

    heading = f"{diagnostic.severity}[{diagnostic.code}]"
    lines = section(diagnostic.span, diagnostic.severity, heading, diagnostic.message)
    for span, message in [*_macro_notes(diagnostic.span), *diagnostic.labels]:
        lines += section(span, "note", "note", message)
    if diagnostic.hint:
        lines.append(f"{paint('help', 'help:')} {_printable(diagnostic.hint)}")
    return "\n".join(lines)


def to_json(diagnostic: Diagnostic) -> dict[str, object]:
    return {
        "code": diagnostic.code,
        "family": diagnostic.family,
        "severity": diagnostic.severity,
        **_place(diagnostic.span),
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "labels": [{**_place(span), "message": message} for span, message in diagnostic.labels],
    }


def _place(span: Span) -> dict[str, object]:
    if span.file is NOWHERE.file:
        return {"file": None, "line": None, "column": None}
    return {"file": span.file.name, "line": span.line, "column": span.column}


def _macro_notes(span: Span) -> list[tuple[Span, str]]:
    macro = re.match(r"\w+", span.text)
    if macro is None or span.spelling is None or span.spelling.file.library:
        return []
    return [(span.spelling, f"in expansion of macro '{macro[0]}'")]


def _excerpt(span: Span) -> tuple[str, str]:
    """The span's first line as a terminal shows it, and the caret and underline to go below."""
    line, start = span.file.line_text(span.line), span.column - 1
    before, rest = line[:start], line[start:]
    if len(before) > _CONTEXT:
        before = "..." + before[-_CONTEXT:]
    if len(rest) > _CONTEXT:
        rest = rest[:_CONTEXT] + "..."

    def shown(text: str) -> str:
        return _printable(text.expandtabs(_TAB_WIDTH))

    indent = _width(shown(before))
    length = _width(shown(before + rest[: span.end - span.start])) - indent
    return shown(before + rest), " " * indent + "^" + "~" * (length - 1)


def _printable(text: str) -> str:
    """Control characters from a user's source must not drive the terminal."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)


def _width(text: str) -> int:
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)
