"""Turns a recording into one plan for the GPU."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bgc.api.array import DeviceArray, to_device
from bgc.api.graph.kernels import graph_kernels
from bgc.api.graph.nodes import Condition, CopyNode, Group, LaunchNode, Loop, Node, every_node
from bgc.api.session import session
from bgc.ir.pointers import split_pointer
from bgc.lowering import Target
from bgc.plan import fusion, shaders, steps
from bgc.plan import plan as plans
from bgc.plan.builder import GpuWork, PlanBuilder
from bgc.plan.call import Call
from bgc.plan.steps import Step
from bgc.runtime.options import Options


class _Launch(NamedTuple):
    """`counters` has the depth of the loop that an argument counts, by the argument's position."""

    call: Call
    counters: dict[int, int]


class Planner:
    """`arrays` are those that the plan's gates need, which must live as long as it does."""

    def __init__(self, target: Target, options: Options, fuse: bool) -> None:
        self.arrays: list[DeviceArray] = []
        self._target = target
        self._options = options
        self._fuse = fuse
        self._builder = PlanBuilder(session().memory.sizes, target)
        self._gates: set[int] = set()
        self._notes: list[str] = []

    def plan(self, name: str, nodes: Sequence[Node]) -> GpuWork:
        conditions = [node for node in every_node(nodes) if isinstance(node, Condition)]
        reset = [steps.Clear(steps.View(self._buffer(each.state), 0, 8)) for each in conditions]
        body = self._steps(nodes, None)
        return self._builder.finish(name, plans.GRAPH, [*reset, *body], dict.fromkeys(self._notes))

    def _steps(self, nodes: Sequence[Node], outer: Condition | None) -> list[Step]:
        found: list[Step] = []
        for node in self._batches(nodes):
            match node:
                case list():
                    found += self._launch(self._joined(node))
                case CopyNode(destination=to, source=source):
                    places = split_pointer(to.pointer), split_pointer(source.pointer)
                    found += self._builder.copy(*places, to.nbytes)
                case Group():
                    found.append(steps.Group(node.name, tuple(self._steps(node.body, outer))))
                case Loop():
                    found.append(steps.Repeat(node.count, tuple(self._steps(node.body, outer))))
                case Condition():
                    found += self._conditional(node, outer)
        return found

    def _batches(self, nodes: Sequence[Node]) -> Iterator[Node | list[LaunchNode]]:
        """Launches come in lists, each of which becomes one kernel."""
        batch: list[LaunchNode] = []
        for node in nodes:
            if batch and not (isinstance(node, LaunchNode) and self._joins(batch, node)):
                yield batch
                batch = []
            if isinstance(node, LaunchNode):
                batch.append(node)
            else:
                yield node
        if batch:
            yield batch

    def _joins(self, batch: list[LaunchNode], node: LaunchNode) -> bool:
        if not self._fuse or any(earlier in batch for earlier in node.after):
            return False
        return fusion.can_fuse([each.invocation.call() for each in (*batch, node)])

    def _joined(self, batch: list[LaunchNode]) -> _Launch:
        calls, first = [node.invocation.call() for node in batch], 0
        counters: dict[int, int] = {}
        for node, call in zip(batch, calls, strict=True):
            counters |= {first + index: loop.depth for index, loop in node.counters.items()}
            first += len(call.arguments)
        if len(calls) == 1:
            return _Launch(calls[0], counters)
        self._notes.append("fused " + " + ".join(call.kernel.name for call in calls))
        return _Launch(fusion.fuse(calls), counters)

    def _launch(self, launch: _Launch) -> list[Step]:
        bound = shaders.bind(launch.call, self._target, general=bool(launch.counters))
        counters = tuple(
            steps.Counter(depth, offset)
            for index, depth in launch.counters.items()
            if (offset := shaders.parameter_offset(bound, index)) is not None
        )
        return self._builder.launch(bound, counters)

    def _conditional(self, node: Condition, outer: Condition | None) -> list[Step]:
        """A gate writes the body's workgroup counts, or zeros, for indirect dispatches to read."""
        body = self._steps(node.body, node)
        dispatches = (step for step in steps.flatten(body) if isinstance(step, steps.Dispatch))
        counts = [count for step in dispatches if self._is_open(step) for count in step.groups]
        wanted, groups = (to_device(np.array(counts, np.uint32), "reference") for _ in range(2))
        self.arrays += [wanted, groups]
        arguments = (node.flag, node.flag.nbytes, outer and outer.state, node.state)
        gate = graph_kernels()["gate"]
        with gate.invocation(
            1, 1, (*arguments, wanted, groups, len(counts)), 0, self._options
        ) as run:
            opening = self._launch(_Launch(run.call(), {}))
        self._gates |= {step.pipeline for step in opening if isinstance(step, steps.Dispatch)}
        places = (steps.Word(self._buffer(groups), 4 * at) for at in range(0, len(counts), 3))
        return [*opening, *self._gated(body, places)]

    def _is_open(self, step: steps.Dispatch) -> bool:
        """Inner gates always run, since they must shut their own bodies."""
        return not step.indirect and step.pipeline not in self._gates

    def _gated(self, body: Sequence[Step], places: Iterator[steps.Word]) -> tuple[Step, ...]:
        gated: list[Step] = []
        for step in body:
            if isinstance(step, steps.Repeat | steps.DoWhile | steps.Group):
                step = replace(step, steps=self._gated(step.steps, places))
            elif isinstance(step, steps.Dispatch) and self._is_open(step):
                step = replace(step, indirect=next(places))
            gated.append(step)
        return tuple(gated)

    def _buffer(self, array: DeviceArray) -> int:
        return self._builder.memory(split_pointer(array.pointer)[0], 0)
