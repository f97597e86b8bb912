"""Named, bounded caches whose sizes users can set. A size of 0 turns one off."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from bgc.overhead import as_overhead

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

# A cache comes into being when its stage is first imported, which may be after its size is set.
NAMES = ("modules", "cpu-code", "wasm", "kernels", "shaders", "pipelines")
caches: dict[str, Cache[Any, Any]] = {}
_chosen_sizes: dict[str, int] = {}


class BadSetting(ValueError):
    """`BGC_CACHE` cannot be read."""


class Cache(Generic[K, V]):
    """Keeps the `size` values used last."""

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        self.size = _size(name, size)
        self.misses = 0
        self._values: OrderedDict[K, V] = OrderedDict()
        self._lock = threading.RLock()
        caches[name] = self

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: K, build: Callable[[], V], fresh: Callable[[V], bool] | None = None) -> V:
        """The value kept for `key`, or a new one if there is none or `fresh` rejects it."""
        with self._lock:
            if key in self._values and (fresh is None or fresh(self._values[key])):
                self._values.move_to_end(key)
                return self._values[key]
            self.misses += 1
        with as_overhead():
            value = build()
        with self._lock:
            self._values[key] = value
            self._values.move_to_end(key)
            self._trim()
        return value

    def resize(self, size: int) -> None:
        with self._lock:
            self.size = size
            self._trim()

    def _trim(self) -> None:
        while len(self._values) > self.size:
            self._values.popitem(last=False)


def set_cache_size(name: str, size: int) -> None:
    """Sets how many entries a cache keeps; `name` may be "all". 0 turns it off."""
    if not isinstance(size, int) or size < 0:
        raise ValueError(f"a cache's size is a whole number from 0 up, not {size!r}")
    if name not in ("all", *NAMES):
        raise ValueError(f"there is no cache {name!r}; choose from all, {', '.join(NAMES)}")
    for each in NAMES if name == "all" else [name]:
        _chosen_sizes[each] = size
        if each in caches:
            caches[each].resize(size)


def is_off(name: str) -> bool:
    return not _size(name, 1)


def _size(name: str, default: int) -> int:
    return _chosen_sizes.get(name, _size_from_environment(name, default))


def _size_from_environment(name: str, default: int) -> int:
    """`BGC_CACHE` is `SIZE` for every cache, or `NAME=SIZE,...`."""
    size = default
    for setting in filter(None, os.environ.get("BGC_CACHE", "").split(",")):
        which, _, number = setting.strip().rpartition("=")
        if not number.isdecimal() or which not in ("", "all", *NAMES):
            forms = f"SIZE or NAME=SIZE,... with a name from {', '.join(NAMES)}"
            raise BadSetting(f"BGC_CACHE takes {forms}, not {setting!r}")
        if which in ("", "all", name):
            size = int(number)
    return size
