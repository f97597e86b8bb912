"""Who wrote an element, and from which inputs: a walk back through a block's log."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir import Dim3, walk
from bgc.ir.limits import WARP_SIZE
from bgc.reference.job import coordinates
from bgc.reference.layout import Logged
from bgc.reference.replay.buffers import locate
from bgc.reference.replay.log import Event, Log, plain

MAX_INPUTS = 4096
_MAX_VISITS = 100_000
_SHOWN_INPUTS = 6


class Input(NamedTuple):
    """An element of global memory, as `thread` of the same block read it."""

    array: str
    index: int  # type: ignore[assignment]
    value: object
    line: int
    thread: Dim3

    def __str__(self) -> str:
        return f"{self.array}[{self.index}] = {_brief(self.value)}"


@dataclass(frozen=True)
class Origin:
    """The last of the `writes` to an element. Unless `complete`, some inputs are missing."""

    block: Dim3
    thread: Dim3
    who: str
    span: Span
    value: object
    writes: int
    inputs: list[Input]
    complete: bool

    @property
    def line(self) -> int:
        return self.span.line

    def __str__(self) -> str:
        text = f"{self.who} wrote {_brief(self.value)} at line {self.line}"
        if self.writes > 1:
            text += f" (the last of {self.writes:,} writes)"
        if self.inputs:
            text += f", from {', '.join(map(str, self.inputs[:_SHOWN_INPUTS]))}"
        rest = len(self.inputs) - _SHOWN_INPUTS
        return f"{text} and {'' if self.complete else 'over '}{rest:,} more" if rest > 0 else text


def _brief(value: object) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)


class _History:
    """One thread's events, by their places in the log."""

    def __init__(self, log: Log, thread: int) -> None:
        events = log.events
        places = np.flatnonzero(events["thread"] == thread)
        kinds = events["kind"][places]
        self.statements: list[int] = places[kinds == Logged.STATEMENT].tolist()
        self.reads: list[int] = places[kinds == Logged.READ].tolist()
        self.sets: dict[object, list[int]] = defaultdict(list)
        sets = places[kinds == Logged.SET]
        for place, site in zip(sets.tolist(), events["site"][sets].tolist(), strict=True):
            self.sets[log.site(site).subject].append(place)


def _last_before(places: list[int], place: int) -> int | None:
    index = bisect_left(places, place)
    return places[index - 1] if index else None


