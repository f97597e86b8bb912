"""What a kernel's name stands for while its cell does not compile."""

from __future__ import annotations

import re
from typing import NoReturn

from bgc.diagnostics import CompileError

# Source that does not compile has no tree to ask.
_KERNEL = re.compile(r"\b__global__\b[^;{]{0,200}?\b(?!__)(\w+)\s*\(")


def kernel_names(text: str) -> list[str]:
    return _KERNEL.findall(text)


class Uncompiled:
    """Any use raises the cell's error, so that an older kernel never answers for newer source."""

    def __init__(self, name: str, error: CompileError) -> None:
        self._name = name
        self._diagnostics = error.diagnostics

    def __repr__(self) -> str:
        return f"<{self._name}: its cell did not compile>"

    def __getitem__(self, key: object) -> NoReturn:
        raise CompileError(*self._diagnostics)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # IPython and `copy` look for hooks.
            raise AttributeError(name)
        raise CompileError(*self._diagnostics)
