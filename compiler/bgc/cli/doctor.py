"""Say what will run where, and how to get a GPU adapter."""

from __future__ import annotations

import argparse
import platform
from importlib.util import find_spec
from typing import TYPE_CHECKING

import bgc
from bgc.cli.emit import FEATURES
from bgc.cli.tables import format_table
from bgc.cli.terminal import FAILED
from bgc.diagnostics import KernelError
from bgc.runtime import survey
from bgc.version import VERSION

if TYPE_CHECKING:
    from bgc.gpu.adapters import Adapter
    from bgc.runtime.options import Backend

_ADVICE = {
    "Linux": """\
With a GPU, install its Vulkan driver and the loader: on Debian or Ubuntu,
    apt install libvulkan1 mesa-vulkan-drivers     (AMD and Intel; NVIDIA's driver has its own)
With none, Mesa's lavapipe runs shaders on the CPU, which is enough to try the wgpu backend:
    conda install -c conda-forge mesa-lavapipe
    export VK_ICD_FILENAMES=$(ls $CONDA_PREFIX/share/vulkan/icd.d/lvp_icd.*.json)""",
    "Darwin": "wgpu uses Metal, which every recent Mac has. A virtual machine may lack it.",
    "Windows": "wgpu uses Direct3D 12 or Vulkan. Update the graphics driver from its maker.",
}
_OR_THE_TAB = ", and in a notebook the tab's hardware GPU for long launches"
_PROBE = "__global__ void probe(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command=_doctor)


def _doctor(_: argparse.Namespace) -> int:
    found = survey()
    faults = {"reference": _fault("reference"), "wgpu": _fault("wgpu") if found.chosen else ""}
    on_wgpu = f"works, on {found.chosen.name}" if found.chosen else f"unavailable: {found.problem}"
    backends = [
        ("reference", faults["reference"] or "works, on the CPU"),
        ("wgpu", faults["wgpu"] or on_wgpu),
        ("browser", f"the tab's WebGPU in a notebook; {_outside_a_notebook()}"),
        ("auto", f"chooses {found.auto}{_OR_THE_TAB * (found.auto == 'reference')}"),
    ]
    print(f"bgc {VERSION}, Python {platform.python_version()}, {platform.platform(terse=True)}")
    print(f"\nBackends\n{format_table(backends, '  ')}")
    for adapter in found.adapters:
        print(f"\nAdapter {adapter.name}\n{_describe(adapter)}")
    if found.chosen and found.chosen.cuts_loops:
        print("\nThis driver cuts long loops short; bgc reports it when that happens. Update Mesa.")
    if not (found.chosen and found.chosen.hardware):
        print("\nThere is no hardware GPU, so kernels run on the CPU reference, which needs none.")
        print(_ADVICE.get(platform.system(), _ADVICE["Linux"]))
    return FAILED if any(faults.values()) else 0


def _outside_a_notebook() -> str:
    from bgc.browser.headless import chromium_on_path

    if find_spec("playwright") is None:
        return 'elsewhere it needs: pip install "bgc-cuda[browser]"'
    path = chromium_on_path()
    return f"elsewhere {path or 'the Chromium from `playwright install chromium`'}"


def _fault(backend: Backend) -> str:
    """What goes wrong when a small kernel runs there, if anything."""
    import numpy as np

    out = np.zeros(32, np.int32)
    try:
        bgc.compile(_PROBE, backend=backend, check=False)["probe"][1, 32](out)
    except KernelError as error:
        return f"fails: {error.diagnostics[0].message}"
    return "" if (out == np.arange(32) ** 2).all() else "fails: a test kernel gave wrong numbers"


def _describe(adapter: Adapter) -> str:
    from bgc.lowering import Limits

    limits = Limits.of(adapter.limits)
    used = sorted(name for name in adapter.features if name in FEATURES)
    rows = [
        ("kind", f"{adapter.kind}, through {adapter.api}"),
        ("driver", adapter.driver),
        ("workgroup", f"{limits.max_compute_invocations_per_workgroup:,} invocations"),
        ("workgroup memory", f"{limits.max_compute_workgroup_storage_size >> 10} KiB"),
        ("largest binding", f"{limits.max_storage_buffer_binding_size >> 20:,} MiB"),
        ("shader features", ", ".join(used) or "none"),
    ]
    return format_table(rows, "  ")
