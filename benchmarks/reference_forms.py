"""The unchecked reference on the usual forms of matmul and reduction, against scalar `g++ -O2`.

python benchmarks/reference_forms.py [NAME...]

g++ runs the plain loop, and so does none of the extra work of a tile or a tree. Each figure is the
least processor time of five runs of the computation alone, on one core.
"""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import numpy as np

import bgc

REPEATS = 5
SIDE, LENGTH = 500, 1 << 22
DTYPES = {"float": np.float32, "double": np.float64, "int": np.int32}

MATMUL = """__global__ void k(const T *a, const T *b, T *c, I n) {
    #if DYNAMIC
    extern __shared__ T tiles[];
    T (*as)[TILE] = (T (*)[TILE])tiles, (*bs)[TILE] = as + TILE;
    #else
    __shared__ T as[TILE][TILE], bs[TILE][TILE];
    #endif
    I x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    if (!BOUNDS && (row >= n || col >= n)) return;
    T sum = 0;
    for (I t = 0; t < n; t += TILE) {
        as[y][x] = !BOUNDS || (row < n && t + x < n) ? a[row * n + t + x] : 0;
        bs[y][x] = !BOUNDS || (col < n && t + y < n) ? b[(t + y) * n + col] : 0;
        __syncthreads();
        for (I i = 0; i < TILE; i++) sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    if (row < n && col < n) c[row * n + col] = sum;
}"""
MATMUL_IN_MEMORY = """__global__ void k(const T *a, const T *b, T *c, int n) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n && col < n)
        for (int i = 0; i < n; i++) c[row * n + col] += a[row * n + i] * b[i * n + col];
}"""
PLAIN_MATMUL = """for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
    T sum = 0;
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}"""

REDUCTION = """__device__ T warp_sum(T v) {
    for (int by = 16; by > 0; by >>= 1) v += __shfl_down_sync(0xffffffff, v, by);
    return v;
}
__global__ void k(const T *a, T *c, int n) {
    SHARED;
    unsigned t = threadIdx.x;
    T v = 0;
    for (size_t i = blockIdx.x * blockDim.x + t; i < n; i += blockDim.x * gridDim.x) v += a[i];
    STEPS
    if (t == 0) atomicAdd(c, s[0]);
}"""
STORE = "s[t] = v; __syncthreads();"
HALVE = "{ if (t < d) s[t] += s[t + d]; __syncthreads(); }"
DOUBLING = f"{STORE} for (unsigned d = 1; d < blockDim.x; d *= 2)"
SEQUENTIAL = f"{STORE} for (unsigned d = blockDim.x / 2; d > 0; d /= 2) {HALVE}"
INTERLEAVED = f"{DOUBLING} {{ if (t % (2 * d) == 0) s[t] += s[t + d]; __syncthreads(); }}"
STRIDED = f"{DOUBLING} {{ int i = 2 * d * t; if (i < 256) s[i] += s[i + d]; __syncthreads(); }}"
VOLATILE = (
    f"{STORE} for (unsigned d = blockDim.x / 2; d > 32; d /= 2) {HALVE}"
    "if (t < 32) { volatile T *w = s; w[t] += w[t + 32]; w[t] += w[t + 16]; w[t] += w[t + 8];"
    "w[t] += w[t + 4]; w[t] += w[t + 2]; w[t] += w[t + 1]; }"
)
SHUFFLES = (
    "v = warp_sum(v); if (t % 32 == 0) s[t / 32] = v; __syncthreads();"
    "if (t < 32) { v = warp_sum(t < 8 ? s[t] : 0); if (t == 0) s[0] = v; }"
)
PLAIN_SUM = "T sum = 0; for (int i = 0; i < n; i++) sum += a[i]; c[0] = sum;"

NATIVE = """#include <cstdio>
#include <ctime>
#include <vector>
__attribute__((noipa)) void work(const T *a, const T *b, T *c, int n) { LOOP }
int main() {
    std::vector<T> a(SIZE, 1), b(SIZE, 1), c(SIZE);
    for (int i = 0; i < REPEATS; i++) {
        clock_t start = clock();
        work(a.data(), b.data(), c.data(), N);
        printf("%f ", (clock() - start) / (double)CLOCKS_PER_SEC);
    }
}"""


