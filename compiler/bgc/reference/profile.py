"""Adds up the profiler's totals by line and by launch, and says what to change."""

from __future__ import annotations

import collections
from collections.abc import Sequence

from bgc.diagnostics import Span
from bgc.reference.layout import STRIDE_SLOT, TOTALS_SIZE, Counter
from bgc.reference.outcome import Outcome
from bgc.wasm.allocation import Site
from bgc.wasm.explain import quote

_NAMES = [counter.name.lower() for counter in Counter]
_WORTH_SAYING = 1.5  # Times the ideal cost.


class Profile:
    def __init__(self) -> None:
        self.threads = 0
        self._totals: dict[Span, collections.Counter[str]] = {}
        self._strides: dict[Span, int] = {}

    def add(self, sites: Sequence[Site], words: memoryview) -> None:
        for index, site in enumerate(sites):
            start = index * TOTALS_SIZE // 8
            *counts, stride = words[start : start + STRIDE_SLOT + 1]
            if any(counts):
                totals = self._totals.setdefault(site.span, collections.Counter())
                totals.update(dict(zip(_NAMES, counts, strict=True)))
            if stride:
                self._strides[site.span] = abs(stride)

    def report(self, outcome: Outcome) -> None:
        whole: collections.Counter[str] = collections.Counter()
        lines: dict[int, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        costs = []
        for span, totals in self._totals.items():
            whole += totals
            if not span.file.library:
                lines[span.line] += totals
                costs += self._costs(span, totals)
        outcome.counters = {name: whole[name] for name in _NAMES} | {"threads": self.threads}
        outcome.lines = {line: dict(lines[line]) for line in sorted(lines)}
        outcome.advice = [text for _, text in sorted(costs, key=lambda cost: -cost[0])]

    def _costs(self, span: Span, totals: collections.Counter[str]) -> list[tuple[int, str]]:
        """What an access wastes, in sectors or wavefronts, and a sentence on it."""
        costs = []
        stride = self._strides.get(span)
        for side, verb in (("load", "read"), ("store", "write")):
            cause = f": neighbouring threads {verb} {stride:,} bytes apart" if stride else ""
            start = f"line {span.line}: {quote(span)} takes"
            requests, sectors = totals[f"global_{side}_requests"], totals[f"global_{side}_sectors"]
            ideal = totals[f"global_{side}_ideal_sectors"]
            if requests and sectors >= _WORTH_SAYING * ideal:
                figures = (
                    f"{sectors / requests:.3g} sectors a request, ideal {ideal / requests:.3g}"
                )
                fix = "let threadIdx.x walk along consecutive elements"
                costs.append((sectors - ideal, f"{start} {figures}{cause}; {fix}"))
            requests, waves = totals[f"shared_{side}_requests"], totals[f"shared_{side}_wavefronts"]
            ideal = waves - totals[f"shared_{side}_bank_conflicts"]
            if requests and waves >= _WORTH_SAYING * ideal:
                figures = (
                    f"{waves / requests:.3g} wavefronts a request, ideal {ideal / requests:.3g}"
                )
                fix = "they share banks, so pad each row by one element or make the stride odd"
                costs.append((waves - ideal, f"{start} {figures}{cause}; {fix}"))
        return costs
