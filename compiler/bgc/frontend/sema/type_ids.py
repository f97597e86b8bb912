"""`typeid`, for the types that are known when compiling."""

from __future__ import annotations

import re

from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import calls, cpp, expressions, literals, lookup, typenames
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.values import Category, Value
from bgc.frontend.syntax import tree

_MAKER = "__bgc_typeid"
# The library's other classes may have other names in nvcc's headers.
_CUDA_NUMBERS = r"(u?(char|short|int|long|longlong)|float|double|dim)[1-4]|__(half|nv_bfloat16)2?"
# As in the Itanium ABI, since programs print g++'s names.
_LETTERS = {
    "bool": "b",
    "char": "c",
    "signed char": "a",
    "unsigned char": "h",
    "short": "s",
    "unsigned short": "t",
    "int": "i",
    "unsigned int": "j",
    "long": "l",
    "unsigned long": "m",
    "long long": "x",
    "unsigned long long": "y",
    "float": "f",
    "double": "d",
    "long double": "e",
}


def type_id(cx: Context, node: tree.TypeId) -> Value:
    if not lookup.library_functions(cx.unit, _MAKER):
        message = "'typeid' needs its header"
        raise error(codes.UNDECLARED_NAME, node.span, message, "add `#include <typeinfo>`")
    name = _mangled(cx, cpp.unqualified(_type(cx, node)), node.span)
    return calls.library_call(
        cx, _MAKER, [literals.string(cx, name.encode(), node.span)], node.span
    )


def _type(cx: Context, node: tree.TypeId) -> cpp.Type:
    if isinstance(node.operand, tree.TypeExpr):
        return cpp.without_reference(typenames.resolve(cx, node.operand))
    value = expressions.value(cx.unevaluated(), node.operand)
    if isinstance(value.type, cpp.Class) and value.category is not Category.PRVALUE:
        typenames.require_complete(value.type, node.span)
        if value.type.info.virtuals:
            what = "'typeid' of an object with virtual functions"
            raise unsupported(node.span, what, "add a virtual function that gives its name")
    return value.type


def _mangled(cx: Context, type_: cpp.Type, span: Span) -> str:
    cv = "V" * bool(type_.cv & cpp.VOLATILE) + "K" * bool(type_.cv & cpp.CONST)
    match type_:
        case cpp.Void():
            return f"{cv}v"
        case cpp.Arithmetic(name):
            return cv + _LETTERS[name]
        case cpp.Pointer(target):
            return f"{cv}P{_mangled(cx, target, span)}"
        case cpp.Array(element, int() as count):
            return f"A{count}_{_mangled(cx, element, span)}"
        case cpp.Class(info) | cpp.Enum(info):
            is_own = lookup.is_global(cx.unit, info.scope.parent) and info.name.isidentifier()
            if is_own or re.fullmatch(_CUDA_NUMBERS, info.name):
                return f"{cv}{len(info.name.encode())}{info.name}"
    hint = "compare types with `std::is_same_v`, and pass a name as a string"
    raise unsupported(span, f"'typeid' of {cpp.quote(type_)}", hint)
