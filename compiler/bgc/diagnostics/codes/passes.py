"""Limits that are met while the IR is transformed."""

from bgc.diagnostics.diagnostic import Code

KERNEL_TOO_LARGE = Code(
    "kernel-too-large",
    "limits",
    "With the functions that it calls copied into it, a kernel is too large to become a shader.",
)
