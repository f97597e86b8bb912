"""The short forms of the math functions, which a GPU with a math unit gets."""

import math
from statistics import NormalDist

import numpy as np
import pytest

import bgc
from bgc.analysis.effects import call_graph
from bgc.lowering.tuning import math_unit
from numerics.samples import any_bits, assert_same, pairs, specials, spread

SAMPLES = 3000


def each(function):
    return lambda x, y: np.vectorize(function, otypes=[float])(x.astype(float))


def of_x(function):
    return lambda x, y: function(x)


def erfcinv(c):
    if not 0 < c < 2:
        return {0: math.inf, 2: -math.inf}.get(c, math.nan)
    return -NormalDist().inv_cdf(c / 2) / math.sqrt(2)


def sinpi(x, y):
    whole = np.rint(x)
    return np.sin((x - whole) * np.arccos(np.longdouble(-1))) * (1 - 2 * np.abs(np.fmod(whole, 2)))


# The truth of each, and its error in units of the last place where the estimates are exact.
GROUPS = {
    "algebraic": {
        "rsqrt(x)": (of_x(lambda x: 1 / np.sqrt(x)), 1.5),
        "cbrt(x)": (of_x(np.cbrt), 1),
        "hypot(x, y)": (np.hypot, 1.5),
        "fmod(x, y)": (np.fmod, 0),
    },
    "exponential": {
        "exp(x)": (of_x(np.exp), 1.5),
        "exp10(x)": (of_x(lambda x: 10**x), 1.5),
        "expm1(x)": (of_x(np.expm1), 2),
        "sinh(x)": (of_x(np.sinh), 3),
        "cosh(x)": (of_x(np.cosh), 3),
        "tanh(x)": (of_x(np.tanh), 3),
    },
    "logarithmic": {
        "log(x)": (of_x(np.log), 1),
        "log2(x)": (of_x(np.log2), 1.5),
        "log10(x)": (of_x(np.log10), 1.5),
        "log1p(x)": (of_x(np.log1p), 2),
        "asinh(x)": (of_x(np.arcsinh), 3),
    },
    "powers": {
        "pow(x, y)": (np.power, 3),
        "pow(x, rint(y))": (lambda x, y: x ** np.rint(y), 3),
        "pow(x, T(3))": (of_x(lambda x: x**3), 1),
        "pow(x, T(1.5))": (of_x(lambda x: x**1.5), 1),
        "pow(x, T(-1.5))": (of_x(lambda x: x**-1.5), 1),
    },
    "trigonometric": {
        "sin(x)": (of_x(np.sin), 2),
        "cos(x)": (of_x(np.cos), 2),
        "tan(x)": (of_x(np.tan), 4),
        "sinpi(x)": (sinpi, 2),
    },
    "arcs": {
        "asin(x)": (of_x(np.arcsin), 2.5),
        "acos(x)": (of_x(np.arccos), 2),
        "atan(x)": (of_x(np.arctan), 2),
        "atan2(x, y)": (np.arctan2, 2.5),
    },
    "error": {
        "erf(x)": (each(math.erf), 3),
        "erfc(x)": (each(math.erfc), 5),
        "erfcinv(x)": (each(erfcinv), 6),
    },
}
EXACT = {
    "pow(x, y)": (range(-10, 11), range(9), np.power),
    "log10(x)": (10 ** np.arange(11), 0, lambda x, y: np.rint(np.log10(x))),
    "log2(x)": (2.0 ** np.arange(-100, 100), 0, lambda x, y: np.frexp(x)[1] - 1),
    "cbrt(x * x * x)": (range(-250, 250), 0, lambda x, y: x),
    "hypot(3 * x, 4 * x)": (range(1000), 0, lambda x, y: 5 * x),
}


def signed(word):
    return word - (word >> 31 << 32)


def quotient(a, b):
    return int(a / b) if b else -1


def remainder(a, b):
    return a - quotient(a, b) * b if b else -1


def dot(a, b, dtype):
    left, right = np.uint32([[a], [b]]).view(dtype).astype(int)
    return int(left @ right)


