"""Preprocesses a user's program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import isfile, normpath
from pathlib import Path

from bgc.diagnostics import NOWHERE, CompileError, Diagnostic, SourceFile, Span, source_file
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend import limits
from bgc.frontend.preprocess import library
from bgc.frontend.preprocess.directives import Include, Reader
from bgc.frontend.preprocess.macros import Macro
from bgc.frontend.preprocess.missing import is_for_x86, may_go_unused, not_found, openmp_warning
from bgc.frontend.preprocess.predefined import define_all
from bgc.frontend.preprocess.tokens import Token


@dataclass(frozen=True)
class Preprocessed:
    library: list[library.Passage]  # They come before `tokens`, wherever they were included.
    tokens: list[Token]
    warnings: list[Diagnostic]
    tests_cuda_arch: bool  # The tokens may differ between the host and the device.
    included: dict[Path, str]  # The text of each of the user's headers that was read from disk.
    missing: list[str]  # The headers that were passed over.
    lacking: list[Diagnostic]  # About those: errors, unless the source compiles without them.
    file_ends: list[int]  # Where in `tokens` each file ends.

    def with_whole_prelude(self) -> Preprocessed:
        return replace(self, library=list(dict.fromkeys(self.library) | library.on_demand()))


def preprocess(
    files: Sequence[SourceFile],
    *,
    defines: Mapping[str, str],
    include_dirs: Sequence[Path],
    headers: Mapping[str, str],
    device: bool,
    skip_missing: bool = False,
) -> Preprocessed:
    """The prelude and then `files`, each with macros of its own. `headers` are named cells."""
    macros = library.prelude_macros() | define_all(defines, library=False)
    if device:
        macros |= define_all({"__CUDA_ARCH__": "900"}, library=True)
    reader = _ProgramReader(dict(macros), include_dirs, headers, skip_missing)
    reader.read_each(files)
    # Source that asks for x86's intrinsics only on x86 has portable code too.
    if reader.lacks_x86:
        del macros["__x86_64__"]
        portable = _ProgramReader(macros, include_dirs, headers, skip_missing)
        portable.read_each(files)
        reader = reader if portable.errors or portable.lacks_x86 else portable
    if reader.errors:
        raise CompileError(*reader.errors)
    words = {token.text for token in reader.output}
    reader.passages |= library.implied(words, reader.passages)
    uses_arch = reader.expander.uses_cuda_arch or "__CUDA_ARCH__" in words
    included = {path: file.text for path, file in reader.files.items()}
    return Preprocessed(
        list(reader.passages),
        reader.output,
        reader.warnings,
        uses_arch,
        included,
        reader.missing,
        reader.lacking,
        reader.file_ends,
    )


class _ProgramReader(Reader):
    def __init__(
        self,
        macros: dict[str, Macro],
        directories: Sequence[Path],
        cells: Mapping[str, str],
        skip_missing: bool,
    ) -> None:
        super().__init__(macros)
        self.passages = dict(library.prelude().passages)
        self.missing: list[str] = []
        self.lacking: list[Diagnostic] = []
        self.file_ends: list[int] = []
        self._skip_missing = skip_missing
        self._directories = directories
        self._cells = {name: source_file(name, text) for name, text in cells.items()}
        self.files: dict[Path, SourceFile] = {}
        self._first_macros = dict(macros)
        self._library_macros: set[Macro] = set()
        self._characters = self._includes = self._depth = 0

    @property
    def lacks_x86(self) -> bool:
        return any(map(is_for_x86, self.missing))

    def read_each(self, files: Sequence[SourceFile]) -> None:
        try:
            for file in files:
                self._read_alone(file)
                self.file_ends.append(len(self.output))
        except CompileError as error:
            self.errors += error.diagnostics

    def _read_alone(self, file: SourceFile) -> None:
        self.macros.clear()
        self.macros |= self._first_macros
        self._library_macros = set(library.prelude().macros.values())
        self.read_once.clear()
        self._obey_ndebug()
        self.read_counted(file, Span(file, 0, 0))

    def read_counted(self, file: SourceFile, cause: Span) -> None:
        self._characters += len(file.text)
        self._includes += 1
        if self._characters > limits.SOURCE_CHARACTERS:
            what = "the source has too many characters"
            raise limits.exceeded(cause, what, limits.SOURCE_CHARACTERS)
        if self._includes > limits.INCLUDES:
            raise limits.exceeded(cause, "too many files are included", limits.INCLUDES)
        if self._depth > limits.INCLUDE_DEPTH:
            hint = "a header that includes itself needs '#pragma once'"
            raise limits.exceeded(cause, "includes nest too deeply", limits.INCLUDE_DEPTH, hint)
        self._depth += 1
        try:
            self.read(file)
        finally:
            self._depth -= 1

    def can_include(self, include: Include) -> bool:
        return self._find(include) is not None or include.name in library.header_names()

    def include(self, include: Include) -> None:
        if file := self._find(include):
            if file not in self.read_once:
                self.read_counted(file, include.span)
        elif include.name in library.header_names():
            self._include_library(include.name)
            if include.name == "omp.h":
                self.warnings.append(openmp_warning(include))
        else:
            self.missing.append(include.name)
            if self._skip_missing:
                return
            error = not_found(include, [*self._cells, *library.header_names()])
            if not may_go_unused(include.name):
                raise error
            self.lacking += error.diagnostics

    def _include_library(self, name: str) -> None:
        header = library.header(name)
        self.passages |= header.passages
        for key, macro in header.macros.items():
            if macro not in self._library_macros:
                self._library_macros.add(macro)
                self.macros.setdefault(key, macro)
        if name in ("assert.h", "cassert"):  # These two take effect anew each time.
            self.macros["assert"] = (library.prelude().macros | header.macros)["assert"]
        if name in ("assert.h", "cassert") or "assert" in header.macros:
            self._obey_ndebug()

    def _obey_ndebug(self) -> None:
        if "NDEBUG" in self.macros:
            self.macros |= define_all({"assert(...)": "((void)0)"}, library=True)

    def _find(self, include: Include) -> SourceFile | None:
        """The user's own cell or file of that name."""
        if cell := self._cells.get(normpath(include.name)):
            return cell
        beside = [Path(include.span.file.name).parent] if include.quoted else []
        paths = (directory / include.name for directory in [*beside, *self._directories])
        path = next(filter(isfile, paths), None)
        if path is None:
            return None
        if (key := path.resolve()) not in self.files:
            self.files[key] = read_source(path, include.span)
        return self.files[key]


def read_source(path: Path, cause: Span = NOWHERE) -> SourceFile:
    """A user's file. Bytes that are not UTF-8 are harmless in comments, so they are let through."""
    try:
        with path.open(encoding="utf-8", errors="replace") as stream:
            return source_file(str(path), stream.read(limits.SOURCE_CHARACTERS + 1))
    except OSError as error:
        message = f"cannot read '{path}': {error.strerror}"
        raise CompileError(codes.INCLUDE_NOT_FOUND.error(cause, message)) from None
