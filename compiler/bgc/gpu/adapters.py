"""What an adapter offers, which one to use, and the target that shaders are compiled for."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from bgc.lowering.target import BASELINE, COMPAT, Limits, Target

_KINDS = {"DiscreteGPU": "discrete", "IntegratedGPU": "integrated", "CPU": "software"}
_PREFERENCE = ("discrete", "integrated", "unknown", "software")
_SHADER_FEATURES = frozenset(
    {
        "shader-f16",
        "shader-f64",
        "shader-float32-atomic",
        "shader-int64",
        "shader-int64-atomic-all-ops",
        "shader-int64-atomic-min-max",
        "subgroup-barrier",
        "subgroups",
    }
)
_DEFAULT_BUFFER_SIZE = 256 << 20
TIMESTAMPS = "timestamp-query"


@dataclass(frozen=True)
class Adapter:
    """`cuts_loops` marks a driver that silently ends long loops; only `survey` finds it out."""

    index: int
    name: str
    kind: str
    api: str
    driver: str
    features: frozenset[str]
    limits: Mapping[str, int]
    cuts_loops: bool = False
    browser: bool = False

    @classmethod
    def of(cls, index: int, reply: Mapping[str, Any]) -> Adapter:
        info = reply["info"]
        return cls(
            index,
            info["device"],
            _KINDS.get(info["adapter_type"], "unknown"),
            info["backend_type"],
            info["description"],
            # wgpu has subgroups only as a feature of its own.
            frozenset("subgroups" if name == "subgroup" else name for name in reply["features"]),
            reply["limits"],
        )

    @property
    def hardware(self) -> bool:
        return self.kind in ("discrete", "integrated", "hardware")

    def target(self, limits: str) -> Target:
        # For Vulkan, wgpu gives a storage barrier the scope of the device, and each lane of a
        # vector is a memory location of its own.
        vulkan = self.hardware and self.api == "Vulkan" and not self.browser
        own = Target(
            self.features & _SHADER_FEATURES,
            Limits.of(self.limits),
            device_fences=vulkan,
            lane_stores=vulkan,
        )
        chosen = {"adapter": own, "baseline": BASELINE, "compat": COMPAT}[limits]
        return replace(chosen, hardware=self.hardware, browser=self.browser)

    def device_request(self, limits: str) -> tuple[list[str], dict[str, int]]:
        """The features and limits of a device that accepts no more than the target allows."""
        target = self.target(limits)
        wanted = target.features | self.features & {TIMESTAMPS}
        if not self.browser:
            wanted = frozenset("subgroup" if name == "subgroups" else name for name in wanted)
        if limits == "adapter":
            return sorted(wanted), dict(self.limits) if self.browser else {}
        return sorted(wanted), {**asdict(target.limits), "max_buffer_size": _DEFAULT_BUFFER_SIZE}


def choose(adapters: Sequence[Adapter]) -> tuple[Adapter | None, str]:
    """The best adapter whose name contains `BGC_ADAPTER`, or why there is none."""
    if not adapters:
        return None, "wgpu found no Vulkan, Metal or Direct3D 12 adapter"
    wanted = os.environ.get("BGC_ADAPTER", "")
    matching = [each for each in adapters if wanted.lower() in each.name.lower()]
    if not matching:
        names = ", ".join(each.name for each in adapters)
        return None, f"BGC_ADAPTER is {wanted!r}, and the adapters are: {names}"
    return min(matching, key=lambda each: _PREFERENCE.index(each.kind)), ""
