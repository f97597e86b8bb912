"""Judges the outputs of launches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from bgc import ir
from bgc.audit.numbers import Array, Buffer, Column

Buffers = Mapping[str, Buffer]

# By a float's size: backends may fuse and reorder, and a sum of halves rounds at every step.
_TOLERANCES = {2: 1e-2, 4: 1e-4, 8: 1e-6}
_BFLOAT16_TOLERANCE = 4e-2


def written(before: Buffers, after: Buffers) -> Array:
    """Every number that a launch changed."""
    changes = [_changed(old, new) for _, old, new in _pairs(before, after)]
    return np.concatenate([np.zeros(0), *changes], dtype=np.float64)


def disagreement(before: Buffers, reference: Buffers, other: Buffers) -> str | None:
    """Integers must be equal. A float may be off in proportion to itself and to its neighbours."""
    for (name, old, expected), (_, _, actual) in zip(
        _pairs(before, reference), _pairs(before, other), strict=True
    ):
        relative = absolute = 0.0
        if expected.is_float:
            relative = (
                _BFLOAT16_TOLERANCE if expected.is_bfloat16 else _TOLERANCES[expected.view.itemsize]
            )
            changed = _changed(old, expected)
            finite = np.abs(changed[np.isfinite(changed)])
            absolute = relative * float(np.median(finite)) if finite.size else 0.0
        if found := mismatch(name, expected, actual, relative, absolute):
            return found
    return None


def mismatch(name: str, expected: Column, actual: Column, rtol: float, atol: float) -> str | None:
    wanted, got = expected.read(), actual.read()
    wrong = wanted != got
    if wrong.any() and (expected.is_float or rtol or atol):
        with np.errstate(all="ignore"):
            wrong = ~np.isclose(got, wanted, rtol, atol, equal_nan=True)
    if not wrong.any():
        return None
    first = int(wrong.argmax())
    others = f", and {wrong.sum() - 1:,} more differ" if wrong.sum() > 1 else ""
    form = ".7g" if expected.is_float and expected.view.itemsize < 8 else ""
    values = f"{got[first]:{form}}, not {wanted[first]:{form}}"
    return f"{name}[{first}]{expected.path} is {values}{others}"


def _pairs(before: Buffers, after: Buffers) -> Iterator[tuple[str, Column, Column]]:
    for name, buffer in before.items():
        for old, new in zip(buffer.columns(), after[name].columns(), strict=True):
            if not isinstance(old.type, ir.PointerType):  # Addresses differ from run to run.
                yield name, old, new


def _changed(old: Column, new: Column) -> Array:
    changed = (old.view != new.view).reshape(-1)
    return new.read()[changed] if changed.any() else np.zeros(0)
