"""Chooses the shader for a launch, and lowers each only once."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

from bgc import ir
from bgc.analysis.fingerprint import kept_across_edits
from bgc.analysis.steps import most_steps
from bgc.cache import Cache
from bgc.diagnostics import CompileError, Diagnostic, KernelError
from bgc.lowering import Arguments, Bound, Facts, GpuKernel, Shader, Shape, Target
from bgc.plan.call import Call
from bgc.recursion import deep_recursion

# A large launch repays a shader of its own, free of the guards that its sizes make needless.
_EXACT_THREADS = 1 << 14
_EXACT_THREAD_BYTES = 1 << 26  # Fewer threads may each go through much of the data.
# A kernel whose sizes keep changing soon goes back to the general shader.
_EXACT_SHAPES = 8
# Launches of one size get so many shaders, and then one for any value of the integers that differ.
_EXACT_VALUES = 3
# They get only one if they are sure to end in far less time than another takes to build.
_BRIEF_STEPS = 1 << 26


@dataclass
class _Kernel:
    """`served` has the facts of its exact shaders, by all else that they are specialised on."""

    lowering: GpuKernel
    served: dict[tuple[Target, Shape], list[Facts]] = field(default_factory=dict)

    def exact_shape(self, target: Target, arguments: Arguments, call: Call) -> Shape | None:
        shape = self.lowering.shape(target, arguments, exact=True)
        assert shape.facts
        key = target, replace(shape, facts=shape.facts._replace(integers=(), offsets=()))
        facts, earlier = shape.facts, self.served.get(key, [])
        for each in earlier:
            if each.shared_with(facts) == each:
                return replace(shape, facts=each)
        if sum(map(len, self.served.values())) >= _EXACT_SHAPES:
            return None
        if target.hardware and call.geometry.threads * most_steps(call.kernel) <= _BRIEF_STEPS:
            # Look past its own key, which the first offset of a pointer changes.
            every = (each for (on, _), some in self.served.items() if on == target for each in some)
            alike = [each for each in every if (each.grid, each.sizes) == (facts.grid, facts.sizes)]
            facts = reduce(Facts.shared_with, alike, facts)
        elif len(earlier) >= _EXACT_VALUES:
            facts = reduce(Facts.shared_with, earlier, facts)
        self.served[key] = [*earlier, facts]
        return replace(shape, facts=facts)


@dataclass(frozen=True)
class BoundShader:
    """A shader, and how one launch drives it."""

    call: Call
    target: Target
    shader: Shader
    arguments: Arguments
    bound: Bound
    shape: Shape


_KERNELS: Cache[ir.Function, _Kernel] = Cache("kernels", 64)
_SHADERS: Cache[Hashable, Any] = Cache("shaders", 256)


def lower(module: ir.Module, kernel: ir.Function, target: Target, shape: Shape) -> Shader:
    """Raises KernelError for a kernel that WebGPU cannot run."""

    def build() -> Shader | list[Diagnostic]:
        try:
            with deep_recursion():
                own = _kernel(module, kernel).lowering
                afresh = partial(own.lower, target, shape)
                return kept_across_edits(_SHADERS, kernel, (target, shape), afresh, own.adopt)
        except CompileError as error:
            return error.diagnostics

    shader: Shader | list[Diagnostic] = _SHADERS.get((kernel, target, shape), build)
    if isinstance(shader, list):
        raise KernelError(*shader)
    return shader


def bind(call: Call, target: Target, *, general: bool = False, draft: bool = False) -> BoundShader:
    """With `general`, the shader serves any value of the scalar arguments. So does a `draft`."""
    kernel = _kernel(call.module, call.kernel)
    arguments = Arguments(*call.geometry, call.packed(), call.addresses, call.sizes)
    threads = call.geometry.threads
    is_large = threads >= _EXACT_THREADS or (
        target.hardware and threads * kernel.lowering.data_bytes(arguments) >= _EXACT_THREAD_BYTES
    )
    is_exact = is_large and not (general or draft)
    shape = kernel.exact_shape(target, arguments, call) if is_exact else None
    shape = shape or replace(kernel.lowering.shape(target, arguments), draft=draft)
    shader = lower(call.module, call.kernel, target, shape)
    return BoundShader(call, target, shader, arguments, shader.bind(arguments), shape)


def outline(module: ir.Module, kernel: ir.Function) -> object:
    return _kernel(module, kernel).lowering.outline


def parameter_offset(launch: BoundShader, index: int) -> int | None:
    """Where the low word of an integer argument lies among the parameters, if it is used."""
    arguments = list(launch.call.arguments)
    arguments[index] = bytes([arguments[index][0] ^ 1]) + arguments[index][1:]
    data = replace(launch.call, arguments=tuple(arguments)).packed()
    changed = launch.shader.bind(replace(launch.arguments, data=data)).dispatches[0].parameters
    pairs = enumerate(zip(launch.bound.dispatches[0].parameters, changed, strict=True))
    return next((offset for offset, (old, new) in pairs if old != new), None)


def _kernel(module: ir.Module, kernel: ir.Function) -> _Kernel:
    return _KERNELS.get(kernel, lambda: _Kernel(GpuKernel(module, kernel)))
