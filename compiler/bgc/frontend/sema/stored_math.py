"""Keeps the math library's IR on disk, a function to a pickle, so that few need be loaded."""

from __future__ import annotations

import io
import marshal
import pickle
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from typing import Any

from bgc import disk, ir
from bgc.diagnostics import NOWHERE, SourceFile
from bgc.frontend.preprocess.library import header_file, header_names
from bgc.ir import builtins, types

_NAME = f"math-{sys.implementation.cache_tag}"
_SOURCES = ("diagnostics", "frontend", "include", "ir")
_SCALARS = (ir.VoidType, ir.BoolType, ir.IntType, ir.FloatType)
_SCALAR_NAMES = {each: name for name, each in vars(types).items() if isinstance(each, _SCALARS)}

Entry = tuple[Any, ...]  # A function, and then plain facts about it.


def load(key: str, callee: Callable[[str], ir.Function]) -> Entry | None:
    """`callee` gives the function of another key, which is sure to be stored too."""
    if not disk.is_used() or key not in _pickles():
        return None

    class Reader(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_callee = (module, name) == (__name__, _callee.__name__)
            return callee if is_callee else super().find_class(module, name)

    entry: Entry = Reader(io.BytesIO(_pickles()[key])).load()
    return entry


def save(entries: Mapping[str, Entry]) -> None:
    """Adds each that uses only constants and other stored functions."""
    if not disk.is_used():
        return
    stored, keys = _pickles(), {entry[0]: key for key, entry in entries.items()}
    waiting: dict[str, tuple[bytes, set[str]]] = {}
    for key in entries.keys() - stored.keys():
        file = io.BytesIO()
        writer = _Writer(file, entries[key][0], keys)
        try:
            writer.dump(entries[key])
        except (pickle.PicklingError, RecursionError):
            continue
        waiting[key] = file.getvalue(), writer.callees
    count = len(stored)
    while ready := [key for key, (_, callees) in waiting.items() if callees <= stored.keys()]:
        stored |= {key: waiting.pop(key)[0] for key in ready}
    if len(stored) > count:
        disk.write(_NAME, _SOURCES, marshal.dumps(stored))


@cache
def _pickles() -> dict[str, bytes]:
    data = disk.read(_NAME, _SOURCES)
    return marshal.loads(data) if data else {}


class _Writer(pickle.Pickler):
    """Writes by name all that is known by its identity outside the function."""

    def __init__(self, file: io.BytesIO, own: ir.Function, keys: Mapping[ir.Function, str]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._own, self._keys = own, keys
        self.callees: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        match value:
            case ir.Function() if value is not self._own:
                _require(value in self._keys)
                self.callees.add(self._keys[value])
                return _callee, (self._keys[value],)
            case ir.Variable() if value.space is not ir.Space.LOCAL:
                _require(value.space is ir.Space.LITERAL and not value.relocations)
                return _literal, tuple(getattr(value, each.name) for each in fields(value))
            case builtins.Builtin():
                return _builtin, (value.name,)
            case SourceFile() if value is NOWHERE.file:
                return _nowhere, ()
            case SourceFile():
                _require(value.library)
                if value.name in header_names():
                    return header_file, (value.name,)
        if isinstance(value, _SCALARS):
            return _scalar, (_SCALAR_NAMES[value],)
        return NotImplemented


def _require(condition: bool) -> None:
    if not condition:
        raise pickle.PicklingError


def _callee(key: str) -> None:
    """Stands for the argument of `load`."""


@cache
def _literal(*values: Any) -> ir.Variable:
    """So that the functions which share a table go on sharing it."""
    return ir.Variable(*values)


def _builtin(name: str) -> builtins.Builtin:
    return builtins.BUILTINS[name]


def _scalar(name: str) -> object:
    return getattr(types, name)


def _nowhere() -> SourceFile:
    return NOWHERE.file
