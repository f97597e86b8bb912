"""Managed and pinned memory stays on the GPU until host code touches it, in any way."""

import random

import numpy as np
import pytest

import bgc
from bgc.gpu.session import Gpu
from bgc.program import Streams, run_program
from support.programs import run_cuda

pytestmark = pytest.mark.usefixtures("adapter")

N = 2048
PRELUDE = f"""
#include <algorithm>
#include <numeric>
const int N = {N};
struct Pair {{ unsigned first, second; }};
struct Large {{ unsigned all[N]; }};
struct View {{ unsigned *data; }};
__managed__ unsigned global[N];
__global__ void mix(unsigned *to, const unsigned *from) {{
    int i = blockIdx.x * 64 + threadIdx.x;
    to[i] = to[i] * 3 + from[i] + 1;
}}
void launch(unsigned *to, unsigned *from) {{ mix<<<N / 64, 64>>>(to, from); }}
unsigned second(Pair pair) {{ return pair.second; }}
unsigned sum(const View &view) {{
    unsigned total = 0;
    for (int i = 0; i < N; i++) total += view.data[i];
    return total;
}}
void show(unsigned value) {{ printf("%u ", value); }}
int main() {{
    unsigned *managed, *pinned, *device, value;
    cudaMallocManaged(&managed, 4 * N); cudaMallocHost(&pinned, 4 * N); cudaMalloc(&device, 4 * N);
    for (int i = 0; i < N; i++) managed[i] = i, pinned[i] = 5 * i, global[i] = 7 * i;
"""


def put(array, where, values):
    array[where] = values
    return []


def launch(a, b):
    return put(a, ..., a * 3 + b + 1)


def twice(a, b):
    for _ in range(2):
        a[3:4] += 2
        launch(a, b)
    return []


# Host code on the arrays A and B, and a model that gives what it shows.
TOUCHES = {
    "show(A[9]);": lambda a, b: [a[9]],
    "A[9] = 4;": lambda a, b: put(a, 9, 4),
    "for (int i = 0; i < N; i++) A[i] ^= B[i];": lambda a, b: put(a, ..., a ^ b),
    "for (unsigned *p = A; p < A + N; p++) ++*p;": lambda a, b: put(a, ..., a + 1),
    "for (int i = 0; i < 4; i++) show((i % 2 ? B : A)[i]);": lambda a, b: [a[0], b[1], a[2], b[3]],
    "show(sum(View{A}));": lambda a, b: [a.sum(dtype=a.dtype)],
    "show(std::accumulate(A, A + N, 0u));": lambda a, b: [a.sum(dtype=a.dtype)],
    "std::reverse(A, A + N);": lambda a, b: put(a, ..., a[::-1].copy()),
    "show(second(((Pair *)A)[3]));": lambda a, b: [a[7]],
    "*(Large *)A = *(Large *)B;": lambda a, b: put(a, ..., b),
    "memcpy(A + 2, B, 400);": lambda a, b: put(a, slice(2, 102), b[:100]),
    "memset(A + 1, 0, 400);": lambda a, b: put(a, slice(1, 101), 0),
    'sscanf("17", "%u", A + 5);': lambda a, b: put(a, 5, 17),
    "cudaGetDeviceCount((int *)A + 6);": lambda a, b: put(a, 6, 1),
    "cudaMemset(A + 4, 0, 40);": lambda a, b: put(a, slice(4, 14), 0),
    "cudaMemset(A, 1, 4 * N);": lambda a, b: put(a, ..., 0x01010101),
    "cudaMemcpy(&value, A + 8, 4, cudaMemcpyDefault); show(value);": lambda a, b: [a[8]],
    "cudaMemcpy(A + 1, B, 40, cudaMemcpyDefault);": lambda a, b: put(a, slice(1, 11), b[:10]),
    "cudaMemcpy(device, B, 4 * N, cudaMemcpyDefault); launch(A, device);": launch,
    "for (int i = 0; i < 2; i++) { A[3] += 2; launch(A, B); cudaDeviceSynchronize(); }": twice,
}


