import random

import numpy as np
import pytest

import bgc
from bgc.proof import separate_blocks

N = 1000
PRELUDE = """
struct Matrix { int width; float *cells; };
__device__ void put(float *to, int at) { to[at] = at + threadIdx.x; }
__global__ void k(float *a, const int *b, int n) {
    __shared__ float s[1024], tile[16][16];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
"""


def launch_of(body, grid=4, block=256, n=N):
    kernel = bgc.compile(PRELUDE + body + "\n}")["k"]
    return kernel, (grid, block, (np.zeros(1 << 16, np.float32), np.zeros(2048, np.int32), n))


def proof_of(body, **how):
    kernel, launch = launch_of(body, **how)
    return kernel.prove(*launch)


SQUARE = {"grid": (3, 3), "block": (16, 16), "n": 40}


@pytest.mark.parametrize(
    ("body", "how"),
    [
        ("if (i < n) a[i] = b[i];", {}),
        ("if (i < n) a[i] = b[i];", {"grid": 1 << 22}),
        ("if (i >= n) return; a[n - 1 - i] = 1;", {}),
        ("for (size_t j = i; j < n; j += blockDim.x * gridDim.x) a[j] = t;", {"n": 60000}),
        ("for (int j = 0; j < 8; j++) a[i * 8 + j] = t;", {}),
        ("if (row < n && i < n) a[row * n + i] = t;", SQUARE),
        ("if (i % 32 == 0) a[i / 32] = t;", {}),
        ("if ((t & 31) == 0) s[t >> 5] = t;", {}),
        ("if (t == 0) a[blockIdx.x] = t;", {}),
        ("a[(i + 5) % 1024] = t;", {}),
        ("s[t] = t; __syncthreads(); s[255 - t] = t;", {}),
        ("s[t + 2] = t; if (t < 2) { s[t] = t; s[t + 258] = t; }", {}),
        ("for (int d = 128; d > 0; d >>= 1) { if (t < d) s[t] += s[t + d]; __syncthreads(); }", {}),
        (
            "for (int d = 2; d < 256; d *= 2) { if (d * t < 256) s[d * t] = t; __syncthreads(); }",
            {},
        ),
        ("for (int j = 0; j < n; j++) { s[t + j % 4] = t; __syncthreads(); }", {}),
        ("while (a[i] < b[i]) a[i] += 1;", {}),
        ("Matrix m{n, a}; if (i < n && row < n) put(m.cells, row * m.width + i);", SQUARE),
        ("((float4 *)a)[i] = make_float4(t, t, t, t);", {}),
        ("atomicAdd(&a[b[i]], 1.f);", {}),
    ],
)
def test_proved(body, how):
    assert repr(proof_of(body, **how)) == "proved: no two threads' writes collide"


@pytest.mark.parametrize(
    ("body", "how", "element"),
    [
        ("a[t] = i;", {}, "a[0]"),
        ("a[0] += b[i];", {}, "a[0]"),
        ("a[i / 2] = t;", {}, "a[0]"),
        ("a[row * n + i] = t;", SQUARE, "a[40]"),
        ("for (int j = i; j < n; j += blockDim.x) a[j] += 1;", {}, "a[256]"),
        ("for (int j = 0; j <= 8; j++) a[i * 8 + j] = t;", {}, "a[8]"),
        ("tile[3][t] = row;", SQUARE, "tile[3][0]"),
        ("s[t] = t;\ns[t + 1] = t;", {}, "s[1]"),
        ("for (int j = 0; j < n; j++) { s[t] = t; __syncthreads(); s[t + 1] = t; }", {}, "s[1]"),
        ("a[(unsigned char)i] = i;", {"grid": 1, "block": 257}, "a[0]"),
        ("*(float2 *)&a[2 * i] = make_float2(t, t); a[2 * i + 3] = t;", {}, "a[3]"),
    ],
)
def test_collision(body, how, element):
    proof = proof_of(body, **how)
    assert proof.verdict == "collision"
    assert (proof.findings[0].code, proof.findings[0].severity) == ("race", "error")
    assert f"both write `{element}" in proof.findings[0].message


def test_a_collision_names_both_threads_and_lines():
    (finding,) = proof_of("if (i == 3) a[7] = 1;\nif (i == 600) a[7] = 2;").findings
    assert finding.message.startswith(
        "thread (3,0,0) of block (0,0,0) and thread (88,0,0) of block (2,0,0) both write `a[7]`"
    )
    assert (finding.labels[0].span.line, finding.line) == (8, 9)


