"""Graphs, captured from streams or built node by node."""

from __future__ import annotations

import struct
from functools import partial
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from bgc.program.captures import require_uncaptured
from bgc.program.cuda.calls import cuda_call, give, invalid_value, require_enum, require_flags
from bgc.program.cuda.graph_updates import Mismatch, pair_nodes
from bgc.program.gpu import KernelStep
from bgc.program.handles import (
    LEGACY_STREAMS,
    NODE_STREAM,
    Executable,
    Graph,
    HostCall,
    Node,
    NodeType,
    Stream,
    Topology,
)
from bgc.program.process import Process, supplies
from bgc.program.status import CudaError, Status

_Resource = TypeVar("_Resource", Graph, Executable, Node)

_NAMES = {Graph: "graph", Executable: "instantiated graph", Node: "node"}
_INSTANTIATE_FLAGS = 0xF


def _find(process: Process, kind: type[_Resource], handle: int) -> _Resource:
    resource = process.gpu.handles.get(handle)
    if not isinstance(resource, kind):
        raise invalid_value(f"the {_NAMES[kind]} was never created, or has been destroyed")
    return resource


def _load_nodes(process: Process, table: int, count: int) -> list[Node]:
    if count and not table:
        raise invalid_value(f"the table of nodes is null, and its count is {count}")
    return [_find(process, Node, handle) for handle in process.memory.load(f"{count}Q", table)]


def _give_nodes(process: Process, count: int, *tables: tuple[int, list[Node]]) -> None:
    """Each table gets its nodes, and then nulls. With none, gives only how many there are."""
    given = len(tables[0][1])
    for table, nodes in tables:
        if table:
            (room,) = process.memory.load("Q", count)
            process.memory.rest(table, 8 * room)  # The count may never have been set.
            given = min(given, room)
            handles = (node.handle for node in nodes[:given])
            process.memory.store(f"{given}Q{8 * (room - given)}x", table, *handles)
    give(process, "Q", count, given)


def _in_order(graph: Graph) -> list[Node]:
    try:
        return list(TopologicalSorter({node: node.after for node in graph.nodes}).static_order())
    except CycleError:
        raise invalid_value("the graph's dependencies form a cycle") from None


@cuda_call("cudaStreamBeginCapture")
def begin_capture(process: Process, handle: int, mode: int) -> None:
    require_enum(mode, "cudaStreamCaptureMode", range(3))
    stream = process.gpu.stream(handle)
    if handle in LEGACY_STREAMS:
        reason, hint = "the default stream cannot be captured", "make one with `cudaStreamCreate`"
        raise CudaError(Status.cudaErrorStreamCaptureUnsupported, reason, hint)
    process.gpu.captures.begin(stream, mode)


@cuda_call("cudaStreamEndCapture")
def end_capture(process: Process, stream: int, result: int) -> None:
    gpu = process.gpu
    give(process, "Q", result, 0)
    give(process, "Q", result, gpu.add_handle(gpu.captures.end(gpu.stream(stream))))


@cuda_call("cudaStreamIsCapturing")
def is_capturing(process: Process, stream: int, result: int) -> None:
    graph = process.gpu.stream(stream).capture
    give(process, "i", result, 0 if graph is None else 1 + graph.spoilt)


@cuda_call("__bgc_capture_host_call")
def capture_host_call(process: Process, stream: int, function: int, data: int) -> None:
    if not function:
        raise invalid_value("the function is null")
    process.gpu.capture(process.gpu.stream(stream), NodeType.HOST, [HostCall(function, data)])


@cuda_call("cudaGraphCreate")
def create(process: Process, result: int, flags: int) -> None:
    require_flags(flags)
    give(process, "Q", result, process.gpu.add_handle(Graph()))


def _copy_nodes(graph: Graph) -> list[Node]:
    twins = {each: Node(each.type, each.steps, [], each.launch, each.child) for each in graph.nodes}
    for node, twin in twins.items():
        twin.after = [twins[each] for each in node.after]
    return list(twins.values())


