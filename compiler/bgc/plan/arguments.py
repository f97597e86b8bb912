"""Checks Python values against a kernel's parameters, and lays them out as C does.

Nothing here touches device memory. A pointer's bytes are left for whoever places the arrays.
"""

from __future__ import annotations

import dataclasses
import math
import numbers
import struct
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from bgc import ir
from bgc.diagnostics import NOWHERE, Code, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.plan import dtypes


class Resident(ABC):
    """A value that already lives in device memory."""

    @property
    @abstractmethod
    def pointer(self) -> int:
        """Raises KernelError once it is closed."""

    @property
    @abstractmethod
    def backend(self) -> str:
        """The backend that it was made for."""

    def require_open(self) -> None:
        _ = self.pointer

    @abstractmethod
    def mismatch(self, pointee: ir.Type) -> str:
        """What it is, if a pointer to `pointee` cannot point to it; else an empty string."""


@dataclass(eq=False)
class Pointer:
    """A pointer at `offset` in a value. A `Value` as its target is a table of further pointers."""

    offset: int
    target: NDArray[Any] | Resident | Value
    name: str
    align: int


@dataclass(eq=False)
class Value:
    data: bytearray
    pointers: list[Pointer] = field(default_factory=list)


def validate_arguments(function: ir.Function, arguments: object) -> list[Value]:
    """Raises KernelError, naming the first parameter whose argument will not do."""
    if not isinstance(arguments, tuple | list):
        message = f"the arguments must be a tuple, not {_describe(arguments)}"
        hint = "for one argument, write `(x,)`"
        raise KernelError(codes.ARGUMENT_COUNT.error(function.span, message, hint))
    parameters = function.parameters
    if len(arguments) != len(parameters):
        names = ", ".join(parameter.name or "_" for parameter in parameters)
        takes = f"{len(parameters)} argument{'s' * (len(parameters) != 1)}"
        message = f"`{function.name}({names})` takes {takes}, and was given {len(arguments)}"
        raise KernelError(codes.ARGUMENT_COUNT.error(function.span, message))
    return [validate_value(*pair) for pair in zip(parameters, arguments, strict=True)]


def validate_value(variable: ir.Variable, given: object) -> Value:
    value = Value(bytearray(variable.type.size))
    _Slot(variable, value, variable.type, 0, variable.name or "_").put(given)
    return value


