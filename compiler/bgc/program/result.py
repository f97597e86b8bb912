"""How a program ended, and the report that says so."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from bgc.diagnostics import Diagnostic, to_json
from bgc.runtime import Launch

Outcome = Literal["ok", "finding", "failed"]


@dataclass(frozen=True)
class ProgramResult:
    """`stopped` is the finding that ended the program early, if one did."""

    status: int
    outcome: Outcome
    findings: list[Diagnostic]
    launches: list[Launch]
    stopped: Diagnostic | None = None

    def report(self) -> dict[str, Any]:
        return _report(self.outcome, self.findings, self.launches)


def compile_error_report(diagnostics: Iterable[Diagnostic]) -> dict[str, Any]:
    return _report("compile-error", diagnostics, ())


def _report(
    outcome: str, findings: Iterable[Diagnostic], launches: Iterable[Launch]
) -> dict[str, Any]:
    return {
        "version": 1,
        "outcome": outcome,
        "findings": [to_json(finding) for finding in findings],
        "launches": [launch.report() for launch in launches],
    }
