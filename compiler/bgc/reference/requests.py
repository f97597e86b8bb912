"""Answers what a kernel's threads ask of Python: output, child launches and findings."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bgc import ir
from bgc.analysis.geometry import child_refusal
from bgc.diagnostics import Diagnostic, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir.pointers import split_pointer
from bgc.printf import format_c
from bgc.reference import explain, races
from bgc.reference.fills import FILLED_BYTE, fill_warnings
from bgc.reference.job import Job, Queued
from bgc.reference.layout import THREAD_BITS, Block, Divergence, Thread, grid
from bgc.reference.outcome import Outcome
from bgc.reference.routines import scheduler
from bgc.wasm import Allocation, Fault, Loaded
from bgc.wasm.explain import Argument, Attempt, Overrun, explain_overrun
from bgc.wasm.findings import Finding, Who
from bgc.wasm.layout import ALIGN_SHIFT, ARGUMENTS, Access, Request
from bgc.wasm.processor import Handler
from bgc.wasm.supervisor import Supervisor
from bgc.wasm.values import slot_format

MAX_PRINTED = 1 << 18
_WAITING_STREAM = 5  # A copy on it is made at once, after all that the grid has queued.


class KernelSupervisor(Supervisor):
    """`room` is how much more work the threads may queue."""

    def __init__(
        self, loaded: Loaded, job: Job, outcome: Outcome, room: int, max_output: int | None
    ) -> None:
        super().__init__(loaded)
        self.job, self.outcome = job, outcome
        self.words = self.machine.processor.words
        self.grid = grid.within(self.words)
        self.queued: list[Queued] = []
        self.on_wait: Callable[[Span], None] = lambda _: None
        self.room, self._max_output = room, max_output
        self._printed: list[tuple[int, bytes]] = []
        self._printed_bytes = sum(map(len, outcome.printed)) if max_output is not None else 0
        self.handlers |= {
            Request.PRINT: self._print,
            Request.LAUNCH: self._queue_launch,
            Request.QUEUE: self._queue_transfer,
            Request.BAD_ACCESS: partial(self._explain_once, self._bad_access),
            Request.OVERRUN: partial(self._explain_once, self._overrun),
            Request.UNALIGNED_MATRIX: self._unaligned_matrix,
            Request.LONG_SHUFFLE: self._long_shuffle,
            Request.RACE: partial(self._explain_once, self._race),
            Request.UNSET: partial(self._explain_once, self._unset),
            Request.DIVERGENCE: self._divergence,
        }

    def close(self) -> None:
        """Breaks its cycles, or each launch would leave work for the garbage collector."""
        self.handlers.clear()
        self.on_wait = lambda _: None

    def _running(self) -> Thread:
        return Thread(self.grid.thread, self.words)

    def thread(self) -> Who:
        return self.job.who(self._running().number + self.grid.rank)

    def span(self, site: int) -> Span:
        span = super().span(site)
        return self.job.kernel.span if span.file.library else span

    def root(self) -> ir.Function:
        return self.job.kernel

    def calls_in_progress(self) -> list[Span]:
        """Those of the running thread. Beyond the scheduler lie the host's, or a parent's."""
        from bgc.wasm.backtrace import calls_in_progress

        within = scheduler.run_grid.__name__
        return calls_in_progress(self.loaded, self.machine.device_sites, within)

    def trace_fault(self, fault: Fault) -> None:
        """A step limit also ends the check of a long, clean launch, which must not pay for this."""
        if fault.diagnostic.code != codes.STEP_LIMIT.name:
            super().trace_fault(fault)

    def _traced_for_two(self, finding: Finding, first: Who, second: Who) -> Finding:
        from bgc.wasm.callers import with_callers_of_both

        names, other = (first.name, second.name), finding.witnesses[-1].span
        return with_callers_of_both(finding, self.paths(), self.calls_in_progress, names, other)

    def note(self, diagnostic: Diagnostic) -> None:
        """Keeps the first of its kind at a place."""
        findings = self.outcome.findings
        if all((each.code, each.span) != (diagnostic.code, diagnostic.span) for each in findings):
            findings.append(diagnostic)

    def _values(self, site: int) -> tuple[ir.Perform, tuple[int, ...]]:
        statement = self.machine.site(site).subject
        assert isinstance(statement, ir.Perform)
        slots = slot_format(argument.type for argument in statement.arguments)
        return statement, slots.unpack_from(self.machine.processor.bytes, ARGUMENTS)

    # Output

    def _print(self, site: int, *_: int) -> None:
        if len(self.outcome.printed) + len(self._printed) >= MAX_PRINTED:
            message = (
                f"a launch keeps its first {MAX_PRINTED:,} calls of printf, and drops the rest"
            )
            self.note(codes.PRINT_LIMIT.warning(self.span(self.state.caller), message))
            return
        format_, *values = self._values(site)[1]
        text = format_c(self._string(format_) if format_ else b"", values, self._string)
        self._printed_bytes += len(text)
        if self._max_output is not None and self._printed_bytes > self._max_output:
            message = f"the kernel has printed more than {self._max_output:,} bytes"
            raise Fault(codes.OUTPUT_LIMIT.error(self.span(self.state.caller), message))
        self._printed.append((self._running().number >> THREAD_BITS, text))

    def _string(self, pointer: int, most: int = -1) -> bytes:
        with suppress(Fault):
            return self.machine.string(pointer, most)
        return b"(null)"

    def hand_over_output(self) -> None:
        """Block by block, even where blocks took turns."""
        self._printed.sort(key=lambda record: record[0])
        self.outcome.printed += [text for _, text in self._printed]
        self._printed.clear()

    # Child launches

    def _queue(self, work: Job | Callable[[], None], stream: int) -> None:
        span = self.span(self.state.caller)
        if len(self.queued) >= self.room:
            message = "the kernel has queued more child launches and copies than the limit"
            raise Fault(codes.LAUNCH_LIMIT.error(span, message))
        self.queued.append(Queued(work, stream, span))

    def _queue_launch(self, site: int, *_: int) -> None:
        kernel, blocks, block, shared_bytes, stream, arguments = self.read_launch(site)
        span = self.span(self.state.caller)
        if refusal := child_refusal(kernel, blocks, block, shared_bytes, span):
            self.note(replace(refusal, message=f"{refusal.message}, in {self.thread().name}"))
        else:
            self._queue(Job(kernel, blocks, block, shared_bytes, arguments, span), stream)

    def _queue_transfer(self, site: int, *_: int) -> None:
        statement, (destination, source, size, stream) = self._values(site)
        move: Callable[[int, int, int], None] = self.machine.copy
        if statement.builtin.name == "queue_fill":
            for warning in fill_warnings(source, self.span(self.state.caller)):
                self.note(warning)
            move, source = self.machine.fill, FILLED_BYTE
        if stream == _WAITING_STREAM:
            self.machine.processor.call_back(partial(self.on_wait, self.span(self.state.caller)))
            move(destination, source, size)
            return
        self._queue(partial(move, destination, source, size), stream)

    # Findings

    def attempt(self, pointer: int, access: int) -> Attempt:
        attempt, job = super().attempt(pointer, access), self.job
        overrun = Overrun(self.grid.overrun_index, self.grid.overrun_stride)
        attempt = attempt._replace(overrun=overrun if overrun.stride else None)
        if job.kernel.span.file.library:  # Its parameters and its grid mean nothing to the user.
            return attempt
        number, _ = split_pointer(attempt.pointer)
        written = re.findall(r"[\w.]+", attempt.site.span.text)
        arguments = (
            Argument(name, start)
            for name, start, _ in job.pointers()
            if name and split_pointer(start)[0] == number
        )
        argument = max(arguments, key=lambda each: each.name in written, default=None)
        return attempt._replace(launched=job.block_count * job.block_size, argument=argument)

    def _allocation(self, pointer: int) -> Allocation:
        allocation = self.machine.allocation(pointer)
        assert allocation
        return allocation

    def _explain_once(self, handler: Handler, pointer: int, *more: int) -> None:
        """Words take ten times as long as a small launch, and a loop meets its bug at each turn."""
        job, thread = self.job, self._running().number + self.grid.rank
        launch = job.kernel, job.grid, job.block, job.shared_bytes, *job.arguments
        access = (
            self.state.request,
            thread,
            self.machine.allocation(pointer % 2**64),
            pointer,
            *more,
        )
        self.machine.findings.recall((*launch, *access), partial(handler, pointer, *more))

    def _overrun(self, pointer: int, access: int, tally: int, _: int) -> None:
        finding = explain_overrun(self.attempt(pointer, access), self._allocation(pointer))
        self.machine.findings.add(tally, self.traced(finding))

    def _unaligned_matrix(self, pointer: int, site: int, tally: int, _: int) -> None:
        pointer %= 2**64
        allocation = self.machine.allocation(pointer)
        finding = explain.explain_matrix(self.span(site), self.thread(), pointer, allocation)
        self.machine.findings.add(tally, self.traced(finding))

    def _long_shuffle(self, distance: int, site: int, tally: int, _: int) -> None:
        finding = explain.explain_shuffle(self.span(site), self.thread(), distance)
        self.machine.findings.add(tally, self.traced(finding))

    def _race(self, pointer: int, access: int, stamp: int, tally: int) -> None:
        number, running = stamp % 2**64 >> ALIGN_SHIFT, self._running()
        later = self.attempt(pointer, access)
        earlier = self.attempt(pointer, stamp % (1 << ALIGN_SHIFT))
        earlier = earlier._replace(thread=self.job.who(number), size=later.size)
        race = races.Race(
            self.job.kernel,
            races.Side(later, running.number),
            races.Side(earlier._replace(alignment=later.alignment), number),
            self._allocation(pointer),
            same_value=bool(tally & 1),
            volatile=bool(access & stamp & Access.VOLATILE),
            signalled=bool(running.acquired or Block(self.grid.block, self.words).acquired),
        )
        threads = self.thread(), self.job.who(number)
        finding = self._traced_for_two(races.explain_race(race), *threads)
        self.machine.findings.add(tally & ~1, finding)

    def _unset(self, pointer: int, access: int, tally: int, _: int) -> None:
        attempt, allocation = self.attempt(pointer, access), self.machine.allocation(pointer)
        just_set = attempt.size if access & Access.ATOMIC else 0
        set_bytes = self._set_prefix(pointer, just_set) if allocation else 0
        finding = explain.explain_unset(attempt, allocation, set_bytes)
        self.machine.findings.add(tally, self.traced(finding))

    def _set_prefix(self, pointer: int, just_set: int) -> int:
        """Leaves out the bytes at `pointer` that the access itself has `just_set`."""
        set_map, (_, offset) = self.machine.set_map(pointer), split_pointer(pointer)
        if just_set:
            set_map = memoryview(bytearray(set_map))
            set_map[offset : offset + just_set] = bytes(just_set)
        found = re.fullmatch(rb"(\x01++)\0*+", set_map)
        return found.end(1) if found else 0

    def waiter(self, address: int) -> explain.Waiter:
        thread = Thread(address, self.words)
        who = self.job.who(thread.number)
        return explain.Waiter(who, thread.number, self.span(thread.site), thread.mask)

    def _divergence(self, problem: int, first: int, second: int, tally: int) -> None:
        if problem == Divergence.GRID_TOO_LARGE:
            message = "the grid has too many threads for all to be resident, so it cannot sync"
            hint = "launch fewer blocks, and give each thread a loop"
            raise Fault(codes.LAUNCH_LIMIT.error(self.waiter(first).span, message, hint))
        waiters = self.waiter(first), self.waiter(second)
        finding = explain.explain_divergence(Divergence(problem), *waiters)
        self.machine.findings.add(tally, self._traced_for_two(finding, *(w.who for w in waiters)))
