"""The recent launches of this process, with copies of the inputs of as many as is cheap."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython

from bgc import ir
from bgc.ir.pointers import split_pointer
from bgc.runtime import Launch, add_observer, keep_inputs
from bgc_widget.runs import Run
from bgc_widget.turns import in_turn

# In one cell, so that a loop of launches soon runs at full speed.
KEPT_OF_A_KERNEL = 8
KEPT_BYTES = 128 << 20
# In all.
_MOST_RUNS = 200
_MOST_BYTES = 256 << 20


class History:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.launched: WeakKeyDictionary[ir.Function, int] = WeakKeyDictionary()
        self._cell = 0
        self._listeners = 0
        self._undo: list[Callable[[], None]] = []
        self._in_cell: Counter[str] = Counter()
        self._faulty: set[str] = set()
        self._bytes_in_cell = 0

    def listen(self) -> None:
        """Until as many calls of `leave`."""
        self._listeners += 1
        if not self._undo:
            self._undo = [add_observer(self._hear), keep_inputs(self._wants)]

    def leave(self) -> None:
        self._listeners -= 1
        if not self._listeners:
            while self._undo:
                self._undo.pop()()
            self.runs.clear()
            self.end_cell()

    def end_cell(self) -> None:
        self._cell += 1
        self._in_cell.clear()
        self._faulty.clear()
        self._bytes_in_cell = 0

    @property
    def latest_id(self) -> int:
        return self.runs[-1].id if self.runs else 0

    def run_of(self, launch: Launch) -> Run:
        return next((run for run in self.runs if run.launch is launch), None) or Run.of(launch)

    def _wants(self, launch: Launch) -> bool:
        if self._in_cell[launch.kernel] >= KEPT_OF_A_KERNEL:
            return False
        numbers = {split_pointer(pointer)[0] for pointer in launch.call.pointers}
        size = sum(launch.call.sizes.get(number, 0) for number in numbers)
        return self._bytes_in_cell + size <= KEPT_BYTES

    def _hear(self, launch: Launch) -> None:
        """Runs inside every launch, so it only takes note."""
        name = launch.kernel
        number = self.launched[launch.function] = self.launched.get(launch.function, 0) + 1
        self._in_cell[name] += 1
        first_fault = launch.findings and name not in self._faulty
        if first_fault:
            self._faulty.add(name)
        if launch.replay or first_fault or self._in_cell[name] == 1:
            self._bytes_in_cell += _size(launch)
            self.runs.append(Run.of(launch, number, self._cell))
            self._forget_the_oldest()

    def _forget_the_oldest(self) -> None:
        size = sum(_size(run.launch) for run in self.runs)
        while len(self.runs) > _MOST_RUNS or (size > _MOST_BYTES and len(self.runs) > 1):
            launch = self.runs.pop(0).launch
            size -= _size(launch)
            launch.replay = None


def _size(launch: Launch) -> int:
    return launch.replay.nbytes if launch.replay else 0


HISTORY = History()

# In a notebook an inspector is often made after the launch that it is to show.
if _shell := get_ipython():
    HISTORY.listen()
    _shell.events.register("post_execute", lambda: in_turn(HISTORY.end_cell))
