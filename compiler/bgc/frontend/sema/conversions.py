"""Carrying out implicit conversions. `ranking` says which ones exist."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    calls,
    classes,
    cpp,
    expressions,
    functions,
    initialization,
    mismatches,
    overloads,
    ranking,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.values import Argument, BracedList, Category, FunctionSet, Operand, Value


def read(cx: Context, value: Value) -> ir.Expr:
    """The value itself: loaded from its place, or the address of an array or function."""
    if value.known is not None:
        return value.known
    if value.place is None:
        message = "this expression is 'void': it has no value"
        raise error(codes.TYPE_MISMATCH, value.span, message, "make it a statement of its own")
    place, span = value.place, value.span
    if isinstance(value.type, cpp.Function) or cpp.is_variable_length(value.type):
        return values.address(place, span)
    if isinstance(value.type, cpp.Array):
        return values.address(values.element(place, values.const(ir.I32, 0, span), span), span)
    loaded = ir.Load(place.type, span, place, bool(value.type.cv & cpp.VOLATILE))
    return loaded if value.bits is None else _extract_bits(loaded, value)


def _extract_bits(unit: ir.Expr, value: Value) -> ir.Expr:
    assert value.bits is not None
    type_, span = cpp.lower(value.type), value.span
    wide = ir.IntType(max(32, unit.type.size * 8), ir.is_signed(type_))
    left = values.const(ir.U32, wide.bits - value.bits.shift - value.bits.width, span)
    right = values.const(ir.U32, wide.bits - value.bits.width, span)
    raised = values.binary("<<", values.convert(unit, wide), left, span)
    return values.convert(values.binary(">>", raised, right, span), type_)


def as_builtin(cx: Context, value: Value) -> Value:
    """An operand of a built-in operator: a class converts to the scalar that it offers."""
    if value.bits is not None and isinstance(value.type, cpp.Arithmetic):
        return _promoted_bits(cx, value, value.bits.width)
    if not isinstance(value.type, cpp.Class):
        return value
    function = ranking.scalar_conversion(cx, value)
    return value if function is None else calls.invoke(cx, function, [Argument(value)], value.span)


def _promoted_bits(cx: Context, field: Value, width: int) -> Value:
    """A bit-field is promoted by its width, and not by its type."""
    lowered = cpp.lower(field.type)
    if width > 32 or not isinstance(lowered, ir.IntType):
        return field
    type_ = cpp.INT if width < 32 or lowered.signed else cpp.UNSIGNED
    promoted = values.convert(read(cx, field), cpp.lower(type_))
    return Value(type_, field.span, Category.PRVALUE, known=promoted)


def integer(cx: Context, value: Value, what: str = "this") -> ir.Expr:
    """A promoted integer."""
    value = as_builtin(cx, value)
    if not cpp.is_integral(value.type):
        message = f"{what} must be an integer, not {cpp.quote(value.type)}"
        raise error(codes.TYPE_MISMATCH, value.span, message, "convert it with `(int)`")
    return values.convert(read(cx, value), cpp.lower(cpp.promoted(value.type)))


def condition(cx: Context, value: Value) -> ir.Expr:
    return scalar(cx, value, cpp.BOOL, explicit=True)


def scalar(cx: Context, source: Operand, target: cpp.Type, explicit: bool = False) -> ir.Expr:
    """Converts to a scalar type. `explicit` admits explicit conversion functions."""
    if isinstance(source, BracedList) and len(source.items) <= 1:
        if not source.items:
            return values.const(cpp.lower(target), 0, source.span)
        cx.builder.emit(*source.items[0].effects)
        return scalar(cx, source.items[0].operand, target, explicit)
    if isinstance(source, FunctionSet):
        function = overloads.function_for(cx, source, target)
        source = functions.designator(cx, function, source.span)
    found = ranking.rank(cx, source, target, explicit=explicit)
    if found is None or not isinstance(source, Value):
        raise mismatches.mismatch(source, target)
    if found.via is not None:
        source = calls.convert_through(cx, found.via, source)
    return change_type(cx, source, target)


def change_type(cx: Context, value: Value, target: cpp.Type) -> ir.Expr:
    """Converts between scalars without asking whether C++ allows it."""
    source, result = cpp.decayed(value.type), read(cx, value)
    if (
        isinstance(source, cpp.Pointer)
        and isinstance(target, cpp.Pointer)
        and (path := classes.base_path(source.target, target.target))
    ):
        return classes.shift_pointer(cx, result, classes.offset_along(path), target)
    lowered = cpp.lower(target)
    if lowered in (ir.U8, ir.U16) and cpp.is_floating(source) and _wraps(cx, result):
        result = values.convert(result, ir.I32)
    return values.convert(result, lowered)


def _wraps(cx: Context, number: ir.Expr) -> bool:
    """On x86 a negative float wraps as a pixel, where a GPU or g++'s folding clamps it to 0."""
    function = cx.builder.function
    # Templates such as `std::copy` convert on the user's behalf. CUDA's own functions clamp.
    is_own = not (function and function.library) or function.name.startswith(("std::", "thrust::"))
    return cx.builder.on_host and is_own and not isinstance(number, ir.Const)


