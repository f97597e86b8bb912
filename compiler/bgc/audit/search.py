"""Looks for a launch on which a kernel is free of faults and races, and computes something."""

from __future__ import annotations

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bgc import ir
from bgc.analysis.geometry import most_threads, room_for_dynamic_shared
from bgc.audit import compare
from bgc.audit.inputs import synthesize
from bgc.audit.results import Race, Trial
from bgc.audit.subject import Subject
from bgc.diagnostics import Diagnostic, KernelError
from bgc.diagnostics.codes import audit as codes
from bgc.diagnostics.codes.execution import RACE, STEP_LIMIT
from bgc.frontend.sema.scouting import Configuration

_MOST_TRIALS = 80
_MOST_STEPS = 30_000_000
_MOST_OUTPUT = 1 << 17  # Bytes. A kernel that prints an array may do so in every thread.
_MOST_ENDLESS = 4
_DYNAMIC_SHARED_BYTES = 16 << 10
_LINES: list[tuple[int, ...]] = [(128,), (32,), (256,), (64,), (512,), (1024,), (1,)]
_SQUARES = [(16, 16), (32, 4), (128,), (32, 32), (8, 8), (32, 8), (32, 16), (4, 4)]
# Unequal sizes come first, since they show a swapped index.
_INTEGERS = [
    (256, 128, 64, 32),
    (128,),
    (32,),
    (2, 32, 64, 4),
    (256,),
    (64,),
    (1024,),
    (8,),
    (4096, 1024, 4, 1),
    (1, 2, 128, 256),
    (2,),
    (1,),
    (0, 64, 8),
]


class Found(NamedTuple):
    trial: Trial
    outputs: compare.Buffers


def candidates(subject: Subject, launches: Sequence[Configuration]) -> list[Trial]:
    """The likeliest first. Blocks come from the source's own launches and template arguments."""
    function = subject.function
    # The library's headers read every index, to work out the lane.
    builtins = {use.builtin.name for use in subject.builtins() if not use.span.file.library}
    grid = tuple(2 if f"block_idx_{axis}" in builtins else 1 for axis in "xyz")
    usual = _SQUARES if "thread_idx_y" in builtins else _LINES
    blocks = list(dict.fromkeys(_blocks(function, launches, usual)))
    shared = [0, 0]
    if any(each.space is ir.Space.DYNAMIC_SHARED for each in subject.code.globals):
        room = max(0, room_for_dynamic_shared(function))
        written = next((each.shared_bytes for each in launches if each.shared_bytes), None)
        shared = [min(written or _DYNAMIC_SHARED_BYTES, room), room]
    sizes = [(grid, shared[0]), ((1, 1, 1), shared[1])]
    takes_integers = not all(
        isinstance(each.type, ir.PointerType | ir.FloatType) for each in function.parameters
    )
    has_constants = any(each.space is ir.Space.CONSTANT for each in subject.code.globals)
    integers = _INTEGERS if takes_integers or has_constants else _INTEGERS[:1]
    choices = itertools.product(range(len(blocks)), range(len(integers)), range(len(sizes)))
    trials = (
        Trial(sizes[k][0], blocks[i], sizes[k][1], integers[j])
        for i, j, k in sorted(choices, key=lambda c: 1.5 * c[0] + c[1] + 3 * c[2])
    )
    return list(dict.fromkeys(trials))[:_MOST_TRIALS]


def _blocks(
    function: ir.Function, launches: Sequence[Configuration], usual: list[tuple[int, ...]]
) -> Iterator[tuple[int, ...]]:
    numbers = map(int, re.findall(r"\b\d+\b", function.name))
    dimensions = len(usual[0])
    blocks = [
        *(each.block for each in launches if each.block),
        *((number,) * dimensions for number in numbers if number and number**dimensions % 32 == 0),
        *usual,
        (1,),
    ]
    most = most_threads(function)
    return (block for block in blocks if min(block) > 0 and math.prod(block) <= most)


def search(subject: Subject, trials: Sequence[Trial]) -> tuple[Found | Diagnostic, Race | None]:
    """The first trial that will do, with its outputs on the reference, or why none does; and the
    commonest race on the way."""
    races: list[Race] = []
    found = _search(subject, trials, races)
    if not races:
        return found, None
    ((place, count),) = Counter((each.file, each.line) for each in races).most_common(1)
    race = next(each for each in races if (each.file, each.line) == place)
    return found, replace(race, launches=count)


def _search(subject: Subject, trials: Sequence[Trial], races: list[Race]) -> Found | Diagnostic:
    faults: list[Diagnostic] = []
    idle = False
    too_slow: set[tuple[int, ...]] = set()
    for first in (each for each in trials if each.integers not in too_slow):
        for trial in (first, replace(first, positive=True)):
            inputs = synthesize(subject.code, trial)
            try:
                launch = subject.run(
                    trial,
                    inputs,
                    backend="reference",
                    check=True,
                    max_steps=_MOST_STEPS,
                    max_output=_MOST_OUTPUT,
                )
                found = launch.findings
            except KernelError as error:
                found = error.diagnostics
            if found:
                faults.append(found[0])
                # Beside another error, a race may only show that the launch does not suit.
                if (race := Race.among(found)) and all(
                    each.code == RACE.name or each.severity != "error" for each in found
                ):
                    races.append(replace(race, launch=trial))
                break
            idle = True
            written = compare.written(synthesize(subject.code, trial).buffers, inputs.buffers)
            finite = np.isfinite(written)
            if written[finite].any() and (finite.all() or trial.positive):
                return Found(trial, inputs.buffers)
            if not written.size:
                break
        if found and found[0].code == STEP_LIMIT.name:
            too_slow.add(first.integers)
        if len(too_slow) == _MOST_ENDLESS:
            break
    if idle:
        message = "no launch that is free of findings writes a finite value other than zero"
        message += f"; {len(races)} of the others had a race" if races else ""
        return codes.TRIVIAL_OUTPUT.error(subject.function.span, message)
    commonest = Counter(fault.code for fault in faults).most_common(1)[0][0]
    fault = next(each for each in faults if each.code == commonest)
    message = f"all {len(faults)} launches failed, most with {fault.code}: {fault.message}"
    return codes.NO_CLEAN_LAUNCH.error(fault.span, message)
