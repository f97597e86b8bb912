"""What to say of a name that nothing declares."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bgc.diagnostics import Code, Span
from bgc.diagnostics.codes import sema as codes
from bgc.diagnostics.suggest import closest
from bgc.frontend.sema import cpp, lookup, provided
from bgc.frontend.sema.context import Context, Rejected, error
from bgc.frontend.sema.entities import Scope

# Where lessons' most common names come from, for when the include is missing.
_HEADERS = {
    "iostream": "cout cerr cin endl",
    "iomanip": "setw setprecision setfill",
    "vector": "vector",
    "string": "string to_string stoi",
    "algorithm": "sort reverse fill generate max_element min_element shuffle transform equal",
    "array": "array",
    "fstream": "ifstream ofstream fstream",
    "sstream": "stringstream istringstream ostringstream",
    "map": "map",
    "set": "set",
    "unordered_map": "unordered_map",
    "queue": "queue priority_queue",
    "stack": "stack",
    "memory": "unique_ptr make_unique shared_ptr make_shared",
    "limits": "numeric_limits",
    "stdexcept": "runtime_error invalid_argument out_of_range",
    "sys/time.h": "gettimeofday timeval",
    "omp.h": "omp_get_wtime",
    "cuda.h": "CUresult",
    "thrust/device_vector.h": "thrust device_vector",
    "thrust/host_vector.h": "host_vector",
    "numeric": "accumulate iota",
    "chrono": "chrono",
    "random": "mt19937 random_device uniform_int_distribution uniform_real_distribution",
    "cfloat": "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_EPSILON",
    "cuda_fp16.h": "half __half half2 __float2half __half2float",
    "cooperative_groups.h": "cooperative_groups",
    "mma.h": "nvcuda",
    "curand_kernel.h": "curandState curand_init",
    "cublas_v2.h": "cublasHandle_t",
}
_LACKING = {
    "(wchar|char16|char32)_t$": "keep text as UTF-8 in `char`",
    "(pthread|omp)_[a-z]": "host code runs on one thread here",
    "cudaIpc": "a program runs as one process here",
    "cu[A-Z]|CU[a-z_]": "it is part of CUDA's driver API: use the runtime API's `cuda...` calls",
    "(cuda|cublas|curand|nvtx)[A-Z_]|(CUBLAS|CURAND)_": (
        "check the spelling and the #include; if both are right, bgc lacks this part of CUDA"
    ),
}


def not_found(
    cx: Context,
    scope: Scope | None,
    identifier: str,
    span: Span,
    code: Code = codes.UNDECLARED_NAME,
) -> Rejected:
    if scope is not None and scope.prefix:
        namespace = f"namespace '{scope.prefix.removesuffix('::')}'"
        where = cpp.quote(cpp.Class(scope.owner)) if scope.owner else namespace
        code, message = codes.NO_MEMBER, f"no member named '{identifier}' in {where}"
    elif code is codes.UNKNOWN_TYPE:
        message = f"unknown type name '{identifier}'"
    else:
        message = f"use of undeclared identifier '{identifier}'"
    if cx.builder.unevaluated and span.file.library:
        return error(code, span, message)
    close = _closest(identifier, list(_visible_names(cx, scope)))
    is_typo = close and _is_typo(cx, identifier, close)
    if scope is None and not is_typo and not _header_for(identifier):
        for pattern, hint in _LACKING.items():
            if re.match(pattern, identifier) and identifier not in cx.unit.files.declared_here:
                hint = f"the nearest that it has is `{close}`" if close else hint
                return error(
                    codes.UNSUPPORTED_FEATURE, span, f"bgc does not have '{identifier}'", hint
                )
    return error(code, span, message, _advice(cx, scope, identifier, close))


def _is_typo(cx: Context, identifier: str, close: str) -> bool:
    """A library's names differ by one letter, so a near miss may be one that bgc lacks."""
    if not identifier.startswith(("cublas", "curand")) or identifier.lower() == close.lower():
        return True
    return lookup.declared(cx.unit, cx.unit.library, close) is None


def _header_for(identifier: str) -> str | None:
    return next((header for header, names in _HEADERS.items() if identifier in names.split()), None)


def _advice(cx: Context, scope: Scope | None, identifier: str, close: str | None) -> str:
    if scope is None and lookup.library_entity(cx.unit, "std", identifier):
        return f"did you mean `std::{identifier}`?"
    if scope is None and identifier in cx.unit.files.declared_here:
        return "it is declared further down: move it above this line, or add a prototype here"
    if (scope is None or scope.owner is None) and (header := _header_for(identifier)):
        return f"add `#include <{header}>`"
    if close:
        return f"did you mean `{close}`?"
    if scope is not None and scope.owner is not None:
        library = scope.owner.span.file.library
        shown = [f.name for f in scope.owner.fields if f.name and not (library and f.private)]
        if shown:
            return f"its fields are {', '.join(f'`{name}`' for name in shown)}"
        return "check the spelling" + "; bgc's library may also lack it" * library
    if scope is not None:
        return "check the spelling and the #include; bgc's library may also lack it"
    return "declare it before this line, in a block that encloses this one"


def _visible_names(cx: Context, scope: Scope | None) -> Iterator[str]:
    if scope is None:
        yield from provided.THREAD_VARIABLES
        yield from ("int", "float", "double", "unsigned", "void", "const", "return")
        yield from ("__global__", "__device__", "__host__", "__shared__", "__constant__")
    for each in cx.scope.outward() if scope is None else [scope]:
        for visible in (each, *each.used_namespaces):
            yield from (n for n in (*visible.names, *visible.pending) if not n.startswith("__bgc"))
        for base in each.owner.bases if each.owner else ():
            yield from _visible_names(cx, base.info.scope)


def _closest(identifier: str, names: list[str]) -> str | None:
    bare = identifier.lower().strip("_")
    alike = [name for name in names if name.lower().strip("_") == bare]
    if alike or len(identifier) <= 2:
        return next(iter(alike), None)
    # CUDA's long names are all much alike.
    return closest(identifier, names, 0.9 if identifier.lower().startswith("cu") else 0.75)
