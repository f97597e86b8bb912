"""A kernel, and a run of it: a launch, or a variation on one that is played on its inputs."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from bgc import ir
from bgc.api.build import build_of
from bgc.diagnostics import Diagnostic, SourceFile, source_file
from bgc.diagnostics.codes.execution import STEP_LIMIT
from bgc.ir import Dim3
from bgc.plan.geometry import Geometry, validate_geometry, validate_sizes
from bgc.reference import DEFAULT_CHECK_STEPS, Outcome, Profile
from bgc.reference.replay import Replay
from bgc.runtime import Launch
from bgc.runtime.options import Options

# Enough for every block of a small launch. Of a large one, some blocks stand for the rest.
_PROFILED_STEPS = 400_000

_ids = itertools.count(1)


@dataclass(frozen=True)
class Subject:
    """A kernel, with the code that it was compiled in."""

    code: ir.Module
    function: ir.Function
    options: Options

    @classmethod
    def of(cls, launch: Launch) -> Subject:
        return cls(launch.call.module, launch.function, launch.options)

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def file(self) -> SourceFile:
        return self.function.span.file

    def edited(self, text: str) -> Subject:
        """With `text` in place of its file. Raises CompileError, or ValueError if it is gone."""
        build = build_of(self.code)
        if build is None:
            raise ValueError(f"bgc made `{self.name}` itself, so it cannot be edited")
        build = build.with_file(source_file(self.file.name, text))
        code = build.compile(self.name) if self.code.requested else build.compile()
        own = [each for each in code.kernels if each.span.file.name == self.file.name]
        named = code.requested or [each for each in own if each.name == self.name]
        if not named and len(own) != 1:
            raise ValueError(f"the source no longer has a kernel `{self.name}`")
        return replace(self, code=code, function=(named or own)[0])


@dataclass(eq=False)
class Run:
    """`number` counts the launches of its kernel. A variation has the run it varies as `base`."""

    launch: Launch
    subject: Subject
    geometry: Geometry
    number: int = 1
    cell: int = 0
    base: Run | None = None
    id: int = field(default_factory=lambda: next(_ids))

    @classmethod
    def of(cls, launch: Launch, number: int = 1, cell: int = 0) -> Run:
        return cls(launch, Subject.of(launch), launch.call.geometry, number, cell)

    def varied(self, subject: Subject, block: Dim3) -> Run:
        """Its grid covers the same threads. Raises KernelError or ValueError."""
        validate_sizes(1, block)
        grid, old_block, shared_bytes = self.geometry
        covering = [-(-n * old // new) for n, old, new in zip(grid, old_block, block, strict=True)]
        shared_bytes = -(-shared_bytes * math.prod(block) // math.prod(old_block))
        geometry = validate_geometry(subject.function, covering, block, shared_bytes)
        return Run(self.launch, subject, geometry, self.number, self.cell, base=self)

    @property
    def on_gpu(self) -> bool:
        return not self.base and self.launch.backend != "reference"

    @property
    def replayable(self) -> bool:
        return self.launch.replay is not None

    @property
    def replay(self) -> Replay:
        if self.launch.replay is None:
            raise ValueError("the inputs of this launch are no longer kept: launch it again")
        return self._varied_replay if self.base else self.launch.replay

    @property
    def findings(self) -> list[Diagnostic]:
        if not self.base:
            return self.launch.findings
        return [each for each in self._check.findings if each.code != STEP_LIMIT.name]

    @property
    def checked(self) -> bool:
        return self._check.checked and not self._check.stopped if self.base else self.launch.checked

    @cached_property
    def profile(self) -> Profile:
        measured = not self.base and self.launch.outcome and self.launch.outcome.profile
        return measured or self.replay.profile(_PROFILED_STEPS)

    @cached_property
    def _varied_replay(self) -> Replay:
        assert self.base
        return self.base.replay.varied(self.subject.code, self.subject.function, self.geometry)

    @cached_property
    def _check(self) -> Outcome:
        return self.replay.check(DEFAULT_CHECK_STEPS)
