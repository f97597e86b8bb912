"""Small kernels that can go wrong on an NVIDIA card while a software adapter gets them right."""

import re
from dataclasses import replace

import numpy as np
import pytest

import bgc
from bgc.gpu import discovery


@pytest.fixture
def launch(gpu_with):
    """Launches `k` with the shader that a GPU with warps would get, and gives that shader."""
    gpu_with(hardware=True, subgroup_size=32)

    def run(source, grid, block, *arguments):
        kernel = bgc.compile(source, backend="wgpu", check=False)["k"]
        return kernel.launch(grid, block, arguments).inspect().wgsl.text

    return run


@pytest.mark.parametrize("scaled", ["a[i] * 2147483648ll", "(unsigned long long)a[i] << 31"])
def test_a_widened_int_times_two_to_the_31_keeps_its_sign(launch, scaled):
    source = f"""__global__ void k(const int *a, long long *out) {{
        int i = threadIdx.x;
        out[i] = {scaled};
    }}"""
    values, out = np.arange(-16, 16, dtype=np.int32), np.zeros(32, np.int64)
    wgsl = launch(source, 1, 32, values, out)
    assert out.tolist() == [each << 31 for each in range(-16, 16)]
    assert "params.zero" in wgsl


@pytest.mark.parametrize(("type_", "dtype"), [("float", np.float32), ("double", np.float64)])
@pytest.mark.parametrize(
    "formula",
    ["(x - c) * d", "d * (c - x)", "-(x - c) * d", "(x - c) * d * x", "(s + c) + (s - c)"],
)
def test_a_difference_is_rounded_before_it_is_used(launch, formula, type_, dtype):
    source = f"""__global__ void k({type_} *xs, {type_} *ss, {type_} *out) {{
        const {type_} c = 1000, d = 0.3, x = xs[threadIdx.x], s = ss[threadIdx.x];
        out[threadIdx.x] = {formula};
    }}"""
    s, out = np.arange(32, dtype=dtype) / 997, np.zeros(32, dtype)
    wgsl = launch(source, 1, 32, s + 1000, s, out)
    assert (
        out.tolist() == eval(formula, {"x": s + 1000, "s": s, "c": 1000, "d": dtype(0.3)}).tolist()
    )
    assert "opaque_f" in wgsl


