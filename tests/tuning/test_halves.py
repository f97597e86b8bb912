"""16-bit elements that are held as WGSL's f16."""

import random

import numpy as np
import pytest

import bgc
from bgc.gpu import discovery, probes
from bgc.lowering.target import BASELINE

pytestmark = pytest.mark.usefixtures("threads_stay_apart")

TRAITS = {"native_half": True, "half_cells": True}
EVERY_PATTERN = np.arange(1 << 16, dtype=np.uint16)
STEPS = [
    "a = in[INDEX];",
    "b = TEST ? in[INDEX] : VALUE;",
    "if (TEST) a = VALUE;",
    "a = a + b;",
    "b = x * 0.3f;",
    "x += __half2float(VALUE);",
    "x = x / 3 + __half2float(__float2half(x * 1.7f));",
    "tile[t] = VALUE; __syncthreads(); b = tile[31 - t]; __syncthreads();",
    "own[t % 3] = VALUE; a = own[n % 3];",
    "out[t] = VALUE;",
    "out[t] = x * 0.7f; x = out[t];",
    "for (int r = t; r < n; r += 32) { x += __half2float(in[r]); if (TEST) out[r] = in[r]; }",
    "x += __half_as_ushort(VALUE) & 7;",
    "b = __shfl_xor_sync(~0u, VALUE, 1);",
    "x += __low2float(((const half2 *)in)[t]);",
    "a = (TEST ? in : in + 200)[t];",
]
PARTS = {
    "VALUE": ["a", "b", "a", "b", "in[INDEX]", "half(x)", "half(-0.0f)", "half(3e-7f)"],
    "TEST": ["t < 20", "t % 3", "x > 0", "a > b", "n"],
    "INDEX": ["t", "3 * t + 1", "t + n"],
}


def kernel(parameters, body):
    return f"""#include <cuda_fp16.h>
    __global__ void k({parameters}) {{
        int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
        {body}
    }}"""


def random_launch(seed):
    draw = random.Random(seed)
    steps = "\n".join(draw.choices(STEPS, k=5))
    for word, options in PARTS.items():
        while word in steps:
            steps = steps.replace(word, draw.choice(options), 1)
    source = kernel(
        "const half *in, half *out, half *last, int n",
        f"""__shared__ half tile[32];
        half a = 1, b = in[t], own[3] = {{a, a, b}};
        float x = t;
        {steps}
        last[3 * t] = a, last[3 * t + 100] = b, last[3 * t + 200] = x;""",
    )
    numbers = np.random.default_rng(seed).normal(size=301).astype(np.float16)
    return source, 1, 32, numbers, np.ones(301, np.float16), np.ones(301, np.float16), 150


@pytest.mark.parametrize("first", range(0, 40, 20))
def test_random_kernels_give_what_the_reference_does(agrees, first):
    shaders = [agrees(*random_launch(seed), **TRAITS) for seed in range(first, first + 20)]
    assert 5 <= sum(each.count("array<f16>") > 1 for each in shaders) < 20


def test_every_pattern_of_bits_survives_a_move_through_a_tile(agrees):
    source = kernel(
        "const unsigned short *in, short *out",
        """__shared__ short tile[256];
        tile[t] = in[i];
        __syncthreads();
        out[i] = t == 7 ? -2000 : tile[255 - t];""",
    )
    wgsl = agrees(source, 256, 256, EVERY_PATTERN.copy(), np.zeros(1 << 16, np.int16), **TRAITS)
    assert wgsl.count("array<f16") == 3


def test_conversions_give_what_numpy_does(launch_as):
    source = kernel("const half *in, float *wide, half *out", "out[i] = 1.5f * (wide[i] = in[i]);")
    halves = EVERY_PATTERN.view(np.float16)
    wide, out = np.zeros(1 << 16, np.float32), np.zeros_like(halves)
    wgsl = launch_as(source, 256, 256, halves, wide, out, hardware=True, **TRAITS)
    assert wgsl.count("array<f16>") == 2
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(wide, halves.astype(np.float32))
        np.testing.assert_array_equal(out, (np.float32(1.5) * wide).astype(np.float16))


def test_a_float_that_is_stored_and_read_back_has_been_rounded(launch_as):
    source = kernel("float *x, half *via", "via[i] = x[i]; x[i] = via[i];")
    x = np.random.default_rng(0).random(64, np.float32)
    rounded = x.astype(np.float16)
    assert "array<f16>" in launch_as(source, 1, 64, x, 0 * rounded, hardware=True, **TRAITS)
    np.testing.assert_array_equal(x, rounded)


