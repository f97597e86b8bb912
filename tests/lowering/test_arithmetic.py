"""Every operator on corner and random values, against Python's exact integers and NumPy."""

import math
import random

import numpy as np
import pytest

INTEGERS = {"int": np.int32, "unsigned": np.uint32, "long": np.int64, "unsigned long": np.uint64}
NARROW = {"signed char": np.int8, "unsigned char": np.uint8, "short": np.int16, "ushort": np.uint16}
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3e38, math.inf, -math.inf, math.nan]


def wrap(values, dtype):
    return np.array([value % 2**64 for value in values], np.uint64).astype(dtype)


def operands(dtype):
    rng, info = random.Random(7), np.iinfo(dtype)
    corners = [0, 1, -1, 2, 31, 32, 33, 63, 64, 65, info.min, info.max, 2**31, 2**32, 2**32 - 1]
    pairs = [(a, b) for a in corners for b in corners]
    for _ in range(512 - len(pairs)):
        pairs.append(
            [rng.choice((1, -1)) * rng.getrandbits(rng.randint(1, info.bits)) for _ in "ab"]
        )
    return [wrap(column, dtype) for column in zip(*pairs, strict=True)]


def evaluate(gpu, expressions, inputs, spelling, out_spelling, out_dtype):
    stores = "".join(f"out[{k} * n + i] = {text};\n" for k, text in enumerate(expressions))
    kernel = gpu(f"""
        typedef {spelling} T;
        __global__ void run(const T *first, const T *second, {out_spelling} *out, int n) {{
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i >= n) return;
          T a = first[i], b = second[i];
          {stores}
        }}""")["run"]
    n = len(inputs[0])
    out = np.zeros((len(expressions), n), out_dtype)
    kernel[-(-n // 64), 64](*inputs, out, n)
    return dict(zip(expressions, out, strict=True))


def quotient(a, b):
    return -1 if b == 0 else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


@pytest.mark.parametrize("spelling", INTEGERS)
def test_division_by_constants(gpu, spelling):
    """Drivers turn these into products and shifts, by rules that change near each power of two."""
    dtype, rng = INTEGERS[spelling], random.Random(11)
    bits = np.iinfo(dtype).bits
    near = [(1 << power) + step for power in (2, 31, bits - 2, bits - 1) for step in (-1, 0, 1)]
    drawn = [rng.getrandbits(rng.randint(8, bits)) | 2 for _ in range(8)]
    divisors = sorted(set(wrap([7, -7, -2, *near, *drawn], dtype).tolist()))
    edges = [each * times + step for each in divisors for times in (1, 2) for step in (-1, 0, 1)]
    values = np.concatenate([wrap(edges, dtype), operands(dtype)[0]])
    expected = {}
    for divisor in divisors:
        constant = f"(T){divisor % 2**64}ull"
        expected[f"a / {constant}"] = [quotient(a, divisor) for a in values.tolist()]
        expected[f"a % {constant}"] = [a - quotient(a, divisor) * divisor for a in values.tolist()]
    results = evaluate(gpu, list(expected), (values, values), spelling, spelling, dtype)
    assert [text for text in expected if results[text].tolist() != expected[text]] == []


@pytest.mark.parametrize("spelling", ["long", "unsigned long"])
def test_wide_remainders_by_common_moduli(gpu, spelling):
    dtype, rng = INTEGERS[spelling], random.Random(17)
    moduli = [1, 3, 65537, 998244353, 1000000007, 2**30 - 35, 2**30 - 1, 2**30 + 3, 2**31 - 1]
    drawn = [rng.getrandbits(64) >> rng.choice([0, 0, rng.randrange(64)]) for _ in range(100)]
    near = [a - a % m + step for a in drawn for m in moduli for step in (-1, 0, 1)]
    values = np.concatenate([wrap(near, dtype), operands(dtype)[0]])
    expected = {}
    for m in moduli:
        rests = [a - quotient(a, m) * m for a in values.tolist()]
        expected[f"a % {m}"] = rests
        expected[f"a % {m} * (b % {m}) % {m}"] = [rest * rest % m for rest in rests]
    results = evaluate(gpu, list(expected), (values, values), spelling, spelling, dtype)
    assert [text for text in expected if results[text].tolist() != expected[text]] == []


@pytest.mark.parametrize("spelling", ["long", "unsigned long"])
def test_wide_division_just_around_whole_quotients(gpu, spelling):
    dtype, rng, pairs = INTEGERS[spelling], random.Random(13), []
    for _ in range(4000):
        divisor = rng.choice([rng.getrandbits(rng.randint(1, 64)), 2 ** rng.randrange(64) - 1]) or 1
        times = rng.choice([rng.getrandbits(64), 2**64 - 1]) >> rng.choice([0, rng.randrange(64)])
        pairs += [(times - times % divisor + step, divisor) for step in (-1, 0, divisor - 1)]
    a, b = (wrap(column, dtype) for column in zip(*pairs, strict=True))
    results = evaluate(gpu, ["a / b", "a % b"], (a, b), spelling, spelling, dtype)
    quotients = wrap(map(quotient, a.tolist(), b.tolist()), dtype)
    np.testing.assert_array_equal(results["a / b"], quotients)
    np.testing.assert_array_equal(results["a % b"], a - quotients * b)


@pytest.mark.parametrize("spelling", INTEGERS)
def test_integer_operators(gpu, spelling):
    dtype = INTEGERS[spelling]
    truths = {
        "a + b": lambda a, b: a + b,
        "a - b": lambda a, b: a - b,
        "a * b": lambda a, b: a * b,
        "a / b": quotient,
        "a % b": lambda a, b: a - quotient(a, b) * b if b else -1,
        "a % 7": lambda a, b: a - quotient(a, 7) * 7,
        "-a ^ (~b & a | 5)": lambda a, b: -a ^ (~b & a | 5),
        "a << (b & 127)": lambda a, b: a << (b & 127),
        "a >> (b & 127)": lambda a, b: a >> (b & 127),
        "(T)1 << (b & 31)": lambda a, b: 1 << (b & 31),
        "(a < b) + 2 * (a <= b) + 4 * (a == b)": lambda a, b: (a < b) + 2 * (a <= b) + 4 * (a == b),
        "(a > b) + 2 * (a >= b) + 4 * (a != b)": lambda a, b: (a > b) + 2 * (a >= b) + 4 * (a != b),
        "min(a, b)": min,
        "max(a, b)": max,
        "__popcll(a)": lambda a, b: (a % 2**64).bit_count(),
        "__clzll(a)": lambda a, b: 64 - (a % 2**64).bit_length(),
    }
    inputs = operands(dtype)
    results = evaluate(gpu, truths, inputs, spelling, "T", dtype)
    for text, truth in truths.items():
        expected = wrap(map(truth, *(column.tolist() for column in inputs)), dtype)
        np.testing.assert_array_equal(results[text], expected, text)


@pytest.mark.parametrize("spelling", ["signed char", "ushort", *INTEGERS])
def test_conversions_from_integers(gpu, spelling):
    types = INTEGERS | NARROW
    inputs = operands(types[spelling])
    casts = [f"({to})a" for to in types] + ["__float_as_uint((float)a)"]
    *integers, floats = evaluate(gpu, casts, inputs, spelling, "long", np.int64).values()
    for result, dtype in zip(integers, types.values(), strict=True):
        np.testing.assert_array_equal(result, inputs[0].astype(dtype).astype(np.int64))
    np.testing.assert_array_equal(floats, inputs[0].astype(np.float32).view(np.uint32))


def test_floats_saturate_to_integers(gpu):
    edges = [sign * 2.0**power for power in (23, 31, 32, 40, 63, 64) for sign in (1, -1)]
    values = np.array([*SPECIAL, *edges, *(edge * (1 - 2**-24) for edge in edges)], np.float32)
    results = evaluate(
        gpu, [f"({to})a" for to in INTEGERS], [values] * 2, "float", "long", np.int64
    )
    for result, dtype in zip(results.values(), INTEGERS.values(), strict=True):
        info = np.iinfo(dtype)
        expected = [
            2**63 * (info.bits == 64) if math.isnan(x) else int(max(info.min, min(info.max, x)))
            for x in values.tolist()
        ]
        np.testing.assert_array_equal(result, wrap(expected, np.int64))


def test_floats_that_are_not_finite(gpu):
    a, b = (column.ravel() for column in np.meshgrid(*[np.array(SPECIAL, np.float32)] * 2))
    with np.errstate(all="ignore"):
        truths = {
            "a < b": a < b,
            "!(a < b)": ~(a < b),
            "!(a >= b)": ~(a >= b),
            "a == b": a == b,
            "a != b": a != b,
            "a != a": np.isnan(a),
            "a > b ? a : b": np.where(a > b, a, b),
            "a <= b ? 1 : 2": np.where(a <= b, 1, 2),
            "a / b": a / b,
            "a / 0.0f": a / np.float32(0),
            "a * 0.0f": a * 0,
            "a - a": a - a,
            "a + -a": a - a,
            "a * (b > 0)": a * (b > 0),
            "a * (b > 0 ? 1.0f : 0.0f)": a * (b > 0),
            "a + INFINITY": a + np.inf,
            "fminf(a, b)": np.fmin(a, b),
            "fmaxf(a, b)": np.fmax(a, b),
            "copysignf(a, b)": np.copysign(a, b),
            "sqrtf(a)": np.sqrt(a),
        }
    for text, result in evaluate(gpu, truths, [a, b], "float", "float", np.float32).items():
        # Subnormal results may be flushed here. `test_doubles.py` has them kept.
        np.testing.assert_allclose(result, np.float32(truths[text]), 0, 2.0**-126, err_msg=text)


def test_sums_are_not_reassociated(gpu):
    a, b = np.float32([1e8, 3.25, 1e-3]), np.float32([1.5, 1e9, 7])
    magic = np.float32(12582912)
    truths = {"(a + b) - a": (a + b) - a, "(a + 12582912.0f) - 12582912.0f": (a + magic) - magic}
    truths |= {"a + b > a": a + b > a, "1 + a * 1e-9f > 1": 1 + a * np.float32(1e-9) > 1}
    for text, result in evaluate(gpu, truths, [a, b], "float", "float", np.float32).items():
        np.testing.assert_array_equal(result, truths[text], text)


def test_a_loop_and_its_step_may_each_have_a_local_of_one_name(gpu):
    source = """
    __device__ int next(int i) { int twice = 2 * i; return twice + twice % 3 + 1; }
    __global__ void run(int *out, int n) {
        for (int i = 0; i < n; i = next(i)) { int twice = 2 * i; *out += twice * twice; }
    }"""
    out = np.zeros(1, np.int32)
    gpu(source)["run"][1, 1](out, 12)
    assert out[0] == sum(4 * i * i for i in (0, 1, 5))
