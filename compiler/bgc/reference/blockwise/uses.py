"""Which arrays code may read or write, and whether two such uses may meet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.reference.writes import WRITING_EFFECTS, Pointers, Targets


class _Argument(NamedTuple):
    parameter: ir.Variable


class Use(NamedTuple):
    memory: object  # None may be any.
    writes: bool

    def conflicts(self, other: Use) -> bool:
        pair = self.memory, other.memory
        in_global = ir.Space.DEVICE in pair and any(isinstance(each, _Argument) for each in pair)
        return (self.writes or other.writes) and (None in pair or pair[0] == pair[1] or in_global)


class Uses:
    """Arguments may point into globals, and unless they are `apart`, into each other's arrays."""

    def __init__(self, kernel: ir.Function, apart: bool) -> None:
        self._pointers, self._apart = Pointers(kernel), apart

    def of(self, nodes: Iterable[ir.Node]) -> Iterator[Use]:
        for node in nodes:
            for target in self._targets(node):
                yield Use(self._memory(target), not isinstance(node, ir.Load))

    def _targets(self, node: ir.Node) -> Targets:
        if isinstance(node, ir.Load | ir.Store):
            return self._pointers.holding(node.place)
        if has_effect(node, ir.Effect.ATOMIC):
            return self._pointers.targets(node.arguments[0])
        return (
            {None} if isinstance(node, ir.Launch) or has_effect(node, *WRITING_EFFECTS) else set()
        )

    def _memory(self, target: ir.Variable | None) -> object:
        if target is None or target.space is ir.Space.SHARED:
            return target
        if target.space is ir.Space.LOCAL and self._apart:
            return _Argument(target)
        return target.space if target.space is ir.Space.DYNAMIC_SHARED else ir.Space.DEVICE
