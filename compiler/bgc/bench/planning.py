"""From a launch's arguments to its execution plan, with nothing run."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

import bgc
from bgc.bench.measuring import Case, Measurement, Settings, require, sample, wgpu_adapter
from bgc.bench.workloads import WORKLOADS, source_path

_SCALE = 0.02
_GRAPH_STEPS = 1000
_edits = itertools.count()


def _planner(name: str) -> Callable[[], None]:
    """For a kernel that has not been lowered yet."""
    wgpu_adapter()
    source = f"{source_path(name).read_text()}// {next(_edits)}"
    kernel, workload = bgc.compile(source, backend="wgpu")[name], WORKLOADS[name](_SCALE)

    def plan() -> None:
        made = kernel.plan(workload.grid, workload.block, workload.arguments, workload.shared_bytes)
        require(len(made.pipelines) == 1, f"the plan of {name} has no shader")

    return plan


def _first(name: str, settings: Settings) -> Measurement:
    _planner(name)()
    return Measurement([sample(_planner(name), 1)[0] for _ in range(settings.repeats)])


def _again(name: str, settings: Settings) -> Measurement:
    plan = _planner(name)
    plan()
    return Measurement(sample(plan, settings.repeats))


def _graph(settings: Settings) -> Measurement:
    wgpu_adapter()
    saxpy = bgc.compile(source_path("saxpy").read_text(), backend="wgpu")["saxpy"]
    x, y = (bgc.to_device(np.ones(64, np.float32), "wgpu") for _ in range(2))

    def plan(steps: int) -> None:
        graph = bgc.Graph(backend="wgpu")
        for step in range(steps):
            graph.launch(saxpy, 1, 64, (x, y, step, 64))
        require(len(graph.plan.pipelines) == 1, "the graph's plan should have one shader")

    tenth = max(1, round(_GRAPH_STEPS * settings.scale / 10))
    plan(1)
    large, small = (sample(partial(plan, n), settings.repeats) for n in (10 * tenth, tenth))
    return Measurement(large, "a tenth of the launches", small, apart=True)


CASES: dict[str, Case] = {
    "first-saxpy": partial(_first, "saxpy"),
    "first-matmul_tiled": partial(_first, "matmul_tiled"),
    "first-matmul_float4": partial(_first, "matmul_float4"),
    "again": partial(_again, "saxpy"),
    "graph": _graph,
}
