"""The proof that spares a check the watch for races, held to the check that watches everything."""

import math
import random

import numpy as np
import pytest

import bgc
from bgc.proof import race_free
from bgc.runtime import race_proofs

PRELUDE = """
struct Pair { int x, y; };
__device__ int g[512];
__device__ void put(int *to, int value) { *to = value; }
__device__ int &at(const Pair &shape, int *cells, int y, int x) { return cells[y * shape.x + x]; }
__device__ void clear(Pair &pair) { pair.x = 0; }
__global__ void k(int *a, int *b, const int *in, int n, Pair shape) {
    __shared__ int s[512];
    extern __shared__ int d[];
    int t = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y;
    int i = blockIdx.x * size + t, v = t, j = 0;
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = threadIdx.y;
"""
OWN = ["i", "i", "i", "2 * i + 1", "n - i", "i + j * size * gridDim.x", "3 * i + j", "y * n + x"]
OTHERS = [
    *("t", "t", "t + j", "t + 1", "t + 4", "i + 1", "i - 1", "2 * i", "i / 2", "t / 4", "i / 8"),
    *("i % 32", "(t + 5) % size", "size - 1 - t", "t ^ 1", "in[i]", "0", "j", "v", "blockIdx.x"),
    *("blockIdx.x * n + j", "y * 4 + x", "(char)(i * 8)"),
    *("i ^ 4", "t ^ 6", "i ^ j", "(t - 3) ^ 2", "i ^ 32", "(2 * i + 1) ^ 8", "~t ^ -16"),
]
GUARDS = ["t == 0", "i == 3", "t < 8", "t >= 8", "i < n", "t % 2", "t < j", "in[i] > 9", "y == 0"]
GUARDS += ["(t ^ 1) > t", "(i ^ 4) > i", "(i ^ j) < i"]
GUARDS += ["x < n", "x <= n", "x > 0 && x < n", "t % 4 == 0", "i % 8 == 1", "(t & 3) == j"]
LOOPS = [
    "for (j = 0; j < 3; j++)",
    "for (j = 8; j > 0; j >>= 1)",
    "for (j = t; j < n; j += size)",
    "for (j = 0; j < in[t] % 3; j++)",
    "for (j = 0; j < 2 && {place} < 99; j++)",
]
ACCESSES = [
    *("{place} = v;", "{place} = v;", "{place} += 1;", "v += {place};", "put(&{place}, t);"),
    *("{{ int unused = {place}; }}", "atomicAdd(&{place}, 1);", "v = atomicMax(&{place}, t);"),
    *("((char *){array})[{index}] = t;", "((Pair *){array})[{index}].y = t;"),
    *("((Pair *){array})[{index}] = ((Pair *)b)[i];", "at(shape, {array}, y, x) = t;"),
    *("if (x < n) {array}[y * n + x] += t;", "if (x <= n) {array}[y * n + x] += t;"),
]
CONTROL = [*["__syncthreads();"] * 5, "__syncwarp();", "if (t > 20) return;", "j++;", "a += 1;"]


def random_body(choose, depth=0, in_loop=False):
    def fill(text):
        array = choose.choice("aaabbssdg")
        index = choose.choice(choose.choice([OWN, OTHERS]))
        return text.format(array=array, index=index, place=f"{array}[{index}]")

    def statement():
        kind = choose.random()
        if kind < 0.2 and depth < 2:
            return f"if ({choose.choice(GUARDS)}) {{ {random_body(choose, depth + 1, in_loop)} }}"
        if kind < 0.35 and not in_loop:
            return f"{fill(choose.choice(LOOPS))} {{ {random_body(choose, depth + 1, True)} }}"
        if kind < 0.55:
            jumps = ["if (t == j) break;", "if (t & 1) continue;"]
            return choose.choice(CONTROL[:-2] + jumps if in_loop else CONTROL)
        return fill(choose.choice(ACCESSES))

    return "\n".join(statement() for _ in range(choose.randint(1, 2 if depth else 5)))


def launch(monkeypatch, body, proving, grid=3, block=(8, 4), n=70, aliased=False):
    monkeypatch.setattr(race_proofs, "_WORTH_PROVING", 0 if proving else math.inf)
    kernel = bgc.compile(f"// {proving}{PRELUDE}{body}\n}}", backend="reference")["k"]
    a, b = np.zeros((2, 512), np.int32)
    a, b, data = a.copy(), b.copy(), np.arange(512, dtype=np.int32) * 7 % 64
    record = kernel.launch(
        grid, block, (a, a if aliased else b, data, n, (n, 1)), shared_bytes=2048
    )
    return record, (a.tolist(), b.tolist(), record.steps, record.checked)


def races_of(record):
    return [str(each) for each in record.findings if each.code == "race"]