class Form(NamedTuple):
    source: str
    loop: str
    type: str
    shape: tuple
    n: int


def defining(source, **macros):
    lines = (f"#define {name} {value}".replace("\n", " ") for name, value in macros.items())
    return "\n".join([*lines, source])


def matmul(tile=16, type="float", index="int", bounds=1, dynamic=0):
    source = defining(MATMUL, TILE=tile, T=type, I=index, BOUNDS=bounds, DYNAMIC=dynamic)
    n = SIDE if bounds else SIDE // tile * tile
    tiles = -(-n // tile)
    shape = (tiles, tiles), (tile, tile), dynamic * 16 * tile * tile
    return Form(source, PLAIN_MATMUL, type, shape, n)


def reduction(steps=SEQUENTIAL, type="float", blocks=LENGTH // 256, dynamic=0):
    shared = "extern __shared__ T s[]" if dynamic else "__shared__ T s[256]"
    source = defining(REDUCTION, T=type, SHARED=shared, STEPS=steps)
    return Form(source, PLAIN_SUM, type, (blocks, 256, dynamic * 2048), LENGTH)


FORMS = {
    "matmul-16": matmul(),
    "matmul-32": matmul(tile=32),
    "matmul-early-return": matmul(bounds=0),
    "matmul-size_t": matmul(index="size_t"),
    "matmul-dynamic": matmul(dynamic=1),
    "matmul-double": matmul(type="double"),
    "matmul-int": matmul(type="int"),
    "matmul-in-memory": matmul()._replace(source=defining(MATMUL_IN_MEMORY, T="float")),
    "sum-sequential": reduction(),
    "sum-double": reduction(type="double"),
    "sum-int": reduction(type="int"),
    "sum-dynamic": reduction(dynamic=1),
    "sum-interleaved": reduction(INTERLEAVED),
    "sum-strided": reduction(STRIDED),
    "sum-volatile": reduction(VOLATILE),
    "sum-shuffles": reduction(SHUFFLES),
    "sum-grid-stride": reduction(blocks=1024),
    "sum-grid-stride-shuffles": reduction(SHUFFLES, blocks=1024),
}


def reference_seconds(form):
    kernel = bgc.compile(form.source, backend="reference", check=False)["k"][form.shape]
    is_matmul = form.loop is PLAIN_MATMUL
    random, shape = np.random.default_rng(0), (form.n,) * (1 + is_matmul)
    inputs = [random.integers(0, 3, shape).astype(DTYPES[form.type]) for _ in shape]
    expected = inputs[0] @ inputs[1] if is_matmul else inputs[0].sum(keepdims=True)
    expected = expected.astype(inputs[0].dtype)
    resident, seconds = [bgc.to_device(each, backend="reference") for each in inputs], []
    for _ in range(1 + REPEATS):
        result = bgc.to_device(np.zeros_like(expected), backend="reference")
        start = time.process_time()
        kernel(*resident, result, form.n)
        seconds.append(time.process_time() - start)
        np.testing.assert_array_equal(result.numpy(), expected)
    return min(seconds)


def native_seconds(form):
    source = defining(NATIVE, T=form.type, LOOP=form.loop, N=form.n, SIZE=LENGTH, REPEATS=REPEATS)
    with tempfile.TemporaryDirectory() as folder:
        build = ["g++", "-O2", "-fno-tree-vectorize", "-x", "c++", "-", "-o", f"{folder}/a"]
        subprocess.run(build, input=source, text=True, check=True)
        return min(map(float, subprocess.check_output([f"{folder}/a"]).split()))


def main():
    os.environ["BGC_CORES"] = "1"
    print("| Form | Reference (ms) | Plain loop (ms) | Ratio |\n|---|--:|--:|--:|")
    for name in sys.argv[1:] or FORMS:
        ours, theirs = reference_seconds(FORMS[name]), native_seconds(FORMS[name])
        print(f"| {name} | {1e3 * ours:.1f} | {1e3 * theirs:.1f} | {ours / theirs:.1f} |")


if __name__ == "__main__":
    main()
