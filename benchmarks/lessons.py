"""Times whole programs from source to output, against the time that nvcc needs to build them.

python benchmarks/lessons.py [--repeats N] [--backend NAME] [FILE ...]

A new process always runs on the reference.
"""

from __future__ import annotations

import argparse
import itertools
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

from bgc.bench import cuda
from bgc.bench.compiling import run_as_cell, run_in_new_process
from bgc.bench.measuring import Unavailable, require, sample
from bgc.runtime.options import Backend

LESSONS = Path(__file__).parents[1] / "tests/conformance/lessons"
MAIN = r"\bmain\s*\([^)]*\)\s*\{"
KERNEL = r"__global__[^{;]*\{"
KERNEL_NAME = r"__global__[^{;]*?\b(?!__launch_bounds__)(\w+)\s*\("
LIMITS = {"main edited": 0.1, "kernels too": 0.1, "new process": 0.5}
edits = itertools.count(time.time_ns() % 10**9)  # Drivers keep their shaders on disk.


def run_edited(path: Path, functions: str, backend: Backend) -> None:
    number = next(edits)
    edit = rf"\g<0> volatile int edit = {number}; (void)edit;"
    source = re.sub(functions, edit, path.read_text())
    if KERNEL in functions:  # The edit is dead code, so only a new name reaches the driver.
        names = set(re.findall(KERNEL_NAME, source))
        source = "".join(f"#define {name} {name}_{number}\n" for name in names) + source
    output = run_as_cell(source, backend)
    require(bool(output), f"{path.name} printed nothing")


def run_anew(path: Path) -> None:
    run_in_new_process(path).check_returncode()


def seconds(run: Callable[[], object], repeats: int) -> float:
    run()
    return median(sample(run, repeats))


def ratios(path: Path, repeats: int, backend: Backend) -> list[float]:
    libraries = [f"-l{name}" for name in ("cublas", "curand") if name in path.read_text()]
    building = seconds(partial(cuda.nvcc, path, *libraries), repeats)
    runs = (partial(run_edited, path, each, backend) for each in (MAIN, f"{MAIN}|{KERNEL}"))
    return [seconds(run, repeats) / building for run in (*runs, partial(run_anew, path))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(LESSONS.glob("*.cu")))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--backend", default="reference")
    arguments = parser.parse_args()
    print(f"{'':32}", *(f"{name:>12}" for name in LIMITS))
    rows = []
    for path in arguments.files:
        try:
            rows.append(ratios(path, arguments.repeats, arguments.backend))
        except Unavailable:
            print(f"{path.stem:32} nvcc cannot build it here")
            continue
        print(f"{path.stem:32}", *(f"{ratio:12.3f}" for ratio in rows[-1]), flush=True)
    columns = list(zip(zip(*rows, strict=True), LIMITS.values(), strict=True))
    print(f"{'geometric mean':32}", *(f"{geometric_mean(each):12.3f}" for each, _ in columns))
    within = (sum(ratio <= limit for ratio in each) for each, limit in columns)
    print(f"{f'within the limit, of {len(rows)}':32}", *(f"{count:12}" for count in within))


if __name__ == "__main__":
    main()
