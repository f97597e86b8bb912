"""Puts unset values, misused warp calls and barriers, and deadlocks into the source's words."""

from __future__ import annotations

from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir.limits import WARP_SIZE
from bgc.ir.pointers import split_pointer
from bgc.reference.layout import Divergence
from bgc.wasm import Allocation, Kind
from bgc.wasm.explain import (
    ROW_BY_PITCH,
    Attempt,
    name_allocation,
    name_element,
    origin_labels,
    quote,
)
from bgc.wasm.findings import Finding, Who, Witness, witnessed

_WHOLE_BLOCK = (
    "all threads of a block must reach the same __syncthreads(): move it out of the branch, "
    "and give a loop around it the same number of turns in each"
)
_OWN_MASK = "name only the lanes that get here: take the mask from __ballot_sync before the branch"


class Waiter(NamedTuple):
    who: Who
    number: int
    span: Span
    mask: int

    @property
    def witness(self) -> Witness:
        return Witness.of(self.who, self.span, "waits")


def explain_unset(attempt: Attempt, allocation: Allocation | None, set_bytes: int) -> Finding:
    """`set_bytes` is the length of the allocation's start that is set, if nothing after it is."""
    span, subject = attempt.site
    if allocation:
        target, hint = name_element(attempt, allocation), _unset_hint(allocation, set_bytes)
        message = f"{attempt.action} {target}, which nothing has set{attempt.by}"
        if target == quote(span):
            message = f"{target} is read before it is set{attempt.by}"
        labels = origin_labels(allocation)
    else:
        variable = subject.variable if isinstance(subject, ir.Var) else None
        labels = [Label(variable.span, "declared here with no value")] if variable else []
        message = f"{quote(span)} is read before it is set{attempt.by}"
        hint = "give it a value where it is declared"
    error = codes.UNINITIALIZED.error(span, message, hint, labels)
    return witnessed(error, attempt.witness(allocation))


def _unset_hint(allocation: Allocation, set_bytes: int) -> str:
    if allocation.kind is Kind.SHARED:
        return (
            "shared memory does not start as zeros: store to every element that is read, "
            "even in threads past the end of the data, then call __syncthreads()"
        )
    if allocation.kind is Kind.LOCAL:
        return "locals do not start as zeros: add `= {}` to the declaration"
    if allocation.is_pitched:
        return (
            "it is not cleared: set it with cudaMemset2D or cudaMemcpy2D, whose widths count in "
            f"bytes; its rows are padded, so {ROW_BY_PITCH}"
        )
    if set_bytes:
        return (
            f"only the first {set_bytes:,} of its {allocation.size:,} bytes are set: cudaMemcpy "
            "and cudaMemset count in bytes, and a kernel that fills it needs enough threads"
        )
    return "cudaMalloc does not clear memory: set it with cudaMemset or cudaMemcpy"


def explain_matrix(span: Span, who: Who, pointer: int, allocation: Allocation | None) -> Finding:
    """A warning, since some loads and stores take less than CUDA asks for."""
    name = name_allocation(allocation) if allocation else "its memory"
    message = (
        f"this matrix starts at byte {split_pointer(pointer)[1]:,} of {name}, but WMMA needs a "
        f"multiple of 32, in {who.name}"
    )
    hint = (
        "a GPU may be slower, or stop with a misaligned address: start each tile at a multiple "
        "of 32 bytes, by padding the rows or by copying the tile to shared memory"
    )
    warning = codes.MISALIGNED.warning(span, message, hint)
    return witnessed(warning, Witness.of(who, span, "moves a matrix"))


def explain_shuffle(span: Span, who: Who, distance: int) -> Finding:
    used = distance % WARP_SIZE
    effect = f"it acts as {used}" if used else "each lane gets its own value back"
    message = (
        f"this shuffle reaches {distance:,} lanes away, but a warp has only {WARP_SIZE}, "
        f"so {effect}, in {who.name}"
    )
    hint = "start a warp's reduction at 16, and combine warps through shared memory"
    warning = codes.SHUFFLE_DISTANCE.warning(span, message, hint)
    return witnessed(warning, Witness.of(who, span, "shuffles"))


def explain_divergence(problem: Divergence, first: Waiter, second: Waiter) -> Finding:
    labels = [Label(second.span, f"{second.who.name} waits here")] * (second.span != first.span)
    witnesses = [each.witness for each in dict.fromkeys((first, second))]
    lane = f"lane {second.number % WARP_SIZE} ({second.who.name})"
    mask, report = f"the mask {first.mask:#010x}", codes.BARRIER_DIVERGENCE.error
    match problem:
        case Divergence.BARRIERS:
            where = "at another barrier" if labels else "here too, but by way of a different call"
            message = (
                f"{first.who.name} waits at this barrier, while {second.who.name} waits {where}"
            )
            hint = _WHOLE_BLOCK
        case Divergence.NOT_IN_MASK:
            message = f"{mask} leaves out {lane}, which makes this call"
            hint = "the mask must name every lane that takes part"
        case Divergence.ABSENT:
            message, hint = f"{mask} names {lane}, which never joins", _OWN_MASK
        case Divergence.BARRIER_PASSED | Divergence.WARP_SPLIT:
            message = (
                f"{first.who.name} waits at this barrier, while {second.who.name} "
                "goes on to the end of the kernel without it"
            )
            hint, labels = _WHOLE_BLOCK, []
            if problem is Divergence.BARRIER_PASSED:  # The hardware takes them as having returned.
                report = codes.BARRIER_DIVERGENCE.warning
            del witnesses[1:]
        case _:
            message = (
                f"{mask} names {lane}, which goes on to the end of the kernel without this call"
            )
            hint, report, labels = _OWN_MASK, codes.BARRIER_DIVERGENCE.warning, []
            del witnesses[1:]
    return witnessed(report(first.span, message, hint, labels), *witnesses)


def explain_deadlock(spinner: Waiter, at_barrier: Waiter | None, all_resident: bool) -> Diagnostic:
    message = (
        f"deadlock: {spinner.who.name} waits in this loop for a value that no thread can change"
    )
    witnesses, labels = [spinner.witness], []
    if at_barrier:
        witnesses.append(at_barrier.witness)
        labels.append(Label(at_barrier.span, f"{at_barrier.who.name} waits here for it"))
        hint = "set the flag, or release the lock, before any barrier"
    elif all_resident:
        hint = "check that some thread sets the value that this loop waits for"
    else:
        hint = "blocks cannot wait for those that have not started: launch fewer, or launch twice"
    error = codes.BARRIER_DIVERGENCE.error(spinner.span, message, hint, labels)
    return witnessed(error, *witnesses)
