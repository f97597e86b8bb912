"""Chooses how a kernel's threads are to run, and lowers it that way."""

from __future__ import annotations

from dataclasses import dataclass

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables, written_variable
from bgc.analysis.uniformity import Uniformity
from bgc.ir import Dim3, walk
from bgc.ir.verify import checked
from bgc.lowering import build
from bgc.lowering.editing import expand, own_parameters, performs, unshare
from bgc.lowering.features import Use, use
from bgc.lowering.target import Target
from bgc.lowering.threads.crew import Crew
from bgc.lowering.threads.exchange import Exchange
from bgc.lowering.threads.lockstep import run_in_lockstep
from bgc.lowering.threads.meetings import (
    can_run_in_lockstep,
    exchanges_lanes,
    is_barrier,
    is_meeting,
    names_lanes,
)
from bgc.lowering.threads.ordering import order_memory
from bgc.lowering.threads.recompute import recompute_cheap_values
from bgc.lowering.threads.resumable import run_resumably
from bgc.lowering.threads.subgroups import use_subgroups
from bgc.lowering.threads.wide_atomics import lower_wide_atomics
from bgc.passes import inline_calls
from bgc.passes.building import with_body


@dataclass(frozen=True)
class Threads:
    """A kernel for one invocation of a workgroup that runs one block."""

    kernel: ir.Function
    workgroup_size: Dim3
    persistent: bool  # Shared memory starts as zeros and lasts from one dispatch to the next.
    serial: bool  # Blocks must run one at a time, in order.
    fenced: bool  # Blocks tell each other things through memory, in the order of their barriers.
    uses: list[Use]


def lower_threads(kernel: ir.Function, module: ir.Module, block: Dim3, target: Target) -> Threads:
    """The kernel's own body must hold all its `Perform`s and thread indices."""
    ordered = order_memory(unshare(kernel.body or ()), target.device_fences)
    body, serial, uses = ordered.body, ordered.serial, ordered.uses
    if not (target.native_int64 and "shader-int64-atomic-all-ops" in target.features):
        body, takes_turns, wide_uses = lower_wide_atomics(body)
        serial, uses = serial or takes_turns, uses + wide_uses

    lowering = _Lowering(kernel, module, block, target)
    syncs_grid = any(performs(each, "grid_sync") for each in walk.statements(body))
    persistent = syncs_grid or ordered.waits_for_blocks
    # A block that stood aside would leave the others to pass a grid sync without it.
    body, crew = lowering.run(body, persistent, ordered.waits_for_blocks and not syncs_grid)
    lowered = inline_calls(with_body(kernel, body), lowering.helpers.__contains__)
    return Threads(
        checked(lowered), crew.size, persistent, serial, ordered.fenced, uses + lowering.uses
    )


def _own_counts(body: ir.Body) -> ir.Body:
    """Copies each barrier's count that a thread may change, since an invocation has only one."""
    if not any(is_barrier(each) and written_variable(each) for each in walk.statements(body)):
        return body
    changed = assigned_variables(body) | addressed_variables(body)

    def copy(statement: ir.Stmt) -> list[ir.Stmt]:
        match statement:
            case ir.Perform(span, own) if own in changed and is_barrier(statement):
                count = ir.Variable("", own.type, span)
                return [walk.replace(statement, result=count), build.declare(own, count, span)]
        return [statement]

    return expand(body, copy)


class _Lowering:
    def __init__(self, kernel: ir.Function, module: ir.Module, block: Dim3, target: Target) -> None:
        self.kernel = kernel
        self.module = module
        self.block = block
        self.target = target
        self.helpers: set[ir.Function] = set()
        self.uses: list[Use] = []

    def library(self, name: str) -> ir.Function:
        function = self.module.library(name)
        self.helpers.update(walk.reachable_functions(function))
        return function

    def run(self, body: ir.Body, persistent: bool, stands_aside: bool) -> tuple[ir.Body, Crew]:
        statements = list(walk.statements(body))
        crew = Crew(
            self.block, self.target.limits, whole_warps=any(map(exchanges_lanes, statements))
        )
        if crew.slots > 1:
            self.uses.append(use("large block", self.kernel.span))
        meets = any(map(is_meeting, statements))
        if crew.size == self.block and not meets:
            return body, crew

        body = own_parameters(with_body(self.kernel, body)).body or ()
        if (crew.slots > 1 and meets) or persistent:
            body = recompute_cheap_values(body, self.kernel.parameters)
        body = unshare(_own_counts(body))
        uniformity = Uniformity(body, self.block)
        if not can_run_in_lockstep(body, uniformity):
            self._note_meetings(body, "resumable barrier", "resumable warp operation")
            options = {"persistent": persistent, "stands_aside": stands_aside}
            return run_resumably(body, crew, self.library, **options), crew
        if self.target.has_warps:
            has_barrier = "subgroup-barrier" in self.target.features
            body, native = use_subgroups(body, uniformity, crew.present is not None, has_barrier)
            self.uses += native
            uniformity = Uniformity(body, self.block)
        self._note_meetings(body, "barrier", "emulated warp operation")
        return run_in_lockstep(body, uniformity, crew, Exchange(crew, self.library)), crew

    def _note_meetings(self, body: ir.Body, barrier: str, warp_operation: str) -> None:
        for statement in walk.statements(body):
            if is_barrier(statement):
                self.uses.append(use(barrier, statement.span))
            elif names_lanes(statement) or exchanges_lanes(statement):
                self.uses.append(use(warp_operation, statement.span))
            elif performs(statement, "grid_sync"):
                self.uses.append(use("grid sync", statement.span))
