"""What a launch on the reference gives."""

from __future__ import annotations

from dataclasses import dataclass, field

from bgc.diagnostics import Diagnostic
from bgc.reference.profile import Profile


@dataclass
class Outcome:
    """For a launch together with all that it launched in turn."""

    checked: bool  # From start to end.
    findings: list[Diagnostic] = field(default_factory=list)
    stopped: Diagnostic | None = None  # Also the last of the findings.
    printed: list[bytes] = field(default_factory=list)  # One for each `printf`.
    steps: int = 0
    share_run: float = 0  # Of a grid's blocks, those that had ended when it passed `max_steps`.
    was_spared: bool = False  # It repeats a clean launch, whose steps these are, and ran unwatched.
    profile: Profile | None = None

    @property
    def counters(self) -> dict[str, int]:
        return self.profile.counters if self.profile else {}

    @property
    def lines(self) -> dict[int, dict[str, int]]:
        return self.profile.lines if self.profile else {}

    @property
    def advice(self) -> list[str]:
        return list(map(str, self.profile.advice)) if self.profile else []