def bind(cx: Context, source: Argument, target: cpp.Reference) -> ir.Place:
    """The object that a reference binds to."""
    operand, referred = source.operand, target.target
    if isinstance(operand, BracedList) and (only := ranking.referred_item(operand, referred)):
        return bind(cx, only, target)
    if isinstance(operand, FunctionSet):
        function = overloads.function_for(cx, operand, referred)
        operand = functions.designator(cx, function, operand.span)
    found = ranking.rank(cx, operand, target)
    if found is None:
        raise mismatches.mismatch(operand, target)
    if isinstance(operand, Value) and found.via is not None and not found.via.is_constructor:
        cx.builder.emit(*source.effects)
        operand = calls.convert_through(cx, found.via, operand)
        source = Argument(operand)
    if isinstance(operand, Value) and ranking.binds_directly(operand, referred):
        cx.builder.emit(*source.effects)
        if isinstance(referred, cpp.Class):
            operand = classes.as_base(operand, referred)
        result = operand
    else:
        result = initialization.temporary(cx, cpp.unqualified(referred), [source], source.span)
    if result.place is None:
        return cx.builder.declare(cpp.lower(referred), source.span, read(cx, result))
    return result.place


def materialize(cx: Context, value: Value) -> Value:
    """The value as an object."""
    if value.place is not None:
        return value
    place = cx.builder.declare(cpp.lower(value.type), value.span, read(cx, value))
    return Value(value.type, value.span, Category.XVALUE, place)


def variadic(cx: Context, value: Value) -> ir.Expr:
    """An argument for `...`, widened to its 8-byte slot."""
    type_ = cpp.decayed(value.type)
    if not cpp.is_scalar(type_):
        message = f"a value of type {cpp.quote(type_)} cannot be passed through '...'"
        hint = "pass its fields one by one, or convert it: `(float)x`, `text.c_str()`"
        if isinstance(type_, cpp.Class) and type_.info.name == "std::__bit_reference":
            message = "an element of a 'vector<bool>' or 'bitset' cannot be passed through '...'"
            hint = "it only stands for a bit, so nvcc passes rubbish: write `(bool)flags[i]`"
        raise error(codes.TYPE_MISMATCH, value.span, message, hint)
    result = read(cx, value)
    if isinstance(result.type, ir.PointerType):
        return result
    return values.convert(result, ir.F64 if cpp.is_floating(type_) else ir.I64)


def arithmetic_operand(cx: Context, held: Argument) -> tuple[list[ir.Stmt], Value]:
    """An operand of a built-in operator, with its effects still held back."""
    with cx.builder.capture() as effects:
        return effects, as_builtin(cx, expressions.evaluated(cx, held))