@dataclass
class _Slot:
    """A variable, or a part of one, and where its bytes go."""

    variable: ir.Variable
    value: Value
    type: ir.Type
    offset: int
    name: str

    def put(self, given: Any) -> None:
        if isinstance(self.type, ir.PointerType):
            return self._pointer(self.type.pointee, given)
        if isinstance(given, np.ndarray) and given.ndim == 0:
            given = given[()]
        match self.type:
            case ir.IntType() | ir.BoolType():
                self._integer(self.type, given)
            case ir.FloatType():
                self._float(given, "<f" if self.type.bits == 32 else "<d")
            case ir.StructType(name=dtypes.HALF):
                self._float(given, "<e")
            case ir.StructType(name=dtypes.BFLOAT16):
                self._bfloat16(given)
            case ir.StructType():
                self._struct(self.type, given)
            case ir.ArrayType():
                self._array(self.type, given)
        return None

    def _store(self, data: bytes) -> None:
        self.value.data[self.offset : self.offset + len(data)] = data

    def _part(self, type_: ir.Type, offset: int, suffix: str) -> _Slot:
        return _Slot(self.variable, self.value, type_, self.offset + offset, self.name + suffix)

    def _refuse(self, code: Code, problem: str, hint: str = "") -> NoReturn:
        whole = self.type is self.variable.type and self.variable.spelling
        spelling = self.variable.spelling if whole else _spell(self.type)
        message = f"`{self.name}` has type `{spelling}`, {problem}"
        raise KernelError(code.error(self.variable.span, message, hint))

    def _wrong_type(self, given: object, hint: str) -> NoReturn:
        self._refuse(codes.ARGUMENT_TYPE, f"and was given {_describe(given)}", hint)

    def _integer(self, type_: ir.IntType | ir.BoolType, given: object) -> None:
        if not isinstance(given, numbers.Integral | np.bool_):
            self._wrong_type(given, "pass an integer")
        low, high = (type_.min, type_.max) if isinstance(type_, ir.IntType) else (0, 1)
        number = int(given)
        if not low <= number <= high:
            shown = number if number.bit_length() < 200 else "that number"
            self._refuse(codes.ARGUMENT_RANGE, f"which holds {low} to {high}, not {shown}")
        self._store(number.to_bytes(type_.size, "little", signed=low < 0))

    def _float(self, given: object, layout: str) -> None:
        if not isinstance(given, numbers.Real):
            self._wrong_type(given, "pass a number")
        try:
            self._store(struct.pack(layout, float(given)))
        except OverflowError:
            shown = f"{given:g}" if isinstance(given, float) else "that number"
            self._refuse(codes.ARGUMENT_RANGE, f"which is too small for {shown}")

    def _bfloat16(self, given: object) -> None:
        if not isinstance(given, numbers.Real):
            self._wrong_type(given, "pass a number")
        wide = _Slot(self.variable, Value(bytearray(4)), self.type, 0, self.name)
        wide._float(given, "<f")
        bits = int.from_bytes(wide.value.data, "little")
        rounded = 0x7FFF if math.isnan(given) else (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        self._store(rounded.to_bytes(2, "little"))

    def _struct(self, type_: ir.StructType, given: Any) -> None:
        names = [member.name for member in type_.fields]
        members = _members(given, names)
        if len(names) == 1 and isinstance(given, Mapping) and given.keys() != {*names}:
            (only,) = type_.fields
            if isinstance(only.type, ir.StructType):  # A class that adds nothing to its base.
                return self._part(only.type, only.offset, "").put(given)
        # One member of a union is enough.
        complete = members and type_.overlapping and members.keys() <= set(names)
        if members is None or not (complete or members.keys() == set(names)):
            self._wrong_type(given, f"pass a tuple, dict or NumPy record of {', '.join(names)}")
        for member in type_.fields:
            if member.name in members:
                self._part(member.type, member.offset, f".{member.name}").put(members[member.name])
        return None

    def _array(self, type_: ir.ArrayType, given: Any) -> None:
        if not isinstance(given, Sequence | np.ndarray) or len(given) != type_.count:
            self._wrong_type(given, f"pass a sequence of {type_.count}")
        if (
            isinstance(given, np.ndarray)
            and given.ndim == 1
            and given.dtype == dtypes.dtype_of(type_.element)
        ):
            return self._store(given.tobytes())
        for index, item in enumerate(given):
            self._part(type_.element, index * type_.element.size, f"[{index}]").put(item)
        return None

    def _pointer(self, pointee: ir.Type, given: Any) -> None:
        if given is None:
            return
        target: NDArray[Any] | Resident | Value
        if isinstance(given, Resident):
            given.require_open()
            if what := given.mismatch(pointee):
                self._refuse(codes.ARGUMENT_TYPE, f"and was given {what}", _dtype_hint(pointee))
            target = given
        elif isinstance(given, list | tuple) and isinstance(pointee, ir.PointerType):
            table = ir.ArrayType(pointee, len(given))
            target = Value(bytearray(table.size))
            _Slot(self.variable, target, table, 0, self.name).put(given)
        else:
            target = self._host_array(pointee, given)
        self.value.pointers.append(Pointer(self.offset, target, self.name, pointee.align))

    def _host_array(self, pointee: ir.Type, given: object) -> NDArray[Any]:
        array = as_array(given)
        if array is None:
            self._wrong_type(given, _dtype_hint(pointee) + ", or None for a null pointer")
        if not array.dtype.isnative:
            hint = "convert it with `.astype(x.dtype.newbyteorder('='))`"
            self._refuse(codes.ARRAY_LAYOUT, "and was given a byte-swapped array", hint)
        plain_char = self.variable.spelling.replace("const", "").split() == ["char", "*"]
        if not dtypes.holds(array.dtype, array.nbytes, pointee) and not (
            plain_char and array.dtype == np.uint8
        ):
            self._wrong_type(array, _dtype_hint(pointee))
        if not array.flags.c_contiguous:
            hint = "pass `np.ascontiguousarray(x)`, which is a copy"
            if array.flags.f_contiguous:
                hint += ", or `x.T` if the kernel expects column-major order"
            self._refuse(codes.ARRAY_LAYOUT, "and was given an array that is not contiguous", hint)
        # Whether a pointer inside a struct is to const is not known: the launch itself tells.
        writable = self.type is self.variable.type and not self.variable.points_to_const
        if writable and not array.flags.writeable:
            hint = "pass a copy, or declare it a pointer to const"
            self._refuse(codes.READ_ONLY_ARRAY, "and was given a read-only array", hint)
        return array


def as_array(given: Any) -> NDArray[Any] | None:
    """A view of an array, a CPU tensor or a buffer. Never a copy.

    Raises KernelError for a tensor that will not share its memory.
    """
    if isinstance(given, np.ndarray):
        return None if hasattr(given, "mask") else np.asarray(given)
    if isinstance(given, np.generic):
        return None
    if hasattr(given, "__dlpack__"):
        return _from_dlpack(given)
    try:
        return np.asarray(memoryview(given))
    except (TypeError, ValueError, BufferError):
        return None


def _from_dlpack(tensor: Any) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.from_dlpack(tensor)
    except (TypeError, ValueError, BufferError, RuntimeError) as error:
        message = f"this {type(tensor).__name__} cannot be shared through DLPack: {error}"
        hint = "pass a tensor that is on the CPU, has a NumPy dtype and needs no gradient"
        raise KernelError(codes.ARGUMENT_TYPE.error(NOWHERE, message, hint)) from None
    if array.flags.writeable or _can_say_read_only(tensor):
        return array
    interface = {**array.__array_interface__, "data": (array.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))


def _can_say_read_only(tensor: Any) -> bool:
    """Before DLPack 1.0 a tensor could not, so NumPy takes every such one to be read-only."""
    try:
        tensor.__dlpack__(max_version=(1, 0))
    except TypeError:
        return False
    return bool(np.from_dlpack(np.zeros(1)).flags.writeable)  # An older NumPy does not ask.


def _members(given: Any, names: list[str]) -> Mapping[str, object] | None:
    if isinstance(given, Mapping):
        return given
    if dataclasses.is_dataclass(given):
        return {each.name: getattr(given, each.name) for each in dataclasses.fields(given)}
    if isinstance(given, np.void):
        return {name: given[name] for name in given.dtype.names or ()}
    if hasattr(given, "_fields"):
        return dict(zip(given._fields, given, strict=True))
    if isinstance(given, tuple | list | np.ndarray) and len(given) == len(names):
        return dict(zip(names, given, strict=True))
    return None


def _dtype_hint(pointee: ir.Type) -> str:
    dtype = dtypes.dtype_of(pointee).base
    if isinstance(pointee, ir.PointerType):
        return "pass a list of arrays"
    if isinstance(pointee, ir.StructType) and pointee.name == dtypes.POOL:
        return "pass a `bgc.Pool`"
    if isinstance(pointee, ir.VoidType):
        return "pass a NumPy array of numbers"
    if isinstance(pointee, ir.ArrayType):
        return f"pass a NumPy array of {dtype} in rows of {pointee.size // dtype.itemsize}"
    return f"pass a NumPy array with dtype={dtype}"


def _describe(given: object) -> str:
    if isinstance(given, np.ndarray):
        kind = "a masked array" if hasattr(given, "mask") else "an array"
        return f"{kind} of {given.size:,} {given.dtype}"
    if isinstance(given, float | complex | np.number) or given is None:
        return str(given)
    if isinstance(given, Mapping):
        return f"a dict of {', '.join(map(str, given)):.100}"
    length = f" of {len(given)}" if isinstance(given, tuple | list) else ""
    return f"a Python {type(given).__name__}{length}"


def _spell(type_: ir.Type) -> str:
    """As C spells it."""
    match type_:
        case ir.IntType():
            return f"{'' if type_.signed else 'u'}int{type_.bits}_t"
        case ir.FloatType():
            return "float" if type_.bits == 32 else "double"
        case ir.PointerType():
            return f"{_spell(type_.pointee)} *"
        case ir.ArrayType():
            element, bracket, rest = _spell(type_.element).partition("[")
            return f"{element}[{type_.count}]{bracket}{rest}"
    return str(type_)
