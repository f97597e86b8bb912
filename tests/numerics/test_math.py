"""The math library against NumPy's and Python's, which are the C library's."""

import math

import numpy as np
import pytest

from numerics.samples import assert_same, pairs, specials, spread


def scalar(function, otherwise):
    def guarded(x):
        try:
            return function(x)
        except (ValueError, OverflowError):
            return otherwise(x)

    return lambda x: np.vectorize(guarded, otypes=[float])(x.astype(float))


def pole(x):
    return math.copysign(math.inf, x) if x == 0 or x > 0 else math.nan


# Each function's truth, and how many units in the last place it may be off.
GROUPS = {
    "exponential": {
        "exp(x)": (np.exp, 2),
        "exp2(x)": (np.exp2, 2),
        "expm1(x)": (np.expm1, 2),
        "log(x)": (np.log, 1),
        "log2(x)": (np.log2, 1),
        "log10(x)": (np.log10, 1),
        "log1p(x)": (np.log1p, 2),
        "cbrt(x)": (np.cbrt, 1),
        "rsqrt(x)": (lambda x: 1 / np.sqrt(x), 2),
    },
    "trigonometric": {
        "sin(x)": (np.sin, 2),
        "cos(x)": (np.cos, 2),
        "tan(x)": (np.tan, 4),
        "asin(x)": (np.arcsin, 4),
        "acos(x)": (np.arccos, 3),
        "atan(x)": (np.arctan, 3),
    },
    "hyperbolic": {
        "sinh(x)": (np.sinh, 4),
        "cosh(x)": (np.cosh, 4),
        "tanh(x)": (np.tanh, 3),
        "asinh(x)": (np.arcsinh, 3),
        "acosh(x)": (np.arccosh, 4),
        "atanh(x)": (np.arctanh, 3),
    },
    "special": {
        "erf(x)": (scalar(math.erf, None), 3),
        "erfc(x)": (scalar(math.erfc, None), 6),
        "tgamma(x)": (scalar(math.gamma, pole), 16),
    },
}


def assert_close(got, want, units, inputs, name):
    with np.errstate(all="ignore"):
        rounded = want.astype(got.dtype)
        # A GPU may flush the smallest floats to zero.
        allowed = units * np.spacing(np.abs(rounded)) + np.finfo(got.dtype).tiny
        right = (np.abs(got - want) <= allowed) | (got == rounded) | np.isnan(got) & np.isnan(want)
    assert right.all(), (name, [each[~right][:3] for each in (*inputs, got, rounded)])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("group", GROUPS)
def test_one_argument(apply, group, dtype):
    widest = np.finfo(dtype).maxexp - 2
    x = np.concatenate(
        [specials(dtype), spread(dtype, 400, 1, -4, 7), spread(dtype, 100, 2, -widest, widest)]
    )
    for name, got in apply(list(GROUPS[group]), dtype, x).items():
        truth, units = GROUPS[group][name]
        with np.errstate(all="ignore"):
            assert_close(got, truth(x.astype(np.longdouble)), units, [x], name)


