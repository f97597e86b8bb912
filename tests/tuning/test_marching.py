"""Loops with barriers, whose reads for several turns start together."""

import random

import numpy as np
import pytest

PHASES = [
    "tile[t] = a + in[z * 8 + t]; __syncthreads(); a += tile[(t + 1) % 8]; __syncthreads();",
    "out[t] = a + in[z]; __syncthreads(); a ^= out[(t + 3) % 8]; __syncthreads();",
    "if (z & 1) a += in[z * 8 + 7 - t]; __syncthreads();",
    "a += __syncthreads_count(in[at] > 50);",
    "a += in[tile[t] & 63]; __syncthreads();",
    "if (t < 5) out[8 + at] = a * in[at + 8]; __syncthreads();",
    "if (t > 5 && in[at] > 95) return;",
]


def numbers(count):
    return np.random.default_rng(0).integers(0, 100, count).astype(np.uint32)


def marching(turn):
    return f"""__global__ void k(const unsigned *in, unsigned *out, int n) {{
        __shared__ unsigned tile[8];
        int t = threadIdx.x;
        unsigned a = tile[t] = t;
        size_t at = t;
        for (int z = 0; z < n; z++, at += 8) {{ {turn} }}
        out[400 + t] = a;
    }}"""


@pytest.mark.parametrize("turns", [33, 37, 48])
def test_a_stencil_reads_its_next_planes_before_the_first_barrier(agrees, turns):
    wgsl = agrees(marching(PHASES[0]), 1, 8, numbers(400), numbers(408), turns)
    assert wgsl[wgsl.index("@compute") : wgsl.index("workgroupBarrier")].count("in[") > 2


def test_what_other_threads_store_is_read_after_the_barrier(agrees):
    turn = "out[at + 8] = a; __syncthreads(); a += out[z * 8 + 15 - t] + in[at]; __syncthreads();"
    agrees(marching(turn), 1, 8, numbers(400), numbers(408), 37)


def test_random_phases_give_what_the_reference_does(agrees):
    shaders = []
    for seed in range(30):
        draw = random.Random(seed)
        source = marching(" ".join(draw.choices(PHASES, k=draw.randint(1, 3))))
        shaders.append(agrees(source, 1, 8, numbers(400), numbers(408), draw.randint(33, 48)))
    assert sum("early" in each for each in shaders) >= 5
