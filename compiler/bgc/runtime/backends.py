"""Which backend a launch goes to. The reference never loads what WebGPU needs."""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import cache
from glob import glob
from typing import TYPE_CHECKING

from bgc.diagnostics import KernelError
from bgc.runtime.options import Options

if TYPE_CHECKING:
    from bgc.gpu.discovery import Survey
    from bgc.gpu.session import Gpu
    from bgc.lowering import Target

_GPU_DEVICE_FILES = ("dri", "nvidia", "dxg", "mali", "kgsl")


def choose_gpu(options: Options) -> Gpu | None:
    """None is the reference. Raises KernelError if the backend asked for cannot run."""
    if _is_plainly_reference(options):
        return None
    if options.backend == "browser":
        from bgc import browser

        return browser.open_gpu(options.limits)
    from bgc.gpu import discovery

    if options.backend == "auto":
        return discovery.open_hardware_gpu(options.limits)
    return discovery.open_gpu(options.limits)


def _is_plainly_reference(options: Options) -> bool:
    """Without asking a driver."""
    return options.backend == "reference" or (
        options.backend == "auto" and not _may_have_hardware()
    )


@cache
def _may_have_hardware() -> bool:
    """On Linux every GPU has a device file, and with none `auto` need not wait for a driver."""
    return sys.platform != "linux" or any(glob(f"/dev/{name}*") for name in _GPU_DEVICE_FILES)


def falls_back(options: Options, error: KernelError) -> bool:
    """Whether a launch that WebGPU cannot run goes to the reference."""
    return options.backend == "auto" and error.diagnostics[0].code == "reference-only"


def falls_back_after_loss(options: Options, error: KernelError) -> bool:
    """Whether `auto` chose a tab that then went away, which is no fault of the launch's."""
    in_tab = error.launch is not None and error.launch.backend == "browser"
    return options.backend == "auto" and in_tab and error.diagnostics[0].code == "gpu-lost"


def start_early(options: Options) -> None:
    """Lets the driver load in its own process while this one compiles."""
    if options.backend == "wgpu" or (options.backend == "auto" and _may_have_hardware()):
        from bgc.gpu import discovery

        discovery.start_early()
    elif options.backend == "browser":
        from bgc import browser

        browser.start_early()


def target_for(options: Options) -> Target:
    """What shaders are compiled for: the adapter, if these options could use one."""
    from bgc.gpu import discovery
    from bgc.lowering import BASELINE, COMPAT

    target = COMPAT if options.limits == "compat" else BASELINE
    if options.backend in ("auto", "wgpu"):
        target = discovery.adapter_target(options.limits) or target
    elif options.backend == "browser":
        from bgc import browser

        target = browser.target(options.limits) or replace(target, browser=True)
    return replace(target, f64=options.f64)


def survey() -> Survey:
    """The adapters, the one that `wgpu` uses, and what `auto` picks."""
    from bgc.gpu import discovery

    return discovery.survey()


def wgpu_available() -> bool:
    from bgc.gpu import discovery

    return discovery.find_adapters().chosen is not None
