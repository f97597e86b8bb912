"""How each CUDA feature reaches WebGPU. Lowering plans and `docs/support.md` come from here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum

from bgc.diagnostics import NOWHERE, Diagnostic, Span
from bgc.diagnostics.codes.lowering import REFERENCE_ONLY


class Support(Enum):
    NATIVE = "native"
    POLYFILL = "polyfill"
    REFERENCE_ONLY = "reference only"
    UNSUPPORTED = "unsupported"


@dataclass(frozen=True)
class Feature:
    name: str
    family: str
    support: Support
    how: str
    cost: str


@dataclass(frozen=True)
class Use:
    """One row of a kernel's lowering plan."""

    feature: Feature
    span: Span

    @property
    def line(self) -> int | None:
        return None if self.span is NOWHERE or self.span.file.library else self.span.line

    def to_json(self) -> dict[str, str | int | None]:
        feature = self.feature
        return {
            "feature": feature.name,
            "family": feature.family,
            "support": feature.support.value,
            "line": self.line,
            "how": feature.how,
            "cost": feature.cost,
        }


FEATURES: dict[str, Feature] = {}


def _family(family: str, support: Support, *rows: tuple[str, str, str]) -> None:
    for name, how, cost in rows:
        FEATURES[name] = Feature(name, family, support, how, cost)


def use(name: str, span: Span) -> Use:
    return Use(FEATURES[name], span)


