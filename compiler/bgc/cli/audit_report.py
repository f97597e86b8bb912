"""What `bgc audit` prints."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from bgc.audit import summary
from bgc.audit.results import Failure, Place
from bgc.audit.run import Audit
from bgc.audit.settings import Settings
from bgc.cli.tables import format_table

_EXAMPLES = 3
_MESSAGE_WIDTH = 200


def report(result: Audit, settings: Settings) -> Iterator[str]:
    counts = summary.count_tiers(result.entries)
    rows: list[tuple[str, ...]] = []
    for name, tier in summary.TIERS.items():
        tried = settings.untried.isdisjoint(tier.stages)
        share = f"{summary.share(counts, name):.1f}%" if tried and tier.stages else ""
        rows.append((name, f"{counts[name] if tried else '-':>5}", f"{share:>6}", tier.meaning))
    yield f"Kernels in {len(result.files):,} file{'s' * (len(result.files) != 1)}"
    yield format_table(rows, "  ")
    if exclusions := summary.count_exclusions(result.entries):
        yield "\nExcluded: " + ", ".join(f"{count} {why}" for why, count in exclusions.items())
    if headers := summary.wanted_headers(result.entries):
        yield printable(
            f"Failed kernels lack these headers, which -I may find: {', '.join(headers)}"
        )
    used = {each for entry in result.entries for each in settings.patterns_for(entry.place.name)}
    if unused := [each for each in settings.kernels if each not in {*used, "*"}]:
        yield printable(f"No kernel matches: {', '.join(unused)}")
    for path, problem in result.unreadable.items():
        yield printable(f"Not read: {path}: {problem}")
    for file, cell, line, reason in result.passed_over:
        yield printable(f"Not read: {file}, cell {cell}, line {line}: {reason}")
    for stage, family, code, members in summary.group_failures(result.entries):
        yield f"\n{len(members)} failed at {stage}: {code} ({family})"
        yield from _examples([_located(entry.place, failure) for entry, failure in members])


def _examples(examples: Sequence[str]) -> Iterator[str]:
    yield from (printable(f"  {each}") for each in examples[:_EXAMPLES])
    if rest := len(examples[_EXAMPLES:]):
        yield f"  and {rest:,} more, which --json lists"


def _located(place: Place, problem: Failure) -> str:
    """The kernel, and the problem at its own line."""
    at = ""
    if problem.file and os.path.normpath(problem.file) != place.file:
        at = f"at {problem.file}, line {problem.line}: "
    elif problem.line not in (None, place.line):
        at = f"at line {problem.line}: "
    return f"{_where(place)}: {at}{problem.message:.{_MESSAGE_WIDTH}}"


def _where(place: Place) -> str:
    cell = f", cell {place.cell}" if place.cell else ""
    return f"{place.name} ({place.file}{cell}, line {place.line})"


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
