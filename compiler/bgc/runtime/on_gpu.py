"""Launches on a GPU: queued without waiting, unless their output is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from weakref import WeakSet

from bgc import ir
from bgc.diagnostics import Diagnostic, KernelError
from bgc.gpu.session import Gpu
from bgc.ir.pointers import make_pointer
from bgc.lowering import Report, Target
from bgc.plan import shaders
from bgc.plan.builder import PlanBuilder, plan_launch
from bgc.plan.call import Call
from bgc.plan.plan import GRAPH, waits_for_children
from bgc.printf import format_c
from bgc.runtime.job import Job, Queue
from bgc.runtime.launch import Launch
from bgc.runtime.library_findings import for_caller
from bgc.runtime.memory import Memory
from bgc.runtime.options import Options

_KEPT_JOBS = 64
_MAX_UNREAD = 1024

Heard = Callable[[Launch | None, Iterable[Diagnostic], bytes], None]


def gpu_target(gpu: Gpu, options: Options) -> Target:
    return gpu.target if options.f64 == gpu.target.f64 else replace(gpu.target, f64=options.f64)


class GpuRunner:
    """`heard` is given the findings and output of each launch, when they arrive."""

    def __init__(self, memory: Memory, heard: Heard) -> None:
        self._memory = memory
        self._heard = heard
        self._queue: Queue | None = None
        self._jobs: dict[object, Job] = {}
        self._compiled: WeakSet[ir.Function] = WeakSet()

    @property
    def queued_writes(self) -> set[int]:
        return set() if self._queue is None else self._queue.written

    def job(self, gpu: Gpu, call: Call, options: Options, draft: bool = False) -> Job:
        """Programs launch one kernel on the same arrays over and over, so recent jobs are kept."""
        if call.kernel not in self._compiled:
            self._compiled.add(call.kernel)
            self.synchronize()  # Or the time of earlier launches would pass as that of compiling.
        if waits_for_children(call.kernel):  # Its state must outlast any launch of itself.
            return self.renew(None, gpu, call, options)
        # A job's runs share one status, and a library's fault must lead to the call that made it.
        place = call.span if call.kernel.span.file.library else None
        key = (gpu, call.kernel, call.geometry, call.pointers, options.f64, draft, place)
        job = self._jobs[key] = self.renew(self._jobs.pop(key, None), gpu, call, options, draft)
        if len(self._jobs) > _KEPT_JOBS:
            del self._jobs[next(iter(self._jobs))]
        return job

    def renew(
        self, job: Job | None, gpu: Gpu, call: Call, options: Options, draft: bool = False
    ) -> Job:
        """A job for `call`, which reuses as much of `job` as it can."""
        if job and job.gpu is gpu:
            last = job.launch.call
            if (last.arguments, last.sizes) == (call.arguments, call.sizes):
                return job
        work = plan_launch(shaders.bind(call, gpu_target(gpu, options), draft=draft))
        return job if job and job.gpu is gpu and job.adopt(work) else Job(gpu, self._memory, work)

    def graph_job(self, gpu: Gpu, calls: Sequence[Call], options: Options) -> Job | None:
        target = gpu_target(gpu, options)
        launches = [shaders.bind(call, target) for call in calls]
        if any(launch.shader.logs for launch in launches):
            return None
        builder = PlanBuilder(calls[0].sizes, target)
        body = []
        for launch in launches:
            self._heard(None, launch.shader.warnings, b"")
            body += builder.launch(launch)
        return Job(gpu, self._memory, builder.finish("graph", GRAPH, body))

    def drop_jobs(self) -> None:
        """They hold the GPU's copies of allocations."""
        self._jobs.clear()

    def abandon(self) -> None:
        """Stops whatever is still queued, which would otherwise hold up the next program."""
        queue, self._queue = self._queue, None
        self.drop_jobs()
        if queue is not None:
            queue.gpu.settle()

    def run(
        self, job: Job, launch: Launch | None, timed: bool = False, resumed: bool = False
    ) -> float | None:
        if self._queue is not None and (
            self._queue.gpu is not job.gpu or len(self._queue) >= _MAX_UNREAD
        ):
            self.synchronize()
        seconds = job.run(timed, resumed)
        if self._queue is None:
            self._queue = Queue(job.gpu)
        self._queue.add(job, launch)
        if launch is None or not launch.checked:
            for number in job.work.written:
                self._memory.machine.mark_written(make_pointer(number))
        return seconds

    def synchronize(self, wanted: Iterable[int] = ()) -> list[Report]:
        """Waits for all that is queued, and raises KernelError if any of it was stopped.

        The `wanted` allocations are about to be read, and so come back in the same round trip.
        """
        queue, self._queue = self._queue, None
        if queue is None or queue.gpu.link.failure:  # That was raised when it happened.
            return []
        reports = queue.finish(self._memory, wanted)
        for report, launch in reports:
            text = b"".join(
                format_c(p.format, p.values, lambda *_: b"(null)") for p in report.printed
            )
            self._heard(launch, report.findings, text)
            if stop := report.stopped:
                machine = self._memory.machine
                raise KernelError(for_caller(stop, launch.call, machine) if launch else stop)
        return [report for report, _ in reports]
