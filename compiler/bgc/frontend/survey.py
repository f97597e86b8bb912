"""Finds a file's kernels and compiles each alone, whatever is wrong with the code around it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bgc.diagnostics import CompileError, Diagnostic, SourceFile, Span
from bgc.frontend import polyfill
from bgc.frontend.preprocess import preprocess
from bgc.frontend.preprocess.tokens import NAME, Token, lex
from bgc.frontend.sema.salvage import Salvage, Salvaged
from bgc.frontend.syntax import declarations, keywords
from bgc.recursion import deep_recursion

__all__ = ["Salvaged", "Survey", "Written"]


@dataclass
class Written:
    """A definition of a `__global__` function. A template has an instance for each use."""

    name: str
    span: Span
    active: bool = True  # False if `#if` leaves it out.
    instances: list[Salvaged] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)  # Those that left it no instance.

    def defines(self, instance: Salvaged) -> bool:
        name, whole = self.span, instance.defined
        is_inside = name.file is whole.file and whole.start <= name.start < whole.end
        return is_inside and self.name == instance.identifier


class Survey:
    """`missing` has the headers passed over, and `used` the names after `using namespace`."""

    @deep_recursion()
    def __init__(
        self,
        file: SourceFile,
        defines: Mapping[str, str],
        include_dirs: Sequence[Path],
        headers: Mapping[str, str],
    ) -> None:
        self.kernels: list[Written] = []
        self.missing: list[str] = []
        self.used: set[str] = set()
        self._salvage: Salvage | None = None
        self._errors: list[Diagnostic] = []
        try:
            self._compile(file, defines, include_dirs, headers)
        except CompileError as error:
            self._errors = error.diagnostics
            self.kernels = self.kernels or as_written(file)
            for kernel in self.kernels:
                kernel.errors = error.diagnostics

    def _compile(
        self,
        file: SourceFile,
        defines: Mapping[str, str],
        include_dirs: Sequence[Path],
        headers: Mapping[str, str],
    ) -> None:
        unit = preprocess(
            [file],
            defines=defines,
            include_dirs=include_dirs,
            headers=headers,
            device=True,
            skip_missing=True,
        )
        texts = [token.text for token in unit.tokens]
        triples = zip(texts, texts[1:], texts[2:], strict=False)
        self.used = {name for *before, name in triples if before == ["using", "namespace"]}
        self.missing, self.kernels = unit.missing, list(_definitions(unit.tokens))
        seen = {kernel.span.start for kernel in self.kernels if kernel.span.file is file}
        for kernel in as_written(file):
            if kernel.span.start not in seen:
                kernel.active = False
                self.kernels.append(kernel)
        if any(kernel.active for kernel in self.kernels):
            self._salvage = Salvage(declarations(unit), polyfill)
            self._attach(self._salvage)

    def _attach(self, salvage: Salvage) -> None:
        by_name: dict[str, list[Salvaged]] = {}
        for instance in salvage.kernels():
            by_name.setdefault(instance.identifier, []).append(instance)
        for kernel in self.kernels:
            kernel.instances = [
                each for each in by_name.get(kernel.name, ()) if kernel.defines(each)
            ]
            if not kernel.instances:
                kernel.errors = salvage.declaration_errors(kernel.span)

    @deep_recursion()
    def instantiate(self, name: str) -> Salvaged:
        """The kernel called `name`, such as `reduce<float, 256>`. Raises CompileError."""
        if self._salvage is None:
            raise CompileError(*self._errors)
        return self._salvage.named(name)


def as_written(file: SourceFile) -> list[Written]:
    """The kernels that show without preprocessing."""
    try:
        lines = lex(file)
    except CompileError as error:
        lines = lex(SourceFile(file.name, file.text[: error.diagnostics[0].span.start]))
    return list(_definitions([token for line in lines if line[0].text != "#" for token in line]))


def _definitions(tokens: list[Token]) -> Iterator[Written]:
    for index, token in enumerate(tokens):
        if token.text == "__global__" and (kernel := _definition(tokens, index)):
            yield kernel


def _definition(tokens: list[Token], index: int) -> Written | None:
    """The name is the last that is followed by parentheses, with nothing but attributes after."""
    name, candidate, angles = None, None, 0
    while (index := index + 1) < len(tokens) and tokens[index].text not in (";", "__global__"):
        token = tokens[index]
        if token.text == "{" and name:
            return Written(name.text, name.span)
        if token.text == "(":
            if candidate and not angles:
                name, candidate = candidate, None
            index = _closing_parenthesis(tokens, index)
        elif token.kind == NAME and not angles:
            candidate = None if token.text in keywords.RESERVED else token
        else:
            angles += {"<": 1, ">": -1, ">>": -2}.get(token.text, 0)
    return None


def _closing_parenthesis(tokens: list[Token], opener: int) -> int:
    depth = 0
    for index in range(opener, len(tokens)):
        depth += (tokens[index].text == "(") - (tokens[index].text == ")")
        if depth == 0:
            return index
    return len(tokens)
