"""The translation units in a notebook's cells."""

from __future__ import annotations

import ast
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bgc.audit.documents import Document, PassedOver
from bgc.audit.markdown import CUDA_MAGIC, fenced, without_magic

# From nvcc's options to their macros and include folders. Raises ValueError.
FlagParser = Callable[[list[str]], tuple[Mapping[str, str], Sequence[Path]]]

_FILE_NAME = re.compile(r"[\w./-]+\.(?:cuh?|h|hpp|cpp)\b")
_COMPILER_ARGS = ("-c", "--compiler-args")
_TRUTH = ("true", "false", "1", "0")  # `-c true` is the older magic's `--compile`.


class Notebook:
    def __init__(self, path: Path, text: str, parse_flags: FlagParser) -> None:
        """Raises ValueError for a notebook that is not one."""
        self.documents: list[Document] = []
        self.passed_over: list[PassedOver] = []
        self._path = path
        self._parse_flags = parse_flags
        self._headers: dict[str, str] = {}
        self._parts: dict[str, dict[int, str]] = {}  # Each file's text, by the cells that wrote it.
        self._default_flags = ""
        wholes: dict[int | None, dict[int, str]] = {}
        for cell, (kind, source) in enumerate(_cells(text), 1):
            magic = CUDA_MAGIC.match(source) if kind == "code" else None
            name = magic and _FILE_NAME.search(magic["words"])
            if magic and (name or magic[1].startswith("cu")):
                self._cuda(cell, magic, without_magic(source))
                if name:
                    wholes[cell] = self._save(os.path.normpath(name[0]), magic)
            elif kind == "code":
                self._python(cell, without_magic(source))
            else:
                self.documents += [self._document(cell, code) for code in fenced(source)]
        self.documents = [_joined(each, wholes.get(each.cell, {})) for each in self.documents]

    def _document(self, cell: int, code: str) -> Document:
        headers, folder = dict(self._headers), self._path.parent
        return Document(self._path, code, cell, headers, include_dirs=(folder,))

    def _pass_over(self, cell: int, line: int, reason: str) -> None:
        self.passed_over.append(PassedOver(os.path.normpath(self._path), cell, line, reason))

    def _cuda(self, cell: int, magic: re.Match[str], code: str) -> None:
        document = self._document(cell, code)
        if magic[1] in ("cu", "cuda"):
            try:
                flags = _compiler_args(shlex.split(magic["words"]), self._default_flags)
                defines, folders = self._parse_flags(shlex.split(flags))
            except ValueError as error:
                self._pass_over(cell, 1, f"the cell's flags: {error}")
            else:
                folders = [*document.include_dirs, *(self._path.parent / each for each in folders)]
                document = replace(document, defines=defines, include_dirs=tuple(folders))
        self.documents.append(document)

    def _save(self, name: str, magic: re.Match[str]) -> dict[int, str]:
        """Saves the last document. Gives all the parts of its file, which later cells add to."""
        document = self.documents[-1]
        assert document.cell is not None
        appends = not magic[1].startswith("cu") and {"-a", "--append"} & {*magic["words"].split()}
        parts = self._parts[name] = self._parts.get(name, {}) if appends else {}
        parts[document.cell] = document.text
        self._headers[name] = "".join(parts.values())
        return parts

    def _python(self, cell: int, source: str) -> None:
        """Literals are how `bgc.compile`, CuPy and Torch get their source."""
        try:
            tree = ast.parse(re.sub(r"(?m)^[%!].*", "", source))
        except (SyntaxError, ValueError, RecursionError):
            before, found, _ = source.partition("__global__")
            if found:
                line = before.count("\n") + 1
                self._pass_over(cell, line, "a kernel in a cell that is neither CUDA nor Python")
            return
        pieces: set[ast.expr] = set()
        for node in ast.walk(tree):  # It gives a node before those inside it.
            match node:
                case ast.JoinedStr(values=values):
                    pieces.update(values)
                    if any(isinstance(v, ast.Constant) and _has_kernel(v) for v in values):
                        self._pass_over(cell, node.lineno, "a kernel in an f-string")
                case ast.Constant(value=str(text)) if _has_kernel(node) and node not in pieces:
                    self.documents.append(self._document(cell, "\n" * (node.lineno - 1) + text))
                case ast.Call(
                    func=ast.Name(id="set_defaults") | ast.Attribute(attr="set_defaults")
                ):
                    self._set_defaults(node)

    def _set_defaults(self, call: ast.Call) -> None:
        for keyword in call.keywords:
            match keyword:
                case ast.keyword(arg="compiler_args", value=ast.Constant(value=str(flags))):
                    self._default_flags = flags


def _cells(notebook: str) -> list[tuple[str, str]]:
    try:
        cells = json.loads(notebook)["cells"]
        return [(each["cell_type"], "".join(each["source"])) for each in cells]
    except (KeyError, TypeError, RecursionError):
        raise ValueError("it has no list of cells") from None


def _has_kernel(literal: ast.Constant) -> bool:
    return isinstance(literal.value, str) and "__global__" in literal.value


def _compiler_args(words: list[str], default: str) -> str:
    flags = default
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, equals, value = word.partition("=")
        value = value if equals else following
        if option in _COMPILER_ARGS and value.lower() not in _TRUTH:
            flags = value
    return flags


def _joined(document: Document, parts: Mapping[int, str]) -> Document:
    """A cell among the others of its file. They are included, so that each keeps its own lines."""
    if len(parts) < 2 or document.cell is None:
        return document
    names = {cell: f"{document.path.name}, cell {cell}" for cell in parts}
    before = "".join(f'#include "{names[cell]}"\n' for cell in parts if cell < document.cell)
    after = "".join(f'\n#include "{names[cell]}"' for cell in parts if cell > document.cell)
    headers = {names[cell]: text for cell, text in parts.items()} | {"earlier cells": before}
    # The magic left the first line empty.
    text = f'#include "earlier cells"{document.text}{after}'
    return replace(document, text=text, headers={**document.headers, **headers})
