"""Puts a bad access into the words of the source."""

from __future__ import annotations

import re
from typing import NamedTuple

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import NOWHERE, Diagnostic, Label, Span
from bgc.diagnostics.codes import execution as codes
from bgc.ir.pointers import NULL_ALLOCATION, split_pointer
from bgc.wasm.allocation import Allocation, Site
from bgc.wasm.findings import Finding, Who, Witness, witnessed
from bgc.wasm.layout import Kind

_LONGEST_QUOTE = 60
ROW_BY_PITCH = "a row starts at `(T *)((char *)base + y * pitch)`"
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


class Argument(NamedTuple):
    """A kernel's pointer parameter."""

    name: str
    pointer: int


class Overrun(NamedTuple):
    """An index outside an inner array, and the size of the elements that it counts."""

    position: int
    stride: int


class Attempt(NamedTuple):
    """An access. `thread` is the one that made it, of `launched` in all, or None for the host."""

    site: Site
    pointer: int
    size: int
    writes: bool
    thread: Who | None = None
    alignment: int = 1
    atomic: bool = False
    volatile: bool = False
    launched: int = 0
    argument: Argument | None = None  # By which the kernel knows the allocation.
    overrun: Overrun | None = None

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
    """Such as `tile[3][16]`, or "element 7 of the host memory from line 3" where none is named."""
    stride = attempt.stride or attempt.size * (attempt.size == attempt.alignment)
    variable = allocation.variable
    declared = variable and variable.name and variable.space is not ir.Space.DYNAMIC_SHARED
    if variable and declared and (path := _declared_path(attempt, variable)):
        return f"`{path}`"
    name, start = _pointer_name(attempt, allocation)
    offset = attempt.offset - start
    if name and stride:
        return f"`{name}[{offset // stride}]{_members(attempt.site.subject)}`"
    position = f"element {offset // stride:,}" if stride else f"byte {offset:,}"
    return f"{position} of {f'`{name}`' if name else name_allocation(allocation)}"


def _pointer_name(attempt: Attempt, allocation: Allocation) -> tuple[str, int]:
    """What the code calls an allocation that it indexes, and the byte at which that starts."""
    if attempt.argument:
        return attempt.argument.name, attempt.argument.pointer - allocation.pointer
    variable, place = allocation.variable, attempt.site.subject
    if not variable:
        return allocation.name, 0
    root = root_variable(place) if isinstance(place, ir.Element | ir.Member) else None
    return (root.name if root and root.space is ir.Space.DYNAMIC_SHARED else ""), 0


def _members(place: object) -> str:
    if isinstance(place, ir.Member) and place.field.name:
        return f"{_members(place.base)}.{place.field.name}"
    return ""


def _declared_path(attempt: Attempt, variable: ir.Variable) -> str | None:
    """None if the access does not fit the variable's type."""
    overrun, place = attempt.overrun, attempt.site.subject
    size = place.type.size if isinstance(place, ir.Element | ir.Deref | ir.Member) else attempt.size
    text, type_ = variable.name, variable.type
    offset = attempt.offset - (overrun.position * overrun.stride if overrun else 0)
    while True:
        if isinstance(type_, ir.ArrayType) and type_.element.size:
            type_ = type_.element
            index, offset = divmod(offset, type_.size)
            text += f"[{overrun.position if overrun and overrun.stride == type_.size else index}]"
        elif type_.size > size and (field := _field_at(type_, offset)):
            text, type_, offset = f"{text}.{field.name}", field.type, offset - field.offset
        else:
            return text if size in (0, type_.size) and not offset else None


def _field_at(type_: ir.Type, offset: int) -> ir.StructField | None:
    fields = type_.fields if isinstance(type_, ir.StructType) else ()
    return next((f for f in fields if f.name and 0 <= offset - f.offset < f.type.size), None)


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
        return _explain_freed(span, action, allocation, by)
    if attempt.thread and not allocation.kind.on_device:
        return _explain_host_pointer(attempt, allocation)
    if attempt.offset % attempt.alignment:
        message = (
            f"{action} at byte {attempt.offset:,} of {name}, but its type must start at a "
            f"multiple of {attempt.alignment}{by}"
        )
        hint = "round the offset, or each row's length, up to that multiple, or use single elements"
        return codes.MISALIGNED.error(span, message, hint, labels)
    return _explain_bounds(attempt, allocation)


def _explain_freed(span: Span, action: str, allocation: Allocation, by: str = "") -> Diagnostic:
    end = "it was freed"
    hint = "free it once, after its last use; if a destructor frees it, do not copy the object"
    if allocation.variable:
        end, hint = "its function has returned", "return the value, or let the caller own the array"
    message = f"{action} {name_allocation(allocation)} after {end}{by}"
    return codes.USE_AFTER_FREE.error(span, message, hint, origin_labels(allocation))


