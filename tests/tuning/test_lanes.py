"""Narrow stores that neighbouring lanes are proved to make together."""

import random

import numpy as np
import pytest

import bgc
from bgc.lowering import Target

pytestmark = pytest.mark.usefixtures("threads_stay_apart")

INDICES = ["i", "i + 4", "i + 1", "i + j", "i - 2 * (t & 1) + 2", "(size_t)i + 8 * j", "i % 64"]
CHANGES = [
    "i += 64;",
    "i += 2;",
    "j = t / 8 * 4;",
    "j = t >> 1;",
    "j = (t & 3) == 1;",
    "j = in[t] & 4;",
    "j += 4;",
    "if (TEST) return;",
    "if (TEST) { CHANGE }",
    "if (TEST) { CHANGE } else { CHANGE }",
    "for (int r = 0; r < n - 22; r++) { if (TEST) break; j ^= 4; }",
]
TESTS = ["t < 20", "t < 22", "t <= 11", "t > 12", "7 < t", "j < 4", "in[t] > 30", "t / 4 == 2", "n"]
STORES = [
    "STORE",
    "if (TEST) STORE",
    "for (int r = t; r < 50; r += 24) STORE",
    "for (int r = 0; r < n - 22; r++) { if (TEST) continue; STORE }",
    "for (int r = 0; r < n - 22; r++) { STORE if (TEST) break; }",
]


def random_kernel(seed):
    """Threads that meet in an element store the same there."""
    choose = random.Random(seed).choice
    code = f"CHANGE CHANGE {choose(STORES)}"
    store = f"{{ auto at = {choose(INDICES)}; out[at] = at * 37; }}"
    for word, options in [("CHANGE", CHANGES), ("STORE", [store]), ("TEST", TESTS)]:
        while word in code:
            code = code.replace(word, choose(options), 1)
    return f"""__global__ void k(const int *in, {["char", "short"][seed % 2]} *out, int n) {{
        int t = threadIdx.y * blockDim.x + threadIdx.x, i = t, j = 0;
        {code}
    }}"""


def random_launch(seed):
    numbers = np.random.default_rng(seed).integers(0, 100, 32).astype(np.int32)
    out = np.full(1024, 5, [np.int8, np.int16][seed % 2])
    return random_kernel(seed), 1, [32, 30, (8, 4), (6, 4), 32][seed % 5], numbers, out, 62


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_random_stores_give_what_the_reference_does(agrees, first):
    seeds = range(first, first + 40)
    shaders = [agrees(*random_launch(seed), subgroup_size=32) for seed in seeds]
    assert 2 < sum("subgroupShuffleXor" in each for each in shaders) < 30


@pytest.mark.parametrize(("width", "is_proved"), [(28, True), (30, False)])
def test_rows_of_whole_words_need_no_atomics(agrees, width, is_proved):
    source = """__global__ void k(char *out, int width) {
        if (threadIdx.x >= width) return;
        for (int y = 0; y < 40; y++) out[y * width + threadIdx.x] += y * threadIdx.x;
    }"""
    wgsl = agrees(source, 1, 32, np.ones(40 * width, np.int8), width, subgroup_size=32)
    assert ("atomic" not in wgsl) is is_proved


def test_chromium_accepts_lanes_that_only_exchange(tint, monkeypatch):
    monkeypatch.setattr("bgc.plan.shaders._EXACT_THREADS", 1)
    source = "__global__ void k(char *out) { out[threadIdx.x] = threadIdx.x; }"
    target = Target(frozenset({"subgroups"}), hardware=True, subgroup_size=32, browser=True)
    done = bgc.compile(source, backend="reference")["k"].launch(1, 32, [np.zeros(32, np.int8)])
    wgsl = done.inspect(target).wgsl.text
    assert "subgroupShuffleXor" in wgsl
    tint.check(wgsl)
