"""Spans, stable codes, and the messages that users read."""

from bgc.diagnostics.diagnostic import Code, CompileError, Diagnostic, KernelError, Label
from bgc.diagnostics.source import NOWHERE, SourceFile, Span

__all__ = [
    "NOWHERE",
    "Code",
    "CompileError",
    "Diagnostic",
    "KernelError",
    "Label",
    "SourceFile",
    "Span",
]
