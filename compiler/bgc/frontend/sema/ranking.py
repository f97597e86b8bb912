"""Which implicit conversions exist, and which of two is better."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from bgc import ir
from bgc.frontend.sema import (
    aggregates,
    classes,
    cpp,
    deduction,
    functions,
    lambdas,
    literals,
    overloads,
    values,
)
from bgc.frontend.sema.context import Context, Rejected
from bgc.frontend.sema.entities import ClassInfo, Function, TypeName
from bgc.frontend.sema.values import Argument, BracedList, Category, FunctionSet, Operand, Value


class Level(IntEnum):
    LIST = -1  # To an `initializer_list`, which beats everything else.
    EXACT = 0
    PROMOTION = 1
    CONVERSION = 2
    USER = 3
    ELLIPSIS = 4


class Rank(NamedTuple):
    level: Level
    detail: int = 0  # Lower is better: steps to a base class, added qualifiers and so on.
    binding: tuple[bool, int] | None = None  # Whether `&` takes an rvalue; the reference's cv.
    via: Function | None = None


EXACT = Rank(Level.EXACT)
_TO_VOID, _TO_BOOL = 1000, 2000


def compare(first: Rank, second: Rank) -> int:
    """Negative if the first is better, positive if the second is, else zero."""
    if first.level != second.level:
        return first.level - second.level
    if first.via is not second.via:
        return 0
    if first.detail != second.detail:
        return first.detail - second.detail
    if first.binding is None or second.binding is None:
        return 0
    return (first.binding > second.binding) - (first.binding < second.binding)


def rank(
    cx: Context, source: Operand, target: cpp.Type, user: bool = True, explicit: bool = False
) -> Rank | None:
    """`user` admits constructors and conversion functions, and `explicit` the explicit ones too."""
    if isinstance(source, FunctionSet):
        try:
            function = overloads.function_for(cx, source, cpp.without_reference(target))
            source = stand_in(functions.type_of(cx.unit, function), source, Category.LVALUE)
        except Rejected as rejection:
            rejection.raise_if_unknown()
            return None
    if isinstance(target, cpp.Reference):
        return _reference(cx, source, target, user)
    if isinstance(source, BracedList):
        return _list(cx, source, target, user)
    found = _standard(source, cpp.unqualified(target))
    if found is None and user and cpp.Class in (type(source.type), type(target)):
        return _user_defined(cx, source, target, explicit)
    return found


def stand_in(type_: cpp.Type, like: Operand, category: Category = Category.PRVALUE) -> Value:
    """A value of this type, only to be ranked."""
    if isinstance(type_, cpp.Reference):
        category, type_ = Category.XVALUE if type_.rvalue else Category.LVALUE, type_.target
    place = values.var(ir.Variable("", cpp.lower(type_)), like.span)
    return Value(type_, like.span, category, place)


def _standard(value: Value, target: cpp.Type) -> Rank | None:
    source = cpp.decayed(value.type)
    if source == target:
        return None if isinstance(source, cpp.Void) else EXACT
    if isinstance(target, cpp.Arithmetic):
        if cpp.is_arithmetic(source):
            if isinstance(source, cpp.Enum) and source.info.fixed == target:
                return Rank(Level.PROMOTION, -1)
            promotes = cpp.DOUBLE if source == cpp.FLOAT else cpp.promoted(source)
            return Rank(Level.PROMOTION if promotes == target else Level.CONVERSION)
        if target == cpp.BOOL and isinstance(source, cpp.Pointer):
            return Rank(Level.CONVERSION, _TO_BOOL)
    elif isinstance(target, cpp.Pointer | cpp.NullPointer):
        if value.null_constant or source == cpp.NULL_POINTER:
            return Rank(Level.CONVERSION)
        if target == cpp.Pointer(cpp.CHAR) and literals.string_bytes(value) is not None:
            return Rank(Level.CONVERSION)  # Deprecated, but nvcc allows it.
        if isinstance(source, cpp.Pointer) and isinstance(target, cpp.Pointer):
            return pointer_rank(source.target, target.target)
    elif path := classes.base_path(source, target):
        return Rank(Level.CONVERSION, len(path))
    return None


def pointer_rank(source: cpp.Type, target: cpp.Type) -> Rank | None:
    """Of the conversion between pointers to these types."""
    if source.cv & ~target.cv:
        return None
    added = (target.cv ^ source.cv).bit_count()
    if _similar(source, target):
        return Rank(Level.EXACT, max(added, 1))
    if isinstance(target, cpp.Void) and not isinstance(source, cpp.Function):
        return Rank(Level.CONVERSION, _TO_VOID + added)
    path = classes.base_path(source, target)
    return Rank(Level.CONVERSION, 3 * len(path) + added) if path else None


def _similar(source: cpp.Type, target: cpp.Type) -> bool:
    """Equal but for qualifiers that it is safe to add."""
    if cpp.unqualified(source) == cpp.unqualified(target):
        return True
    if isinstance(source, cpp.Array) and isinstance(target, cpp.Array):
        both_vary = isinstance(source.count, ir.Variable) and isinstance(target.count, ir.Variable)
        fits = both_vary or source.count == target.count
        return fits and _similar(source.element, target.element)
    if (
        isinstance(source, cpp.Pointer)
        and isinstance(target, cpp.Pointer)
        and target.cv & cpp.CONST
    ):
        return not source.target.cv & ~target.target.cv and _similar(source.target, target.target)
    return False


def _is_related(value: Value, referred: cpp.Type) -> bool:
    return (
        cpp.unqualified(value.type) == cpp.unqualified(referred)
        or classes.base_path(value.type, referred) is not None
    )


def _can_refer(value: Value, referred: cpp.Type) -> bool:
    return _is_related(value, referred) or _similar(value.type, referred)


def binds_directly(value: Value, referred: cpp.Type) -> bool:
    return value.bits is None and _can_refer(value, referred)


def referred_item(source: BracedList, referred: cpp.Type) -> Argument | None:
    """The `x` of `{x}`, if a reference binds to it and not to a copy."""
    only = source.items[0].operand if len(source.items) == 1 and not source.designators else None
    return source.items[0] if isinstance(only, Value) and binds_directly(only, referred) else None


def _reference(cx: Context, source: Operand, target: cpp.Reference, user: bool) -> Rank | None:
    referred = target.target
    if isinstance(source, BracedList) and (only := referred_item(source, referred)):
        source = only.operand
    takes_rvalues = target.rvalue or referred.cv == cpp.CONST
    if isinstance(source, Value) and _can_refer(source, referred):
        is_function = isinstance(referred, cpp.Function)
        fits = not target.rvalue or is_function if source.is_lvalue else takes_rvalues
        if not fits or source.type.cv & ~referred.cv or (source.bits and not takes_rvalues):
            return None
        steps = len(classes.base_path(source.type, referred) or ())
        binding = (not source.is_lvalue and not target.rvalue, referred.cv)
        if steps:
            return Rank(Level.CONVERSION, steps, binding)
        return Rank(Level.EXACT, not _is_related(source, referred), binding)
    if takes_rvalues:
        found = rank(cx, source, cpp.unqualified(referred), user)
        return found and found._replace(binding=(not target.rvalue, referred.cv))
    if user and isinstance(source, Value) and isinstance(source.type, cpp.Class):
        return _conversion_function(cx, source, target, explicit=False)
    return None


def list_element(type_: cpp.Type) -> cpp.Type | None:
    """The `T` of a `std::initializer_list<T>`."""
    if isinstance(type_, cpp.Class) and type_.info.name.startswith("std::initializer_list<"):
        argument = type_.info.arguments[0]
        return argument.type if isinstance(argument, TypeName) else None
    return None


def _list(cx: Context, source: BracedList, target: cpp.Type, user: bool) -> Rank | None:
    items = [item.operand for item in source.items]
    if (element := list_element(target)) is not None:
        ranks = [rank(cx, item, element) for item in items]
        if None in ranks:
            return None
        return Rank(Level.LIST, max((each.level for each in ranks if each), default=0))
    if len(items) == 1 and isinstance(items[0], Value) and _is_related(items[0], target):
        return rank(cx, items[0], target, user)
    if aggregates.is_aggregate(target):
        if (level := aggregates.worst_level(cx, source, target)) is None:
            return None
        if isinstance(target, cpp.Array):  # The shorter of two arrays is the better.
            return Rank(level, target.count if isinstance(target.count, int) else 0)
        return Rank(Level.USER)
    if isinstance(target, cpp.Class):
        chosen = overloads.list_constructor(cx, target.info, source) if user else None
        return Rank(Level.USER, via=chosen[0]) if chosen else None
    if not cpp.is_scalar(target) or len(items) > 1:
        return None
    return rank(cx, items[0], target, user) if items else EXACT


def _user_defined(cx: Context, source: Value, target: cpp.Type, explicit: bool) -> Rank | None:
    if isinstance(target, cpp.Class):
        classes.define(target.info)
        usable = [each for each in target.info.constructors if "explicit" not in each.specifiers]
        best = overloads.best(cx, usable, [Argument(source)], user=False)
        if len(best) == 1:
            return Rank(Level.USER, via=best[0])
    if isinstance(source.type, cpp.Class):
        return _conversion_function(cx, source, target, explicit)
    return None


def _conversions(info: ClassInfo) -> list[Function]:
    classes.define(info)
    return info.conversions + [each for base in info.bases for each in _conversions(base.info)]


def _conversion_function(
    cx: Context, source: Value, target: cpp.Type, explicit: bool
) -> Rank | None:
    assert isinstance(source.type, cpp.Class)
    if function := lambdas.as_plain_function(cx, source.type, target):
        return Rank(Level.USER, via=function)
    options = []
    for declared in _conversions(source.type.info):
        function = deduction.for_conversion(cx, declared, target)
        receiver = receiver_rank(source, function) if function else None
        if function is None or receiver is None:
            continue
        result = functions.result_type(cx.unit, function, source.span)
        second = rank(cx, stand_in(result, source), target, user=False)
        is_explicit = "explicit" in function.specifiers
        if second and (not is_explicit or (explicit and second.level is Level.EXACT)):
            preferred = receiver.detail, receiver.binding, second.level, second.detail
            options.append(((*preferred, result != cpp.FLOAT), function))
    if not options:
        return None
    key, function = min(options, key=lambda option: option[0])
    return Rank(Level.USER, key[2], via=function)


def receiver_rank(receiver: Value, function: Function) -> Rank | None:
    """How well an object fits a member function's `this`."""
    if not function.has_this:
        return EXACT
    assert function.owner is not None
    path = classes.base_path(receiver.type, cpp.Class(function.owner))
    if path is None or (receiver.type.cv & cpp.CONST and not function.type.const):
        return None
    takes = function.type.reference
    if takes == "&&" if receiver.is_lvalue else takes == "&" and not function.type.const:
        return None
    # Any method serves a volatile object, but a volatile one serves it best.
    surplus = functions.this_qualifiers(function) ^ (receiver.type.cv & cpp.VOLATILE)
    binding = not receiver.is_lvalue and takes != "&&", surplus
    return Rank(Level.CONVERSION if path else Level.EXACT, len(path), binding)


def scalar_conversion(cx: Context, value: Value) -> Function | None:
    """The conversion function by which an object takes part in built-in operators."""
    assert isinstance(value.type, cpp.Class)
    options = []
    for function in _conversions(value.type.info):
        receiver = receiver_rank(value, function)
        if (
            receiver
            and function.template_parameters is None
            and "explicit" not in function.specifiers
        ):
            result = cpp.without_reference(functions.result_type(cx.unit, function, value.span))
            if cpp.is_scalar(result):
                options.append(((receiver.binding, result != cpp.FLOAT), function))
    return min(options, key=lambda option: option[0])[1] if options else None
