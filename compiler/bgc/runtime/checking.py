"""The checks that run beside a launch: a rehearsal on the reference, or failing that a proof."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from bgc import ir
from bgc.diagnostics.codes.execution import RACE
from bgc.plan import plan as plans
from bgc.plan.geometry import Geometry
from bgc.reference import Outcome
from bgc.runtime import on_cpu
from bgc.runtime.image import Image
from bgc.runtime.launch import Launch
from bgc.runtime.memory import Memory

if TYPE_CHECKING:
    from bgc.runtime.job import Job

MAX_BYTES_FETCHED = 32 << 20  # From the GPU, for what nobody has asked for.
_SHAPES_PROVED = 4  # For each kernel.
# By default, repeats of one launch are rehearsed for about half a second in all.
_REHEARSED_STEPS = 25_000_000
_STEPS_TO_REHEARSE = 250_000  # What the round trip and the setting up of one are worth.


class Checks:
    def __init__(self, memory: Memory, reference: on_cpu.Reference) -> None:
        self._memory = memory
        self._reference = reference
        self._spent: Counter[object] = Counter()
        self._proved: WeakKeyDictionary[ir.Function, set[Geometry]] = WeakKeyDictionary()

    def begin_afresh(self) -> None:
        self._spent.clear()

    def wants_rehearsal(self, launch: Launch, job: Job) -> bool:
        if launch.options.check or launch.options.profile:
            return True
        return (
            self._reference.wants_check(launch)
            and self._spent[on_cpu.likeness(launch.call)] < _REHEARSED_STEPS
            and on_cpu.could_finish_check(launch)
            and self._memory.bytes_only_on_gpu(job.work.used) <= MAX_BYTES_FETCHED
        )

    def rehearse(self, image: Image, launch: Launch, job: Job) -> Outcome:
        """The GPU is given its inputs first, so the reference may spoil the CPU's copies."""
        memory, used, written = self._memory, job.work.used, job.work.written
        job.load()
        if {plans.HOST_DYNAMIC_LAUNCH, plans.HOST_COPY} & {*plans.kinds_in_source(launch.function)}:
            used = written = used | {*image.reach(launch.call)}
            memory.to_gpu(job.gpu, used)
        fetched = memory.bytes_only_on_gpu(used)
        memory.to_cpu(used)
        with memory.spoiling(written):
            outcome = self._reference.rehearse(image, launch)
        self._spent[on_cpu.likeness(launch.call)] += outcome.steps + fetched + _STEPS_TO_REHEARSE
        return outcome

    def takes_proof(self, launch: Launch) -> bool:
        """For a launch too long to check. Its repeats are spared the work, whatever they pass."""
        if launch.options.check is not None or launch.checked:
            return False
        if self._reference.races.is_ruled_out(launch.call):
            return False
        seen = self._proved.setdefault(launch.function, set())
        if len(seen) >= _SHAPES_PROVED or launch.call.geometry in seen:
            return False
        seen.add(launch.call.geometry)
        return not any(finding.code == RACE.name for finding in launch.findings)
