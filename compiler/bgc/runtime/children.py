"""The launches and copies that a kernel on the GPU asks for, done once it has ended."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

from bgc import ir
from bgc.diagnostics import KernelError, Span
from bgc.diagnostics.codes import execution as codes
from bgc.lowering.log import ChildLaunch, Copy, Fill, Request
from bgc.plan.geometry import validate_geometry
from bgc.reference import MAX_CHILD_LAUNCHES, MAX_LAUNCH_DEPTH
from bgc.runtime.image import Image
from bgc.runtime.launch import Launch
from bgc.wasm import Fault

if TYPE_CHECKING:
    from bgc.runtime.launcher import Launcher

_TAIL_STREAM = 3
_PLANS_KEPT = 64


class Family:
    """A launch and all its descendants. What they find and print goes to its record."""

    def __init__(self, launcher: Launcher, image: Image, root: Launch) -> None:
        self._launcher = launcher
        self._image = image
        self._root = root
        self._options = replace(root.options, check=False, profile=False)
        self._launches = 0

    def serve(self, requests: Sequence[Request]) -> None:
        """Each child is finished, with its own children, before the next; tail launches go last."""
        pending = _stacked(requests, 1)
        while pending:
            request, depth = pending.pop()
            if isinstance(request, ChildLaunch):
                pending += _stacked(self._launch(request, depth), depth + 1)
            else:
                self._move(request)

    def _launch(self, request: ChildLaunch, depth: int) -> list[Request]:
        self._launches += 1
        if depth > MAX_LAUNCH_DEPTH:
            _refuse(request.span, f"child launches are nested more than {MAX_LAUNCH_DEPTH:,} deep")
        if self._launches > MAX_CHILD_LAUNCHES:
            _refuse(request.span, f"one launch has more than {MAX_CHILD_LAUNCHES:,} descendants")
        kernel = self._image.loaded.function(request.kernel)
        if kernel is None or kernel.side is not ir.Side.KERNEL:
            _refuse(request.span, "what is launched here is not a kernel")
        try:
            geometry = validate_geometry(kernel, request.grid, request.block, request.shared_bytes)
        except KernelError as error:
            message = f"`{kernel.name}` did not run: {error.diagnostics[0].message}"
            self._launcher.heard(
                self._root, [codes.LAUNCH_LIMIT.warning(request.span, message)], b""
            )
            return []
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
                memory.fill(request.destination, request.byte & 0xFF, request.size)
            else:
                memory.machine.view(request.source, request.size)
                memory.copy(request.destination, request.source, request.size)
        except Fault as fault:
            raise KernelError(replace(fault.diagnostic, span=request.span)) from None


def _stacked(requests: Sequence[Request], depth: int) -> list[tuple[Request, int]]:
    ordered = sorted(requests, key=lambda request: request.stream == _TAIL_STREAM)
    return [(request, depth) for request in reversed(ordered)]


def _refuse(span: Span, message: str) -> NoReturn:
    raise KernelError(codes.LAUNCH_LIMIT.error(span, message))