class Flow:
    """Follows values, not the branches and indices that chose them, except for loaded indices."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._histories: dict[int, _History] = {}

    def _history(self, thread: int) -> _History:
        if thread not in self._histories:
            self._histories[thread] = _History(self._log, thread)
        return self._histories[thread]

    @cached_property
    def _writes(self) -> dict[int, list[int]]:
        """By the 8-byte words that they touch."""
        events = self._log.events
        places = np.flatnonzero(events["kind"] == Logged.WRITE)
        found = defaultdict(list)
        columns = (
            places.tolist(),
            events["pointer"][places].tolist(),
            events["size"][places].tolist(),
        )
        for place, pointer, size in zip(*columns, strict=True):
            for word in range(pointer // 8, (pointer + size + 7) // 8):
                found[word].append(place)
        return found

    def last_writes(self, pointer: int, size: int, before: int) -> list[int]:
        """Those that gave a range its bytes, the latest first."""
        unexplained, found = set(range(pointer, pointer + size)), set()
        for word in range(pointer // 8, (pointer + size + 7) // 8):
            places = self._writes.get(word, [])
            for index in reversed(range(bisect_left(places, before))):
                if unexplained.isdisjoint(range(8 * word, 8 * word + 8)):
                    break
                write = self._log.event(places[index])
                written = range(write.pointer, write.pointer + write.size)
                if not unexplained.isdisjoint(written):
                    found.add(places[index])
                    unexplained.difference_update(written)
        return sorted(found, reverse=True)

    def count_writes(self, pointer: int, before: int) -> int:
        writes = map(
            self._log.event, (at for at in self._writes.get(pointer // 8, ()) if at < before)
        )
        return sum(0 <= pointer - write.pointer < write.size for write in writes)

    def inputs(self, writes: list[int]) -> tuple[list[Input], bool]:
        """In the order in which they were used, and whether that is all of them."""
        pending, seen = [(place, 0) for place in writes], set(writes)
        found: dict[tuple[str, int], tuple[int, Input]] = {}
        while pending and len(found) < MAX_INPUTS and len(seen) < _MAX_VISITS:
            place, used = pending.pop()
            event = self._log.event(place)
            if event.kind != Logged.READ:
                sources = list(self._sources(place, event))
            else:
                sources, used = self.last_writes(event.pointer, event.size, place), used or place
                for each in () if sources else self._read(event):
                    found[each.array, each.index] = used, each
            pending += ((source, used) for source in sources if source not in seen)
            seen.update(sources)
        ordered = sorted(found.values(), key=lambda pair: pair[0])
        return [each for _, each in ordered[:MAX_INPUTS]], self._log.complete and not pending

    def _read(self, event: Event) -> Iterator[Input]:
        log = self._log
        if not (located := locate(log.buffers, event.pointer)):
            return
        buffer, first = located
        span, subject = log.site(event.site)
        data, width = event.value.to_bytes(8, "little")[: event.size], buffer.dtype.itemsize
        if event.size % width == 0:
            values = [plain(value) for value in np.frombuffer(data, buffer.dtype)]
        else:  # A part of an element.
            type_ = subject.type if isinstance(subject, ir.Place) else None
            values = [log.decode(type_, data) if type_ and not ir.is_aggregate(type_) else None]
        thread = coordinates(event.thread, log.job.block)
        for index, value in enumerate(values, first):
            yield Input(buffer.name, index, value, span.line, thread)

    def _sources(self, place: int, event: Event) -> Iterator[int]:
        """The sets and reads that a set or write took its value from."""
        log, history = self._log, self._history(event.thread)
        if (start := _last_before(history.statements, place)) is None:
            return
        statement = log.site(log.event(start).site).subject
        assert isinstance(statement, ir.Stmt)
        if isinstance(statement, ir.Perform) and statement.builtin.name == "shuffle":
            yield from self._shuffled(event, statement)
            return
        operands = _operands(statement, log.site(event.site).subject)
        yield from self._set_locals(history, operands, start)
        nodes = set(walk.descendants(*operands))
        reads = history.reads[bisect_left(history.reads, start) : bisect_left(history.reads, place)]
        for read in reads:
            subject = log.site(log.event(read).site).subject
            if subject in nodes or isinstance(statement, ir.Perform):
                yield read

    def _set_locals(
        self, history: _History, operands: Iterable[ir.Node], before: int
    ) -> Iterator[int]:
        for node in walk.descendants(*operands):
            sets = history.sets.get(node.variable, []) if isinstance(node, ir.Var) else []
            if (place := _last_before(sets, before)) is not None:
                yield place

    def _shuffled(self, event: Event, shuffle: ir.Perform) -> Iterator[int]:
        """The source lane made its call in an earlier turn than this lane had its answer."""
        history = self._history(event.thread - event.thread % WARP_SIZE + event.pointer % WARP_SIZE)
        turns = self._log.events["turn"]
        if index := bisect_left(
            history.statements, event.turn, key=lambda place: int(turns[place])
        ):
            start = history.statements[index - 1]
            yield from self._set_locals(history, shuffle.arguments[1:2], start)
            for read in history.reads[bisect_left(history.reads, start) :]:
                if turns[read] != turns[start]:
                    break
                yield read


def _operands(statement: ir.Stmt, target: object) -> list[ir.Expr | ir.Place]:
    """Those that the value of `target` is made from."""
    if isinstance(statement, ir.Store):
        return [statement.value]
    if isinstance(statement, ir.Call) and target in statement.function.parameters:
        return [statement.arguments[statement.function.parameters.index(target)]]
    return walk.operands(statement)
