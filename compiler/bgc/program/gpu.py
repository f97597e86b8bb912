"""CUDA's context: the order of work, and its errors."""

from __future__ import annotations

import itertools
import re
from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial

from bgc.diagnostics import Diagnostic, KernelError, Span
from bgc.diagnostics.calls import called_name
from bgc.diagnostics.codes import program as codes
from bgc.diagnostics.codes.runtime import INVALID_SHARED_MEMORY
from bgc.overhead import overhead_seconds
from bgc.program.captures import Captures, require_unspoilt
from bgc.program.console import Console
from bgc.program.cooperative import syncs_grid, uncooperative
from bgc.program.findings import Findings
from bgc.program.handles import (
    Graph,
    Node,
    NodeType,
    Resource,
    Step,
    Stream,
    Work,
    built_in_handles,
)
from bgc.program.kernel_output import KernelOutput
from bgc.program.settings import Settings
from bgc.program.status import CudaError, Status
from bgc.program.unawaited import UnawaitedWork
from bgc.runtime import Device, Options
from bgc.runtime.libraries import LIBRARIES, name_launch
from bgc.wasm import Fault, LaunchRequest, Loaded

_CLOCKS = ("cudaEventElapsedTime", "__bgc_nanoseconds")
_PUBLIC_CALLS = "|".join([r"cuda[A-Z]\w*", *(each.functions for each in LIBRARIES)])

# What CUDA returns after a kernel stops. Any other stop, such as a deadlock, ends the program.
_STOPS = {
    "assert": Status.cudaErrorAssert,
    "misaligned": Status.cudaErrorMisalignedAddress,
    "trap": Status.cudaErrorLaunchFailure,
    "launch-limit": Status.cudaErrorLaunchFailure,
    "host-pointer": Status.cudaErrorIllegalAddress,
    "null-pointer": Status.cudaErrorIllegalAddress,
    "out-of-bounds": Status.cudaErrorIllegalAddress,
    "stack-overflow": Status.cudaErrorIllegalAddress,
    "use-after-free": Status.cudaErrorIllegalAddress,
    "wild-pointer": Status.cudaErrorIllegalAddress,
}


@dataclass(frozen=True)
class KernelStep:
    """Work that is one launch."""

    gpu: Gpu
    request: LaunchRequest

    def __call__(self) -> None:
        unawaited = self.gpu.unawaited
        with unawaited.watching(self.request) if unawaited.possible else nullcontext():
            self.gpu.run_kernels([self.request])


