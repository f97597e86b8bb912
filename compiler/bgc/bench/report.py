"""A run's results as JSON and as Markdown, and the limits that they can be held to."""

from __future__ import annotations

import os
import platform
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import NamedTuple

from bgc.bench.measuring import Measurement, Settings, percentile
from bgc.bench.run import Result, matches
from bgc.runtime import survey
from bgc.version import VERSION

FORMAT_VERSION = 1
EVERY_CASE = "*"
_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"))


class Limit(NamedTuple):
    pattern: str
    most: float


def machine() -> dict[str, object]:
    adapter = survey().chosen
    return {
        "bgc": VERSION,
        "python": platform.python_version(),
        "platform": platform.platform(terse=True),
        "cores": os.cpu_count(),
        "adapter": f"{adapter.name} ({adapter.api}, {adapter.driver})" if adapter else None,
    }


def ratios(results: Sequence[Result], pattern: str) -> dict[str, float]:
    """Of the cases that match. One that stands apart must be named in full."""
    return {
        each.name: each.measurement.ratio
        for each in results
        if each.measurement and each.measurement.ratio is not None
        if each.name == pattern or (matches(each.name, pattern) and not each.measurement.apart)
    }


def breaches(
    results: Sequence[Result], each: Sequence[Limit], means: Sequence[Limit]
) -> Iterator[str]:
    for pattern in dict.fromkeys(limit.pattern for limit in (*each, *means)):
        if not ratios(results, pattern):
            reasons = "; ".join(_why_no_ratio(results, pattern))
            yield f"{_subject(pattern)} has a limit, but no ratio to judge: {reasons}"
    for pattern, most in each:
        for name, ratio in ratios(results, pattern).items():
            if ratio > most:
                yield f"{name} has a ratio of {ratio:.3f}, above the limit of {most:g}"
    for pattern, most in means:
        found = ratios(results, pattern).values()
        if found and (mean := statistics.geometric_mean(found)) > most:
            subject = _subject(pattern)
            yield f"{subject} has a geometric mean of {mean:.3f}, above the limit of {most:g}"


def _subject(pattern: str) -> str:
    return "the run" if pattern == EVERY_CASE else f"'{pattern}'"


def _why_no_ratio(results: Sequence[Result], pattern: str) -> Iterator[str]:
    """Each reason once, with the first case that it holds for."""
    names: dict[str, list[str]] = {}
    for each in results:
        if matches(each.name, pattern):
            names.setdefault(_reason(each), []).append(each.name)
    for reason, (first, *others) in names.items():
        yield f"{first}{f' (and {len(others)} more)' if others else ''} {reason}"


def _reason(result: Result) -> str:
    found = result.measurement
    if found is None:
        return "failed" if result.failed else f"was skipped: {result.skipped}"
    if found.ratio is not None:
        return "stands apart, so a limit must give its whole name, as in SUITE/CASE=R"
    if found.peer_needs:
        return f"has {found.peer} as its peer, which needs {found.peer_needs}"
    return "has no peer"


def to_json(results: Sequence[Result], settings: Settings) -> dict[str, object]:
    return {
        "version": FORMAT_VERSION,
        "machine": machine(),
        "settings": asdict(settings),
        "results": [_result_json(each) for each in results],
    }


def _result_json(result: Result) -> dict[str, object]:
    found = result.measurement
    if found is None:
        outcome = "failed" if result.failed else "skipped"
        return {"name": result.name, "outcome": outcome, "reason": result.failed or result.skipped}
    peer = {"name": found.peer, **_summary(found.peer_seconds)} if found.peer_seconds else None
    compared = {"peer": peer, "ratio": found.ratio, "apart": found.apart}
    return {"name": result.name, "outcome": "ok", **_summary(found.seconds), **compared}


def _summary(seconds: Sequence[float]) -> dict[str, object]:
    return {"median": percentile(seconds, 50), "p95": percentile(seconds, 95), "seconds": seconds}


def to_markdown(results: Sequence[Result], settings: Settings) -> str:
    facts = {**machine(), **asdict(settings)}
    lines = ["# bgc bench", "", *(f"- {name}: {value or 'none'}" for name, value in facts.items())]
    for suite, members in groupby(results, lambda each: each.suite):
        lines += ["", f"## {suite}", *_table(suite, list(members))]
    return "\n".join(lines) + "\n"


def _table(suite: str, results: list[Result]) -> Iterator[str]:
    if measured := [(each.name, each.measurement) for each in results if each.measurement]:
        yield "\n| Case | Median | p95 | Peer | Its median | Its p95 | Ratio |"
        yield "|---|--:|--:|---|--:|--:|--:|"
        for name, found in measured:
            yield f"| {' | '.join([name.partition('/')[2], *_cells(found)])} |"
    compared = ratios(results, suite)
    peers = {found.peer for name, found in measured if name in compared}
    if len(compared) > 1 and len(peers) == 1:
        mean = statistics.geometric_mean(compared.values())
        yield f"\nGeometric mean of {len(compared)} ratios: {mean:.2f}"
    for reason, members in groupby(results, lambda each: each.failed or each.skipped):
        group = list(members)
        if reason:
            names = ", ".join(each.name.partition("/")[2] for each in group)
            yield f"\n{'Failed' if group[0].failed else 'Skipped'}: {names}: {reason}"


def _cells(found: Measurement) -> list[str]:
    ours = [_duration(percentile(found.seconds, rank)) for rank in (50, 95)]
    if found.ratio is None:
        return [*ours, "", "", "", ""]
    theirs = [_duration(percentile(found.peer_seconds, rank)) for rank in (50, 95)]
    return [*ours, found.peer, *theirs, f"{found.ratio:.2f}{' (apart)' * found.apart}"]


def _duration(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    amount = seconds / size
    return f"{amount:.{0 if amount >= 100 else 1 if amount >= 10 else 2}f} {unit}"