def test_storing_one_value_is_a_warning():
    assert [finding.severity for finding in proof_of("a[0] = 1;").findings] == ["warning"]


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("a[b[i]] = t;", "not affine"),
        ("a[i * i] = t;", "not affine"),
        ("if (b[i] == 7) a[0] = i;", "depends on the data"),
        ("if (b[i]) return; a[0] = i;", "depends on the data"),
        ("for (int j = 0; j < n; j++) { if (b[j]) break; a[i + j] = t; }", "depends on the data"),
        ("s[t] = t; __syncwarp(); s[t / 32 * 32 + (t + 1) % 32] = t;", "warp calls"),
        ("(*(float **)b)[i] = t;", "only when it runs"),
    ],
)
def test_not_proved(body, why):
    proof = proof_of(body)
    assert (proof.verdict, proof.findings) == ("not proved", ())
    assert repr(proof).startswith("not proved: line 8:")
    assert why in repr(proof)


def test_arguments_that_alias_are_one_array():
    kernel = bgc.compile(
        "__global__ void k(int *a, int *b) { int t = threadIdx.x; a[t] = b[t] = t; }"
    )
    x = np.zeros(100, np.int32)
    assert kernel["k"].prove(1, 32, (x, x[32:])).verdict == "proved"
    assert kernel["k"].prove(1, 32, (x, x[31:])).verdict == "collision"


def test_a_launch_too_long_to_check_still_shows_its_collision():
    source = """__global__ void k(int *a) {
        int sum = 0;
        for (int j = 0; j < 2000; j++) sum += j * sum + threadIdx.x;
        if (blockIdx.x >= 398) a[threadIdx.x] = sum;
    }"""
    launch = bgc.compile(source)["k"].launch(
        400, 256, (np.zeros(256, np.int32),), backend="reference"
    )
    assert not launch.checked
    assert [(finding.code, finding.line) for finding in launch.findings] == [("race", 4)]


@pytest.mark.parametrize(
    ("body", "independent"),
    [
        ("if (i < n) a[i] += b[b[i]];", True),
        ("s[t] = b[i]; __syncthreads(); if (t == 0) a[blockIdx.x] = s[1];", True),
        ("a[i] = a[blockIdx.x * blockDim.x];", True),
        ("a[i] = a[i + 1];", False),
        ("while (a[0] < 0) {} a[i] = 1;", False),
        ("atomicAdd(a, 1.f);", False),
        ("atomicAdd(&a[blockIdx.x], 1.f); atomicAdd(&s[0], 1);", True),
        ("atomicAdd(&COUNTS[b[i] % 4], 2); atomicSub(COUNTS, 1);", True),
        ("s[t] = atomicAdd(COUNTS, 1);", False),
        ("atomicAdd(COUNTS, 1); s[t] = a[0];", False),
        ("atomicAdd(COUNTS, 1); if (i == 0) a[0] = 0;", False),
        ("atomicAdd(COUNTS, 1); atomicAdd((unsigned long long *)a, 1ull);", False),
        ("atomicExch(COUNTS, i);", False),
        ("size_t j = i; if (j > 0) a[j - 1] = b[j - 1];", True),
        ("for (size_t j = i; j < n; j += 1024) a[j] = 0;", True),
        ("a[i] = b[((const size_t *)b)[t]];", True),
        ("if (i >= n + n) a[(1l << 38) + i] = 1;", True),
    ],
)
def test_independent_blocks(body, independent):
    kernel, launch = launch_of(body.replace("COUNTS", "((int *)a)"))
    call = kernel.launch(*launch, backend="reference", check=False).call
    assert (separate_blocks(call) is not None) == independent


def random_writes(rng):
    """One body for CUDA and for Python, whose `/` and `%` agree since no operand is negative."""

    def index(names):
        text = " + ".join(f"{rng.choice([0, 1, 1, 2, 5, 6, 18, 40])} * {name}" for name in names)
        return rng.choice(["({})", "({})", "({}) / 2", "({}) % 37", "({}) & 30"]).format(text)

    return [
        (
            rng.randint(1, 3),
            f"({index('tgj')}) {rng.choice(['<', '>', '!=', '=='])} {rng.randint(0, 30)}",
            f"({index('tgj')}) + {rng.randint(0, 150)}",
        )
        for _ in range(2)
    ]


@pytest.mark.parametrize("seed", range(40))
def test_random_kernels_agree_with_enumerating_their_writes(seed):
    writes = random_writes(random.Random(seed))
    body = "int g = blockIdx.x;" + "".join(
        f"for (int j = 0; j < {turns}; j++) if ({guard}) a[{index}] = i;"
        for turns, guard, index in writes
    )
    writers = {}
    for turns, guard, index in writes:
        for t, g, j in np.ndindex(6, 3, turns):
            names = {"t": t, "g": g, "j": j}
            if eval(guard.replace("/", "//"), names):
                writers.setdefault(eval(index.replace("/", "//"), names), set()).add((t, g))
    collides = any(len(threads) > 1 for threads in writers.values())
    assert proof_of(body, grid=3, block=6).verdict == ("collision" if collides else "proved")
