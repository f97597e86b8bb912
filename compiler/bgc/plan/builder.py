"""Lays out the buffers and steps that run bound shaders."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bgc import ir
from bgc.lowering import AGAIN_OFFSET, Arena, Binding, Shader, Target, Window
from bgc.plan import plan as plans
from bgc.plan import steps
from bgc.plan.pages import padded, paired_pieces, pieces
from bgc.plan.plan import Plan
from bgc.plan.shaders import BoundShader
from bgc.plan.steps import Buffer, Step, View, Word


class Watch(NamedTuple):
    """The buffer in which a shader reports its faults and output."""

    buffer: int
    launch: BoundShader


@dataclass(frozen=True)
class GpuWork:
    """A plan, and what the runtime must do around it. Allocations go by their numbers."""

    plan: Plan
    used: frozenset[int]
    written: frozenset[int]
    watches: tuple[Watch, ...]

    @property
    def resumption(self) -> int:
        """For a kernel that waits for its children: the step from which it goes on after them."""
        return len(self.plan.steps) - 1


def plan_launch(launch: BoundShader) -> GpuWork:
    builder = PlanBuilder(launch.call.sizes, launch.target)
    kernel, more = launch.call.kernel, []
    if not plans.waits_for_children(kernel):  # That is in its kind already, and needs both.
        if launch.shader.repeats and plans.GRID_SYNC_PHASES not in plans.kinds_in_source(kernel):
            more.append(plans.REPEATED_DISPATCH)
        if len(launch.bound.dispatches) > 1 + bool(launch.shader.schedule.surveyors):
            more.append(plans.SPLIT_DISPATCH)
    return builder.finish(kernel.name, plans.kind_of(kernel, *more), builder.launch(launch))


class PlanBuilder:
    def __init__(self, sizes: Mapping[int, int], target: Target) -> None:
        self._sizes = dict(sizes)
        self._page_size = target.page_size
        self._backend = "browser" if target.browser else "wgpu"
        self._buffers: list[Buffer] = []
        self._indices: dict[Hashable, int] = {}
        self._pipelines: dict[steps.Pipeline, int] = {}
        self._written: set[int] = set()
        self._watches: list[Watch] = []

    def finish(
        self, name: str, kind: str, body: Iterable[Step], notes: Iterable[str] = ()
    ) -> GpuWork:
        buffers, pipelines = tuple(self._buffers), tuple(self._pipelines)
        plan = Plan(name, kind, self._backend, buffers, pipelines, tuple(body), notes=tuple(notes))
        used = frozenset(each.allocation for each in buffers if each.allocation is not None)
        return GpuWork(plan, used, frozenset(self._written), tuple(self._watches))

    def launch(self, launch: BoundShader, counters: tuple[steps.Counter, ...] = ()) -> list[Step]:
        self._sizes.update(launch.call.sizes)
        shader, bound = launch.shader, launch.bound
        status = self._status(launch)
        before: list[Step] = []
        views = []
        for binding, window in zip(shader.bindings, bound.windows, strict=True):
            if binding.kind == "status":
                views.append(View(status, window.offset, window.size))
            elif binding.kind != "parameters":
                views.append(self._view(launch, binding, window))
            if binding.kind == "scratch":
                before.append(steps.Clear(views[-1]))
        pipeline = self._pipeline(launch)
        body: list[Step] = [
            steps.Dispatch(pipeline, each.workgroups, tuple(views), each.parameters, None, counters)
            for each in bound.dispatches
        ]
        waits = plans.waits_for_children(launch.call.kernel)
        if shader.repeats and not waits:
            again = steps.Clear(View(status, AGAIN_OFFSET, 4))
            body = [steps.DoWhile(Word(status, AGAIN_OFFSET), (again, *body))]
        if bound.arena:
            body = self._through_arena(bound.arena, bound.written, body)
        if waits:
            body = [steps.Group("again after the work that it waits for", tuple(body))]
        self._written |= bound.written
        return [*before, *body]

    def copy(self, to: tuple[int, int], source: tuple[int, int], size: int) -> list[Step]:
        """Whole words, between two (allocation, offset) that are different allocations."""
        self._written.add(to[0])
        return [
            steps.Copy(
                Word(self.memory(source[0], there.page), there.offset),
                Word(self.memory(to[0], here.page), here.offset),
                here.size,
            )
            for here, there in paired_pieces(to[1], source[1], size, self._page_size)
        ]

    def memory(self, allocation: int, page: int, name: str = "") -> int:
        """The index of the buffer that is one page of an allocation."""
        offset = page * self._page_size
        size = min(padded(self._sizes[allocation]) - offset, self._page_size)
        buffer = Buffer(name or f"allocation {allocation}", size, "memory", allocation, offset)
        return self._index((allocation, page), buffer)

    def _index(self, key: Hashable, buffer: Buffer) -> int:
        if key not in self._indices:
            self._indices[key] = len(self._buffers)
            self._buffers.append(buffer)
        return self._indices[key]

    def _status(self, launch: BoundShader) -> int:
        """Launches of one shader on the same arrays can share it, as the first fault is kept."""
        key = ("status", id(launch.shader), launch.call.pointers)
        known = key in self._indices
        index = self._index(key, Buffer("status", padded(launch.bound.status_size), "status"))
        if not known:
            self._watches.append(Watch(index, launch))
        return index

    def _view(self, launch: BoundShader, binding: Binding, window: Window) -> View:
        page, offset = divmod(window.offset, self._page_size)
        if window.allocation is not None:
            index = self.memory(window.allocation, page, ", ".join(binding.holds))
        elif binding.kind == "arena" and launch.bound.arena:
            index = self._arena(launch.bound.arena, page)
        else:
            size = padded(offset + window.size)
            index = self._index((binding.index, size, page), Buffer(binding.name, size, "scratch"))
        return View(index, offset, window.size)

    def _arena(self, arena: Arena, page: int) -> int:
        size = padded(min(arena.size - page * self._page_size, self._page_size))
        return self._index(("arena", size, page), Buffer("arena", size, "scratch"))

    def _through_arena(self, arena: Arena, written: frozenset[int], body: list[Step]) -> list[Step]:
        inward: list[Step] = [
            steps.Write(
                Word(self._arena(arena, piece.page), piece.offset),
                arena.table[piece.done : piece.done + piece.size],
            )
            for piece in pieces(0, len(arena.table), self._page_size)
        ]
        outward: list[Step] = []
        for allocation, place in arena.places.items():
            size = self._sizes[allocation] + -self._sizes[allocation] % 4
            for home, packed in paired_pieces(0, place, size, self._page_size):
                outside = Word(self.memory(allocation, home.page), home.offset)
                inside = Word(self._arena(arena, packed.page), packed.offset)
                inward.append(steps.Copy(outside, inside, home.size))
                if allocation in written:
                    outward.append(steps.Copy(inside, outside, home.size))
        return [
            steps.Group("pack the arena", tuple(inward)),
            *body,
            steps.Group("unpack the arena", tuple(outward)),
        ]

    def _pipeline(self, launch: BoundShader) -> int:
        pipeline = pipeline_of(launch.call.kernel, launch.shader)
        return self._pipelines.setdefault(pipeline, len(self._pipelines))


def pipeline_of(kernel: ir.Function, shader: Shader) -> steps.Pipeline:
    types = tuple(map(_binding_type, shader.bindings))
    return steps.Pipeline(kernel.name, shader.source, shader.entry_point, types)


def _binding_type(binding: Binding) -> steps.BindingType:
    if binding.kind == "parameters":
        return "uniform"
    if binding.constant:
        return "constant"
    return "storage" if binding.writable else "read-only-storage"
