"""Runs a finished recording in the way that its backend and its kernels allow."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bgc.api.graph.nodes import Node
from bgc.api.graph.stepper import Stepper
from bgc.api.session import Session
from bgc.diagnostics import KernelError
from bgc.plan import plan as plans
from bgc.plan.plan import Plan
from bgc.runtime.backends import choose_gpu, falls_back
from bgc.runtime.options import Options
from bgc.runtime.planning import require_strictness

if TYPE_CHECKING:
    from bgc.gpu.session import Gpu
    from bgc.runtime.job import Job


class Replay:
    """With a `job` it is one plan on the GPU. Without, its launches are made one by one."""

    def __init__(
        self, device: Session, name: str, nodes: Sequence[Node], options: Options, fuse: bool
    ) -> None:
        self._device = device
        self._nodes = nodes
        self._options = options
        self._unchecked = options.check is None
        self._stepper = Stepper(options)
        self._gpu = choose_gpu(options)
        self._job: Job | None = None
        self._packed: object = None
        self.plan = Plan(name, plans.GRAPH, self._gpu.backend if self._gpu else "reference")
        if self._gpu and (reason := self._load(self._gpu, options, fuse)):
            self.plan = replace(self.plan, notes=(f"runs launch by launch, since {reason}",))

    @property
    def is_current(self) -> bool:
        """An arena packs every exposed allocation, so a plan with one holds until they change."""
        if self._gpu and not self._gpu.link.alive:
            return False
        return self._packed is None or self._packed is self._device.exposed

    def run(self) -> None:
        if self._job:
            if self._unchecked:
                from bgc.api.graph.rehearsal import rehearse

                self._unchecked = False
                rehearse(self._device, self._job, self._nodes, self._options)
            self._device.launcher.runner.run(self._job, None)
        else:
            self._stepper.run(self._nodes)

    def _load(self, gpu: Gpu, options: Options, fuse: bool) -> str:
        """Makes the job, or says why there can be none."""
        from bgc.api.graph.planner import Planner
        from bgc.plan.builder import plan_launch
        from bgc.runtime.job import Job
        from bgc.runtime.on_gpu import gpu_target

        if options.check or options.profile:
            return "each is checked or profiled"
        self._planner = Planner(gpu_target(gpu, options), options, fuse)
        try:
            work = self._planner.plan(self.plan.name, self._nodes)
        except KernelError as error:
            if not falls_back(options, error):
                raise
            return error.diagnostics[0].message
        launches = [watch.launch for watch in work.watches]
        for launch in launches:
            if launch.shader.logs:
                return f"`{launch.call.kernel.name}` prints, launches or copies"
        for launch in launches:
            require_strictness(launch.call, options, plan_launch(launch).plan)
            self._device.launcher.heard(None, launch.shader.warnings, b"")
        if any(launch.bound.arena for launch in launches):
            self._packed = self._device.exposed
        self.plan, self._job = work.plan, Job(gpu, self._device.memory, work)
        return ""
