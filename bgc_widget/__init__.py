"""The inspector: a kernel's source, IR, WGSL, bindings and lowering plan, side by side."""

from bgc_widget.inspector import Inspector

__all__ = ["Inspector"]
