"""What the library asks about types."""

from __future__ import annotations

from bgc.diagnostics import Span
from bgc.frontend.sema import (
    classes,
    cpp,
    exceptions,
    functions,
    special_members,
    templates,
    values,
)
from bgc.frontend.sema.context import Context
from bgc.frontend.sema.entities import ClassInfo, Function, Overloads, Special, TypeName
from bgc.frontend.sema.values import Value

# How many types each takes.
ARITY = {
    "__bgc_is_class": 1,
    "__bgc_is_union": 1,
    "__bgc_is_enum": 1,
    "__bgc_is_function": 1,
    "__bgc_is_empty": 1,
    "__bgc_is_polymorphic": 1,
    "__bgc_is_abstract": 1,
    "__bgc_is_trivially_destructible": 1,
    "__bgc_is_trivially_copyable": 1,
    "__bgc_is_trivial": 1,
    "__bgc_is_base_of": 2,
    "__bgc_is_copyable": 1,
    "__bgc_moves_safely": 1,
    "__bgc_underlying": 1,
}
_COPIED_SAFELY = ("std::shared_ptr<", "std::weak_ptr<")


def value(cx: Context, name: str, types: list[cpp.Type], span: Span) -> Value:
    if name == "__bgc_underlying" and isinstance(types[0], cpp.Enum):  # Only its type matters.
        return values.number(types[0].info.underlying, 0, span)
    return values.number(cpp.BOOL, _holds(cx, name, types), span)


def _holds(cx: Context, name: str, types: list[cpp.Type]) -> bool:
    first, last = types[0], types[-1]
    match name:
        case "__bgc_is_trivially_copyable":
            return _is_trivially_copyable(cx, first)
        case "__bgc_is_trivially_destructible":
            return classes.is_trivial(first, Special.DESTROY)
        case "__bgc_is_union":
            return isinstance(first, cpp.Class) and first.info.is_union
        case "__bgc_is_function":
            return isinstance(first, cpp.Function)
        case "__bgc_is_empty":
            return _is_empty(first)
        case "__bgc_is_polymorphic":
            return isinstance(first, cpp.Class) and bool(_defined(first).virtuals)
        case "__bgc_is_abstract":
            return isinstance(first, cpp.Class) and any(f.pure for f in _defined(first).virtuals)
        case "__bgc_is_trivial":
            return _is_trivially_copyable(cx, first) and classes.is_trivial(first, Special.DEFAULT)
        case "__bgc_is_base_of":
            return classes.base_path(last, first) is not None
        case "__bgc_is_copyable":
            return _is_copyable(cx, first)
        case "__bgc_moves_safely":
            return _moves_safely(cx, first)
    return isinstance(first, cpp.Class if name == "__bgc_is_class" else cpp.Enum)


def _defined(type_: cpp.Class) -> ClassInfo:
    classes.define(type_.info)
    return type_.info


def _is_empty(type_: cpp.Type) -> bool:
    if not isinstance(type_, cpp.Class):
        return False
    info = _defined(type_)
    has_own_data = info.is_union or info.fields or info.virtuals
    return not has_own_data and all(map(_is_empty, special_members.parts(info)))


def _is_trivially_copyable(cx: Context, type_: cpp.Type) -> bool:
    if isinstance(type_, cpp.Reference | cpp.Function | cpp.Void):
        return False
    is_plain = classes.is_trivial(type_, Special.COPY, Special.MOVE, Special.DESTROY)
    return is_plain and not _has_written_assignment(cx, type_)


def _has_written_assignment(cx: Context, type_: cpp.Type) -> bool:
    if not isinstance(inner := cpp.innermost(type_), cpp.Class):
        return False
    info = inner.info
    if info.name.startswith("std::pair<"):  # It has one in libstdc++.
        return True
    found = info.scope.names.get("operator=")
    return any(
        not (each.special or each.deleted) and special_members.kind_of(cx.unit, each)
        for each in (found.functions if isinstance(found, Overloads) else ())
    ) or any(_has_written_assignment(cx, part) for part in special_members.parts(info))


def _moves_safely(cx: Context, type_: cpp.Type) -> bool:
    """Whether a growing vector moves it. libstdc++ moves a deque's bytes, so that cannot throw."""
    if isinstance(type_, cpp.Class) and type_.info.name.startswith("std::deque<"):
        return True
    return _never_throws(cx, type_, Special.MOVE) or not _is_copyable(cx, type_)


def _wrapped(info: ClassInfo) -> list[cpp.Type]:
    """The items of a tuple or optional. Its constructors can do only what theirs can."""
    if not info.name.startswith(("std::tuple<", "std::optional<")):
        return []
    return [each.type for each in templates.flattened(info.arguments) if isinstance(each, TypeName)]


def _is_copyable(cx: Context, type_: cpp.Type) -> bool:
    if not isinstance(inner := cpp.innermost(type_), cpp.Class):
        return True
    copy = _constructor(cx, inner.info, Special.COPY)
    if copy is None or copy.deleted or copy.private:
        return False
    parts = _wrapped(inner.info) or (special_members.parts(inner.info) if copy.special else [])
    return all(_is_copyable(cx, part) for part in parts)


def _never_throws(cx: Context, type_: cpp.Type, kind: Special) -> bool:
    """Whether moving or copying it is `noexcept`, as libstdc++ declares its classes."""
    inner = cpp.innermost(type_)
    kind = Special.COPY if inner.cv & cpp.CONST else kind
    if classes.is_trivial(type_, kind):
        return True
    assert isinstance(inner, cpp.Class)
    info = inner.info
    if items := _wrapped(info):
        return all(_never_throws(cx, item, kind) for item in items)
    used = _constructor(cx, info, kind) or _constructor(cx, info, Special.COPY)
    if used is None or (used.special and used.type.noexcept is None):
        kind = used.special if used and used.special else kind
        return all(_never_throws(cx, part, kind) for part in special_members.parts(info))
    if used.library and used.type.noexcept is None:
        return kind is Special.MOVE or info.name.startswith(_COPIED_SAFELY)
    return exceptions.is_noexcept(cx.within(used.scope), used, used.type) is not False


def _constructor(cx: Context, info: ClassInfo, kind: Special) -> Function | None:
    """The one that moves, or that copies a `const` object."""
    classes.define(info)
    for each in info.constructors:
        if each.owner is info and special_members.kind_of(cx.unit, each) is kind:
            source = cpp.without_reference(functions.signature(cx.unit, each).types[0])
            if kind is Special.MOVE or source.cv & cpp.CONST:
                return each
    return None
