"""Seeded floats of every kind."""

import numpy as np


def specials(dtype):
    return np.array([0, -0.0, 1, -1, 2, 0.5, -2, 3, -3, np.inf, -np.inf, np.nan], dtype)


def spread(dtype, count, seed, low=-8, high=8):
    """Of either sign, with magnitudes from 2**low to 2**high."""
    random = np.random.default_rng(seed)
    signs = random.choice([-1.0, 1.0], count)
    return (signs * np.exp2(random.uniform(low, high, count))).astype(dtype)


def any_bits(dtype, count, seed):
    size = np.dtype(dtype).itemsize
    return np.frombuffer(np.random.default_rng(seed).bytes(count * size), dtype).copy()


def pairs(dtype, first, second):
    """The two samples, after every pair of special values."""
    left, right = np.meshgrid(specials(dtype), specials(dtype))
    return np.concatenate([left.ravel(), first]), np.concatenate([right.ravel(), second])


def assert_same(got, want, inputs, name):
    """Bit for bit, but for which NaN."""
    wrong = ~(
        (got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)
    )
    assert not wrong.any(), (name, [each[wrong][:3] for each in (*inputs, got, want)])
