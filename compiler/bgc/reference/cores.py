"""Shares out a long launch among the CPU's cores, if its blocks cannot see each other.

Each core runs a stretch of blocks on a copy of the memory. What it changed is then added to the
original: byte by byte, or by whole integers where blocks share tallies. If any core has something
to report, the copies are dropped and one core runs those blocks.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from itertools import pairwise

from bgc.ir.pointers import split_pointer
from bgc.overhead import overhead_seconds
from bgc.reference.execution import Budget, Execution
from bgc.reference.outcome import Outcome
from bgc.reference.reach import reachable
from bgc.reference.snapshot import Saved, holds_device_data, restored
from bgc.wasm import Fault, Loaded
from bgc.wasm.worker import Interrupted

_SAMPLE_STEPS, _LONG_STEPS = 2_000_000, 40_000_000
_TRIAL_STEPS = 20_000_000  # Run on one core, to learn what a block costs.
# What each core must have to do, to repay starting it and copying the memory for it.
_LEAST_SECONDS, _SECONDS_PER_BYTE = 0.05, 4e-9
_MOST_COPIED = 1 << 30
_MERGED_AT_ONCE = 1 << 22
_WAKING_SECONDS = 0.05  # On some systems a wait with no timeout hears no interrupt.


# Gives what `proof.separate_blocks` does.
Separation = Callable[[], Mapping[int, int] | None]


def core_count() -> int:
    """`BGC_CORES`, or all that this process may use."""
    chosen = os.environ.get("BGC_CORES", "")
    if chosen and not (chosen.isdecimal() and int(chosen)):
        raise ValueError(f"BGC_CORES must be a positive integer, not {chosen!r}")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(chosen or usable or 1)


def run_on_cores(execution: Execution, separate: Separation) -> None:
    rest = range(execution.job.block_count)
    while rest and execution.outcome.checked:
        rest = execution.run_pass(rest, None)
    if rest:
        rest = _sample(execution, rest)
    if not rest:
        return
    first, started = rest.start, _running_seconds()
    rest = execution.run_pass(rest, None, execution.steps + _TRIAL_STEPS)
    if not rest:
        return
    block_seconds = (_running_seconds() - started) / (rest.start - first)
    cores = min(_cores_worth_using(execution, block_seconds * len(rest)), len(rest))
    tallies = separate() if cores > 1 else None
    if tallies is None or not _share_out(execution, rest, cores, tallies):
        execution.run(rest)


def _sample(execution: Execution, blocks: range) -> range:
    """Runs the first few, to see whether the rest repay being optimised."""
    before = execution.steps
    rest = execution.run_pass(blocks, None, before + _SAMPLE_STEPS)
    steps, sampled = execution.steps - before, len(blocks) - len(rest)
    if steps * len(rest) >= _LONG_STEPS * sampled:
        execution.job = execution.job._replace(is_long=True)
    return rest


def _running_seconds() -> float:
    return time.perf_counter() - overhead_seconds()


def _cores_worth_using(execution: Execution, seconds: float) -> int:
    machine, used = execution.machine, reachable(execution.loaded, execution.job)
    size = max(sum(each.size for each in used if holds_device_data(each)), 1)
    room = _MOST_COPIED
    if machine.memory_limit is not None:
        room = min(room, machine.memory_limit - machine.used)
    repaid = int(seconds / (_LEAST_SECONDS + size * _SECONDS_PER_BYTE))
    return min(core_count(), repaid, room // size - 1)


def _share_out(execution: Execution, blocks: range, cores: int, tallies: Mapping[int, int]) -> bool:
    """Whether the blocks have been run."""
    from concurrent.futures import ThreadPoolExecutor, wait

    saved = [
        Saved.of(execution.machine, each) for each in reachable(execution.loaded, execution.job)
    ]
    ends = [len(blocks) * core // cores for core in range(cores + 1)]
    stretches = [blocks[start:end] for start, end in pairwise(ends)]

    def run(loaded: Loaded, stretch: range) -> int | None:
        outcome = Outcome(checked=False)
        own = Execution(loaded, execution.job, Budget(), outcome, 0)
        try:
            with loaded.machine.lock, own.started():
                own.run(stretch)
        except Fault:
            return None
        return None if outcome.findings or len(loaded.machine.findings) else outcome.steps

    # The machines close first, which is what stops the threads after an interrupt.
    with ThreadPoolExecutor(cores, "bgc-core") as pool, ExitStack() as machines:
        copies = [
            machines.enter_context(restored(execution.loaded.module, saved)) for _ in stretches
        ]
        runs = [pool.submit(run, *pair) for pair in zip(copies, stretches, strict=True)]
        while wait(runs, _WAKING_SECONDS).not_done:
            if execution.state.interrupted:  # No signal comes, if this is the machine's thread.
                raise Interrupted
        steps = [each.result() for each in runs]
        if None in steps:
            return False
        for copy in copies:
            _merge(execution.loaded, copy, saved, tallies)
    execution.state.steps += sum(filter(None, steps))
    return True


def _merge(loaded: Loaded, copy: Loaded, saved: list[Saved], tallies: Mapping[int, int]) -> None:
    import numpy as np

    for allocation, data in ((each.allocation, each.data) for each in saved if each.data):
        width = tallies.get(split_pointer(allocation.pointer)[0], 1)
        count = allocation.size // width
        views = (each.machine.view(allocation.pointer, allocation.size) for each in (loaded, copy))
        before, ours, theirs = (
            np.frombuffer(each, f"<u{width}", count) for each in (memoryview(data), *views)
        )
        for start in range(0, count, _MERGED_AT_ONCE):
            part = slice(start, start + _MERGED_AT_ONCE)
            ours[part] += theirs[part] - before[part]
