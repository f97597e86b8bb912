"""Finds the adapter, and keeps one live device for each kind of limits."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu import probes
from bgc.gpu.adapters import Adapter, choose
from bgc.gpu.devices import Devices
from bgc.gpu.session import Gpu
from bgc.gpu.window import WgpuWorker
from bgc.lowering import Target

_FIXED_SUBGROUP_VENDORS = ("nvidia", "apple")


@dataclass(frozen=True)
class Survey:
    """`chosen` is the adapter of the `wgpu` backend; `problem` says why there is none."""

    adapters: list[Adapter]
    chosen: Adapter | None
    problem: str

    @property
    def auto(self) -> str:
        return "wgpu" if self.chosen and self.chosen.hardware else "reference"


_DEVICES = Devices(WgpuWorker)
_found: Survey | None = None


def start_early() -> None:
    """Lets the driver load while the caller compiles."""
    with _DEVICES.lock:
        if _found is None:
            _DEVICES.start_spare()


def find_adapters() -> Survey:
    """Asks the driver once for the life of the process."""
    global _found
    with _DEVICES.lock:
        if _found is None:
            worker = _DEVICES.start_spare()
            try:
                replies = worker.request("adapters")[0]
            except KernelError as error:
                _found = Survey([], None, error.diagnostics[0].message)
            else:
                adapters = [Adapter.of(*pair) for pair in enumerate(replies)]
                _found = Survey(adapters, *choose(adapters))
        return _found


def open_hardware_gpu(limits: str) -> Gpu | None:
    """The reference is several times faster than a software adapter."""
    if find_adapters().auto == "wgpu":
        return open_gpu(limits)
    _DEVICES.spare = None  # Gives back the worker's memory.
    return None


def adapter_target(limits: str) -> Target | None:
    """None if there is no adapter. A software adapter's device need not be opened for it."""
    if gpu := open_hardware_gpu(limits):
        return gpu.target
    chosen = find_adapters().chosen
    return chosen.target(limits) if chosen else None


def open_gpu(limits: str) -> Gpu:
    found = find_adapters()
    adapter = found.chosen
    if adapter is None:
        hint = "`bgc doctor` says how to get one; backend='reference' needs none"
        raise KernelError(codes.BACKEND_UNAVAILABLE.error(NOWHERE, found.problem, hint))
    return _DEVICES.get(limits, lambda link: _probed(Gpu(link, adapter, limits)))


def _probed(gpu: Gpu) -> Gpu:
    """Adds to its target what only a trial can show."""
    if _may_have_warps(gpu) and probes.subgroups_are_warps(gpu):
        gpu.target = replace(gpu.target, subgroup_size=32)
        # Other drivers' optimisers may take for granted that every float is finite.
        if "nvidia" in gpu.adapter.name.lower() and probes.has_math_unit(gpu):
            on_vulkan = gpu.target.device_fences
            gpu.target = replace(
                gpu.target,
                math_unit=True,
                full_barriers=on_vulkan and probes.has_full_barriers(gpu),
                zeros_outside=on_vulkan and probes.reads_zeros_outside(gpu),
            )
    if gpu.adapter.hardware and "shader-f16" in gpu.target.features:
        gpu.target = replace(gpu.target, native_half=probes.converts_halves_exactly(gpu))
    if gpu.target.native_half and gpu.target.math_unit:
        gpu.target = replace(gpu.target, half_cells=probes.has_half_cells(gpu))
    return gpu


def _may_have_warps(gpu: Gpu) -> bool:
    """A trial holds only where the size is fixed. Other drivers choose it for each shader."""
    return "subgroups" in gpu.target.features and any(
        vendor in gpu.adapter.name.lower() for vendor in _FIXED_SUBGROUP_VENDORS
    )


def survey() -> Survey:
    """The adapters, after a trial of the chosen one."""
    found = find_adapters()
    if found.chosen is None:
        return found
    try:
        tried = replace(found.chosen, cuts_loops=probes.cuts_loops(open_gpu("adapter")))
    except KernelError as error:
        return Survey(found.adapters, None, error.diagnostics[0].message)
    return Survey([tried if each is found.chosen else each for each in found.adapters], tried, "")
