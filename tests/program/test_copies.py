"""Pitched copies and fills between launches, and the round trips that a program's copies take."""

import random

import numpy as np
import pytest

from bgc.gpu.link import Link
from bgc.runtime import rows
from support.programs import run_cuda

pytestmark = pytest.mark.usefixtures("adapter")

N = 509
PRELUDE = f"""
const int N = {N};
__global__ void mix(unsigned char *x) {{ x[blockIdx.x] = x[blockIdx.x] * 5 + blockIdx.x; }}
int main() {{
    unsigned char host[N], *a, *b, *managed, *pinned;
    cudaMalloc(&a, N); cudaMalloc(&b, N);
    cudaMallocManaged(&managed, N); cudaMallocHost(&pinned, N);
    for (int i = 0; i < N; i++) host[i] = i, managed[i] = 3 * i, pinned[i] = 7 * i;
    cudaMemset(a, 0, N); cudaMemset(b, 0, N);
"""
SHOW = """cudaMemcpy(host, NAME, N, cudaMemcpyDefault);
for (int i = 0; i < N; i++) printf("%d ", host[i]);"""


def random_program(seed):
    draw, ramp = random.Random(seed), np.arange(N)
    factors = {"host": 1, "a": 0, "b": 0, "managed": 3, "pinned": 7}
    arrays = {name: (ramp * factor).astype(np.uint8) for name, factor in factors.items()}
    lines = []

    def some_rows(name, width, height):
        pitch = draw.randint(width, 40)
        start = draw.choice([0, draw.randint(0, N - pitch * (height - 1) - width)])
        places = start + pitch * np.arange(height)[:, None] + np.arange(width)
        return f"{name} + {start}, {pitch}", places

    for _ in range(40):
        to, source = draw.sample(sorted(arrays), 2)
        width, height = draw.randint(1, 30), draw.randint(1, 12)
        target, places = some_rows(to, width, height)
        action = draw.choice(["launch", "copy", "copy", "fill"]) if to != "host" else "copy"
        if action == "launch":
            lines.append(f"mix<<<N, 1>>>({to});")
            arrays[to] = (arrays[to] * 5 + ramp).astype(np.uint8)
        elif action == "fill":
            byte = draw.choice([0, 201])
            lines.append(f"cudaMemset2D({target}, {byte}, {width}, {height});")
            arrays[to][places] = byte
        else:
            origin, taken = some_rows(source, width, height)
            lines.append(f"cudaMemcpy2D({target}, {origin}, {width}, {height}, cudaMemcpyDefault);")
            arrays[to][places] = arrays[source][taken]
    lines += [SHOW.replace("NAME", name) for name in arrays]
    return PRELUDE + "\n".join(lines) + "}", np.concatenate(list(arrays.values())).tolist()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("backend", "check"), [("reference", None), ("wgpu", None), ("wgpu", False)]
)
def test_rows_are_those_of_numpy(monkeypatch, backend, check, seed):
    monkeypatch.setattr(rows, "_CLOSE_PITCH", 30)
    source, expected = random_program(seed)
    assert list(map(int, run_cuda(source, backend, check=check).split())) == expected


@pytest.fixture
def trips(monkeypatch):
    """Gives a program's output, and how often it waited for the GPU."""
    names, request = [], Link.request
    monkeypatch.setattr(Link, "request", lambda *c: (names.append(c[1]), request(*c))[1])

    def run(source, check=False):
        run_cuda(source, "wgpu", check=check)
        names.clear()
        return run_cuda(source, "wgpu", check=check), len(names)

    return run


def test_rows_come_back_together(trips):
    output, count = trips("""
    __global__ void k(char *x, size_t pitch) { x[blockIdx.x * pitch + threadIdx.x] = blockIdx.x; }
    int main() {
        char host[100][33], *x; size_t pitch; cudaMallocPitch(&x, &pitch, 33, 100);
        k<<<100, 33>>>(x, pitch);
        cudaMemcpy2D(host, 33, x, pitch, 33, 100, cudaMemcpyDeviceToHost);
        printf("%d", host[99][32]);
    }""")
    assert (output, count) == ("99", 1)


@pytest.mark.parametrize(
    "read",
    [
        "cudaMemcpyFromSymbol(&last, symbol, 4)",
        "cudaMemcpy(&last, table + 9, 4, cudaMemcpyDeviceToHost)",
        "cudaDeviceSynchronize(); cudaMemcpyFromSymbol(&last, symbol, 4)",
        "cudaDeviceSynchronize(); last = *managed",
    ],
)
def test_a_small_result_comes_back_with_the_wait(trips, read):
    source = """__device__ int symbol;
    __global__ void k(int *table, int *managed, int turn) { table[9] = *managed = symbol = turn; }
    int main() {
        int *table, *managed, last, sum = 0;
        cudaMalloc(&table, 4000); cudaMallocManaged(&managed, 4);
        for (int i = 1; i <= TURNS; i++) { k<<<1, 1>>>(table, managed, i); READ; sum += last; }
        printf("%d", sum);
    }""".replace("READ", read)
    (few, before), (more, after) = (trips(source.replace("TURNS", n)) for n in ("10", "20"))
    assert (few, more, after - before) == ("55", "210", 10)


@pytest.mark.parametrize(("clock", "each"), [("", 1), ("clock();", 2)])
def test_large_inputs_of_a_check_come_with_the_wait_unless_it_may_be_timed(trips, clock, each):
    source = """__global__ void k(int *table, int turn) { table[9] += turn; }
    int main() {
        int *table, last; cudaMalloc(&table, 1 << 16); cudaMemset(table, 0, 1 << 16); CLOCK
        for (int i = 1; i <= TURNS; i++) k<<<1, 1>>>(table, i);
        cudaMemcpy(&last, table + 9, 4, cudaMemcpyDeviceToHost);
        printf("%d", last);
    }""".replace("CLOCK", clock)
    (few, before), (more, after) = (trips(source.replace("TURNS", n), True) for n in ("10", "20"))
    assert (few, more, after - before) == ("55", "210", 10 * each)
