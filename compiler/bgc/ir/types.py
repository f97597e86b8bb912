"""IR types, laid out as C lays them out on LP64.

Enums are integers, references are pointers, base classes are fields, bit-fields are shifts and
masks on an integer field, and `__half` is a struct around its bits. Qualifiers are gone.
"""

from __future__ import annotations

from dataclasses import field
from typing import ClassVar

from bgc.records import record


@record(frozen=True)
class VoidType:
    size: ClassVar[int] = 1  # So that arithmetic on `void *` counts bytes.
    align: ClassVar[int] = 1

    def __str__(self) -> str:
        return "void"


@record(frozen=True)
class BoolType:
    size: ClassVar[int] = 1
    align: ClassVar[int] = 1

    def __str__(self) -> str:
        return "bool"


@record(frozen=True)
class _Number:
    bits: int

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def align(self) -> int:
        return self.bits // 8


@record(frozen=True)
class IntType(_Number):
    signed: bool

    @property
    def min(self) -> int:
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def max(self) -> int:
        return (1 << self.bits - self.signed) - 1

    def wrap(self, value: int) -> int:
        """The value of this type with the same low bits."""
        low = self.min
        return ((value - low) & ((1 << self.bits) - 1)) + low

    def __str__(self) -> str:
        return f"{'i' if self.signed else 'u'}{self.bits}"


@record(frozen=True)
class FloatType(_Number):
    def __str__(self) -> str:
        return f"f{self.bits}"


@record(frozen=True)
class PointerType:
    """See `pointers` for the bits. A function's address is a pointer to void."""

    pointee: Type
    size: ClassVar[int] = 8
    align: ClassVar[int] = 8

    def __str__(self) -> str:
        return f"*{self.pointee}"


@record(frozen=True)
class ArrayType:
    """A `count` of 0 is an array of unknown length, such as dynamic shared memory."""

    element: Type
    count: int

    @property
    def size(self) -> int:
        return self.element.size * self.count

    @property
    def align(self) -> int:
        return self.element.align

    def __str__(self) -> str:
        return f"[{self.count or ''}]{self.element}"


@record(frozen=True)
class StructField:
    name: str
    type: Type
    offset: int


@record()
class StructType:
    """A struct, class or union. It is known by its name, unique in a module's device code.

    Empty base classes have no field. `overlapping` is set when fields share bytes.
    """

    name: str
    fields: tuple[StructField, ...] = field(default=(), compare=False, repr=False)
    size: int = field(default=1, compare=False)
    align: int = field(default=1, compare=False)
    overlapping: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.name


Type = VoidType | BoolType | IntType | FloatType | PointerType | ArrayType | StructType

VOID = VoidType()
BOOL = BoolType()
I8, I16, I32, I64 = (IntType(bits, True) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (IntType(bits, False) for bits in (8, 16, 32, 64))
F32, F64 = FloatType(32), FloatType(64)
VOID_POINTER = PointerType(VOID)


def is_signed(type_: Type) -> bool:
    return isinstance(type_, IntType) and type_.signed


def is_aggregate(type_: Type) -> bool:
    return isinstance(type_, ArrayType | StructType)
