"""What a program has been told so far."""

from __future__ import annotations

from bgc.diagnostics import Diagnostic, Span
from bgc.wasm import Machine


class Findings:
    """In the order found. A call that fails in a loop is reported once."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._first: dict[tuple[str, Span], Diagnostic] = {}

    @property
    def all(self) -> list[Diagnostic]:
        return list(self._first.values())

    def add(self, finding: Diagnostic) -> None:
        self.collect()
        self._first.setdefault((finding.code, finding.span), finding)

    def collect(self) -> None:
        """Takes over those that host code has run into."""
        for finding in self._machine.findings.take():
            self._first.setdefault((finding.code, finding.span), finding)
