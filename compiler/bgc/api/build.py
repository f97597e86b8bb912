"""Runs the front end once for each distinct source."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bgc import frontend, ir
from bgc.cache import Cache, digest
from bgc.diagnostics import CompileError, SourceFile
from bgc.frontend.preprocess import read_source

_MODULES: Cache[str, ir.Module] = Cache("modules", 64)


@dataclass(frozen=True)
class Build:
    source: str | tuple[SourceFile, ...]
    name: str
    defines: Mapping[str, str]
    include_dirs: tuple[Path, ...]
    headers: Mapping[str, str]

    def compile(self, *kernels: str) -> ir.Module:
        """`kernels` are template instances to add."""
        source = self.source
        key = digest(
            source if isinstance(source, str) else [(file.name, file.text) for file in source],
            self.name,
            self.defines,
            [os.path.abspath(folder) for folder in (Path(), *self.include_dirs)],
            self.headers,
            kernels,
        )
        return _MODULES.get(key, lambda: self._compile(kernels), _includes_unchanged)

    def _compile(self, kernels: tuple[str, ...]) -> ir.Module:
        return frontend.compile_source(
            self.source,
            name=self.name,
            defines=self.defines,
            include_dirs=self.include_dirs,
            headers=self.headers,
            kernels=kernels,
        )


def _includes_unchanged(module: ir.Module) -> bool:
    with suppress(CompileError):
        return all(read_source(path).text == text for path, text in module.included.items())
    return False
