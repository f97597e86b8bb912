"""The counts of an audit, its failures in groups, and its JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from bgc.audit.results import Entry, Failure, Instance, Race, Stage
from bgc.audit.run import Audit
from bgc.frontend.preprocess.missing import missing_library
from bgc.plan.plan import SINGLE_DISPATCH
from bgc.version import VERSION

FORMAT_VERSION = 1
_MOST_HEADERS = 5


class Tier(NamedTuple):
    meaning: str
    stages: tuple[Stage, ...] = ()
    holds: Callable[[Entry], bool] = lambda _: True

    def counts(self, entry: Entry) -> bool:
        return all(map(entry.passed, self.stages)) and self.holds(entry)


def _is_direct(entry: Entry) -> bool:
    return all(instance.plan in (None, SINGLE_DISPATCH) for instance in entry.instances)


TIERS = {
    "found": Tier("definitions of __global__ functions"),
    "eligible": Tier("not excluded", (), lambda entry: entry.excluded is None),
    "analysed": Tier("compiled to IR from unmodified source", ("source",)),
    "compiled": Tier("compiled to WGSL", ("wgsl",)),
    "direct": Tier("  as one dispatch", ("wgsl",), _is_direct),
    "multi-pass": Tier("  as a multi-pass plan", ("wgsl",), lambda entry: not _is_direct(entry)),
    "naga": Tier("accepted by naga and wgpu's adapter", ("naga",)),
    "chromium": Tier("accepted by Chromium", ("chromium",)),
    "valid": Tier("accepted by both", ("naga", "chromium")),
    "agreed": Tier("the reference and the GPU agree on synthetic inputs", ("run",)),
    "checked": Tier("give their fixtures' outputs", ("fixture",)),
}


class Group(NamedTuple):
    stage: Stage
    family: str
    code: str
    members: list[tuple[Entry, Failure]]


def count_tiers(entries: Sequence[Entry]) -> dict[str, int]:
    return {name: sum(map(tier.counts, entries)) for name, tier in TIERS.items()}


def share(counts: dict[str, int], tier: str) -> float:
    """Of the eligible kernels, in per cent."""
    return 100 * counts[tier] / max(counts["eligible"], 1)


def count_exclusions(entries: Sequence[Entry]) -> dict[str, int]:
    return dict(Counter(entry.excluded for entry in entries if entry.excluded).most_common())


def wanted_headers(entries: Sequence[Entry]) -> list[str]:
    """The missing headers, but for libraries', of the most kernels that did not compile."""
    failed = (each for each in entries if not each.excluded and not each.passed("source"))
    wanted = Counter(h for each in failed for h in each.missing_headers if not missing_library(h))
    return [header for header, _ in wanted.most_common(_MOST_HEADERS)]


def group_failures(entries: Sequence[Entry]) -> list[Group]:
    """The largest first. A kernel counts once for each stage that it fails."""
    groups: dict[tuple[Stage, str, str], list[tuple[Entry, Failure]]] = {}
    for entry in entries:
        first = {failure.stage: failure for failure in reversed(entry.all_failures)}
        for stage, failure in first.items():
            if not entry.passed(stage) and not (entry.excluded and stage == "source"):
                groups.setdefault((stage, failure.family, failure.code), []).append(
                    (entry, failure)
                )
    listed = [Group(*key, members) for key, members in groups.items()]
    return sorted(listed, key=lambda group: (-len(group.members), group[:3]))


def raced(entries: Sequence[Entry], in_fixture: bool) -> list[tuple[Entry, Instance, Race]]:
    """A race for each kernel that met one. Those that met it on the most launches come first."""
    found = []
    for entry in entries:
        met = [
            (entry, instance, race)
            for instance in entry.instances
            for race in instance.races
            if bool(race.fixture) == in_fixture
        ]
        found += met[:1]
    return sorted(found, key=lambda each: -each[2].launches)


def to_json(audit: Audit) -> dict[str, Any]:
    groups = group_failures(audit.entries)
    families = Counter(group.family for group in groups for _ in group.members)
    return {
        "version": FORMAT_VERSION,
        "bgc": VERSION,
        "interrupted": audit.interrupted,
        "files": len(audit.files),
        "unreadable": audit.unreadable,
        "passed_over": [each._asdict() for each in audit.passed_over],
        "tiers": count_tiers(audit.entries),
        "excluded": count_exclusions(audit.entries),
        "families": dict(families.most_common()),
        "races": {
            "fixture": len(raced(audit.entries, in_fixture=True)),
            "synthetic": len(raced(audit.entries, in_fixture=False)),
        },
        "failures": [
            {"stage": stage, "family": family, "code": code, "kernels": len(members)}
            for stage, family, code, members in groups
        ],
        "kernels": list(map(_kernel, audit.entries)),
    }


def _kernel(entry: Entry) -> dict[str, Any]:
    details = asdict(entry)
    del details["place"]
    tiers = [name for name, tier in TIERS.items() if tier.counts(entry)]
    return {**entry.place._asdict(), "tiers": tiers, **details}
