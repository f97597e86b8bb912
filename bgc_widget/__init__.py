"""The inspector: what a kernel compiles to, and what its launches did."""

from bgc_widget.inspector import Inspector

__all__ = ["Inspector"]
