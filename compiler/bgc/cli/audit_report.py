"""What `bgc audit` prints."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from bgc.audit import summary
from bgc.audit.results import Entry, Failure, Instance, Place, Race, Trial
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
    yield from _races(result.entries)


def _races(entries: Sequence[Entry]) -> Iterator[str]:
    if found := summary.raced(entries, in_fixture=True):
        yield f"\n{len(found)} had a race on a fixture's launch"
        yield from _examples([_located(e.place, race, f"{race.fixture}: ") for e, _, race in found])
    if found := summary.raced(entries, in_fixture=False):
        yield f"\n{len(found)} had a race on synthetic launches, which may not suit the kernel"
        yield from _examples([_located(e.place, r, _setting(i, r)) for e, i, r in found])
        yield "  To tell, give a real launch to --fixtures or to `bgc run --check`."


def _setting(instance: Instance, race: Race) -> str:
    assert race.launch is not None
    setting = _shape(race.launch)
    if race.launches > 1:
        setting += f" and {race.launches - 1} more"
    if "run" in instance.passed and instance.launch:
        setting += f", but agreed on {_shape(instance.launch, race.launch)}"
    return f"on {setting}: "


def _shape(trial: Trial, beside: Trial | None = None) -> str:
    """As CUDA writes a launch, and whether only its arguments tell it from `beside`."""
    sizes = (
        "x".join(str(n) for n in each).removesuffix("x1").removesuffix("x1")
        for each in (trial.grid, trial.block)
    )
    same = beside is not None and (beside.grid, beside.block) == (trial.grid, trial.block)
    return f"<<<{', '.join(sizes)}>>>" + " with other arguments" * same


def _examples(examples: Sequence[str]) -> Iterator[str]:
    yield from (printable(f"  {each}") for each in examples[:_EXAMPLES])
    if rest := len(examples[_EXAMPLES:]):
        yield f"  and {rest:,} more, which --json lists"


def _located(place: Place, problem: Failure | Race, setting: str = "") -> str:
    """The kernel, and the problem at its own line."""
    at = ""
    if problem.file and os.path.normpath(problem.file) != place.file:
        at = f"at {problem.file}, line {problem.line}: "
    elif problem.line not in (None, place.line):
        at = f"at line {problem.line}: "
    return f"{_where(place)}: {at}{setting}{problem.message:.{_MESSAGE_WIDTH}}"


def _where(place: Place) -> str:
    cell = f", cell {place.cell}" if place.cell else ""
    return f"{place.name} ({place.file}{cell}, line {place.line})"


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)
