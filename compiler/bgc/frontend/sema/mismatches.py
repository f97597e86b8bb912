"""The wording of errors about a value of the wrong type."""

from __future__ import annotations

from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import cpp
from bgc.frontend.sema.context import Rejected, error
from bgc.frontend.sema.values import BracedList, Operand, Value

_CONTIGUOUS = ("std::vector<", "std::array<", "std::string")


def describe(operand: Operand) -> str:
    if isinstance(operand, Value):
        return cpp.quote(operand.type)
    return (
        "a list in braces"
        if isinstance(operand, BracedList)
        else f"function '{operand.identifier}'"
    )


def mismatch(source: Operand, target: cpp.Type, span: Span | None = None) -> Rejected:
    message = f"cannot convert {describe(source)} to {cpp.quote(target)}"
    return error(codes.TYPE_MISMATCH, span or source.span, message, advice(source, target))


def advice(source: Operand, target: cpp.Type, is_argument: bool = False) -> str:
    if not isinstance(source, Value):
        return ""
    given, wanted = cpp.decayed(source.type), cpp.unqualified(target)
    if isinstance(wanted, cpp.Reference):
        if source.type.cv & ~wanted.target.cv or not source.is_lvalue:
            return "a reference that can be written through needs a variable that is not const"
        return ""
    if isinstance(given, cpp.Pointer) and isinstance(wanted, cpp.Pointer):
        if isinstance(given.target, cpp.Void):
            return f"C++ needs a cast here: `({cpp.spell(wanted)})`"
        if cpp.unqualified(given.target) == cpp.unqualified(wanted.target):
            return "the conversion would drop `const` or `volatile`"
    name = given.info.name if isinstance(given, cpp.Class) else ""
    if (
        isinstance(wanted, cpp.Pointer)
        and cpp.unqualified(wanted.target) != given
        and name.startswith(_CONTIGUOUS)
    ):
        return "its `.data()` points to its elements"
    pointed = (given, cpp.VOID, *[cpp.VOID_POINTER] * isinstance(given, cpp.Pointer))
    if (
        source.is_lvalue
        and isinstance(wanted, cpp.Pointer)
        and cpp.unqualified(wanted.target) in pointed
    ):
        return "take its address with `&`"
    if not isinstance(wanted, cpp.Class) and (hint := number_advice(given)):
        return hint
    if cpp.is_arithmetic(given) and isinstance(wanted, cpp.Pointer) and not source.is_lvalue:
        if is_argument:
            return "put the number in a variable, and pass its address with `&`"
        return "a pointer holds an address: to set an element, index it, as in `a[i] = ...`"
    if isinstance(given, cpp.Pointer) and cpp.is_arithmetic(wanted):
        return "index the pointer, or read through it with `*`"
    return ""


def number_advice(type_: cpp.Type) -> str:
    """For the classes that are often mistaken for numbers."""
    name = type_.info.name if isinstance(type_, cpp.Class) else ""
    if name in ("uint3", "dim3"):
        return "choose one of its parts: `.x`, `.y` or `.z`"
    return "take its `.count()`" if name.startswith("std::chrono::duration<") else ""
