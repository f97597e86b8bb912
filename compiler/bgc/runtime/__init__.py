"""Device memory and launches, on whichever backend."""

from bgc.runtime.backends import start_early, survey, wgpu_available
from bgc.runtime.device import Device
from bgc.runtime.launch import Launch, add_observer, observe
from bgc.runtime.options import Options

__all__ = [
    "Device",
    "Launch",
    "Options",
    "add_observer",
    "observe",
    "start_early",
    "survey",
    "wgpu_available",
]
