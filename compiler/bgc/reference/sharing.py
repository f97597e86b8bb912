"""Runs the blocks of a launch on several cores.

The launch's own core takes stretches of blocks from the front. Each helper takes them from the
back, and runs them on a copy of the memory. What it changed is then added to the original. If any
helper has something to report, the copies are dropped and the launch's own core runs their blocks.
"""

from __future__ import annotations

import ctypes
import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress

from bgc.ir.pointers import split_pointer
from bgc.reference.execution import Budget, Execution
from bgc.reference.outcome import Outcome
from bgc.reference.reach import reachable
from bgc.reference.routines.changes import add_multiple
from bgc.reference.snapshot import holds_device_data, placed_globals
from bgc.wasm import Fault, Machine
from bgc.wasm.layout import align_up
from bgc.wasm.worker import Interrupted

_STRETCH_SECONDS = 0.001  # Less does not repay starting a pass.
_PIECE = 1 << 19  # Bytes that are merged at once.
_WAKING_SECONDS = 0.05  # On some systems a wait with no timeout hears no interrupt.


class Crew:
    def __init__(self, execution: Execution) -> None:
        self.execution = execution
        self.left = range(0)  # The blocks that no core has taken.
        self._helpers: list[_Helper] = []
        self._least = 1
        self._lock = threading.Lock()

    def grow(self, cores: int, block_seconds: float, written: Mapping[int, int]) -> None:
        """`written` is as `proof.separate_blocks` gives it, for the allocations within reach."""
        self._least = math.ceil(_STRETCH_SECONDS / block_seconds)
        with suppress(MemoryError):
            while 1 + len(self._helpers) < cores:
                self._helpers.append(_Helper(self, written))
                self._helpers[-1].thread.start()

    def resume_at(self, first: int) -> None:
        """The launch's own core has run all before it. If a helper took any, its work is void."""
        with self._lock:
            is_void = first > self.left.stop
            self.left = range(first, max(first, self.left.stop))
        if is_void or not self._helpers:
            self._go_on_alone()

    def take(self, from_front: bool) -> range:
        """Stretches grow shorter, so that the cores end together whatever their speeds."""
        with self._lock:
            left, shares = self.left, 2 + 2 * len(self._helpers) if self._helpers else 1
            count = min(max(len(left) // shares, self._least), len(left))
            cut = left.start + count if from_front else left.stop - count
            front, back = range(left.start, cut), range(cut, left.stop)
            self.left = back if from_front else front
            return front if from_front else back

    def finish(self) -> None:
        while stretch := self.take(from_front=True):
            self.execution.run(stretch)
        steps = [helper.wait() for helper in self._helpers]
        if None in steps:
            self._go_on_alone()
            self.execution.run(self.left)
        for helper, taken in zip(self._helpers, steps, strict=False):
            self.execution.machine.processor.call(helper.merge)
            self.execution.state.steps += taken or 0

    def close(self) -> None:
        while self._helpers:
            self._helpers.pop().close()

    def _go_on_alone(self) -> None:
        self.close()
        self.left = range(self.left.start, self.execution.job.block_count)


class _Helper:
    def __init__(self, crew: Crew, written: Mapping[int, int]) -> None:
        self._crew, self._main, self._written = crew, crew.execution, written
        loaded = self._main.loaded
        self._literals = loaded.literals()  # A thread may store the address of one.
        literals = filter(None, map(loaded.machine.allocation, self._literals.values()))
        self._used = list(dict.fromkeys([*reachable(loaded, self._main.job), *literals]))
        self._steps: int | None = None
        self._changed: list[tuple[int, int, int]] = []  # Allocations, offsets and sizes.
        self._machine = Machine()
        self._machine.skip_numbers_of(loaded.machine)
        self._ended = threading.Event()
        self.thread = threading.Thread(target=self._attempt, name="bgc-core")

    def close(self) -> None:
        self._machine.close()  # Which stops it, if it is still running.
        if self.thread.is_alive():
            self.thread.join()

    def wait(self) -> int | None:
        """Gives its steps, or None if it has something to report."""
        # Not a join: after an interrupt in one, Python takes the thread to have stopped.
        while not self._ended.is_set():
            self._ended.wait(_WAKING_SECONDS)
            if self._main.state.interrupted:  # No signal comes, if this is the machine's thread.
                raise Interrupted
        return self._steps

    def merge(self) -> None:
        main = self._main.machine
        room = main.pages.take(_PIECE)
        try:
            for number, start, size in self._changed:
                ours, theirs = main.entry(number).base, _address(self._machine, number)
                ctypes.memmove(main.processor.origin + room, theirs + start, size)
                _add(self._main, ours + start, room, 1, size, self._written[number])
        finally:
            main.pages.release(room)

    def _attempt(self) -> None:
        try:
            with suppress(Fault, Interrupted, MemoryError):
                self._steps = self._machine.processor.call(self._run)
        finally:
            self._ended.set()

    def _run(self) -> int | None:
        """It copies while other blocks run, since none of their stores matters to its own."""
        machine, outcome = self._machine, Outcome(checked=False)
        for each in self._used:
            machine.adopt(each)
            if holds_device_data(each):
                number = split_pointer(each.pointer)[0]
                source = _address(self._main.machine, number)
                ctypes.memmove(_address(machine, number), source, each.size)
        before = {number: self._set_aside(number) for number in self._written}
        module = self._main.loaded.module
        loaded = machine.load(module, placed_globals(module, self._used) | self._literals)
        own = Execution(loaded, self._main.job, Budget(), outcome, 0)
        with own.started():
            while stretch := self._crew.take(from_front=False):
                own.run(stretch)
                if outcome.findings or len(machine.findings):
                    return None
            for number, start in before.items() if own.steps else ():
                self._changed += self._subtract(own, number, start)
        own.close()
        return outcome.steps

    def _subtract(self, own: Execution, number: int, before: int) -> Iterator[tuple[int, int, int]]:
        """Leaves in an allocation only what has been added to it. Gives the pieces with any."""
        entry, width = self._machine.entry(number), self._written[number]
        for start in range(0, entry.device_limit, _PIECE):
            size = align_up(min(entry.device_limit - start, _PIECE), 8)
            if _add(own, entry.base + start, before + start, -1, size, width):
                yield number, start, size

    def _set_aside(self, number: int) -> int:
        machine, size = self._machine, self._machine.entry(number).device_limit
        copy = machine.pages.take_dense(size)
        ctypes.memmove(machine.processor.origin + copy, _address(machine, number), size)
        return copy


def _address(machine: Machine, number: int) -> int:
    """Of an allocation, in this process."""
    return machine.processor.origin + machine.entry(number).base


def _add(execution: Execution, *arguments: int) -> bool:
    return bool(execution.execute(execution.loaded.instances.routine(add_multiple), *arguments))
