"""Times two kernels against each other on the GPU."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import numpy as np

import bgc
from bgc.runtime import quietly
from bgc.runtime.options import Options
from bgc.testing._candidate import Candidate
from bgc.testing._cases import Case, fresh_arguments

_ROUNDS = 9
_ON_GPU = Options(backend="wgpu", check=False)


def best_times(case: Case, *candidates: Candidate) -> list[float]:
    """Seconds by the GPU's clock. They take turns, so that a busy spell slows them alike."""
    with quietly():
        rounds = [[_time(each, case) for each in candidates] for _ in range(_ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _time(candidate: Candidate, case: Case) -> float:
    """On fresh arrays, so that a kernel cannot live on the work of its last launch."""
    with ExitStack() as stack:
        args: list[Any] = fresh_arguments(case)
        arrays = {id(each): each for each in args if isinstance(each, np.ndarray)}
        placed = {key: stack.enter_context(bgc.to_device(a, "wgpu")) for key, a in arrays.items()}
        args = [placed.get(id(each), each) for each in args]
        kernel = candidate.fresh(_ON_GPU, case)
        with kernel.prepare(case.grid, case.block, args, case.shared_bytes) as launch:
            return launch.time(1)[0]
