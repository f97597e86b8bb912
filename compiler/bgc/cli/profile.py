"""What `--profile` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from bgc.cli.tables import format_table

if TYPE_CHECKING:
    from bgc.runtime import Launch

_MOST_ADVICE = 8


def format_profile(launches: Iterable[Launch]) -> str:
    """One table for each kernel, summed over its launches."""
    by_kernel: dict[str, list[Launch]] = {}
    for launch in launches:
        by_kernel.setdefault(launch.kernel, []).append(launch)
    return "\n".join(map(_kernel_profile, by_kernel.values())) or "No kernel was launched."


def _kernel_profile(launches: Sequence[Launch]) -> str:
    totals: Counter[str] = Counter()
    for launch in launches:
        totals.update(launch.counters)
    rows = [(name.replace("_", " "), f"{n:,}", "modelled") for name, n in totals.items() if n]
    if times := [launch.gpu_time for launch in launches if launch.gpu_time is not None]:
        rows.insert(0, ("GPU time", f"{sum(times) * 1e3:,.3f} ms", "measured"))
    width = max((len(value) for _, value, _ in rows), default=0)
    table = format_table(((name, value.rjust(width), how) for name, value, how in rows), "  ")
    count = "1 launch" if len(launches) == 1 else f"{len(launches):,} launches"
    advice = list(dict.fromkeys(text for launch in launches for text in launch.advice))
    heading = f"{launches[0].kernel}: {count} on {launches[0].backend}"
    return "\n".join(filter(None, [heading, table, *(f"  {a}" for a in advice[:_MOST_ADVICE])]))
