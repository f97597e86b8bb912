"""Textbook kernels on wgpu by the GPU's own clock, beside `nvcc -O3` on an NVIDIA GPU."""

from __future__ import annotations

import time
from contextlib import ExitStack
from functools import partial

import numpy as np

import bgc
from bgc.bench import cuda
from bgc.bench.measuring import Case, Measurement, Settings, require, wgpu_adapter
from bgc.bench.workloads import TOLERANCE, WORKLOADS, Array, Workload, source_path

_WARM_UP = 5
_CLOCK_RAMP_SECONDS = 0.25  # An idle GPU runs at a fraction of its clock.
# A software adapter is a thousand times slower than the GPUs that the sizes are meant for.
_SOFTWARE_SCALE = 0.05
# Tensor cores are beyond WGSL's reach.
_APART = {"matmul_wmma"}


def _run(name: str, workload: Workload, repeats: int) -> tuple[Array, list[float]]:
    kernel = bgc.compile(source_path(name).read_text(), backend="wgpu", check=False)[name]
    with ExitStack() as held:
        arguments = [
            held.enter_context(bgc.to_device(each, "wgpu"))
            if isinstance(each, np.ndarray)
            else each
            for each in workload.arguments
        ]
        step = kernel.prepare(workload.grid, workload.block, arguments, workload.shared_bytes)
        held.enter_context(step).run(wait=True)
        output = np.asarray(arguments[workload.output_index])
        ramped = time.monotonic() + _CLOCK_RAMP_SECONDS * wgpu_adapter().hardware
        while time.monotonic() < ramped:
            for _ in range(_WARM_UP):
                step.run()
            step.wait()
        return output, step.time(repeats)


def _checked(who: str, workload: Workload, output: Array, seconds: list[float]) -> list[float]:
    error = workload.error(output)
    require(error <= TOLERANCE, f"{who} is off by {error:.2g} of the largest value")
    return seconds[_WARM_UP:]


def _measure(name: str, settings: Settings) -> Measurement:
    adapter, repeats = wgpu_adapter(), _WARM_UP + settings.repeats
    workload = WORKLOADS[name](settings.scale * (1 if adapter.hardware else _SOFTWARE_SCALE))
    theirs = []
    if "nvidia" in adapter.name.lower() and cuda.has_nvcc():
        theirs = _checked("CUDA", workload, *cuda.run(source_path(name), name, workload, repeats))
    ours = _checked("bgc", workload, *_run(name, workload, repeats))
    return Measurement(
        ours, "nvcc -O3", theirs, apart=name in _APART, peer_needs="an NVIDIA GPU and nvcc"
    )


CASES: dict[str, Case] = {name: partial(_measure, name) for name in WORKLOADS}
