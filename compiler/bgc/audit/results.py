"""What is known of each kernel, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bgc.diagnostics import Diagnostic
from bgc.diagnostics.codes import audit as codes
from bgc.diagnostics.codes.execution import RACE

Stage = Literal["source", "wgsl", "naga", "chromium", "run", "fixture"]
Exclusion = Literal["inline-ptx", "missing-library", "disabled"]

_NEEDS: dict[Stage, Stage] = {"wgsl": "source", "naga": "wgsl", "chromium": "wgsl", "run": "wgsl"}
_NO_INPUTS = (codes.NO_CLEAN_LAUNCH.name, codes.TRIVIAL_OUTPUT.name)


@dataclass(frozen=True)
class Failure:
    stage: Stage
    code: str
    family: str
    message: str
    file: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, stage: Stage, diagnostic: Diagnostic) -> Failure:
        file = None if diagnostic.line is None else diagnostic.span.file.name
        return cls(
            stage, diagnostic.code, diagnostic.family, diagnostic.message, file, diagnostic.line
        )


@dataclass(frozen=True)
class Trial:
    """A synthetic launch. The integer arguments take `integers` in turn."""

    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared_bytes: int
    integers: tuple[int, ...]
    positive: bool = False  # No float in an array is negative.


@dataclass(frozen=True)
class Race:
    """One that a fixture's launch had, or that `launches` synthetic ones had, such as `launch`."""

    message: str
    file: str
    line: int | None
    fixture: str | None = None
    launch: Trial | None = None
    launches: int = 1

    @classmethod
    def among(cls, findings: Sequence[Diagnostic]) -> Race | None:
        """The first. One that is only a warning still gives the intended answer."""
        for each in findings:
            if each.code == RACE.name and each.severity == "error":
                return cls(each.message, each.span.file.name, each.line)
        return None


@dataclass
class Instance:
    """A kernel with all its template arguments. A stage that was not tried is in neither list."""

    name: str
    passed: list[Stage] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    plan: str | None = None
    launch: Trial | None = None
    races: list[Race] = field(default_factory=list)

    def has_tried(self, stage: Stage) -> bool:
        return stage in self.passed or any(each.stage == stage for each in self.failures)


class Place(NamedTuple):
    file: str
    cell: int | None
    line: int
    column: int
    name: str


@dataclass
class Entry:
    """A kernel's definition. `failures` are those that left it with no instance."""

    place: Place
    compiled_in: str  # Another file, for a kernel in a header.
    missing_headers: list[str] = field(default_factory=list)
    excluded: Exclusion | None = None
    instances: list[Instance] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def all_failures(self) -> list[Failure]:
        return [*self.failures, *(failure for each in self.instances for failure in each.failures)]

    def passed(self, stage: Stage) -> bool:
        """Some instance passed and none failed. One that could not be given inputs did neither."""
        failed = any(
            failure.stage == stage and failure.code not in _NO_INPUTS
            for failure in self.all_failures
        )
        blocked = stage in _NEEDS and not self.passed(_NEEDS[stage])
        return not failed and not blocked and any(stage in each.passed for each in self.instances)
