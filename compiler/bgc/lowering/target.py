"""The WebGPU device that a shader is compiled for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Literal

from bgc.ir.limits import WARP_SIZE

# Sizes and offsets within one binding stay well inside 32 bits.
_LARGEST_PAGE = 1 << 30


@dataclass(frozen=True)
class Limits:
    """The limits that shape a shader, by WebGPU's names and with its defaults."""

    max_compute_invocations_per_workgroup: int = 256
    max_compute_workgroup_size_x: int = 256
    max_compute_workgroup_size_y: int = 256
    max_compute_workgroup_size_z: int = 64
    max_compute_workgroup_storage_size: int = 16384
    max_compute_workgroups_per_dimension: int = 65535
    max_storage_buffers_per_shader_stage: int = 8
    max_storage_buffer_binding_size: int = 128 << 20

    @classmethod
    def of(cls, limits: Mapping[str, int]) -> Limits:
        """From an adapter's limits, in camelCase, kebab-case or snake_case."""
        given = {_letters(name): value for name, value in limits.items()}
        names = [each.name for each in fields(cls) if _letters(each.name) in given]
        return cls(**{name: given[_letters(name)] for name in names})

    def fits_workgroup(self, size: tuple[int, int, int]) -> bool:
        x, y, z = size
        return (
            x * y * z <= self.max_compute_invocations_per_workgroup
            and x <= self.max_compute_workgroup_size_x
            and y <= self.max_compute_workgroup_size_y
            and z <= self.max_compute_workgroup_size_z
        )


def _letters(name: str) -> str:
    return name.replace("-", "").replace("_", "").lower()


@dataclass(frozen=True)
class Target:
    """`features` holds WebGPU's names, and wgpu's for its own, such as `shader-int64`.

    On `hardware`, `fma` rounds once while division and `sqrt` are approximate; software adapters
    are the other way round, and are not worth tuning for. `loop_budget` is how many times a loop
    that is not proved to end may go round. `subgroup_size` is set only where it was measured. A
    `browser` needs directives for subgroups, which wgpu rejects. `native_half` is set only where
    the adapter's conversions to and from half were measured to be exact. A `math_unit` was measured
    to treat zeros, infinities and NaN as CUDA's does, and to take a shift's count modulo 32. With
    `device_fences`, a storage barrier orders memory for the whole device, not only its workgroup.
    With `full_barriers`, a workgroup barrier was measured to order storage buffers too. With
    `lane_stores`, a store to one lane of a vector in memory leaves the others alone. With
    `half_cells`, an `f16` was measured to keep its bits when moved, and to convert as CUDA's does,
    and halves are also added and multiplied as `f16`. With `zeros_outside`, a read outside a
    storage binding was measured to give zero.
    """

    features: frozenset[str] = frozenset()
    limits: Limits = field(default_factory=Limits)
    compatibility: bool = False
    f64: Literal["exact", "f32"] = "exact"
    hardware: bool = False
    loop_budget: int = 1 << 31
    subgroup_size: int | None = None
    browser: bool = False
    native_half: bool = False
    math_unit: bool = False
    device_fences: bool = False
    full_barriers: bool = False
    lane_stores: bool = False
    half_cells: bool = False
    zeros_outside: bool = False

    @property
    def native_int64(self) -> bool:
        return "shader-int64" in self.features

    @property
    def native_f64(self) -> bool:
        # Without 64-bit integers there is no way to a double's bits.
        return self.native_int64 and "shader-f64" in self.features

    @property
    def has_warps(self) -> bool:
        """Whether each subgroup is one of CUDA's warps."""
        return self.subgroup_size == WARP_SIZE

    @property
    def page_size(self) -> int:
        """Memory above this size is bound as several pages."""
        limit = min(self.limits.max_storage_buffer_binding_size, _LARGEST_PAGE)
        return 1 << limit.bit_length() - 1


BASELINE = Target()
COMPAT = Target(
    limits=Limits(
        max_compute_invocations_per_workgroup=128,
        max_compute_workgroup_size_x=128,
        max_compute_workgroup_size_y=128,
    ),
    compatibility=True,
)
