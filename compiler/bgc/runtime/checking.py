"""The checks that run beside a launch: a rehearsal on the reference, or failing that a proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from bgc import ir
from bgc.diagnostics.codes.execution import RACE
from bgc.ir.pointers import split_pointer
from bgc.overhead import as_overhead
from bgc.plan import plan as plans
from bgc.plan.geometry import Geometry
from bgc.reference import Outcome
from bgc.reference.job import words
from bgc.runtime import on_cpu
from bgc.runtime.image import Image
from bgc.runtime.launch import Launch
from bgc.runtime.memory import BYTES_WITH_A_WAIT, Memory
from bgc.runtime.verdicts import Verdicts

if TYPE_CHECKING:
    from bgc.runtime.job import Job

_MAX_BYTES_FETCHED = 32 << 20  # From the GPU, for what nobody has asked for.
_SHAPES_PROVED = 4  # For each kernel.
# By default, repeats of one launch are rehearsed for about half a second in all.
_REHEARSED_STEPS = 25_000_000
_STEPS_TO_REHEARSE = 250_000  # What the round trip and the setting up of one are worth.


class Checks:
    """`synchronize` waits for the GPU, and fetches some allocations in the same round trip."""

    def __init__(
        self,
        memory: Memory,
        reference: on_cpu.Reference,
        synchronize: Callable[[Iterable[int]], None],
        may_be_timed: bool,
    ) -> None:
        self._memory = memory
        self._reference = reference
        self._synchronize = synchronize
        self._may_be_timed = may_be_timed
        self._verdicts = Verdicts(beside_gpu=True)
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
            and on_cpu.could_finish_check(launch.call)
            and self.may_fetch(job.work.used)
        )

    def rehearse(self, image: Image, launch: Launch, job: Job) -> Outcome:
        """By default, a repeat of a clean launch on a fixed course is known to be clean."""
        fetched = self._memory.bytes_only_on_gpu(job.work.used)
        run = partial(self._run, image, launch, job)
        if launch.options.check or launch.options.profile:
            outcome = run()
        else:
            outcome = self._verdicts.run(image.loaded, launch.call, run, lambda: Outcome(False))
        self._spent[on_cpu.likeness(launch.call)] += outcome.steps + fetched + _STEPS_TO_REHEARSE
        return outcome

    def may_fetch(self, numbers: Iterable[int]) -> bool:
        """Whether these are small enough to bring from the GPU when nobody has asked."""
        return self._memory.bytes_out_of_hosts_reach(numbers) <= _MAX_BYTES_FETCHED

    def await_inputs(self, numbers: Collection[int]) -> None:
        """Precedes their fetch as overhead. A wait that may be timed brings only small ones."""
        would_show = (
            self._may_be_timed and self._memory.bytes_only_on_gpu(numbers) > BYTES_WITH_A_WAIT
        )
        self._synchronize(() if would_show else numbers)

    def fetch_unbound(self, image: Image, launch: Launch, bound: Collection[int]) -> None:
        """A shader leaves out loads whose values go unused, but the reference checks them."""
        call, memory = launch.call, self._memory
        named = {split_pointer(word)[0] for each in call.arguments for word in words(each)}
        reached = (n for n in image.reach(call) if n in named or n in image.sizes)
        unbound = [number for number in reached if number not in bound]
        size = memory.bytes_only_on_gpu(unbound)
        if launch.options.check or self.may_fetch(unbound):
            memory.to_cpu(unbound)
            self._spent[on_cpu.likeness(call)] += size

    @contextmanager
    def rehearsing(
        self, job: Job, reach: Callable[[], Iterable[int]] | None = None
    ) -> Iterator[frozenset[int]]:
        """Gives the allocations that are on the CPU for the reference, whose run is overhead.

        The GPU is given them first, so the reference may spoil the CPU's copies. `reach` finds
        all that the job's child launches and copies may write.
        """
        memory, used, written = self._memory, job.work.used, job.work.written
        self.await_inputs(used)
        with as_overhead():
            job.begin_loading()
            if reach:
                used = written = used.union(reach())
                memory.to_gpu(job.gpu, used)
            memory.to_cpu(used)
            memory.wrote_on_gpu(written)
            yield used

    def _run(self, image: Image, launch: Launch, job: Job) -> Outcome:
        kinds = plans.kinds_in_source(launch.function)
        asks_for_work = plans.HOST_DYNAMIC_LAUNCH in kinds or plans.HOST_COPY in kinds
        reach = partial(image.reach, launch.call) if asks_for_work else None
        with self.rehearsing(job, reach) as bound:
            self.fetch_unbound(image, launch, bound)
            return self._reference.rehearse(image, launch)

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
