"""Finds the last writer of each element in a range, by running the whole grid."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from bgc.diagnostics import Span
from bgc.reference.execution import Execution
from bgc.reference.layout import Mode, Writer
from bgc.reference.storage import Storage
from bgc.reference.writer.unit import CompiledKernel
from bgc.wasm.layout import FIRST_DEVICE_SITE


class LastWrite(NamedTuple):
    thread: int
    span: Span
    writes: int


class Writers:
    mode = Mode.WATCH

    def __init__(self, pointer: int, stride: int, count: int) -> None:
        self._pointer, self._stride, self._count = pointer, stride, count
        self._rows = np.zeros((0, len(Writer.offsets)), np.int64)
        self._spans: list[Span] = []

    def run(self, execution: Execution) -> None:
        execution.run(range(execution.job.block_count), self)
        execution.queued.clear()

    def prepare(self, execution: Execution, kernel: CompiledKernel, storage: Storage) -> None:
        registers = execution.grid
        registers.watched, registers.watched_stride = self._pointer, self._stride
        registers.watched_size = self._stride * self._count
        registers.writers = storage.take(self._count * Writer.SIZE)

    def collect(self, execution: Execution, kernel: CompiledKernel) -> None:
        start = execution.grid.writers
        data = execution.machine.processor.bytes[start : start + self._count * Writer.SIZE]
        self._rows = np.frombuffer(data, np.int64).reshape(self._count, -1).copy()
        self._spans = [site.span for site in kernel.code.sites]

    def last(self, index: int) -> LastWrite | None:
        thread, site, count = self._rows[index].tolist() if len(self._rows) else (0, 0, 0)
        return LastWrite(thread, self._spans[site % FIRST_DEVICE_SITE], count) if count else None
