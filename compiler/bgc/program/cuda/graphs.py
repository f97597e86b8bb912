"""Graphs made by capturing a stream. Launching one replays its work in the order issued."""

from __future__ import annotations

from bgc.program.cuda.calls import cuda_call, give, invalid_value
from bgc.program.gpu import Event, Graph, Stream
from bgc.program.process import Process
from bgc.program.status import CudaError, Status

_UNCAPTURABLE_STREAMS = (0, 1)


def _graph(process: Process, handle: int) -> Graph:
    graph = process.gpu.handles.get(handle)
    if not isinstance(graph, Graph):
        raise invalid_value("the graph was never created, or has been destroyed")
    return graph


@cuda_call("cudaStreamBeginCapture")
def begin_capture(process: Process, handle: int, mode: int) -> None:
    stream = process.gpu.stream(handle)
    if handle in _UNCAPTURABLE_STREAMS:
        reason, hint = "the default stream cannot be captured", "make one with `cudaStreamCreate`"
        raise CudaError(Status.cudaErrorStreamCaptureUnsupported, reason, hint)
    if stream.capture:
        raise CudaError(Status.cudaErrorIllegalState, "the stream is being captured already")
    stream.capture = Graph()


@cuda_call("cudaStreamEndCapture")
def end_capture(process: Process, stream: int, result: int) -> None:
    gpu = process.gpu
    graph = gpu.stream(stream).capture
    if graph is None:
        raise CudaError(Status.cudaErrorIllegalState, "the stream is not being captured")
    for resource in gpu.handles.values():
        if isinstance(resource, Stream | Event) and resource.capture is graph:
            resource.capture = None
    give(process, "Q", result, 0 if graph.spoilt else gpu.add_handle(graph))
    if graph.spoilt:
        raise CudaError(Status.cudaErrorStreamCaptureInvalidated, "a call failed during capture")


@cuda_call("cudaGraphGetNodes")
def get_nodes(process: Process, handle: int, nodes: int, count: int) -> None:
    """The nodes can be counted and told apart, though no call takes one."""
    total = len(_graph(process, handle).work)
    if nodes:
        total = min(total, *process.memory.load("Q", count))
        process.memory.store(f"{total}Q", nodes, *(handle << 20 | n for n in range(total)))
    give(process, "Q", count, total)


@cuda_call("cudaGraphInstantiateWithFlags")
def instantiate(process: Process, result: int, graph: int, flags: int) -> None:
    give(process, "Q", result, process.gpu.add_handle(_graph(process, graph)))


@cuda_call("cudaGraphLaunch")
def launch(process: Process, graph: int, stream: int) -> None:
    for work in _graph(process, graph).work:
        process.gpu.enqueue(stream, work)


@cuda_call("cudaGraphDestroy", "cudaGraphExecDestroy")
def destroy(process: Process, graph: int) -> None:
    _graph(process, graph)
    del process.gpu.handles[graph]
