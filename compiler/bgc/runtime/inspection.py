"""Everything that the inspector and `bgc compile` show of a kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.diagnostics import Diagnostic, KernelError, SourceFile, Span, to_json
from bgc.ir import Dim3, walk
from bgc.ir.text import Line, function_lines
from bgc.lowering import GpuKernel, Shader, Shape, Target
from bgc.lowering.features import refused_use
from bgc.passes.history import note, recording
from bgc.plan import shaders
from bgc.plan.builder import plan_launch
from bgc.plan.geometry import Geometry
from bgc.plan.plan import Plan, blocker, kind_of
from bgc.recursion import deep_recursion
from bgc.runtime.backends import target_for
from bgc.runtime.launch import Launch


class Listing(NamedTuple):
    """`spans[i]` is the part of the kernel's file that line `i` of the text came from."""

    text: str = ""
    spans: tuple[Span | None, ...] = ()

    @property
    def lines(self) -> tuple[int | None, ...]:
        return tuple(span and span.line for span in self.spans)

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "lines": self.lines}


@dataclass(frozen=True, repr=False)
class Inspection:
    """A kernel that WebGPU cannot run has `blockers` in place of a shader."""

    kernel: str
    block: Dim3
    target: str
    source: str
    source_name: str
    ir: Listing
    barriers: int
    plan: dict[str, Any]
    wgsl: Listing = field(default_factory=Listing)
    bindings: list[dict[str, Any]] = field(default_factory=list)
    lowering: list[dict[str, Any]] = field(default_factory=list)
    workgroup_size: Dim3 | None = None
    workgroup_bytes: int = 0
    warnings: list[Diagnostic] = field(default_factory=list)
    blockers: list[Diagnostic] = field(default_factory=list)
    passes: Callable[[], list[tuple[str, Listing]]] = field(default=list, compare=False)
    """Lowers the kernel again, and gives its IR at the start and after each pass, by title."""

    def __repr__(self) -> str:
        return f"<Inspection of {self.kernel}: .ir.text, .wgsl.text, .bindings, .lowering, .plan>"

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self).items() if name != "passes"},
            "ir": self.ir.to_json(),
            "wgsl": self.wgsl.to_json(),
            "warnings": list(map(to_json, self.warnings)),
            "blockers": list(map(to_json, self.blockers)),
        }


def inspect_kernel(
    module: ir.Module, kernel: ir.Function, geometry: Geometry, target: Target
) -> Inspection:
    """As if every pointer had an array of its own."""
    inspection = _describe(kernel, geometry.block, target)
    shape = Shape(geometry.block, geometry.shared_bytes)
    try:
        shader = shaders.lower(module, kernel, target, shape)
    except KernelError as error:
        return _blocked(inspection, error)
    return _with_shader(inspection, module, kernel, shader, shape)


def inspect_launch(launch: Launch, target: Target | None) -> Inspection:
    kernel = launch.function
    if launch.bound and target is None:
        bound, plan = launch.bound, launch.plan
        inspection = _describe(kernel, launch.block, bound.target)
    else:
        wanted = target or target_for(launch.options)
        inspection = _describe(kernel, launch.block, wanted)
        try:
            bound = shaders.bind(launch.call, wanted)
        except KernelError as error:
            blocked = Plan(
                kernel.name, kind_of(kernel), blockers=tuple(map(blocker, error.diagnostics))
            )
            plan = blocked if target else launch.plan
            return replace(_blocked(inspection, error), plan=plan.to_json())
        plan = plan_launch(bound).plan if target else launch.plan
    inspection = _with_shader(inspection, launch.call.module, kernel, bound.shader, bound.shape)
    return replace(inspection, plan=plan.to_json())


def _blocked(inspection: Inspection, error: KernelError) -> Inspection:
    rows = [refused_use(each).to_json() for each in error.diagnostics]
    return replace(inspection, lowering=rows, blockers=error.diagnostics)


def _describe(kernel: ir.Function, block: Dim3, target: Target) -> Inspection:
    file, functions = kernel.span.file, walk.reachable_functions(kernel)
    with deep_recursion():
        listing = _ir_listing(function_lines(*functions), file)
    barriers = sum(
        has_effect(statement, ir.Effect.BARRIER)
        for function in functions
        for statement in walk.statements(function.body or ())
    )
    return Inspection(
        kernel.name, block, _sentence(target), file.text, file.name, listing, barriers, {}
    )


def _with_shader(
    inspection: Inspection, module: ir.Module, kernel: ir.Function, shader: Shader, shape: Shape
) -> Inspection:
    return replace(
        inspection,
        wgsl=_listing(shader.source, shader.spans, kernel.span.file),
        bindings=[binding.to_json() for binding in shader.bindings],
        lowering=[use.to_json() for use in shader.uses],
        workgroup_size=shader.workgroup_size,
        workgroup_bytes=shader.workgroup_bytes,
        warnings=list(shader.warnings),
        passes=partial(_passes, module, kernel, shader.target, shape),
    )


@deep_recursion()
def _passes(
    module: ir.Module, kernel: ir.Function, target: Target, shape: Shape
) -> list[tuple[str, Listing]]:
    with recording() as snapshots:
        note("Front end", kernel)
        GpuKernel(module, kernel).lower(target, shape)
    return [
        (each.title, _ir_listing(each.lines, kernel.span.file))
        for each in snapshots
        if each.function == kernel.name
    ]


def _ir_listing(lines: list[Line], file: SourceFile) -> Listing:
    return _listing(
        "".join(f"{line.text}\n" for line in lines), (line.span for line in lines), file
    )


def _listing(text: str, spans: Iterable[Span | None], file: SourceFile) -> Listing:
    return Listing(text, tuple(span if span and span.file is file else None for span in spans))


def _sentence(target: Target) -> str:
    limits = target.limits
    return (
        f"WebGPU{' in compatibility mode' * target.compatibility} with "
        f"{limits.max_compute_invocations_per_workgroup:,} invocations, "
        f"{limits.max_compute_workgroup_storage_size // 1024} KiB of workgroup memory and "
        f"{', '.join(sorted(target.features)) or 'no optional feature'}"
    )