_family(
    "memory",
    Support.NATIVE,
    ("global memory", "a typed storage array for each buffer", "none"),
    ("shared memory", "a workgroup array", "none"),
    ("dynamic shared memory", "a workgroup array of the launch's size", "a shader for each size"),
    ("constant memory", "a read-only binding", "none"),
    ("device variable", "a storage binding", "none"),
    ("local array", "a private array", "registers or local memory, as in CUDA"),
    ("vector access", "an array of vec2 or vec4", "none"),
)
_family(
    "memory",
    Support.POLYFILL,
    ("bounds guard", "an index not proved in range is checked", "a comparison an access"),
    ("narrow store", "8- and 16-bit stores change their own bits only", "two atomics a store"),
    ("run-time pointer", "the pointer's allocation picks the array", "a branch an access"),
    ("arena", "allocations are packed into one array of words", "copies in and out a launch"),
    ("large buffer", "bound as several pages", "a branch an access"),
    ("large shared memory", "kept in a storage buffer", "the speed of global memory"),
    ("large local array", "past 8 KiB a thread, kept in a storage buffer", "as global memory"),
    ("device heap", "`malloc`, `new` and pools allocate by atomics", "an atomic a call"),
    ("memcpy and memset", "a loop over words or bytes", "as the loop"),
)
_family(
    "types",
    Support.NATIVE,
    ("64-bit integer", "i64 and u64, with `shader-int64`", "none"),
    ("half", "the adapter's conversions, where they were measured to be exact", "none"),
    ("double", "f64, with `shader-f64` and `shader-int64`", "none"),
)
_family(
    "types",
    Support.POLYFILL,
    ("emulated 64-bit integer", "pairs of u32", "a few operations each; division is a loop"),
    ("emulated double", "IEEE 754 in integer arithmetic", "100 to 250 operations each"),
    ("emulated half", "conversions in integer arithmetic", "about 10 operations each"),
    ("bfloat16", "16 bits in memory, computed in float", "a few operations each"),
    ("8-bit float", "8 bits in memory, converted in integers", "tens of operations each"),
    ("emulated fma", "rounded once, where the adapter would round twice", "tens of operations"),
    ("subnormal number", "as a constant or argument, has floats emulated", "200 operations each"),
    ("double as float", 'f32, where `f64="f32"` asks for it', "29 bits of precision"),
)
_family(
    "atomics",
    Support.NATIVE,
    ("atomic", "a WGSL atomic on a 32-bit integer", "none"),
    ("native device fence", "a storage barrier, on a GPU through wgpu and Vulkan", "a barrier"),
)
_family(
    "atomics",
    Support.POLYFILL,
    ("atomic loop", "compare and exchange until it holds", "retries under contention"),
    ("volatile", "atomic loads and stores", "bypasses the first-level cache"),
    ("device fence", "blocks run one at a time, in order", "a dispatch a block"),
)
_family(
    "threads",
    Support.NATIVE,
    ("barrier", "a workgroup barrier", "none"),
    ("warp operation", "a subgroup operation, where subgroups have 32 lanes", "none"),
)
_family(
    "threads",
    Support.POLYFILL,
    ("large block", "an invocation runs several threads in turn", "a loop between barriers"),
    ("emulated warp operation", "lanes exchange through workgroup memory", "two barriers each"),
    ("warp-synchronous code", "lanes meet around a volatile store", "two barriers a store"),
    ("block fence", "the block's threads meet", "a barrier"),
    ("resumable barrier", "threads are state machines, run in rounds", "four barriers a round"),
    ("resumable warp operation", "lanes pause until their mask is full", "a round each"),
    ("spin loop", "the thread pauses at each turn of the loop", "a round a turn"),
    ("wait between blocks", "one block at a time, which can stand aside", "a dispatch a block"),
    ("grid sync", "threads keep their state until the next dispatch", "a dispatch each"),
    ("64-bit atomic in halves", "two 32-bit atomics, with a carry", "an atomic more"),
    ("64-bit atomic in turns", "one thread at a time, in one block at a time", "a round each"),
    ("recursion", "a loop over arrays of 32 to 256 frames", "local memory"),
    ("function pointer", "compared with each function it could name", "a branch a function"),
)
_family(
    "launch",
    Support.POLYFILL,
    ("large grid", "split into dispatches", "a dispatch for each 65,535 blocks"),
    ("child launch", "logged, and launched when the parent ends", "a readback a launch"),
    ("device-side copy", "logged, and done when the parent ends", "a readback a launch"),
)
_family(
    "control",
    Support.POLYFILL,
    ("shared calls", "a state machine with one copy of each large function", "a branch a call"),
    ("loop budget", "a loop not proved to end counts its turns", "a counter a loop"),
    ("printf", "logged, then sorted and formatted on the host", "a readback a launch"),
    ("assert and trap", "the thread records the failure and returns", "none until it fails"),
)
_family(
    "libraries",
    Support.POLYFILL,
    ("math library", "bgc's own functions, with C's edge cases", "tens of operations a call"),
    ("intrinsic", "a WGSL builtin, or integer arithmetic", "a few operations a call"),
    ("texture", "addressed and filtered in the shader, from the arena", "1 to 8 loads a fetch"),
    ("WMMA", "fragments spread over the lanes, multiplied by shuffles", "no tensor cores"),
    ("cooperative groups", "barriers and warp operations", "as those"),
    ("cuRAND", "the same generators, in the shader", "none"),
)
_family(
    "device limits",
    Support.REFERENCE_ONLY,
    ("beyond the device", "more memory than binds, or code nested over 120 deep", "CPU speed"),
)
_family(
    "language",
    Support.UNSUPPORTED,
    ("inline PTX", "refused at its line, if it can run", "none"),
    ("CUTLASS and CUB", "refused at the `#include`", "none"),
    ("128-bit integer", "refused at its line", "none"),
    ("virtual base class and `dynamic_cast`", "refused at its line", "none"),
    ("packed struct in device code", "refused at its line", "none"),
)


def refused_use(refusal: Diagnostic) -> Use:
    """The row for a kernel that got no shader."""
    return Use(replace(FEATURES["beyond the device"], how=refusal.message), refusal.span)


def refusal(span: Span, reason: str) -> Diagnostic:
    message = f"this cannot run on this WebGPU device: {reason}"
    return REFERENCE_ONLY.error(span, message, 'Use backend="reference".')