@cuda_call("cudaGraphClone")
def clone(process: Process, result: int, graph: int) -> None:
    copy, source = Graph(), _find(process, Graph, graph)
    _in_order(source)  # Which refuses a cycle.
    for node in _copy_nodes(source):
        process.gpu.add_node(copy, node)
    give(process, "Q", result, process.gpu.add_handle(copy))


@cuda_call("cudaGraphDestroy")
def destroy(process: Process, handle: int) -> None:
    for node in _find(process, Graph, handle).nodes:
        del process.gpu.handles[node.handle]
    del process.gpu.handles[handle]


def _take_described(process: Process, kind: int) -> Node:
    """The work that a header has just issued to `NODE_STREAM`, as one node."""
    gpu = process.gpu
    described, gpu.handles[NODE_STREAM] = gpu.stream(NODE_STREAM).capture, Stream(Graph())
    assert described is not None
    launch = child = None
    for part in described.nodes:
        launch, child = part.launch, part.child
        del gpu.handles[part.handle]
    steps = [step for part in described.nodes for step in part.steps]
    if not steps and kind in (NodeType.MEMCPY, NodeType.MEMSET):
        raise invalid_value("a node cannot copy or fill 0 bytes")
    return Node(NodeType(kind), steps, [], launch, child)


@cuda_call("__bgc_add_node")
def add_node(process: Process, result: int, graph: int, after: int, count: int, kind: int) -> None:
    node = _take_described(process, kind)
    owner, node.after = _find(process, Graph, graph), _load_nodes(process, after, count)
    _require_members(owner, node.after)
    if len(set(node.after)) < count:
        raise invalid_value("a node cannot depend twice on another")
    give(process, "Q", result, process.gpu.add_node(owner, node).handle)


@cuda_call("__bgc_change_node")
def change_node(process: Process, instance: int, handle: int, kind: int) -> None:
    """In the instantiated graph, or with none, in the node's own."""
    new, node = _take_described(process, kind), _find(process, Node, handle)
    if node.type is not new.type:
        raise invalid_value(f"the node is a {node.type.name.lower()} node")
    if not instance:
        node.steps, node.launch = new.steps, new.launch
    elif node in (steps := _find(process, Executable, instance).steps):
        steps[node] = new.steps
    else:
        raise invalid_value("the node is not in the graph that was instantiated")


@cuda_call("__bgc_describe_graph")
def describe_graph(process: Process, graph: int) -> None:
    gpu, source = process.gpu, _find(process, Graph, graph)
    steps = [step for node in _in_order(source) for step in node.steps]
    nodes = _copy_nodes(source)
    for node in nodes:
        node.handle = gpu.add_handle(node)  # A failed update may blame it.
    gpu.capture(gpu.stream(NODE_STREAM), NodeType.GRAPH, steps).child = _topology(nodes)


def _require_members(graph: Graph, nodes: list[Node]) -> None:
    if any(node.graph is not graph for node in nodes):
        raise invalid_value("a dependency belongs to another graph")


@cuda_call("__bgc_add_dependencies")
def add_dependencies(process: Process, graph: int, sources: int, targets: int, count: int) -> None:
    first, then = _load_nodes(process, sources, count), _load_nodes(process, targets, count)
    _require_members(_find(process, Graph, graph), first + then)
    for source, target in zip(first, then, strict=True):
        if source is target or source in target.after:
            raise invalid_value("a node cannot depend on itself, or twice on another")
        target.after.append(source)


@cuda_call("cudaGraphGetNodes")
def get_nodes(process: Process, graph: int, table: int, count: int) -> None:
    _give_nodes(process, count, (table, _find(process, Graph, graph).nodes))


@cuda_call("cudaGraphGetRootNodes")
def get_root_nodes(process: Process, graph: int, table: int, count: int) -> None:
    roots = [node for node in _find(process, Graph, graph).nodes if not node.after]
    _give_nodes(process, count, (table, roots))


@cuda_call("__bgc_graph_edges")
def get_edges(process: Process, graph: int, sources: int, targets: int, count: int) -> None:
    nodes = _find(process, Graph, graph).nodes
    first = [source for node in nodes for source in node.after]
    then = [node for node in nodes for _ in node.after]
    _give_nodes(process, count, (sources, first), (targets, then))


