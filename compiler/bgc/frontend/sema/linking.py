"""Compiles whatever the program reaches, and gathers it into a module."""

from __future__ import annotations

from collections.abc import Iterable

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.preprocess.missing import PARTIAL_HEADERS, not_available
from bgc.frontend.sema import bodies, calls, cpp, exceptions, functions, jumps, static_order, values
from bgc.frontend.sema.context import Context, Unit
from bgc.frontend.sema.entities import Overloads
from bgc.ir import walk

Item = ir.Function | ir.Variable


class Linker:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        # What each function or global refers to, and the user's code that first needed it.
        self.uses: dict[Item, dict[Item, Span]] = {}
        self.origins: dict[Item, Span] = {}

    def require(self, *roots: Item) -> None:
        self._visit({root: root.span for root in roots})

    def require_statements(self, body: Iterable[ir.Stmt]) -> None:
        self._visit(referenced(body))

    def revisit(self, function: ir.Function) -> None:
        """For one whose body has changed."""
        if self.uses.pop(function, None) is not None:
            self.require(function)

    def _visit(self, first: dict[Item, Span]) -> None:
        pending = list(first.items())
        for item, origin in pending:
            if item in self.uses:
                continue
            self.origins[item] = origin
            if isinstance(item, ir.Variable):
                self.uses[item] = {each.target: origin for each in item.relocations}
            else:
                self._compile(item, origin)
                self.uses[item] = referenced(item.body or ())
            pending += [
                (used, origin if at.file.library else at) for used, at in self.uses[item].items()
            ]

    def _compile(self, function: ir.Function, origin: Span) -> None:
        unit, instance = self.unit, self.unit.instances.get(function)
        bodies.build(unit, function, origin)
        if instance is None:
            return
        with unit.recovering(origin):
            if not instance.started and not instance.function.library:
                bodies.forward_to_library(unit, function)
            for diagnostic in instance.side_errors:
                unit.report(diagnostic)

    def reached(self, roots: Iterable[Item]) -> list[Item]:
        return walk.reached(roots, self.uses.__getitem__)

    def refusals(self, roots: Iterable[Item]) -> list[Diagnostic]:
        """An error for each `asm` that the roots may run, and each function that bgc lacks."""
        code = self.reached(roots)
        instances = (self.unit.instances.get(f) for f in code if isinstance(f, ir.Function))
        assembly = [error for each in instances if each for error in each.assembly]
        lacking = (
            not_available(used.name, used.span.file.name, at)
            for item in code
            for used, at in self.uses[item].items()
            if used.span.file.library and used.span.file.name in PARTIAL_HEADERS
            if isinstance(used, ir.Function) and used.body is None
        )
        return [*assembly, *filter(None, lacking)]

    def check_defined(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, ir.Variable):
                missing = item in self.unit.undefined
            else:
                supplied = item.span.file.library and item.side is ir.Side.HOST
                missing = (
                    item.body is None and not supplied and not self.unit.instances[item].started
                )
            if missing:
                message = f"'{item.name}' is declared but never defined"
                hint = "add its definition, and check that the two agree"
                declared = [Label(item.span, "declared here")]
                self.unit.report(
                    codes.UNDEFINED_REFERENCE.error(self.origins[item], message, hint, declared)
                )


def by_kind(items: list[Item]) -> tuple[list[ir.Function], list[ir.Variable]]:
    return (
        [item for item in items if isinstance(item, ir.Function)],
        [item for item in items if isinstance(item, ir.Variable)],
    )


def referenced(body: Iterable[ir.Stmt]) -> dict[Item, Span]:
    found: dict[Item, Span] = {}
    for node in walk.descendants(*body):
        if isinstance(node, ir.Var):
            if node.variable.space is not ir.Space.LOCAL:
                found.setdefault(node.variable, node.span)
        elif isinstance(node, ir.Call | ir.FunctionAddress):
            found.setdefault(node.function, node.span)
    return found


def uses_of(item: Item) -> list[Item]:
    if isinstance(item, ir.Function):
        return list(referenced(item.body or ()))
    return [each.target for each in item.relocations]


def _main(unit: Unit) -> ir.Function | None:
    found = unit.globals.names.get("main")
    if not isinstance(found, Overloads) or found.functions[0].definition is None:
        return None
    main = found.functions[0]
    compiled = main.compiled.get(ir.Side.HOST)
    expected = [ir.I32, ir.PointerType(ir.PointerType(ir.I8))]
    types = [each.type for each in compiled.parameters] if compiled else None
    if (
        types is None
        or types != expected[: len(types)]
        or functions.signature(unit, main).result not in (cpp.INT, cpp.VOID)
    ):
        message = (
            "'main' must be a host function: `int main()` or `int main(int argc, char **argv)`"
        )
        unit.report(codes.INVALID_DECLARATION.error(main.span, message))
        return None
    if functions.signature(unit, main).result == cpp.VOID:
        message = "nvcc on Linux refuses a 'main' that returns 'void'"
        unit.report(codes.SUSPICIOUS_CODE.warning(main.span, message, "write `int main()`"))
    return compiled


def entry(linker: Linker) -> ir.Function | None:
    """Runs static constructors, `main` and static destructors."""
    unit = linker.unit
    if unit.errors or (main := _main(unit)) is None:
        return None
    span, builder = main.span, unit.startup
    cx = Context(unit, unit.globals, builder)
    parameters = (
        ir.Variable("argc", ir.I32, span),
        ir.Variable("argv", ir.PointerType(ir.PointerType(ir.I8)), span),
    )
    status = builder.result(main.result, span)
    with builder.capture() as call:
        operands = tuple(values.read(each, span) for each in parameters[: len(main.parameters)])
        builder.emit(ir.Call(span, status, main, operands))
        exceptions.propagate(cx, span)
    with builder.capture() as uncaught:
        if unit.unwinds:
            exceptions.uncaught(cx, span)
    result = ir.Return(span, values.read(status, span) if status else values.const(ir.I32, 0, span))
    # Compiling a function may declare more globals that need constructing or destroying.
    parts = unit.library_startup, unit.user_startup, unit.user_shutdown, unit.library_shutdown
    known = -1
    while known < (count := sum(map(len, parts))):
        known = count
        with builder.capture() as ending:
            if unit.user_shutdown:
                calls.library_call(cx, "__bgc_finish", [], span)
        body = [*unit.library_startup, *unit.user_startup, *call, *ending]
        body += [*unit.library_shutdown, result]
        linker.require_statements([*body, *unit.user_shutdown, *uncaught])
    static_order.write_destroyer(unit, span)
    linker.revisit(unit.destroy_statics)
    for diagnostic in builder.side_errors:
        unit.report(diagnostic)
    whole = (*jumps.block(builder.handlers[0].label, body, span), *uncaught)
    return ir.Function("program", ir.Side.HOST, parameters, ir.I32, span, whole)
