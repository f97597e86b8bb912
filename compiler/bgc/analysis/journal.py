"""A map whose changes can be undone, so that following a branch costs only what it changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Journal(Generic[K, V]):
    def __init__(self) -> None:
        self.current: dict[K, V] = {}
        self._replaced: list[tuple[K, V | None]] = []

    def set(self, key: K, value: V) -> None:
        self._replaced.append((key, self.current.get(key)))
        self.current[key] = value

    def update(self, changes: Mapping[K, V]) -> None:
        for key, value in changes.items():
            self.set(key, value)

    def mark(self) -> int:
        return len(self._replaced)

    def undo(self, mark: int) -> dict[K, V]:
        """Goes back to a mark, and gives the last value of each key that was set since."""
        changes: dict[K, V] = {}
        while len(self._replaced) > mark:
            key, old = self._replaced.pop()
            changes.setdefault(key, self.current[key])
            if old is None:
                del self.current[key]
            else:
                self.current[key] = old
        return changes
