"""What the handles of the CUDA runtime stand for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import field
from enum import IntEnum
from typing import NamedTuple

from bgc.records import record
from bgc.wasm import LaunchRequest

# The null, legacy and per-thread streams.
BUILT_IN_STREAMS = range(3)
LEGACY_STREAMS = range(2)
PER_THREAD_STREAM = 2
# Always being captured. `include/bgc/runtime/graphs.h` describes a node by issuing its work here.
NODE_STREAM = 5

Work = Callable[[], object]


class HostCall(NamedTuple):
    function: int
    data: int


Step = Work | HostCall


class NodeType(IntEnum):
    """`cudaGraphNodeType`."""

    KERNEL = 0
    MEMCPY = 1
    MEMSET = 2
    HOST = 3
    GRAPH = 4
    EMPTY = 5
    EVENT_RECORD = 7


@record(eq=False)
class Node:
    type: NodeType
    steps: list[Step]
    after: list[Node]
    launch: LaunchRequest | None = None
    child: Topology | None = None  # Of a child graph, as it was when added.
    graph: Graph | None = None
    handle: int = 0


Topology = dict[Node, tuple[Node, ...]]  # What each depends on, in the order they were added.


@record(eq=False)
class Graph:
    """It is spoilt by a call that cannot be captured."""

    nodes: list[Node] = field(default_factory=list)
    spoilt: bool = False


@record()
class Executable:
    """The steps that each node had when its graph was instantiated, in the order to run them."""

    steps: dict[Node, list[Step]]
    topology: Topology


@record()
class Stream:
    """While it is captured, its next node depends on those in `last`."""

    capture: Graph | None = None
    last: list[Node] = field(default_factory=list)
    flags: int = 0
    priority: int = 0


@record()
class Event:
    timed: bool
    is_recorded: bool = False  # Outside a capture.
    seconds: float | None = None
    capture: Graph | None = None
    last: list[Node] = field(default_factory=list)


Resource = Stream | Event | Graph | Executable | Node


def built_in_handles() -> dict[int, Resource]:
    return {**{handle: Stream() for handle in BUILT_IN_STREAMS}, NODE_STREAM: Stream(Graph())}