def test_the_low_bit_of_a_wide_number_as_a_factor(launch):
    source = """__global__ void k(unsigned char *out, int n) {
        int t = threadIdx.y * blockDim.x + threadIdx.x;
        int odd = ((int)(0.25f - (float)(n & 1023)) / (2ll + blockIdx.x)) & 1;
        out[blockIdx.x * 21 + t] = odd * (unsigned)((unsigned long long)t >> 1);
    }"""
    out = np.zeros((3, 21), np.uint8)
    wgsl = launch(source, 3, (7, 3), out, 38)
    assert out.tolist() == [[0] * 21, [0] * 21, [t // 2 for t in range(21)]]
    assert "params.zero" in wgsl


def test_a_wide_division_leaves_its_neighbours_right(launch):
    source = """__global__ void k(const unsigned long long *in, unsigned long long *out) {
        unsigned long long a = in[threadIdx.x], b = in[threadIdx.x + 32], *own = out + threadIdx.x;
        own[0] = (long long)b / 8;
        own[32] = a % 2 * b;
        own[64] = (long long)(a << 31) > 0;
        own[96] = a % b;
    }"""
    values = np.random.default_rng(2).integers(1, 2**63, (2, 32), np.uint64)
    (a, b), out = values, np.zeros((4, 32), np.uint64)
    wgsl = launch(source, 1, 32, values, out)
    np.testing.assert_array_equal(
        out, [b // 8, a % 2 * b, (a << np.uint64(31)).view(np.int64) > 0, a % b]
    )
    assert "divide_u64" in wgsl


@pytest.mark.parametrize(
    ("limits", "bits", "formula"),
    [
        ("adapter", 32, "(-x << 31) + (-x >> 1) + y"),
        ("adapter", 64, "(x << 7) - (x >> 57)"),
        ("adapter", 64, "y + x / 2 - x * 0x8000000000000000"),
        ("adapter", 64, "y + (x >> 63) - (x + x)"),
        ("adapter", 64, "((x << 32) - (x >> 32)) >> 32"),
        ("baseline", 64, "(-(x << 62) << 63) + (-(x << 62) >> 1) + y"),
    ],
)
def test_shifts_that_meet_keep_their_signs(adapter, monkeypatch, limits, bits, formula):
    gpu = discovery.open_gpu(limits)
    monkeypatch.setattr(gpu, "target", replace(gpu.target, hardware=True))
    source = f"""__global__ void k(uint{bits}_t *xs, uint{bits}_t *ys, uint{bits}_t *out) {{
        auto x = xs[threadIdx.x], y = ys[threadIdx.x];
        out[threadIdx.x] = {formula};
    }}"""
    x, y, out = np.random.default_rng(3).integers(0, 2**bits, (3, 32), f"uint{bits}")
    kernel = bgc.compile("#include <stdint.h>\n" + source, backend="wgpu", limits=limits)["k"]
    wgsl = kernel.launch(1, 32, (x, y, out), check=False).inspect().wgsl.text
    np.testing.assert_array_equal(out, eval(formula.replace("/", "//"), {"x": x, "y": y}))
    assert re.search(r">> (vec2\()?params.zero", wgsl)


def test_a_wide_number_that_is_small_keeps_its_sign_when_moved_31_bits_up(launch):
    source = """__global__ void k(const long long *in, unsigned long long *out) {
        long long a = in[threadIdx.x], b = in[threadIdx.x + 32];
        unsigned long long mask = -(unsigned long long)(a > b), digit = -(a % 10);
        out[threadIdx.x] = b * (mask << 31) & mask;
        out[threadIdx.x + 32] = (digit << 31) - 2 & ~0x7fffffffull;
    }"""
    values, out = (
        np.random.default_rng(4).integers(-(2**63), 2**63, (2, 32)),
        np.zeros((2, 32), "u8"),
    )
    wgsl = launch(source, 1, 32, values, out)
    a, b = values
    mask = -np.int64(a > b)
    expected = [b * (mask << 31) & mask, (-np.fmod(a, 10) << 31) - 2 & ~0x7FFFFFFF]
    np.testing.assert_array_equal(out.view(np.int64), expected)
    assert wgsl.count("| u64(params.zero)) << 31u") == 2


def test_shifts_that_do_not_meet_in_a_sum_cost_nothing(launch):
    source = """__global__ void k(unsigned *xs) {
        unsigned x = xs[threadIdx.x];
        xs[threadIdx.x] = ((x << 7) | (x >> 25)) + (x << 5) + (x >> 5);
    }"""
    assert "params.zero" not in launch(source, 1, 32, np.ones(32, np.uint32))


def test_a_lane_reads_back_the_byte_that_it_stored(launch):
    source = """__global__ void k(const unsigned *in, unsigned char *bytes) {
        const int t = threadIdx.y * blockDim.x + threadIdx.x;
        const int id = blockIdx.x * blockDim.x * blockDim.y + t;
        __shared__ unsigned common[64];
        common[t] = t;
        if (1 != (t & 3)) {
            for (int i = id & 1023; i <= 1; i++) bytes[id] *= 1u;
            if (in[1] & 3) bytes[id] |= 1;
        }
        bytes[id] *= 1u;
    }"""
    out = np.zeros(64, np.uint8)
    wgsl = launch(source, 1, (8, 8), np.ones(2, np.uint32), out)
    assert out.tolist() == [1, 0, 1, 1] * 16
    assert "join_narrow" in wgsl
