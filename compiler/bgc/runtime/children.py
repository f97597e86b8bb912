"""The launches and copies that a kernel on the GPU asks for, done once it ends or waits."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from bgc import ir
from bgc.analysis.geometry import child_refusal
from bgc.diagnostics import KernelError, Span
from bgc.diagnostics.codes import execution as codes
from bgc.lowering.log import ChildLaunch, Copy, Fill, Request
from bgc.plan.geometry import Geometry
from bgc.reference.family import MAX_CHILD_LAUNCHES, MAX_LAUNCH_DEPTH, TAIL_STREAM
from bgc.reference.fills import FILLED_BYTE, fill_warnings
from bgc.runtime.image import Image
from bgc.runtime.launch import Launch
from bgc.wasm import Fault

if TYPE_CHECKING:
    from bgc.runtime.launcher import Launcher, Parent

_PLANS_KEPT = 64


class _Resumption(NamedTuple):
    parent: Parent
    tail: list[Request]


class Family:
    """A launch and all its descendants. What they find and print goes to its record."""

    def __init__(self, launcher: Launcher, image: Image, root: Launch) -> None:
        self._launcher = launcher
        self._image = image
        self._root = root
        self._options = replace(root.options, check=False, profile=False)
        self._served = 0

    def serve(self, root: Parent) -> None:
        """Each child is finished, with its own children, before the next; tail launches go last."""
        pending = self._admit(root, 0)
        while pending:
            work, depth = pending.pop()
            parent = None
            self._served += not isinstance(work, _Resumption)
            if isinstance(work, _Resumption):
                parent = self._resume(work)
            elif isinstance(work, ChildLaunch):
                parent = self._launch(work, depth)
            else:
                self._move(work)
            pending += self._admit(parent, depth) if parent else []

    def _admit(self, parent: Parent, depth: int) -> list[tuple[Request | _Resumption, int]]:
        """Work that would pass the limit is refused before any of it is done."""
        if parent.requests and self._served + len(parent.requests) > MAX_CHILD_LAUNCHES:
            message = f"one launch has more than {MAX_CHILD_LAUNCHES:,} child launches and copies"
            _refuse(parent.requests[-1].span, message)
        return _stacked(parent, depth)

    def _resume(self, work: _Resumption) -> Parent:
        """Tail launches that it made before it waited are kept until it ends."""
        parent = self._launcher.resume(work.parent)
        parent = parent or work.parent._replace(requests=[], waiting=False)
        return parent._replace(requests=[*work.tail, *parent.requests])

    def _launch(self, request: ChildLaunch, depth: int) -> Parent | None:
        if depth > MAX_LAUNCH_DEPTH:
            _refuse(request.span, f"child launches are nested more than {MAX_LAUNCH_DEPTH:,} deep")
        kernel = self._image.loaded.function(request.kernel)
        if kernel is None or kernel.side is not ir.Side.KERNEL:
            _refuse(request.span, "what is launched here is not a kernel")
        geometry = Geometry(request.grid, request.block, request.shared_bytes)
        if refusal := child_refusal(kernel, *geometry, request.span):
            self._launcher.heard(self._root, [refusal], b"")
            return None
        root = self._root
        call = replace(
            root.call,
            kernel=kernel,
            geometry=geometry,
            arguments=request.arguments,
            span=request.span,
        )
        job = self._launcher.job_for(call, self._options)
        child = Launch.begin(call, self._options, job, root)
        if len(root.plan.children) < _PLANS_KEPT:
            root.plan = replace(root.plan, children=(*root.plan.children, child.plan))
        return self._launcher.run(self._image, child, job)

    def _move(self, request: Copy | Fill) -> None:
        memory = self._launcher.memory
        try:
            memory.machine.view(request.destination, request.size)
            if isinstance(request, Fill):
                self._launcher.heard(self._root, fill_warnings(request.byte, request.span), b"")
                memory.fill(request.destination, FILLED_BYTE, request.size)
            else:
                memory.machine.view(request.source, request.size)
                memory.copy(request.destination, request.source, request.size)
        except Fault as fault:
            raise KernelError(replace(fault.diagnostic, span=request.span)) from None


def _stacked(parent: Parent, depth: int) -> list[tuple[Request | _Resumption, int]]:
    """Its work, last first. A tail launch takes the parent's place, and so its depth."""
    tail = [request for request in parent.requests if request.stream == TAIL_STREAM]
    children = [(each, depth + 1) for each in parent.requests if each.stream != TAIL_STREAM]
    last = [_Resumption(parent, tail)] if parent.waiting else tail
    return [*children, *((each, depth) for each in last)][::-1]


def _refuse(span: Span, message: str) -> NoReturn:
    raise KernelError(codes.LAUNCH_LIMIT.error(span, message))
