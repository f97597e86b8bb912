"""Puts a bad access into the words of the source."""

from __future__ import annotations

from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import NOWHERE, Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir.pointers import NULL_ALLOCATION, split_pointer
from bgc.wasm.allocation import Allocation, Site
from bgc.wasm.findings import Finding, Who, Witness, witnessed
from bgc.wasm.layout import Kind

_LONGEST_QUOTE = 60
_MEMORIES = {
    Kind.HOST: "host memory",
    Kind.STACK: "host memory",
    Kind.LITERAL: "constant data",
    Kind.PINNED: "pinned memory",
    Kind.MANAGED: "managed memory",
    Kind.DEVICE: "device memory",
    Kind.CONSTANT: "constant memory",
    Kind.SHARED: "shared memory",
    Kind.LOCAL: "a thread's local memory",
}


class Attempt(NamedTuple):
    """An access. `thread` is the one that made it, or None for the host."""

    site: Site
    pointer: int
    size: int
    writes: bool
    thread: Who | None = None
    alignment: int = 1
    atomic: bool = False

    @property
    def offset(self) -> int:
        return split_pointer(self.pointer)[1]

    @property
    def stride(self) -> int:
        """The size of the elements that the source indexes, or 0 if it has none."""
        place = self.site.subject
        while isinstance(place, ir.Member):
            place = place.base
        return place.type.size if isinstance(place, ir.Element | ir.Deref | ir.Var) else 0

    @property
    def verb(self) -> str:
        if not self.writes:
            return "reads"
        return "atomically updates" if self.atomic else "writes"

    @property
    def action(self) -> str:
        return f"{quote(self.site.span)} {self.verb}"

    @property
    def by(self) -> str:
        return f", in {self.thread.name}" if self.thread else ""

    def witness(self, allocation: Allocation | None) -> Witness:
        element = name_element(self, allocation).replace("`", "") if allocation else ""
        return Witness.of(self.thread, self.site.span, self.verb, element, self.pointer)


def quote(span: Span) -> str:
    text = " ".join(span.text.split())
    return f"`{text}`" if 0 < len(text) <= _LONGEST_QUOTE else "this code"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_element(attempt: Attempt, allocation: Allocation) -> str:
    """Such as `tile[3][16]`, or "element 7 of `x`" where the source goes through a pointer."""
    variable, offset, stride = allocation.variable, attempt.offset, attempt.stride
    if variable and variable.name and (indexed := _index(variable, offset, stride)):
        return f"`{indexed}`"
    position = f"element {offset // stride:,}" if stride else f"byte {offset:,}"
    return f"{position} of {name_allocation(allocation)}"


def _index(variable: ir.Variable, offset: int, stride: int) -> str | None:
    text, type_ = variable.name, variable.type
    while isinstance(type_, ir.ArrayType) and type_.element.size:
        type_ = type_.element
        index, offset = divmod(offset, type_.size)
        text += f"[{index}]"
    fits = stride in (0, type_.size) and 0 <= offset < type_.size
    return text if fits and variable.space is not ir.Space.DYNAMIC_SHARED else None


def name_allocation(allocation: Allocation) -> str:
    if allocation.variable and allocation.variable.space is ir.Space.DYNAMIC_SHARED:
        return "the dynamic shared memory"
    if allocation.name:
        return f"`{allocation.name}`"
    where = "" if allocation.span.file.library else f" from line {allocation.span.line}"
    return f"the {_MEMORIES[allocation.kind]}{where}"


def origin_labels(allocation: Allocation) -> list[Label]:
    verb = "declared" if allocation.variable else "allocated"
    labels = [
        Label(allocation.span, f"{counted(allocation.size, 'byte')} {verb} here"),
        Label(allocation.freed_at, "freed here"),
    ]
    return [label for label in labels if not label.span.file.library]


def explain_access(attempt: Attempt, allocation: Allocation | None) -> Finding:
    """The first thing that is wrong with an access that was refused."""
    return witnessed(_explain_refusal(attempt, allocation), attempt.witness(allocation))


