"""A diagnostic, and the two exceptions that carry them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from bgc.diagnostics.render import render
from bgc.diagnostics.source import NOWHERE, Span

Severity = Literal["error", "warning"]


class Label(NamedTuple):
    """A second place that a diagnostic points to."""

    span: Span
    message: str


@dataclass(frozen=True)
class Diagnostic:
    """One problem. `message` says what is wrong and `hint` says what to do about it."""

    code: str
    family: str
    severity: Severity
    message: str
    span: Span = NOWHERE
    hint: str = ""
    labels: tuple[Label, ...] = ()

    @property
    def line(self) -> int | None:
        return None if self.span is NOWHERE else self.span.line

    @property
    def column(self) -> int | None:
        return None if self.span is NOWHERE else self.span.column

    def __str__(self) -> str:
        return render(self)


@dataclass(frozen=True)
class Code:
    """A stable name for one kind of problem. `hint` serves where nothing better can be said."""

    name: str
    family: str
    summary: str
    hint: str = ""

    def error(
        self, span: Span, message: str, hint: str = "", labels: Iterable[Label] = ()
    ) -> Diagnostic:
        hint = hint or self.hint
        return Diagnostic(self.name, self.family, "error", message, span, hint, tuple(labels))

    def warning(
        self, span: Span, message: str, hint: str = "", labels: Iterable[Label] = ()
    ) -> Diagnostic:
        hint = hint or self.hint
        return Diagnostic(self.name, self.family, "warning", message, span, hint, tuple(labels))


class DiagnosticError(Exception):
    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a Python traceback. Its terminal adds no line ends."""
        return ["\n".join(render(each, color=True) for each in self.diagnostics)]


class CompileError(DiagnosticError):
    """The source cannot be compiled; `diagnostics` says why."""


class KernelError(DiagnosticError):
    """A launch was refused or stopped; `diagnostics` says why."""

    launch: Any = None  # The record of a launch that had begun.
