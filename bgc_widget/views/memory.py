"""Arrays as pictures, and single elements with their writers."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bgc import ir
from bgc.diagnostics.codes.execution import RACE
from bgc.ir import walk
from bgc.reference.replay import Input, Origin
from bgc_widget.scene import Scene
from bgc_widget.views import arrays as data
from bgc_widget.views import words
from bgc_widget.views.arrays import Array
from bgc_widget.views.findings import describe_moment
from bgc_widget.views.pixels import Canvas
from bgc_widget.views.threads import trace_of
from bgc_widget.views.words import Json

_CLOSE_UP_ROWS, _CLOSE_UP_COLUMNS = 7, 7
_INPUTS_LISTED = 3
_MOST_ARRAYS = _MOST_FIELDS = 32
_COLOUR = "colour"  # In place of a member: all of them together.
_CHANGED, _WRONG = "#2f81f7", "#e5484d"


@dataclass(frozen=True)
class _Query:
    """An array as the front end asks for it. Only a shared array has a `step`."""

    scene: Scene
    name: str
    layer: str
    field: str | None
    columns: int | None
    block: Sequence[int]
    thread: Sequence[int]
    step: int | None

    @cached_property
    def _shared(self) -> Array | None:
        if self.step is None:
            return None
        return trace_of(self.scene, self.block, self.thread).shared(self.step)[self.name]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        if self._shared is None:
            return data.shape_of(self.scene.played_run, self.name)
        return self._shared.shape

    @cached_property
    def values(self) -> Array:
        if self._shared is None:
            return data.contents(self.scene, self.name, self.layer)
        return self._shared.reshape(-1)

    @cached_property
    def numbers(self) -> Array:
        """Of the chosen member, if the elements are structs."""
        members = dict(data.fields(self.values))
        return members.get(self.field or "", next(iter(members.values())))

    @property
    def channels(self) -> int:
        """Bytes shaped as (height, width, 3 or 4) are an image."""
        is_image = len(self.shape) == 3 and self.shape[2] in (3, 4) and self.values.dtype == "u1"
        return self.shape[2] if is_image and (self.columns or 0) % self.shape[2] == 0 else 1

    @property
    def row_length(self) -> int:
        if self.columns:
            return min(self.columns, len(self.values))
        if self.channels > 1:
            return math.prod(self.shape[1:])
        return data.row_length(self.scene.played_run, self.shape)

    @property
    def colors(self) -> list[Array] | None:
        """Red, green and blue, if it is an image."""
        if self.channels > 1:
            return [self.values[channel :: self.channels] for channel in range(3)]
        if _is_pixel(self.values.dtype) and self.field in (None, _COLOUR) and self.step is None:
            return [member for _, member in data.fields(self.values)][:3]
        return None

    def changed(self) -> Array:
        return data.changed(*(data.contents(self.scene, self.name, x) for x in ("before", "after")))


def _is_pixel(dtype: np.dtype[np.generic]) -> bool:
    members = [member for _, member in data.fields(np.zeros(1, dtype))]
    return len(members) in (3, 4) and all(member.dtype == "u1" for member in members)


def arrays(scene: Scene) -> list[Json]:
    """Those that the kernel may write come first."""
    run = scene.played_run
    function = run.subject.function
    inputs = {each.name for each in function.parameters if each.spelling.startswith("const")}
    buffers = [buffer for buffer in run.replay.buffers if buffer.size]
    buffers.sort(key=lambda each: (each.name not in scene.expected, each.name in inputs))
    found = []
    for buffer in buffers[:_MOST_ARRAYS]:
        layers = ["before", "after", "changed"] + ["expected", "wrong"] * (
            buffer.name in scene.expected
        )
        shape = data.shape_of(run, buffer.name)
        found.append(_info(buffer.name, buffer.dtype, shape, layers, shared=False))
    if _uses_shared_memory(function):
        for name, array in trace_of(scene, (0, 0, 0), (0, 0, 0)).shared(0).items():
            found += [_info(name, array.dtype, array.shape, ["after"], shared=True)] * bool(
                array.size
            )
    return found


def _uses_shared_memory(kernel: ir.Function) -> bool:
    return any(
        isinstance(node, ir.Var)
        and node.variable.space in (ir.Space.SHARED, ir.Space.DYNAMIC_SHARED)
        for function in walk.reachable_functions(kernel)
        for node in walk.descendants(*function.body or ())
    )


def _info(
    name: str, dtype: np.dtype[np.generic], shape: Sequence[int], layers: list[str], shared: bool
) -> Json:
    members = [member for member, _ in data.fields(np.zeros(1, dtype)) if member]
    return {
        "name": name,
        "shared": shared,
        "type": f"{words.shape(shape or [1])} {'structs' if members else dtype.name}",
        "layers": layers,
        "fields": [_COLOUR] * (_is_pixel(dtype) and not shared) + members[:_MOST_FIELDS],
        "gray": len(shape) == 2 and dtype == "u1" and not shared,
    }


def picture(scene: Scene, query: Json, gray: bool) -> Json:
    array = _Query(scene, **query)
    canvas = Canvas(len(array.values), array.row_length, array.channels)
    if array.layer == "changed":
        return canvas.marks(array.changed(), _CHANGED, "changed", "as before")
    if array.layer == "wrong":
        return canvas.marks(data.wrong_in(scene, array.name), _WRONG, "wrong", "right")
    if colors := array.colors:
        return canvas.image(colors)
    return canvas.heat(array.numbers, gray)


def close_up(scene: Scene, query: Json, index: int) -> Json:
    """The values around an element, and what is known of it."""
    array = _Query(scene, **query)
    count, length = len(array.values), array.row_length
    rows = _window(index // length, _CLOSE_UP_ROWS, -(-count // length))
    columns = _window(index % length, _CLOSE_UP_COLUMNS, length)
    wrong = data.wrong_in(scene, array.name) if _is_judged(array) else np.zeros(count, bool)

    def cell(at: int) -> Json:
        value = array.numbers[at]
        text = "" if value is np.ma.masked else words.value_text(value)
        return {"index": at, "text": text, "tone": "error" if wrong[at] else "plain"}

    starts = [row * length for row in rows]
    _, height, depth = np.multiply(*scene.played_run.geometry[:2])
    is_matrix = len(array.shape) > 1 or array.columns or height * depth > 1
    return {
        "rows": [str(at) for at in (rows if is_matrix else starts)],
        "columns": [str(x) if is_matrix else f"+{x}" for x in columns],
        "cells": [[cell(at + x) for x in columns if at + x < count] for at in starts],
        "title": _element_name(array.name, index, array.shape, declared=array.step is not None),
        "facts": list(_facts(array, index, bool(wrong[index]))),
    }


def _is_judged(array: _Query) -> bool:
    return array.step is None and array.name in array.scene.expected


def _window(middle: int, size: int, count: int) -> range:
    start = max(min(middle - size // 2, count - size), 0)
    return range(start, min(start + size, count))


def _element_name(name: str, index: int, shape: Sequence[int], declared: bool = False) -> str:
    """As C writes an element of a `declared` array, and NumPy one of another."""
    parts = map(str, np.unravel_index(index, shape) if shape else ())
    return name + (f"[{('][' if declared else ', ').join(parts)}]" if shape else "")


def _facts(array: _Query, index: int, is_wrong: bool) -> Iterator[tuple[str, str, str]]:
    if array.step is not None:
        is_set = array.numbers[index] is not np.ma.masked
        value = np.ma.getdata(array.values)[index]
        yield "is", words.value_text(value) if is_set else "not set yet", "plain"
        return

    def text(layer: str) -> str:
        return words.value_text(data.contents(array.scene, array.name, layer)[index])

    if array.layer != "before":
        yield "is", text("after"), "error" if is_wrong else "plain"
    if _is_judged(array):
        yield "expected", text("expected"), "plain"
    yield "before the launch", text("before"), "plain"
    if len(array.shape) > 1:
        yield "flat index", str(index), "plain"


def origin(scene: Scene, query: Json, index: int) -> Json:
    array, replay = _Query(scene, **query), scene.played_run.replay
    shared = array.step is not None
    found, step = (
        _shared_origin(array, index) if shared else (replay.origin(array.name, index), None)
    )
    if found is None:
        note = "No thread has written it yet." if shared else "No thread wrote it."
        return {"writer": None, "inputs": [], "note": note}
    deed = f"wrote `{words.value_text(found.value)}`"
    if found.writes > 1:
        deed += f", the last of {found.writes:,} writes"
    offset = index * array.values.dtype.itemsize
    by_array: dict[str, list[Input]] = defaultdict(list)
    for each in found.inputs:
        by_array[each.array].append(each)
    writer = describe_moment(scene, found.span, found.block, found.thread, deed, offset, last=True)
    return {
        "writer": {**writer, "step": step},
        "inputs": [_inputs(array, name, inputs) for name, inputs in sorted(by_array.items())],
        "note": _note_on(found, scene),
    }


def _shared_origin(array: _Query, index: int) -> tuple[Origin | None, int | None]:
    """With its step in the trace of the writer's own warp, which alone knows the inputs."""
    assert array.step is not None
    trace = trace_of(array.scene, array.block, array.thread)
    if not (found := trace.shared_origin(array.step, array.name, index)):
        return None, None
    phase, own = trace.steps[array.step].phase, trace_of(array.scene, array.block, found.thread)
    for at, step in reversed(list(enumerate(own.steps))):
        if step.phase <= phase and any(
            each.array == array.name and each.action != "reads" and index in each.indices
            for each in step.accesses
        ):
            exact = own.shared_origin(at, array.name, index)
            if exact and exact.writes == found.writes:
                return exact, at
    return found, None


def _note_on(found: Origin, scene: Scene) -> str:
    if any(
        each.code == RACE.name and each.severity == "error" for each in scene.played_run.findings
    ):
        return "This launch has a race, so another order of its threads may give another answer."
    if not found.complete:
        return "It may have more inputs than could be followed."
    return "" if found.inputs else "The value came from no element of an array."


def _inputs(output: _Query, name: str, inputs: list[Input]) -> Json:
    array = _Query(output.scene, name, "before", None, None, output.block, output.thread, None)
    count, length = len(array.values), array.row_length
    inputs = [each for each in inputs if each.index < count]
    return {
        "array": name,
        "rows": -(-count // length),
        "columns": length,
        "indices": [each.index for each in inputs],
        "listed": [
            {
                "index": each.index,
                "name": _element_name(name, each.index, array.shape),
                "value": words.value_text(
                    array.values[each.index] if each.value is None else each.value
                ),
            }
            for each in inputs[:_INPUTS_LISTED]
        ],
    }
