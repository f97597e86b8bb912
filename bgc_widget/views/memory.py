"""Arrays as pictures, and single elements up close."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from bgc import ir
from bgc.ir import walk
from bgc_widget.scene import Scene
from bgc_widget.views import arrays as data
from bgc_widget.views import words
from bgc_widget.views.pixels import Canvas
from bgc_widget.views.queries import COLOUR, Query, is_pixel
from bgc_widget.views.threads import trace_of
from bgc_widget.views.words import Json

_CLOSE_UP_ROWS, _CLOSE_UP_COLUMNS = 7, 7
_MOST_ARRAYS = _MOST_FIELDS = 32
_CHANGED, _WRONG = "#2f81f7", "#e5484d"


def arrays(scene: Scene) -> list[Json]:
    """Those that the kernel may write come first."""
    run = scene.played_run
    function = run.subject.function
    inputs = {each.name for each in function.parameters if each.points_to_const}
    internal = {each.name for each in run.subject.code.globals if each.span.file.library}
    buffers = [each for each in run.replay.buffers if each.size and each.name not in internal]
    buffers.sort(key=lambda each: (each.name not in scene.expected, each.name in inputs))
    found = []
    for buffer in buffers[:_MOST_ARRAYS]:
        layers = ["before", "after", "changed"]
        if buffer.name in scene.expected:
            layers += ["expected", "wrong"]
        shape = data.shape_of(run, buffer.name)
        found.append(_info(buffer.name, buffer.dtype, shape, layers, shared=False))
    if _uses_shared_memory(function):
        for name, array in trace_of(scene, (0, 0, 0), (0, 0, 0)).shared(0).items():
            if array.size:
                found.append(_info(name, array.dtype, array.shape, ["after"], shared=True))
    return found


def _uses_shared_memory(kernel: ir.Function) -> bool:
    return any(
        isinstance(node, ir.Var) and node.variable.space in ir.SHARED_SPACES
        for function in walk.reachable_functions(kernel)
        for node in walk.descendants(*function.body or ())
    )


def _info(
    name: str, dtype: np.dtype[np.generic], shape: Sequence[int], layers: list[str], shared: bool
) -> Json:
    members = [member for member, _ in data.fields(np.zeros(1, dtype)) if member]
    whole = [COLOUR] if is_pixel(dtype) and not shared else []
    return {
        "name": name,
        "shared": shared,
        "type": f"{words.shape(shape or [1])} {'structs' if members else dtype.name}",
        "layers": layers,
        "fields": whole + members[:_MOST_FIELDS],
        "gray": len(shape) == 2 and dtype == "u1" and not shared,
    }


def picture(scene: Scene, query: Json, gray: bool) -> Json:
    array = Query(scene, **query)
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
    array = Query(scene, **query)
    count, length = len(array.values), array.row_length
    rows = _window(index // length, _CLOSE_UP_ROWS, -(-count // length))
    columns = _window(index % length, _CLOSE_UP_COLUMNS, length)
    wrong = data.wrong_in(scene, array.name) if array.is_judged else np.zeros(count, bool)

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
        "title": array.element_name(index),
        "facts": list(_facts(array, index, bool(wrong[index]))),
    }


def _window(middle: int, size: int, count: int) -> range:
    start = max(min(middle - size // 2, count - size), 0)
    return range(start, min(start + size, count))


def _facts(array: Query, index: int, is_wrong: bool) -> Iterator[tuple[str, str, str]]:
    if array.step is not None:
        is_set = array.numbers[index] is not np.ma.masked
        value = np.ma.getdata(array.values)[index]
        yield "is", words.value_text(value) if is_set else "not set yet", "plain"
        return

    def text(layer: str) -> str:
        return words.value_text(data.contents(array.scene, array.name, layer)[index])

    if array.layer != "before":
        yield "is", text("after"), "error" if is_wrong else "plain"
    if array.is_judged:
        yield "expected", text("expected"), "plain"
    yield "before the launch", text("before"), "plain"
    if len(array.shape) > 1:
        yield "flat index", str(index), "plain"
