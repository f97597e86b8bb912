"""Rewords what a library's device code has run into, for the user who called it."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile

from bgc.diagnostics import Diagnostic, Label
from bgc.diagnostics.calls import called_name
from bgc.diagnostics.codes import execution as codes
from bgc.ir.pointers import split_pointer
from bgc.plan.call import Call
from bgc.runtime.image import job_of
from bgc.runtime.libraries import THRUST, Library, library_of
from bgc.wasm import Machine
from bgc.wasm.explain import counted, name_allocation
from bgc.wasm.findings import CallLabel, Finding

# The libraries' kernels name their parameters as the manuals name the arguments.
_MATRICES, _VECTORS = ("A", "B", "C"), ("x", "y")
_SCALARS = ("alpha", "beta", "result", "a", "b", "c", "s")
_ARGUMENTS = {*_MATRICES, *_VECTORS, *_SCALARS, "outputPtr"}
_SCALAR_POINTER = ".on_device"
_RUNNING_FAMILIES = ("memory", "threads", "execution")

# The wording with an allocation to name, and with none, as when a shader reports.
_MESSAGES = {
    "out-of-bounds": (
        "{verb} outside {memory}: at byte {offset:,}, and it has {size}",
        "reaches outside the memory that it was given",
    ),
    "uninitialized": (
        "{verb} byte {offset:,} of {memory}, which nothing has set",
        "reads a value that nothing has set",
    ),
    "host-pointer": (
        "runs on the device, and {verb} {memory}, which is on the host",
        "runs on the device, and was given host memory",
    ),
    "use-after-free": ("{verb} {memory} after it was freed", "uses memory that was freed"),
    "misaligned": (
        "{verb} {memory} at byte {offset:,}, where its type cannot start",
        "was given a pointer that is not aligned for its type",
    ),
    "race": (
        "uses byte {offset:,} of {memory} in two threads at once, and writes it",
        "uses an element in two threads at once, and writes it",
    ),
    "null-pointer": ("", "{verb} through a null pointer{argument}"),
    "wild-pointer": ("", "was given a pointer that is not to live device memory{argument}"),
}


def for_caller(finding: Diagnostic, call: Call, machine: Machine) -> Diagnostic:
    """A finding in the user's own kernel only gains the calls that led to it."""
    finding = _with_callers(_with_surface_hint(finding), call)
    library = library_of(call.kernel)
    is_fault = finding.code in _MESSAGES or finding.severity == "error"
    if not library or not is_fault or call.span.file.library or finding.span == call.span:
        return finding
    caller = library.called_at(call.span)
    labels = tuple(label for label in finding.labels if not label.span.file.library)
    if not finding.span.file.library:  # It is in the user's functor.
        inner = tuple(takewhile(lambda label: isinstance(label, CallLabel), labels))
        outer = Label(call.span, f"{caller} calls it")
        return replace(finding, labels=(*inner, outer, *labels[len(inner) :]))
    finding = replace(finding, span=call.span, labels=labels)
    if finding.code not in _MESSAGES:
        return replace(finding, message=f"in {caller}, {finding.message}")
    message, names = _describe(finding, call, machine)
    hint = _hint(finding, library, names, call)
    return replace(finding, message=f"{caller} {message}", hint=hint)


def _with_callers(finding: Diagnostic, call: Call) -> Diagnostic:
    """For that of a shader, a proof or a step limit. The reference has traced its others."""
    is_traced = isinstance(finding, Finding) and finding.code != codes.STEP_LIMIT.name
    if is_traced or finding.family not in _RUNNING_FAMILIES:
        return finding
    from bgc.wasm.callers import paths_from, with_callers

    paths = paths_from(call.kernel, call.module)
    return finding if paths.launches else with_callers(finding, paths)  # It may be a child's.


def _with_surface_hint(finding: Diagnostic) -> Diagnostic:
    """Surfaces are used in the user's own kernels, so only the call's name tells of one."""
    if finding.code == codes.MISALIGNED.name and called_name(finding.span, r"surf[123]D\w+"):
        return replace(finding, hint="a surface's x counts bytes: pass `x * sizeof(type)`")
    return finding


def _describe(finding: Diagnostic, call: Call, machine: Machine) -> tuple[str, list[str]]:
    """What went wrong, and the arguments that may be to blame."""
    named, unnamed = _MESSAGES[finding.code]
    if not isinstance(finding, Finding) or not finding.witnesses:
        return unnamed.format(verb="goes", argument=""), []
    witness = finding.witnesses[0]
    names = _arguments_at(witness.pointer, call)
    argument = f" (its argument `{names[0]}`)" if len(names) == 1 else ""
    allocation = machine.allocation(witness.pointer)
    if not allocation or not named:
        return unnamed.format(verb=witness.action, argument=argument), names
    message = named.format(
        verb=witness.action,
        memory=name_allocation(allocation) + argument,
        offset=split_pointer(witness.pointer)[1],
        size=counted(allocation.size, "byte"),
    )
    return message, names


def _arguments_at(pointer: int, call: Call) -> list[str]:
    """Those that point into the same allocation. Thrust's have no names."""
    if library_of(call.kernel) is THRUST:
        return []
    number = split_pointer(pointer)[0]
    names = (
        path.removesuffix(_SCALAR_POINTER).rpartition(".")[2]
        for path, start, _ in job_of(call).pointers()
        if split_pointer(start)[0] == number and (start or not path.endswith(_SCALAR_POINTER))
    )
    return [name for name in names if name in _ARGUMENTS]


def _hint(finding: Diagnostic, library: Library, names: list[str], call: Call) -> str:
    name = names[0] if len(names) == 1 else ""
    match finding.code:
        case "out-of-bounds" if name in _MATRICES:
            return (
                f"check `ld{name.lower()}`, the sizes and any transpose: cuBLAS is column-major, "
                "so a leading dimension is the step between columns, usually the number of rows"
            )
        case "out-of-bounds" if name in _VECTORS:
            return f"check its length and `inc{name}`, which count elements and not bytes"
        case "host-pointer" if name in _SCALARS:
            return (
                f"under CUBLAS_POINTER_MODE_DEVICE, `{name}` must point to device memory: "
                "put it there, or set CUBLAS_POINTER_MODE_HOST"
            )
        case "host-pointer" if name in _MATRICES + _VECTORS:
            return "pass memory from cudaMalloc, filled by cudaMemcpy, or from cudaMallocManaged"
        case "uninitialized" if name in ("C", "y") and _has_beta(call):
            return f"`beta` is not 0, so the old `{name}` is added in: pass 0, or set it first"
        case "uninitialized":
            return "cudaMalloc does not clear memory: set all that the call reads"
        case "misaligned":
            return "check that the pointer was moved by whole elements, and not by bytes"
    return library.hints.get(finding.code, finding.hint)


def _has_beta(call: Call) -> bool:
    return any(parameter.name == "beta" for parameter in call.kernel.parameters)
