"""The operations that C has no operator for. Headers call each as `__bgc_NAME(...)`.

The CUDA and C libraries are written in `include/` on top of these.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from bgc.ir import types
from bgc.ir.types import PointerType, Type

Dim3 = tuple[int, int, int]  # A size or a place along x, y and z.


class Effect(Enum):
    PURE = "pure"  # An `Intrinsic` expression. All the others are `Perform` statements.
    MEMORY = "memory"
    ATOMIC = "atomic"
    FENCE = "fence"
    WARP = "warp"
    BARRIER = "barrier"
    OUTPUT = "output"
    STOP = "stop"


_TYPES: dict[str, Type] = {
    "void": types.VOID,
    "bool": types.BOOL,
    "i32": types.I32,
    "u32": types.U32,
    "u64": types.U64,
    "f32": types.F32,
    "f64": types.F64,
    "*void": types.VOID_POINTER,
    "*i8": PointerType(types.I8),
}


@dataclass(frozen=True, eq=False)
class Builtin:
    """`T` in a signature is the type of the first argument declared as `T` or `*T`."""

    name: str
    parameters: tuple[str, ...]
    result: str
    effect: Effect
    variadic: bool = False

    def signature(self, arguments: Sequence[Type]) -> tuple[list[Type], Type]:
        """The parameter and result types for a call with these arguments."""
        known = dict(_TYPES)
        for parameter, argument in zip(self.parameters, arguments, strict=False):
            if parameter == "T":
                known.setdefault("T", argument)
            elif parameter == "*T" and isinstance(argument, PointerType):
                known.update({"T": argument.pointee, "*T": argument})
        return [known[parameter] for parameter in self.parameters], known[self.result]


BUILTINS: dict[str, Builtin] = {}


def _define(
    effect: Effect, signature: str, names: str, table: dict[str, Builtin] = BUILTINS
) -> None:
    left, result = signature.split("->")
    parameters = tuple(left.replace("...", "").split())
    for name in names.split():
        table[name] = Builtin(name, parameters, result.strip(), effect, "..." in left)


for _variable in ("thread_idx", "block_idx", "block_dim", "grid_dim"):
    _define(Effect.PURE, "-> u32", " ".join(f"{_variable}_{axis}" for axis in "xyz"))

# Floats of either width, as IEEE 754 defines them. `fmin` and `fmax` ignore a NaN.
_define(Effect.PURE, "T -> T", "sqrt fabs floor ceil trunc rint")
_define(Effect.PURE, "T T -> T", "fmin fmax copysign")
_define(Effect.PURE, "T T T -> T", "fma")
_define(Effect.PURE, "f32 -> u32", "f32_bits")
_define(Effect.PURE, "u32 -> f32", "f32_from_bits")
_define(Effect.PURE, "f64 -> u64", "f64_bits")
_define(Effect.PURE, "u64 -> f64", "f64_from_bits")
# A half's bits, rounded to nearest even. Every NaN gives 0x7fff. The CPU calls the polyfills.
_define(Effect.PURE, "f32 -> u32", "to_half")
_define(Effect.PURE, "u32 -> f32", "from_half")
# What a GPU's special function unit gives: a few ulp off, for finite arguments and results only,
# and for sine and cosine within [-pi, pi]. The CPU calls `__bgc_soft_NAME` from the polyfills.
_define(Effect.PURE, "f32 -> f32", "approx_exp2 approx_log2 approx_sin approx_cos")
_define(Effect.PURE, "f32 -> f32", "approx_rsqrt approx_reciprocal")

# Integers of 32 or 64 bits. `clz` and `ctz` of zero are the width.
_define(Effect.PURE, "T T -> T", "min max")
_define(Effect.PURE, "T -> T", "popcount clz ctz")

# Destination, source or byte, size. The ranges of `memmove` may overlap.
_define(Effect.MEMORY, "*void *void u64 -> void", "memmove")
_define(Effect.MEMORY, "*void i32 u64 -> void", "memset")
# The host's heap. `malloc` gives null when memory runs out.
_define(Effect.MEMORY, "u64 -> *void", "malloc")
_define(Effect.MEMORY, "*void -> void", "free")

# On integers of 32 or 64 bits, giving the old value. `atomic_add` also takes floats, and
# `atomic_cas` (expected, then new) also takes a u16 and never fails spuriously. The others are
# loops in the headers.
_define(Effect.ATOMIC, "*T T -> T", "atomic_add atomic_min atomic_max atomic_exchange")
_define(Effect.ATOMIC, "*T T -> T", "atomic_and atomic_or atomic_xor")
_define(Effect.ATOMIC, "*T T T -> T", "atomic_cas")
_define(Effect.FENCE, "-> void", "fence_block fence_device")

# Threads that have returned do not count. `barrier_count` gives how many passed true.
_define(Effect.BARRIER, "-> void", "barrier grid_sync")
_define(Effect.BARRIER, "bool -> i32", "barrier_count")

# The first argument is the mask of lanes that take part. `shuffle` takes a value and the lane to
# read, which the headers work out. `match_any` gives the lanes that hold the same value.
_define(Effect.WARP, "-> u32", "active_mask")
_define(Effect.WARP, "u32 -> void", "warp_sync")
_define(Effect.WARP, "u32 bool -> u32", "ballot")
_define(Effect.WARP, "u32 u32 u32 -> u32", "shuffle")
_define(Effect.WARP, "u32 u32 -> u32", "match_any")

# Device code only. The arguments after the format have had C's default promotions, except that a
# float stays an f32, so that printing one needs no doubles on the GPU.
_define(Effect.OUTPUT, "*i8 ... -> void", "printf")
# Both stop the launch or the program. `assert_fail` takes a literal: the condition as written.
_define(Effect.STOP, "*i8 -> void", "assert_fail")
_define(Effect.STOP, "-> void", "trap")

# Device code only: work for a stream, done after the kernel in order with its child launches.
# Destination, source or byte, size, stream.
_define(Effect.OUTPUT, "*void *void u64 u64 -> void", "queue_copy")
_define(Effect.OUTPUT, "*void i32 u64 u64 -> void", "queue_fill")

# What only the lowering to WebGPU produces. Source cannot name these.
LOWERED: dict[str, Builtin] = {}

_define(Effect.PURE, "-> u32", "invocation_index", LOWERED)
# A word of the kernel's arguments, laid out as a C struct.
_define(Effect.PURE, "u32 -> u32", "argument_word", LOWERED)
# The allocation number of one of the launch's buffers, which a constant chooses.
_define(Effect.PURE, "u32 -> u32", "allocation_number", LOWERED)
# An index times a constant. Where that would overflow, an index that is outside every array.
_define(Effect.PURE, "i32 u32 -> i32", "scaled_index", LOWERED)
# An i64 index in 32 bits. Where it does not fit, one that is outside every array.
_define(Effect.PURE, "T -> i32", "narrow_index", LOWERED)
_define(Effect.PURE, "u32 -> u32", "bit_reversal", LOWERED)
# Of floats that are halves, rounded to a half.
_define(Effect.PURE, "f32 f32 f32 -> f32", "half_fma", LOWERED)
_define(Effect.PURE, "f32 f32 -> f32", "half_sum half_difference half_product", LOWERED)
_define(Effect.PURE, "f32 -> f32", "half_itself", LOWERED)
HALF_OPERATIONS = ("half_fma", "half_sum", "half_difference", "half_product", "half_itself")
# The sum of the products of the bytes of two words.
_define(Effect.PURE, "u32 u32 -> u32", "dot_of_signed_bytes dot_of_unsigned_bytes", LOWERED)
# The value of the given lane of the subgroup, and the first 32 bits of a ballot.
_define(Effect.WARP, "u32 u32 -> u32", "subgroup_shuffle", LOWERED)
_define(Effect.WARP, "bool -> u32", "subgroup_ballot", LOWERED)
# The value of the lane whose number differs in the given bits.
_define(Effect.WARP, "u32 u32 -> u32", "subgroup_exchange", LOWERED)
_define(Effect.WARP, "-> void", "subgroup_barrier", LOWERED)
# CUDA's `atomicInc` and `atomicDec`, and the survey that `lowering.tuning.counters` describes.
_define(Effect.ATOMIC, "*T T -> T", "atomic_inc atomic_dec", LOWERED)
_define(Effect.PURE, "-> bool", "is_survey counters_fit", LOWERED)
_define(Effect.OUTPUT, "-> void", "counter_misfits", LOWERED)
# Whether a condition holds for all the threads that one invocation runs.
_define(Effect.PURE, "bool -> bool", "for_all_threads", LOWERED)
# Whether a condition has been proved to hold for every thread. False once tuning is over.
_define(Effect.PURE, "bool -> bool", "is_proved", LOWERED)
# The same float, but a driver cannot tell that.
_define(Effect.PURE, "T -> T", "opaque", LOWERED)
# Reads a shared scalar between two barriers, so that WGSL knows the value to be uniform.
_define(Effect.BARRIER, "*T -> T", "uniform_load", LOWERED)
# The linear index of the CUDA thread that the invocation now runs, for faults and printing.
_define(Effect.OUTPUT, "u32 -> void", "set_thread", LOWERED)
# Asks for the launch's dispatches to be run once more.
_define(Effect.OUTPUT, "-> void", "dispatch_again", LOWERED)
# Record that the launch has failed, and carry on. The argument is a constant: a
# `lowering.status.Failure`, or the number of an assertion.
_define(Effect.OUTPUT, "u32 -> void", "fail fail_assertion", LOWERED)
# Starts a record in the log, for a site and a count of words, and gives the place of the first.
_define(Effect.OUTPUT, "u32 u32 -> u32", "log_reserve", LOWERED)
# Sets bits in a word of the log, which starts as zero.
_define(Effect.OUTPUT, "u32 u32 -> void", "log_word", LOWERED)
