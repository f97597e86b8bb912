"""Reads that start early, and loops whose turns overlap."""

import random
import re

import numpy as np
import pytest

STATEMENTS = [
    "out[8 * t + K] = a + in[t + K];",
    "out[8 * t + K] += out[8 * t + J];",
    "a += out[8 * t + K];",
    "a = a * 3 + in[j + K];",
    "j = (j + K) & 31;",
    "j = in[t + K] & 31;",
    "tile[t] = t + K < n ? in[t + K] : a;",
    "a += tile[t];",
    "a += t > 3 && in[t - K] > 50;",
    "a += atomicAdd(&out[8 * t + K], in[j]);",
    "{ int m = j + J; if (in[m] & 1) m = K; a ^= in[m]; }",
    "if (in[t + K] > 97) return;",
]
TESTS = ["t < n", "j > K", "a & 1", "in[j] > 40", "out[8 * t + J] & 2"]


def numbers(count, dtype=np.int32):
    return np.random.default_rng(0).integers(0, 100, count).astype(dtype)


def random_code(choose, count, depth=2):
    def statement():
        if depth and choose(range(3)) == 0:
            arms = (random_code(choose, choose([0, 1, 2]), depth - 1) for _ in range(2))
            text = "if ({}) {{ {} }} else {{ {} }}".format(choose(TESTS), *arms)
        else:
            text = choose(STATEMENTS)
        return re.sub("[JK]", lambda _: str(choose(range(4))), text)

    return "\n".join(statement() for _ in range(count))


def random_kernel(seed):
    choose = random.Random(seed).choice
    return f"""__global__ void k(const int *in, unsigned *out, int n) {{
        __shared__ unsigned tile[16];
        int t = threadIdx.x, j = t;
        unsigned a = tile[t] = t;
        for (int turn = 0; turn < {choose([1, 37])}; turn++) {{
            {random_code(choose, choose([4, 9]))}
        }}
        out[8 * t + 7] = a + j + tile[t];
    }}"""


@pytest.mark.parametrize("first", range(0, 60, 20))
def test_random_reads_and_writes_give_what_the_reference_does(agrees, first):
    shaders = [
        agrees(random_kernel(seed), 1, 16, numbers(64), numbers(128, np.uint32), 9)
        for seed in range(first, first + 20)
    ]
    assert sum("early" in each for each in shaders) >= 5


def test_a_tile_and_its_halo_are_read_before_any_is_stored(agrees):
    source = """__global__ void k(const int *in, int *out, int n) {
        __shared__ int tile[10];
        int i = blockIdx.x * 8 + threadIdx.x;
        if (i >= n) return;
        int at = threadIdx.x + 1;
        tile[at] = in[i + 1];
        if (at == 1) tile[0] = in[i];
        if (at == 8 || i == n - 1) tile[at + 1] = in[i + 2];
        __syncthreads();
        out[i] = tile[at - 1] + tile[at] * tile[at + 1];
    }"""
    wgsl = agrees(source, 4, 8, numbers(31), numbers(29), 29)
    before_barrier = wgsl[wgsl.index("@compute") : wgsl.index("workgroupBarrier")]
    assert before_barrier.rindex("in[") < before_barrier.index("tile[")
    assert "inside(" not in wgsl


@pytest.mark.parametrize("subgroup_size", [None, 32])
@pytest.mark.parametrize("width", [300, 301, 303])
def test_a_thread_that_goes_along_a_row_stores_words(agrees, width, subgroup_size):
    source = """__global__ void k(const unsigned char *in, unsigned char *out, int width) {
        int row = threadIdx.x * width, sum = 0;
        for (int x = 0; x < width; x++) {
            sum += in[row + x] - in[row + max(x - 3, 0)];
            out[row + x] = sum;
        }
    }"""
    arrays = numbers(5 * width + 8, np.uint8), numbers(5 * width + 8, np.uint8)
    assert "<< 24u" in agrees(source, 1, 5, *arrays, width, subgroup_size=subgroup_size)


@pytest.mark.parametrize("turns", [0, 100, 101])
@pytest.mark.parametrize(
    "loop",
    [
        "for (int s = 0; s < n; s++) { TURN if (s % 7 == 3) continue; side ^= 1; }",
        "int s = 0; do { TURN side = 1 - side; } while (++s < n);",
    ],
)
def test_tiles_that_take_turns_go_round_twice(agrees, loop, turns):
    turn = "tile[1 - side][t] = tile[side][(t + 1) % 8] * 3 + s; __syncthreads();"
    source = f"""__global__ void k(unsigned *data, int n) {{
        __shared__ unsigned tile[2][8];
        int t = threadIdx.x, side = 0;
        tile[0][t] = tile[1][t] = data[t];
        __syncthreads();
        {loop.replace("TURN", turn)}
        data[t] = tile[side][t];
    }}"""
    wgsl = agrees(source, 1, 8, numbers(8, np.uint32), turns)
    assert "inside(" not in wgsl and "turns" not in wgsl
    assert not turns or wgsl.count("workgroupBarrier") == 3


