"""What the machine knows of its memory and code, for those who must explain a fault."""

from __future__ import annotations

from typing import NamedTuple

from bgc import ir
from bgc.diagnostics import NOWHERE, Diagnostic, Span
from bgc.diagnostics.calls import called_name
from bgc.wasm.layout import Kind

KINDS = {
    ir.Space.SHARED: Kind.SHARED,
    ir.Space.DYNAMIC_SHARED: Kind.SHARED,
    ir.Space.DEVICE: Kind.DEVICE,
    ir.Space.CONSTANT: Kind.CONSTANT,
    ir.Space.MANAGED: Kind.MANAGED,
    ir.Space.HOST: Kind.HOST,
    ir.Space.LITERAL: Kind.LITERAL,
}


class Allocation(NamedTuple):
    pointer: int
    size: int
    kind: Kind
    name: str = ""
    span: Span = NOWHERE
    variable: ir.Variable | None = None  # A global or local, which cannot be freed.
    freed: bool = False
    freed_at: Span = NOWHERE

    @property
    def is_pitched(self) -> bool:
        return called_name(self.span) in ("cudaMallocPitch", "cudaMalloc3D")


class Site(NamedTuple):
    """A place in the code, which the code names by its number."""

    span: Span = NOWHERE
    subject: ir.Node | ir.Variable | None = None


class Fault(Exception):
    """Stops a program or a launch. Once it `is_traced`, it names what calls it can."""

    def __init__(self, diagnostic: Diagnostic, is_traced: bool = False) -> None:
        super().__init__(diagnostic)
        self.diagnostic, self.is_traced = diagnostic, is_traced
