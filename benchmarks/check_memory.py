"""The peak memory of checking, which must follow the data and not the number of accesses.

python benchmarks/check_memory.py
"""

import resource
import subprocess
import sys

SOURCE = """__global__ void k(float *x, int turns) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (SWAPPED) i ^= 1;
    for (int turn = 0; turn < turns; turn++) x[i] = x[i] * 0.5f + 1;
}"""


def added_megabytes(count: int, turns: int, check: int) -> float:
    """With a `check` of 2, the index is one that no proof can follow."""
    import numpy as np

    import bgc

    source = SOURCE.replace("SWAPPED", str(check // 2))
    kernel = bgc.compile(source, backend="reference", check=bool(check))["k"]
    kernel[1, 256](np.ones(256, np.float32), 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    kernel[count // 256, 256](np.ones(count, np.float32), turns)
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def main() -> None:
    if sys.argv[1:]:
        print(f"{added_megabytes(*map(int, sys.argv[1:])):.0f}")
        return
    print("| Floats | Accesses to each | Unchecked (MB) | Proved (MB) | Watched (MB) |")
    print("|---|---|---|---|---|")
    for count, turns in ((1 << 20, 1), (1 << 20, 10), (10 << 20, 1)):
        commands = ([sys.executable, __file__, str(count), str(turns), c] for c in "012")
        peaks = (subprocess.check_output(each, text=True).strip() for each in commands)
        print(f"| {count:,} | {2 * turns} | {' | '.join(peaks)} |")


if __name__ == "__main__":
    main()
