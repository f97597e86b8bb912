"""The state of one function as it is written: its lines so far, its names, and what is proved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from bgc import ir
from bgc.analysis.effects import assigned_variables
from bgc.analysis.ranges import RangeFacts
from bgc.diagnostics import Span
from bgc.lowering.emit.context import Context
from bgc.lowering.emit.funnels import Funnels
from bgc.lowering.multiples import Multiples
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Code, Line


class Scope:
    def __init__(
        self,
        context: Context,
        function: ir.Function,
        ranges: RangeFacts,
        assumed: Mapping[ir.Variable, int],
    ) -> None:
        self.context = context
        self.function = function
        self.ranges = ranges
        self.multiples = Multiples(function, assumed)
        self.assigned = assigned_variables(function.body or ())
        self.names: dict[ir.Variable, str] = {}
        self.code: Code = []
        self.span: Span = function.span

    @cached_property
    def funnels(self) -> Funnels:
        return Funnels(self.function)

    def line(self, text: str) -> None:
        self.code.append(self.tagged(text))

    def tagged(self, text: str) -> Line:
        return Line(text, None if self.span.file.library else self.span)

    @contextmanager
    def capture(self) -> Iterator[Code]:
        """Collects the lines written meanwhile, for the caller to place."""
        outer, span = self.code, self.span
        self.code = []
        yield self.code
        self.code, self.span = outer, span

    def block(self, opening: str, body: Code) -> None:
        self.code += [self.tagged(opening + " {"), body, "}"]

    def declare(self, variable: ir.Variable, value: w.Expr) -> None:
        name = self.names[variable] = self.context.names.local(variable.name)
        # Some compilers see through `let` to a constant, and then reject its overflow.
        keyword = "var" if variable in self.assigned or value.constant else "let"
        self.line(f"{keyword} {name} = {value};")

    def hold(self, value: w.Expr, wish: str = "t") -> w.Expr:
        """A name for the value, which is never a constant."""
        if value.text.isidentifier() and not value.constant:
            return value
        name = self.context.names.local(wish)
        self.line(f"{'var' if value.constant else 'let'} {name} = {value};")
        return w.Expr(name)

    def reusable(self, value: w.Expr, wish: str = "t") -> w.Expr:
        return value if value.constant else self.hold(value, wish)

    def within(self, value: ir.Expr, low: int, high: int) -> bool:
        if isinstance(value, ir.Const):
            return low <= value.value <= high
        return self.ranges.range(value).within(low, high)
