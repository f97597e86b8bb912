"""A module whose globals have their places in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bgc import ir
from bgc.analysis.literals import allocated_literals
from bgc.diagnostics import NOWHERE, Span
from bgc.ir.pointers import split_pointer
from bgc.plan.call import Call
from bgc.plan.geometry import Geometry
from bgc.reference import Job
from bgc.reference.reach import reachable
from bgc.wasm import Loaded


class Image:
    """`addresses` and `sizes` cover the globals that device code can reach."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        variables = [each for each in loaded.module.globals if each.space in ir.DEVICE_SPACES]
        on_device = (each for each in loaded.module.functions if each.side is not ir.Side.HOST)
        variables += allocated_literals(on_device)
        for variable in variables:
            targets = (relocation.target for relocation in variable.relocations)
            variables += [t for t in targets if isinstance(t, ir.Variable) and t not in variables]
        self.addresses = {variable: loaded.address(variable) for variable in variables}
        self.sizes = {
            split_pointer(pointer)[0]: variable.type.size
            for variable, pointer in self.addresses.items()
        }
        self.thread_errors = next((v for v in variables if v.name == "__bgc_thread_errors"), None)
        self._others: Mapping[int, int] | None = None
        self._all_sizes = self.sizes

    def reach(self, call: Call) -> list[int]:
        """The allocations of device memory that a launch, with its children, can get at."""
        job = job_of(call)
        numbers = (split_pointer(each.pointer)[0] for each in reachable(self.loaded, job))
        return [number for number in numbers if number in call.sizes]

    def fresh_library_state(self, number: int) -> bytes | None:
        """How an allocation began, if it is one of bgc's own variables, such as the heap."""
        for variable, pointer in self.addresses.items():
            if variable.span.file.library and split_pointer(pointer)[0] == number:
                return fresh_bytes(self.loaded, variable)
        return None

    def call(
        self,
        kernel: ir.Function,
        geometry: Geometry,
        arguments: Sequence[bytes],
        sizes: Mapping[int, int],
        span: Span = NOWHERE,
    ) -> Call:
        """`sizes` has the other allocations. Calls share one table while it stays the same."""
        if sizes is not self._others:
            self._others, self._all_sizes = sizes, {**self.sizes, **sizes}
        module = self.loaded.module
        return Call(
            module, kernel, geometry, tuple(arguments), self.addresses, self._all_sizes, span
        )


def fresh_bytes(loaded: Loaded, variable: ir.Variable) -> bytes:
    """All of a global, as a program finds it at its start."""
    return loaded.initial_bytes(variable).ljust(variable.type.size, b"\0")


def job_of(call: Call) -> Job:
    """The launch as the reference takes it."""
    return Job(call.kernel, *call.geometry, call.arguments, call.span)
