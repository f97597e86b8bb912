"""A validated launch from Python, with its arguments in device memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bgc import ir
from bgc.api.session import session
from bgc.api.staging import Staging
from bgc.diagnostics import KernelError
from bgc.plan.arguments import Resident, Value
from bgc.plan.call import Call
from bgc.plan.escape import may_keep_pointers
from bgc.plan.geometry import Geometry
from bgc.plan.plan import Plan
from bgc.runtime.launch import Launch
from bgc.runtime.options import Options
from bgc.runtime.planning import plan_ahead

if TYPE_CHECKING:
    from bgc.api.module import Module
    from bgc.runtime.job import Job


class Invocation:
    """Its methods are called with the session held."""

    def __init__(
        self,
        module: Module,
        code: ir.Module,
        function: ir.Function,
        geometry: Geometry,
        values: list[Value],
        options: Options,
    ) -> None:
        self.function = function
        self.geometry = geometry
        self.image = module.image(code)
        self._module = module  # Its variables live as long as it does.
        self._session = session()
        self._values = values
        self._exposed: dict[int, int] | None = None
        self._sizes: dict[int, int] = {}
        self._staging = self._stage(values)
        self._call: Call | None = None
        self._job: Job | None = None
        self.options = options.following(resident.backend for resident in self.residents)

    def __enter__(self) -> Invocation:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._job = None
        self._staging.free()

    @property
    def has_host_arrays(self) -> bool:
        return self._staging.has_host_arrays

    @property
    def residents(self) -> list[Resident]:
        return self._staging.residents

    def _stage(self, values: list[Value]) -> Staging:
        staging, self._exposed = Staging(self._session, values), None
        if may_keep_pointers(self.function):
            self._session.expose(staging.pointers)
        return staging

    def update(self, changes: dict[int, Value]) -> None:
        """Replaces some arguments, by their positions."""
        values = [changes.get(index, value) for index, value in enumerate(self._values)]
        if any(self._values[index].pointers or new.pointers for index, new in changes.items()):
            old, self._staging = self._staging, self._stage(values)
            old.free()
        self._values, self._call = values, None

    def call(self) -> Call:
        for resident in self._staging.residents:
            resident.require_open()
        if self._exposed is not self._session.exposed:
            self._exposed, self._call = self._session.exposed, None
            self._sizes = self._exposed | self._session.sizes_of(self._staging.pointers)
        if self._call is None:
            arguments, span = [bytes(value.data) for value in self._values], self.function.span
            self._call = self.image.call(self.function, self.geometry, arguments, self._sizes, span)
        return self._call

    def job(self, options: Options | None = None) -> Job | None:
        """None on the reference."""
        self._job = self._session.launcher.job_for(self.call(), options or self.options, self._job)
        return self._job

    def plan(self) -> Plan:
        return plan_ahead(self.call(), self.options)

    def run(self, wait: bool, options: Options | None = None, timed: bool = False) -> Launch:
        """Waits also where host arrays must be written back, or a check's errors raised."""
        self._session.before_launch(self.function, self.has_host_arrays)
        options = options or self.options
        job = self.job(options)
        launch = Launch.begin(self.call(), options, job)
        launch.shapes = self._staging.shapes
        self._staging.upload()
        wait = wait or self.has_host_arrays or options.check is True
        self._session.launcher.launch(self.image, launch, job, wait, timed, self._staging.numbers)
        errors = [finding for finding in launch.findings if finding.severity == "error"]
        if errors and options.check:
            error = KernelError(*errors)
            error.launch = launch
            raise error
        self._staging.write_back()
        return launch