@cuda_call("__bgc_node_dependencies")
def get_dependencies(process: Process, node: int, table: int, count: int) -> None:
    _give_nodes(process, count, (table, _find(process, Node, node).after))


@cuda_call("cudaGraphNodeGetType")
def get_type(process: Process, node: int, result: int) -> None:
    give(process, "i", result, _find(process, Node, node).type)


@cuda_call("cudaGraphKernelNodeGetParams")
def get_launch(process: Process, node: int, result: int) -> None:
    launch, memory = _find(process, Node, node).launch, process.memory
    if launch is None:
        raise invalid_value("the node is not a kernel node")
    places = [memory.copy_of(argument) for argument in launch.arguments]
    table = memory.copy_of(struct.pack(f"<{len(places)}Q", *places))
    function = process.loaded.function_pointer(launch.kernel)
    shape = *launch.grid, *launch.block, launch.shared_bytes
    memory.store("Q7I4xQQ", result, function, *shape, table, 0)


@cuda_call("cudaGraphInstantiateWithFlags")
def instantiate(process: Process, result: int, graph: int, flags: int) -> None:
    require_flags(flags, _INSTANTIATE_FLAGS)
    source = _find(process, Graph, graph)
    steps = {node: node.steps for node in _in_order(source)}
    kernels = (
        s.request.kernel for each in steps.values() for s in each if isinstance(s, KernelStep)
    )
    process.gpu.settings.launched |= dict.fromkeys(kernels)
    give(process, "Q", result, process.gpu.add_handle(Executable(steps, _topology(source.nodes))))


@cuda_call("__bgc_update_graph")
def update(process: Process, instance: int, graph: int, culprit: int, result: int) -> None:
    executable, source = _find(process, Executable, instance), _find(process, Graph, graph)
    _in_order(source)  # Which refuses a cycle.

    def report(problem: int, node: int) -> None:
        give(process, "i", result, problem)
        if culprit:
            give(process, "Q", culprit, node)

    try:
        pairs = pair_nodes(executable.topology, _topology(source.nodes))
    except Mismatch as mismatch:
        report(mismatch.result, mismatch.culprit)
        raise CudaError(Status.cudaErrorGraphExecUpdateFailure) from None
    report(0, 0)
    executable.steps = {mine: pairs[mine].steps for mine in executable.steps}


def _topology(nodes: list[Node]) -> Topology:
    return {node: tuple(node.after) for node in nodes}


@cuda_call("__bgc_start_graph", quick=True)
def start(process: Process, instance: int, handle: int) -> None:
    gpu, stream = process.gpu, process.gpu.stream(handle)
    steps = [step for each in _find(process, Executable, instance).steps.values() for step in each]
    require_uncaptured(stream, "a graph cannot be launched into a capture")
    gpu.captures.require_usable(handle)
    gpu.graph_steps.extend(steps)


@supplies("__bgc_resume_graph", quick=True)
def resume(process: Process, call: int) -> bool:
    """Goes on as far as a host function, which the program itself must call.

    A repeat on the CPU stays on WebAssembly's thread, as it does outside a graph.
    """
    gpu, call_back = process.gpu, process.machine.processor.call_back
    while gpu.graph_steps:
        step = gpu.graph_steps.popleft()
        if isinstance(step, HostCall):
            if call_back(gpu.end_work):  # No host function runs after a kernel has stopped.
                continue
            process.memory.store("QQ", call, *step)
            return True
        if isinstance(step, KernelStep) and gpu.device.repeats_on_cpu(step.request):
            gpu.perform(partial(gpu.run_kernels, [step.request]))
            continue
        if isinstance(step, KernelStep):
            requests = [step.request]
            while gpu.graph_steps and isinstance(following := gpu.graph_steps[0], KernelStep):
                requests.append(following.request)
                gpu.graph_steps.popleft()
            step = partial(gpu.run_kernels, requests, in_graph=True)
        call_back(partial(gpu.perform, step))
    return False


@cuda_call("cudaGraphExecDestroy")
def destroy_executable(process: Process, instance: int) -> None:
    _find(process, Executable, instance)
    del process.gpu.handles[instance]