@pytest.mark.parametrize(
    "body",
    [
        "out[i] = in[i] + 1;",
        "out[i] = t ? in[i] : 0x7d01;",
        "out[i] = t ? in[i] : given;",
        "out[i] = in[i] ? in[i] : 3;",
        "out[i] = ((const volatile short *)in)[i];",
        "out[i] = t ? in[i] : ((const char *)in)[1];",
        "(t % 2 ? out : in + 100)[i] = in[i];",
    ],
)
def test_shorts_whose_bits_matter_stay_in_words(agrees, body):
    source = kernel("short *in, short *out, short given", body)
    shorts = np.arange(0x7C00, 0x7D00, dtype=np.int16)
    assert "f16" not in agrees(source, 1, 64, shorts, np.zeros(64, np.int16), 0x7E01, **TRAITS)


def test_a_tile_that_is_moved_to_a_buffer_stays_in_words(agrees):
    source = kernel(
        "const short *in, short *out",
        """__shared__ short tile[20000];
        tile[300 * t] = in[t];
        __syncthreads();
        out[t] = tile[300 * (63 - t)];""",
    )
    shorts = np.arange(0x7C00, 0x7C40, dtype=np.int16)
    wgsl = agrees(source, 1, 64, shorts, 0 * shorts, limits=BASELINE.limits, **TRAITS)
    assert "scratch" in wgsl
    assert "f16" not in wgsl


def test_an_index_past_the_end_is_still_reported(gpu_with, launch_as):
    source = kernel("const half *in, const int *at, half *out", "out[i] = in[at[i]];")
    gpu_with(hardware=True, **TRAITS)
    k = bgc.compile(source, backend="wgpu", check=False)["k"]
    out = np.full(2, 7, np.float16)
    done = k.launch(1, 2, [np.ones(3, np.float16), np.int32([2, 3]), out])
    assert [each.code for each in done.findings] == ["out-of-bounds"]
    assert "array<f16>" in done.inspect().wgsl.text
    assert out.tolist() == [1, 0]


def test_the_trial_is_passed_only_with_cudas_own_nan(adapter):
    gpu = discovery.open_gpu("adapter")
    assert probes.has_half_cells(gpu) == ("nvidia" in gpu.adapter.name.lower())


def test_a_fused_product_of_halves_is_one_operation(agrees):
    source = kernel("const half *in, half *out", "out[i] = __hfma(in[i], in[i + 1], in[i + 2]);")
    whole = np.random.default_rng(0).integers(-30, 30, 66).astype(np.float16)
    whole[whole == 0] = 1
    out = np.zeros(64, np.float16)
    assert "half_fma(" in agrees(source, 2, 32, whole, out, math_unit=True, **TRAITS)


@pytest.mark.parametrize("stride", [1, 2])
def test_each_step_of_arithmetic_on_halves_is_rounded(agrees, stride):
    """The reference computes these in float, and `test_half` holds that to NumPy."""
    steps = ["a + b", "a - b", "a * b", "a + b + c + a", "a * b * c", "a * b + c", "a * b - a * c"]
    steps += ["(a + b) - b", "(a - half(1000)) * half(0.3f)", "half(3) * half(0.1f) * a"]
    steps += ["a * half(0)", "a + half(0)", "half(0) - a", "a - a", "a * half(1)", "a + -a"]
    steps += ["__hfma(a, half(0), b)", "a * (t % 2 ? half(0) : half(1))", "-(a * b) + b * a"]
    steps += ["half(float(a * b) - float(a) * float(b))", "half(x * 1.0001f) - a"]
    steps += ["__hmax(p, q) + c", "__hmin(p, half(0)) * b", "__hmax(p, half(0)) - __hmin(q, p)"]
    body = "half a = in[i], b = in[i + 1], c = in[i + 2]; float x = a;"
    body += "half p = a == a ? a : half(2), q = b == b ? b : half(-0.0f);"
    body += "".join(
        f"{{ half r = {step}; out[({n} * 4096 + i) * {stride}] = r == r ? r : half(7); }}"
        for n, step in enumerate(steps)
    )
    rng = np.random.default_rng(stride)
    values = rng.choice(EVERY_PATTERN, 4098).view(np.float16)
    values[:1500] = rng.normal(size=1500) * 10.0 ** rng.integers(-7, 1, 1500)
    values[1500:1600] = rng.choice([0.0, -0.0, np.inf, -np.inf, 65504, 1000, 1], 100)
    out = np.zeros(4096 * len(steps) * stride, np.float16)
    source = kernel("const half *in, half *out", body)
    shader = agrees(source, 32, 128, values, out, math_unit=True, **TRAITS)
    signs = np.zeros_like(out)
    bgc.compile(source, backend="reference")["k"][32, 128](values, signs)
    np.testing.assert_array_equal(np.signbit(out), np.signbit(signs))
    assert all(f"half_{name}(" in shader for name in ("sum", "difference", "product"))
