"""Shares the documents among workers, and counts each kernel once."""

from __future__ import annotations

import os
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from bgc.audit.documents import Document, find_files, read_documents
from bgc.audit.results import Entry, Failure, Place
from bgc.audit.settings import Settings
from bgc.audit.worker import Stopped, Worker
from bgc.diagnostics import source_file
from bgc.frontend.survey import as_written

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Audit:
    entries: list[Entry] = field(default_factory=list)
    files: int = 0
    unreadable: dict[str, str] = field(default_factory=dict)


def audit(paths: Sequence[Path], settings: Settings) -> Audit:
    result = Audit()
    # A header is best compiled in a file that includes it, and instantiates its templates.
    documents = sorted(_documents(paths, result), key=lambda document: document.is_header)
    with _Crew(settings) as crew:
        entries = crew.map(partial(_read, settings), documents, "files")
        best = _best_of_each(entry for found in entries for entry in found)
        waiting = [
            (document, chosen)
            for document, found in zip(documents, entries, strict=True)
            if (chosen := [e for e in found if best[e.place] is e and _waits(document, e)])
        ]
        crew.map(lambda worker, pair: _examine(settings, worker, *pair), waiting, "headers")
    result.entries = sorted(best.values(), key=_order)
    return result


def _documents(paths: Sequence[Path], result: Audit) -> Iterator[Document]:
    files = {path.resolve(): path for root in paths for path in find_files(root)}
    for path in files.values():
        result.files += 1
        try:
            yield from read_documents(path)
        except (OSError, ValueError) as error:
            result.unreadable[str(path)] = str(error)


def _read(settings: Settings, worker: Worker, document: Document) -> list[Entry]:
    """A document's own kernels are examined at once, while the worker has them compiled."""
    try:
        entries = worker.read(document)
    except Stopped as stop:
        file, failure = os.path.normpath(document.path), Failure.of("source", stop.diagnostic)
        return [
            Entry(Place(file, document.cell, each.span.line, each.name), file, failures=[failure])
            for each in as_written(source_file(file, document.text))
        ]
    _examine(settings, worker, document, [each for each in entries if not _waits(document, each)])
    return entries


def _waits(document: Document, entry: Entry) -> bool:
    return document.is_header or entry.place.file != entry.compiled_in


def _examine(settings: Settings, worker: Worker, document: Document, entries: list[Entry]) -> None:
    for entry in entries:
        has_fixture = any(fixture.is_for(entry.place) for fixture in settings.fixtures)
        if has_fixture or ("wgsl" not in settings.skipped and entry.passed("source")):
            limit = None if has_fixture else settings.instances
            for index, instance in enumerate(entry.instances[:limit]):
                if "source" in instance.passed:
                    entry.instances[index] = worker.examine(document, entry.place, instance)


def _best_of_each(entries: Iterable[Entry]) -> dict[Place, Entry]:
    """Several files may include one kernel. Of equals, the first counts."""
    best: dict[Place, Entry] = {}
    for entry in entries:
        best[entry.place] = max(best.get(entry.place, entry), entry, key=_rank)
    return best


def _rank(entry: Entry) -> tuple[bool, ...]:
    examined = any(instance.launch for instance in entry.instances)
    return examined, entry.passed("source"), bool(entry.instances), entry.excluded != "disabled"


def _order(entry: Entry) -> tuple[str, int, int]:
    return entry.place.file, entry.place.cell or 0, entry.place.line


class _Crew:
    def __init__(self, settings: Settings) -> None:
        self._workers = [Worker(settings) for _ in range(settings.jobs)]
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._threads = ThreadPoolExecutor(settings.jobs)

    def __enter__(self) -> _Crew:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.close(at_once=kind is not None)

    def map(self, task: Callable[[Worker, T], R], items: Sequence[T], what: str) -> list[R]:
        def run(item: T) -> R:
            worker = self._idle.get()
            try:
                return task(worker, item)
            finally:
                self._idle.put(worker)
                bar.update()

        # The bar shows only on a terminal.
        with tqdm(desc=what, total=len(items), unit="", leave=False, disable=None) as bar:
            return list(self._threads.map(run, items))
