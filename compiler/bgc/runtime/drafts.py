"""Has the driver begin the drafts that the last program used, before its edited self asks.

A wrong guess costs only time: a launch still looks its shader up by its own shape.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from bgc import ir
from bgc.diagnostics import KernelError
from bgc.runtime.backends import choose_gpu
from bgc.runtime.launch import Launch
from bgc.runtime.options import Options

if TYPE_CHECKING:
    from bgc.lowering import Shape, Target

_MOST_DRAFTS = 8


class _Draft(NamedTuple):
    position: int  # Among the module's kernels. An edit may rename one, and instances share a name.
    outline: object
    options: Options
    target: Target
    shape: Shape


_last: list[_Draft] = []
_run_before: WeakSet[ir.Module] = WeakSet()


def remember(module: ir.Module, options: Options, launches: Iterable[Launch]) -> None:
    _run_before.add(module)
    used: dict[ir.Function, dict[Shape, Target]] = {}
    for launch in launches:
        if (bound := launch.bound) and bound.shape.draft:
            used.setdefault(launch.function, {})[bound.shape] = bound.target
    drafts = (
        _Draft(position, _outline(module, kernel), options, target, shape)
        for position, kernel in enumerate(module.kernels)
        for shape, target in used.get(kernel, {}).items()
    )
    _last[:] = islice(drafts, _MOST_DRAFTS)


def begin(module: ir.Module, options: Options) -> None:
    kernels = [] if module in _run_before else module.kernels
    for draft in _last:
        if draft.position < len(kernels) and draft.options == options:
            kernel = kernels[draft.position]
            with suppress(KernelError):  # A launch will report it, if one comes.
                if _outline(module, kernel) == draft.outline:
                    _begin(module, kernel, draft)


def _outline(module: ir.Module, kernel: ir.Function) -> object:
    from bgc.plan.shaders import outline  # The reference never loads what WebGPU needs.

    return outline(module, kernel)


def _begin(module: ir.Module, kernel: ir.Function, draft: _Draft) -> None:
    from bgc.plan.builder import pipeline_of
    from bgc.plan.shaders import lower

    if gpu := choose_gpu(draft.options):
        gpu.begin_pipeline(pipeline_of(kernel, lower(module, kernel, draft.target, draft.shape)))
        gpu.link.flush()
