"""The one device that all modules and arrays of a Python process share."""

from __future__ import annotations

import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import TracebackType
from typing import TYPE_CHECKING

from bgc import ir
from bgc.diagnostics import NOWHERE, Diagnostic, KernelError, Span, render
from bgc.diagnostics.codes import runtime as codes
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.runtime.image import Image
from bgc.runtime.launcher import Launcher
from bgc.runtime.observers import is_quiet
from bgc.wasm import Kind, Machine

if TYPE_CHECKING:
    from bgc.api.array import Storage

_shown: set[tuple[str, Span]] = set()
_recording_loop = ContextVar("recording_loop", default=False)


def forget_shown_findings() -> None:
    """A finding is printed once, so that a loop of launches cannot flood the output.

    This begins afresh, as for a new cell, and so repeated launches are checked again.
    """
    _shown.clear()
    if _create.cache_info().currsize:
        session().launcher.checks.begin_afresh()


class Session:
    """Use it in a `with`, which takes turns among threads and prints the findings at the end."""

    def __init__(self) -> None:
        self.machine = Machine()
        self._findings: list[Diagnostic] = []
        self.launcher = Launcher(self.machine, _print, self._findings.append)
        self.memory = self.launcher.memory
        self.storages: weakref.WeakValueDictionary[int, Storage] = weakref.WeakValueDictionary()
        self.exposed: dict[int, int] = {}  # Their sizes. It is replaced, never changed.
        self._images: weakref.WeakSet[Image] = weakref.WeakSet()
        self._lock = threading.RLock()
        self._depth = 0
        self._garbage: deque[Callable[[], object]] = deque()

    def __enter__(self) -> Session:
        with self._lock:
            if self._depth == 0:
                self._tidy()
            self._lock.acquire()
            self._depth += 1
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if self._findings and self._depth == 1:
                self._show(error.diagnostics if isinstance(error, KernelError) else [])
        finally:
            self._depth -= 1
            self._lock.release()

    def sizes_of(self, pointers: Iterable[int]) -> dict[int, int]:
        """Of the live arrays that these point into, by their numbers."""
        numbers = (split_pointer(pointer)[0] for pointer in pointers)
        return {n: size for n in numbers if (size := self.memory.size(n)) is not None}

    def expose(self, pointers: Iterable[int]) -> None:
        """Notes that any kernel might find these in memory. It can reach no others unasked.

        So a kernel that follows pointers does not drag every array of a notebook to its GPU.
        """
        sizes = self.sizes_of(pointers)
        if not sizes.keys() <= self.exposed.keys():
            self.exposed = self.exposed | sizes

    def free(self, pointer: int) -> None:
        self.launcher.free(pointer)
        if (number := split_pointer(pointer)[0]) in self.exposed:
            self.exposed = {n: size for n, size in self.exposed.items() if n != number}

    def allocate(self, size: int, name: str) -> int:
        try:
            return self.memory.allocate(size, Kind.DEVICE, name)
        except MemoryError:
            message = f"there is no room for the {size:,} bytes of `{name or 'the array'}`"
            raise KernelError(codes.OUT_OF_MEMORY.error(NOWHERE, message)) from None

    def load(self, owner: object, code: ir.Module, placed: Mapping[ir.Variable, int]) -> Image:
        """Its variables, but for those already `placed`, live as long as `owner` does."""
        try:
            image = Image(self.machine.load(code, placed))
        except MemoryError:
            message = "there is no room for the module's variables"
            raise KernelError(codes.OUT_OF_MEMORY.error(NOWHERE, message)) from None

        def unload() -> None:
            self.launcher.forget(image.sizes)
            image.loaded.unload()

        self._images.add(image)
        self.on_collection(owner, unload)
        return image

    @contextmanager
    def refusing_readbacks(self, refuse: bool) -> Iterator[None]:
        token = _recording_loop.set(refuse or _recording_loop.get())
        try:
            yield
        finally:
            _recording_loop.reset(token)

    def before_launch(self, kernel: ir.Function, reads_back: bool) -> None:
        if _recording_loop.get():
            code = codes.READBACK_IN_GRAPH if reads_back else codes.INVALID_GRAPH
            message = f"`{kernel.name}` would run now, and not in the graph's loop or condition"
            hint = "record it with `graph.launch(kernel, grid, block, args)`, on resident arrays"
            raise KernelError(code.error(NOWHERE, message, hint))

    def before_readback(self, pointer: int, size: int) -> None:
        if _recording_loop.get():
            message = "device memory is read inside a graph's loop or condition, which has not run"
            hint = "read it after `run()`; to decide on the device, use `when` or `while_`"
            raise KernelError(codes.READBACK_IN_GRAPH.error(NOWHERE, message, hint))
        self.launcher.synchronize(self.memory.covered(pointer, size))

    def on_collection(self, owner: object, release: Callable[[], object]) -> Callable[[], None]:
        """Calls `release` once `owner` is garbage, but never in the middle of a launch.

        Returns a function that does it at once.
        """
        finalizer = weakref.finalize(owner, self._garbage.append, release)

        def release_now() -> None:
            with self:
                if finalizer.detach():
                    release()

        return release_now

    def forget_findings(self, findings: list[Diagnostic]) -> None:
        self._findings[:] = [each for each in self._findings if each not in findings]

    def _tidy(self) -> None:
        while self._garbage:
            self._garbage.popleft()()
        for number in self.memory.newly_lost():
            if storage := self.storages.get(number):
                storage.close(lost=True)
            for image in self._images:
                if state := image.fresh_library_state(number):
                    self.memory.write(make_pointer(number), state)

    def _show(self, raised: list[Diagnostic]) -> None:
        self.forget_findings(raised)
        findings = list(self._findings)
        self._findings.clear()
        for finding in [] if is_quiet() else findings:
            if (finding.code, finding.span) not in _shown:
                _shown.add((finding.code, finding.span))
                print(render(finding))  # Never to stderr, which fails a graded cell.


def _print(output: bytes) -> None:
    if not is_quiet():
        sys.stdout.write(output.decode(errors="replace"))


_creation = threading.Lock()
_create = cache(Session)


def session() -> Session:
    with _creation:
        return _create()


def closed(what: str) -> KernelError:
    return KernelError(codes.CLOSED.error(NOWHERE, f"this {what} has been closed"))
