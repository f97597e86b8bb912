"""The browser backend: the notebook's tab or, from the command line, headless Chromium."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import bgc
from bgc.bench.launches import compare
from bgc.bench.measuring import Case, Measurement, Settings, require, sample
from bgc.bench.workloads import TOLERANCE, WORKLOADS, Array, source_path

if TYPE_CHECKING:
    from bgc.runtime.options import Backend

# A lesson's sizes: a million elements, or matrices of 256 rows.
_LESSON_SCALE = 0.13


def _round_trip(name: str, settings: Settings) -> Measurement:
    """A launch on NumPy arrays, with its transfers, beside the same on the reference."""
    workload = WORKLOADS[name](_LESSON_SCALE * settings.scale)
    kernel = bgc.compile(source_path(name).read_text(), check=False)[name]

    def timed(backend: Backend) -> list[float]:
        arguments = [each.copy() for each in workload.arguments]
        launch = partial(kernel.launch, workload.grid, workload.block, arguments, backend=backend)
        launch()
        output: Array = arguments[workload.output_index]  # type: ignore[assignment]
        require(workload.error(output) <= TOLERANCE, f"the {backend} backend gave a wrong answer")
        return sample(launch, settings.repeats)

    return Measurement(timed("browser"), "reference", timed("reference"))


CASES: dict[str, Case] = {
    "saxpy": partial(_round_trip, "saxpy"),
    "matmul_tiled": partial(_round_trip, "matmul_tiled"),
    "prepared": partial(compare, "browser", "prepared", "one-shot"),
    "graph": partial(compare, "browser", "graph", "one-shot"),
}
