"""Host code and the CPU reference against the same work under scalar `g++ -O2`.

Each side is a whole program, already compiled, and is timed by the processor time that it takes.
"""

from __future__ import annotations

import io
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import bgc
from bgc.bench.measuring import Case, Measurement, Settings, Unavailable, require, sample
from bgc.program import Streams, run_program
from bgc.reference.cores import core_count

_SIDE = 512
_MANAGED = "void *ALLOCATE(size_t size) { void *p; cudaMallocManaged(&p, size); return p; }\n"
_END = 'printf("%g", c[12]); }'
_HEADER = "#include <cstdio>\n#include <cstdlib>\n"
_MATRICES = """
    const int n = SIDE;
    float *a = (float *)ALLOCATE(4 * n * n), *b = (float *)ALLOCATE(4 * n * n);
    float *c = (float *)ALLOCATE(4 * n * n);
    for (int i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;
"""
_VECTOR = """
    const int n = 16 * SIDE * SIDE;
    float *a = (float *)ALLOCATE(4 * n), *c = (float *)ALLOCATE(4 * n);
    for (int i = 0; i < n; i++) a[i] = i % 7, c[i] = 1;
"""

_HOST = {
    "rand-fill": """int main() {
        int *c = (int *)malloc(4L * 64 * SIDE * SIDE);
        for (int i = 0; i < 64 * SIDE * SIDE; i++) c[i] = rand();
        printf("%d", c[12]);
    }""",
    "check-loop": f"""int main() {{ {_MATRICES}
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {{
                float sum = 0;
                for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
                c[i * n + j] = sum;
            }}
        printf("%g", c[12]);
    }}""",
    "small-methods": """
    struct Vec {
        float x, y, z;
        Vec operator+(const Vec &o) const { return {x + o.x, y + o.y, z + o.z}; }
        Vec operator*(float s) const { return {x * s, y * s, z * s}; }
    };
    struct Array {
        Vec *data;
        int count;
        Vec &operator[](int i) { return data[i]; }
        int size() const { return count; }
    };
    void step(Array &p, Array &v) { for (int i = 0; i < p.size(); i++) p[i] = p[i] + v[i] * 0.5f; }
    int main() {
        Array p{new Vec[4096](), 4096}, v{new Vec[4096](), 4096};
        for (int i = 0; i < 4096; i++) v[i] = {1.f * i, 2, 3};
        for (int turn = 0; turn < SIDE * SIDE / 26; turn++) step(p, v);
        printf("%g", p[123].x);
    }""",
}

# Each is a kernel with its launch, then the same work as loops.
_KERNELS = {
    "saxpy": (
        _VECTOR,
        """(float *a, float *c, int n) {
            int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) c[i] = 2 * a[i] + c[i];
        }""",
        "k<<<n / 256, 256>>>(a, c, n);",
        "for (int i = 0; i < n; i++) c[i] = 2 * a[i] + c[i];",
    ),
    "tiled-matmul": (
        _MATRICES,
        """(float *a, float *b, float *c, int n) {
            __shared__ float as[16][16], bs[16][16];
            int x = threadIdx.x, y = threadIdx.y;
            int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
            float sum = 0;
            for (int t = 0; t < n; t += 16) {
                as[y][x] = a[row * n + t + x];
                bs[y][x] = b[(t + y) * n + col];
                __syncthreads();
                for (int i = 0; i < 16; i++) sum += as[y][i] * bs[i][x];
                __syncthreads();
            }
            c[row * n + col] = sum;
        }""",
        "k<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a, b, c, n);",
        """for (int r = 0; r < n; r += 16) for (int q = 0; q < n; q += 16) {
            float as[16][16], bs[16][16], sum[16][16] = {};
            for (int t = 0; t < n; t += 16) {
                for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                    as[y][x] = a[(r + y) * n + t + x], bs[y][x] = b[(t + y) * n + q + x];
                for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                    for (int i = 0; i < 16; i++) sum[y][x] += as[y][i] * bs[i][x];
            }
            for (int y = 0; y < 16; y++) for (int x = 0; x < 16; x++)
                c[(r + y) * n + q + x] = sum[y][x];
        }""",
    ),
    "reduction": (
        _VECTOR,
        """(float *a, float *c) {
            __shared__ float s[256];
            int t = threadIdx.x;
            s[t] = a[blockIdx.x * 256 + t];
            __syncthreads();
            for (int half = 128; half > 0; half /= 2) {
                if (t < half) s[t] += s[t + half];
                __syncthreads();
            }
            if (t == 0) c[blockIdx.x] = s[0];
        }""",
        "k<<<n / 256, 256>>>(a, c);",
        """for (int block = 0; block < n / 256; block++) {
            float s[256];
            for (int t = 0; t < 256; t++) s[t] = a[block * 256 + t];
            for (int half = 128; half > 0; half /= 2)
                for (int t = 0; t < 256; t++) if (t < half) s[t] += s[t + half];
            c[block] = s[0];
        }""",
    ),
}


