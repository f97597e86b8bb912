"""Jumps. WGSL's leave only the innermost construct, so any other goes by a flag."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bgc import ir
from bgc.lowering.emit.scope import Scope


@dataclass
class _Construct:
    """A loop or switch. `flags` are for each `break` or `continue` that leaves it for a label."""

    label: ir.Label | None
    is_loop: bool
    flags: dict[tuple[ir.Label, str], str] = field(default_factory=dict)
    # The flags to declare, since the jump can be made directly once this has been left.
    declared: list[str] = field(default_factory=list)


class Jumps:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._open: list[_Construct] = []

    @contextmanager
    def construct(self, label: ir.Label | None, is_loop: bool) -> Iterator[None]:
        """Surrounds the writing of a whole loop or switch."""
        scope, construct = self._scope, _Construct(label, is_loop)
        self._open.append(construct)
        with scope.capture() as code:
            yield
        self._open.pop()
        for flag in construct.declared:
            scope.line(f"var {flag} = false;")
        scope.code += code
        for (_, keyword), flag in construct.flags.items():
            scope.line(f"if ({flag}) {{ {keyword if flag in construct.declared else 'break'}; }}")

    def jump(self, label: ir.Label, keyword: str) -> None:
        depth = next(at for at, each in enumerate(self._open) if each.label is label)
        between = self._open[depth + 1 :]
        while keyword == "continue" and between and not between[0].is_loop:
            between.pop(0)
        if between:
            key, outermost = (label, keyword), between[0]
            if key not in outermost.flags:
                wish = "leaving" if keyword == "break" else "continuing_outer"
                outermost.flags[key] = self._scope.context.names.claim(wish)
                outermost.declared.append(outermost.flags[key])
            for construct in between:
                construct.flags[key] = outermost.flags[key]
            self._scope.line(f"{outermost.flags[key]} = true;")
        self._scope.line("break;" if between else f"{keyword};")
