"""Recognises a function that an edit has moved but not changed, so that work on it can be kept."""

from __future__ import annotations

import struct
from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

from bgc import ir
from bgc.cache import Cache
from bgc.diagnostics import Span
from bgc.ir import walk

N = TypeVar("N", bound=ir.Node)
T = TypeVar("T")
_Item = ir.Function | ir.Variable


class Fingerprint(NamedTuple):
    """Of a function and all that it reaches.

    Where two keys are equal, the code differs only in the user's spans, and the lists correspond.
    """

    key: Hashable
    spans: list[Span]
    variables: list[ir.Variable]


@lru_cache(maxsize=64)
def fingerprint(root: ir.Function) -> Fingerprint | None:
    """None if it uses pointers to functions, whose values depend on the whole module."""
    items: list[_Item] = [root]
    numbers: dict[_Item, int] = {root: 0}
    spans: dict[Span, int] = {}
    variables: list[ir.Variable] = []
    key = []
    for item in items:
        own = _described(item)
        if own.points_to_functions:
            return None
        items += (each for each in own.others if each not in numbers)
        used = tuple(numbers.setdefault(each, len(numbers)) for each in own.others)
        key.append((own.words, used, tuple(spans.setdefault(s, len(spans)) for s in own.spans)))
        variables += own.variables
    return Fingerprint(tuple(key), list(spans), variables)


class Move:
    """Takes what was made from one function to another with the same key."""

    def __init__(self, old: Fingerprint, new: Fingerprint) -> None:
        self._spans = dict(zip(old.spans, new.spans, strict=True))
        self._variables = dict(zip(old.variables, new.variables, strict=True))

    def span(self, span: Span) -> Span:
        return span if span.file.library else self._spans[span]

    def variable(self, variable: ir.Variable) -> ir.Variable:
        """It may also be one that a pass has made."""
        if variable not in self._variables and not variable.span.file.library:
            self._variables[variable] = replace(variable, span=self.span(variable.span))
        return self._variables.get(variable, variable)

    def node(self, node: N) -> N:
        """A place, an expression, or a statement that has no body."""
        if isinstance(node, ir.Var):
            return walk.replace(
                node, span=self.span(node.span), variable=self.variable(node.variable)
            )
        return walk.replace(walk.map_operands(node, self.node), span=self.span(node.span))


def kept_across_edits(
    cache: Cache[Hashable, Any],
    function: ir.Function,
    key: Hashable,
    build: Callable[[], T],
    moved: Callable[[T, Move], T],
) -> T:
    """`key` has all else that `build` depends on. `moved` adapts what an earlier compile built."""
    new = fingerprint(function)
    if new is None:
        return build()
    old, built = cache.get((new.key, key), lambda: (new, build()))
    result: T = built if old is new else moved(built, Move(old, new))
    return result


class _Description:
    """Of one function or global. Each field is read, so one that the IR gains is not missed."""

    def __init__(self, item: _Item) -> None:
        self.spans: dict[Span, int] = {}
        self.others: dict[_Item, int] = {}
        self.variables: list[ir.Variable] = []
        self.points_to_functions = False
        self._seen: dict[int, int] = {}  # By identity, since passes can tell a node from its copy.
        self._words: list[Hashable] = []
        self._add_fields(item)
        self.words = tuple(self._words)

    def _add(self, value: Any) -> None:
        kind: type = type(value)
        words = self._words
        if kind is Span:
            is_fixed = value.file.library
            words.append(value if is_fixed else self.spans.setdefault(value, len(self.spans)))
        elif kind is tuple:
            words.append(len(value))
            for each in value:
                self._add(each)
        elif kind is float:  # 0.0 equals -0.0, and a NaN equals nothing.
            words.append(struct.pack("d", value))
        elif not _field_names(kind):
            words.append(value)
        elif kind is ir.Function or (kind is ir.Variable and value.space is not ir.Space.LOCAL):
            words += "other", self.others.setdefault(value, len(self.others))
        elif id(value) in self._seen:
            words += "seen", self._seen[id(value)]
        else:
            self._add_fields(value)

    def _add_fields(self, value: Any) -> None:
        kind: type = type(value)
        if kind not in _DERIVED_TYPES:  # Equal ones need not be one object.
            self._seen[id(value)] = len(self._seen)
        if kind is ir.Variable:
            self.variables.append(value)
        self.points_to_functions |= kind in _BY_POINTER or (
            kind is ir.Relocation and isinstance(value.target, ir.Function)
        )
        self._words.append(kind)
        for name in _field_names(kind):
            self._add(getattr(value, name))


_described = lru_cache(maxsize=512)(_Description)  # The math library's functions recur.
_BY_POINTER = (ir.FunctionAddress, ir.CallIndirect)
_DERIVED_TYPES = (ir.PointerType, ir.ArrayType)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    """Empty for a value that can stand for itself."""
    is_plain = kind in (ir.IntType, ir.FloatType, ir.Builtin)
    has_fields = hasattr(kind, "__dataclass_fields__") and not is_plain
    return tuple(each.name for each in fields(kind)) if has_fields else ()
