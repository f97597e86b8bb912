"""What a launch on the reference gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic


class Printed(NamedTuple):
    """One `printf`. A string that ends with its thread or block arrives as its bytes."""

    format: int
    values: tuple[int | float | bytes, ...]
    types: tuple[ir.Type, ...]


@dataclass
class Outcome:
    """For a launch together with all that it launched in turn."""

    checked: bool  # From start to end.
    findings: list[Diagnostic] = field(default_factory=list)
    stopped: Diagnostic | None = None  # Also the last of the findings.
    printed: list[Printed] = field(default_factory=list)
    steps: int = 0
    counters: dict[str, int] = field(default_factory=dict)
    lines: dict[int, dict[str, int]] = field(default_factory=dict)  # The counters that are not 0.
    advice: list[str] = field(default_factory=list)  # Each costly access, the worst first.