def _explain_refusal(attempt: Attempt, allocation: Allocation | None) -> Diagnostic:
    span, action, by = attempt.site.span, attempt.action, attempt.by
    if split_pointer(attempt.pointer)[0] == NULL_ALLOCATION:
        hint = "check that the pointer was set, and that its allocation succeeded"
        return codes.NULL_POINTER.error(span, f"{action} through a null pointer{by}", hint)
    if not allocation:
        message = f"{action} through a pointer that points to no allocation{by}"
        return codes.WILD_POINTER.error(span, message, "check that the pointer was set")
    labels = origin_labels(allocation)
    name = name_allocation(allocation)
    if allocation.freed:
        end = "its function has returned" if allocation.variable else "it was freed"
        return codes.USE_AFTER_FREE.error(span, f"{action} {name} after {end}{by}", "", labels)
    if attempt.thread and not allocation.kind.on_device:
        message = f"{action} host memory, which a kernel cannot reach{by}"
        hint = "pass memory from cudaMalloc, filled by cudaMemcpy, or from cudaMallocManaged"
        return codes.HOST_POINTER.error(span, message, hint, labels)
    if attempt.offset % attempt.alignment:
        message = (
            f"{action} at byte {attempt.offset:,} of {name}, but its type must start at a "
            f"multiple of {attempt.alignment}{by}"
        )
        hint = "pad each row to a multiple of the type's size, or use single elements"
        return codes.MISALIGNED.error(span, message, hint, labels)
    return _explain_bounds(attempt, allocation)


def explain_device_pointer(attempt: Attempt, allocation: Allocation) -> Finding:
    message = f"{attempt.action} {_MEMORIES[allocation.kind]}, which host code cannot reach"
    copy = "cudaMemcpyToSymbol or cudaMemcpyFromSymbol" if allocation.variable else "cudaMemcpy"
    hint = f"work on a host array and copy it with {copy}, or use managed memory"
    error = codes.DEVICE_POINTER.error(attempt.site.span, message, hint, origin_labels(allocation))
    return witnessed(error, attempt.witness(allocation))


def _explain_bounds(attempt: Attempt, allocation: Allocation) -> Diagnostic:
    stride, variable = attempt.stride, allocation.variable
    if stride:
        target = name_element(attempt, allocation)
        holder = f"{name_allocation(allocation)} has" if target.startswith("`") else "it has"
        extent = f"{target}, but {holder} {counted(allocation.size // stride, 'element')}"
    else:
        extent = (
            f"{counted(attempt.size, 'byte')} from byte {attempt.offset:,} of "
            f"{name_allocation(allocation)}, which has {counted(allocation.size, 'byte')}"
        )
    if attempt.offset < 0:
        hint = "the index is negative: check for that before the access"
    elif variable and variable.space is ir.Space.DYNAMIC_SHARED:
        hint = "the third value in <<<grid, block, bytes>>> is the size in bytes, not in elements"
    elif variable:
        hint = "check the index against the length, or make the array larger"
    else:
        hint = "check the index against the length, and that the allocation's size is in bytes"
    message = f"{attempt.action} {extent}{attempt.by}"
    return codes.OUT_OF_BOUNDS.error(attempt.site.span, message, hint, origin_labels(allocation))


def explain_free(pointer: int, allocation: Allocation | None, span: Span = NOWHERE) -> Diagnostic:
    if not allocation:
        return codes.INVALID_FREE.error(span, "this frees a pointer that points to no allocation")
    name, hint = name_allocation(allocation), ""
    if allocation.variable or allocation.kind is Kind.LITERAL:
        message = f"this frees {name}, which was declared and not allocated"
    elif allocation.freed:
        message = f"this frees {name} a second time"
    elif pointer != allocation.pointer:
        message = f"this frees a pointer into {name}, and not to its start"
    else:
        message = f"this is the wrong way to free {name}"
        hint = "pair free with malloc, cudaFree with cudaMalloc, cudaFreeHost with cudaMallocHost"
    return codes.INVALID_FREE.error(span, message, hint, origin_labels(allocation))
