"""How a launch is to be run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypedDict, get_args

Backend = Literal["auto", "reference", "wgpu", "browser"]
Limits = Literal["adapter", "baseline", "compat"]
F64 = Literal["exact", "f32"]


class OptionChanges(TypedDict, total=False):
    """The keyword arguments that stand for `Options`."""

    backend: Backend
    limits: Limits
    check: bool | None
    profile: bool
    f64: F64
    strict: bool
    max_steps: int | None
    max_output: int | None
    max_memory: int | None


_FOLLOWED: tuple[Backend, ...] = ("wgpu", "browser", "reference")
_CHOICES: dict[str, tuple[object, ...]] = {
    "backend": get_args(Backend),
    "limits": get_args(Limits),
    "check": (None, True, False),
    "profile": (True, False),
    "f64": get_args(F64),
    "strict": (True, False),
}


@dataclass(frozen=True)
class Options:
    """With `check=None` small launches are checked, and their findings only shown.

    `strict` refuses a launch that takes anything but one direct dispatch. `max_steps` stops a
    launch on the reference after that many steps, which are the same on every machine.
    `max_output` and `max_memory` do so for the bytes that it prints and allocates.
    """

    backend: Backend = "auto"
    limits: Limits = "adapter"
    check: bool | None = None
    profile: bool = False
    f64: F64 = "exact"
    strict: bool = False
    max_steps: int | None = None
    max_output: int | None = None
    max_memory: int | None = None

    def __post_init__(self) -> None:
        for name in ("max_steps", "max_output", "max_memory"):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < 1):
                raise ValueError(f"{name} must be a positive integer, not {value!r}")
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if not any(type(value) is type(choice) and value == choice for choice in choices):
                listed = ", ".join(map(repr, choices))
                raise ValueError(f"{name} must be one of {listed}, not {value!r}")

    def updated(self, changes: OptionChanges) -> Options:
        for name in changes:
            if name not in vars(self):
                raise TypeError(f"there is no option {name!r}; choose from {', '.join(vars(self))}")
        values: dict[str, Any] = dict(changes)
        return replace(self, **values) if values else self

    def following(self, backends: Iterable[str]) -> Options:
        """`auto` goes to the backend that a launch's resident arrays were made for."""
        asked = set(backends)
        chosen = [backend for backend in _FOLLOWED if backend in asked]
        return replace(self, backend=chosen[0]) if self.backend == "auto" and chosen else self
