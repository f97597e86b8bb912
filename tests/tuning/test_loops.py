"""Loops in their less plain forms, and buffers that they swap."""

import random

import numpy as np
import pytest

import bgc

FORMS = [
    "for (T i = FIRST; i + 3 < LAST; i += STEP) { BODY }",
    "for (T i = FIRST, end = i + STEP * (LAST / 8); i != end; i += STEP) { BODY }",
    "for (T i = STEP * (LAST / 8); i != 0; i -= STEP) { BODY }",
    "T i = FIRST; do { BODY } while ((i += STEP) < LAST);",
    "T i = FIRST; do { if (i % 3 == 1) continue; BODY } while ((i += STEP) < LAST);",
    "T i = LAST; do { BODY } while (i-- > 40);",
    "for (T i = FIRST;;) { BODY i += STEP; if (i >= LAST) break; }",
]
TOGGLES = [
    "a ^= 1;",
    "a = 5 - a;",
    "a = (a + 1) % 3;",
    "{ int t = a; a = b; b = t; t = a; }",
    "{ int t = a + b; a = b; b = t & 63; }",
    "{ int t = b; if (sum & 1) t = 9; a = t; }",
    "if (a < 20) a = b + 1, b = a;",
]


def numbers(count):
    return np.random.default_rng(0).integers(0, 100, count).astype(np.int32)


@pytest.mark.parametrize("seed", range(35))
def test_a_random_loop_gives_what_the_reference_does(agrees, seed):
    choose = random.Random(seed).choice
    body = f"sum = sum * 3 + in[i] + in[a] + (i < LAST) + (a < 2) + (b < 7); {choose(TOGGLES)}"
    loop = FORMS[seed % len(FORMS)].replace("BODY", body)
    source = f"""#define FIRST {choose(["0", "threadIdx.x", "7 * threadIdx.x"])}
    #define LAST {choose(["n", "(n - threadIdx.x)", "50"])}
    #define STEP {choose([1, 2, 4, 5])}
    __global__ void k(const int *in, unsigned *out, int n) {{
        using T = {choose(["int", "unsigned", "long", "size_t", "short"])};
        unsigned sum = 0;
        int a = 0, b = {choose([1, 6])};
        {loop}
        out[threadIdx.x] = sum + a;
    }}"""
    agrees(source, 1, 16, numbers(256), np.zeros(16, np.uint32), 90)


def test_swapped_tiles_are_one_array_with_no_guards(agrees):
    source = """__global__ void k(int *data) {
        __shared__ int even[32], odd[32];
        int *from = even, *to = odd, t = threadIdx.x;
        from[t] = data[t];
        for (int turn = 0; turn < 1001; turn++) {
            __syncthreads();
            to[t] = (from[t] + from[(t + 1) % 32]) % 97;
            int *held = from; from = to; to = held;
        }
        data[t] = from[t] + even[t];
    }"""
    wgsl = agrees(source, 1, 32, numbers(32))
    assert "even_odd" in wgsl and "inside(" not in wgsl and "by_pointer" not in wgsl


@pytest.mark.parametrize(
    "statements",
    [
        "best = next.value > best.value ? next : best;",
        "Pair &kept = next.value > best.value ? next : best; next.value++; best.at = kept.value;",
        "Pair kept = in[i] & 1 ? next : in[i] & 2 ? best : other; other = best; best = kept;",
        "best.value = std::max(std::min(best.value, next.at), other.value); other = next;",
    ],
)
def test_a_choice_between_locals_keeps_them_in_registers(agrees, statements):
    source = f"""#include <algorithm>
    struct Pair {{ int value, at; }};
    __global__ void k(const int *in, int *out) {{
        Pair best{{-1, 0}}, other{{3, 4}};
        for (int i = threadIdx.x; i < 500; i += 4) {{ Pair next{{in[i], i}}; {statements} }}
        out[threadIdx.x] = best.value * 1000 + best.at + other.at;
    }}"""
    assert "by_pointer" not in agrees(source, 1, 4, numbers(500), np.zeros(4, np.int32))


