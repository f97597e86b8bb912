"""Checks and marks kernels, in notebooks, nbgrader, otter, pytest and `bgc grade`."""

from bgc.testing import rules
from bgc.testing._cases import Case, Output, make_cases
from bgc.testing._exercise import Exercise
from bgc.testing._mark import CheckFailed, Mark
from bgc.testing._submissions import grade

__all__ = ["Case", "CheckFailed", "Exercise", "Mark", "Output", "grade", "make_cases", "rules"]
