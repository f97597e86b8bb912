"""The one launch validator, and execution plans as plain data."""

from bgc.plan.geometry import REFUSALS

__all__ = ["REFUSALS"]
