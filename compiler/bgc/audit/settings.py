"""What an audit is asked to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from bgc.audit.fixtures import Fixture
from bgc.ir import identifier
from bgc.runtime.options import F64, Limits

OPTIONAL_STAGES = ("wgsl", "naga", "chromium", "run")


@dataclass(frozen=True)
class Settings:
    defines: Mapping[str, str] = field(default_factory=dict)
    include_dirs: tuple[Path, ...] = ()
    limits: Limits = "adapter"
    f64: F64 = "exact"
    kernels: tuple[str, ...] = ("*",)  # Patterns, as in a shell.
    instances: int | None = None  # How many of each template go further than the front end.
    skipped: frozenset[str] = frozenset()
    fixtures: tuple[Fixture, ...] = ()
    timeout: float = 120
    jobs: int = 1

    @property
    def untried(self) -> frozenset[str]:
        """The stages that no kernel will go through."""
        return self.skipped if self.fixtures else self.skipped | {"fixture"}

    def patterns_for(self, name: str) -> list[str]:
        """Those of `kernels` that ask for this kernel, or for an instance of it."""
        return [each for each in self.kernels if fnmatchcase(name, identifier(each))]
