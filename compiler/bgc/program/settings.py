"""What a program has set on the device, until `cudaDeviceReset`."""

from __future__ import annotations

from dataclasses import field

from bgc import ir
from bgc.records import record


@record()
class Settings:
    limits: dict[int, int] = field(default_factory=dict)  # By `cudaLimit`.
    # An ordered set. A limit that one of these depends on can no longer change.
    launched: dict[ir.Function, None] = field(default_factory=dict)
    most_dynamic_shared: dict[ir.Function, int] = field(default_factory=dict)
    carveouts: dict[ir.Function, int] = field(default_factory=dict)
    cache_preference: int = 0
    flags: int = 0
    # By `cudaHostRegister`: the size at each pointer, and those that the device must not write.
    registered: dict[int, int] = field(default_factory=dict)
    read_only: set[int] = field(default_factory=set)