def explain_range(
    call: Span, subject: str, pointer: int, size: int, allocation: Allocation | None
) -> Diagnostic | None:
    """Why `size` bytes that a call of the library was given are not all there, if they are not."""
    if pointer == 0:
        hint = "check that the call which should have set it succeeded"
        return codes.NULL_POINTER.error(call, f"{subject} is a null pointer", hint)
    if allocation is None:
        return codes.WILD_POINTER.error(call, f"{subject} does not point into any allocation")
    if allocation.freed:
        return _explain_freed(call, f"{subject} points into", allocation)
    offset = pointer - allocation.pointer
    if offset >= 0 and offset + size <= allocation.size:
        return None
    name, start = name_allocation(allocation), f" from byte {offset:,}" if offset else ""
    message = f"{subject} takes {size:,} bytes{start} of {name}, which has {allocation.size:,}"
    hint = "sizes are in bytes: `count * sizeof(type)`"
    if allocation.variable and isinstance(allocation.variable.type, ir.PointerType):
        hint = f"pass {name} itself, and not its address"
    return codes.OUT_OF_BOUNDS.error(call, message, hint, origin_labels(allocation))


def _explain_host_pointer(attempt: Attempt, allocation: Allocation) -> Diagnostic:
    what = f"`{allocation.name}`, in host memory" if allocation.name else "host memory"
    hint = "pass memory from cudaMalloc, filled by cudaMemcpy, or from cudaMallocManaged"
    if allocation.variable and isinstance(allocation.variable.type, ir.PointerType):
        hint = f"pass `{allocation.name}` itself, and not its address or a reference to it"
    elif not attempt.argument or "." in attempt.argument.name:
        hint = "copying a struct does not copy what it points to: give each pointer device memory"
    message = f"{attempt.action} {what}, which a kernel cannot reach{attempt.by}"
    return codes.HOST_POINTER.error(attempt.site.span, message, hint, origin_labels(allocation))


def explain_device_pointer(attempt: Attempt, allocation: Allocation) -> Finding:
    message = f"{attempt.action} {_MEMORIES[allocation.kind]}, which host code cannot reach"
    copy = "cudaMemcpyToSymbol or cudaMemcpyFromSymbol" if allocation.variable else "cudaMemcpy"
    hint = f"work on a host array and copy it with {copy}, or use managed memory"
    error = codes.DEVICE_POINTER.error(attempt.site.span, message, hint, origin_labels(allocation))
    return witnessed(error, attempt.witness(allocation))


def _explain_bounds(attempt: Attempt, allocation: Allocation) -> Diagnostic:
    stride, variable = attempt.stride, allocation.variable
    name, start = _pointer_name(attempt, allocation)
    count = max(allocation.size - start, 0) // stride if stride else 0
    if stride:
        target, length = name_element(attempt, allocation), counted(count, "element")
        holder = f"`{name}`" if name else name_allocation(allocation) if variable else "it"
        if variable and not name and (shape := _shape(variable.type, stride)):
            length = f"{shape} elements"
        extent = f"{target}, but {holder if target.startswith('`') else 'it'} has {length}"
    else:
        extent = (
            f"{counted(attempt.size, 'byte')} from byte {attempt.offset:,} of "
            f"{name_allocation(allocation)}, which has {counted(allocation.size, 'byte')}"
        )
    message, hint = (
        f"{attempt.action} {extent}{attempt.by}",
        _bounds_hint(attempt, allocation, count),
    )
    return codes.OUT_OF_BOUNDS.error(attempt.site.span, message, hint, origin_labels(allocation))


def _shape(type_: ir.Type, stride: int) -> str:
    """Of an array of more than one dimension."""
    counts = []
    while isinstance(type_, ir.ArrayType):
        counts.append(str(type_.count))
        type_ = type_.element
    return " by ".join(counts) if len(counts) > 1 and type_.size == stride else ""


def _bounds_hint(attempt: Attempt, allocation: Allocation, count: int) -> str:
    variable, source = allocation.variable, allocation.span.text
    if attempt.offset < 0:
        return "the index is negative: check for that before the access"
    if attempt.stride and 1 << 31 <= attempt.offset // attempt.stride < (1 << 32) + count:
        return "an unsigned index has gone below zero: keep it in an int, and check it first"
    if variable and variable.space is ir.Space.DYNAMIC_SHARED:
        return "the third value in <<<grid, block, bytes>>> is the size in bytes, not in elements"
    if variable:
        return "indices end one below the length: check the index, or make the array larger"
    if allocation.is_pitched:
        return f"check the row's number, and that the pitch is taken in bytes: {ROW_BY_PITCH}"
    in_bytes = rf"size|bytes|pitch|\*\s*{attempt.stride}\b|\b{attempt.stride}\s*\*"
    if "alloc" in source.lower() and not re.search(in_bytes, source, re.IGNORECASE):
        return "an allocation's size is in bytes: ask for `count * sizeof(type)`"
    if attempt.launched > count > 0:
        return (
            f"the launch has {attempt.launched:,} threads: if each takes one element, "
            "guard the access with `if (i < n)`, and not `<=`"
        )
    return "indices end one below the length: check the index, and the size of the allocation"


def explain_overrun(attempt: Attempt, allocation: Allocation) -> Finding:
    """For an index that leaves an inner array, but not the allocation."""
    landing = name_element(attempt._replace(overrun=None), allocation)
    written = name_element(attempt, allocation)
    what = f"{written}, outside its array," if written != landing else "outside an inner array,"
    message = f"{attempt.action} {what} and so reaches {landing}{attempt.by}"
    hint = "check the index against that dimension; to go through all rows, use a flat pointer"
    warning = codes.OUT_OF_BOUNDS.warning(attempt.site.span, message, hint)
    return witnessed(warning, attempt.witness(allocation))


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
