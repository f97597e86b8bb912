"""Who wrote an element, and from which inputs."""

from __future__ import annotations

from collections import defaultdict

from bgc.diagnostics.codes.execution import RACE
from bgc.plan.plan import HOST_COPY, HOST_DYNAMIC_LAUNCH, kinds_in_source
from bgc.reference.replay import Input, Origin
from bgc_widget.scene import Scene
from bgc_widget.views import words
from bgc_widget.views.findings import describe_moment
from bgc_widget.views.queries import Query
from bgc_widget.views.threads import trace_of
from bgc_widget.views.words import Json

_INPUTS_LISTED = 3


def origin(scene: Scene, query: Json, index: int) -> Json:
    array = Query(scene, **query)
    if array.step is None:
        found, step = scene.played_run.replay.origin(array.name, index), None
    else:
        found, step = _shared_origin(array, index)
    if found is None:
        return {"writer": None, "inputs": [], "note": _note_on_unwritten(array)}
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


def _shared_origin(array: Query, index: int) -> tuple[Origin | None, int | None]:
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


def _note_on_unwritten(array: Query) -> str:
    if array.step is not None:
        return "No thread has written it yet."
    if _hands_work_on(array.scene):
        return "No thread of this grid wrote it. Child launches and copies are not followed."
    return "No thread wrote it."


def _hands_work_on(scene: Scene) -> bool:
    return not {HOST_DYNAMIC_LAUNCH, HOST_COPY}.isdisjoint(kinds_in_source(scene.subject.function))


def _note_on(found: Origin, scene: Scene) -> str:
    errors = {each.code for each in scene.played_run.findings if each.severity == "error"}
    if RACE.name in errors:
        return "This launch has a race, so another order of its threads may give another answer."
    if _hands_work_on(scene):
        return "A child launch or a copy may have written it again; those are not followed."
    if not found.complete:
        return "It may have more inputs than could be followed."
    return "" if found.inputs else "The value came from no element of an array."


def _inputs(output: Query, name: str, inputs: list[Input]) -> Json:
    array = Query(output.scene, name, "before", None, None, output.block, output.thread, None)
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
                "name": array.element_name(each.index),
                "value": words.value_text(
                    array.values[each.index] if each.value is None else each.value
                ),
            }
            for each in inputs[:_INPUTS_LISTED]
        ],
    }
