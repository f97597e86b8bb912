"""Streams and events."""

from __future__ import annotations

import time

from bgc.program.cuda.calls import cuda_call, give
from bgc.program.gpu import unknown_handle
from bgc.program.handles import BUILT_IN_STREAMS, Event, Stream
from bgc.program.process import Process
from bgc.program.status import CudaError, Status

_DISABLE_TIMING = 2
_GREATEST_PRIORITY = -5


def _event(process: Process, handle: int) -> Event:
    event = process.gpu.handles.get(handle)
    if not isinstance(event, Event):
        raise unknown_handle("event")
    return event


@cuda_call("cudaDeviceSynchronize", "cudaStreamSynchronize", quick=True)
def synchronize(process: Process, stream: int = 0) -> None:
    if graph := process.gpu.stream(stream).capture:
        graph.spoilt = True
        reason = "a stream cannot be waited for while it is being captured"
        raise CudaError(Status.cudaErrorStreamCaptureUnsupported, reason)
    with process.gpu.unawaited.waiting_for(stream):
        process.gpu.synchronize()


@cuda_call("cudaStreamCreateWithPriority")
def create_stream(process: Process, result: int, flags: int, priority: int) -> None:
    stream = Stream(flags=flags, priority=max(_GREATEST_PRIORITY, min(priority, 0)))
    give(process, "Q", result, process.gpu.add_handle(stream))


@cuda_call("cudaStreamGetFlags")
def get_flags(process: Process, stream: int, result: int) -> None:
    give(process, "I", result, process.gpu.stream(stream).flags)


@cuda_call("cudaStreamGetPriority")
def get_priority(process: Process, stream: int, result: int) -> None:
    give(process, "i", result, process.gpu.stream(stream).priority)


@cuda_call("cudaStreamDestroy")
def destroy_stream(process: Process, stream: int) -> None:
    process.gpu.stream(stream)
    if stream in BUILT_IN_STREAMS:
        raise unknown_handle("stream")
    del process.gpu.handles[stream]


@cuda_call("cudaStreamWaitEvent")
def wait_for_event(process: Process, stream: int, event: int, flags: int) -> None:
    """The event has passed already. If it was captured, the stream joins that capture."""
    waiting, awaited = process.gpu.stream(stream), _event(process, event)
    process.gpu.unawaited.join_streams()
    if awaited.capture:
        waiting.capture = awaited.capture
        waiting.last = list(dict.fromkeys(waiting.last + awaited.last))


@cuda_call("cudaEventCreateWithFlags")
def create_event(process: Process, result: int, flags: int) -> None:
    give(process, "Q", result, process.gpu.add_handle(Event(timed=not flags & _DISABLE_TIMING)))


@cuda_call("cudaEventDestroy")
def destroy_event(process: Process, event: int) -> None:
    _event(process, event)
    del process.gpu.handles[event]


@cuda_call("cudaEventRecord", quick=True)
def record_event(process: Process, handle: int, stream: int) -> None:
    gpu, event = process.gpu, _event(process, handle)
    event.capture, event.last = gpu.stream(stream).capture, gpu.stream(stream).last
    gpu.unawaited.note_work(stream)
    if event.timed and not event.capture:
        gpu.perform(gpu.device.synchronize, may_wait=False)
        event.seconds = time.perf_counter() - gpu.overhead


@cuda_call("cudaEventSynchronize", quick=True)
def synchronize_event(process: Process, event: int) -> None:
    _event(process, event)
    process.gpu.synchronize()


@cuda_call("cudaEventElapsedTime", quick=True)
def elapsed_time(process: Process, result: int, start: int, end: int) -> None:
    first, last = _event(process, start).seconds, _event(process, end).seconds
    if first is None or last is None:
        reason = "an event has not been recorded, or was created with `cudaEventDisableTiming`"
        raise CudaError(Status.cudaErrorInvalidResourceHandle, reason)
    process.gpu.unawaited.forget()  # A program may wait by asking until this succeeds.
    give(process, "f", result, (last - first) * 1000)
