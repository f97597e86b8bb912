"""What every suite shares. A suite is a module whose `CASES` maps names to `Case`s."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bgc.gpu.adapters import Adapter
from bgc.gpu.discovery import find_adapters


class Unavailable(Exception):
    """The machine lacks what the case needs, such as an adapter."""


class WrongAnswer(Exception):
    """A result was checked before it was timed, and was wrong."""


@dataclass(frozen=True)
class Settings:
    """`scale` is 1 for the sizes of the published figures, and shrinks each side of the data."""

    scale: float
    repeats: int


@dataclass(frozen=True)
class Measurement:
    """The seconds that each repeat took bgc, and took its peer in the same run.

    One that stands `apart` is left out of means, and of limits that do not name it. `peer_needs`
    is what a machine must have for the peer to run.
    """

    seconds: Sequence[float]
    peer: str = ""
    peer_seconds: Sequence[float] = ()
    apart: bool = False
    peer_needs: str = ""

    @property
    def ratio(self) -> float | None:
        if not self.peer_seconds:
            return None
        return statistics.median(self.seconds) / statistics.median(self.peer_seconds)


Case = Callable[[Settings], Measurement]


def sample(action: Callable[[], object], repeats: int) -> list[float]:
    """The seconds that each call takes by the wall clock."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - start)
    return seconds


def percentile(seconds: Sequence[float], rank: int) -> float:
    return float(np.percentile(seconds, rank))


def require(is_right: bool | np.bool_, complaint: str) -> None:
    if not is_right:
        raise WrongAnswer(complaint)


def wgpu_adapter() -> Adapter:
    found = find_adapters()
    if found.chosen is None:
        raise Unavailable(found.problem)
    return found.chosen
