"""Takes one compiled kernel through the stages after the front end."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from bgc import ir
from bgc.audit import compare, search
from bgc.audit.checking import check_fixture
from bgc.audit.fixtures import Fixture
from bgc.audit.inputs import synthesize
from bgc.audit.results import Failure, Instance, Stage
from bgc.audit.settings import Settings
from bgc.audit.subject import Subject
from bgc.diagnostics import NOWHERE, CompileError, Diagnostic, KernelError
from bgc.diagnostics.codes import audit as codes
from bgc.diagnostics.codes.lowering import REFERENCE_ONLY
from bgc.frontend.survey import Salvaged
from bgc.runtime.backends import wgpu_available
from bgc.runtime.options import Backend, Options


class Examination:
    def __init__(
        self, result: Instance, kernel: Salvaged, fixtures: Sequence[Fixture], settings: Settings
    ) -> None:
        assert kernel.module is not None
        self._result = result
        self._fixtures = fixtures
        self._skipped = settings.skipped
        self._subject = Subject(kernel.module, Options(limits=settings.limits, f64=settings.f64))
        self._trials = search.candidates(self._subject, kernel.launches)
        self._found: search.Found | Diagnostic | None = None

    def run(self) -> Iterator[Stage]:
        """Tries the stages that the result has not been through, naming each before it starts."""
        self._result.launch = self._result.launch or self._trials[0]
        # The shaders that are judged are those of the launch that runs, if there is one.
        if self._is_due("run"):
            yield "run"
            self._found, race = search.search(self._subject, self._trials)
            self._result.races = [race] if race else []
            if isinstance(self._found, search.Found):
                self._result.launch = self._found.trial
        yield from self._attempt("wgsl", self._plan)
        if "wgsl" in self._result.passed:
            yield from self._attempt("naga", lambda: self._build("wgpu"))
            yield from self._attempt("run", self._agree)
            yield from self._attempt("chromium", lambda: self._build("browser"))
        if self._fixtures:
            yield from self._attempt("fixture", self._check)

    def _is_due(self, stage: Stage) -> bool:
        return stage not in self._skipped and not self._result.has_tried(stage)

    def _attempt(self, stage: Stage, action: Callable[[], None]) -> Iterator[Stage]:
        if self._is_due(stage):
            yield stage
            try:
                action()
                self._result.passed.append(stage)
            except (KernelError, CompileError) as error:
                self._result.failures.append(Failure.of(stage, error.diagnostics[0]))

    def _launch(self) -> tuple[tuple[int, ...], tuple[int, ...], list[object], int]:
        trial = self._result.launch
        assert trial is not None
        arguments = synthesize(self._subject.code, trial).arguments
        return trial.grid, trial.block, arguments, trial.shared_bytes

    def _plan(self) -> None:
        plan = self._subject.kernel.plan(*self._launch(), backend=self._planned_for())
        for blocker in plan.blockers:
            span = self._subject.function.span
            raise KernelError(
                Diagnostic(blocker["code"], blocker["kind"], "error", blocker["message"], span)
            )
        if not plan.pipelines:
            raise KernelError(REFERENCE_ONLY.error(NOWHERE, "; ".join(plan.notes)))
        self._result.plan = plan.kind

    def _planned_for(self) -> Backend:
        """A device that later stages need anyway. With none, `auto` plans for WebGPU's defaults."""
        if self._skipped >= {"naga", "run"} and "chromium" not in self._skipped:
            return "browser"
        return "wgpu" if wgpu_available() else "auto"

    def _build(self, backend: Backend) -> None:
        self._subject.kernel.prepare(*self._launch(), backend=backend).close()

    def _agree(self) -> None:
        if isinstance(self._found, Diagnostic):
            raise KernelError(self._found)
        assert self._found is not None
        (trial, expected), code = self._found, self._subject.code
        inputs = synthesize(code, trial)
        self._subject.run(trial, inputs, backend="wgpu", check=False)
        if found := compare.disagreement(synthesize(code, trial).buffers, expected, inputs.buffers):
            message = f"on wgpu, {found}"
            if any(use.builtin.effect is ir.Effect.ATOMIC for use in self._subject.builtins()):
                message += "; the order of its atomics may be the cause"
            raise KernelError(codes.BACKENDS_DISAGREE.error(self._subject.function.span, message))

    def _check(self) -> None:
        for fixture in self._fixtures:
            check_fixture(self._subject, fixture, "reference", self._result.races)
            if "naga" in self._result.passed:
                check_fixture(self._subject, fixture, "wgpu", self._result.races)
