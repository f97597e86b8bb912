"""Device memory, whose home is the CPU's machine and whose copies on the GPU are made lazily."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from bgc.diagnostics import NOWHERE, KernelError, Span
from bgc.diagnostics.codes import runtime as codes
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.overhead import as_overhead
from bgc.plan.pages import padded, paired_pieces, pieces
from bgc.runtime.rows import Rows
from bgc.wasm import Kind, Machine

if TYPE_CHECKING:
    from bgc.gpu.session import Gpu, Handle, Read


BYTES_WITH_A_WAIT = 1 << 15  # Fetched unasked. A wait counts as the time of the launches before it.
_TINY_BYTES = 64
_PROMPTLY_RELEASED_BYTES = 1 << 20  # Word of a smaller buffer waits for the next message.


@dataclass
class _Mirror:
    """An allocation's copy on a GPU."""

    gpu: Gpu
    pages: list[Handle]
    size: int
    name: str
    host_visible: bool  # Unless the CPU's copy is the newest, it is away from host code.
    newest: Literal["cpu", "gpu", "both"]


class Memory:
    """Allocations go by their numbers.

    `sizes` is replaced, never changed, when one comes or goes. `epoch` counts the GPU copies that
    have been dropped, so that whoever has bound one knows to look again.
    """

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.epoch = 0
        self.traffic = 0  # The bytes that the host has read and written.
        self._sizes: dict[int, int] = {}
        self._snapshot: dict[int, int] | None = None
        self._mirrors: dict[int, _Mirror] = {}
        self._gpus: set[Gpu] = set()
        self._blank: set[int] = set()  # Still all zeros, as a new GPU buffer is.

    @property
    def sizes(self) -> dict[int, int]:
        if self._snapshot is None:
            self._snapshot = dict(self._sizes)
        return self._snapshot

    @property
    def is_only_on_cpu(self) -> bool:
        """Whether a launch on the reference can leave nothing here out of date."""
        return not (self._mirrors or self._blank)

    def size(self, number: int) -> int | None:
        return self._sizes.get(number)

    def allocate(self, size: int, kind: Kind, name: str = "", span: Span = NOWHERE) -> int:
        """Raises MemoryError."""
        pointer = self.machine.allocate(size, kind, name, span, initialized=False)
        number, _ = split_pointer(pointer)
        self._sizes[number], self._snapshot = size, None
        if not kind.on_host:
            self._blank.add(number)
        return pointer

    def forget(self, numbers: Iterable[int]) -> None:
        gpus = set()
        for number in numbers:
            self._sizes.pop(number, None)
            self._blank.discard(number)
            if number in self._mirrors:
                self.epoch += 1
                mirror = self._mirrors.pop(number)
                if mirror.size >= _PROMPTLY_RELEASED_BYTES:
                    gpus.add(mirror.gpu)
                del mirror  # Its buffers are released when the last reference goes.
        self._snapshot = None
        for gpu in gpus:
            gpu.link.flush()

    def mirrored(self) -> list[int]:
        return list(self._mirrors)

    def newly_lost(self) -> list[int]:
        """The allocations whose only copies were on a GPU that has died since the last call."""
        dead = [gpu for gpu in self._gpus if not gpu.link.alive]
        self._gpus.difference_update(dead)
        return [number for number in self._mirrors if self._is_lost(number)] if dead else []

    def covered(self, pointer: int, size: int) -> list[int]:
        """The allocation of this range, if fetching the rest costs less than a round trip."""
        number, _ = split_pointer(pointer)
        return [number] if self.bytes_only_on_gpu([number]) - size <= BYTES_WITH_A_WAIT else []

    def tiny(self, numbers: Iterable[int]) -> list[int]:
        """Those that are likely to hold a flag, a count or a sum, which the host reads next."""
        return [number for number in numbers if self.bytes_only_on_gpu([number]) <= _TINY_BYTES]

    def read(self, pointer: int, size: int) -> memoryview:
        """A view that holds until the next launch or write."""
        self.traffic += size
        return self.peek(pointer, size)

    def peek(self, pointer: int, size: int) -> memoryview:
        """As `read`, for what the host itself has not asked for."""
        self._pull(*split_pointer(pointer), size)
        return self.machine.view(pointer, size)

    def write(self, pointer: int, data: bytes | memoryview) -> None:
        self.traffic += len(data)
        with self._changing(pointer, len(data)):
            self.machine.write(pointer, data)

    def fill(self, pointer: int, byte: int, size: int) -> None:
        number, offset = split_pointer(pointer)
        mirror = self._only_on_gpu(number)
        if byte == 0 and mirror and (offset | size) % 4 == 0:
            for piece in pieces(offset, size, mirror.gpu.target.page_size):
                mirror.gpu.clear(mirror.pages[piece.page], piece.offset, piece.size)
        elif byte or number not in self._blank:
            with self._changing(pointer, size):
                self.machine.fill(pointer, byte, size)
        self.machine.mark_written(pointer, size)

    def copy(self, destination: int, source: int, size: int) -> None:
        if not self._copy_on_gpu(destination, source, size):
            self.traffic += size
            self._pull(*split_pointer(source), size)
            with self._changing(destination, size):
                self.machine.copy(destination, source, size)

    def copy_rows(self, to: Rows, source: Rows) -> None:
        self._pull(*split_pointer(source.pointer), source.extent)
        data = self.machine.view(source.pointer, source.extent)
        self._assign_rows(to, data, self._marks(source), source.pitch)

    def write_rows(self, rows: Rows, row: bytes) -> None:
        self._assign_rows(rows, row * rows.height, b"", rows.width)

    def to_gpu(self, gpu: Gpu, numbers: Iterable[int]) -> None:
        """Brings these allocations up to date on `gpu`."""
        for number in numbers:
            mirror = self._mirrors.get(number)
            if mirror is None or mirror.gpu is not gpu:
                mirror = self._mirror(gpu, number)
            if mirror.newest == "cpu":
                with as_overhead():  # In CUDA, the copy that set it was over before the launch.
                    self._push(number, mirror, 0, mirror.size)
                mirror.newest = "both"
                if mirror.host_visible:
                    self.machine.send_away(number)

    def page(self, number: int, offset: int) -> Handle:
        mirror = self._mirrors[number]
        return mirror.pages[offset // mirror.gpu.target.page_size]

    def wrote_on_gpu(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._mirrors[number].newest = "gpu"
            self._blank.discard(number)

    def bytes_only_on_gpu(self, numbers: Iterable[int]) -> int:
        return sum(mirror.size for mirror in map(self._only_on_gpu, numbers) if mirror)

    def bytes_out_of_hosts_reach(self, numbers: Iterable[int]) -> int:
        """As `bytes_only_on_gpu`, less managed and pinned memory."""
        mirrors = filter(None, map(self._only_on_gpu, numbers))
        return sum(mirror.size for mirror in mirrors if not mirror.host_visible)

    def await_writes(self, number: int) -> None:
        if mirror := self._only_on_gpu(number):
            self._require(number)
            mirror.gpu.wait()

    def to_cpu(self, numbers: Iterable[int]) -> None:
        by_gpu: dict[Gpu, list[int]] = {}
        for number in numbers:
            if mirror := self._only_on_gpu(number):
                self._require(number)
                by_gpu.setdefault(mirror.gpu, []).append(number)
        for gpu, some in by_gpu.items():
            self.fetch(gpu, some)

    def fetch(self, gpu: Gpu, numbers: Iterable[int], more: Iterable[Read] = ()) -> None:
        """Reads those of these allocations that are only on `gpu`, along with `more`."""
        mirrors = {n: m for n in numbers if (m := self._only_on_gpu(n)) and m.gpu is gpu}
        reads = [read for n, m in mirrors.items() for read in self._reads(n, m, 0, m.size)]
        gpu.read([*more, *reads])
        for mirror in mirrors.values():
            mirror.newest = "both"

    def hand_to_cpu(self, numbers: Iterable[int]) -> None:
        """For the reference or host code, which may change any of these unseen."""
        for number in numbers:
            self._blank.discard(number)
            if number in self._mirrors:
                self.to_cpu([number])
                self._mirrors[number].newest = "cpu"

    def _is_lost(self, number: int) -> bool:
        mirror = self._only_on_gpu(number)
        return mirror is not None and not mirror.gpu.link.alive

    def _require(self, number: int) -> None:
        """Raises KernelError if the allocation's only copy went with a GPU."""
        if self._is_lost(number):
            raise lost(self._mirrors[number].name, "assign all of it again")

    def _only_on_gpu(self, number: int) -> _Mirror | None:
        mirror = self._mirrors.get(number)
        return mirror if mirror and mirror.newest == "gpu" else None

    def _mirror(self, gpu: Gpu, number: int) -> _Mirror:
        self.to_cpu([number])
        blank = number in self._blank
        if self._mirrors.pop(number, None):
            self.epoch += 1
        self._gpus.add(gpu)
        allocation = self.machine.allocation(make_pointer(number))
        assert allocation is not None
        parts = pieces(0, padded(allocation.size), gpu.target.page_size)
        mirror = self._mirrors[number] = _Mirror(
            gpu,
            [gpu.create_buffer(piece.size) for piece in parts],
            allocation.size,
            allocation.name,
            allocation.kind in (Kind.MANAGED, Kind.PINNED),
            "both" if blank else "cpu",
        )
        return mirror

    def _pull(self, number: int, offset: int, size: int) -> None:
        """Brings the words around a range up to date on the CPU."""
        mirror = self._only_on_gpu(number)
        if mirror is None or size == 0:
            return
        self._require(number)
        reads = self._reads(number, mirror, offset, size)
        mirror.gpu.read(reads)
        if sum(len(read.into) for read in reads) == mirror.size:
            mirror.newest = "both"

    def _reads(self, number: int, mirror: _Mirror, offset: int, size: int) -> list[Read]:
        from bgc.gpu.session import Read

        start, view = self._words(number, mirror, offset, size)
        return [
            Read(view[piece.done : piece.done + piece.size], mirror.pages[piece.page], piece.offset)
            for piece in pieces(start, len(view), mirror.gpu.target.page_size)
        ]

    def _push(self, number: int, mirror: _Mirror, offset: int, size: int) -> None:
        start, view = self._words(number, mirror, offset, size)
        for piece in pieces(start, len(view), mirror.gpu.target.page_size):
            part = view[piece.done : piece.done + piece.size]
            mirror.gpu.write(mirror.pages[piece.page], piece.offset, part)

    def _words(
        self, number: int, mirror: _Mirror, offset: int, size: int
    ) -> tuple[int, memoryview]:
        """A range widened to whole words, since the GPU moves nothing smaller."""
        start, end = offset - offset % 4, min(offset + size + -(offset + size) % 4, mirror.size)
        return start, self.machine.view(make_pointer(number, start), end - start)

    @contextmanager
    def _changing(self, pointer: int, size: int) -> Iterator[None]:
        """Around a write to the CPU's copy."""
        number, offset = split_pointer(pointer)
        self._blank.discard(number)
        mirror = self._mirrors.get(number)
        if mirror and (
            size == mirror.size or (mirror.newest == "both" and not mirror.gpu.link.alive)
        ):
            mirror.newest = "cpu"
        if mirror is None or mirror.newest == "cpu" or size == 0:
            yield
            return
        self._require(number)
        for edge in (offset, offset + size):
            if edge % 4 and edge < mirror.size:
                self._pull(number, edge, 1)
        yield
        self._push(number, mirror, offset, size)

    def _assign_rows(
        self, rows: Rows, data: memoryview | bytes, marks: memoryview | bytes, pitch: int
    ) -> None:
        """`marks` says which bytes of `data` are set, and is empty if all are."""
        size = rows.width * rows.height
        self.traffic += size
        self._pull(*split_pointer(rows.pointer), rows.extent)  # The gaps go back to the GPU too.
        with self._changing(rows.pointer, rows.extent):
            rows.assign(self.machine.view(rows.pointer, rows.extent), data, pitch)
        if own := self._marks(rows):
            rows.assign(own, marks or b"\1" * size, pitch if marks else rows.width)

    def _marks(self, rows: Rows) -> memoryview:
        _, offset = split_pointer(rows.pointer)
        return self.machine.set_map(rows.pointer)[offset : offset + rows.extent]

    def _copy_on_gpu(self, destination: int, source: int, size: int) -> bool:
        """Whether it could be done there, and was."""
        (to, to_offset), (number, offset) = split_pointer(destination), split_pointer(source)
        mirror, allocation = self._only_on_gpu(number), self.machine.allocation(destination)
        if mirror is None or allocation is None or allocation.kind.on_host:
            return False
        if to == number or (to_offset | offset | size) % 4:
            return False
        self._require(number)
        self.to_gpu(mirror.gpu, [to])
        pages = self._mirrors[to].pages
        for here, there in paired_pieces(to_offset, offset, size, mirror.gpu.target.page_size):
            mirror.gpu.copy(
                pages[here.page], here.offset, mirror.pages[there.page], there.offset, here.size
            )
        self.wrote_on_gpu([to])
        self.machine.mark_written(destination, size)
        return True


def save(views: Iterable[memoryview]) -> Callable[[], None]:
    """Returns what puts their present bytes back."""
    saved = [(view, bytes(view)) for view in views]

    def restore() -> None:
        for view, data in saved:
            view[:] = data

    return restore


def lost(name: str, hint: str) -> KernelError:
    message = f"the contents of {f'`{name}`' if name else 'this array'} were lost with the GPU"
    return KernelError(codes.GPU_LOST.error(NOWHERE, message, hint))
