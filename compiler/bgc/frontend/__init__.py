"""CUDA C++ source to IR."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import MappingProxyType

from bgc import ir
from bgc.diagnostics import CompileError, SourceFile, source_file
from bgc.frontend.preprocess import Preprocessed, preprocess
from bgc.frontend.sema.analysis import Library, analyse
from bgc.frontend.sides import join_sides
from bgc.frontend.syntax import declarations, declarations_by_file
from bgc.ir.verify import verify
from bgc.recursion import deep_recursion

_NOTHING: Mapping[str, str] = MappingProxyType({})


def compile_source(
    source: str | Sequence[SourceFile],
    *,
    name: str = "<cell>",
    defines: Mapping[str, str] = _NOTHING,
    include_dirs: Sequence[Path] = (),
    headers: Mapping[str, str] = _NOTHING,
    kernels: Sequence[str] = (),
) -> ir.Module:
    """Raises `CompileError`.

    `headers` are texts that `#include` finds by name. `kernels` names functions to compile for the
    device though nothing uses them, such as `reduce<float, 256>`.
    """
    files = [source_file(name, source)] if isinstance(source, str) else source

    def read(device: bool) -> Preprocessed:
        return preprocess(
            files, defines=defines, include_dirs=include_dirs, headers=headers, device=device
        )

    with deep_recursion():
        unit = read(device=False)
        module = _compile(unit, kernels)
        if unit.tests_cuda_arch:
            module = join_sides(module, _compile(read(device=True), kernels))
        if os.environ.get("BGC_VERIFY") == "1":
            verify(module)
    return module


def _compile(unit: Preprocessed, kernels: Sequence[str]) -> ir.Module:
    try:
        module = analyse(declarations_by_file(unit), kernels, polyfill)
    except CompileError as error:
        if not any(each.family in ("names", "unsupported") for each in error.diagnostics):
            raise
        if unit.lacking:
            raise CompileError(*unit.lacking, *error.diagnostics) from None
        # The name that was meant may be in a part of the prelude that has not been read.
        module = analyse(declarations_by_file(unit.with_whole_prelude()), kernels, polyfill)
    unused = [replace(each, severity="warning") for each in unit.lacking]
    module.warnings[:0] = unused + unit.warnings
    module.included = unit.included
    return module


@cache
def _polyfills(header: str, whole_prelude: bool) -> Library:
    file = source_file("<polyfills>", f"#include <bgc/{header}>\n")
    unit = preprocess([file], defines={}, include_dirs=(), headers={}, device=True)
    return Library(declarations(unit.with_whole_prelude() if whole_prelude else unit))


def polyfill(name: str) -> ir.Function:
    """A function of `polyfills.h` or `math/unit.h`, or one of CUDA's own, such as `erff`."""
    header = "math/unit.h" if name.startswith("__bgc_unit_") else "polyfills.h"
    with deep_recursion():
        return _polyfills(header, whole_prelude=not name.startswith("__bgc_")).function(name)
