"""The kernels of one document, as far as the front end takes them."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from bgc.audit import torch
from bgc.audit.documents import Document
from bgc.audit.fixtures import Fixture
from bgc.audit.results import Entry, Exclusion, Failure, Instance, Place, Stage
from bgc.audit.settings import Settings
from bgc.diagnostics import CompileError, Diagnostic, source_file
from bgc.diagnostics.codes import audit as codes
from bgc.frontend.preprocess.missing import missing_library
from bgc.frontend.sema.statements import INLINE_PTX
from bgc.frontend.survey import Salvaged, Survey, Written


class Reading:
    """`kernels` and `fixtures` say what to compile and to check, by place and instance name."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self.document = document
        self.entries: list[Entry] = []
        self.kernels: dict[tuple[Place, str], Salvaged] = {}
        self.fixtures: dict[tuple[Place, str], list[Fixture]] = {}
        self._file = source_file(str(document.path), document.text)
        defines = {**torch.DISPATCH_MACROS, **document.defines, **settings.defines}
        folders = (*settings.include_dirs, *document.include_dirs)
        self._survey = Survey(self._file, defines, folders, document.headers)
        for kernel in self._survey.kernels:
            # A named cell is a document itself, and its kernels are counted there.
            is_cell = kernel.span.file.name in document.headers
            asked = settings.patterns_for(kernel.name)
            if asked and not is_cell:
                self.entries.append(self._entry(kernel, asked, settings.fixtures))

    def _entry(self, kernel: Written, asked: list[str], fixtures: tuple[Fixture, ...]) -> Entry:
        file = os.path.normpath(kernel.span.file.name)
        cell = self.document.cell if kernel.span.file is self._file else None
        place = Place(file, cell, kernel.span.line, kernel.span.column, kernel.name)
        entry = Entry(place, os.path.normpath(self._file.name), self._survey.missing)
        if not kernel.active:
            entry.excluded = "disabled"
            return entry
        if named := [each for each in asked if "<" in each]:
            kernel.instances = []
            for name in named:
                self._instantiate(entry, kernel, name, "source")
        for fixture in fixtures:
            if fixture.is_for(place):
                self._add_fixture(entry, kernel, fixture)
        for each in kernel.instances:
            failures = [Failure.of("source", error) for error in each.errors[:1]]
            name = self._unique(place, each.name)
            entry.instances.append(Instance(name, [] if failures else ["source"], failures))
            self.kernels[place, name] = each
        if not kernel.instances and not named:
            message = (
                f"nothing gives this template its arguments: use --kernel '{kernel.name}<...>'"
            )
            unused = codes.NOT_INSTANTIATED.error(kernel.span, message)
            entry.failures.insert(0, Failure.of("source", [*kernel.errors, unused][0]))
        if not entry.passed("source"):
            errors = [
                *kernel.errors,
                *(error for each in kernel.instances for error in each.errors),
            ]
            entry.excluded = self._exclusion(kernel, errors)
        return entry

    def _unique(self, place: Place, name: str) -> str:
        """Two lambdas or local types may be spelt alike."""
        while (place, name) in self.kernels:
            name += "'"
        return name

    def _add_fixture(self, entry: Entry, kernel: Written, fixture: Fixture) -> None:
        is_plain = "<" not in fixture.kernel and len(kernel.instances) == 1
        instance = (
            kernel.instances[0]
            if is_plain
            else self._instantiate(entry, kernel, fixture.kernel, "fixture")
        )
        if instance is not None:
            self.fixtures.setdefault((entry.place, instance.name), []).append(fixture)

    def _instantiate(
        self, entry: Entry, kernel: Written, name: str, stage: Stage
    ) -> Salvaged | None:
        """Adds an instance that the source need not use. None if the name is not this kernel's."""
        try:
            instance = self._survey.instantiate(name)
        except CompileError as error:
            for each in error.diagnostics[:1]:
                # The name was not written in any file, so the kernel's line stands for it.
                span = kernel.span if each.span.file.name == "<name>" else each.span
                message = f"{name}: {each.message}"
                entry.failures.append(Failure.of(stage, replace(each, message=message, span=span)))
            return None
        if not kernel.defines(instance):
            return None
        if all(each.name != instance.name for each in kernel.instances):
            kernel.instances.append(instance)
        return instance

    def _exclusion(self, kernel: Written, errors: list[Diagnostic]) -> Exclusion | None:
        """A missing library counts only if the kernel, or what failed under it, names it."""
        if any(INLINE_PTX in error.message for error in errors):
            return "inline-ptx"
        unknown = [error for error in errors if error.family == "names"]
        named = {
            word for error in unknown for word in re.findall(r"\w+(?:\s*::)?", error.span.text)
        }
        if unknown or not kernel.instances:
            named |= {f"{each}::" for each in self._survey.used}
        headers = filter(missing_library, self._survey.missing)
        is_named = any(_belongs(name, header) for header in headers for name in named)
        return "missing-library" if is_named else None


def _belongs(written: str, header: str) -> bool:
    """`cute` and `cub` are folders and namespaces alike, and `cufftComplex` is in `cufft.h`."""
    folder, slash, _ = header.partition("/")
    name = written.rstrip(":").strip()
    if folder in torch.FOLDERS:  # With no `::` after it, `at` is a variable.
        return name in torch.NAMESPACES and name != written
    return name == folder if slash else missing_library(name) == missing_library(header)
