"""What routines are built from: records in linear memory, and single instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

F = TypeVar("F")
WORD = 8


class _Field:
    def __init__(self, offset: int) -> None:
        self.index = offset // WORD

    def __get__(self, record: Record, owner: type) -> int:
        return record.words[record.first_word + self.index]

    def __set__(self, record: Record, value: int) -> None:
        record.words[record.first_word + self.index] = value


class Record:
    """Signed 64-bit fields at an address, one for each annotation of a subclass.

    In a routine, `Entry(address)` is a cast. Python also passes the machine's `words`.
    """

    offsets: ClassVar[dict[str, int]]
    SIZE: ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls.offsets = {name: index * WORD for index, name in enumerate(cls.__annotations__)}
        cls.SIZE = len(cls.offsets) * WORD
        for name, offset in cls.offsets.items():
            setattr(cls, name, _Field(offset))

    def __init__(self, address: int, words: memoryview | None = None) -> None:
        self.address, self.first_word = address, address // WORD
        if words is not None:
            self.words = words

    def within(self, words: memoryview) -> Self:
        """This record in a particular machine."""
        return type(self)(self.address, words)

    def locate(self, field: str) -> int:
        return self.address + self.offsets[field]

    def load(self, field: str) -> str:
        """Instructions that read a field."""
        return f"i64.const {self.locate(field)} i64.load"

    def store(self, field: str, value: str | int) -> str:
        """Instructions that set a field to a constant, or to what other instructions give."""
        code = f"i64.const {value}" if isinstance(value, int) else value
        return f"i64.const {self.locate(field)} {code} i64.store"


class Instruction:
    """A function that stands for a piece of WebAssembly, with `{0}` for its first argument."""

    def __init__(self, template: str) -> None:
        self.template = template

    __call__: Callable[..., int]


def inlined(routine: F) -> F:
    """Marks a private routine that is written out at each of its calls."""
    return routine


def _effect(template: str) -> Any:
    return Instruction(f"{template} i64.const 0")


load8 = Instruction("{0} i64.load8_u")
load32 = Instruction("{0} i64.load32_u")
load64 = Instruction("{0} i64.load")
signed32 = Instruction("{0} i64.extend32_s")
count_ones = Instruction("{0} i64.popcnt")
leading_zeros = Instruction("{0} i64.clz")
trailing_zeros = Instruction("{0} i64.ctz")
store8 = _effect("{0} {1} i64.store8")
store32 = _effect("{0} {1} i64.store32")
store64 = _effect("{0} {1} i64.store")
copy_bytes = _effect("{0} {1} {2} memory.copy")
fill_bytes = _effect("{0} {1} i32.wrap_i64 {2} memory.fill")
call_python = _effect("call $python")
call_kernel = _effect("i32.const 0 call_indirect $kernel")
