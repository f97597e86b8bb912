"""How values of each IR type are held in WGSL.

An 8- or 16-bit integer is held in 32 bits, extended by its sign. A 64-bit type that the adapter
lacks is a pair of words. The *words* of a value are its bits as `u32`, `vec2<u32>` or `vec4<u32>`.
"""

from __future__ import annotations

import math
import struct

from bgc import ir
from bgc.ir.evaluate import fit
from bgc.lowering.subnormals import SMALLEST_NORMAL
from bgc.lowering.target import Target
from bgc.wgsl import expressions as w

_FLOAT_SUFFIXES = {16: "h", 32: "f", 64: "lf"}


def float_bits(value: float, type_: ir.FloatType) -> int:
    return int.from_bytes(struct.pack("<f" if type_.bits == 32 else "<d", value), "little")


def has_literal(value: float, type_: ir.FloatType) -> bool:
    if value == 0:
        return math.copysign(1, value) > 0
    return math.isfinite(value) and abs(value) >= SMALLEST_NORMAL[type_.bits]


def words_type(size: int) -> ir.Type:
    return ir.U32 if size <= 4 else ir.ArrayType(ir.U32, size // 4)


class Types:
    def __init__(self, target: Target) -> None:
        self._target = target

    def is_pair(self, type_: ir.Type) -> bool:
        if isinstance(type_, ir.FloatType):
            return type_.bits == 64 and not self._target.native_f64
        return isinstance(type_, ir.IntType) and type_.bits == 64 and not self._target.native_int64

    def name(self, type_: ir.Type) -> str:
        if self.is_pair(type_):
            return "vec2<u32>"
        if isinstance(type_, ir.ArrayType):
            return f"vec{type_.count}<{type_.element}>"
        if isinstance(type_, ir.IntType) and type_.bits < 32:
            return "i32" if type_.signed else "u32"
        return str(type_)

    def zero(self, type_: ir.Type) -> w.Expr:
        return w.builtin(self.name(type_)) if type_.size > 4 else self.literal(0, type_)

    def literal(self, value: int | float, type_: ir.Type) -> w.Expr:
        """A float must be one for which `has_literal` holds, unless it is held as a pair."""
        if isinstance(type_, ir.ArrayType):
            return self.zero(type_)
        if isinstance(type_, ir.BoolType):
            return w.literal("true" if value else "false")
        if self.is_pair(type_):
            bits = float_bits(value, type_) if isinstance(type_, ir.FloatType) else int(value)
            return w.builtin("vec2", w.u32(bits % 2**32), w.u32((bits >> 32) % 2**32))
        if isinstance(type_, ir.FloatType):
            return w.literal(_shortest(float(value), type_) + _FLOAT_SUFFIXES[type_.bits])
        assert isinstance(type_, ir.IntType)
        return _integer(int(value), type_)

    def as_words(self, value: w.Expr, type_: ir.Type) -> w.Expr:
        """The bits of a narrow type are extended by zeros."""
        words = self.name(words_type(type_.size))
        if type_.size < 4:
            word = value if self.name(type_) == "u32" else w.builtin("u32", value)
            mask = w.u32((1 << 8 * type_.size) - 1)
            return w.binary(word, "&", mask) if ir.is_signed(type_) else word
        if self.name(type_) == words:
            return value
        if type_.size == 8 and not isinstance(type_, ir.ArrayType):
            return w.call("pair_from_u64", self.bitcast(value, type_, ir.U64))
        if _has_wide_lanes(type_):
            return w.call("words_from_u64s", w.builtin("bitcast<vec2<u64>>", value))
        return w.builtin(f"bitcast<{words}>", _typed(value))

    def from_words(self, words: w.Expr, type_: ir.Type) -> w.Expr:
        if isinstance(type_, ir.BoolType):
            return w.binary(words, "!=", w.u32(0))
        if isinstance(type_, ir.IntType) and type_.bits < 32 and type_.signed:
            spare = w.u32(32 - type_.bits)
            return w.binary(w.builtin("i32", w.binary(words, "<<", spare)), ">>", spare)
        if self.name(type_) == self.name(words_type(type_.size)):
            return words
        if type_.size == 8 and not isinstance(type_, ir.ArrayType):
            return self.bitcast(w.call("u64_from_pair", words), ir.U64, type_)
        if _has_wide_lanes(type_):
            words = w.call("u64s_from_words", words)
        return w.builtin(f"bitcast<{self.name(type_)}>", words)

    def bitcast(self, value: w.Expr, from_: ir.Type, to: ir.Type) -> w.Expr:
        """Between types of one size, or between a narrow type and the word that holds it."""
        if from_ == to:
            return value
        direct = all(
            each.size >= 4
            and isinstance(each, ir.IntType | ir.FloatType)
            and not self.is_pair(each)
            for each in (from_, to)
        )
        if direct:
            return w.builtin(f"bitcast<{to}>", _typed(value))
        return self.from_words(self.as_words(value, from_), to)


def _has_wide_lanes(type_: ir.Type) -> bool:
    return isinstance(type_, ir.ArrayType) and type_.element.size == 8


def _typed(value: w.Expr) -> w.Expr:
    """An integer with no suffix takes its type from its use, which a bitcast cannot give."""
    return w.literal(value.text + "i") if value.text.isdigit() else value


def _integer(value: int, type_: ir.IntType) -> w.Expr:
    if type_.bits < 64 and not type_.signed:
        return w.u32(value)
    if value == ir.I32.min and type_.bits == 32:
        return w.literal(f"i32({value})")
    if value == ir.I64.min:
        return w.literal(f"({value + 1}li - 1li)")
    if type_.bits == 64 and value > ir.U32.max:
        return w.literal(f"{value:#x}{'li' if type_.signed else 'lu'}")
    if type_.bits == 64:
        return w.literal(f"{value}{'li' if type_.signed else 'lu'}")
    # Without its suffix, a negative number could not be converted to u32.
    return w.literal(f"{value}i" if value < 0 else str(value))


def _shortest(value: float, type_: ir.FloatType) -> str:
    if type_.bits == 32 and abs(value) < 3e38:
        candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next((each for each in candidates if fit(each, type_) == value), value)
    return repr(value)
