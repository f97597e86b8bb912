"""Device memory and launches, on whichever backend."""

from bgc.runtime.options import Options

__all__ = ["Options"]
