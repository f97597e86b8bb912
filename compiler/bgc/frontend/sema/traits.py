"""What the library asks about types."""

from __future__ import annotations

from bgc.diagnostics import Span
from bgc.frontend.sema import classes, cpp, exceptions, special_members, values
from bgc.frontend.sema.context import Context
from bgc.frontend.sema.entities import ClassInfo, Function, Special
from bgc.frontend.sema.values import Value

# How many types each takes.
ARITY = {
    "__bgc_is_class": 1,
    "__bgc_is_enum": 1,
    "__bgc_is_trivially_copyable": 1,
    "__bgc_is_trivial": 1,
    "__bgc_is_base_of": 2,
    "__bgc_is_copyable": 1,
    "__bgc_moves_safely": 1,
    "__bgc_underlying": 1,
}


def value(cx: Context, name: str, types: list[cpp.Type], span: Span) -> Value:
    if name == "__bgc_underlying" and isinstance(types[0], cpp.Enum):  # Only its type matters.
        return values.number(types[0].info.underlying, 0, span)
    return values.number(cpp.BOOL, _holds(cx, name, types), span)


def _holds(cx: Context, name: str, types: list[cpp.Type]) -> bool:
    first, last = types[0], types[-1]
    match name:
        case "__bgc_is_trivially_copyable":
            return classes.is_trivial(first, Special.COPY, Special.MOVE, Special.DESTROY)
        case "__bgc_is_trivial":
            return classes.is_trivial(first, *Special)
        case "__bgc_is_base_of":
            return classes.base_path(last, first) is not None
        case "__bgc_is_copyable":
            return _is_copyable(cx, first)
        case "__bgc_moves_safely":  # Whether `std::move_if_noexcept` moves it.
            return _moves_without_throwing(cx, first) or not _is_copyable(cx, first)
    return isinstance(first, cpp.Class if name == "__bgc_is_class" else cpp.Enum)


def _is_copyable(cx: Context, type_: cpp.Type) -> bool:
    if not isinstance(inner := cpp.innermost(type_), cpp.Class):
        return True
    copy = _constructor(cx, inner.info, Special.COPY)
    if copy is None or copy.deleted or copy.private:
        return False
    return copy.special is None or all(
        _is_copyable(cx, part) for part in special_members.parts(inner.info)
    )


def _moves_without_throwing(cx: Context, type_: cpp.Type) -> bool:
    if classes.is_trivial(type_, Special.MOVE):
        return True
    inner = cpp.innermost(type_)
    assert isinstance(inner, cpp.Class)
    info = inner.info
    used = _constructor(cx, info, Special.MOVE) or _constructor(cx, info, Special.COPY)
    if used is None or (used.special and used.type.noexcept is None):
        return all(_moves_without_throwing(cx, part) for part in special_members.parts(info))
    return (
        used.library or exceptions.is_noexcept(cx.within(used.scope), used, used.type) is not False
    )


def _constructor(cx: Context, info: ClassInfo, kind: Special) -> Function | None:
    classes.define(info)
    own = (each for each in info.constructors if each.owner is info)
    return next((each for each in own if special_members.kind_of(cx.unit, each) is kind), None)
