"""Streams and events."""

from __future__ import annotations

import time
from functools import partial

from bgc.program.captures import require_uncaptured
from bgc.program.cuda.calls import cuda_call, give, invalid_value, require_flags
from bgc.program.gpu import Gpu, unknown_handle
from bgc.program.handles import BUILT_IN_STREAMS, Event, NodeType, Stream
from bgc.program.process import Process, supplies
from bgc.program.status import CudaError, Status

_STREAM_FLAGS, _EVENT_FLAGS, _EXTERNAL = 0x1, 0x7, 0x1
_DISABLE_TIMING, _INTERPROCESS = 2, 4
_GREATEST_PRIORITY = -5


def _event(process: Process, handle: int) -> Event:
    event = process.gpu.handles.get(handle)
    if not isinstance(event, Event):
        raise unknown_handle("event")
    return event


@cuda_call("cudaDeviceSynchronize", quick=True)
def synchronize(process: Process) -> None:
    process.gpu.captures.require_none()
    finish_stream(process, 0)


@cuda_call("cudaStreamSynchronize", quick=True)
def synchronize_stream(process: Process, stream: int) -> None:
    finish_stream(process, stream)
    process.gpu.captures.require_none(unless_relaxed=True)


@cuda_call("__bgc_finish_stream", quick=True)
def finish_stream(process: Process, stream: int) -> None:
    require_uncaptured(process.gpu.stream(stream))
    process.gpu.captures.require_usable(stream)
    with process.gpu.unawaited.waiting_for(stream):
        process.gpu.synchronize()


@cuda_call("__bgc_reach_host_call", quick=True)
def reach_host_call(process: Process, stream: int, fault: int) -> None:
    """In CUDA the call only queues the function, so a kernel's fault is not the call's own."""
    gpu, reason = process.gpu, "a callback cannot be captured, though `cudaLaunchHostFunc` can"
    require_uncaptured(gpu.stream(stream), reason)
    gpu.captures.require_usable(stream)
    with gpu.unawaited.waiting_for(stream):
        give(process, "i", fault, gpu.end_work())


@supplies("__bgc_may_wait", quick=True)
def may_wait(process: Process) -> None:
    """For a library's call that has nothing to wait for here, but may hold the host in CUDA."""
    process.gpu.unawaited.forget()


@cuda_call("cudaStreamCreateWithPriority")
def create_stream(process: Process, result: int, flags: int, priority: int) -> None:
    require_flags(flags, _STREAM_FLAGS)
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
    if stream in BUILT_IN_STREAMS:
        raise unknown_handle("stream")
    process.gpu.captures.forget(process.gpu.stream(stream))
    del process.gpu.handles[stream]


@cuda_call("cudaStreamWaitEvent")
def wait_for_event(process: Process, stream: int, event: int, flags: int) -> None:
    """The event has passed already. If it was captured, the stream joins that capture."""
    require_flags(flags, _EXTERNAL)
    waiting, awaited = process.gpu.stream(stream), _event(process, event)
    process.gpu.unawaited.join_streams()
    process.gpu.captures.join(stream, waiting, awaited)


@cuda_call("cudaEventCreateWithFlags")
def create_event(process: Process, result: int, flags: int) -> None:
    require_flags(flags, _EVENT_FLAGS)
    if flags & _INTERPROCESS and not flags & _DISABLE_TIMING:
        raise invalid_value("an event for other processes needs `cudaEventDisableTiming`")
    give(process, "Q", result, process.gpu.add_handle(Event(timed=not flags & _DISABLE_TIMING)))


@cuda_call("cudaEventDestroy")
def destroy_event(process: Process, event: int) -> None:
    _event(process, event)
    del process.gpu.handles[event]


@cuda_call("cudaEventRecord", quick=True)
def record_event(process: Process, handle: int, stream: int) -> None:
    gpu, event = process.gpu, _event(process, handle)
    gpu.captures.require_usable(stream)
    gpu.captures.record(event, gpu.stream(stream))
    gpu.unawaited.note_work(stream)
    if event.timed and not event.capture:
        gpu.perform(gpu.device.synchronize, may_wait=False)
        _reach(gpu, event)


def _reach(gpu: Gpu, event: Event) -> None:
    """For when the work before it has ended."""
    event.is_recorded = True
    if event.timed:
        event.seconds = time.perf_counter() - gpu.overhead


@cuda_call("cudaEventRecordWithFlags", quick=True)
def record_event_with_flags(process: Process, handle: int, stream: int, flags: int) -> None:
    """An external record is a node of the graph, which records the event at each launch."""
    require_flags(flags, _EXTERNAL)
    gpu = process.gpu
    if not flags:
        record_event(process, handle, stream)
    elif gpu.stream(stream).capture:
        reach = partial(_reach, gpu, _event(process, handle))
        gpu.capture(gpu.stream(stream), NodeType.EVENT_RECORD, [gpu.device.synchronize, reach])
    else:
        reason = "`cudaEventRecordExternal` is for a stream that is being captured"
        raise CudaError(Status.cudaErrorIllegalState, reason)


@cuda_call("cudaEventSynchronize", quick=True)
def synchronize_event(process: Process, event: int) -> None:
    require_uncaptured(_event(process, event))
    process.gpu.captures.require_none(unless_relaxed=True)
    process.gpu.synchronize()


@cuda_call("cudaEventElapsedTime", quick=True)
def elapsed_time(process: Process, result: int, start: int, end: int) -> None:
    events = _event(process, start), _event(process, end)
    if any(each.capture for each in events):
        raise CudaError(Status.cudaErrorCapturedEvent, "an event is in a capture, so has no time")
    first, last = (each.seconds for each in events)
    if first is None or last is None:
        reason = "an event has not been recorded, or was created with `cudaEventDisableTiming`"
        raise CudaError(Status.cudaErrorInvalidResourceHandle, reason)
    process.gpu.unawaited.forget()  # A program may wait by asking until this succeeds.
    give(process, "f", result, (last - first) * 1000)
