"""Kernels that CUDA runs only by a cooperative launch."""

from __future__ import annotations

from functools import lru_cache

from bgc import ir
from bgc.diagnostics import Diagnostic
from bgc.diagnostics.codes import program as codes
from bgc.ir import walk
from bgc.wasm import LaunchRequest

# It holds a grid sync for any group, since a group's kind is a value.
_ANY_GROUPS_SYNC = "cooperative_groups::thread_group::sync"


@lru_cache(maxsize=64)
def syncs_grid(kernel: ir.Function) -> bool:
    return any(
        isinstance(statement, ir.Perform) and statement.builtin.name == "grid_sync"
        for function in walk.reachable_functions(kernel)
        if function.name != _ANY_GROUPS_SYNC
        for statement in walk.statements(function.body or ())
    )


def uncooperative(launch: LaunchRequest) -> Diagnostic:
    message = f"`{launch.kernel.name}` can reach `grid.sync()`, where CUDA would stop this launch"
    hint = "launch it with `cudaLaunchCooperativeKernel`"
    return codes.UNCOOPERATIVE_LAUNCH.warning(launch.span, message, hint)
