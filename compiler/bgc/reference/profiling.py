"""Profiles a grid, or a sample of its blocks, and adds up what the machine has counted."""

from __future__ import annotations

import collections
import re

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir.limits import WARP_SIZE
from bgc.ir.pointers import split_pointer
from bgc.reference.advice import advise
from bgc.reference.execution import Execution
from bgc.reference.job import Job
from bgc.reference.layout import (
    PROBE_SIZE,
    SAMPLE_OFFSET,
    THREAD_BITS,
    TOTALS_SIZE,
    Counter,
    Mode,
    Sample,
)
from bgc.reference.pauses import Trait
from bgc.reference.profile import AccessCost, Profile, Request, Space
from bgc.reference.routines import profiler
from bgc.reference.storage import Storage
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm.allocation import Site
from bgc.wasm.layout import ALIGN_SHIFT, SIZE_SHIFT, Access
from bgc.wasm.supervisor import NO_STEP_LIMIT

_NAMES = [counter.name.lower() for counter in Counter]
_MOST_SAMPLES = 64  # Runs of consecutive blocks.
_SECTOR, _BANKS = 32, 32
# The name in `a[i]`, `s.a[i]`, `((float4 *)a)[i]`, `*(a + i)` or `a->x`.
_ARRAY = re.compile(r"[A-Za-z_][\w.]*(?=\)*\s*(?:\[|\+|->|$))")

_Totals = collections.defaultdict[str, float]


class Profiler:
    """After about `steps` steps it samples. With `skip`, it does not run the other blocks."""

    mode = Mode.PROFILE

    def __init__(self, steps: int | None, skip: bool) -> None:
        self._steps, self._skip = steps, skip
        self._weight = 1.0  # The blocks that each profiled one stands for.
        self._threads = self._blocks = self._blocks_profiled = 0
        self._totals: dict[Span, _Totals] = {}
        self._samples: dict[tuple[Span, Space, bool], tuple[Request, int]] = {}

    def run(self, execution: Execution) -> None:
        job = execution.job
        self._threads += job.block_count * job.block_size
        self._blocks += job.block_count
        rest, limit = range(job.block_count), self._steps // 2 if self._steps else NO_STEP_LIMIT
        self._weight = 1
        while rest and (not rest.start or execution.steps <= limit or execution.outcome.checked):
            closing = NO_STEP_LIMIT if execution.outcome.checked else limit
            rest = execution.run_pass(rest, self, closing)
        if rest:
            self._sample(execution, rest, min(rest.start, len(rest)))

    def _sample(self, execution: Execution, blocks: range, count: int) -> None:
        """Takes a run from a random place in each stretch, so as not to follow the grid's rows."""
        import random

        stretches, chance = min(count, _MOST_SAMPLES), random.Random(0)
        for index in range(stretches):
            stretch = blocks[
                len(blocks) * index // stretches : len(blocks) * (index + 1) // stretches
            ]
            length = count // stretches
            start = chance.randint(0, len(stretch) - length)
            self._weight = len(stretch) / length
            if not self._skip:
                execution.run(stretch[:start])
            execution.run(stretch[start : start + length], self)
            if not self._skip:
                execution.run(stretch[start + length :])

    def prepare(self, execution: Execution, kernel: CompiledKernel, storage: Storage) -> None:
        self._skip &= Trait.WAITS not in kernel.traits
        execution.grid.probes = storage.take(kernel.probe_count * PROBE_SIZE)
        execution.grid.totals = storage.take(len(kernel.code.sites) * TOTALS_SIZE)

    def collect(self, execution: Execution, kernel: CompiledKernel) -> None:
        execution.execute(execution.loaded.instances.routine(profiler.finish), kernel.probe_count)
        self._blocks_profiled += execution.grid.ended_blocks
        for index, site in enumerate(kernel.code.sites):
            start = execution.grid.totals + index * TOTALS_SIZE
            counts = execution.words[start // 8 : start // 8 + len(Counter)].tolist()
            if not any(counts):
                continue
            totals = self._totals.setdefault(site.span, collections.defaultdict(float))
            for name, count in zip(_NAMES, counts, strict=True):
                totals[name] += count * self._weight
            if (sample := Sample(start + SAMPLE_OFFSET, execution.words)).lanes:
                self._keep_costliest(execution, site, sample)

    def _keep_costliest(self, execution: Execution, site: Site, sample: Sample) -> None:
        space: Space = "shared" if sample.shared_site else "global"
        key = site.span, space, bool(sample.access & Access.WRITE)
        kept = self._samples.get(key)
        if not kept or sample.cost - sample.ideal > kept[0].cost - kept[0].ideal:
            self._samples[key] = _request(execution, site, sample), _struct_size(site, sample)

    def report(self, job: Job) -> Profile:
        whole: _Totals = collections.defaultdict(float)
        lines: dict[int, _Totals] = {}
        places = {span: totals for span, totals in self._totals.items() if not span.file.library}
        for span, totals in self._totals.items():
            _add(whole, totals)
            if span in places:
                _add(lines.setdefault(span.line, collections.defaultdict(float)), totals)
        accesses = [self._cost(*key) for key in self._samples if key[0] in places]
        accesses.sort(key=lambda access: (access.span.start, access.writes))
        return Profile(
            {name: round(whole[name]) for name in _NAMES} | {"threads": self._threads},
            {
                line: {name: round(count) for name, count in lines[line].items() if count}
                for line in sorted(lines)
            },
            accesses,
            advise(job, accesses, places),
            self._blocks,
            self._blocks_profiled,
        )

    def _cost(self, span: Span, space: Space, writes: bool) -> AccessCost:
        def total(name: str) -> int:
            return round(self._totals[span][f"{space}_{'store' if writes else 'load'}_{name}"])

        if space == "global":
            cost, ideal = total("sectors"), total("ideal_sectors")
        else:
            cost, ideal = total("wavefronts"), total("wavefronts") - total("bank_conflicts")
        sample, struct_size = self._samples[span, space, writes]
        return AccessCost(span, space, writes, total("requests"), cost, ideal, sample, struct_size)


def _add(totals: _Totals, more: _Totals) -> None:
    for name, count in more.items():
        totals[name] += count


def _request(execution: Execution, site: Site, sample: Sample) -> Request:
    first = (sample.address + Sample.SIZE) // 8
    pointers = execution.words[first : first + WARP_SIZE]
    offsets = tuple(
        split_pointer(pointer)[1] if sample.lanes >> lane & 1 else None
        for lane, pointer in enumerate(pointers)
    )
    units = tuple(
        at and (at // 4 % _BANKS if sample.shared_site else at // _SECTOR) for at in offsets
    )
    written = _ARRAY.search(site.span.text)
    return Request(
        written[0] if written else " ".join(site.span.text.split()),
        1 << (sample.access >> ALIGN_SHIFT & 15),
        offsets,
        units,
        sample.cost,
        sample.ideal,
        execution.job.who(sample.thread).block,
        sample.thread % (1 << THREAD_BITS) // WARP_SIZE,
    )


def _struct_size(site: Site, sample: Sample) -> int:
    place = site.subject
    while isinstance(place, ir.Member) and isinstance(place.base, ir.Member):
        place = place.base
    size = sample.access >> SIZE_SHIFT
    if isinstance(place, ir.Member):
        size = place.base.type.size
    elif isinstance(place, ir.Deref | ir.Element):
        size = place.type.size
    return size if size > 1 << (sample.access >> ALIGN_SHIFT & 15) else 0
