"""The allocations that a launch can get at."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from bgc import ir
from bgc.analysis.pointers import finds_pointer
from bgc.ir import walk
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.reference.job import Job, words
from bgc.reference.writes import Targets
from bgc.wasm import Allocation, Loaded


class _Reach(NamedTuple):
    globals: list[ir.Variable]
    follows_pointers: bool  # It may find pointers in memory, or make them from integers or bytes.


def reachable(loaded: Loaded, job: Job) -> list[Allocation]:
    """With those of the arguments first, even if they are freed or the host's."""
    machine, reach = loaded.machine, _find_reach(job.kernel)
    pointers = [word for argument in job.arguments for word in words(argument)]
    pointers += map(loaded.address, reach.globals)
    found = [allocation for allocation in map(machine.allocation, pointers) if allocation]
    if reach.follows_pointers:
        found += (each for each in machine.allocations() if each.kind.on_device)
    return list({allocation.pointer: allocation for allocation in found}.values())


def read_only(loaded: Loaded, job: Job, written: Targets) -> list[int]:
    """The numbers of the allocations among the arguments that are none of the `written`."""
    if None in written:
        return []
    given = dict(zip(job.kernel.parameters, map(words, job.arguments), strict=True))
    changed = [loaded.address(each) for each in written if each and each.space in ir.DEVICE_SPACES]
    changed += (word for parameter in given if parameter in written for word in given[parameter])
    allocations = (loaded.machine.allocation(word) for each in given.values() for word in each)
    numbers = {split_pointer(each.pointer)[0] for each in allocations if each and not each.freed}
    return list(numbers.difference(split_pointer(pointer)[0] for pointer in changed))


def proved_race_free(loaded: Loaded, job: Job) -> list[int]:
    """The numbers of the live allocations that the job says so of."""
    numbers = (each for each in job.race_free if isinstance(each, int))
    allocations = ((each, loaded.machine.allocation(make_pointer(each))) for each in numbers)
    return [number for number, each in allocations if each and not each.freed]


@lru_cache(maxsize=64)
def _find_reach(kernel: ir.Function) -> _Reach:
    functions = walk.reachable_functions(kernel)
    nodes = [node for function in functions for node in walk.descendants(*function.body or ())]
    variables = dict.fromkeys(node.variable for node in nodes if isinstance(node, ir.Var))
    return _Reach(
        [variable for variable in variables if variable.space in ir.DEVICE_SPACES],
        any(map(finds_pointer, nodes)),
    )
