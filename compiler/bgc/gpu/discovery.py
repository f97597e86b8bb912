"""Finds the adapter, and keeps one live device for each kind of limits."""

from __future__ import annotations

import os
import struct
import threading
from dataclasses import dataclass, field, replace

from bgc.diagnostics import NOWHERE, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.gpu.adapters import Adapter, choose
from bgc.gpu.process import Worker
from bgc.gpu.session import Gpu
from bgc.plan import steps
from bgc.plan.plan import Plan

_PROBE_TURNS = 100_000
_LOOP_PROBE = """
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@compute @workgroup_size(1) fn main() {
    var turns = 0u;
    for (var x = words[1]; x != words[0]; x = x * 5u + 1u) { turns++; }
    words[1] = turns;
}
"""


@dataclass(frozen=True)
class Survey:
    """`chosen` is the adapter of the `wgpu` backend; `problem` says why there is none."""

    adapters: list[Adapter]
    chosen: Adapter | None
    problem: str

    @property
    def auto(self) -> str:
        return "wgpu" if self.chosen and self.chosen.hardware else "reference"


@dataclass
class _State:
    found: Survey | None = None
    spare: Worker | None = None  # Started, with no device yet.
    gpus: dict[str, Gpu] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)


_state = _State()


def _forget() -> None:
    global _state
    _state = _State()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)  # A child must not write to its parent's worker.


def start_early() -> None:
    """Lets the driver load while the caller compiles."""
    with _state.lock:
        if _state.found is None:
            _spare_worker()


def find_adapters() -> Survey:
    """Asks the driver once for the life of the process."""
    with _state.lock:
        if _state.found is None:
            worker = _spare_worker()
            try:
                replies = worker.request("adapters")[0]
            except KernelError as error:
                _state.found = Survey([], None, error.diagnostics[0].message)
            else:
                adapters = [Adapter.of(*pair) for pair in enumerate(replies)]
                _state.found = Survey(adapters, *choose(adapters))
        return _state.found


def dismiss_spare_worker() -> None:
    """Gives back its memory, where launches go to the reference."""
    _state.spare = None


def open_gpu(limits: str) -> Gpu:
    """The live device with these limits, started anew if the last one was lost."""
    with _state.lock:
        gpu = _state.gpus.get(limits)
        if gpu is None or not gpu.worker.alive:
            found = find_adapters()
            if found.chosen is None:
                hint = "`bgc doctor` says how to get one; backend='reference' needs none"
                raise KernelError(codes.BACKEND_UNAVAILABLE.error(NOWHERE, found.problem, hint))
            worker = _spare_worker()
            _state.spare = None
            gpu = _state.gpus[limits] = Gpu(worker, found.chosen, limits)
        return gpu


def _spare_worker() -> Worker:
    if _state.spare is None or not _state.spare.alive:
        _state.spare = Worker()
    return _state.spare


def wgpu_available() -> bool:
    return find_adapters().chosen is not None


def survey() -> Survey:
    """The adapters, after a trial of the chosen one."""
    found = find_adapters()
    if found.chosen is None:
        return found
    try:
        tried = replace(found.chosen, cuts_loops=_cuts_loops(open_gpu("adapter")))
    except KernelError as error:
        return Survey(found.adapters, None, error.diagnostics[0].message)
    return Survey([tried if each is found.chosen else each for each in found.adapters], tried, "")


def _cuts_loops(gpu: Gpu) -> bool:
    # The loop follows a sequence, so that no optimiser can work out its length.
    last = (pow(5, _PROBE_TURNS, 2**34) - 1) // 4
    plan = Plan(
        "probe",
        buffers=(steps.Buffer("words", 16, "scratch"),),
        pipelines=(steps.Pipeline("probe", _LOOP_PROBE, "main", ("storage",)),),
        steps=(
            steps.Write(steps.Word(0, 0), struct.pack("<I", last)),
            steps.Dispatch(0, (1, 1, 1), (steps.View(0, 0, 16),)),
        ),
    )
    loaded = gpu.load(plan, [])
    loaded.run()
    return gpu.gather([(loaded.buffers[0], 4, 4)]) != struct.pack("<I", _PROBE_TURNS)
