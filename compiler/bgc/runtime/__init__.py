"""Device memory and launches, on whichever backend."""

from bgc.runtime.backends import start_early, survey, wgpu_available
from bgc.runtime.device import Device
from bgc.runtime.launch import Launch
from bgc.runtime.observers import add_observer, keep_inputs, keeping_inputs, observe, quietly
from bgc.runtime.options import Options

__all__ = [
    "Device",
    "Launch",
    "Options",
    "add_observer",
    "keep_inputs",
    "keeping_inputs",
    "observe",
    "quietly",
    "start_early",
    "survey",
    "wgpu_available",
]
