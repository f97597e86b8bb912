"""The way in: a kernel, to be lowered for any device and launch."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache, partial

from bgc import ir
from bgc.analysis.fingerprint import Move
from bgc.lowering.arguments import Arguments, Shape
from bgc.lowering.emit.context import Context
from bgc.lowering.emit.module import write_module
from bgc.lowering.program import finish, prepare
from bgc.lowering.shader import Shader
from bgc.lowering.signature import Signature
from bgc.lowering.target import Target
from bgc.recursion import deep_recursion

_REMEMBERED_BLOCK_SIZES = 4


class GpuKernel:
    def __init__(self, module: ir.Module, kernel: ir.Function) -> None:
        self._module = module
        self._signature = Signature(kernel, module)
        self._prepare = lru_cache(_REMEMBERED_BLOCK_SIZES)(
            partial(prepare, module, self._signature)
        )

    @property
    def globals(self) -> tuple[ir.Variable, ...]:
        """The variables that it names, each of which a launch must give an allocation."""
        return self._signature.globals

    @property
    def outline(self) -> object:
        """Kernels that are equal in this can be lowered for each other's general shapes."""
        return self._signature.outline

    def data_bytes(self, arguments: Arguments) -> int:
        """The size of the allocations that its pointers and variables name."""
        return sum(self._signature.buffers(arguments).sizes)

    def shape(self, target: Target, arguments: Arguments, exact: bool = False) -> Shape:
        """An `exact` shape also fixes the grid, the integers and the lengths, so that guards go."""
        return self._signature.shape(target, arguments, exact)

    @deep_recursion()
    def lower(self, target: Target, shape: Shape) -> Shader:
        """Raises `CompileError` if the device cannot run the kernel."""
        prepared = self._prepare(target, shape.block, shape.tiny_argument, shape.draft)
        program = finish(self._module, self._signature, prepared, shape)
        context = Context(prepared.target, self._signature.size)
        lines, entry_point, bindings = write_module(context, program)
        return Shader(
            source="".join(f"{line.text}\n" for line in lines),
            spans=tuple(line.span for line in lines),
            entry_point=entry_point,
            workgroup_size=program.workgroup_size,
            workgroup_bytes=program.layout.workgroup_bytes,
            bindings=tuple(bindings),
            every_use=(*program.uses, *context.uses),
            warnings=tuple(prepared.warnings),
            target=target,
            span=self._signature.kernel.span,
            buffers_of=self._signature.buffers,
            uniforms=context.uniforms,
            memory=program.memory,
            schedule=program.schedule,
            fault_sites=tuple(context.fault_sites),
            log_sites=tuple(prepared.log_sites),
        )

    def adopt(self, shader: Shader, move: Move) -> Shader:
        """One that was lowered before an edit which left the kernel alone."""
        return replace(
            shader,
            spans=tuple(span and move.span(span) for span in shader.spans),
            every_use=tuple(replace(u, span=move.span(u.span)) for u in shader.every_use),
            warnings=tuple(replace(w, span=move.span(w.span)) for w in shader.warnings),
            span=self._signature.kernel.span,
            buffers_of=self._signature.buffers,
            fault_sites=tuple(s._replace(span=move.span(s.span)) for s in shader.fault_sites),
            log_sites=tuple(replace(s, span=move.span(s.span)) for s in shader.log_sites),
        )
