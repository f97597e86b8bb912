"""The headers in bgc/include, each preprocessed once for the whole process.

A header sees the prelude's macros and those of the headers that it includes, and never a user's.
So it means the same in every program, and `#define N 5` cannot break it.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, lru_cache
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
_IMPLICIT_STD = "bgc/std/core.h"
# The rest of the prelude, which takes long to read and which few programs use. Each part is read
# for a program with a word that its pattern finds. The patterns cover every name declared there.
ON_DEMAND = {
    ("bgc/atomics.h",): r"\batomic",
    ("bgc/intrinsics/floats.h",): (
        r"\b__(exp|log|pow|sin|cos|tan|sat|fdiv)\w*f\b"
        r"|\b__\w+(_r[dnuz]|_as_\w+|2(hi|lo)?(int|double))\b"
    ),
    ("bgc/intrinsics/integers.h",): (
        r"\b__(builtin_)?(brev|bswap|byte_perm|c[lt]z|ffs|fns|funnel|popc|u?(mul|r?hadd|sad)|vi)"
    ),
    ("bgc/intrinsics/lanes.h",): r"\b__(all|any|ballot|match|reduce|shfl|uni)",
    ("bgc/intrinsics/packed.h",): r"\b__(v[a-z]+[24]|dp\da|usad4)",
    ("bgc/long_double.h",): (
        r"\b(fabs|sqrt|cbrt|hypot|exp(2|m1)?|log(2|10|1p)?|pow|a?(sin|cos|tan)|(sin|cos|tan)h|atan2"
        r"|floor|ceil|round|trunc|fm(od|in|ax))l\b"
    ),
    ("bgc/math/comparisons.h",): (
        r"\b(is(greater|less|unordered|nanf|inff)|finitef?\b|__(isnan|isinf|finite|signbit))"
    ),
    ("bgc/math/exact.h",): (
        r"\b(fdim|fmod|frexp|i?logb|ldexp|l*round|l+rint|modf|nextafter|rem(ainder|quo)|scalbl?n)f?\b"
        r"|\bfsqrt\b"
    ),
    ("bgc/math/exponential.h",): (
        r"\b(exp(2|10|m1)?|log(2|10|1p)?|pow|r?cbrt|r?hypot|r?norm([34]d)?|a?(sin|cos|tan)h)f?\b"
    ),
    ("bgc/math/special.h",): r"\b(erf\w*|normcdf\w*|[lt]gamma|[jy][01n]|cyl_bessel_i[01])f?\b",
    ("bgc/math/trigonometric.h",): r"\b(a?(sin|cos|tan)|sincos|atan2)(pi)?f?\b",
    ("bgc/runtime/graphs.h",): r"\bcuda\w*(Graph|Capture|Params)",
    ("bgc/textures/arrays.h", "bgc/textures/objects.h", "bgc/textures/sampling.h"): (
        r"\b(tex(\d|ture|Cube)|surf\d|CU\w+Object)"
        r"|\bcuda\w*(Array|Channel|Texture|Surface|Resource|Mode|3D)"
    ),
}
_THRUST = "bgc/thrust/iterators.h"
# Under nvcc, some headers bring names that belong to others. Each of these others is read only for
# a program that has one of its names and one of the headers that bring it.
_BROUGHT = {
    "algorithm": ("swap_ranges is_permutation", _IMPLICIT_STD),
    "array": ("array", _THRUST),
    "bgc/std/hash.h": ("hash", "string"),
    "bgc/std/lower_bound.h": ("lower_bound", _IMPLICIT_STD),
    "bgc/std/reference_wrapper.h": ("ref cref reference_wrapper", "deque memory string vector"),
    "chrono": ("chrono", f"{_THRUST} cooperative_groups.h cuda/atomic"),
    "iostream": ("cout cerr endl", _THRUST),
    "iterator": ("make_move_iterator move_iterator front_inserter", _IMPLICIT_STD),
    "memory": ("unique_ptr make_unique", f"{_THRUST} thread"),
    "string": ("string to_string", f"{_THRUST} cooperative_groups.h cuda/atomic"),
    "tuple": ("tuple make_tuple tie", "thread unordered_set"),
}


@dataclass(frozen=True, eq=False)
class Passage:
    """The whole declarations that stand between two of a header's includes."""

    header: str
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
    found: list[str] = []
    for folder, _, names in os.walk(_DIRECTORY):  # `rglob` takes five times as long.
        inside = Path(folder).relative_to(_DIRECTORY).parts
        found += ("/".join((*inside, name)) for name in names)
    return frozenset(found)


@cache
def header_file(name: str) -> SourceFile:
    return SourceFile(name, (_DIRECTORY / name).read_text("utf-8"), library=True)


@cache
def _predefined() -> dict[str, Macro]:
    return define_all(PREDEFINED, library=True)


def prelude() -> Header:
    return _load(_PRELUDE, _predefined())


def prelude_macros() -> dict[str, Macro]:
    return _predefined() | prelude().macros


def header(name: str) -> Header:
    return _load(name, prelude_macros())


def implied(words: set[str], included: Collection[Passage]) -> dict[Passage, None]:
    """What a program with these words and headers is given without asking."""
    names = (_standard_parts(words, included) if "std" in words else []) + _demanded(words)
    names += _demands(tuple(each for each in included if each not in prelude().passages))
    found: dict[Passage, None] = {}
    for name in names:
        for passage in header(name).passages:
            if passage not in found and passage not in prelude().passages:
                found[passage] = None
                names += _demands((passage,))
    return found


def _standard_parts(words: set[str], included: Collection[Passage]) -> list[str]:
    present = {_IMPLICIT_STD, *(each.header for each in included)}
    brought = (
        name
        for name, (names, bringers) in _BROUGHT.items()
        if words.intersection(names.split()) and present.intersection(bringers.split())
    )
    return [_IMPLICIT_STD, *brought]


def on_demand() -> dict[Passage, None]:
    """All of the prelude's parts, whether or not a program names them."""
    return {each: None for part in ON_DEMAND for name in part for each in header(name).passages}


@lru_cache(maxsize=256)
def _demands(passages: tuple[Passage, ...]) -> list[str]:
    """Many are searched at once, since they share most of their words."""
    return _demanded({token.text for each in passages for token in each.tokens})


def _demanded(words: set[str]) -> list[str]:
    text = " ".join(words)
    return [
        name for part, pattern in ON_DEMAND.items() if re.search(pattern, text) for name in part
    ]


def _load(name: str, visible: dict[str, Macro]) -> Header:
    with _lock:
        if name not in _headers:
            # It is listed before it is read, so that headers may include each other.
            _headers[name] = Header()
            try:
                _HeaderReader(name, _headers[name], visible).read_header()
            except BaseException:
                del _headers[name]
                raise
        return _headers[name]


class _HeaderReader(Reader):
    def __init__(self, name: str, result: Header, visible: dict[str, Macro]) -> None:
        super().__init__(dict(visible))
        self._name = name
        self._result = result
        self._visible = visible

    def read_header(self) -> None:
        self.read(header_file(self._name))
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
            self._result.passages[Passage(self._name, self.output)] = None
            self.output = []
