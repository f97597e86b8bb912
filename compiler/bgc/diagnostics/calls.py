"""What a program calls a function, which may not be the name of the one that bgc reaches."""

from __future__ import annotations

import re

from bgc.diagnostics.source import Span

# Arguments follow the name, unless it ends a macro's body. Part of a pasted name has neither.
_CALLEE = re.compile(r"(?:::\s*)?(\w+(?:\s*::\s*\w+)*)(?:[\s\\]*[(<]|[ \t]*$)", re.MULTILINE)


def called_name(call: Span, pattern: str = ".+") -> str:
    """The name that a call begins with, or "" unless all of it fits the pattern.

    For a call in a macro's body it is the name in that body, and never the macro's own.
    """
    first = call.spelling or call
    found = None if call.file.library else _CALLEE.match(first.file.text, first.start)
    name = "".join(found[1].split()) if found else ""
    return name if re.fullmatch(pattern, name) else ""
