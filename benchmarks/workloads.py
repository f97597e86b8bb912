"""A launch for each kernel in `kernels/`, and the answer that NumPy gives.

`scale` is 1 for sizes that fill a large GPU and overflow its cache, and less for a quick check.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Argument = Array | np.generic


@dataclass(frozen=True)
class Workload:
    """The last array among the arguments is the output. Every so many rows are compared."""

    grid: tuple[int, ...]
    block: tuple[int, ...]
    arguments: tuple[Argument, ...]
    expected: Array
    shared_bytes: int = 0
    checked_every: int = 1

    def error(self, output: Array) -> float:
        """The largest difference, relative to the largest expected value."""
        difference = np.abs(output[:: self.checked_every].astype(np.float64) - self.expected)
        return float(difference.max() / np.abs(self.expected).max())


def source_path(name: str) -> Path:
    return Path(__file__).with_name("kernels") / f"{name}.cu"


def _random(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).random(shape, np.float32)


def _bytes(*shape: int) -> Array:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def _poison(*shape: int) -> Array:
    return np.full(shape, np.nan, np.float32)


def _blocks(count: int, each: int) -> int:
    return -(-count // each)


def _length(scale: float) -> int:
    return int(60_000_000 * scale**2) + 3


def _image(scale: float) -> tuple[int, int]:
    return int(7000 * scale) + 1, int(8192 * scale)


def _saxpy(scale: float, strided: bool = False) -> Workload:
    n = _length(scale)
    x, y = _random(n), _random(n, seed=1)
    grid = min(_blocks(n, 256), 4096) if strided else _blocks(n, 256)
    count = np.uint64(n) if strided else np.int32(n)
    return Workload((grid,), (256,), (x, y, np.float32(2.5), count), 2.5 * x + y)


def _copy(scale: float) -> Workload:
    n = _length(scale) // 4 * 4
    data = _random(n)
    return Workload((_blocks(n // 4, 256),), (256,), (data, _poison(n), np.int32(n)), data)


def _matmul(
    scale: float, sizes: tuple[int, int, int], tile: int, block: tuple[int, ...]
) -> Workload:
    """Sizes that are whole tiles stay so at any scale."""
    m, n, k = (each % tile + _blocks(int(each * scale), tile) * tile for each in sizes)
    a, b = _random(m, k) - 0.5, _random(k, n, seed=1) - 0.5
    arguments = (a, b, _poison(m, n), np.int32(m), np.int32(n), np.int32(k))
    return Workload((_blocks(n, tile), _blocks(m, tile)), block, arguments, a.astype(float) @ b)


def _transpose(scale: float) -> Workload:
    height, width = _image(scale)
    data = _random(height, width)
    arguments = (data, _poison(width, height), np.int32(height), np.int32(width))
    return Workload((_blocks(width, 32), _blocks(height, 32)), (32, 8), arguments, data.T)


def _sections(data: Array) -> Array:
    return np.pad(data, (0, -len(data) % 256)).reshape(-1, 256)


def _reduce_tree(scale: float) -> Workload:
    data = _random(_length(scale))
    sums = _sections(data).sum(axis=1, dtype=float)
    arguments = (data, _poison(len(sums)), np.uint32(len(data)))
    return Workload((len(sums),), (256,), arguments, sums, shared_bytes=1024)


def _reduce_shuffle(scale: float) -> Workload:
    data = _random(_length(scale))
    arguments = (data, np.zeros(1, np.float32), np.uint64(len(data)))
    return Workload((_blocks(len(data), 65536),), (256,), arguments, data.sum(dtype=float)[None])


def _scan(scale: float) -> Workload:
    n = _length(scale)
    data = _bytes(n).astype(np.int32)
    expected = _sections(data).cumsum(axis=1).ravel()[:n]
    return Workload(
        (_blocks(n, 256),), (256,), (data, np.full_like(data, -1), np.int32(n)), expected
    )


def _histogram(scale: float) -> Workload:
    data = _bytes(2 * _length(scale))
    arguments = (data, np.zeros(256, np.uint32), np.int32(len(data)))
    return Workload(
        (_blocks(len(data), 65536),), (256,), arguments, np.bincount(data, minlength=256)
    )


def _stencil(scale: float) -> Workload:
    height, width = _image(scale)
    data = _random(height, width)
    expected = np.zeros_like(data)
    around = data[:-2, 1:-1] + data[2:, 1:-1] + data[1:-1, :-2] + data[1:-1, 2:]
    expected[1:-1, 1:-1] = 0.2 * (data[1:-1, 1:-1] + around)
    arguments = (data, np.zeros_like(data), np.int32(height), np.int32(width))
    return Workload((_blocks(width, 32), _blocks(height, 8)), (32, 8), arguments, expected)


def _blur(scale: float) -> Workload:
    height, width = _image(scale)

    def window_sums(values: Array) -> Array:
        padded = np.pad(values.astype(np.int16), 1)
        rows = padded[:-2] + padded[1:-1] + padded[2:]
        sums: Array = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        return sums

    data = _bytes(height, width)
    expected = window_sums(data) // window_sums(np.ones_like(data))
    arguments = (data, np.zeros_like(data), np.int32(height), np.int32(width))
    return Workload((_blocks(width, 16), _blocks(height, 16)), (16, 16), arguments, expected)


def _rows(scale: float, rows_in_block: int, answer: Callable[[Array], Array]) -> Workload:
    rows, width = int(16_000 * scale) + 1, int(3000 * scale)
    data = 8 * _random(rows, width)
    arguments = (data, _poison(rows, width), np.int32(rows), np.int32(width))
    return Workload((_blocks(rows, rows_in_block),), (256,), arguments, answer(data.astype(float)))


def _softmax(x: Array) -> Array:
    powers = np.exp(x)
    result: Array = powers / powers.sum(axis=1, keepdims=True)
    return result


def _layernorm(x: Array) -> Array:
    result: Array = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    return result


def _nbody(scale: float) -> Workload:
    n, sample = int(34_000 * scale), 97
    positions = _random(n, 3).astype(float)
    apart = positions - positions[::sample, None]
    forces = (apart * ((apart**2).sum(axis=2, keepdims=True) + 0.01) ** -1.5).sum(axis=1)
    arguments = (positions, np.full_like(positions, np.nan), np.int32(n))
    return Workload((_blocks(n, 128),), (128,), arguments, forces, checked_every=sample)


_RAGGED, _WHOLE = (2001, 1999, 2003), (4096, 4096, 2048)

WORKLOADS: dict[str, Callable[[float], Workload]] = {
    "saxpy": _saxpy,
    "saxpy_strided": partial(_saxpy, strided=True),
    "copy_float4": _copy,
    "matmul_naive": partial(_matmul, sizes=_RAGGED, tile=16, block=(16, 16)),
    "matmul_tiled": partial(_matmul, sizes=_RAGGED, tile=16, block=(16, 16)),
    "matmul_tiled_32": partial(_matmul, sizes=_RAGGED, tile=32, block=(32, 32)),
    "matmul_registers": partial(_matmul, sizes=_RAGGED, tile=64, block=(16, 16)),
    "matmul_registers_8x8": partial(_matmul, sizes=_WHOLE, tile=128, block=(256,)),
    "matmul_float4": partial(_matmul, sizes=_WHOLE, tile=128, block=(16, 16)),
    "transpose": _transpose,
    "reduce_tree": _reduce_tree,
    "reduce_shuffle": _reduce_shuffle,
    "scan": _scan,
    "histogram": _histogram,
    "stencil": _stencil,
    "blur": _blur,
    "softmax": partial(_rows, rows_in_block=1, answer=_softmax),
    "layernorm": partial(_rows, rows_in_block=8, answer=_layernorm),
    "nbody_double": _nbody,
}
