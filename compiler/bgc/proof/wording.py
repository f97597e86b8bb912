"""A collision in the words of the source."""

from __future__ import annotations

import re
from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import Diagnostic, Label
from bgc.diagnostics.codes.execution import RACE
from bgc.ir.pointers import split_pointer
from bgc.plan.call import Call
from bgc.proof.accesses import Access


class Writer(NamedTuple):
    write: Access
    block: tuple[int, ...]
    thread: tuple[int, ...]
    offset: int

    def __str__(self) -> str:
        return f"thread {self.thread} of block {self.block}".replace(", ", ",")


def describe_collision(call: Call, first: Writer, second: Writer) -> Diagnostic:
    if (second.block[::-1], second.thread[::-1]) < (first.block[::-1], first.thread[::-1]):
        first, second = second, first
    spans = [
        call.kernel.span if each.write.span.file.library else each.write.span
        for each in (first, second)
    ]
    element = _element(call, max(second, first, key=lambda each: each.offset))
    message = f"{first} and {second} both write `{element}`"
    labels = [Label(spans[0], f"{first} writes it here")] if spans[0] != spans[1] else []
    if first.write.constant is not None and first.write.constant == second.write.constant:
        hint = "both store the same value, so the result is right; one thread would do"
        return RACE.warning(spans[1], message, hint, labels)
    if first.block != second.block:
        hint = "give each thread its own element, using `blockIdx` too; or use an atomic function"
    elif labels:
        hint = "put `__syncthreads()` between the two, or give each thread its own element"
    else:
        hint = "give each thread its own element, or use an atomic function such as `atomicAdd`"
    return RACE.error(spans[1], f"{message}, and nothing orders the two", hint, labels)


def _element(call: Call, writer: Writer) -> str:
    assert writer.write.target is not None
    root = writer.write.target.root
    if isinstance(root, ir.Variable):
        return root.name + _subscripts(root.type, writer.offset)
    for variable, address in call.addresses.items():
        if split_pointer(address)[0] == root:
            return variable.name + _subscripts(variable.type, writer.offset)
    written = writer.write.span.text
    names = re.findall(r"\w+", written)
    for parameter, data in zip(call.kernel.parameters, call.arguments, strict=True):
        if isinstance(parameter.type, ir.PointerType) and parameter.name in names:
            allocation, start = split_pointer(int.from_bytes(data, "little"))
            if allocation == root:
                array = ir.ArrayType(parameter.type.pointee, 0)
                return parameter.name + _subscripts(array, writer.offset - start)
    return written


def _subscripts(type_: ir.Type, offset: int) -> str:
    if not isinstance(type_, ir.ArrayType):
        return ""
    index, rest = divmod(offset, type_.element.size)
    return f"[{index}]{_subscripts(type_.element, rest)}"
