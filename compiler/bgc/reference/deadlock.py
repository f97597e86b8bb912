"""Proves that threads which wait for each other will do so for ever.

The schedule is fixed, so a launch that comes back to the very same state can never leave it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bgc.ir.limits import WARP_SIZE
from bgc.reference.explain import explain_deadlock
from bgc.reference.layout import Block, Thread, Warp
from bgc.reference.reach import reachable
from bgc.reference.requests import KernelSupervisor
from bgc.reference.storage import Storage
from bgc.wasm import Fault


class DeadlockWatch:
    def __init__(self, supervisor: KernelSupervisor, storage: Storage) -> None:
        self._supervisor, self._storage = supervisor, storage
        self._last: tuple[int, bytes, bytes | None] = (0, b"", None)

    def look(self, first_block: int, rounds: int, *_: int) -> None:
        """After so many `rounds` of the resident blocks, in which none has started or ended."""
        machine, job = self._supervisor.machine, self._supervisor.job
        threads, memory = _digest(self._storage.thread_state()), None
        if self._last[:2] == (rounds - 1, threads):
            used = reachable(self._supervisor.loaded, job)
            memory = _digest(machine.view(a.pointer, a.size) for a in used if not a.freed)
            if self._last[2] == memory:
                self._report(first_block)
        self._last = rounds, threads, memory

    def _report(self, first_block: int) -> None:
        supervisor = self._supervisor
        block, spinner = next(self._spinners(first_block))
        at_barrier = supervisor.waiter(block.first_waiter) if block.first_waiter else None
        all_resident = supervisor.grid.next_block == supervisor.grid.block_count
        raise Fault(explain_deadlock(supervisor.waiter(spinner), at_barrier, all_resident))

    def _spinners(self, address: int) -> Iterator[tuple[Block, int]]:
        words = self._supervisor.words
        while address:
            block = Block(address, words)
            for number in range(-(-self._supervisor.job.block_size // WARP_SIZE)):
                warp = Warp(block.warps + number * Warp.SIZE, words)
                if warp.ready:
                    lane = (warp.ready & -warp.ready).bit_length() - 1
                    yield block, warp.threads + lane * Thread.SIZE
            address = block.next


def _digest(parts: Iterable[memoryview]) -> bytes:
    import hashlib

    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.digest()
