"""The CPU reference: runs a kernel exactly, and can check and profile it as it goes."""

from bgc.reference.launcher import DEFAULT_CHECK_STEPS, MAX_CHILD_LAUNCHES, MAX_LAUNCH_DEPTH, launch
from bgc.reference.outcome import Outcome, Printed

__all__ = [
    "DEFAULT_CHECK_STEPS",
    "MAX_CHILD_LAUNCHES",
    "MAX_LAUNCH_DEPTH",
    "Outcome",
    "Printed",
    "launch",
]
