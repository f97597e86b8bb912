"""One array of a run, as the front end asks to see it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bgc_widget.scene import Scene
from bgc_widget.views import arrays as data
from bgc_widget.views.arrays import Array
from bgc_widget.views.threads import trace_of

COLOUR = "colour"  # In place of a member: all of them together.


@dataclass(frozen=True)
class Query:
    """Only a shared array has a `step`."""

    scene: Scene
    name: str
    layer: str
    field: str | None
    columns: int | None
    block: Sequence[int]
    thread: Sequence[int]
    step: int | None

    @cached_property
    def _shared(self) -> Array | None:
        if self.step is None:
            return None
        return trace_of(self.scene, self.block, self.thread).shared(self.step)[self.name]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        if self._shared is None:
            return data.shape_of(self.scene.played_run, self.name)
        return self._shared.shape

    @cached_property
    def values(self) -> Array:
        if self._shared is None:
            return data.contents(self.scene, self.name, self.layer)
        return self._shared.reshape(-1)

    @cached_property
    def numbers(self) -> Array:
        """Of the chosen member, if the elements are structs."""
        members = dict(data.fields(self.values))
        return members.get(self.field or "", next(iter(members.values())))

    @property
    def channels(self) -> int:
        """Bytes shaped as (height, width, 3 or 4) are an image."""
        is_image = len(self.shape) == 3 and self.shape[2] in (3, 4) and self.values.dtype == "u1"
        return self.shape[2] if is_image and (self.columns or 0) % self.shape[2] == 0 else 1

    @property
    def row_length(self) -> int:
        if self.columns:
            return min(self.columns, len(self.values))
        if self.channels > 1:
            return math.prod(self.shape[1:])
        return data.row_length(self.scene.played_run, self.shape)

    @property
    def colors(self) -> list[Array] | None:
        """Red, green and blue, if it is an image."""
        if self.channels > 1:
            return [self.values[channel :: self.channels] for channel in range(3)]
        if is_pixel(self.values.dtype) and self.field in (None, COLOUR) and self.step is None:
            return [member for _, member in data.fields(self.values)][:3]
        return None

    @property
    def is_judged(self) -> bool:
        return self.step is None and self.name in self.scene.expected

    def element_name(self, index: int) -> str:
        """As C writes an element of a shared array, and NumPy one of another."""
        parts = map(str, np.unravel_index(index, self.shape) if self.shape else ())
        between = ", " if self.step is None else "]["
        return self.name + (f"[{between.join(parts)}]" if self.shape else "")

    def changed(self) -> Array:
        return data.changed(*(data.contents(self.scene, self.name, x) for x in ("before", "after")))


def is_pixel(dtype: np.dtype[np.generic]) -> bool:
    members = [member for _, member in data.fields(np.zeros(1, dtype))]
    return len(members) in (3, 4) and all(member.dtype == "u1" for member in members)
