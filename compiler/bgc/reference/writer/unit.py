"""A kernel compiled for the reference, and what a launch must set aside for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from bgc import ir
from bgc.analysis.effects import recursive_functions
from bgc.reference.fusing import rounding_for
from bgc.reference.layout import Form, Mode
from bgc.reference.pauses import Pauses, Trait
from bgc.reference.writes import Targets, Writes
from bgc.wasm.allocation import Site
from bgc.wasm.layout import KIB, MIB, align_up
from bgc.wasm.writer.frame import SLOT_ALIGNMENT
from bgc.wasm.writer.statements import weight
from bgc.wasm.writer.unit import Compiled, Unit, Writer, optimized_body

# For recursion. A GPU gives each thread 1 KiB unless asked for more.
_RESUMABLE_STACK, _STRAIGHT_STACK = 32 * KIB, MIB


@dataclass(frozen=True)
class SharedArray:
    """The dynamic shared memory has no offset if its size is unknown: it follows all the rest."""

    number: int
    site: int
    offset: int | None
    size: int
    name: ir.Variable | ir.Space


@dataclass(frozen=True)
class CompiledKernel:
    code: Compiled
    form: Form
    stack_size: int
    ids_per_thread: int
    shared: list[SharedArray]
    static_shared_size: int
    lockstep: bool = False
    traits: Trait = Trait.NONE
    thread_steps: int = 0
    probe_count: int = 0
    written: Targets = field(default_factory=lambda: {None})  # Known only if it is checked.

    @property
    def resumable(self) -> bool:
        return self.form in (Form.RESUMABLE, Form.SWEEPING)


class DeviceUnit(Unit):
    on_device = True
    recursive = False

    def __init__(
        self,
        module: ir.Module,
        writer: Callable[[Any, ir.Function], Writer],
        dynamic_shared: int | None = None,
    ) -> None:
        super().__init__(module, writer)
        self._dynamic_shared = dynamic_shared
        self.frame_bytes = self.frame_ids = 0
        self._shared: dict[ir.Variable | None, SharedArray] = {}
        self._shared_size = 0

    def body(self, function: ir.Function) -> ir.Body:
        """A kernel comes ready to be written."""
        return (function.body or ()) if function.side is ir.Side.KERNEL else super().body(function)

    def shared(self, variable: ir.Variable) -> SharedArray:
        key = variable if variable.space is ir.Space.SHARED else None
        if key not in self._shared:
            site = self.site(Site(variable.span, variable))
            size = variable.type.size if key else self._dynamic_shared
            offset = None if size is None else self._shared_size
            name = key or variable.space
            self._shared[key] = SharedArray(len(self._shared), site, offset, size or 0, name)
            self._shared_size += align_up(size or 0, SLOT_ALIGNMENT)
        return self._shared[key]

    def compile_kernel(self, kernel: ir.Function, form: Form) -> CompiledKernel:
        code = self.compile(kernel)
        # Without recursion, no function is on the stack twice.
        stack_size, ids = self.frame_bytes, self.frame_ids
        if self.recursive:
            stack_size += _STRAIGHT_STACK if form is Form.STRAIGHT else _RESUMABLE_STACK
            ids += (stack_size - self.frame_bytes) // SLOT_ALIGNMENT if ids else 0
        shared = list(self._shared.values())
        return CompiledKernel(code, form, stack_size, ids, shared, self._shared_size)


class KernelUnit(DeviceUnit):
    """For a kernel whose threads the scheduler runs."""

    def __init__(
        self,
        module: ir.Module,
        writer: Callable[[Any, ir.Function], Writer],
        kernel: ir.Function,
        mode: Mode,
    ) -> None:
        super().__init__(module, writer)
        self.kernel, self.mode = kernel, mode
        self.check, self.profile = Mode.CHECK in mode, Mode.PROFILE in mode
        self._rounded = rounding_for(module)
        self.pauses = Pauses(kernel, self._before_pauses, lambda: self.indirect_targets, mode)
        self.recursive = self.pauses.calls_indirectly or bool(recursive_functions(kernel))
        self.form = Form.RESUMABLE if self.pauses.is_resumable(kernel) else Form.STRAIGHT
        needs_scheduler = self.recursive or self.pauses.lockstep
        if self.pauses.has_only_own_barriers(kernel) and not needs_scheduler:
            self.form = Form.SWEEPING
        writes = Writes(self._rounded(kernel)) if self.check else None
        self.quiet_reads = writes.quiet_shared_reads() if writes and not self.profile else set()
        self._written: Targets = writes.targets if writes else {None}
        self._probe_count = 0
        self.thread_steps = 1 + weight(self.body(kernel))

    def _before_pauses(self, function: ir.Function) -> ir.Body:
        """Only plain code is optimised: the other modes speak of the source as it is written."""
        source = self._rounded(function)
        return (source.body or ()) if self.mode else optimized_body(source)

    def body(self, function: ir.Function) -> ir.Body:
        return self.pauses.bodies.get(function) or optimized_body(function)

    def probe(self) -> int:
        self._probe_count += 1
        return self._probe_count - 1

    def compile_threads(self) -> CompiledKernel:
        return replace(
            self.compile_kernel(self.kernel, self.form),
            lockstep=self.pauses.lockstep,
            traits=self.pauses.traits,
            thread_steps=self.thread_steps,
            probe_count=self._probe_count,
            written=self._written,
        )
