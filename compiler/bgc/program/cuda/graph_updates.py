"""Pairs a graph's nodes with those that were instantiated, as `cudaGraphExecUpdate` does."""

from __future__ import annotations

from bgc.program.handles import Node, Topology

# Values of `cudaGraphExecUpdateResult`.
_TOPOLOGY_CHANGED, _NODE_TYPE_CHANGED = 2, 3


class Mismatch(Exception):
    """`culprit` is the handle of any new node that is to blame."""

    def __init__(self, result: int, culprit: int = 0) -> None:
        super().__init__()
        self.result, self.culprit = result, culprit


def pair_nodes(old: Topology, new: Topology) -> dict[Node, Node]:
    """From the last of the nodes that nothing depends on, back along each one's dependencies."""
    ours, theirs = _exits(old), _exits(new)
    if len(old) != len(new) or len(theirs) < len(ours):
        raise Mismatch(_TOPOLOGY_CHANGED)
    if len(theirs) > len(ours):
        raise Mismatch(_TOPOLOGY_CHANGED, theirs[-len(ours) - 1].handle)
    pairs: dict[Node, Node] = {}
    taken: set[Node] = set()
    pending = [(mine, node, node) for mine, node in zip(ours, theirs, strict=True)]
    while pending:
        mine, node, dependent = pending.pop()
        if pairs.get(mine) is node:
            continue
        if mine in pairs or node in taken:
            raise Mismatch(_TOPOLOGY_CHANGED, dependent.handle)
        if len(old[mine]) != len(new[node]):
            raise Mismatch(_TOPOLOGY_CHANGED, node.handle)
        if mine.type is not node.type:
            raise Mismatch(_NODE_TYPE_CHANGED, node.handle)
        if mine.child is not None and node.child is not None:
            pair_nodes(mine.child, node.child)
        pairs[mine] = node
        taken.add(node)
        pending += ((one, other, node) for one, other in zip(old[mine], new[node], strict=True))
    return pairs


def _exits(topology: Topology) -> list[Node]:
    awaited = {each for after in topology.values() for each in after}
    return [node for node in topology if node not in awaited]