WORDS = {
    "__brev(x)": lambda x, y: int(f"{x:032b}"[::-1], 2),
    "__umulhi(x, y)": lambda x, y: x * y >> 32,
    "__mulhi(x, y)": lambda x, y: signed(x) * signed(y) >> 32,
    "__dp4a(int(x), int(y), 5)": lambda x, y: dot(x, y, np.int8) + 5,
    "__dp4a(unsigned(x), unsigned(y), 5u)": lambda x, y: dot(x, y, np.uint8) + 5,
    "int(x) / 97": lambda x, y: int(signed(x) / 97),
    "int(x) % 97": lambda x, y: remainder(signed(x), 97),
    "int(x) / (int(y) >> 29)": lambda x, y: quotient(signed(x), signed(y) >> 29),
    "int(x) % (int(y) >> 29)": lambda x, y: remainder(signed(x), signed(y) >> 29),
    "int(x) / int(y)": lambda x, y: quotient(signed(x), signed(y)),
    "abs(int(x) >> 1)": lambda x, y: abs(signed(x) >> 1),
    "max(int(x) ^ int(y), -int(x) ^ int(y))": lambda x, y: max(
        signed(x ^ y), signed(-x % 2**32 ^ y)
    ),
    "int(x) / 8": lambda x, y: int(signed(x) / 8),
    "unsigned(x) >> (int(y) & 63)": lambda x, y: x >> (y & 63),
}
C_NAMES = {np.float32: "float", np.float64: "double", np.uint32: "unsigned"}


def kernel_of(expressions, dtype, count):
    stores = "".join(f"out[{k * count} + i] = {each};" for k, each in enumerate(expressions))
    return f"""typedef {C_NAMES[dtype]} T;
    __global__ void k(const T *xs, const T *ys, T *out) {{
        int i = blockIdx.x * 64 + threadIdx.x;
        if (i < {count}) {{ T x = xs[i], y = ys[i]; {stores} }}
    }}"""


