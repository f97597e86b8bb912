"""One warp, step by step."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from bgc.ir import Dim3
from bgc.ir.limits import WARP_SIZE
from bgc.reference.job import linear_index
from bgc.reference.replay import Idle, Replay, Step, StepAccess, Trace
from bgc_widget.scene import Scene
from bgc_widget.views import words
from bgc_widget.views.words import Json

MOST_STEPS = 10_000
_MOST_VARIABLES = 40
_MOST_PARTS = 4
_REASONS = {
    "branch": "took the other side of the test on line {}.",
    "loop": "already left the loop on line {}.",
    "returned": "returned on line {}.",
    "absent": "got no thread, since the block's size is not a multiple of 32.",
}


def trace_of(scene: Scene, block: Sequence[int], thread: Sequence[int]) -> Trace:
    """Of the warp that `thread` is in."""
    warp = _number(scene, thread) // WARP_SIZE
    trace = _trace(scene.played_run.replay, tuple(block), warp)
    if not trace.steps:
        why = f": {trace.stopped.message}" if trace.stopped else ""
        raise ValueError(f"this warp runs no statement{why}")
    return trace


@lru_cache(maxsize=2)
def _trace(replay: Replay, block: Dim3, warp: int) -> Trace:
    return replay.trace(block, warp, MOST_STEPS)


def _number(scene: Scene, thread: Sequence[int]) -> int:
    x, y, z = thread
    return linear_index((x, y, z), scene.played_run.geometry.block)


def timeline(scene: Scene, block: Sequence[int], thread: Sequence[int]) -> Json:
    trace = trace_of(scene, block, thread)
    note = f"The trace ends here, after {words.count(len(trace.steps), 'step')}; the warp goes on."
    if not trace.truncated:
        note = words.sentence(f"the launch stops: {trace.stopped.message}") if trace.stopped else ""
    return {
        "lanes": [each.active.bit_count() for each in trace.steps],
        "barriers": [index for index, each in enumerate(trace.steps) if each.kind == "barrier"],
        "note": note,
    }


def step(
    scene: Scene, block: Sequence[int], thread: Sequence[int], index: int | None, goal: Json | None
) -> Json:
    """With no `index`, the step at which the thread reaches `goal`."""
    trace = trace_of(scene, block, thread)
    if index is None:
        index = _seek(scene, trace.steps, _number(scene, thread) % WARP_SIZE, goal) if goal else 0
    index = min(index, len(trace.steps) - 1)
    chosen, shared = trace.steps[index], trace.shared(index)
    active, taken = _lanes(chosen.active), _lanes(chosen.taken)
    shapes = {name: array.shape for name, array in shared.items()}
    variables = list(trace.variables(index).items())[-_MOST_VARIABLES:]
    condition = [
        words.value_text(yes) if on else None for on, yes in zip(active, taken, strict=True)
    ]
    return {
        "index": index,
        "place": words.place(chosen.span, scene.file),
        "says": _narrate(chosen, scene),
        "active": active,
        "idle": list(_idle_groups(chosen.idle)),
        "variables": [
            {"name": part, "values": _texts(lanes), "fresh": name in chosen.values}
            for name, values in variables
            for part, lanes in _parts(name, values)
        ],
        "condition": condition if chosen.kind == "branch" else None,
        "accesses": [_access(each, shapes) for each in chosen.accesses if each.space != "local"],
        "shared": [name for name, array in shared.items() if array.size],
    }


def _seek(scene: Scene, steps: Sequence[Step], lane: int, goal: Json) -> int:
    """Failing that, the nearest thing: the thread on that line, or the warp on or after it."""
    own = [(at, each) for at, each in enumerate(steps) if each.span.file.name == scene.file.name]
    on_line = [at for at, each in own if each.line == goal["line"]]
    active = [at for at in on_line if steps[at].active >> lane & 1]
    if (offset := goal["offset"]) is not None:
        for at in reversed(active) if goal["last"] else active:
            if any(_touches(each, lane, offset) for each in steps[at].accesses):
                return at
    if goal["last"] and active:
        return active[-1]
    earlier = [at for at, each in own if each.line < goal["line"]]
    return next(iter(active or on_line or earlier[-1:]), 0)


def _touches(access: StepAccess, lane: int, offset: int) -> bool:
    start = access.offsets[lane]
    return start is not None and start <= offset < start + access.width


def _lanes(mask: int) -> list[bool]:
    return [bool(mask >> lane & 1) for lane in range(WARP_SIZE)]


def _parts(name: str, values: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """A small struct or array has a row for each of its members."""
    sample = next((value for value in values if value is not None), None)
    if not isinstance(sample, dict | list) or not 0 < len(sample) <= _MOST_PARTS:
        yield name, values
        return
    for key in sample if isinstance(sample, dict) else range(len(sample)):
        members = [value[key] if _is_like(value, sample) else None for value in values]
        yield f"{name}.{key}" if isinstance(key, str) else f"{name}[{key}]", members


def _is_like(value: Any, sample: Any) -> bool:
    """Locals of different functions may share a name."""
    if isinstance(sample, dict):
        return isinstance(value, dict) and value.keys() == sample.keys()
    return isinstance(value, list) and len(value) == len(sample)


def _texts(values: Iterable[Any]) -> list[str | None]:
    return [None if value is None else words.value_text(value) for value in values]


def _narrate(step: Step, scene: Scene) -> str:
    count, taken = step.active.bit_count(), step.taken.bit_count()
    who = "All 32 lanes" if count == WARP_SIZE else words.count(count, "lane")
    where = f"line {step.line}"
    if step.span.file.name != scene.file.name:
        where += f" of {step.span.file.name}"
    if step.kind == "barrier":
        return f"{who} reached the barrier on {where}, to wait for the rest of the block."
    if step.kind == "statement":
        return f"{who} ran {where}."
    if 0 < taken < count:
        sides = f"true for {words.count(taken, 'lane')}, false for {count - taken}"
        return f"The warp splits on {where}: {sides}."
    return f"{who} found the test on {where} {'true' if taken else 'false'}."


def _idle_groups(idle: dict[int, Idle]) -> Iterator[Json]:
    groups: dict[Idle, list[int]] = defaultdict(list)
    for lane, cause in idle.items():
        groups[cause].append(lane)
    for (reason, line), lanes in groups.items():
        who = f"Lane{'s' * (len(lanes) > 1)} {_ranges(lanes)}"
        yield {"lanes": lanes, "who": who, "why": _REASONS[reason].format(line)}


def _ranges(numbers: Sequence[int]) -> str:
    gaps = {high - low for low, high in itertools.pairwise(numbers)}
    if len(numbers) > 4 and len(gaps) == 1 and gaps != {1}:
        return f"{numbers[0]}, {numbers[1]}, {numbers[2]} … {numbers[-1]}"
    parts = []
    for _, pairs in itertools.groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in pairs)
        parts.append(f"{first}\N{EN DASH}{rest[-1]}" if rest else str(first))
    return ", ".join(parts)


def _access(access: StepAccess, shapes: dict[str, tuple[int, ...]]) -> Json:
    """An index has as many parts as the declaration of a shared array."""
    _, *inner = (shapes.get(access.array) if access.space == "shared" else None) or (1,)

    def parts(index: int) -> list[int]:
        outer, rest = divmod(index, int(np.prod(inner)))
        return [outer, *map(int, np.unravel_index(rest, inner) if inner else ())]

    indices = [None if index is None else parts(index) for index in access.indices]
    return {
        "action": access.action,
        "array": access.array,
        "indices": [each and ",".join(map(str, each)) for each in indices],
        "elements": [each and access.array + "".join(f"[{n}]" for n in each) for each in indices],
        "values": _texts(access.values),
    }