def test_sines_of_large_floats_keep_their_digits_beside_a_zero(apply):
    digits = np.random.default_rng(0).integers(2**23, 2**24, (115, 2000))
    x = np.ldexp(digits.astype(float), np.arange(-10, 105)[:, None])
    nearest = np.take_along_axis(x, np.argsort(np.abs(np.sin(2 * x)))[:, :3], axis=1)
    x = np.float32([*nearest.flat, *-x[:, 0], 16367173 * 2.0**72, 10741887 * 2.0**11])
    got = apply(["sin(x)", "cos(x)"], np.float32, x)
    for (name, values), truth in zip(got.items(), (np.sin, np.cos), strict=True):
        assert_close(values, truth(x.astype(np.longdouble)), 2, [x], name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_two_arguments(apply, dtype):
    x, y = pairs(dtype, spread(dtype, 400, 3, -3, 3), spread(dtype, 400, 4, -3, 6))
    y[-100:] = np.rint(y[-100:])
    truths = {"pow(x, y)": np.power, "atan2(x, y)": np.arctan2, "hypot(x, y)": np.hypot}
    for name, got in apply(list(truths), dtype, x, y).items():
        with np.errstate(all="ignore"):
            want = truths[name](x.astype(np.longdouble), y.astype(np.longdouble))
        assert_close(got, want, 3, [x, y], name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_powers_of_a_distance_round_as_the_true_ones_do(apply, dtype):
    x = (2 ** np.random.default_rng(0).uniform(-23, 23, 2000)).astype(dtype)
    for power in (3, 1.5, -1.5):
        (got,) = apply(["pow(x, y)"], dtype, x, np.full_like(x, power)).values()
        assert (np.abs(got - x.astype(np.longdouble) ** power) <= 0.501 * np.spacing(got)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_exact_results(apply, dtype):
    x, y = pairs(dtype, spread(dtype, 200, 5, -4, 60), spread(dtype, 200, 6))
    x[-40:] = np.arange(-20, 20) / 4
    remainder = np.vectorize(
        lambda a, b: math.remainder(a, b) if b and math.isfinite(a) else np.nan
    )
    with np.errstate(all="ignore"):
        truths = {
            "fmod(x, y)": np.fmod(x, y),
            "remainder(x, y)": remainder(x.astype(float), y.astype(float)).astype(dtype),
            "nextafter(x, y)": np.nextafter(x, y),
            "round(x)": np.copysign(np.floor(np.abs(x.astype(np.longdouble)) + 0.5), x),
            "ldexp(x, -7)": np.ldexp(x, -7),
        }
    for name, got in apply(list(truths), dtype, x, y).items():
        assert_same(got, truths[name].astype(dtype), [x, y], name)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_whole_powers_and_logarithms_are_exact(apply, dtype):
    x = np.arange(0, 10, dtype=dtype)
    ten, two = "pow(x / 16 * 0 + 10, x)", "exp2(x)"
    got = apply([ten, f"log10({ten})", f"log2({two})", "cbrt(x * x * x)"], dtype, x)
    np.testing.assert_array_equal(list(got.values()), [10.0 ** np.arange(10), x, x, x])


# Emulated, this much double math takes a software adapter a minute to compile.
@pytest.mark.parametrize("apply", ["reference", "wgpu"], indirect=True)
def test_inverses_and_identities(apply):
    x = np.linspace(0.01, 0.99, 50)
    wronskian = "(j1(x * 40) * y0(x * 40) - j0(x * 40) * y1(x * 40)) * M_PI * 20 * x * x"
    identities = ["erf(erfinv(x))", "normcdf(normcdfinv(x))", "exp(lgamma(x + 1) - lgamma(x))"]
    for name, got in apply([*identities, wronskian], np.float64, x).items():
        np.testing.assert_allclose(got, x, rtol=1e-13, err_msg=name)


def beside(dtype, *points):
    """Numbers on both sides of each point, from its neighbours to a quarter away."""
    steps = np.finfo(dtype).eps * 2.0 ** np.arange(np.finfo(dtype).nmant - 1)
    return np.concatenate([point * (1 + sign * steps) for point in points for sign in (1, -1)])


def glibc(gxx, expression, x):
    """The values of a `long double` expression in x."""
    source = f"""#include <math.h>
    #include <stdio.h>
    int main() {{ for (long double x; scanf("%La", &x) == 1;) printf("%.21Lg ", {expression}); }}"""
    printed = gxx.run(source, stdin=" ".join(float(each).hex() for each in x))
    return np.array(printed.split(), np.longdouble)


@pytest.mark.parametrize("apply", ["reference", "wgpu"], indirect=True)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gamma_keeps_its_digits_beside_zeros_and_poles(apply, gxx, dtype):
    last_pole = -36 if dtype is np.float32 else -173
    x = np.concatenate([beside(dtype, 1, 2, -1, 10, last_pole), spread(dtype, 300, 7, -30, 7)])
    x = x.astype(dtype)
    got = apply(["tgamma(x)", "lgamma(x)"], dtype, x)
    assert_close(got["tgamma(x)"], glibc(gxx, "tgammal(x)", x), 5, [x], "tgamma")
    x, logarithm = (each[(x > -2.2) | (x < -23)] for each in (x, got["lgamma(x)"]))  # As CUDA's.
    assert_close(logarithm, glibc(gxx, "lgammal(x)", x), 4, [x], "lgamma")


@pytest.mark.parametrize("apply", ["reference"], indirect=True)  # A GPU may flush subnormals.
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_logarithmic_poles_at_the_smallest_arguments(apply, gxx, dtype):
    limits = np.finfo(dtype)
    x = np.array([limits.smallest_subnormal, limits.tiny / 3, limits.tiny * 3, 9e-10], dtype)
    truths = {"lgamma(-x)": "lgammal(-x)", "y0(x)": "y0l(x)", "y1(x)": "y1l(x)"}
    truths["yn(2, x)"] = "ynl(2, x)"
    for name, got in apply(list(truths), dtype, x).items():
        assert_close(got, glibc(gxx, truths[name], x), 3, [x], name)


@pytest.mark.parametrize("apply", ["reference", "wgpu"], indirect=True)
@pytest.mark.parametrize(("dtype", "largest"), [(np.float32, 91.8), (np.float64, 713.9)])
def test_modified_bessel_functions(apply, gxx, dtype, largest):
    x = np.concatenate([np.linspace(-25, 25, 101), np.linspace(25, largest, 50)]).astype(dtype)
    for order in (0, 1):
        name = f"cyl_bessel_i{order}(x)"
        truth = f"std::cyl_bessel_il({order}, fabsl(x)) * (x < 0 && {order} ? -1 : 1)"
        assert_close(apply([name], dtype, x)[name], glibc(gxx, truth, x), 6, [x], name)


@pytest.mark.parametrize("apply", ["reference", "wgpu"], indirect=True)
def test_edges_that_cuda_chooses(apply):
    x = np.float32([0.5])
    truths = {"normcdfinv(x)": 0.0, "jn(-1, x)": np.nan, "yn(-2, x)": np.nan, "sizeof jn(2, x)": 4}
    for name, got in apply(list(truths), np.float32, x).items():
        assert_same(got, np.float32([truths[name]]), [x], name)


def test_cudas_nan_constants_have_its_bits(apply):
    header = "#include <math_constants.h>\n__constant__ float kept = CUDART_NAN_F;"
    words = ["__float_as_uint(kept)", "__float_as_uint(CUDART_NAN_F)", "__double2hiint(CUDART_NAN)"]
    got = apply(words, np.uint32, np.float32([0]), header=header)
    assert [each[0] for each in got.values()] == [0x7FFFFFFF, 0x7FFFFFFF, 0xFFF80000]