@pytest.mark.parametrize("seed", range(4))
def test_a_proof_changes_no_finding(monkeypatch, seed):
    choose, proved, racy = random.Random(seed), 0, 0
    for _ in range(25):
        body = random_body(choose)
        shape = {
            "grid": choose.choice([1, 3]),
            "block": choose.choice([(8, 4), 40]),
            "n": choose.choice([5, 24, 70]),
            "aliased": choose.random() < 0.2,
        }
        watched, expected = launch(monkeypatch, body, False, **shape)
        spared, results = launch(monkeypatch, body, True, **shape)
        assert list(map(str, spared.findings)) == list(map(str, watched.findings)), (body, shape)
        assert results == expected, (body, shape)
        proved += race_free(spared.call).is_all
        racy += bool(races_of(watched))
    assert proved > 3 and racy > 3


@pytest.mark.parametrize(
    "body",
    [
        "a[i] += b[i];",
        "for (j = i; j < n; j += size * gridDim.x) a[j] *= 2;",
        "if (x < 20) a[y * 20 + x] = b[x];",
        "((Pair *)a)[i].x = ((Pair *)a)[in[i]].y;",
        "Pair copy = shape; if (x < copy.x) at(copy, a, y, x) = 1;",
        "a += blockIdx.x * n;" + "for (j = t; j < n; j += size) a[j]++;" * 2,
        "if (t % 8 == 0) s[t / 8] = t;",
        "atomicAdd(&a[in[i]], 1);",
        "if ((i ^ 4) > i) if (a[i] > a[i ^ 4]) v = a[i], a[i] = a[i ^ 4], a[i ^ 4] = v;",
        "s[t] = 0; __syncthreads(); atomicAdd(&s[in[i] % 32], 1); __syncthreads(); a[i] = s[t];",
        "d[t] = t; for (j = 16; j; j /= 2) { __syncthreads(); if (t < j) d[t] += d[t + j]; }",
        "for (j = 0; j < n; j++) { s[t] = j; __syncthreads(); v += s[in[j]]; __syncthreads(); }",
        "for (j = in[i]; j < in[i + 1]; j++) a[i] += b[j];",
    ],
)
def test_ordinary_kernels_are_proved(monkeypatch, body):
    record, _ = launch(monkeypatch, body, True)
    assert race_free(record.call).is_all


@pytest.mark.parametrize(
    "body",
    [
        "a[i] = 1; int unused = a[i + 1];",
        "a[i] = 1; while (a[i + 1] && n < 0) {}",
        "for (j = 0; j < n; j++) { at(shape, a, y, x) = t; clear(shape); }",
        "a[i] = 1; atomicAdd(&a[0], 1);",
        "if ((i ^ 4) > i) a[i] = a[i ^ 2];",
        "a[i] = 1; a[b - a + i + 1] = 1; b[i] = 2;",
        "a[i] = 1; __syncthreads(); v = a[95 - i];",
        "for (j = 0; j < n; j++) { s[t] = j; __syncthreads(); v += s[31 - t]; }",
    ],
)
def test_races_are_still_found(monkeypatch, body):
    assert races_of(launch(monkeypatch, body, True)[0])


@pytest.mark.parametrize("index", ["i", "i ^ n"])
def test_an_argument_that_keeps_changing_costs_few_proofs(monkeypatch, index):
    proved = []
    monkeypatch.setattr("bgc.proof.race_free", lambda *given: proved.append(1) or race_free(*given))
    source = f"""__global__ void k(int *a, int n) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        a[{index}] += n;
    }}"""
    kernel = bgc.compile(source, backend="reference")["k"]
    a = bgc.to_device(np.zeros(1 << 16, np.int32), backend="reference")
    for n in range(20):
        kernel[256, 256](a, n)
    assert 0 < len(proved) < 5


def test_an_argument_that_steers_nothing_soon_costs_no_more_proofs(monkeypatch):
    proved = []
    monkeypatch.setattr("bgc.proof.race_free", lambda *given: proved.append(1) or race_free(*given))
    monkeypatch.setattr(race_proofs, "_WORTH_PROVING", 1)
    source = """__global__ void k(int *a, int n) {
        int v = a[threadIdx.x];
        if (v >= 0 && n > 12) a[64] = threadIdx.x;
    }"""
    kernel = bgc.compile(source, backend="reference")["k"]
    a = bgc.to_device(np.zeros(65, np.int32), backend="reference")
    racy = [n for n in range(15) if races_of(kernel.launch(1, 64, (a, n)))]
    assert racy == [13, 14] and len(proved) == 4


def test_a_proof_for_one_float_does_not_hide_the_race_of_another(monkeypatch):
    monkeypatch.setattr(race_proofs, "_WORTH_PROVING", 0)
    source = """__global__ void k(int *a, float f) {
        a[*(int *)&f >> 30 ? 0 : threadIdx.x] = threadIdx.x;
    }"""
    kernel = bgc.compile(source, backend="reference")["k"]
    a = bgc.to_device(np.zeros(64, np.int32), backend="reference")
    assert [f for f in (1.0, 2.0) if races_of(kernel.launch(1, 64, (a, f)))] == [2.0]
