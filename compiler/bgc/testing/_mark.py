"""What a submission earned, and why."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal[
    "passed", "wrong", "finding", "rule", "compile-error", "not-implemented", "not-marked"
]

_MOST_FEEDBACK = 4000


class CheckFailed(AssertionError):
    """A kernel did not pass. The message is the feedback."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a Python traceback."""
        return [f"\x1b[1;31m✗\x1b[0m {self}"]


class Shortfall(Exception):
    """Ends the marking of one exercise, with no points."""

    def __init__(self, outcome: Outcome, feedback: str) -> None:
        super().__init__(outcome, feedback)
        self.outcome = outcome
        self.feedback = feedback


@dataclass(frozen=True)
class Mark:
    """True if it passed. The outcome `not-marked` is no verdict, and needs a teacher's eye."""

    points: float
    out_of: float
    outcome: Outcome
    feedback: str

    def __post_init__(self) -> None:
        # nbgrader gives full marks for anything that is not a bare float, such as np.float64.
        object.__setattr__(self, "points", float(self.points))
        object.__setattr__(self, "out_of", float(self.out_of))
        if len(self.feedback) > _MOST_FEEDBACK:
            object.__setattr__(self, "feedback", self.feedback[:_MOST_FEEDBACK] + "\n[cut short]")

    def __bool__(self) -> bool:
        return self.outcome == "passed"

    def __str__(self) -> str:
        return f"{'✓' if self else '✗'} {self.feedback}\nPoints: {self.points:g} of {self.out_of:g}"

    def check(self) -> None:
        """Raises CheckFailed unless it passed."""
        __tracebackhide__ = True
        if not self:
            raise CheckFailed(self.feedback)
        print(f"✓ {self.feedback}")

    def score(self) -> float:
        """Prints the feedback and gives the points: as a cell's last line, nbgrader's mark."""
        print(self)
        return self.points

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A test cell that ends in a Mark by mistake earns its points, and not full marks."""
        printer.text(repr(self.points))


def share_of(points: float, passed: int, total: int) -> float:
    """Rounded down to a hundredth, so that nothing short of all earns all."""
    return points if passed == total else (100 * points * passed // total) / 100