def _side(settings: Settings) -> int:
    return max(round(_SIDE * settings.scale / 16), 1) * 16


def _cuda(name: str, side: int) -> str:
    start = f"{_HEADER}#define SIDE {side}\n{_MANAGED}"
    if name in _HOST:
        return start + _HOST[name]
    setup, kernel, launch, _ = _KERNELS[name]
    main = f"int main() {{ {setup} {launch} cudaDeviceSynchronize(); {_END}"
    return f"{start}__global__ void k{kernel} {main}"


def _native(name: str, side: int, repeats: int) -> tuple[bytes, list[float]]:
    if not shutil.which("g++"):
        raise Unavailable("g++ is not on the PATH")
    source = _HOST.get(name) or f"int main() {{ {_KERNELS[name][0]} {_KERNELS[name][3]} {_END}"
    report = 'fprintf(stderr, "%f", clock() / (double)CLOCKS_PER_SEC);'
    timed = f"#include <ctime>\nstruct Timer {{ ~Timer() {{ {report} }} }} timer;\n"
    flags = ["-O2", "-fno-tree-vectorize", "-DALLOCATE=malloc", f"-DSIDE={side}", "-x", "c++", "-"]
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "a.out")
        text = _HEADER + timed + source
        subprocess.run(["g++", *flags, "-o", program], input=text.encode(), check=True)
        runs = [subprocess.run([program], capture_output=True, check=True) for _ in range(repeats)]
    return runs[0].stdout, [float(run.stderr) for run in runs]


def _run(module: bgc.Module) -> bytes:
    output = bytearray()
    streams = Streams(output.extend, output.extend, io.BytesIO().read)
    result = run_program(module.ir, module.options, ["a.out"], streams)
    require(not result.findings, "the program has findings")
    return bytes(output)


@contextmanager
def _one_core() -> Iterator[None]:
    chosen = os.environ.get("BGC_CORES", "")
    os.environ["BGC_CORES"] = "1"
    try:
        yield
    finally:
        os.environ["BGC_CORES"] = chosen


def _ours(name: str, side: int, check: bool, repeats: int) -> tuple[bytes, list[float]]:
    module = bgc.compile(_cuda(name, side), backend="reference", check=check)
    with _one_core():
        output, seconds = _run(module), []
        for _ in range(repeats):
            start = time.process_time()
            _run(module)
            seconds.append(time.process_time() - start)
    return output, seconds


def _against_gxx(name: str, check: bool, settings: Settings) -> Measurement:
    expected, theirs = _native(name, _side(settings), settings.repeats)
    output, ours = _ours(name, _side(settings), check, settings.repeats)
    require(output == expected, f"bgc printed {output!r}, and g++ {expected!r}")
    return Measurement(ours, "g++ -O2", theirs)


def _on_every_core(settings: Settings) -> Measurement:
    """By the wall clock."""
    source = _cuda("tiled-matmul", 2 * _side(settings))
    run = partial(_run, bgc.compile(source, backend="reference", check=False))
    with _one_core():
        expected, alone = run(), sample(run, settings.repeats)
    require(run() == expected, "the result depends on the number of cores")
    return Measurement(sample(run, settings.repeats), f"1 of {core_count()} cores", alone)


def _tenfold(check: bool, settings: Settings) -> Measurement:
    """The reduction's work is the square of its side."""
    side = 4 * max(_side(settings) // 8, 1)
    sides = 4 * round(side * 10**0.5 / 4), side
    large, small = (_ours("reduction", each, check, settings.repeats)[1] for each in sides)
    return Measurement(large, "a tenth of the work", small)


CASES: dict[str, Case] = {
    f"{name}{'-checked' * check}": partial(_against_gxx, name, check)
    for name in (*_HOST, *_KERNELS)
    for check in (False, True)
} | {
    "every-core": _on_every_core,
    "tenfold": partial(_tenfold, False),
    "tenfold-checked": partial(_tenfold, True),
}
