"""When `auto`, with no hardware GPU of its own, leaves the reference for the notebook tab's.

A launch starts on the reference. If it is still going when it has cost as much as moving it would,
its memory is put back and it goes to the tab, as do its repeats. So a wrong guess costs at most
double. Costs are in the reference's unchecked steps.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from bgc import ir
from bgc.analysis.steps import most_steps
from bgc.ir.pointers import make_pointer, split_pointer
from bgc.plan.call import Call
from bgc.plan.geometry import Geometry
from bgc.reference import Outcome
from bgc.runtime.image import Image
from bgc.runtime.memory import Memory, save
from bgc.runtime.on_cpu import likeness
from bgc.runtime.options import Options
from bgc.wasm import LaunchRequest

if TYPE_CHECKING:
    from bgc.gpu.session import Gpu

_SECOND = 3_000_000_000  # On one core. Kernels range from a tenth of that to seven times it.
_CHECKED_STEP = 5
_SHADER = _SECOND // 2
_ROUND_TRIP = _SECOND // 100
_SHORT = _ROUND_TRIP // _CHECKED_STEP  # Steps that cost less than one, even if they are checked.
_BYTE = _SECOND // 20_000_000
_REMEMBERED = 1024
_MIN_THREADS = 4096  # A GPU runs fewer no faster than the CPU does.


class Offload:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._moved: set[object] = set()
        # Short launches add up, for as long as the host leaves their memory alone.
        self._spent = self._traffic = 0
        self._taken: dict[object, int] = {}  # The steps of recent launches.

    def gpu_for(self, call: Call, options: Options) -> Gpu | None:
        """The tab's, for a launch that went there before or whose arrays are there."""
        if not (self._moved and _is_free_to_move(options)):
            return None
        arrays = (split_pointer(pointer)[0] for pointer in call.pointers)
        if likeness(call) in self._moved or self._memory.bytes_only_on_gpu(arrays):
            from bgc import browser

            return browser.hardware_gpu(options.limits) if browser.may_have_hardware() else None
        return None

    def allowance(self, image: Image, call: Call, options: Options) -> int | None:
        """The steps after which the launch should have moved. None if it cannot, or is short."""
        if not _may_move(call.geometry, options) or likeness(call) in self._moved:
            return None
        self._spent = max(self._spent - _BYTE * (self._memory.traffic - self._traffic), 0)
        self._traffic = self._memory.traffic
        size = sum(len(view) for view in self._views(image, call))
        allowed = max(_SHADER + 2 * _BYTE * size - self._spent, 0) + _SHORT
        return (
            allowed
            if self._expected(call.kernel, call.geometry, call.arguments) > allowed
            else None
        )

    def is_sure_to_stay(self, request: LaunchRequest, options: Options) -> bool:
        geometry = Geometry(request.grid, request.block, request.shared_bytes)
        steps = self._expected(request.kernel, geometry, request.arguments)
        return steps <= _SHORT or not _may_move(geometry, options)

    def stayed(self, call: Call, outcome: Outcome) -> None:
        steps, was_watched = outcome.steps, outcome.checked and not outcome.was_spared
        self._spent += max(steps * (_CHECKED_STEP if was_watched else 1) - _ROUND_TRIP, 0)
        if len(self._taken) >= _REMEMBERED:
            self._taken.clear()
        self._taken[call.kernel, call.geometry, call.arguments] = steps

    def _expected(self, kernel: ir.Function, geometry: Geometry, arguments: object) -> float:
        """Steps. Being ready to move costs a copy of memory, which short launches are spared."""
        taken = self._taken.get((kernel, geometry, arguments))
        return geometry.threads * most_steps(kernel) if taken is None else taken

    def move(self, call: Call) -> None:
        self._moved.add(likeness(call))
        self._spent = 0

    def save(self, image: Image, call: Call) -> Callable[[], None]:
        """Returns what puts back the memory that the launch can reach."""
        return save(self._views(image, call))

    def _views(self, image: Image, call: Call) -> list[memoryview]:
        machine = self._memory.machine
        return [machine.view(make_pointer(n), call.sizes[n]) for n in image.reach(call)]


def _may_move(geometry: Geometry, options: Options) -> bool:
    if geometry.threads < _MIN_THREADS or not _is_free_to_move(options):
        return False
    from bgc import browser

    return browser.may_have_hardware()


def _is_free_to_move(options: Options) -> bool:
    """A full check or a budget needs the reference to run all of it anyway."""
    budgets = options.max_steps, options.max_output, options.max_memory
    return options.backend == "auto" and not (options.check or options.profile or any(budgets))