@pytest.mark.parametrize("check", [None, False])
@pytest.mark.parametrize("seed", range(3))
def test_host_code_sees_and_changes_what_kernels_do(seed, check):
    rng, lines, shown = random.Random(seed), [], []
    ramp = np.arange(N, dtype=np.uint32)
    arrays = {"managed": ramp.copy(), "pinned": 5 * ramp, "global": 7 * ramp}
    for code, model in rng.sample(list(TOUCHES.items()), len(TOUCHES)):
        a, b = rng.sample(list(arrays), 2)
        for to, source in rng.sample([(a, b), (b, a)], rng.randint(1, 2)):
            lines.append(f"launch({to}, {source}); cudaDeviceSynchronize();")
            launch(arrays[to], arrays[source])
        lines.append(f"#define A {a}\n#define B {b}\n{code}\n#undef A\n#undef B")
        lines.append("cudaDeviceSynchronize();")
        shown += model(arrays[a], arrays[b])
    lines += [f"show(sum(View{{{name}}}));" for name in arrays]
    shown += [each.sum(dtype=each.dtype) for each in arrays.values()]
    printed = run_cuda(PRELUDE + "\n".join(lines) + "\n}", "wgpu", check=check)
    assert printed.split() == list(map(str, shown))


def test_a_string_from_a_kernel_is_printed():
    source = """__global__ void write(char *s, char c) { s[threadIdx.x] = threadIdx.x < 3 ? c : 0; }
        int main() {
            char *s; cudaMallocManaged(&s, 4);
            for (char c = 'a'; c < 'e'; c++) {
                write<<<1, 4>>>(s, c); cudaDeviceSynchronize(); printf("%s ", s);
            }
        }"""
    assert run_cuda(source, "wgpu", check=False) == "aaa bbb ccc ddd "


def test_only_what_the_host_touches_is_moved(monkeypatch):
    source = """__global__ void step(int *x, int *first) {
            int i = blockIdx.x * 64 + threadIdx.x;
            if (++x[i] && i == 0) *first = x[0];
        }
        int main() {
            int *x, *first; cudaMallocManaged(&x, 1 << 16); cudaMallocManaged(&first, 4);
            memset(x, 0, 1 << 16);
            for (*first = 0; *first < %d; cudaDeviceSynchronize()) step<<<256, 64>>>(x, first);
            printf("%%d", x[999]);
        }"""
    moved, read, write = [], Gpu.read, Gpu.write
    monkeypatch.setattr(Gpu, "write", lambda *a: moved.append(len(a[3])) or write(*a))
    monkeypatch.setattr(
        Gpu, "read", lambda gpu, reads: moved.extend(len(r.into) for r in reads) or read(gpu, reads)
    )
    counts = []
    for steps in (5, 25):
        moved.clear()
        assert run_cuda(source % steps, "wgpu", check=False) == str(steps)
        counts.append(moved.count(1 << 16))
    assert 0 < counts[0] == counts[1]


def findings(source):
    module = bgc.compile(source, backend="wgpu")
    result = run_program(module.ir, module.options, ["a"], Streams(len, len))
    return [finding.code for finding in result.findings]


def test_a_recall_does_not_hide_an_earlier_overflow():
    source = """__global__ void bump(int *x) { x[threadIdx.x]++; }
        void set(int *p, int i) { p[i] = 7; }
        int main() {
            int *managed, *host = (int *)malloc(16); cudaMallocManaged(&managed, 128);
            bump<<<1, 32>>>(managed); cudaDeviceSynchronize();
            set(host, 4); set(managed, 0);
        }"""
    assert findings(source) == ["out-of-bounds"]


@pytest.mark.parametrize("index", ["managed", "global"])
@pytest.mark.parametrize(("last", "found"), [(1, []), (40, ["out-of-bounds"])])
def test_a_check_has_what_only_an_unused_load_reads(index, last, found):
    source = f"""__managed__ int global[1];
        __global__ void set(int *x, int value) {{ *x = value; }}
        __global__ void look(int *managed, int *a, int *out) {{
            int unused = a[{index}[0]];
            *out = 1;
        }}
        int main() {{
            int *managed, *a, *out;
            cudaMallocManaged(&managed, 4); cudaMalloc(&a, 128); cudaMalloc(&out, 4);
            cudaMemset(a, 0, 128);
            for (int turn = 0; turn < 4; turn++) {{
                {index}[0] = 40 - {last};
                set<<<1, 1>>>({index}, turn < 3 ? 1 : {last});
                look<<<1, 1>>>(managed, a, out); cudaDeviceSynchronize();
            }}
        }}"""
    assert findings(source) == found


def test_a_launch_on_a_large_managed_array_is_still_checked():
    source = """__global__ void fill(int *x) { x[threadIdx.x] = 1; }
        __global__ void add(int *x, const int *unset) { x[threadIdx.x] += unset[threadIdx.x]; }
        int main() {
            int *x, *unset; cudaMallocManaged(&x, 40 << 20); cudaMalloc(&unset, 128);
            fill<<<1, 32>>>(x); add<<<1, 32>>>(x, unset); cudaDeviceSynchronize();
        }"""
    assert findings(source) == ["uninitialized"]
