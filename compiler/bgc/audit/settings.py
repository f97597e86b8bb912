"""What an audit is asked to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bgc.audit.fixtures import Fixture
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
    timeout: float = 120.0
    jobs: int = 1
