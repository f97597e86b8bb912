"""Puts a race into the words of the source, with the fix that its shape suggests."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir import walk
from bgc.reference.intent import waits_on_volatile
from bgc.reference.layout import LANE_BITS, THREAD_BITS
from bgc.wasm import Allocation, Kind
from bgc.wasm.explain import Attempt, name_element
from bgc.wasm.findings import AlsoLabel, Finding, witnessed

_ATOMICS = {"+": "Add", "-": "Sub", "|": "Or", "&": "And", "^": "Xor"}


class Side(NamedTuple):
    attempt: Attempt
    number: int

    @property
    def span(self) -> Span:
        return self.attempt.site.span

    @property
    def action(self) -> str:
        assert self.attempt.thread
        return f"{self.attempt.thread.name} {self.attempt.verb}"


class Race(NamedTuple):
    kernel: ir.Function
    later: Side
    earlier: Side
    allocation: Allocation
    same_value: bool
    volatile: bool
    signalled: bool  # The later thread has read an atomic or a volatile.

    @property
    def across_blocks(self) -> bool:
        return bool((self.later.number ^ self.earlier.number) >> THREAD_BITS)

    @property
    def across_warps(self) -> bool:
        return bool((self.later.number ^ self.earlier.number) >> LANE_BITS)

    @property
    def one_expression(self) -> bool:
        """Whether both threads spell the element alike, as they do in `a[0] += x`."""
        later, earlier = self.later.span, self.earlier.span
        return later.text == earlier.text and abs(later.line - earlier.line) <= 1


def explain_race(race: Race) -> Finding:
    later, earlier = race.later, race.earlier
    message = (
        f"{later.action} {name_element(later.attempt, race.allocation)}, which {earlier.action} "
        f"at line {earlier.span.line}, and nothing orders the two"
    )
    labels = [Label(earlier.span, f"{earlier.action} it here")] * (earlier.span != later.span)
    if excuse := _excuse(race):
        diagnostic = codes.RACE.warning(later.span, message, excuse, labels)
    else:
        diagnostic = codes.RACE.error(later.span, message, _fix(race), labels)
    sides = (side.attempt.witness(race.allocation) for side in (later, earlier))
    return replace(witnessed(diagnostic, *sides), harmless=race.same_value)


def without_symptoms(findings: list[Diagnostic]) -> list[Diagnostic]:
    """A read that comes before another thread's write finds nothing set: that is the race again."""
    raced = {
        read.span
        for each in findings
        if isinstance(each, Finding) and each.code == codes.RACE.name and each.severity == "error"
        for read, write in (each.witnesses, reversed(each.witnesses))
        if read.action != "writes"
        and write.action == "writes"
        and write.span.text != read.span.text
    }
    kept = (_without(f, raced) if f.code == codes.UNINITIALIZED.name else f for f in findings)
    return [each for each in kept if each]


def _without(unset: Diagnostic, reads: set[Span]) -> Diagnostic | None:
    if unset.span in reads:
        return None
    labels = (e for e in unset.labels if not (isinstance(e, AlsoLabel) and e.span in reads))
    return replace(unset, labels=tuple(labels))


def _excuse(race: Race) -> str:
    """Why the hardware gives the intended answer, if it does."""
    if race.same_value:
        return "all store the same value, so the result is certain; one thread would be enough"
    if not race.volatile or race.one_expression:
        return ""
    if not race.across_warps:
        return (
            "this relies on a warp's lanes running in step, which GPUs since Volta do not "
            "promise; put __syncwarp() between the accesses, or use __shfl_down_sync"
        )
    if race.allocation.kind is not Kind.SHARED:
        return "volatile does not order threads; if the order matters, use atomics and fences"
    return ""


