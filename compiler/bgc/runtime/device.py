"""The GPU as one program sees it, on whichever backend."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from bgc import ir, reference
from bgc.diagnostics import NOWHERE, Diagnostic, KernelError, Span
from bgc.ir.pointers import split_pointer
from bgc.overhead import as_overhead
from bgc.plan.call import Call
from bgc.plan.geometry import Geometry, validate_geometry
from bgc.runtime import backends
from bgc.runtime.image import Image
from bgc.runtime.launch import Launch
from bgc.runtime.launcher import Launcher, same_problem
from bgc.runtime.observers import announce
from bgc.runtime.options import Options
from bgc.runtime.rows import Rows
from bgc.wasm import Kind, LaunchRequest, Loaded, Machine

if TYPE_CHECKING:
    from bgc.runtime.job import Job

_KEPT_GRAPHS = 32


class Device:
    """Device memory may be newest on the GPU, so it must be reached through this class.

    So may managed and pinned memory, until host code recalls it. Launches are queued: any method
    that waits raises KernelError for an earlier one that was stopped. Ranges must be valid.
    """

    def __init__(
        self,
        machine: Machine,
        options: Options,
        on_output: Callable[[bytes], object],
        on_finding: Callable[[Diagnostic], object],
        may_be_timed: bool,
    ) -> None:
        if options.backend == "auto":
            backends.start_early(options)
        else:
            backends.choose_gpu(options)
        self.options = options
        self.launches: list[Launch] = []
        self._findings: list[Diagnostic] = []
        machine.findings.shows_repeats = False
        self.geometry = lru_cache(maxsize=64)(validate_geometry)  # Loops repeat their launches.
        self._on_finding = on_finding
        self._launcher = Launcher(machine, on_output, self._found, may_be_timed)
        self._memory = self._launcher.memory
        self._launched: set[ir.Function] = set()
        self._images: dict[Loaded, Image] = {}
        self._graphs: dict[tuple[LaunchRequest, ...], Job | None] = {}

    @property
    def has_used_gpu(self) -> bool:
        return self._launcher.has_runner

    def repeats_on_cpu(self, request: LaunchRequest) -> bool:
        """Whether the reference has run this kernel before, and is sure to run it now."""
        has_run = request.kernel in self._launched and not self.has_used_gpu
        return has_run and self._launcher.offload.is_sure_to_stay(request, self.options)

    def expect(self, loaded: Loaded, kernels: Sequence[ir.Function]) -> None:
        """Starts to compile what their first launches would wait for."""
        options = self.options
        if options.check is not False and not options.profile:
            reference.compile_checked_early(loaded.module, kernels)

    def allocate(self, size: int, kind: Kind, name: str = "", span: Span = NOWHERE) -> int:
        """Null when there is no room."""
        try:
            return self._memory.allocate(size, kind, name, span)
        except MemoryError:
            return 0

    def free(self, pointer: int, span: Span = NOWHERE) -> None:
        self._graphs = dict.fromkeys(self._graphs)  # Their jobs hold the GPU's copies.
        self._launcher.free(pointer, span)

    def copy_rows(self, to: Rows, source: Rows) -> None:
        if to.are_close and source.are_close:
            with self._reporting():
                self._await_copy(to.pointer, source.pointer, source.extent)
                self._memory.copy_rows(to, source)
        else:
            for destination, start in zip(to.starts(), source.starts(), strict=True):
                self._copy(destination, start, to.width)

    def fill(self, pointer: int, byte: int, size: int) -> None:
        with self._reporting():
            self._memory.fill(pointer, byte & 0xFF, size)

    def fill_rows(self, rows: Rows, byte: int) -> None:
        if rows.are_close:
            self.write_rows(rows, bytes([byte & 0xFF]))
        else:
            for start in rows.starts():
                self.fill(start, byte, rows.width)

    def write_rows(self, rows: Rows, element: bytes) -> None:
        """Each is filled with copies of `element`."""
        row = element * (rows.width // len(element))
        with self._reporting():
            if rows.are_close:
                self._memory.write_rows(rows, row)
            else:
                for start in rows.starts():
                    self._memory.write(start, row)

    def peek(self, pointer: int, size: int) -> memoryview:
        """For a check, so the transfer is overhead."""
        with self._fetching(split_pointer(pointer)[0]):
            return self._memory.peek(pointer, size)

    def recall(self, number: int) -> None:
        """For host code. CUDA would move only the pages that it touches, so this is overhead."""
        with self._fetching(number):
            self._memory.hand_to_cpu([number])

    def write(self, pointer: int, data: bytes) -> None:
        with self._reporting():
            self._memory.write(pointer, data)

    def launch(
        self,
        loaded: Loaded,
        kernel: ir.Function,
        grid: Sequence[int],
        block: Sequence[int],
        shared_bytes: int,
        arguments: Sequence[bytes],
        span: Span = NOWHERE,
    ) -> Launch:
        """A launch that CUDA would refuse raises KernelError, and leaves no record."""
        geometry = self.geometry(kernel, tuple(grid), tuple(block), shared_bytes, span)
        image = self._image(loaded)
        call = image.call(kernel, geometry, arguments, self._memory.sizes, span)
        with self._reporting():
            job = self._launcher.job_for(call, self.options)
            launch = Launch.begin(call, self.options, job)
        self.launches.append(launch)
        self._launched.add(kernel)
        self._launcher.launch(image, launch, job)
        return launch

    def replay(self, loaded: Loaded, requests: Sequence[LaunchRequest]) -> bool:
        """Queues valid launches as one graph plan, or says that they must be made one by one.

        That is so on the reference, where each is checked, and by default the first time.
        """
        key, options = tuple(requests), self.options
        first_time = key not in self._graphs
        if first_time and len(self._graphs) >= _KEPT_GRAPHS:
            del self._graphs[next(iter(self._graphs))]
        job = self._graphs.setdefault(key, None)
        if options.check or options.profile or (first_time and options.check is None):
            return False
        with self._reporting():
            gpu, image = backends.choose_gpu(options), self._image(loaded)
            if gpu is None:
                return False
            calls = [self._call(image, request) for request in requests]
            if job is None or job.gpu is not gpu or job.launch.call.sizes is not calls[0].sizes:
                job = self._graphs[key] = self._launcher.graph_job(gpu, calls, options)
            if job is None:
                return False
            self._launcher.runner.run(job, None)
        for call in calls:
            self.launches.append(Launch(call, options, job.work.plan))
            announce(self.launches[-1])
        return True

    def synchronize(self) -> None:
        with self._reporting():
            self._launcher.synchronize(self._memory.tiny(self._launcher.queued_writes))

    def close(self) -> None:
        """Lets go of all GPU memory. The machine's is its owner's to free."""
        self._graphs.clear()
        self._launcher.close()
        self._images.clear()

    def _copy(self, destination: int, source: int, size: int) -> None:
        with self._reporting():
            self._await_copy(destination, source, size)
            self._memory.copy(destination, source, size)

    def _await_copy(self, destination: int, source: int, size: int) -> None:
        allocation = self._memory.machine.allocation(destination)
        if allocation is None or allocation.kind.on_host:
            self._launcher.synchronize(self._memory.covered(source, size))

    def _image(self, loaded: Loaded) -> Image:
        if loaded not in self._images:
            self._images[loaded] = Image(loaded)
        return self._images[loaded]

    def _call(self, image: Image, request: LaunchRequest) -> Call:
        geometry = Geometry(request.grid, request.block, request.shared_bytes)
        sizes = self._memory.sizes
        return image.call(request.kernel, geometry, request.arguments, sizes, request.span)

    def _found(self, finding: Diagnostic) -> None:
        if not any(same_problem(finding, known) for known in self._findings):
            self._findings.append(finding)
            self._on_finding(finding)

    @contextmanager
    def _fetching(self, number: int) -> Iterator[None]:
        """The wait for the launches that write an allocation is their time."""
        with self._reporting():
            if self._launcher.queued_writes:
                self._memory.await_writes(number)
            with as_overhead():
                yield

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KernelError as error:
            self._launcher.heard(None, error.diagnostics, b"")
            raise