@pytest.mark.parametrize(
    "statements",
    [
        "sum += i < 70 ? in[i] : none;",
        "sum += i & 1 ? in[i] : other[i / 2];",
        "const Pair &kept = i < 70 ? in[i] : none; i++; none.at++; sum += kept;",
        "Pair two[2] = {in[i % 70], none}; for (int j : {0, 1}) sum += i + j < 9 ? two[j] : none;",
    ],
)
def test_a_choice_between_elements_reads_only_the_chosen_one(agrees, statements):
    end = 70 if "other" in statements else 99
    source = f"""#include <initializer_list>
    struct Pair {{
        int value, at;
        __device__ void operator+=(const Pair &p) {{ value += p.value * (at += p.at); }}
    }};
    __global__ void k(const int *first, const int *second, int *out) {{
        const Pair *in = (const Pair *)first, *other = (const Pair *)second;
        Pair sum{{0, 0}}, none{{1, 2}};
        for (int i = threadIdx.x; i < {end}; i += 4) {{ {statements} }}
        out[threadIdx.x] = sum.value;
    }}"""
    wgsl = agrees(source, 1, 4, numbers(140), numbers(70)[::-1].copy(), np.zeros(4, np.int32))
    assert "by_pointer" not in wgsl


def test_the_stages_of_a_sort_need_no_guards(agrees):
    source = """__global__ void k(int *data) {
        __shared__ int s[256];
        unsigned t = threadIdx.x;
        s[t] = data[t], s[t + 128] = data[t + 128];
        for (unsigned size = 2; size <= 256; size *= 2)
            for (unsigned stride = size / 2; stride > 0; stride /= 2) {
                __syncthreads();
                unsigned at = 2 * t - (t & (stride - 1));
                int a = s[at], b = s[at + stride];
                if ((a > b) == !(t & size / 2)) s[at] = b, s[at + stride] = a;
            }
        __syncthreads();
        data[t] = s[t], data[t + 128] = s[t + 128];
    }"""
    data = numbers(256)
    wgsl = agrees(source, 1, 128, data)
    assert "inside(" not in wgsl and "for (" not in wgsl
    np.testing.assert_array_equal(data, np.sort(numbers(256)))


@pytest.mark.parametrize(("width", "loops"), [(200, 0), (253, 0), (400, 2)])
def test_passes_over_a_short_row_are_unrolled(agrees, width, loops):
    source = """__global__ void k(const int *in, int *out, int width) {
        const int *row = in + blockIdx.x * width;
        int most = 0, sum = 0;
        for (int i = threadIdx.x; i < width; i += blockDim.x) most = max(most, row[i]);
        for (int i = threadIdx.x; i < width; i += blockDim.x) sum += (most - row[i]) * i;
        out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
    }"""
    wgsl = agrees(source, 3, 8, numbers(3 * width), np.zeros(24, np.int32), width)
    assert wgsl.count("for (") == loops


def test_passes_that_call_long_functions_stay_loops(launch_as):
    source = """__global__ void k(const float *in, float *out) {
        float most = 0, sum = 0;
        for (int i = threadIdx.x; i < 256; i += 8) most = fmaxf(most, tgammaf(in[i]));
        for (int i = threadIdx.x; i < 256; i += 8) sum += tgammaf(in[i]) / most;
        out[threadIdx.x] = sum;
    }"""
    out = np.zeros(8, np.float32)
    wgsl = launch_as(source, 1, 8, np.full(256, 3, np.float32), out, hardware=True)
    assert wgsl.count("tgamma") < 32
    np.testing.assert_allclose(out, 32, rtol=1e-5)


def test_an_int_that_steps_by_the_block_takes_turns_together(agrees):
    source = """__global__ void k(const int *in, int *out, int n) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] * 3;
    }"""
    wgsl = agrees(source, 1, 8, numbers(999), np.zeros(999, np.int32), 999)
    assert wgsl.count("= in[") > 2


@pytest.mark.parametrize("index", ["t * 8 / 2", "t * 32 >> 3"])
def test_a_quotient_of_a_multiple_is_aligned(launch_as, index):
    source = f"""__global__ void k(const int *in, int4 *out) {{
        int t = threadIdx.x;
        out[t] = *(const int4 *)&in[{index}];
    }}"""
    out = np.zeros(32, np.int32)
    assert "aligned_index" not in launch_as(source, 1, 8, numbers(32), out)
    np.testing.assert_array_equal(out, numbers(32))


@pytest.mark.parametrize("index", ["t * 4 + 8", "40 - t * 4", "(t & 1) * 32 + t / 2 * 4 + 12"])
def test_vectors_at_a_distance_from_an_index(agrees, index):
    source = f"""__global__ void k(const int *in, int4 *out) {{
        int t = threadIdx.x;
        out[t] = *(const int4 *)&in[{index}];
    }}"""
    agrees(source, 1, 8, numbers(64), np.zeros(32, np.int32))


def test_a_loop_of_several_reads_takes_turns_together(agrees):
    source = """__global__ void k(int *p, int n) {
        int sum = 0;
        for (int j = 0; j < n; j++) sum += p[4 * j] * p[4 * j + 1] - p[4 * j + 2];
        p[4 * threadIdx.x + 3] = sum;
    }"""
    assert agrees(source, 1, 8, numbers(4 * 203), 203).count("sum +=") > 2


