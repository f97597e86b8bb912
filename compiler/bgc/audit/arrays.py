"""The arrays that a fixture gives."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from bgc import ir
from bgc.audit.fixtures import FixtureError
from bgc.audit.numbers import Array, Buffer, Column
from bgc.plan import dtypes


def read_array(name: str, given: Any, element: ir.Type, folder: Path) -> Buffer:
    """From `{"zeros": count}`, `{"npy": path}`, or the numbers of each element in turn.

    Raises FixtureError, which starts with `name`.
    """
    try:
        return _read(given, element, folder)
    except MemoryError:
        raise FixtureError(f"{name}: the array does not fit in memory") from None
    except (ValueError, TypeError, OverflowError) as error:
        raise FixtureError(f"{name}: {error}") from None


def _read(given: Any, element: ir.Type, folder: Path) -> Buffer:
    match given:
        case {"zeros": count}:
            if not isinstance(count, int) or count < 0:
                raise FixtureError(f"'zeros' takes a whole number, 0 or more, not {count!r}")
            if count * element.size > np.iinfo(np.intp).max:
                raise MemoryError
            return Buffer.zeros(element, count)
        case {"npy": str(path)}:
            numbers = _load(folder / path)
            if dtypes.holds(numbers.dtype, numbers.nbytes, element):
                buffer = Buffer.zeros(element, numbers.nbytes // element.size)
                buffer.array.reshape(-1).view(np.uint8)[:] = numbers.reshape(-1).view(np.uint8)
                return buffer
            if numbers.dtype.kind not in "biuf":
                raise FixtureError(f"'{path}' holds {numbers.dtype}, which cannot be {element}")
        case dict():
            raise FixtureError('an array is a list, {"zeros": count} or {"npy": path}')
        case _:
            numbers = np.array(given, object)
            if any(isinstance(each, list) for each in numbers.reshape(-1)):
                raise FixtureError("its inner lists differ in length")
    return _from_numbers(numbers, element)


def _load(path: Path) -> Array:
    try:
        with path.open("rb") as stream:
            return np.ascontiguousarray(np.lib.format.read_array(stream))
    except OSError as error:
        raise FixtureError(f"cannot read '{path}': {error.strerror}") from None
    except (ValueError, EOFError):
        raise FixtureError(f"'{path}' is not an array of numbers from numpy.save") from None


def _from_numbers(numbers: Array, element: ir.Type) -> Buffer:
    widths = [column.view.size for column in Buffer.zeros(element, 1).columns()]
    if not widths or numbers.size % sum(widths):
        raise FixtureError(f"{numbers.size} numbers do not make whole elements of {element}")
    rows = numbers.reshape(-1, sum(widths))
    buffer = Buffer.zeros(element, len(rows))
    parts = np.split(rows, np.cumsum(widths)[:-1], 1)
    for column, part in zip(buffer.columns(), parts, strict=True):
        converted = _converted(part, column)
        if converted is None:
            flat = part.reshape(-1)
            first = next(i for i in range(flat.size) if _converted(flat[i : i + 1], column) is None)
            raise FixtureError(f"{flat.item(first)!r:.40} does not fit {column.type}")
        column.write(converted)
    return buffer


def _converted(numbers: Array, column: Column) -> Array | None:
    """None if a value is no number, or is not one of the column's integers."""
    try:
        with np.errstate(invalid="ignore"):
            converted = numbers.astype(np.float64 if column.is_float else column.view.dtype)
    except (ValueError, TypeError, OverflowError):
        return None
    return converted if column.is_float or (converted == numbers).all() else None
