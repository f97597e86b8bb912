"""The default check of a graph that runs as one plan: its opening launches, on the reference."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bgc.api.graph.nodes import Condition, CopyNode, Group, LaunchNode, Loop, Node
from bgc.api.session import Session
from bgc.reference import DEFAULT_CHECK_STEPS
from bgc.runtime import on_cpu
from bgc.runtime.launch import Launch
from bgc.runtime.options import Options

if TYPE_CHECKING:
    from bgc.runtime.job import Job

_STEPS_TO_SET_UP = 100_000


def rehearse(device: Session, job: Job, nodes: Sequence[Node], options: Options) -> None:
    """Only reports: the results are the GPU's."""
    checks = device.launcher.checks
    if checks.may_fetch(job.work.used):
        with checks.rehearsing(job) as bound:
            _Rehearsal(device, options, bound).run(nodes)


class _Rehearsal:
    """It ends with the first turn of the first loop, after which it would not be faithful."""

    def __init__(self, device: Session, options: Options, bound: frozenset[int]) -> None:
        self._device = device
        self._bound = bound
        self._options = options
        self._reference = on_cpu.Reference()
        self._steps = 0

    def run(self, nodes: Sequence[Node]) -> bool:
        """Whether it may go on."""
        return all(map(self._step, nodes))

    def _step(self, node: Node) -> bool:
        machine = self._device.machine
        match node:
            case LaunchNode():
                return self._launch(node)
            case CopyNode(destination=to, source=source):
                machine.copy(to.pointer, source.pointer, source.nbytes)
                return True
            case Group():
                return self.run(node.body)
            case Loop():
                return node.count == 0 or (self.run(node.body) and node.count == 1)
            case Condition(flag=flag):
                return not any(machine.read(flag.pointer, flag.nbytes)) or self.run(node.body)

    def _launch(self, node: LaunchNode) -> bool:
        node.set_counters(dict.fromkeys(node.counters.values(), 0))
        launch = Launch.begin(node.invocation.call(), self._options, None)
        if self._steps > DEFAULT_CHECK_STEPS or not on_cpu.could_finish_check(launch.call):
            return False
        self._device.launcher.checks.fetch_unbound(node.invocation.image, launch, self._bound)
        outcome = self._reference.rehearse(node.invocation.image, launch)
        self._steps += outcome.steps + _STEPS_TO_SET_UP
        self._device.launcher.heard(None, outcome.findings, b"")
        return outcome.checked and not outcome.stopped