def _fix(race: Race) -> str:
    later, earlier = race.later.attempt, race.earlier.attempt
    builtins = _builtins(race.kernel)
    names = " ".join(name for _, name in builtins)
    is_indexed = re.search(r"\[.*[A-Za-z]", race.later.span.text)
    twins = (race.later.number - race.earlier.number) % (1 << THREAD_BITS) == 0
    overwrites = later.writes and earlier.writes and race.later.span == race.earlier.span
    if twins and is_indexed and (overwrites or "block_idx" not in names):
        return "every block uses the same indices: add blockIdx.x * blockDim.x to threadIdx.x"
    if (
        race.across_blocks
        and race.signalled
        and "atomic" in names
        and later.atomic == earlier.atomic
    ):
        return "if an atomic or a flag hands this over, call __threadfence() just before setting it"
    if race.signalled and race.across_warps and not race.across_blocks and _polls(race.kernel):
        return "if a flag hands this over, call __threadfence_block() just before setting it"
    if race.one_expression and (atomic := _atomic_for(race)):
        return f"another thread can come between the read and the write: use {atomic}"
    if overwrites:
        return "give each thread its own element, or let only one thread write it"
    if not race.across_blocks:
        fix = _barrier_fix(race, builtins)
        if "block_idx" in names and race.allocation.kind is not Kind.SHARED:
            fix += "; if other blocks use it too, no barrier helps: write to a second array"
        return fix
    if later.atomic != earlier.atomic and later.writes and earlier.writes:
        return "no barrier orders different blocks: set it before the launch, with cudaMemset"
    return "no barrier orders different blocks: write to a second array, or use two launches"


# A loop of launches meets the same race each time.
_functions = lru_cache(maxsize=16)(walk.reachable_functions)


@lru_cache(maxsize=16)
def _polls(kernel: ir.Function) -> bool:
    return any(waits_on_volatile(each.body or ()) for each in _functions(kernel))


def _barrier_fix(race: Race, builtins: list[tuple[Span, str]]) -> str:
    first, last = sorted((race.later, race.earlier), key=lambda side: side.span.start)
    between = {
        name
        for span, name in builtins
        if span.file is first.span.file and first.span.start < span.start < last.span.start
    }
    in_warp = "" if race.across_warps else "; if only one warp gets here, use __syncwarp()"
    starts = (each.span for each in _functions(race.kernel))
    if any(
        s.file is first.span.file and first.span.start < s.start < last.span.start for s in starts
    ):
        return f"put __syncthreads() between the two accesses, for every thread{in_warp}"
    if first.span.line == last.span.line and not between:
        fix = "put __syncthreads() after each step, outside any test of the thread"
        return f"{fix}; if it still races, read into a local, sync, then write{in_warp}"
    if between & {"barrier", "barrier_count"}:
        return (
            "the barrier between them does not keep one turn of the loop from the next: "
            f"add a __syncthreads() after line {last.span.line} that every thread reaches"
        )
    fix = f"put __syncthreads() between lines {first.span.line} and {last.span.line}"
    if "warp_sync" in between and race.across_warps:
        return f"these threads are in different warps, which __syncwarp() does not order: {fix}"
    if between & {"fence_block", "fence_device"}:
        return f"a fence does not wait for other threads: {fix}"
    return f"{fix}, where every thread reaches it{in_warp}"


def _atomic_for(race: Race) -> str:
    """The atomic that does what an update in the source does."""
    span = (race.later if race.later.attempt.writes else race.earlier).span
    line, place = span.file.line_text(span.line), re.escape(span.text)
    update = re.search(
        rf"{place}\s*(?:([-+|&^])[=+-]|=\s*{place}\s*([-+|&^]))|([-+])\3{place}", line
    )
    if update:
        return f"atomic{_ATOMICS[next(filter(None, update.groups()))]}"
    if race.later.attempt.writes and race.earlier.attempt.writes:
        return ""
    return "the atomic that does both, such as atomicAdd, atomicMax or atomicCAS"


@lru_cache(maxsize=16)
def _builtins(kernel: ir.Function) -> list[tuple[Span, str]]:
    """Those in the library count at the user's call."""

    def own(nodes: Iterable[ir.Node]) -> list[tuple[Span, str]]:
        return [(n.span, n.builtin.name) for n in nodes if isinstance(n, ir.Perform | ir.Intrinsic)]

    found = []
    for function in _functions(kernel):
        nodes = list(walk.descendants(*function.body or ()))
        found += own(nodes)
        for call in nodes:
            if isinstance(call, ir.Call) and call.function.span.file.library:
                inner = own(walk.descendants(*call.function.body or ()))
                found += [(call.span, name) for _, name in inner]
    return found
