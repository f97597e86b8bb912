"""Turns the steps of a plan (see `bgc.plan.steps`) into a function that records them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bgc.gpu.worker.recorder import Recorder

Json = dict[str, Any]
Action = Callable[[], object]


class Pipeline(NamedTuple):
    handle: Any
    layout: Any
    bindings: list[str]


@dataclass
class Executable:
    """A plan with its bind groups built. `parameters` has those of each dispatch, in order."""

    device: Any
    recorder: Recorder
    buffers: list[Any]
    pipelines: list[Pipeline]
    steps: list[Json]
    parameters: list[bytes] = field(default_factory=list)
    _counts: list[int] = field(default_factory=list)
    _bind_groups: dict[object, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._actions = self._prepare(self.steps)

    def run(self, first_step: int) -> None:
        _run(self._actions[first_step:])

    def release(self) -> None:
        """The actions refer back to this object, which would keep GPU memory until a collection."""
        self._actions.clear()

    def _prepare(self, steps: list[Json]) -> list[Action]:
        return [getattr(self, "_" + step["op"].replace("-", "_"))(step) for step in steps]

    def _word(self, word: Json) -> tuple[Any, int]:
        return self.buffers[word["buffer"]], word["offset"]

    def _dispatch(self, step: Json) -> Action:
        pipeline, index = self.pipelines[step["pipeline"]], len(self.parameters)
        self.parameters.append(bytes.fromhex(step["parameters"]))
        bind_group = self._bind_group(step, len(self.parameters[index]))
        groups, counters = step["groups"], step["counters"]
        indirect = step["indirect"] and self._word(step["indirect"])

        def dispatch() -> None:
            parameters = self.parameters[index]
            for counter in counters:
                count, at = self._counts[counter["depth"]], counter["offset"]
                parameters = parameters[:at] + count.to_bytes(4, "little") + parameters[at + 4 :]
            compute_pass = self.recorder.bind(pipeline.handle, bind_group, parameters)
            if indirect:
                compute_pass.dispatch_indirect(*indirect)
            else:
                compute_pass.dispatch(*groups)

        return dispatch

    def _bind_group(self, step: Json, parameter_bytes: int) -> Any:
        key = (step["pipeline"], parameter_bytes, *(tuple(v.values()) for v in step["views"]))
        if key not in self._bind_groups:
            pipeline = self.pipelines[step["pipeline"]]
            uniform = {"buffer": self.recorder.ring, "offset": 0, "size": parameter_bytes}
            views = ({**view, "buffer": self.buffers[view["buffer"]]} for view in step["views"])
            entries = [
                {"binding": binding, "resource": uniform if kind == "uniform" else next(views)}
                for binding, kind in enumerate(pipeline.bindings)
            ]
            self._bind_groups[key] = self.device.create_bind_group(
                layout=pipeline.layout, entries=entries
            )
        return self._bind_groups[key]

    def _copy(self, step: Json) -> Action:
        arguments = (*self._word(step["source"]), *self._word(step["destination"]), step["size"])
        return lambda: self.recorder.encoder().copy_buffer_to_buffer(*arguments)

    def _clear(self, step: Json) -> Action:
        arguments = (*self._word(step["view"]), step["view"]["size"])
        return lambda: self.recorder.encoder().clear_buffer(*arguments)

    def _write(self, step: Json) -> Action:
        (buffer, offset), data = self._word(step["destination"]), bytes.fromhex(step["data"])
        return lambda: self.recorder.write(buffer, offset, data)

    def _group(self, step: Json) -> Action:
        body = self._prepare(step["steps"])
        return lambda: _run(body)

    def _repeat(self, step: Json) -> Action:
        body = self._prepare(step["steps"])

        def repeat() -> None:
            self._counts.append(0)
            for count in range(step["count"]):
                self._counts[-1] = count
                _run(body)
            self._counts.pop()

        return repeat

    def _do_while(self, step: Json) -> Action:
        body, flag = self._prepare(step["steps"]), (*self._word(step["flag"]), 4)

        def do_while() -> None:
            _run(body)
            while any(self.recorder.read([flag])):
                _run(body)

        return do_while


def _run(actions: list[Action]) -> None:
    for action in actions:
        action()
