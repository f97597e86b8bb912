"""Dataclasses for the modules that have dozens, whose methods are compiled on first use.

`dataclass` compiles every method as its class is made, which was a fifth of a short `bgc run`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")
_Fields = tuple["Field[Any]", ...]


@dataclass_transform(field_specifiers=(field,))
def record(
    *,
    eq: bool = True,
    repr: bool = True,
    frozen: bool = False,
    slots: bool = False,
    weakref_slot: bool = False,
) -> Callable[[type[T]], type[T]]:
    """As `dataclass`, but equal records hash alike even if they are not frozen."""

    def make(plain: type[T]) -> type[T]:
        plain.__doc__ = plain.__doc__ or plain.__name__  # `dataclass` is slow to make one up.
        kind = dataclass(init=False, repr=False, eq=False, slots=slots, weakref_slot=weakref_slot)(
            plain
        )
        own = fields(kind)  # type: ignore[arg-type]
        _define_later(kind, "__init__", lambda: _init(own, frozen))
        if eq:
            _define_later(kind, "__eq__", lambda: _eq(own))
            _define_later(kind, "__hash__", lambda: f"(self): return hash({_key(own, 'self')})")
        for name, method in ((_SHOWN if repr else {}) | (_FROZEN if frozen else {})).items():
            if name not in vars(kind):
                setattr(kind, name, method)
        return kind

    return make


def _define_later(kind: Any, name: str, source: Callable[[], str]) -> None:
    def first_use(*arguments: object, **keywords: object) -> object:
        scope = {"_fields": fields(kind), "_MISSING": MISSING, "_set": object.__setattr__}
        exec(f"def {name}{source()}", scope)
        setattr(kind, name, scope[name])
        return getattr(kind, name)(*arguments, **keywords)

    setattr(kind, name, first_use)


def _init(own: _Fields, frozen: bool) -> str:
    parameters, lines = ["self"], ["pass"]
    for index, each in enumerate(own):
        name = value = each.name
        if each.default_factory is not MISSING:
            value = f"_fields[{index}].default_factory() if {name} is _MISSING else {name}"
        is_required = each.default is each.default_factory is MISSING
        parameters.append(name if is_required else f"{name}=_fields[{index}].default")
        lines.append(f"_set(self, {name!r}, {value})" if frozen else f"self.{name} = {value}")
    return f"({', '.join(parameters)}): {'; '.join(lines)}"


def _eq(own: _Fields) -> str:
    same = f"self is other or {_key(own, 'self')} == {_key(own, 'other')}"
    return f"(self, other): return ({same}) if type(self) is type(other) else NotImplemented"


def _key(own: _Fields, whose: str) -> str:
    return f"({''.join(f'{whose}.{each.name},' for each in own if each.compare)})"


@recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"cannot change field {name!r}")


_SHOWN: dict[str, object] = {"__repr__": _repr}
_FROZEN: dict[str, object] = {"__setattr__": _refuse, "__delattr__": _refuse}
