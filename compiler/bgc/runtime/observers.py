"""Ways to hear of each launch, and to have its inputs kept for a replay."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bgc.runtime.launch import Launch

Observer = Callable[[Launch], object]

_observers: list[Observer] = []
_keepers: list[Callable[[Launch], bool]] = []
_quiet = ContextVar("quiet", default=False)


def add_observer(observer: Observer) -> Callable[[], None]:
    """Calls `observer` after every launch, even one that stops. Returns what removes it."""
    _observers.append(observer)
    return lambda: _observers.remove(observer)


def keep_inputs(wanted: Callable[[Launch], bool] = lambda _: True) -> Callable[[], None]:
    """Gives a `replay` to each launch that is `wanted` as it begins. Returns what undoes it."""
    _keepers.append(wanted)
    return lambda: _keepers.remove(wanted)


@contextmanager
def observe(observer: Observer) -> Iterator[None]:
    remove = add_observer(observer)
    try:
        yield
    finally:
        remove()


@contextmanager
def keeping_inputs() -> Iterator[None]:
    undo = keep_inputs()
    try:
        yield
    finally:
        undo()


@contextmanager
def quietly() -> Iterator[None]:
    """Launches from Python leave their output and findings in their records, and no one hears."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


def is_quiet() -> bool:
    return _quiet.get()


def wants_inputs(launch: Launch) -> bool:
    return any(wanted(launch) for wanted in _keepers)


def announce(launch: Launch) -> None:
    for observer in () if is_quiet() else tuple(_observers):
        observer(launch)
