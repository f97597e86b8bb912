"""Shares the documents among workers, and counts each kernel once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bgc.audit.crew import Crew
from bgc.audit.documents import Document, PassedOver, find_files
from bgc.audit.files import read_file
from bgc.audit.notebooks import FlagParser
from bgc.audit.results import Entry, Failure, Place
from bgc.audit.settings import Settings
from bgc.audit.worker import Stopped, Worker
from bgc.diagnostics import source_file
from bgc.frontend.survey import as_written


@dataclass
class Audit:
    """One that was `interrupted` has only the kernels that it had finished."""

    entries: list[Entry] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # Those that were read, resolved.
    unreadable: dict[str, str] = field(default_factory=dict)
    passed_over: list[PassedOver] = field(default_factory=list)
    interrupted: bool = False


def audit(paths: Sequence[Path], settings: Settings, parse_flags: FlagParser) -> Audit:
    """`parse_flags` reads the options for nvcc that a notebook gives its cells."""
    result = Audit()
    # A header is best compiled in a file that includes it, and instantiates its templates.
    documents = sorted(
        _documents(paths, parse_flags, result), key=lambda document: document.is_header
    )
    crew = Crew(settings)
    try:
        best = _Auditor(settings, crew).run(documents)
    except KeyboardInterrupt:
        best, result.interrupted = _best_of_each(crew.finished.copy()), True
    finally:
        crew.close(at_once=result.interrupted)
    result.entries = sorted(best.values(), key=_order)
    return result


def _documents(paths: Sequence[Path], parse_flags: FlagParser, result: Audit) -> Iterator[Document]:
    files = {path.resolve(): path for root in paths for path in find_files(root)}
    for resolved, path in files.items():
        try:
            documents, passed_over = read_file(path, parse_flags)
        except (OSError, ValueError) as error:
            result.unreadable[str(path)] = str(error)
        else:
            result.files.append(resolved)
            result.passed_over += passed_over
            yield from documents


@dataclass(frozen=True)
class _Auditor:
    settings: Settings
    crew: Crew

    def run(self, documents: list[Document]) -> dict[Place, Entry]:
        entries = self.crew.map(self._read, documents, "sources")
        best = _best_of_each(entry for found in entries for entry in found)
        waiting = [
            (document, chosen)
            for document, found in zip(documents, entries, strict=True)
            if (chosen := [e for e in found if best[e.place] is e and _waits(document, e)])
        ]
        self.crew.map(lambda worker, pair: self._examine(worker, *pair), waiting, "headers")
        return best

    def _read(self, worker: Worker, document: Document) -> list[Entry]:
        """A document's own kernels are examined at once, while the worker has them compiled."""
        try:
            entries = worker.read(document)
        except Stopped as stop:
            entries = list(self._all_failed(document, Failure.of("source", stop.diagnostic)))
        self._examine(worker, document, [each for each in entries if not _waits(document, each)])
        return entries

    def _all_failed(self, document: Document, failure: Failure) -> Iterator[Entry]:
        file = os.path.normpath(document.path)
        for kernel in as_written(source_file(file, document.text)):
            if self.settings.patterns_for(kernel.name):
                place = Place(
                    file, document.cell, kernel.span.line, kernel.span.column, kernel.name
                )
                yield Entry(place, file, failures=[failure])

    def _examine(self, worker: Worker, document: Document, entries: list[Entry]) -> None:
        for entry in entries:
            has_fixture = any(fixture.is_for(entry.place) for fixture in self.settings.fixtures)
            if has_fixture or ("wgsl" not in self.settings.skipped and entry.passed("source")):
                limit = None if has_fixture else self.settings.instances
                for index, instance in enumerate(entry.instances[:limit]):
                    if "source" in instance.passed:
                        entry.instances[index] = worker.examine(document, entry.place, instance)
            self.crew.finish(entry)


def _waits(document: Document, entry: Entry) -> bool:
    """A header's kernel is examined last, when the best file to compile it in is known."""
    return document.is_header or entry.place.file != entry.compiled_in


def _best_of_each(entries: Iterable[Entry]) -> dict[Place, Entry]:
    """Several files may include one kernel. Of equals, the first counts."""
    best: dict[Place, Entry] = {}
    for entry in entries:
        best[entry.place] = max(best.get(entry.place, entry), entry, key=_rank)
    return best


def _rank(entry: Entry) -> tuple[bool, ...]:
    examined = any(instance.launch for instance in entry.instances)
    return examined, entry.passed("source"), bool(entry.instances), entry.excluded != "disabled"


def _order(entry: Entry) -> tuple[str, int, int, int]:
    return entry.place.file, entry.place.cell or 0, entry.place.line, entry.place.column
