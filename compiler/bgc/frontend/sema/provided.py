"""The names that no header can define: thread indices, builtins and type traits."""

from __future__ import annotations

import re

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.diagnostics.codes.program import APPROXIMATION
from bgc.frontend.sema import (
    conversions,
    cpp,
    expressions,
    functions,
    literals,
    lookup,
    statements,
    templates,
    traits,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Function, Provided, TypeName
from bgc.frontend.sema.values import Argument, Category, Value
from bgc.frontend.syntax import tree

THREAD_VARIABLES = {
    "threadIdx": ("thread_idx", "uint3"),
    "blockIdx": ("block_idx", "uint3"),
    "blockDim": ("block_dim", "dim3"),
    "gridDim": ("grid_dim", "dim3"),
}
_FUNCTION_NAMES = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")
_CALLS = ("__bgc_va_list", "__bgc_unsupported", "__bgc_warn", "__bgc_destroy_statics")
# They give addresses that only PTX can use, so they are refused as it is.
_FOR_PTX = tuple(
    f"__cvta_generic_to_{space}" for space in ("shared", "global", "constant", "local")
)
_VALUES = ("__null", "__bgc_on_device", "__bgc_catches", "__bgc_statics_alive")
_NAMES = {*THREAD_VARIABLES, *traits.ARITY, *_FUNCTION_NAMES, *_CALLS, *_FOR_PTX, *_VALUES}
_PREFIX = "__bgc_"


def find(identifier: str) -> Provided | None:
    is_builtin = identifier.startswith(_PREFIX) and identifier[len(_PREFIX) :] in ir.BUILTINS
    return Provided(identifier) if is_builtin or identifier in _NAMES else None


def value(cx: Context, name: str, part: tree.NamePart, span: Span) -> Value:
    if name in THREAD_VARIABLES:
        return _thread_struct(cx, name, span)
    if name in traits.ARITY:
        found = templates.resolve_arguments(cx, part.arguments or [])
        types = [each.type for each in found if isinstance(each, TypeName)]
        if len(types) == traits.ARITY[name]:
            return traits.value(cx, name, types, span)
    if name in _FUNCTION_NAMES:
        function = cx.builder.function
        text = function.identifier if function else ""
        if function and name == "__PRETTY_FUNCTION__":
            text = _pretty_name(cx, function)
        return literals.string(cx, text.encode(), span)
    if name == "__null":
        null = values.number(cpp.LONG, 0, span)
        null.null_constant = True
        return null
    if name == "__bgc_on_device":
        return values.number(cpp.BOOL, not cx.builder.on_host, span)
    if name == "__bgc_catches":  # Whether the program has a `try`.
        return values.number(cpp.BOOL, cx.unit.unwinds, span)
    if name == "__bgc_statics_alive":
        return values.scalar(cpp.INT, values.read(cx.unit.statics_alive, span))
    raise error(codes.INVALID_OPERANDS, span, f"'{name}' lacks its arguments")


def _pretty_name(cx: Context, function: Function) -> str:
    """As g++ writes it, except that a template's arguments follow its name."""
    result = functions.signature(cx.unit, function).result
    written = f"{cpp.spell(result)} " if result and function.type.inner else ""
    return re.sub(" (?=[*&])", "", written + functions.describe(cx.unit, function))


def thread_component(cx: Context, name: str, axis: str, span: Span) -> Value:
    """`threadIdx.x` and the like."""
    if cx.builder.on_host:
        message = f"'{name}' exists only in device code"
        hint = "mark this function `__global__` or `__device__`"
        cx.builder.side_errors.append(codes.DEVICE_VARIABLE_IN_HOST.error(span, message, hint))
    builtin = ir.BUILTINS[f"{THREAD_VARIABLES[name][0]}_{axis}"]
    return values.scalar(cpp.UNSIGNED, ir.Intrinsic(ir.U32, span, builtin, ()))


def _thread_struct(cx: Context, name: str, span: Span) -> Value:
    entity = lookup.library_entity(cx.unit, THREAD_VARIABLES[name][1])
    assert isinstance(entity, TypeName)
    typenames.require_complete(entity.type, span)
    place = cx.builder.declare(cpp.lower(entity.type), span)
    assert isinstance(place.type, ir.StructType)
    for field in place.type.fields:
        component = conversions.read(cx, thread_component(cx, name, field.name, span))
        cx.builder.emit(ir.Store(span, values.member(place, field, span), component))
    return Value(cpp.qualified(entity.type, cpp.CONST), span, Category.LVALUE, place)


def is_callable(name: str) -> bool:
    return name in (*_CALLS, *_FOR_PTX) or name not in _NAMES


def call(cx: Context, name: str, arguments: list[Argument], span: Span) -> Value:
    if name == "__bgc_va_list" and cx.builder.variadic_arguments is not None:
        return values.scalar(cpp.VOID_POINTER, cx.builder.variadic_arguments)
    if name in ("__bgc_unsupported", "__bgc_warn") and arguments:
        message = (literals.string_bytes(arguments[0].operand) or b"").decode(errors="replace")
        if name == "__bgc_unsupported":
            raise error(codes.UNSUPPORTED_FEATURE, span, message)
        cx.unit.report(APPROXIMATION.warning(cx.unit.origin, message))
        return values.nothing(span)
    if name == "__bgc_destroy_statics" and arguments:
        kept = conversions.scalar(cx, expressions.evaluated(cx, arguments[0]), cpp.INT)
        cx.builder.emit(ir.Call(span, None, cx.unit.destroy_statics, (kept,)))
        return values.nothing(span)
    if name in _FOR_PTX:
        statements.assembly(cx, span)
        return values.number(cpp.SIZE, 0, span)
    builtin = ir.BUILTINS.get(name.removeprefix(_PREFIX))
    given = [expressions.as_value(cx, argument.operand) for argument in arguments]
    if builtin is None or not _accepts(builtin, given):
        raise error(codes.NO_MATCHING_FUNCTION, span, f"'{name}' does not take these arguments")
    types = [cpp.decayed(each.type) for each in given]
    parameters, result = builtin.signature([cpp.lower(type_) for type_ in types])
    for type_ in types[len(parameters) :]:
        parameters.append(cpp.lower(cpp.promoted(type_) if _promotes(type_) else type_))
    steps = []
    for argument, each, parameter in zip(arguments, given, parameters, strict=True):
        with cx.builder.capture() as effects:
            cx.builder.emit(*argument.effects)
            steps.append((effects, values.convert(conversions.read(cx, each), parameter)))
    operands = tuple(cx.builder.sequence(steps))
    type_ = _result_type(builtin, types, result)
    if builtin.effect is ir.Effect.PURE:
        return values.scalar(type_, ir.Intrinsic(result, span, builtin, operands))
    variable = cx.builder.result(result, span)
    cx.builder.emit(ir.Perform(span, variable, builtin, operands))
    return values.scalar(type_, values.read(variable, span)) if variable else values.nothing(span)


def _promotes(type_: cpp.Type) -> bool:
    return isinstance(type_, cpp.Arithmetic | cpp.Enum)


def _accepts(builtin: ir.Builtin, given: list[Value]) -> bool:
    count = len(builtin.parameters)
    types = [cpp.decayed(each.type) for each in given]
    return (
        (len(given) >= count if builtin.variadic else len(given) == count)
        and all(map(cpp.is_scalar, types))
        and ("*T" not in builtin.parameters or isinstance(types[0], cpp.Pointer))
    )


def _result_type(builtin: ir.Builtin, types: list[cpp.Type], result: ir.Type) -> cpp.Type:
    if builtin.result != "T":
        return cpp.lift(result)
    parameter, type_ = next(
        pair for pair in zip(builtin.parameters, types, strict=False) if pair[0] in ("T", "*T")
    )
    pointed = parameter == "*T" and isinstance(type_, cpp.Pointer)
    return cpp.unqualified(type_.target) if pointed and isinstance(type_, cpp.Pointer) else type_
