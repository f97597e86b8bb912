"""The arrays of a run: their shapes, their contents, and where they are not as expected."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bgc import ir
from bgc_widget.runs import Run
from bgc_widget.scene import Scene

Array = NDArray[Any]

# Relative tolerances, by the bytes in a float. A sum in another order stays within them.
_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-9}
_FOLDED_ROW = 32


class Mismatch(NamedTuple):
    name: str
    size: int
    wrong: int
    first: int


def shape_of(run: Run, name: str) -> tuple[int, ...]:
    """That of the NumPy array which was passed, where a vector type has not changed its meaning."""
    buffer = run.replay.buffer(name)
    given, count = run.launch.shapes.get(name, ()), math.prod(buffer.shape)
    if given and buffer.dtype.names and math.prod(given[:-1]) == count:
        return given[:-1] or (1,)
    fits = math.prod(given) == count or (math.prod(given) < count and not buffer.dtype.names)
    return given if given and fits else buffer.shape


def contents(scene: Scene, name: str, layer: str) -> Array:
    """Flat. `layer` is "before", "expected", or else the array after the run."""
    run = scene.played_run
    count = math.prod(shape_of(run, name))
    if layer == "expected":
        return _as_elements(scene.expected[name], run.replay.buffer(name).dtype, count, name)
    whole = run.replay.before(name) if layer == "before" else run.replay.after(name)
    return whole.reshape(-1)[:count]


def _as_elements(given: Any, dtype: np.dtype[Any], count: int, name: str) -> Array:
    array = np.ascontiguousarray(given).reshape(-1)
    if dtype.names and not array.dtype.names:
        first = next(fields(np.zeros(1, dtype)))[1].dtype
        array = array.astype(first)
        array = array.view(dtype) if array.nbytes == count * dtype.itemsize else array
    if array.size != count:
        raise ValueError(f"`{name}` has {count:,} elements, but {array.size:,} are expected of it")
    return array


def fields(array: Array, name: str = "") -> Iterator[tuple[str, Array]]:
    """The numbers in a flat array: itself, or each member of its structs."""
    if array.ndim > 1:
        for index in range(array.shape[1]):
            yield from fields(array[:, index], f"{name}[{index}]")
    elif array.dtype.names:
        for member in array.dtype.names:
            yield from fields(array[member], f"{name}.{member}")
    else:
        yield name, array


def changed(before: Array, after: Array) -> NDArray[np.bool_]:
    old, new = (each.view("u1").reshape(len(each), -1) for each in (before, after))
    return np.asarray((old != new).any(axis=1))


def wrong(actual: Array, expected: Array, exact: bool = False) -> NDArray[np.bool_]:
    found = np.zeros(len(actual), bool)
    for (_, got), (_, wanted) in zip(fields(actual), fields(expected), strict=True):
        if got.dtype.kind == "f":
            tolerance = 0 if exact else _TOLERANCES[got.dtype.itemsize]
            sizes = np.abs(wanted[np.isfinite(wanted)], dtype="f8")
            floor = tolerance * sizes.mean() if sizes.size else 0
            with np.errstate(all="ignore"):
                found |= ~np.isclose(got, wanted, tolerance, floor, equal_nan=True)
        else:
            found |= got != wanted
    return found


def wrong_in(scene: Scene, name: str) -> NDArray[np.bool_]:
    """A test that has failed a launch may have been stricter than `wrong` is."""
    run = scene.played_run
    actual, expected = contents(scene, name, "after"), contents(scene, name, "expected")
    found = wrong(actual, expected)
    failed = not run.base and run.launch.expected.get(name) is scene.expected[name]
    return wrong(actual, expected, exact=True) if failed and not found.any() else found


def first_mismatch(scene: Scene) -> Mismatch | None:
    """Of the first array that is wrong, or else the last. None if nothing is expected."""
    mismatch = None
    for name in scene.expected:
        mask = wrong_in(scene, name)
        mismatch = Mismatch(name, mask.size, int(mask.sum()), int(mask.argmax()))
        if mismatch.wrong:
            break
    return mismatch


def row_length(run: Run, shape: tuple[int, ...]) -> int:
    """A flat array is folded as a two-dimensional launch suggests, or else towards a square."""
    if len(shape) > 1:
        return shape[-1]
    count, (grid, block, _) = math.prod(shape), run.geometry
    if grid[1] * block[1] > 1:
        covered = grid[0] * block[0]
        for width in (*_integer_arguments(run), covered):
            if covered - block[0] < width <= covered and count % width == 0:
                return width
    length = _FOLDED_ROW
    while length * length < count:
        length *= 2
    return max(min(length, count), 1)


def _integer_arguments(run: Run) -> Iterator[int]:
    call = run.launch.call
    for parameter, data in zip(call.kernel.parameters, call.arguments, strict=True):
        if isinstance(parameter.type, ir.IntType):
            yield int.from_bytes(data, "little", signed=parameter.type.signed)
