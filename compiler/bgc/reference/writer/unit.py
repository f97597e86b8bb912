"""A kernel compiled for the reference, and what a launch must set aside for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bgc import ir
from bgc.analysis.effects import recursive_functions
from bgc.reference.fusing import Fused
from bgc.reference.layout import Mode
from bgc.reference.pauses import Pauses, Trait
from bgc.reference.writes import Targets, Writes
from bgc.wasm.allocation import Site
from bgc.wasm.layout import KIB, MIB, align_up
from bgc.wasm.writer.frame import SLOT_ALIGNMENT
from bgc.wasm.writer.statements import weight
from bgc.wasm.writer.unit import Compiled, Unit, Writer

# For recursion. A GPU gives each thread 1 KiB unless asked for more.
_RESUMABLE_STACK, _STRAIGHT_STACK = 32 * KIB, MIB


@dataclass(frozen=True)
class SharedArray:
    """The dynamic shared memory has no offset, since it follows all the rest."""

    number: int
    site: int
    offset: int | None
    size: int


@dataclass(frozen=True)
class CompiledKernel:
    code: Compiled
    resumable: bool
    sweeps: bool
    lockstep: bool
    traits: Trait
    thread_steps: int
    stack_size: int
    ids_per_thread: int
    shared: list[SharedArray]
    static_shared_size: int
    probe_count: int
    written: Targets  # If it is checked.


class KernelUnit(Unit):
    on_device = True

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
        # A program is held to what the card prints, and a launch from Python to NumPy.
        self._fused = Fused() if module.entry else None
        self.pauses = Pauses(kernel, self._before_pauses, lambda: self.indirect_targets, mode)
        callees = self.pauses.bodies
        self.recursive = bool(recursive_functions(kernel)) or any(
            target in callees for target in vars(self).get("indirect_targets", ())
        )
        self.sweeps = self.pauses.has_only_own_barriers(kernel) and not (
            self.recursive or self.pauses.lockstep
        )
        writes = Writes(self._source(kernel)) if self.check else None
        self.quiet_reads = writes.quiet_shared_reads() if writes and not self.profile else set()
        self._written: Targets = writes.targets if writes else {None}
        self.frame_bytes = self.frame_ids = self.probe_count = 0
        self._shared: dict[ir.Variable | None, SharedArray] = {}
        self._shared_size = 0

    def _source(self, function: ir.Function) -> ir.Function:
        return self._fused.function(function) if self._fused else function

    def _before_pauses(self, function: ir.Function) -> ir.Body:
        """Only plain code is optimised: the other modes speak of the source as it is written."""
        source = self._source(function)
        return (source.body or ()) if self.mode else super().body(source)

    def body(self, function: ir.Function) -> ir.Body:
        return self.pauses.bodies.get(function) or super().body(function)

    def shared(self, variable: ir.Variable) -> SharedArray:
        key = variable if variable.space is ir.Space.SHARED else None
        if key not in self._shared:
            site = self.site(Site(variable.span, variable))
            size, offset = (variable.type.size, self._shared_size) if key else (0, None)
            self._shared[key] = SharedArray(len(self._shared), site, offset, size)
            self._shared_size += align_up(size, SLOT_ALIGNMENT)
        return self._shared[key]

    def probe(self) -> int:
        self.probe_count += 1
        return self.probe_count - 1

    def compile_kernel(self) -> CompiledKernel:
        code = self.compile(self.kernel)
        resumable = self.pauses.is_resumable(self.kernel)
        # Without recursion, no function is on the stack twice.
        stack_size, ids = self.frame_bytes, self.frame_ids
        if self.recursive:
            stack_size += _RESUMABLE_STACK if resumable else _STRAIGHT_STACK
            ids += (stack_size - self.frame_bytes) // SLOT_ALIGNMENT if ids else 0
        return CompiledKernel(
            code=code,
            resumable=resumable,
            sweeps=self.sweeps,
            lockstep=self.pauses.lockstep,
            traits=self.pauses.traits,
            thread_steps=1 + weight(self.body(self.kernel)),
            stack_size=stack_size,
            ids_per_thread=ids,
            shared=list(self._shared.values()),
            static_shared_size=self._shared_size,
            probe_count=self.probe_count,
            written=self._written,
        )
