"""Decides whether a long launch is optimised, and how many of the CPU's cores it repays."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial

from bgc.ir.pointers import split_pointer
from bgc.overhead import overhead_seconds
from bgc.reference.compiling import repays_blockwise
from bgc.reference.execution import Execution
from bgc.reference.reach import reachable
from bgc.reference.sharing import Crew
from bgc.reference.snapshot import holds_device_data

LONG_STEPS = 40_000_000
_SAMPLE_STEPS = 2_000_000
_TRIAL_STEPS = 5_000_000  # Run on one core, to learn what a block costs.
# What a launch loses by starting one more core, and for each byte that is copied or merged.
_CORE_SECONDS, _SECONDS_PER_BYTE = 0.004, 7e-10
_SECONDS_PER_STEP = 2e-10  # A guess, until a trial.
_MOST_COPIED = 1 << 30


# Gives what `proof.separate_blocks` does, for a launch that would take so many seconds.
Separation = Callable[[float], Mapping[int, int] | None]


def core_count() -> int:
    """`BGC_CORES`, or all that this process may use."""
    chosen = os.environ.get("BGC_CORES", "")
    if chosen and not (chosen.isdecimal() and int(chosen)):
        raise ValueError(f"BGC_CORES must be a positive integer, not {chosen!r}")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(chosen or usable or 1)


def run_on_cores(execution: Execution, separate: Separation) -> None:
    with closing(Crew(execution)) as crew:
        execution.on_forecast = partial(_foresee, crew, separate)
        rest = range(execution.job.block_count)
        while rest and execution.outcome.checked:
            rest = execution.run_pass(rest, None)
        if rest and not repays_blockwise(execution.job):
            rest = _sample(execution, rest)
        if not rest:
            return
        crew.resume_at(rest.start)
        if trial := crew.take(from_front=True):
            started = _running_seconds()
            reached = execution.run_pass(trial, None, execution.steps + _TRIAL_STEPS).start
            block_seconds = max(_running_seconds() - started, 1e-6) / (reached - trial.start)
            crew.resume_at(reached)
            _grow(crew, separate, block_seconds, block_seconds * len(crew.left), len(crew.left))
        crew.finish()


def _foresee(crew: Crew, separate: Separation, blocks: range, block_steps: int) -> None:
    """A second core starts on what a check is not expected to reach, while that goes on."""
    execution, block_seconds = crew.execution, block_steps * _SECONDS_PER_STEP
    if block_steps * len(blocks) >= LONG_STEPS:
        execution.job = execution.job._replace(is_long=True)
    execution.compile_meanwhile()

    def start() -> None:
        if execution.outcome.checked:  # Compiling may have outlasted the check.
            # The launch loses nothing while that core starts, and gains all of its time, not half.
            seconds = 2 * block_seconds * len(crew.left) + _CORE_SECONDS
            _grow(crew, separate, block_seconds, seconds, most=2)

    if repays_blockwise(execution.job):  # Or a sample may yet change the code.
        crew.left = blocks[blocks.start // 4 + 1 :]  # The check may get further than foreseen.
        execution.machine.processor.meanwhile(start)


def _grow(
    crew: Crew, separate: Separation, block_seconds: float, seconds: float, most: int
) -> None:
    execution = crew.execution
    if _cores_worth_using(execution, seconds, ()) < 2 or (proved := separate(seconds)) is None:
        return
    # A proof also names wild pointers, which a helper has no copy of.
    copied = filter(holds_device_data, reachable(execution.loaded, execution.job))
    numbers = (split_pointer(each.pointer)[0] for each in copied)
    written = {number: proved[number] for number in numbers if number in proved}
    crew.grow(min(_cores_worth_using(execution, seconds, written), most), block_seconds, written)


def _sample(execution: Execution, blocks: range) -> range:
    """Runs the first few, to see whether the rest repay being optimised."""
    before = execution.steps
    rest = execution.run_pass(blocks, None, before + _SAMPLE_STEPS)
    steps, sampled = execution.steps - before, len(blocks) - len(rest)
    if steps * len(rest) >= LONG_STEPS * sampled:
        execution.job = execution.job._replace(is_long=True)
    return rest


def _running_seconds() -> float:
    return time.perf_counter() - overhead_seconds()


def _cores_worth_using(execution: Execution, seconds: float, written: Iterable[int]) -> int:
    """The nth core saves `seconds / (n * (n - 1))`."""
    if seconds < 2 * _CORE_SECONDS:
        return 1
    machine, used = execution.machine, reachable(execution.loaded, execution.job)
    size = 1 + sum(each.size for each in used if holds_device_data(each))
    size += sum(machine.entry(number).device_limit for number in written)
    room = _MOST_COPIED
    if machine.memory_limit is not None:
        room = min(room, machine.memory_limit - machine.used)
    repaid = 0.5 + math.sqrt(0.25 + seconds / (_CORE_SECONDS + size * _SECONDS_PER_BYTE))
    return min(core_count(), int(repaid), 1 + room // size)
