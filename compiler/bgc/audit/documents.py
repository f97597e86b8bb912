"""The files under a path, and the translation units that they hold."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

SUFFIXES = (".cu", ".cuh", ".md", ".markdown", ".ipynb")


@dataclass(frozen=True)
class Document:
    """`text` has as many newlines before it as its file or cell has, so that lines match."""

    path: Path
    text: str
    cell: int | None = None  # Counted from 1.
    headers: Mapping[str, str] = field(default_factory=dict)  # A notebook's earlier named cells.
    defines: Mapping[str, str] = field(default_factory=dict)  # From a cell's own flags.
    include_dirs: tuple[Path, ...] = ()

    @property
    def is_header(self) -> bool:
        return self.path.suffix == ".cuh"


class PassedOver(NamedTuple):
    """A part of a notebook that bears on its kernels, and was not read."""

    file: str
    cell: int
    line: int
    reason: str


def find_files(root: Path) -> Iterator[Path]:
    """In a fixed order, and outside hidden folders such as `.ipynb_checkpoints`."""
    if not root.is_dir():
        yield root
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.suffix in SUFFIXES and path.is_file())
