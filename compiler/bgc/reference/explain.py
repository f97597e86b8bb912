"""Puts races, unset values and missed barriers into the words of the source."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.reference.layout import LANE_BITS, THREAD_BITS, WARP_SIZE, Divergence
from bgc.wasm import Allocation, Kind
from bgc.wasm.explain import Attempt, name_element, origin_labels, quote
from bgc.wasm.findings import Finding, Who, Witness, witnessed


class Side(NamedTuple):
    attempt: Attempt
    number: int

    @property
    def action(self) -> str:
        assert self.attempt.thread
        return f"{self.attempt.thread.name} {self.attempt.verb}"


class Race(NamedTuple):
    later: Side
    earlier: Side
    allocation: Allocation
    same_value: bool
    volatile: bool
    signalled: bool  # The later thread has read an atomic or a volatile.


class Waiter(NamedTuple):
    who: Who
    number: int
    span: Span
    mask: int


def explain_race(race: Race) -> Finding:
    sides = (side.attempt.witness(race.allocation) for side in (race.later, race.earlier))
    return replace(witnessed(_word_race(race), *sides), harmless=race.same_value)


def _word_race(race: Race) -> Diagnostic:
    later, earlier = race.later, race.earlier
    span, other = later.attempt.site.span, earlier.attempt.site.span
    target = name_element(later.attempt, race.allocation)
    apart = later.number ^ earlier.number
    message = (
        f"{later.action} {target}, which {earlier.action} at line {other.line}, "
        "and nothing orders the two"
    )
    labels = [Label(other, f"{earlier.action} it here")] * (other != span)
    if race.same_value:
        hint = "both store the same value, so the result is certain; one thread would be enough"
        return codes.RACE.warning(span, message, hint, labels)
    if race.volatile and not apart >> LANE_BITS:
        hint = (
            "this relies on a warp's lanes running in step, which GPUs since Volta do not "
            "promise; put __syncwarp() between the accesses, or use __shfl_down_sync"
        )
        return codes.RACE.warning(span, message, hint, labels)
    if race.volatile and race.allocation.kind is not Kind.SHARED:
        hint = "volatile does not order threads; if the order matters, use atomics and fences"
        return codes.RACE.warning(span, message, hint, labels)
    return codes.RACE.error(span, message, _race_hint(race, apart), labels)


def _race_hint(race: Race, apart: int) -> str:
    later, earlier = race.later.attempt.site, race.earlier.attempt.site
    in_global = race.allocation.kind is not Kind.SHARED
    if race.signalled and in_global:
        return "if an atomic or a flag hands this over, call __threadfence() before setting it"
    if later.span == earlier.span or later.span.text == earlier.span.text:
        return "give each thread its own element, or update a common one with atomicAdd or the like"
    if apart >> THREAD_BITS:
        return "no barrier orders different blocks: write to a second array, or use two launches"
    return "put __syncthreads() between the two accesses"


def explain_unset(attempt: Attempt, allocation: Allocation | None) -> Finding:
    return witnessed(_word_unset(attempt, allocation), attempt.witness(allocation))


def _word_unset(attempt: Attempt, allocation: Allocation | None) -> Diagnostic:
    span, subject = attempt.site
    if not allocation:
        variable = subject.variable if isinstance(subject, ir.Var) else None
        labels = [Label(variable.span, "declared here with no value")] if variable else []
        message = f"{quote(span)} is read before it is set{attempt.by}"
        return codes.UNINITIALIZED.error(
            span, message, "give it a value where it is declared", labels
        )
    if allocation.kind is Kind.SHARED:
        hint = "shared memory does not start as zeros: store to it, then call __syncthreads()"
    elif allocation.kind is Kind.LOCAL:
        hint = "locals do not start as zeros: add `= {}` to the declaration"
    else:
        hint = "cudaMalloc does not clear memory: set it with cudaMemset or cudaMemcpy, in bytes"
    target = name_element(attempt, allocation)
    message = f"{attempt.action} {target}, which nothing has set{attempt.by}"
    return codes.UNINITIALIZED.error(span, message, hint, origin_labels(allocation))


def explain_divergence(problem: Divergence, first: Waiter, second: Waiter) -> Finding:
    labels = [Label(second.span, f"{second.who.name} waits here")] * (second.span != first.span)
    if problem is Divergence.BARRIERS:
        where = "at another barrier" if labels else "here too, but by way of a different call"
        message = f"{first.who.name} waits at this barrier, while {second.who.name} waits {where}"
        hint = (
            "all threads of a block must reach the same __syncthreads(): move it out of the branch"
        )
    elif problem is Divergence.NOT_IN_MASK:
        lane = first.number % WARP_SIZE
        message = (
            f"the mask {first.mask:#010x} leaves out the lane that calls, {lane} ({first.who.name})"
        )
        hint = "the mask must name every lane that takes part"
    else:
        lane = second.number % WARP_SIZE
        message = (
            f"the mask {first.mask:#010x} names lane {lane} ({second.who.name}), which never joins"
        )
        hint = (
            "name only the lanes that get here: take the mask from __ballot_sync before the branch"
        )
    waiters = (Witness.of(each.who, each.span, "waits") for each in dict.fromkeys((first, second)))
    return witnessed(codes.BARRIER_DIVERGENCE.error(first.span, message, hint, labels), *waiters)
