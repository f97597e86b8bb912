"""C++ types, and the IR types that they become.

They are never changed, but are not frozen: that would make each twice as slow to make.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from bgc import ir
from bgc.records import record

if TYPE_CHECKING:
    from bgc.frontend.sema.entities import ClassInfo, EnumInfo

CONST, VOLATILE = 1, 2

# Each arithmetic type's representation and conversion rank.
_ARITHMETIC: dict[str, tuple[ir.Type, int]] = {
    "bool": (ir.BOOL, 0),
    "char": (ir.I8, 1),
    "signed char": (ir.I8, 1),
    "unsigned char": (ir.U8, 1),
    "short": (ir.I16, 2),
    "unsigned short": (ir.U16, 2),
    "int": (ir.I32, 3),
    "unsigned int": (ir.U32, 3),
    "long": (ir.I64, 4),
    "unsigned long": (ir.U64, 4),
    "long long": (ir.I64, 5),
    "unsigned long long": (ir.U64, 5),
    "float": (ir.F32, 6),
    "double": (ir.F64, 7),
    "long double": (ir.F64, 8),
}


@record(slots=True)
class Void:
    cv: int = 0


@record(slots=True)
class NullPointer:
    cv: int = 0


@record(slots=True)
class Arithmetic:
    name: str
    cv: int = 0


@record(slots=True)
class Enum:
    info: EnumInfo
    cv: int = 0


@record(slots=True)
class Class:
    info: ClassInfo
    cv: int = 0


@record(slots=True)
class Pointer:
    target: Type
    cv: int = 0


@record(slots=True)
class Reference:
    target: Type
    rvalue: bool = False
    cv: int = 0


@record(slots=True)
class Array:
    """`count` is None if unknown, and the variable that holds it for a variable-length array."""

    element: Type
    count: int | ir.Variable | None

    @property
    def cv(self) -> int:
        return self.element.cv


@record(slots=True)
class Function:
    result: Type
    parameters: tuple[Type, ...]
    variadic: bool = False
    cv: int = 0


Type = Void | NullPointer | Arithmetic | Enum | Class | Pointer | Reference | Array | Function

VOID = Void()
NULL_POINTER = NullPointer()
BOOL = Arithmetic("bool")
CHAR = Arithmetic("char")
INT = Arithmetic("int")
UNSIGNED = Arithmetic("unsigned int")
LONG = Arithmetic("long")
SIZE = Arithmetic("unsigned long")
FLOAT = Arithmetic("float")
DOUBLE = Arithmetic("double")
VOID_POINTER = Pointer(VOID)


def with_cv(type_: Type, cv: int) -> Type:
    match type_:
        case _ if type_.cv == cv:
            return type_
        case Arithmetic():
            return Arithmetic(type_.name, cv)
        case Class():
            return Class(type_.info, cv)
        case Pointer():
            return Pointer(type_.target, cv)
        case Array():
            return Array(with_cv(type_.element, cv), type_.count)
        case Reference() | Function():
            return type_
    return replace(type_, cv=cv)


def qualified(type_: Type, cv: int) -> Type:
    return with_cv(type_, type_.cv | cv)


def unqualified(type_: Type) -> Type:
    return with_cv(type_, 0) if type_.cv else type_


def reference_to(type_: Type, rvalue: bool = False) -> Reference:
    if isinstance(type_, Reference):
        return Reference(type_.target, rvalue and type_.rvalue)
    return Reference(type_, rvalue)


def without_reference(type_: Type) -> Type:
    return type_.target if isinstance(type_, Reference) else type_


def decayed(type_: Type) -> Type:
    if isinstance(type_, Array):
        return Pointer(type_.element)
    return Pointer(type_) if isinstance(type_, Function) else unqualified(type_)


def innermost(type_: Type) -> Type:
    while isinstance(type_, Array):
        type_ = type_.element
    return type_


def is_variable_length(type_: Type) -> bool:
    return isinstance(type_, Array) and (
        isinstance(type_.count, ir.Variable) or is_variable_length(type_.element)
    )


def rank(type_: Arithmetic) -> int:
    return _ARITHMETIC[type_.name][1]


def is_floating(type_: Type) -> bool:
    return isinstance(type_, Arithmetic) and rank(type_) >= rank(FLOAT)


def is_arithmetic(type_: Type) -> bool:
    """Counts unscoped enums, which convert unasked."""
    return isinstance(type_, Arithmetic) or (isinstance(type_, Enum) and not type_.info.scoped)


def is_integral(type_: Type) -> bool:
    return is_arithmetic(type_) and not is_floating(type_)


def is_scalar(type_: Type) -> bool:
    return isinstance(type_, Arithmetic | Enum | Pointer | NullPointer)


def promoted(type_: Type) -> Arithmetic:
    if isinstance(type_, Enum):
        return type_.info.promoted
    assert isinstance(type_, Arithmetic)
    return INT if rank(type_) < rank(INT) else Arithmetic(type_.name)


def common_arithmetic(left: Type, right: Type) -> Arithmetic:
    """The usual arithmetic conversions."""
    low, high = sorted((promoted(left), promoted(right)), key=rank)
    if low.name.startswith("unsigned") and lower(high) == ir.IntType(lower(low).size * 8, True):
        return Arithmetic(f"unsigned {high.name}")
    return high


def lower(type_: Type) -> ir.Type:
    """A variable-length array is a run of its largest part of fixed size."""
    match type_:
        case Arithmetic(name):
            return _ARITHMETIC[name][0]
        case Pointer(target) | Reference(target):
            return ir.PointerType(lower(target))
        case Class(info):
            return info.struct
        case Enum(info):
            return lower(info.underlying)
        case Array(element, count):
            if is_variable_length(type_):
                return lower(element)
            return ir.ArrayType(lower(element), count if isinstance(count, int) else 0)
        case NullPointer():
            return ir.VOID_POINTER
    return ir.VOID


def lift(type_: ir.Type) -> Type:
    """The C++ type for a scalar IR type."""
    if isinstance(type_, ir.PointerType):
        return Pointer(lift(type_.pointee))
    names = (name for name, (lowered, _) in _ARITHMETIC.items() if lowered == type_)
    return next(map(Arithmetic, names), VOID)


def spell(type_: Type, declarator: str = "") -> str:
    """The type as clang writes it."""
    cv = "const " * (type_.cv & CONST) + "volatile " * (type_.cv >> 1)
    match type_:
        case Pointer(target) | Reference(target):
            symbol = "*" if isinstance(type_, Pointer) else "&&" if type_.rvalue else "&"
            inner = f"{symbol}{cv}{declarator}".rstrip()
            return spell(target, f"({inner})" if isinstance(target, Array | Function) else inner)
        case Array(element, count):
            return spell(element, f"{declarator}[{count if isinstance(count, int) else ''}]")
        case Function(result, parameters, variadic):
            listed = ", ".join([*map(spell, parameters), *["..."] * variadic])
            return spell(result, f"{declarator}({listed})")
        case Arithmetic(name):
            base = name
        case Class() | Enum():
            base = type_.info.name
        case _:
            base = "void" if isinstance(type_, Void) else "std::nullptr_t"
    gap = "" if declarator[:1] in ("", "[") else " "
    return f"{cv}{base}{gap}{declarator}"


def quote(type_: Type) -> str:
    text = spell(type_)
    inner = type_.target if isinstance(type_, Pointer | Reference) else type_
    if isinstance(inner, Class) and inner.info.public_name:
        text = text.replace(inner.info.name, inner.info.public_name)
    return f"'{text}'"
