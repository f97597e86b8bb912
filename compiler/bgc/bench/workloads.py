"""A launch for each kernel in `kernels/`, and the answer that NumPy gives.

`scale` is 1 for sizes that fill a large GPU and overflow its cache, and less for a quick check.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Argument = Array | np.generic

TOLERANCE = 2e-5


@dataclass(frozen=True)
class Workload:
    """The last array among the arguments is the output. Every so many rows are compared."""

    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: tuple[Argument, ...]
    answer: Callable[[], Array]
    shared_bytes: int = 0
    checked_every: int = 1

    @property
    def output_index(self) -> int:
        return max(i for i, each in enumerate(self.arguments) if isinstance(each, np.ndarray))

    @cached_property
    def expected(self) -> Array:
        return self.answer()

    def error(self, output: Array) -> float:
        """The largest difference, relative to the largest expected value."""
        difference = np.subtract(output[:: self.checked_every], self.expected, dtype=np.float64)
        return float(np.abs(difference).max() / np.abs(self.expected).max())


def source_path(name: str) -> Path:
    return Path(__file__).with_name("kernels") / f"{name}.cu"


def _random(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).random(shape, np.float32)


def _bytes(*shape: int) -> Array:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def _poison(*shape: int, dtype: DTypeLike = np.float32) -> Array:
    return np.full(shape, np.nan if np.issubdtype(dtype, np.floating) else -1, dtype)


def _blocks(count: int, each: int) -> int:
    return -(-count // each)


def _length(scale: float) -> int:
    return int(60_000_000 * scale**2) + 7


def _image(scale: float) -> tuple[int, int]:
    return int(7000 * scale) + 3, int(7689 * scale) + 3


def _each_element(n: int, arguments: tuple[Argument, ...], answer: Callable[[], Array]) -> Workload:
    return Workload((_blocks(n, 256),), (256,), (*arguments, np.int32(n)), answer)


def _saxpy(scale: float, strided: bool = False) -> Workload:
    n = _length(scale)
    x, y = _random(n), _random(n, seed=1)
    grid = min(_blocks(n, 256), 4096) if strided else _blocks(n, 256)
    count = np.uint64(n) if strided else np.int32(n)
    return Workload((grid,), (256,), (x, y, np.float32(2.5), count), lambda: 2.5 * x + y)


def _copy(scale: float) -> Workload:
    n = _length(scale) // 4 * 4
    data = _random(n)
    return Workload((_blocks(n // 4, 256),), (256,), (data, _poison(n), np.int32(n)), lambda: data)


def _add_half(scale: float) -> Workload:
    n = _length(scale)
    a, b = _random(n).astype(np.float16), _random(n, seed=1).astype(np.float16)
    return _each_element(n, (a, b, _poison(n, dtype=np.float16)), lambda: a + b)


def _gelu(scale: float) -> Workload:
    n = _length(scale)
    x = 8 * _random(n) - 4

    def answer() -> Array:
        result: Array = x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
        return result

    return _each_element(n, (x, _poison(n)), answer)


def _black_scholes(scale: float) -> Workload:
    n, sample = _length(scale), 997
    spots, years = 50 + 100 * _random(n), 0.25 + 4 * _random(n, seed=1)
    strike, rate, volatility = 100.0, 0.03125, 0.25

    def answer() -> Array:
        cdf = np.vectorize(NormalDist().cdf)
        spot, t = spots[::sample].astype(float), years[::sample].astype(float)
        spread = volatility * np.sqrt(t)
        d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * t) / spread
        result: Array = spot * cdf(d1) - strike * np.exp(-rate * t) * cdf(d1 - spread)
        return result

    market = map(np.float32, (strike, rate, volatility))
    launch = _each_element(n, (spots, years, _poison(n), *market), answer)
    return replace(launch, checked_every=sample)


def _collatz(scale: float) -> Workload:
    n = _length(scale) // 8 + 2

    def answer() -> Array:
        values = np.arange(1, min(n, 100_000) + 1)
        steps = np.zeros_like(values)
        while (going := values != 1).any():
            steps += going
            values = np.where(going & (values % 2 == 1), 3 * values + 1, np.maximum(values // 2, 1))
        return np.resize(steps, n)

    return _each_element(n, (_poison(n, dtype=np.int32),), answer)


def _spmv(scale: float) -> Workload:
    rows, generator = _length(scale) // 16 + 1, np.random.default_rng(0)
    lengths = generator.integers(1, 16, rows)
    starts = np.concatenate(([0], lengths.cumsum())).astype(np.int32)
    near = np.repeat(np.arange(rows), lengths) + generator.integers(-500, 500, starts[-1])
    columns, values, x = (near % rows).astype(np.int32), _random(starts[-1]), _random(rows, seed=1)
    arguments = (starts, columns, values, x, _poison(rows))
    return _each_element(rows, arguments, lambda: np.add.reduceat(values * x[columns], starts[:-1]))


def _matmul(
    scale: float,
    sizes: tuple[int, int, int],
    tile: int,
    block: tuple[int, ...],
    dtype: DTypeLike = np.float32,
) -> Workload:
    """Sizes that are whole tiles stay so at any scale."""
    m, n, k = (each % tile + _blocks(int(each * scale) + 1, tile) * tile for each in sizes)
    a, b = (_random(m, k) - 0.5).astype(dtype), (_random(k, n, seed=1) - 0.5).astype(dtype)
    arguments = (a, b, _poison(m, n), np.int32(m), np.int32(n), np.int32(k))
    grid = (_blocks(n, tile), _blocks(m, tile))
    return Workload(grid, block, arguments, lambda: a.astype(float) @ b.astype(float))


def _each_pixel(
    data: Array, output: Array, tile: tuple[int, int], answer: Callable[[], Array]
) -> Workload:
    height, width = data.shape[:2]
    grid = (_blocks(width, tile[0]), _blocks(height, tile[1]))
    return Workload(grid, tile, (data, output, np.int32(height), np.int32(width)), answer)


def _transpose(scale: float) -> Workload:
    data = _random(*_image(scale))
    launch = _each_pixel(data, _poison(*data.T.shape), (32, 32), lambda: data.T)
    return replace(launch, block=(32, 8))


def _stencil(scale: float) -> Workload:
    data = _random(*_image(scale))

    def answer() -> Array:
        around = data[:-2, 1:-1] + data[2:, 1:-1] + data[1:-1, :-2] + data[1:-1, 2:]
        return np.pad(0.2 * (data[1:-1, 1:-1] + around), 1)

    return _each_pixel(data, np.zeros_like(data), (32, 8), answer)


def _filtered(image: Array, weights: tuple[int, ...]) -> Array:
    """Applies the weights along both axes, with zeros outside the image."""
    for _ in range(2):
        padded = np.pad(image, ((len(weights) // 2,) * 2, (0, 0)))
        image = np.transpose(sum(w * padded[i : i + len(image)] for i, w in enumerate(weights)))
    return image


def _convolution(scale: float) -> Workload:
    data = _random(*_image(scale))
    answer = partial(_filtered, data, (1, 4, 6, 4, 1))
    return replace(_each_pixel(data, _poison(*data.shape), (28, 28), answer), block=(32, 32))


def _blur(scale: float) -> Workload:
    data = _bytes(*_image(scale))

    def answer() -> Array:
        counts = _filtered(np.ones_like(data), (1, 1, 1))
        return _filtered(data.astype(np.int16), (1, 1, 1)) // counts

    return _each_pixel(data, np.zeros_like(data), (16, 16), answer)


def _blur_tiled(scale: float) -> Workload:
    data = _bytes(*_image(scale))

    def answer() -> Array:
        return _filtered(data.astype(np.int16), (1, 1, 1)) // 9

    return replace(_each_pixel(data, np.zeros_like(data), (14, 14), answer), block=(16, 16))


def _blur_strided(scale: float) -> Workload:
    return replace(_blur_tiled(scale), grid=(max(1, int(1024 * scale)),), block=(256,))


def _blur_rgb(scale: float) -> Workload:
    height, width = _image(scale * 0.6)
    rgb, radius = _bytes(height, width | 1, 3), 2  # Rows of an odd width do not start on words.

    def answer() -> Array:
        box = (1,) * (2 * radius + 1)
        counts = _filtered(np.ones(rgb.shape[:2], np.int16), box)
        return np.dstack([_filtered(rgb[..., k].astype(np.int16), box) // counts for k in range(3)])

    launch = _each_pixel(rgb, np.zeros_like(rgb), (16, 16), answer)
    return replace(launch, arguments=(*launch.arguments, np.int32(radius)))


def _grayscale(scale: float) -> Workload:
    rgb = _bytes(*_image(scale), 3)
    weights = np.array([2, 5, 1], np.int16)
    return _each_pixel(rgb, np.zeros(rgb.shape[:2], np.uint8), (16, 16), lambda: rgb @ weights // 8)


def _sections(data: Array, size: int) -> Array:
    return np.pad(data, (0, -len(data) % size)).reshape(-1, size)


def _block_sums(data: Array, section: int) -> Workload:
    blocks = _blocks(len(data), section)
    arguments = (data, _poison(blocks, dtype=data.dtype), np.uint32(len(data)))
    return Workload(
        (blocks,), (256,), arguments, lambda: _sections(data, section).sum(1, float), 1024
    )


def _reduce_tree(scale: float) -> Workload:
    return _block_sums(_random(_length(scale)), 256)


def _reduce_unrolled(scale: float) -> Workload:
    return _block_sums(_bytes(_length(scale)).astype(np.int32) % 16, 512)


def _reduce_shuffle(scale: float) -> Workload:
    data = _random(_length(scale))
    arguments = (data, np.zeros(1, np.float32), np.uint64(len(data)))
    grid = (_blocks(len(data), 65536),)
    return Workload(grid, (256,), arguments, lambda: data.sum(dtype=float)[None])


def _reduce_fenced(scale: float) -> Workload:
    data = _random(_length(scale))
    blocks = _blocks(len(data), 65536)
    arguments = (data, _poison(blocks), _poison(1), np.int32(len(data)))
    return Workload((blocks,), (256,), arguments, lambda: data.sum(dtype=float)[None])


def _dot_double(scale: float) -> Workload:
    n = _length(scale) // 2
    a, b = _random(n).astype(float), _random(n, seed=1).astype(float)
    arguments = (a, b, np.zeros(1), np.uint64(n))
    return Workload((_blocks(n, 32768),), (256,), arguments, lambda: np.array([a @ b]))


def _scan(scale: float) -> Workload:
    n = _length(scale)
    data = _bytes(n).astype(np.int32)
    arguments = (data, _poison(n, dtype=np.int32))
    return _each_element(n, arguments, lambda: _sections(data, 256).cumsum(axis=1).ravel()[:n])


def _scan_blelloch(scale: float) -> Workload:
    data = _bytes(_blocks(_length(scale), 512), 512).astype(np.int32) % 16
    arguments = (data, _poison(*data.shape, dtype=np.int32), np.int32(512))
    return Workload((len(data),), (256,), arguments, lambda: data.cumsum(axis=1) - data, 2048)


def _histogram(scale: float) -> Workload:
    data = _bytes(2 * _length(scale))
    arguments = (data, np.zeros(256, np.uint32), np.int32(len(data)))
    grid = (_blocks(len(data), 65536),)
    return Workload(grid, (256,), arguments, lambda: np.bincount(data, minlength=256))


def _rows(scale: float, rows_in_block: int, answer: Callable[[Array], Array]) -> Workload:
    rows, width = int(16_000 * scale) + 1, int(2998 * scale) + 2
    data = 8 * _random(rows, width)
    arguments = (data, _poison(rows, width), np.int32(rows), np.int32(width))
    grid = (_blocks(rows, rows_in_block),)
    return Workload(grid, (256,), arguments, lambda: answer(data.astype(float)))


def _softmax(x: Array) -> Array:
    powers = np.exp(x)
    result: Array = powers / powers.sum(axis=1, keepdims=True)
    return result


def _layernorm(x: Array) -> Array:
    result: Array = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    return result


def _forces(positions: Array, masses: Array, sample: int) -> Array:
    apart = positions - positions[::sample, None]
    pulls = masses * ((apart**2).sum(axis=2, keepdims=True) + 0.01) ** -1.5
    result: Array = (apart * pulls).sum(axis=1)
    return result


def _nbody_double(scale: float) -> Workload:
    n, sample = int(34_000 * scale) + 2, 97
    positions = _random(n, 3).astype(float)
    arguments = (positions, _poison(n, 3, dtype=float), np.int32(n))
    answer = partial(_forces, positions, np.ones(1), sample)
    return Workload((_blocks(n, 128),), (128,), arguments, answer, checked_every=sample)


def _nbody_tiled(scale: float) -> Workload:
    blocks, sample = int(263 * scale) + 1, 997
    bodies = _random(256 * blocks, 4)

    def answer() -> Array:
        return np.pad(_forces(bodies[:, :3].astype(float), bodies[:, 3:], sample), ((0, 0), (0, 1)))

    arguments = (bodies, _poison(*bodies.shape), np.int32(len(bodies)))
    return Workload((blocks,), (256,), arguments, answer, 16 * 256, sample)


_RAGGED, _WHOLE = (1985, 1983, 1987), (3968, 3968, 1920)

WORKLOADS: dict[str, Callable[[float], Workload]] = {
    "saxpy": _saxpy,
    "saxpy_strided": partial(_saxpy, strided=True),
    "copy_float4": _copy,
    "add_half": _add_half,
    "gelu": _gelu,
    "black_scholes": _black_scholes,
    "collatz": _collatz,
    "spmv": _spmv,
    "matmul_naive": partial(_matmul, sizes=_RAGGED, tile=16, block=(16, 16)),
    "matmul_tiled": partial(_matmul, sizes=_RAGGED, tile=16, block=(16, 16)),
    "matmul_tiled_32": partial(_matmul, sizes=_RAGGED, tile=32, block=(32, 32)),
    "matmul_registers": partial(_matmul, sizes=_RAGGED, tile=64, block=(16, 16)),
    "matmul_registers_8x8": partial(_matmul, sizes=_WHOLE, tile=128, block=(256,)),
    "matmul_float4": partial(_matmul, sizes=_WHOLE, tile=128, block=(16, 16)),
    "matmul_wmma": partial(_matmul, sizes=(1984,) * 3, tile=64, block=(128, 4), dtype=np.float16),
    "transpose": _transpose,
    "stencil": _stencil,
    "convolution": _convolution,
    "blur": _blur,
    "blur_tiled": _blur_tiled,
    "blur_strided": _blur_strided,
    "blur_rgb": _blur_rgb,
    "grayscale": _grayscale,
    "reduce_tree": _reduce_tree,
    "reduce_unrolled": _reduce_unrolled,
    "reduce_shuffle": _reduce_shuffle,
    "reduce_fenced": _reduce_fenced,
    "dot_double": _dot_double,
    "scan": _scan,
    "scan_blelloch": _scan_blelloch,
    "histogram": _histogram,
    "softmax": partial(_rows, rows_in_block=1, answer=_softmax),
    "layernorm": partial(_rows, rows_in_block=8, answer=_layernorm),
    "nbody_tiled": _nbody_tiled,
    "nbody_double": _nbody_double,
}
