"""Takes a valid launch to its backend, with the check beside it and the work that it asks for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from bgc.diagnostics import NOWHERE, Diagnostic, KernelError, Span
from bgc.diagnostics.codes.execution import STEP_LIMIT
from bgc.ir.pointers import split_pointer
from bgc.overhead import as_overhead
from bgc.plan import plan as plans
from bgc.plan.call import Call
from bgc.reference import Outcome
from bgc.runtime import on_cpu
from bgc.runtime.backends import choose_gpu, falls_back
from bgc.runtime.checking import Checks
from bgc.runtime.image import Image, job_of
from bgc.runtime.launch import Launch
from bgc.runtime.lengths import Lengths
from bgc.runtime.library_findings import for_caller
from bgc.runtime.memory import Memory
from bgc.runtime.observers import announce, wants_inputs
from bgc.runtime.offload import Offload
from bgc.runtime.options import Options
from bgc.runtime.planning import require_strictness
from bgc.runtime.race_proofs import may_collide
from bgc.wasm import Machine

if TYPE_CHECKING:
    from bgc.gpu.session import Gpu
    from bgc.lowering.log import Request
    from bgc.runtime.job import Job
    from bgc.runtime.on_gpu import GpuRunner


class Parent(NamedTuple):
    """A kernel on the GPU, and the work that it has queued. If `waiting`, it has not ended."""

    launch: Launch
    job: Job
    requests: list[Request]
    waiting: bool


class Launcher:
    """Every finding goes to `on_finding`. One that stops a launch is raised as well.

    Unless someone may time them, short launches do not wait for tuned shaders.
    """

    def __init__(
        self,
        machine: Machine,
        on_output: Callable[[bytes], object],
        on_finding: Callable[[Diagnostic], object],
        may_be_timed: bool = True,
    ) -> None:
        self._lengths = None if may_be_timed else Lengths()
        self.memory = Memory(machine)
        self._on_output = on_output
        self._on_finding = on_finding
        self._reference = on_cpu.Reference()
        self.checks = Checks(self.memory, self._reference, self.synchronize, may_be_timed)
        self.offload = Offload(self.memory)
        self._runner: GpuRunner | None = None

    @property
    def has_runner(self) -> bool:
        return self._runner is not None

    @property
    def queued_writes(self) -> set[int]:
        """The allocations written by launches that nobody has waited for."""
        return self._runner.queued_writes if self._runner else set()

    @property
    def runner(self) -> GpuRunner:
        if self._runner is None:
            from bgc.runtime.on_gpu import GpuRunner

            self._runner = GpuRunner(self.memory, self.heard)
        return self._runner

    def launch(
        self,
        image: Image,
        launch: Launch,
        job: Job | None,
        wait: bool = False,
        timed: bool = False,
        wanted: Iterable[int] = (),
    ) -> None:
        """Runs or queues it, filling in its record. With no `job` it goes to the reference.

        The caller will read the `wanted` allocations after a `wait`.
        """
        try:
            if wants_inputs(launch):
                self._keep_inputs(image, launch)
            parent = self.run(image, launch, job, timed or launch.options.profile)
            if self.checks.takes_proof(launch):
                self.synchronize()  # Or the launch's own time would pass as overhead.
                with as_overhead():
                    if may_collide(launch.call, lambda: launch.proof):
                        self.heard(launch, launch.proof.findings, b"")
            if parent:
                from bgc.runtime.children import Family

                Family(self, image, launch).serve(parent)
            self._clear_thread_errors(image, launch.call)
            if wait:
                self.synchronize(wanted)
        except KernelError as error:
            self.heard(launch, error.diagnostics, b"")
            error.launch = launch
            raise
        finally:
            announce(launch)

    def run(
        self, image: Image, launch: Launch, job: Job | None, timed: bool = False
    ) -> Parent | None:
        """Gives a kernel on the GPU that has asked for launches or copies."""
        job = job or self._run_on_reference(image, launch)
        if job is None:
            return None
        shader = job.launch.shader
        self.heard(launch, shader.warnings, b"")
        if self.checks.wants_rehearsal(launch, job):
            outcome = self.checks.rehearse(image, launch, job)
            self._conclude(launch, outcome, prints=outcome.stopped is not None)
        if self._lengths and self._takes_draft(job.gpu, launch.call, launch.options):
            self._lengths.add(launch)
            if not self._lengths.is_short(launch.call):
                job = self._adopt(launch, self.runner.job(job.gpu, launch.call, launch.options))
        launch.gpu_time = self.runner.run(job, launch, timed)
        return self._hear_requests(launch, job) if shader.logs else None

    def resume(self, parent: Parent) -> Parent | None:
        """Lets a kernel go on, now that the work it waits for is done."""
        self.runner.run(parent.job, parent.launch, resumed=True)
        return self._hear_requests(parent.launch, parent.job)

    def job_for(self, call: Call, options: Options, last: Job | None = None) -> Job | None:
        """None where the launch goes to the reference. Parts of `last` are reused."""
        gpu = choose_gpu(options) or self.offload.gpu_for(call, options)
        if gpu is None:
            return None
        try:
            if last:
                return self.runner.renew(last, gpu, call, options)
            return self.runner.job(gpu, call, options, self._takes_draft(gpu, call, options))
        except KernelError as error:
            if falls_back(options, error):
                return None
            raise

    def graph_job(self, gpu: Gpu, calls: Sequence[Call], options: Options) -> Job | None:
        """The launches as one plan. None if one of them must be heard from before the next."""
        try:
            return self.runner.graph_job(gpu, calls, options)
        except KernelError as error:
            if falls_back(options, error):
                return None
            raise

    def synchronize(self, wanted: Iterable[int] = ()) -> None:
        if self._runner:
            self._runner.synchronize(wanted)

    def free(self, pointer: int, span: Span = NOWHERE) -> None:
        self.memory.machine.free(pointer, span)
        self.forget([split_pointer(pointer)[0]])

    def forget(self, numbers: Iterable[int]) -> None:
        """For allocations that have gone from the machine, so that they go from the GPU too."""
        if self._runner:
            self._runner.drop_jobs()
        self.memory.forget(numbers)

    def close(self) -> None:
        if self._runner:
            self._runner.abandon()
        self.memory.forget(self.memory.mirrored())

    def heard(self, launch: Launch | None, findings: Iterable[Diagnostic], output: bytes) -> None:
        launch = launch and (launch.root or launch)
        if output:
            self._on_output(output)
            if launch:
                launch.output += output.decode(errors="replace")
        for finding in findings:
            if launch:
                finding = for_caller(finding, launch.call, self.memory.machine)
            if launch is None or not any(same_problem(finding, f) for f in launch.findings):
                self._on_finding(finding)
                if launch:
                    launch.findings.append(finding)

    def _takes_draft(self, gpu: Gpu, call: Call, options: Options) -> bool:
        """Only the default check tells a launch's length. What `auto` sends to a tab is long."""
        if not self._lengths or options.check is not None or options.profile:
            return False
        return gpu.target.hardware and gpu.backend == "wgpu" and self._lengths.is_short(call)

    def _adopt(self, launch: Launch, job: Job) -> Job:
        require_strictness(launch.call, launch.options, job.work.plan)
        launch.plan, launch.bound = job.work.plan, job.launch
        return job

    def _hear_requests(self, launch: Launch, job: Job) -> Parent | None:
        reports = self.runner.synchronize()
        requests = [request for report in reports for request in report.requests]
        waiting = plans.waits_for_children(launch.function) and any(r.again for r in reports)
        return Parent(launch, job, requests, waiting) if requests or waiting else None

    def _clear_thread_errors(self, image: Image, call: Call) -> None:
        """What `cudaGetLastError` gives in device code must not outlive the launch."""
        table = image.thread_errors
        if table and split_pointer(image.addresses[table])[0] in image.reach(call):
            self.memory.fill(image.addresses[table], 0, table.type.size)

    def _run_on_reference(self, image: Image, launch: Launch) -> Job | None:
        """Gives a job instead, for a launch that has proved long enough to go to the tab's GPU."""
        call, options = launch.call, launch.options
        self.synchronize()
        if not self.memory.is_only_on_cpu:
            self.memory.hand_to_cpu(image.reach(call))
        if allowance := self.offload.allowance(image, call, options):
            restore = self.offload.save(image, call)
            outcome = self._reference.run(image, launch, allowance=allowance)
            if not outcome.stopped or outcome.stopped.code != STEP_LIMIT.name:
                self.offload.stayed(call, outcome)
                self._conclude(launch, outcome, prints=True)
                return None
            restore()
            self.heard(launch, (f for f in outcome.findings if f is not outcome.stopped), b"")
            self.offload.move(call)
            if job := self.job_for(call, options):
                return self._adopt(launch, job)
        outcome = self._reference.run(image, launch)
        self.offload.stayed(call, outcome)
        self._conclude(launch, outcome, prints=True)
        return None

    def _keep_inputs(self, image: Image, launch: Launch) -> None:
        from bgc.reference.replay import Replay

        reachable = image.reach(launch.call)
        if self.checks.may_fetch(reachable):
            self.checks.await_inputs(reachable)
            with as_overhead():
                self.memory.to_cpu(reachable)
                with suppress(MemoryError):  # The launch matters more than its copy.
                    launch.replay = Replay.capture(image.loaded, job_of(launch.call))

    def _conclude(self, launch: Launch, outcome: Outcome, prints: bool) -> None:
        launch.outcome = outcome
        launch.checked, launch.counters = outcome.checked, outcome.counters
        launch.lines, launch.advice = outcome.lines, outcome.advice
        output = b"".join(outcome.printed) if prints else b""
        self.heard(launch, outcome.findings, output)
        if outcome.stopped:
            raise KernelError(for_caller(outcome.stopped, launch.call, self.memory.machine))


def same_problem(one: Diagnostic, other: Diagnostic) -> bool:
    """The reference and the GPU word one fault differently."""
    return (one.code, one.span.file, one.line) == (other.code, other.span.file, other.line)
