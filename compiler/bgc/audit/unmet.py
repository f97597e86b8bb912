"""The fixtures that an audit did not meet, and why."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from bgc.audit.fixtures import Fixture
from bgc.audit.results import Entry
from bgc.audit.run import Audit
from bgc.audit.settings import Settings
from bgc.ir import identifier


def unmet_fixtures(audit: Audit, settings: Settings) -> Iterator[str]:
    for fixture in _asked(settings):
        entries = [entry for entry in audit.entries if fixture.is_for(entry.place)]
        failed = any(each.stage == "fixture" for entry in entries for each in entry.all_failures)
        if not entries and not _is_elsewhere(fixture, audit, settings):
            yield f"{fixture.label}: {_not_found(fixture, audit)}"
        elif failed or (entries and not any(entry.passed("fixture") for entry in entries)):
            yield f"{fixture.label}: '{fixture.kernel}' {_why_not_passed(entries[0], failed)}"


def unvisited_fixtures(audit: Audit, settings: Settings) -> Iterator[str]:
    """Those that fail nothing, though they were not checked."""
    for fixture in _asked(settings):
        if _is_elsewhere(fixture, audit, settings):
            yield f"{fixture.label}: not checked, since {fixture.file} was not audited"


def _asked(settings: Settings) -> list[Fixture]:
    return [each for each in settings.fixtures if settings.patterns_for(identifier(each.kernel))]


def _is_elsewhere(fixture: Fixture, audit: Audit, settings: Settings) -> bool:
    """With `--kernel`, one file may be checked against the fixtures of a whole collection."""
    if settings.kernels == ("*",) or fixture.file in audit.files or not fixture.file.is_file():
        return False
    others = {*audit.unreadable, *(entry.place.file for entry in audit.entries)}
    return all(Path(each).resolve() != fixture.file for each in others)


def _not_found(fixture: Fixture, audit: Audit) -> str:
    message = f"found no '{fixture.kernel}' in {_spelt(fixture.file, fixture.cell, fixture.line)}"
    for file, cell, line, _, name in (entry.place for entry in audit.entries):
        if name == identifier(fixture.kernel):
            return f"{message}; there is one in {_spelt(file, cell, line)}"
    return message


def _spelt(file: Path | str, cell: int | None, line: int | None) -> str:
    numbers = {"cell": cell, "line": line}
    return ", ".join([str(file), *(f"{k} {n}" for k, n in numbers.items() if n is not None)])


def _why_not_passed(entry: Entry, failed: bool) -> str:
    if entry.excluded == "disabled":
        return "was not run, since #if leaves it out"
    was_run = any(each.has_tried("fixture") for each in entry.instances)
    if entry.all_failures and not (failed and was_run):
        excluded = f" (excluded as {entry.excluded})" if entry.excluded else ""
        cause = next((e for e in entry.all_failures if e.stage == "fixture"), entry.all_failures[0])
        return f"was not run{excluded}: {cause.message}"
    return "does not pass all its fixtures"
