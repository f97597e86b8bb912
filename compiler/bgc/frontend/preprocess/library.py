"""The headers in bgc/include, each preprocessed once for the whole process.

A header sees the prelude's macros and those of the headers that it includes, and never a user's.
So it means the same in every program, and `#define N 5` cannot break it.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from bgc.diagnostics import CompileError, SourceFile
from bgc.frontend.preprocess.directives import Include, Reader
from bgc.frontend.preprocess.macros import Macro
from bgc.frontend.preprocess.missing import not_found
from bgc.frontend.preprocess.predefined import PREDEFINED, define_all
from bgc.frontend.preprocess.tokens import Token

_DIRECTORY = Path(__file__).parents[2] / "include"
_PRELUDE = "bgc/prelude.h"
# nvcc's own headers bring std::min, std::swap and the like. Only programs that say `std` pay here.
IMPLICIT_STD = "bgc/std/core.h"


@dataclass(frozen=True, eq=False)
class Passage:
    """The whole declarations that stand between two of a header's includes."""

    tokens: list[Token]


@dataclass
class Header:
    """What including a header adds, with all that it includes in turn."""

    passages: dict[Passage, None] = field(default_factory=dict)  # An ordered set.
    macros: dict[str, Macro] = field(default_factory=dict)


_headers: dict[str, Header] = {}
_lock = threading.RLock()


@cache
def header_names() -> frozenset[str]:
    files = (path for path in _DIRECTORY.rglob("*") if path.is_file())
    return frozenset(path.relative_to(_DIRECTORY).as_posix() for path in files)


@cache
def _predefined() -> dict[str, Macro]:
    return define_all(PREDEFINED, library=True)


def prelude() -> Header:
    return _load(_PRELUDE, _predefined())


def prelude_macros() -> dict[str, Macro]:
    return _predefined() | prelude().macros


def header(name: str) -> Header:
    return _load(name, prelude_macros())


def _load(name: str, visible: dict[str, Macro]) -> Header:
    with _lock:
        if name not in _headers:
            # It is listed before it is read, so that headers may include each other.
            _headers[name] = Header()
            try:
                _HeaderReader(_headers[name], visible).read_header(name)
            except BaseException:
                del _headers[name]
                raise
        return _headers[name]


class _HeaderReader(Reader):
    def __init__(self, result: Header, visible: dict[str, Macro]) -> None:
        super().__init__(dict(visible))
        self._result = result
        self._visible = visible

    def read_header(self, name: str) -> None:
        self.read(SourceFile(name, (_DIRECTORY / name).read_text("utf-8"), library=True))
        if self.errors:
            raise CompileError(*self.errors)
        self._end_passage()
        self._result.macros = {
            key: macro
            for key, macro in self.macros.items()
            if key in self._result.macros or self._visible.get(key) is not macro
        }

    def can_include(self, include: Include) -> bool:
        return self._resolve(include) in header_names()

    def include(self, include: Include) -> None:
        if not self.can_include(include):
            raise not_found(include, header_names())
        self._end_passage()
        included = _load(self._resolve(include), dict(self.macros))
        self._result.passages |= included.passages
        self._result.macros |= included.macros
        self.macros |= included.macros

    def _resolve(self, include: Include) -> str:
        sibling = Path(include.span.file.name).parent / include.name
        is_sibling = include.quoted and sibling.as_posix() in header_names()
        return sibling.as_posix() if is_sibling else include.name

    def _end_passage(self) -> None:
        if self.output:
            self._result.passages[Passage(self.output)] = None
            self.output = []