@pytest.fixture(params=["reference", "wgpu"])
def short_forms(request):
    """Evaluates expressions in `x` and `y`. Only the reference's estimates are exact."""

    def run(expressions, x, y):
        out = np.zeros((len(expressions), len(x)), x.dtype)
        source, grid = kernel_of(expressions, x.dtype.type, len(x)), -(-len(x) // 64)
        if request.param == "wgpu":
            request.getfixturevalue("launch_as")(source, grid, 64, x, y, out, math_unit=True)
            return out
        module = bgc.compile(source, backend="reference", check=False)
        (kernel,) = module.ir.kernels
        kernel.body = math_unit.with_stand_ins(kernel, module.ir, has_doubles=True).body
        module["k"][grid, 64](x, y, out)
        return out

    run.allowance = 4 if request.param == "wgpu" else 0
    return run


def samples(dtype):
    widest, uniform = np.finfo(dtype).maxexp - 2, np.random.default_rng(0).uniform
    by_one = 1 + spread(dtype, SAMPLES // 4, 5, -20, -1)
    x = [uniform(-1, 1, SAMPLES), uniform(-7, 7, SAMPLES), by_one, -by_one]
    x += [spread(dtype, SAMPLES, 1, -30, 22), spread(dtype, SAMPLES // 4, 2, -widest, widest)]
    x = np.concatenate([*x, [88.7, -87.3, 89.3, 707.9, 709.5, -707.9, -800, 3e38]]).astype(dtype)
    y = spread(dtype, len(x), 3, -4, 8)
    y[-SAMPLES // 8 :] = spread(dtype, SAMPLES // 8, 4, -widest, widest)
    return pairs(dtype, x, y)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("group", GROUPS)
def test_short_forms_are_accurate(short_forms, group, dtype):
    x, y = samples(dtype)
    for got, name in zip(short_forms(GROUPS[group], x, y), GROUPS[group], strict=True):
        truth, units = GROUPS[group][name]
        with np.errstate(all="ignore"):
            want = truth(x.astype(np.longdouble), y.astype(np.longdouble))
            rounded = want.astype(dtype)
            allowed = (units and units + short_forms.allowance) * np.spacing(np.abs(rounded))
            near = np.abs(got - want) <= allowed + np.finfo(dtype).tiny
        right = near | (got == rounded) | np.isnan(got) & np.isnan(want)
        assert right.all(), (name, [each[~right][:3] for each in (x, y, got, rounded)])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_whole_results_are_exact(short_forms, dtype):
    for name, (bases, powers, truth) in EXACT.items():
        x, y = (each.ravel() for each in np.meshgrid(bases, powers))
        (got,) = short_forms([name], x.astype(dtype), y.astype(dtype))
        np.testing.assert_array_equal(got, truth(x.astype(float), y).astype(dtype), name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_odd_functions_keep_the_sign_of_zero(short_forms, dtype):
    names = ["sin", "tan", "asin", "atan", "sinh", "tanh", "asinh", "erf", "cbrt", "log1p", "expm1"]
    x = specials(dtype)[:2]
    for got, name in zip(short_forms([f"{each}(x)" for each in names], x, x), names, strict=True):
        assert_same(got, x, [x], name)


def test_the_inverse_of_a_subnormal_tail_is_finite(short_forms):
    x = np.float32([1e-40, 1.1e-38, 3e-45])
    (got,) = short_forms(["erfcinv(x)"], x, x)
    np.testing.assert_allclose(got, [erfcinv(float(each)) for each in x], rtol=1e-6)


def test_every_short_form_stands_in_for_a_function():
    expressions = [name for group in GROUPS.values() for name in group]
    expressions += ["exp2(x)", "__powf(x, y)", "__sinf(x)", "__fdividef(x, y)", *WORDS]
    expressions += ["__hfma(half(x), half(x), half(y))", "__hmax(half(x) + half(y), half(y))"]
    expressions += ["half(x) * half(y) - half(x)"]
    portable = set()
    for dtype in (np.float32, np.float64):
        module = bgc.compile("#include <cuda_fp16.h>\n" + kernel_of(expressions, dtype, 1)).ir
        portable |= {each.name for each in call_graph(*module.kernels)}
    assert {*math_unit.STAND_INS, *math_unit.BUILTINS} <= portable


@pytest.mark.parametrize("has_unit", [False, True])
def test_operations_on_words(launch_as, has_unit):
    edges = np.array([0, 1, 97, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 97, 2**32 - 1], np.uint32)
    x, y = (
        np.concatenate([each.ravel(), any_bits(np.uint32, 440, seed)])
        for seed, each in enumerate(np.meshgrid(edges, edges))
    )
    out = np.zeros((len(WORDS), len(x)), np.uint32)
    source = kernel_of(WORDS, np.uint32, len(x))
    launch_as(source, 8, 64, x, y, out, math_unit=has_unit, hardware=True)
    for got, (name, truth) in zip(out, WORDS.items(), strict=True):
        want = [truth(int(a), int(b)) % 2**32 for a, b in zip(x, y, strict=True)]
        np.testing.assert_array_equal(got, want, name)


def test_floats_saturate_as_they_become_integers(launch_as):
    source = """__global__ void k(const float *x, int *out, unsigned *other) {
        out[threadIdx.x] = x[threadIdx.x], other[threadIdx.x] = x[threadIdx.x];
    }"""
    x = np.float32([np.inf, -np.inf, 2**31, -(2**31), 2**31 - 128, 2**32, 2**32 - 256, -0.9, -5.5])
    # Only a card with a math unit is sure to clamp a NaN as the short form needs.
    x = np.append(x, np.float32([np.nan] * launch_as.target.math_unit))
    outs = np.ones(len(x), np.int32), np.ones(len(x), np.uint32)
    assert "i32_by_unit" in launch_as(source, 1, len(x), x, *outs, math_unit=True)
    for got in outs:
        limits = np.iinfo(got.dtype)
        want = np.trunc(np.nan_to_num(x.astype(float))).clip(limits.min, limits.max)
        np.testing.assert_array_equal(got, want)


def test_a_math_unit_gets_the_short_forms(launch_as):
    x = np.ones(1, np.float32)
    source = kernel_of(["pow(x, y)"], np.float32, 1)
    for has_unit in (False, True):
        wgsl = launch_as(source, 1, 64, x, x.copy(), x.copy(), math_unit=has_unit)
        assert ("0.9617967" in wgsl) == has_unit


def test_calls_on_constants_do_not_make_a_shader_large(launch_as):
    source = """__global__ void k(float *x) {
        #pragma unroll
        for (int j = 0; j < 32; j++) x[j] = x[j] * cosf(0.3f * j) + sinf(0.3f * j);
    }"""
    x, angles = np.full(32, 2, np.float32), np.float32(0.3) * np.arange(32, dtype=np.float32)
    assert "reduce_large" not in launch_as(source, 1, 1, x, math_unit=True, hardware=True)
    np.testing.assert_allclose(x, 2 * np.cos(angles) + np.sin(angles), atol=2e-6)
