"""Instructions on vectors, which give in each lane what `writer.operators` gives for a scalar."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from bgc import ir
from bgc.wasm.values import encode, sign, value_type
from bgc.wasm.writer.operators import PLAIN, SIGNED

LANES = 8

# The code of each v128 that holds some of the lanes. A narrow integer is extended to 32 bits, and
# a bool is 32 ones or zeros.
Vector = list[str]
Keep = Callable[[Vector], Vector]  # Gives the same value, as code that is cheap to repeat.

_SAME_NAME = {"sqrt": "sqrt", "floor": "floor", "ceil": "ceil", "trunc": "trunc"}
_SAME_NAME |= {"fabs": "abs", "rint": "nearest", "fma": "relaxed_madd"}
_REINTERPRETING = ("f32_bits", "f64_bits", "f32_from_bits", "f64_from_bits")


def lanes_in_part(type_: ir.Type) -> int:
    return 2 if type_.size == 8 else 4


def part_count(type_: ir.Type) -> int:
    return LANES // lanes_in_part(type_)


def shape(type_: ir.Type) -> str:
    return f"{value_type(type_)}x{lanes_in_part(type_)}"


def each(instruction: str, *operands: Vector) -> Vector:
    return [f"{' '.join(parts)} {instruction}" for parts in zip(*operands, strict=True)]


def constants(type_: ir.Type, values: Sequence[int | float]) -> Vector:
    if isinstance(type_, ir.FloatType):
        bits = [int.from_bytes(encode(type_, value), "little") for value in values]
    else:
        bits = [-int(value) if type_ == ir.BOOL else int(value) for value in values]
    count = lanes_in_part(type_)
    parts = (" ".join(map(str, bits[at : at + count])) for at in range(0, LANES, count))
    return [f"v128.const i{128 // count}x{count} {part}" for part in parts]


def constant(type_: ir.Type, value: int | float) -> Vector:
    return constants(type_, [value] * LANES)


def splat(type_: ir.Type, scalar: str) -> str:
    """One part."""
    return f"{_as_lane(type_, scalar)} {shape(type_)}.splat"


def from_scalars(type_: ir.Type, scalars: Sequence[str]) -> Vector:
    count = lanes_in_part(type_)

    def part(first: str, *rest: str) -> str:
        replacing = (
            f"{_as_lane(type_, scalar)} {shape(type_)}.replace_lane {lane}"
            for lane, scalar in enumerate(rest, 1)
        )
        return " ".join([splat(type_, first), *replacing])

    return [part(*scalars[at : at + count]) for at in range(0, LANES, count)]


def _as_lane(type_: ir.Type, scalar: str) -> str:
    return f"{scalar} i32.eqz i32.const 1 i32.sub" if type_ == ir.BOOL else scalar


def extract(type_: ir.Type, vector: Vector, lane: int) -> str:
    part, index = divmod(lane, lanes_in_part(type_))
    scalar = f"{vector[part]} {shape(type_)}.extract_lane {index}"
    return f"{scalar} i32.const 1 i32.and" if type_ == ir.BOOL else scalar


def any_lane(mask: Vector) -> str:
    return f"{' '.join(mask)}{' v128.or' * (len(mask) - 1)} v128.any_true"


def not_every_lane(mask: Vector) -> str:
    return f"{' '.join(mask)}{' v128.and' * (len(mask) - 1)} i32x4.bitmask i32.const 15 i32.ne"


def load(type_: ir.Type, address: str, offset: int) -> Vector:
    """Of values that lie side by side."""
    s = sign(type_)
    instruction = {1: "v128.load32_zero", 2: f"v128.load16x4_{s}"}.get(type_.size, "v128.load")
    extend = f"i16x8.extend_low_i8x16_{s} i32x4.extend_low_i16x8_{s}" * (type_.size == 1)
    return [f"{address} {instruction} offset={offset + at} {extend}" for at in _offsets(type_)]


def store(type_: ir.Type, address: str, offset: int, vector: Vector) -> str:
    def put(part: str, at: int) -> str:
        if type_.size >= 4:
            return f"{address} {part} v128.store offset={at}"
        low = [4 * lane + byte for lane in range(4) for byte in range(type_.size)]
        packed = f"{part} {part} {_shuffle(low * (4 // type_.size))}"
        return f"{address} {packed} v128.store{32 * type_.size}_lane offset={at} 0"

    return " ".join(map(put, vector, (offset + at for at in _offsets(type_))))


def _offsets(type_: ir.Type) -> range:
    return range(0, LANES * type_.size, lanes_in_part(type_) * type_.size)


def _shuffle(bytes_: Sequence[int]) -> str:
    return f"i8x16.shuffle {' '.join(map(str, bytes_))}"


def _words(*words: int) -> str:
    return _shuffle([4 * word + byte for word in words for byte in range(4)])


def _widened(instruction: str, vector: Vector, keep: Keep) -> Vector:
    """`instruction` widens the two low lanes."""
    halves = ((part, f"{part} {part} {_words(2, 3, 2, 3)}") for part in keep(vector))
    return [f"{half} {instruction}" for pair in halves for half in pair]


def _joined(vector: Vector, second_word: int) -> Vector:
    """Two words of each part."""
    join = _words(0, second_word, 4, 4 + second_word)
    return [f"{low} {high} {join}" for low, high in list(pairwise(vector))[::2]]


def select(type_: ir.Type, mask: Vector, then: Vector, otherwise: Vector) -> Vector:
    if type_.size == 8:
        doubling = _words(0, 0, 1, 1), _words(2, 2, 3, 3)
        mask = [f"{part} {part} {words}" for part in mask for words in doubling]
    return each("v128.bitselect", then, otherwise, mask)


def unary(op: str, type_: ir.Type, operand: Vector) -> Vector:
    return each(f"{shape(type_)}.neg" if op == "-" else "v128.not", operand)


def shift(op: str, type_: ir.Type, value: Vector, count: int) -> Vector:
    name = "shl" if op == "<<" else f"shr_{sign(type_)}"
    return each(f"i32.const {count} {shape(type_)}.{name}", value)


def has_binary(op: str, type_: ir.Type) -> bool:
    return isinstance(type_, ir.FloatType) or op not in ("/", "%", "<<", ">>")


def binary(op: str, type_: ir.Type, left: Vector, right: Vector) -> Vector:
    if op in ("&", "|", "^"):
        return each(f"v128.{PLAIN[op]}", left, right)
    name = PLAIN.get(op) or SIGNED[op]
    if op in SIGNED and not isinstance(type_, ir.FloatType):
        if type_.size == 8 and not ir.is_signed(type_):  # These compare only as signed.
            top = constant(ir.U64, 1 << 63)
            return binary(op, ir.I64, each("v128.xor", left, top), each("v128.xor", right, top))
        name += f"_{sign(type_)}"
    result = each(f"{shape(type_)}.{name}", left, right)
    is_wide_test = type_.size == 8 and op not in ("+", "-", "*", "/")
    return _joined(result, 2) if is_wide_test else result


def has_conversion(source: ir.Type, target: ir.Type) -> bool:
    integers = [each for each in (source, target) if not isinstance(each, ir.FloatType)]
    return len(integers) != 1 or integers[0].size < 8


def beyond_an_int(type_: ir.Type, value: Vector) -> Vector:
    """For 64 bits. It is 0 in the lanes whose values an `int` can hold."""
    if ir.is_signed(type_):
        return shift(">>", ir.U64, binary("+", type_, value, constant(type_, 1 << 31)), 32)
    return shift(">>", ir.U64, value, 31)


def convert(source: ir.Type, target: ir.Type, value: Vector, keep: Keep) -> Vector:
    if source == ir.BOOL:
        source, value = ir.I32, each("i32x4.neg", value)
    s, t = value_type(source), value_type(target)
    match s, t:
        case "i32", "i64":
            value = _widened(f"i64x2.extend_low_i32x4_{sign(source)}", value, keep)
        case "i32", "f64":
            value = _widened(f"f64x2.convert_low_i32x4_{sign(source)}", value, keep)
        case "f32", "f64":
            value = _widened("f64x2.promote_low_f32x4", value, keep)
        case "i32", "f32":
            value = each(f"f32x4.convert_i32x4_{sign(source)}", value)
        case "f32", "i32":
            value = each(f"i32x4.trunc_sat_f32x4_{sign(target)}", value)
        case "i64", "i32":
            value = _joined(value, 2)
        case "f64", "i32":
            value = _joined(each(f"i32x4.trunc_sat_f64x2_{sign(target)}_zero", value), 1)
        case "f64", "f32":
            value = _joined(each("f32x4.demote_f64x2_zero", value), 1)
    if isinstance(target, ir.IntType) and target.bits < 32:
        spare = 32 - target.bits
        return shift(">>", target, shift("<<", target, value, spare), spare)
    return value


def has_intrinsic(name: str, type_: ir.Type) -> bool:
    if name in ("min", "max"):
        return type_.size == 4
    return name in (*_REINTERPRETING, *_SAME_NAME, "approx_rsqrt", "copysign", "fmin", "fmax")


def intrinsic(name: str, type_: ir.Type, arguments: list[Vector], keep: Keep) -> Vector:
    """`type_` is the first argument's."""
    lanes, (first, *rest) = shape(type_), arguments
    if name in _REINTERPRETING:
        return first
    if name in _SAME_NAME:
        return each(f"{lanes}.{_SAME_NAME[name]}", *arguments)
    if name == "approx_rsqrt":
        return each("f32x4.div", constant(type_, 1.0), each("f32x4.sqrt", first))
    if name == "copysign":
        return each("v128.bitselect", *rest, first, constant(type_, -0.0))
    if name in ("min", "max"):
        return each(f"{lanes}.{name}_{sign(type_)}", *arguments)

    def unless_nan(tested: Vector, then: Vector, otherwise: Vector) -> Vector:
        return keep(each("v128.bitselect", then, otherwise, each(f"{lanes}.eq", tested, tested)))

    x, y = keep(first), keep(*rest)
    x, y = unless_nan(x, x, y), unless_nan(y, y, x)
    return unless_nan(x, each(f"{lanes}.{name[1:]}", x, y), x)  # That gives a NaN of its own.
