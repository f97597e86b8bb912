"""The CPU reference: runs a kernel exactly, and can check and profile it as it goes.

`bgc.reference.replay` runs a launch again, to show what it did.
"""

from bgc.reference.compiling import compile_checked_early
from bgc.reference.execution import Budget
from bgc.reference.job import Job
from bgc.reference.launcher import DEFAULT_CHECK_STEPS, launch, prepare
from bgc.reference.outcome import Outcome
from bgc.reference.profile import AccessCost, Advice, Profile, Request, ratios
from bgc.wasm import Finding, Witness

__all__ = [
    "DEFAULT_CHECK_STEPS",
    "AccessCost",
    "Advice",
    "Budget",
    "Finding",
    "Job",
    "Outcome",
    "Profile",
    "Request",
    "Witness",
    "compile_checked_early",
    "launch",
    "prepare",
    "ratios",
]
