"""The stream captures that are under way, and the calls that they rule out.

Each such call fails, and spoils the capture, as in CUDA.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from bgc.ir.walk import reached
from bgc.program.handles import LEGACY_STREAMS, Event, Graph, Resource, Stream
from bgc.program.status import CudaError, Status

_NON_BLOCKING = 1
_RELAXED = 2
_NO_WAITING = "what is being captured has not run, and cannot be waited for"


class _Capture(NamedTuple):
    """`streams` begins with the one on which it began. `events` were recorded in it."""

    streams: list[Stream]
    events: list[Event]
    is_relaxed: bool


class Captures:
    def __init__(self) -> None:
        self._active: dict[Graph, _Capture] = {}

    def begin(self, stream: Stream, mode: int) -> None:
        if stream.capture:
            raise CudaError(Status.cudaErrorIllegalState, "the stream is being captured already")
        stream.capture, stream.last = Graph(), []
        self._active[stream.capture] = _Capture([stream], [], mode == _RELAXED)

    def end(self, stream: Stream) -> Graph:
        graph, last = stream.capture, stream.last
        if graph is None or graph not in self._active:
            raise CudaError(Status.cudaErrorIllegalState, "the stream is not being captured")
        if stream is not self._active[graph].streams[0]:
            reason = "the capture began on another stream"
            raise _spoil([graph], Status.cudaErrorStreamCaptureUnmatched, reason)
        streams, events, _ = self._active.pop(graph)
        members: list[Stream | Event] = [*streams, *events]
        for each in members:
            if each.capture is graph:
                each.capture, each.last = None, []
        require_unspoilt(graph)
        if len(reached(last, lambda node: node.after)) < len(graph.nodes):
            reason = "another stream has captured work that this one does not wait for"
            hint = "record an event on that stream, and call `cudaStreamWaitEvent` on this one"
            raise CudaError(Status.cudaErrorStreamCaptureUnjoined, reason, hint)
        return graph

    def forget(self, stream: Stream) -> None:
        """One that is destroyed takes with it a capture that began on it."""
        if stream.capture in self._active and self._active[stream.capture].streams[0] is stream:
            with suppress(CudaError):
                self.end(stream)

    def spoil(self, stream: Resource | None) -> None:
        """For a launch that is refused."""
        if isinstance(stream, Stream) and stream.capture in self._active:
            stream.capture.spoilt = True

    def record(self, event: Event, stream: Stream) -> None:
        event.capture, event.last = stream.capture, stream.last
        event.is_recorded = stream.capture is None
        if stream.capture in self._active:
            self._active[stream.capture].events.append(event)

    def join(self, handle: int, stream: Stream, event: Event) -> None:
        """A stream that waits for a captured event is captured too."""
        ours, theirs = stream.capture, event.capture
        if theirs is None:
            self.require_usable(handle)
            if ours and event.is_recorded:
                reason = "a captured stream cannot wait for an event from outside its capture"
                raise _spoil([ours], Status.cudaErrorStreamCaptureIsolation, reason)
            return
        if handle in LEGACY_STREAMS:
            reason = "the default stream cannot wait for a captured event"
            raise _spoil([theirs], Status.cudaErrorStreamCaptureImplicit, reason)
        if ours is None:
            self._active[theirs].streams.append(stream)
        elif ours is not theirs:
            reason = "the stream and the event are in different captures"
            raise _spoil([ours, theirs], Status.cudaErrorStreamCaptureMerge, reason)
        stream.capture, stream.last = theirs, list(dict.fromkeys(stream.last + event.last))

    def require_usable(self, handle: int) -> None:
        """The default stream waits for all others, but for those that are non-blocking."""
        if self._active and handle in LEGACY_STREAMS:
            blocking = [
                graph
                for graph, capture in self._active.items()
                if any(not stream.flags & _NON_BLOCKING for stream in capture.streams)
            ]
            if blocking:
                reason = "it uses the default stream while another is being captured"
                hint = "pass the captured stream: fourth in `<<<...>>>`, or to an `Async` call"
                raise _spoil(blocking, Status.cudaErrorStreamCaptureImplicit, reason, hint)

    def require_none(self, unless_relaxed: bool = False) -> None:
        """For a call that waits, allocates or frees."""
        graphs = [g for g, each in self._active.items() if not (unless_relaxed and each.is_relaxed)]
        if graphs:
            reason = "it cannot be called while a stream is being captured"
            hint = "call it before `cudaStreamBeginCapture`, or after `cudaStreamEndCapture`"
            raise _spoil(graphs, Status.cudaErrorStreamCaptureUnsupported, reason, hint)


def require_unspoilt(graph: Graph) -> None:
    if graph.spoilt:
        raise CudaError(Status.cudaErrorStreamCaptureInvalidated, "a call failed during capture")


def require_uncaptured(resource: Stream | Event, reason: str = _NO_WAITING) -> None:
    if resource.capture:
        status = Status.cudaErrorCapturedEvent
        if isinstance(resource, Stream):
            status = Status.cudaErrorStreamCaptureUnsupported
        raise _spoil([resource.capture], status, reason)


def _spoil(graphs: Iterable[Graph], status: Status, reason: str, hint: str = "") -> CudaError:
    for graph in graphs:
        graph.spoilt = True
    return CudaError(status, reason, hint)
