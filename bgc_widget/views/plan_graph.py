"""An execution plan as steps in a row, frames around them, and the buffers that each uses."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from bgc.plan.plan import HOST_COPY, HOST_DYNAMIC_LAUNCH
from bgc_widget.views import words
from bgc_widget.views.words import Json

_MOST_NODES = 40


def plan_graph(plan: Json) -> Json | None:
    """None for a plan of one step, which needs no picture."""
    if not plan.get("steps"):
        return None
    graph = _Graph()
    graph.add_plan(plan)
    if len(graph.nodes) == 1 and not graph.frames and len(plan["steps"]) == 1:
        return None
    cut = f"; its first {_MOST_NODES} steps" * graph.full
    return {
        "buffers": list(graph.buffers.values()),
        "nodes": graph.nodes,
        "frames": sorted(graph.frames, key=lambda frame: frame["depth"]),
        "note": "; ".join([plan["kind"], *plan["notes"]]) + cut,
    }


class _Graph:
    def __init__(self) -> None:
        self.buffers: dict[object, Json] = {}
        self.nodes: list[Json] = []
        self.frames: list[Json] = []
        self.full = False
        self._depth = 0

    def add_plan(self, plan: Json) -> None:
        self._add_steps(plan["steps"], plan)
        if {HOST_DYNAMIC_LAUNCH, HOST_COPY} & set(plan["kind"].split("+")):
            logs = [at for at, each in enumerate(plan["buffers"]) if each["role"] == "status"]
            self._node("host", "serves its requests", plan, logs, [])
        for child in plan["children"]:
            with self._frame("child launch", loops=False):
                self.add_plan(child)

    def _add_steps(self, steps: Sequence[Json], plan: Json) -> None:
        for _, alike in itertools.groupby(steps, _likeness):
            step, *repeats = alike
            if "steps" not in step:
                self._add_step(step, 1 + len(repeats), plan)
                continue
            with self._frame(_frame_title(step), loops=step["op"] != "group"):
                self._add_steps(step["steps"], plan)

    def _add_step(self, step: Json, times: int, plan: Json) -> None:
        if step["op"] == "dispatch":
            pipeline = plan["pipelines"][step["pipeline"]]
            kinds = [kind for kind in pipeline["bindings"] if kind != "uniform"]
            reads = [view["buffer"] for view in step["views"]]
            writes = [at for at, kind in zip(reads, kinds, strict=True) if kind == "storage"]
            detail = words.count(step["groups"], "workgroup")
            if step["indirect"]:
                reads, detail = [*reads, step["indirect"]["buffer"]], "sized on the GPU"
            detail = words.count(times, "dispatch") if times > 1 else detail
            self._node(pipeline["name"], detail, plan, reads, writes)
            return
        target = step.get("view") or step["destination"]
        size = target.get("size") or step.get("size") or len(step["data"]) // 2
        detail = words.count(times, "piece") if times > 1 else words.amount(size)
        reads = [step["source"]["buffer"]] if "source" in step else []
        self._node(step["op"], detail, plan, reads, [target["buffer"]])

    def _node(
        self, title: str, detail: str, plan: Json, reads: Iterable[int], writes: Iterable[int]
    ) -> None:
        self.full = len(self.nodes) >= _MOST_NODES
        if not self.full:
            read, written = ([self._track(plan, at) for at in each] for each in (reads, writes))
            self.nodes.append({"title": title, "detail": detail, "reads": read, "writes": written})

    def _track(self, plan: Json, index: int) -> int:
        """All status buffers share one, as do the pages of an allocation."""
        buffer = plan["buffers"][index]
        key = buffer["allocation"] if buffer["role"] == "memory" else buffer["name"]
        detail = "" if buffer["role"] == "status" else words.amount(buffer["size"])
        self.buffers.setdefault(key, {"name": buffer["name"], "detail": detail})
        return list(self.buffers).index(key)

    @contextmanager
    def _frame(self, title: str, loops: bool) -> Iterator[None]:
        frame = {"title": title, "loops": loops, "depth": self._depth, "first": len(self.nodes)}
        self._depth += 1
        yield
        self._depth -= 1
        if frame["first"] != len(self.nodes):
            self.frames.append({**frame, "last": len(self.nodes) - 1})


def _likeness(step: Json) -> object:
    """Neighbours that are alike are drawn as one."""
    if "steps" in step:
        return id(step)
    places = [step.get(name) for name in ("source", "destination", "view")] + step.get("views", [])
    return step["op"], step.get("pipeline"), [place["buffer"] for place in places if place]


def _frame_title(step: Json) -> str:
    if step["op"] == "repeat":
        return words.count(step["count"], "time")
    return "again, until the GPU says it is done" if step["op"] == "do-while" else step["name"]
