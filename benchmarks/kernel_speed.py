"""Times the same kernels under bgc's wgpu backend and under CUDA, after checking each answer.

    python benchmarks/kernel_speed.py [NAME...] [--scale 0.05] [--max-ratio 1.15]

The CUDA column needs an NVIDIA GPU, nvcc and CuPy, and is left out without them.
"""

from __future__ import annotations

import argparse
import importlib
import importlib.util
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import bgc
from bgc.bench.workloads import WORKLOADS, Array, Workload, source_path
from bgc.runtime import survey

TOLERANCE = 2e-5
WARM_UP = 10

# The output of the first launch, and the seconds that each later one took on the GPU.
Timing = tuple[Array, list[float]]


def _on_device(workload: Workload, upload: Callable[[Array], Any]) -> tuple[tuple[Any, ...], Any]:
    """The arguments, and the output among them."""
    is_array = [isinstance(each, np.ndarray) for each in workload.arguments]
    moved = tuple(
        upload(each) if isinstance(each, np.ndarray) else each for each in workload.arguments
    )
    return moved, moved[sum(is_array) - 1]


def run_bgc(name: str, workload: Workload, repeats: int) -> Timing:
    kernel = bgc.compile(source_path(name).read_text(), name=f"{name}.cu")[name]
    arguments, output = _on_device(workload, lambda array: bgc.to_device(array, backend="wgpu"))
    step = kernel.prepare(
        workload.grid,
        workload.block,
        arguments,
        shared_bytes=workload.shared_bytes,
        backend="wgpu",
        check=False,
    )
    step.run(wait=True)
    return output.numpy(), step.time(repeats)


def run_cuda(name: str, workload: Workload, repeats: int) -> Timing:
    cupy = importlib.import_module("cupy")
    with tempfile.TemporaryDirectory() as folder:
        binary, architecture = f"{folder}/{name}.cubin", cupy.cuda.Device().compute_capability
        options = ["-O3", "-std=c++17", f"-arch=sm_{architecture}", "-cubin", "-o", binary]
        subprocess.run(["nvcc", *options, source_path(name)], check=True)
        kernel = cupy.RawModule(path=binary).get_function(name)
    arguments, output = _on_device(workload, cupy.asarray)
    kernel(workload.grid, workload.block, arguments, shared_mem=workload.shared_bytes)
    first = output.get()
    # Nothing waits between launches, so the GPU's queue stays full and no gap is counted.
    events = [(cupy.cuda.Event(), cupy.cuda.Event()) for _ in range(repeats)]
    for start, end in events:
        start.record()
        kernel(workload.grid, workload.block, arguments, shared_mem=workload.shared_bytes)
        end.record()
    events[-1][1].synchronize()
    return first, [cupy.cuda.get_elapsed_time(*pair) / 1000 for pair in events]


def median_time(
    run: Callable[[str, Workload, int], Timing], name: str, workload: Workload, repeats: int
) -> float:
    output, times = run(name, workload, WARM_UP + repeats)
    if not (error := workload.error(output)) <= TOLERANCE:
        sys.exit(f"{name}: {run.__name__} gave a wrong answer, off by {error:.2g}")
    return statistics.median(times[WARM_UP:])


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WORKLOADS))
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks each side of the data")
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--max-ratio", type=float, help="fail if bgc / CUDA is ever above this")
    options = parser.parse_args(argv)
    if unknown := set(options.names) - set(WORKLOADS):
        parser.error(f"no such kernel: {', '.join(sorted(unknown))}")
    options.cuda = bool(shutil.which("nvcc") and importlib.util.find_spec("cupy"))
    if options.max_ratio and not options.cuda:
        parser.error("--max-ratio needs nvcc and CuPy")
    return options


def main(argv: Sequence[str] | None = None) -> None:
    options = parse(argv)
    adapters = survey()
    if adapters.chosen is None:
        sys.exit(f"no wgpu adapter: {adapters.problem}")
    print(f"{adapters.chosen.name}, {adapters.chosen.api}, driver {adapters.chosen.driver}\n")
    print("| Kernel | bgc (ms) | CUDA (ms) | Ratio |\n|---|---|---|---|")
    ratios = []
    for name in options.names or WORKLOADS:
        workload = WORKLOADS[name](options.scale)
        ours, peer = median_time(run_bgc, name, workload, options.repeats), " | "
        if options.cuda:
            theirs = median_time(run_cuda, name, workload, options.repeats)
            ratios.append(ours / theirs)
            peer = f"{theirs * 1000:.3f} | {ratios[-1]:.2f}"
        print(f"| `{name}` | {ours * 1000:.3f} | {peer} |", flush=True)
    if ratios:
        print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")
    if options.max_ratio and max(ratios) > options.max_ratio:
        sys.exit(f"a ratio of {max(ratios):.2f} is above {options.max_ratio}")


if __name__ == "__main__":
    main()
