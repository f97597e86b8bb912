"""Doubles, halves and fused multiply-adds, bit for bit against NumPy and exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest

import bgc
from bgc.gpu import discovery, probes
from lowering.test_arithmetic import evaluate, operands, wrap

COUNT = 20_000


def hard_floats(dtype, seed):
    """Random bits, then numbers with few digits, so that ties and cancellations occur."""
    random, info = np.random.default_rng(seed), np.finfo(dtype)
    edges = [0, 0.5, 1, 1.5, 2.5, 3, 2**31, 2**32, 2**52 - 0.5, 2**63, 2**64, np.inf, np.nan]
    edges = np.array([*edges, info.max, info.tiny, info.smallest_subnormal], dtype)
    edges = np.concatenate([edges, -edges])
    digits = random.integers(-(2**53), 2**53, COUNT) >> random.integers(0, 53, COUNT)
    scales = random.choice([0, -20, -52, info.minexp - 50, info.maxexp - 54], COUNT)
    return np.concatenate(
        [
            np.repeat(edges, len(edges)) if seed % 2 else np.tile(edges, len(edges)),
            np.frombuffer(random.bytes(COUNT * info.bits // 8), dtype),
            np.ldexp(digits.astype(float), scales).astype(dtype),
            random.uniform(1, 4, COUNT).astype(dtype),
        ]
    )


def assert_same_bits(got, want, text, *inputs):
    same = (got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)
    assert same.all(), (text, [each[~same][:3].tolist() for each in (*inputs, got, want)])


def keeping_subnormals(gpu):
    """Makes the kernel name a subnormal number, in a store that never happens."""
    return lambda source: gpu(source.replace("T a =", "if (n < 0) *out = 1e-310 / n; T a ="))


@pytest.fixture(params=["adapter", "emulated"])
def compute(request, adapter):
    """Checks expressions bit for bit: natively, but for subnormals, or else in integers."""
    emulated = request.param == "emulated"

    def gpu(source):
        limits = "baseline" if emulated else "adapter"
        return bgc.compile(source, backend="wgpu", limits=limits, check=False)

    def check(truths, inputs, spelling):
        dtype = np.float32 if spelling == "float" else np.float64
        compiler = keeping_subnormals(gpu) if emulated else gpu
        result = "float" if spelling == "float" else "double"
        for text, got in evaluate(compiler, truths, inputs, spelling, result, dtype).items():
            with np.errstate(invalid="ignore"):
                want = truths[text].astype(dtype)
            # A GPU corrects a quotient by its remainder, which is 2^24 times smaller.
            tiny = [(each != 0) & (np.abs(each) < 1e-30) for each in (*inputs, want)]
            kept = emulated | ~np.any(tiny, axis=0)
            assert_same_bits(got[kept], want[kept], text, *(each[kept] for each in inputs))

    return check


def test_float_arithmetic(compute):
    a, b = hard_floats(np.float32, 1), hard_floats(np.float32, 2)
    with np.errstate(all="ignore"):
        truths = {
            "a - b": a - b,
            "a * b": a * b,
            "a / b": a / b,
            "-sqrtf(a)": -np.sqrt(a),
            "floorf(a)": np.floor(a),
            "rintf(a)": np.rint(a),
            "a < b": a < b,
            "fmaf(a, 1, b)": a + b,
        }
    compute(truths, [a, b], "float")


def test_tiny_argument_underflows_gradually(gpu):
    kernel = gpu("__global__ void run(int *n, float x) { for (; x > 0; x /= 2) ++*n; }")["run"]
    halvings = np.zeros(1, np.int32)
    launch = kernel.launch(1, 1, (halvings, float(np.finfo(np.float32).tiny)))
    assert halvings[0] == 24
    assert "subnormal number" in {row["feature"] for row in launch.inspect().lowering}


def test_double_arithmetic(compute):
    a, b = hard_floats(np.float64, 1), hard_floats(np.float64, 2)
    with np.errstate(all="ignore"):
        truths = {
            "a + b": a + b,
            "a - b": a - b,
            "a * b": a * b,
            "a / b": a / b,
            "-sqrt(a)": -np.sqrt(a),
            "floor(a)": np.floor(a),
            "ceil(a)": np.ceil(a),
            "trunc(a)": np.trunc(a),
            "rint(a)": np.rint(a),
            "fabs(fmin(a, b))": np.abs(np.fmin(a + 0, b + 0)),
            "fabs(fmax(a, b))": np.abs(np.fmax(a + 0, b + 0)),
            "copysign(a, b)": np.copysign(a, b),
            "(a < b) + 2 * (a <= b) + 4 * (a == b)": (a < b) + 2.0 * (a <= b) + 4 * (a == b),
            "(a > b) + 2 * (a >= b) + 4 * (a != b)": (a > b) + 2.0 * (a >= b) + 4 * (a != b),
            "__float_as_uint(a == a ? a : 0)": np.float32(np.where(a == a, a, 0)).view("u4") + 0.0,
        }
    compute(truths, [a, b], "double")


def test_doubles_saturate_to_integers(gpu):
    types = {"int": np.int32, "unsigned": np.uint32, "long": np.int64, "unsigned long": np.uint64}
    a = hard_floats(np.float64, 1)[::7].copy()
    results = evaluate(gpu, [f"({to})a" for to in types], [a, a], "double", "long", np.int64)
    for got, info in zip(results.values(), map(np.iinfo, types.values()), strict=True):
        want = [
            2**63 * (info.bits == 64) if math.isnan(x) else int(max(info.min, min(info.max, x)))
            for x in a.tolist()
        ]
        np.testing.assert_array_equal(got, wrap(want, np.int64))


def test_doubles_from_other_types(compute):
    a, _ = inputs = operands(np.int64)
    types = {"long": "i8", "unsigned long": "u8", "int": "i4", "unsigned": "u4", "short": "i2"}
    truths = {f"({spelling})a": a.astype(dtype) for spelling, dtype in types.items()}
    truths |= {"a > 0": a > 0, "__int_as_float(a | 1 << 23)": (a | 1 << 23).astype("i4").view("f4")}
    compute(truths, inputs, "long")


def nearest(exact, dtype):
    guess = dtype(float(exact))
    around = [guess, *(np.nextafter(guess, dtype(side)) for side in (-np.inf, np.inf))]
    whole = f"u{guess.itemsize}"
    return min(around, key=lambda x: (abs(Fraction(float(x)) - exact), x.view(whole) % 2))


@pytest.mark.parametrize(("spelling", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_fma_rounds_once(gpu, spelling, dtype):
    random = np.random.default_rng(3)
    a, b = np.ldexp(random.uniform(-1, 1, (2, 600)), random.integers(-30, 30, (2, 600))).astype(
        dtype
    )
    a[:3], b[:3] = (4097, 0, 3), (4097, 5, 0)
    truths = {
        "fma(a, b, -a)": lambda x, y: x * y - x,
        "fma(a, b, -(a * b))": lambda x, y: x * y - Fraction(float(nearest(x * y, dtype))),
        "fma(a, b, T(0x1p-80))": lambda x, y: x * y + Fraction(1, 2**80),
    }
    pairs = [(Fraction(float(x)), Fraction(float(y))) for x, y in zip(a, b, strict=True)]
    for text, got in evaluate(gpu, truths, [a, b], spelling, "T", dtype).items():
        want = [nearest(truths[text](*pair), dtype) for pair in pairs]
        np.testing.assert_array_equal(got, want, text)


@pytest.mark.parametrize("native", [False, True])
def test_every_half_and_every_tie(gpu_with, native):
    native = native and probes.converts_halves_exactly(discovery.open_gpu("adapter"))
    gpu_with(native_half=native)

    def gpu(source):
        return bgc.compile(f"#include <cuda_fp16.h>\n{source}", backend="wgpu", check=False)

    halves = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    with np.errstate(all="ignore"):
        ties = (halves + np.roll(halves, 1)) / 2
        a = np.concatenate([halves, ties, np.nextafter(ties, 0), ties * 1.0001, [65520, 1e9]])
        a = a.astype(np.float32)
        want = a.astype(np.float16).astype(np.float32)
    (got,) = evaluate(gpu, ["half(a)"], [a, a], "float", "float", np.float32).values()
    assert_same_bits(got, want, "half(a)", a)


def test_a_loop_of_emulated_operations_is_not_unrolled_far(adapter):
    source = """__global__ void run(float *x) {
        float sum = 0;
        #pragma unroll
        for (int i = 0; i < 200; i++) sum = fmaf(x[i], 2, sum);
        *x = sum;
    }"""
    x = np.ones(200, np.float32)
    kernel = bgc.compile(source, backend="wgpu", limits="baseline", check=False)["run"]
    wgsl = kernel.launch(1, 1, (x,)).inspect().wgsl.text
    assert x[0] == 400
    assert wgsl.count("load_x(") < 4 or "float_fma" not in wgsl