class Gpu:
    """Work runs in the order issued, which every use of streams allows."""

    def __init__(
        self, loaded: Loaded, options: Options, console: Console, findings: Findings
    ) -> None:
        self._loaded, self._console, self._findings = loaded, console, findings
        self._output = KernelOutput(console, findings)
        self.reads_clock = any(each.name in _CLOCKS for each in loaded.module.functions)
        self.device = Device(
            loaded.machine, options, self._output.hold, findings.add, self.reads_clock
        )
        self.unawaited = UnawaitedWork(loaded, self.device.peek, findings.add)
        loaded.machine.on_recall = self._recall
        self.overhead = 0.0  # Seconds of compiling and checking, which clocks leave out.
        self.last_error = Status.cudaSuccess
        # A kernel's fault stops all later work at once, but calls report it only after a wait.
        self._fault = self.sticky_error = Status.cudaSuccess
        self.handles = built_in_handles()
        self.captures = Captures()
        self.graph_steps: deque[Step] = deque()  # What is left of the graph that is running.
        self._new_handles = itertools.count(0x100, 0x10)
        self.allocations: set[int] = set()
        self.lost_in_reset: set[int] = set()
        self.symbols_with_known_address: set[int] = set()
        self.settings = Settings()

    def call(self, name: str, span: Span, body: Work, needs_context: bool = True) -> Status:
        """Runs the body of a runtime call, and keeps and explains its error."""
        try:
            if needs_context and self.sticky_error:
                raise CudaError(self.sticky_error)
            body()
        except CudaError as error:
            self.last_error = error.status
            if error.finding:
                self._findings.add(error.finding)
            elif error.reason:
                self.explain(name, span, error.status.name, error.reason, error.hint)
            return error.status
        return Status.cudaSuccess

    def explain(self, name: str, span: Span, status: str, reason: str, hint: str = "") -> None:
        message = f"{_what_failed(name, span)} with {status}: {reason}"
        self._findings.add(codes.CUDA_ERROR.warning(span, message, hint))

    def on_launch(self, request: LaunchRequest) -> None:
        """Comes on WebAssembly's thread. A launch that needs no compiling or GPU stays there."""
        call = partial(self.call, request.kernel.name, request.span, partial(self.launch, request))
        if self.device.repeats_on_cpu(request):
            call()
        else:
            self._loaded.machine.processor.call_back(call)

    def launch(self, request: LaunchRequest, cooperative: bool = False) -> None:
        try:
            self.device.geometry(
                request.kernel, request.grid, request.block, request.shared_bytes, request.span
            )
            if self.settings.most_dynamic_shared:
                self._require_allowed_shared(request)
        except KernelError as refusal:
            warning = _as_warning(refusal.diagnostics[0], request)
            self.captures.spoil(self.handles.get(request.stream))
            raise CudaError(Status.cudaErrorInvalidValue, finding=warning) from None

        if not cooperative and syncs_grid(request.kernel):
            self._findings.add(uncooperative(request))
        step = KernelStep(self, request)
        if node := self.enqueue(request.stream, NodeType.KERNEL, step, may_wait=False):
            node.launch = request

    def _require_allowed_shared(self, request: LaunchRequest) -> None:
        asked = request.shared_bytes
        if asked > (most := self.settings.most_dynamic_shared.get(request.kernel, asked)):
            message = (
                f"it asks for {asked:,} bytes of dynamic shared memory, "
                f"and `cudaFuncSetAttribute` has allowed it {most:,}"
            )
            raise KernelError(INVALID_SHARED_MEMORY.error(request.span, message))

    def run_kernels(self, requests: Sequence[LaunchRequest], in_graph: bool = False) -> None:
        """Those that follow each other in a graph may become one plan."""
        for request in requests:
            self.settings.launched[request.kernel] = None
        if in_graph and self.device.replay(self._loaded, requests):
            return
        for request in requests:
            self._output.latest_launch = request.span
            shape = request.kernel, request.grid, request.block, request.shared_bytes
            self.device.launch(self._loaded, *shape, request.arguments, request.span)

    def enqueue(
        self, handle: int, kind: NodeType, work: Work, may_wait: bool = True
    ) -> Node | None:
        """Gives the node, if the stream is being captured."""
        stream = self.stream(handle)
        if stream.capture:
            return self.capture(stream, kind, [work])
        self.captures.require_usable(handle)
        self.perform(work, may_wait)
        return None

    def capture(self, stream: Stream, kind: NodeType, steps: list[Step]) -> Node:
        assert stream.capture is not None
        require_unspoilt(stream.capture)
        node = self.add_node(stream.capture, Node(kind, steps, stream.last))
        stream.last = [node]
        return node

    def add_node(self, graph: Graph, node: Node) -> Node:
        node.graph, node.handle = graph, self.add_handle(node)
        graph.nodes.append(node)
        return node

    def perform(self, work: Work, may_wait: bool = True) -> None:
        """`may_wait` is whether CUDA might hold the host until earlier work has ended."""
        self._console.flush()
        if may_wait:
            self.unawaited.forget()
        if not self._fault:
            self._account(work)

    def _recall(self, number: int) -> None:
        self._console.flush()
        self._account(partial(self.device.recall, number))

    def _account(self, work: Work) -> None:
        """Keeps its overhead, and the fault that it meets."""
        before = overhead_seconds()
        try:
            work()
        except KernelError as error:
            stop = error.diagnostics[0]
            if stop.code not in _STOPS:
                raise Fault(stop) from None
            self._fault = _STOPS[stop.code]
        finally:
            self.overhead += overhead_seconds() - before

    def end_work(self) -> Status:
        """Shows what the work so far has printed, and gives the fault that it has met."""
        self.perform(self.device.synchronize)
        self._output.show()
        return self._fault

    def synchronize(self) -> None:
        if fault := self.end_work():
            self.fail_for_good(fault)
            raise CudaError(fault)

    def fail_for_good(self, status: Status) -> None:
        self._fault = self.sticky_error = status

    def finish(self) -> None:
        """Finds what queued launches ran into, but as in CUDA, what they printed is lost."""
        self.perform(self.device.synchronize)
        self._output.warn_if_lost()

    def add_handle(self, resource: Resource) -> int:
        handle = next(self._new_handles)
        self.handles[handle] = resource
        return handle

    def stream(self, handle: int) -> Stream:
        stream = self.handles.get(handle)
        if not isinstance(stream, Stream):
            raise unknown_handle("stream")
        return stream


def unknown_handle(what: str) -> CudaError:
    reason = f"the {what} was never created, or has been destroyed, perhaps by `cudaDeviceReset`"
    return CudaError(Status.cudaErrorInvalidResourceHandle, reason)


def _what_failed(name: str, call: Span) -> str:
    """`name` is a kernel's, or that of a function which the user's call may only lead to."""
    if spelt := called_name(call, _PUBLIC_CALLS):
        return f"`{spelt}` failed"
    if re.fullmatch(_PUBLIC_CALLS, name):
        return f"this call failed in `{name}`"
    return "this call failed" if name.startswith("__bgc") else f"`{name}` failed"


def _as_warning(refusal: Diagnostic, launch: LaunchRequest) -> Diagnostic:
    message = f"{name_launch(launch)} did not run: {refusal.message}"
    return replace(refusal, severity="warning", message=message)
