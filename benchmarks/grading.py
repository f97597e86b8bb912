"""Marks classes of growing size, to show the time that a submission takes.

python benchmarks/grading.py [SIZE...]
"""

from __future__ import annotations

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from bgc.testing import Exercise, Output, grade, make_cases, rules

MODEL = """\
__global__ void total(const int *x, int *result, int n) {
    __shared__ int s[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    s[t] = i < n ? x[i] : 0;
    __syncthreads();
    for (int gap = 64; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(result, s[0]);
}
"""
# Ten students, each with a change to the model and the outcome that it deserves.
KINDS = [
    *[("", "", "passed")] * 4,
    ("gap = 64", "gap = 32", "wrong"),
    ("__syncthreads();", "", "finding"),
    ("i < n ? x[i] : 0", "x[i]", "finding"),
    ("gap > 0", "gap >= 0", "finding"),
    ("s[128];", "s[128]", "compile-error"),
    (MODEL, "", "not-implemented"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the marking of whole classes.")
    parser.add_argument("sizes", nargs="*", type=int, default=[20, 50, 200])
    sizes = parser.parse_args().sizes
    cases = make_cases(arguments, blocks=[128])
    exercises = {
        "right": Exercise(MODEL, cases),
        "shared": Exercise(MODEL, cases, rules=[rules.uses_shared_memory()]),
    }
    print("Submissions  Wall s  Wall s each  CPU s each")
    for size in sizes:
        wall, cpu = mark_class(size, exercises)
        print(f"{size:11} {wall:7.1f} {wall / size:12.2f} {cpu / size:11.2f}", flush=True)


def arguments(rng: np.random.Generator, n: int) -> tuple[object, ...]:
    return rng.integers(1, 100, n, np.int32), Output(1, np.int32, start=0), n


def mark_class(size: int, exercises: dict[str, Exercise]) -> tuple[float, float]:
    """The seconds on the clock, and those of all processors."""
    deserved = {}
    with tempfile.TemporaryDirectory() as folder:
        for student in range(size):
            name = f"{student:04}.cu"
            old, new, deserved[name] = KINDS[student % len(KINDS)]
            Path(folder, name).write_text(f"// Student {student}\n{MODEL.replace(old, new)}")
        wall, cpu = time.perf_counter(), cpu_seconds()
        marks = grade(folder, exercises, progress=False)
        wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    assert {name: own["right"].outcome for name, own in marks.items()} == deserved
    return wall, cpu


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


if __name__ == "__main__":
    main()