@pytest.mark.parametrize("count", [900, 901])
@pytest.mark.parametrize("stride", [8, 7])
def test_shorts_read_in_a_loop_share_their_position(agrees, stride, count):
    source = """__global__ void k(const short *in, unsigned *out, int stride, int n) {
        unsigned sum = 0;
        for (int i = threadIdx.x; i < n; i += stride) sum = sum * 3 + in[i] - in[n - 1 - i];
        out[threadIdx.x] = sum;
    }"""
    shorts = numbers(count, np.int16) - np.int16(50)
    wgsl = agrees(source, 1, 8, shorts, numbers(8, np.uint32), stride, count)
    assert "inside(" not in wgsl
    assert count % 2 or "let shift" in wgsl


def test_a_loop_of_one_turn_needs_no_budget(agrees):
    source = """__global__ void k(int *a) {
        int *row = a + 2 * threadIdx.x;
        for (int j = 0; j >= 0 && row[j] > 30; j--) row[j + 1] = row[j];
        for (int j = threadIdx.x; j < 5; j += 8) row[0] += j;
    }"""
    assert "turns" not in agrees(source, 1, 8, numbers(16))


@pytest.mark.parametrize(("first", "overlaps"), [("0", True), ("threadIdx.x / 2", False)])
def test_turns_with_shuffles_overlap_only_if_all_lanes_count_alike(agrees, first, overlaps):
    source = f"""__global__ void k(const int *in, int *out) {{
        int t = threadIdx.x, sum = 0;
        for (int turn = {first}; turn < 301; turn++) {{
            sum = sum / 2 + in[turn * 8 + t];
            out[turn * 8 + t] = sum + __shfl_xor_sync(~0u, sum, 1);
        }}
    }}"""
    data = np.random.default_rng(0).integers(0, 100, 301 * 8, np.int32)
    wgsl = agrees(source, 1, 8, data, np.zeros_like(data), subgroup_size=32)
    assert ("early" in wgsl) is overlaps


@pytest.mark.parametrize(
    ("pragma", "term"),
    [
        ("#pragma unroll 4", "in[i]"),
        ("", " + ".join(f"in[i] % (i + {k})" for k in range(1, 13))),
    ],
    ids=["asked for", "dividing by its counter"],
)
def test_lanes_with_a_turn_fewer_still_shuffle_with_the_others(launch_as, pragma, term):
    source = f"""__global__ void k(const int *in, int *out, int n, int stride) {{
        int t = threadIdx.x;
        {pragma}
        for (int i = t; i < n; i += stride) {{
            out[n + i] = {term};
            out[i] = __shfl_xor_sync(~0u, i, 4);
        }}
    }}"""
    out = np.zeros(2 * 124, np.int32)
    launch_as(source, 1, 8, np.ones(124, np.int32), out, 124, 8, hardware=True, subgroup_size=32)
    np.testing.assert_array_equal(out[:120], np.arange(120) ^ 4)


@pytest.mark.parametrize("length", [68, 69, 70, 71, 72])
def test_a_window_of_bytes_that_reaches_the_end_is_read_in_words(agrees, length):
    source = """__global__ void k(const unsigned char *in, int *out, int n) {
        int t = threadIdx.x;
        if (t + 5 < n) for (int j = 0; j < 6; j++) out[t] = out[t] * 7 + in[t + j];
    }"""
    data = np.random.default_rng(0).integers(0, 256, length, np.uint8)
    wgsl = agrees(source, 1, 96, data, np.zeros(96, np.int32), length)
    assert ("word" in wgsl) is (length % 4 == 0)


@pytest.mark.parametrize(
    "statements",
    [
        "int c = in[t]; if (t == 0 || t == 63) return; out[t] = in[t - 1] + 2 * c + in[t + 1];",
        "for (int j = 0; j < 8; j++) { if (t + j >= 64) break; out[t] += in[t + j]; }",
    ],
)
def test_bytes_after_an_early_exit_are_not_read_outside_the_buffer(agrees, statements):
    source = f"__global__ void k(const char *in, int *out) {{ int t = threadIdx.x; {statements} }}"
    agrees(source, 1, 64, np.arange(64, dtype=np.int8), np.zeros(64, np.int32))
