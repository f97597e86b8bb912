"""Words for a case, and for a wrong element."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from bgc import ir
from bgc.diagnostics import Span
from bgc.reference.replay import TooLong
from bgc.testing._candidate import Run
from bgc.testing._cases import Case, Output
from bgc.testing._comparison import Array, Comparison, Difference, is_unset

_MOST_LINE = 160
_ROUNDING_STEPS = 64  # Of the last digit.
_ROUNDING = (
    "Only the last digits differ, which is rounding: the exercise allows none unless it has `rtol`."
)
_MOST_ELEMENTS = 36


def parameter_names(function: ir.Function) -> list[str]:
    return [each.name or f"argument {n}" for n, each in enumerate(function.parameters, 1)]


def describe_launch(function: ir.Function, case: Case) -> str:
    """Such as `add[2, 32](a, b, c, n=33)`."""
    shape = [case.grid, case.block, *([case.shared_bytes] if case.shared_bytes else [])]
    names = parameter_names(function)
    if len(names) != len(case.args):
        return f"{function.name}{shape}(...)"
    words = (
        f"{name}={value!s}" if np.isscalar(value) else name
        for name, value in zip(names, case.args, strict=True)
    )
    return f"{function.name}{shape}({', '.join(words)})"


def describe_difference(run: Run, difference: Difference, comparison: Comparison) -> str:
    name, got, wanted, wrong = difference
    lines = [f"On {describe_launch(run.launch.function, run.case)}:"]
    if wrong is None:
        lines.append(f"{name} has the shape {got.shape}, and should have {wanted.shape}.")
    else:
        first = int(wrong.argmax())
        element = f"{name}[{']['.join(map(str, np.unravel_index(first, got.shape)))}]"
        lines.append(f"{element} {_verdict(got.reshape(-1), wanted.reshape(-1), first)}.")
        lines.append(f"Wrong in {name}: {wrong.sum():,} of {wrong.size:,}, {_judged(comparison)}.")
        if not (comparison.rtol or comparison.atol) and _only_rounding(got[wrong], wanted[wrong]):
            lines.append(_ROUNDING)
        lines += _origin(run, name, first * got.itemsize)
    return "\n".join([*lines, *_inputs(parameter_names(run.launch.function), run.case.args)])


def quote_line(span: Span) -> str:
    text = span.file.line_text(span.line).strip()[:_MOST_LINE]
    return f"{span.line:5} | " + "".join(each if each.isprintable() else " " for each in text)


def _verdict(got: Array, wanted: Array, index: int) -> str:
    if is_unset(wanted)[index]:
        return f"is {got[index]!s}, and should have been left alone"
    state = "holds no value" if is_unset(got)[index] else f"is {got[index]!s}"
    return f"{state}, and should be {wanted[index]!s}"


def _only_rounding(got: Array, wanted: Array) -> bool:
    if got.dtype.kind != "f":
        return False
    with np.errstate(all="ignore"):
        return bool(np.allclose(got, wanted, _ROUNDING_STEPS * np.finfo(got.dtype).eps, 0))


def _judged(comparison: Comparison) -> str:
    limits = {"rtol": comparison.rtol, "atol": comparison.atol}
    allowed = " and ".join(f"{name}={limit:g}" for name, limit in limits.items() if limit)
    return f"allowing {allowed}" if allowed else "compared bit for bit"


def _origin(run: Run, name: str, offset: int) -> list[str]:
    """Who wrote the byte at `offset` of a parameter's array."""
    replay = run.launch.replay
    if replay is None or name not in (each.name for each in run.launch.function.parameters):
        return []
    try:
        origin = replay.origin(name, offset // replay.buffer(name).dtype.itemsize)
    except TooLong:
        return []
    if origin is None:
        return ["No thread wrote it."]
    sentence = str(origin)
    return [f"{sentence[0].upper()}{sentence[1:]}.", quote_line(origin.span)]


def _inputs(names: Sequence[str], args: Sequence[Any]) -> list[str]:
    lines = []
    for name, value in zip(names, args, strict=True):
        array = value.start if isinstance(value, Output) else value
        if isinstance(array, np.ndarray):
            start = f"  {name} = "
            edge = 2 if array.ndim > 1 else 4
            with np.printoptions(
                threshold=_MOST_ELEMENTS, edgeitems=edge, precision=4, suppress=True
            ):
                lines.append(start + np.array2string(array, 100, separator=", ", prefix=start))
    return ["The input was:", *lines] if lines else []
