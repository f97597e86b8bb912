"""Replays a recording one launch at a time: on the reference, or where launches must be read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bgc.api.graph.nodes import Condition, CopyNode, Group, LaunchNode, Loop, Node, every_node
from bgc.runtime.options import Options


class Stepper:
    """By default, each launch is checked the first time that it runs."""

    def __init__(self, options: Options) -> None:
        self._first = options
        self._later = replace(options, check=bool(options.check))
        self._seen: set[LaunchNode] = set()
        self._counts: dict[Loop, int] = {}
        self._turns: dict[Condition, int] = {}

    def run(self, nodes: Sequence[Node]) -> None:
        self._turns = {node: 0 for node in every_node(nodes) if isinstance(node, Condition)}
        try:
            self._run(nodes)
        finally:
            for condition, turns in self._turns.items():
                condition.state[:] = 0, turns

    def _run(self, nodes: Sequence[Node]) -> bool:
        """Whether anything ran. If nothing did, nothing will on the loop's next turn either."""
        return any([self._step(node) for node in nodes])  # noqa: C419 (all must run)

    def _step(self, node: Node) -> bool:
        match node:
            case LaunchNode():
                self._launch(node)
            case CopyNode():
                node.destination[...] = node.source
            case Group():
                return self._run(node.body)
            case Loop():
                for count in range(node.count):
                    self._counts[node] = count
                    if not self._run(node.body):
                        return count > 0
            case Condition():
                if not node.flag:
                    return False
                self._turns[node] += 1
                self._run(node.body)
        return True

    def _launch(self, node: LaunchNode) -> None:
        node.set_counters(self._counts)
        node.invocation.run(wait=False, options=self._later if node in self._seen else self._first)
        self._seen.add(node)
