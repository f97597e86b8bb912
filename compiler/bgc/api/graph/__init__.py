"""Recorded work, with its loops and conditions, that is replayed as one plan."""

from bgc.api.graph.graph import Graph

__all__ = ["Graph"]
