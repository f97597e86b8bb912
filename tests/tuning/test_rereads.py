"""Reads of shared memory that a test has made already."""

import random

import numpy as np
import pytest

TESTS = ["s[i] > s[j]", "t % 3 && s[i] > s[j]", "s[i] > 20 && s[j] < 80", "s[i] < 9 || s[j] > 50"]
STEPS = [
    "{ int old = s[i]; s[i] = s[j]; s[j] = old; }",
    "sum += s[i] - s[j];",
    "s[i] += s[j];",
    "atomicAdd(&s[j], 3);",
    "*p = sum;",
    "j = i;",
    "if (s[j] & 1) s[i] = s[j] + 1; else sum -= s[i];",
    "for (int r = 0; r < n; r++) { sum += s[i]; s[i] += r; }",
    "sum += t & 4 ? s[j] : 1;",
]


def kernel(test, then, otherwise):
    return f"""__global__ void k(int *data, int n) {{
        __shared__ int s[64], other[64];
        int t = threadIdx.x, i = 2 * t, j = i + 1, sum = 0;
        s[i] = data[i], s[j] = data[j];
        int *p = data[i] & 1 ? s + i : other + i;
        if ({test}) {{ {then} }} {otherwise and f"else {{ {otherwise} }}"}
        data[2 * t] = s[i] + 1000 * sum, data[2 * t + 1] = s[j];
    }}"""


def numbers():
    return np.random.default_rng(0).integers(0, 100, 64).astype(np.int32)


@pytest.mark.parametrize("test", TESTS[:2])
def test_a_swap_reads_each_element_once(agrees, test):
    wgsl = agrees(kernel(test, STEPS[0], ""), 1, 32, numbers(), 40)
    assert "s[i] = tested_1;" in wgsl


@pytest.mark.parametrize("seed", range(30))
def test_what_has_changed_is_read_again(agrees, seed):
    draw = random.Random(seed)
    then, otherwise = (" ".join(draw.choices(STEPS, k=count)) for count in (3, seed % 3))
    agrees(kernel(draw.choice(TESTS), then, otherwise), 1, 32, numbers(), 40)


def test_a_test_of_many_parts_is_not_nested(agrees):
    test = " && ".join(f"s[i + {k % 2}] != {k + 100}" for k in range(130))
    agrees(kernel(test, "sum += s[i];", ""), 1, 32, numbers(), 40)


RANK = """__global__ void k(const int *data, int *rank, int n) {
    __shared__ int s[64];
    int t = threadIdx.x, own = s[t] = data[t], below = 0;
    __syncthreads();
    for (int j = 0; j < n; j++) COUNT;
    rank[t] = below;
}"""


@pytest.mark.parametrize("array", ["s", "data"])
@pytest.mark.parametrize("form", ["below += TEST", "if (TEST) below++"])
def test_a_test_reads_an_element_once_and_does_not_branch(launch_as, array, form):
    test = f"{array}[j] < own || ({array}[j] == own && j < t)"
    source, rank = RANK.replace("COUNT", form.replace("TEST", test)), np.zeros(64, np.int32)
    wgsl = launch_as(source, 1, 64, numbers(), rank, 64, hardware=True, math_unit=True)
    assert "||" not in wgsl and "&&" not in wgsl
    np.testing.assert_array_equal(rank[np.argsort(numbers(), kind="stable")], np.arange(64))


@pytest.mark.parametrize(
    "test",
    [
        "j + t < n && data[j + t] > own",
        "j + t >= n || (data[j + t] > 20 && data[j + t] < own)",
        "s[j] > 50 && s[(j + 1) % n] > s[j]",
        "own % 4 && j / (own % 4) > 9",
    ],
)
def test_a_part_that_is_skipped_has_no_effect(agrees, test):
    source = RANK.replace("COUNT", f"below += {test}")
    agrees(source, 1, 64, numbers(), np.zeros(64, np.int32), 64, math_unit=True)