def test_a_quotient_that_is_not_aligned_stops_the_launch(launch_as):
    source = """__global__ void k(const int *in, int4 *out) {
        out[threadIdx.x] = *(const int4 *)&in[threadIdx.x * 8 / 4];
    }"""
    with pytest.raises(bgc.KernelError, match="misaligned"):
        launch_as(source, 1, 8, numbers(32), np.zeros(32, np.int32), hardware=True)


def test_a_large_product_of_tiles_is_unrolled_whole(agrees):
    source = """__global__ void k(const int *in, int *out) {
        __shared__ int a[16][8], b[8][16];
        int t = threadIdx.x, tx = t % 2, ty = t / 2, c[8][8] = {};
        for (int i = t; i < 128; i += 4) a[i / 8][i % 8] = in[i], b[i / 16][i % 16] = in[128 + i];
        __syncthreads();
        #pragma unroll
        for (int k = 0; k < 8; k++)
            for (int m = 0; m < 8; m++)
                for (int n = 0; n < 8; n++) {
                    int row = ty * 8 + m, column = tx * 8 + n;
                    c[m][n] += a[row][k] * b[k][column];
                }
        for (int m = 0; m < 8; m++)
            for (int n = 0; n < 8; n++) out[(ty * 8 + m) * 16 + tx * 8 + n] = c[m][n];
    }"""
    data, out = numbers(256), np.zeros(256, np.int32)
    assert "var k" not in agrees(source, 1, 4, data, out)
    np.testing.assert_array_equal(out, (data[:128].reshape(16, 8) @ data[128:].reshape(8, 16)).flat)


def test_a_store_through_a_choice_reaches_the_chosen_local(agrees):
    source = """__global__ void k(int *out) {
        int a = 1, b = 2, &chosen = threadIdx.x & 1 ? a : b;
        chosen += 10;
        out[threadIdx.x] = 100 * a + b + chosen;
    }"""
    agrees(source, 1, 4, np.zeros(4, np.int32))


def test_the_stages_of_a_transform_divide_by_constants(agrees):
    twiddle = " + ".join(f"(j * {k} ^ len)" for k in range(3, 15))
    source = f"""__global__ void k(int *data) {{
        __shared__ int s[256];
        int t = threadIdx.x;
        s[t] = data[t], s[t + 128] = data[t + 128];
        for (int len = 2; len <= 256; len <<= 1) {{
            __syncthreads();
            int half = len / 2, j = t % half, i = t / half * len + j;
            int u = s[i], v = s[i + half] + {twiddle};
            s[i] = u + v, s[i + half] = u - v;
        }}
        __syncthreads();
        data[t] = s[t], data[t + 128] = s[t + 128];
    }}"""
    assert "for (" not in agrees(source, 1, 128, numbers(256))


@pytest.mark.parametrize("steps", [300, 301, 302])
def test_three_rows_that_take_turns_are_told_apart_without_division(agrees, steps):
    source = """__global__ void k(int *data, int steps) {
        __shared__ int rows[3][33];
        int t = threadIdx.x;
        rows[0][t] = rows[1][t] = data[t];
        for (int step = 2; step < steps; step++) {
            __syncthreads();
            rows[step % 3][t] = rows[(step - 1) % 3][t ^ 1] * 5 + rows[(step - 2) % 3][t] & 1023;
        }
        data[t] = rows[0][t] + 2 * rows[1][t] + 3 * rows[2][t];
    }"""
    assert "% 3" not in agrees(source, 1, 32, numbers(32), steps)


def test_each_rotation_of_64_bits_is_made_of_pairs(launch_as):
    source = """__global__ void k(const unsigned long long *in, unsigned long long *out) {
        unsigned long long x = in[threadIdx.x], y = ~x;
        #pragma unroll
        for (int n = 1; n < 64; n++) out[n * 8 + threadIdx.x] = x << n | x >> 64 - n;
        out[threadIdx.x] = (x << 5 | y >> 59) + (x << 5 | x >> 58);
    }"""
    x = np.random.default_rng(0).integers(0, 1 << 64, 8, np.uint64)
    out, n = np.zeros((64, 8), np.uint64), np.arange(1, 64, dtype=np.uint64)[:, None]
    assert "rotate_pair" in launch_as(source, 1, 8, x, out, hardware=True)
    np.testing.assert_array_equal(out[1:], x << n | x >> 64 - n)
    np.testing.assert_array_equal(out[0], (x << 5 | ~x >> 59) + (x << 5 | x >> 58))
