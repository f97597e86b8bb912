"""Finds the reads in straight code that lie close together, so that they can be made as one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bgc import ir
from bgc.analysis.effects import certain_loads
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import RangeFacts
from bgc.ir import walk
from bgc.lowering.census import stores_to_memory
from bgc.lowering.tuning.buffers import Buffers, Line, Spot

Read = tuple[int, Spot]  # With the position of its statement.


class ReadJoiner(ABC):
    def __init__(self, buffers: Buffers, facts: RangeFacts) -> None:
        self.buffers = buffers
        self._facts = facts
        self._written: set[ir.Variable] = set()

    @abstractmethod
    def is_wanted(self, place: ir.Element) -> bool: ...

    @abstractmethod
    def clusters(self, reads: list[Read]) -> Iterable[list[Read]]:
        """Those to be made as one, of the reads along a line that no write comes between."""

    @abstractmethod
    def read(self, first: Spot, spots: list[Spot], out: list[ir.Stmt]) -> list[ir.Expr]:
        """The values, or none. Only `first` is sure to have its index ready at this point."""

    def join(self, body: ir.Body) -> ir.Body:
        written = self.buffers.written_by(*body)
        self._written = {
            each for each in self.buffers.sizes if written & {each, Elsewhere.ANYWHERE}
        }
        return self._body(body)

    def _body(self, body: ir.Body) -> ir.Body:
        reads = [list(self._reads(statement)) for statement in body]
        # What was read from a buffer that is written holds only until the next effect on memory.
        groups: dict[tuple[Line, int], list[Read]] = defaultdict(list)
        effects = 0
        for position, (statement, spots) in enumerate(zip(body, reads, strict=True)):
            for spot in spots:
                groups[spot.line, effects * (spot.line.buffer in self._written)].append(
                    (position, spot)
                )
            effects += any(map(_may_change_memory, walk.statements([statement])))

        before: dict[int, list[ir.Stmt]] = defaultdict(list)
        values: dict[int, dict[ir.Place, ir.Expr]] = defaultdict(dict)
        for group in groups.values():
            for cluster in self.clusters(group):
                position, first = min(cluster, key=lambda read: read[0])
                spots = [spot for _, spot in cluster]
                found = self.read(first, spots, before[position])
                for (at, spot), value in zip(cluster, found, strict=False):
                    values[at][spot.place] = value
        return tuple(
            each
            for position, statement in enumerate(body)
            for each in (*before[position], self._statement(statement, values[position]))
        )

    def _reads(self, statement: ir.Stmt) -> Iterator[Spot]:
        operands = () if isinstance(statement, ir.Loop) else walk.operands(statement)
        for load in (each for operand in operands for each in certain_loads(operand)):
            place = load.place
            if isinstance(place, ir.Element) and not load.volatile and self.is_wanted(place):
                yield from filter(None, [self.buffers.spot(place, self._facts)])

    def _statement(self, statement: ir.Stmt, values: dict[ir.Place, ir.Expr]) -> ir.Stmt:
        def replace(node: Any) -> Any:
            if isinstance(node, ir.Load) and node.place in values:
                return values[node.place]
            return walk.map_operands(node, replace)

        return walk.map_bodies(walk.map_operands(statement, replace), self._body)


def _may_change_memory(statement: ir.Stmt) -> bool:
    return stores_to_memory(statement) or isinstance(statement, ir.Perform)
