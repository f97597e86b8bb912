"""A whole program, from declarations to a module."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from bgc import ir
from bgc.diagnostics import NOWHERE, CompileError
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    declarations,
    exceptions,
    expressions,
    functions,
    launches,
    linking,
    lookup,
    overloads,
    reuse,
)
from bgc.frontend.sema.context import IN_FLIGHT, Context, Unit, error
from bgc.frontend.sema.values import FunctionSet
from bgc.frontend.syntax import parse_expression, tree


def analyse(
    files: Sequence[list[tree.DeferredDeclaration]],
    requests: Sequence[str],
    library: Callable[[str], ir.Function],
) -> ir.Module:
    written = (each for deferred in files for each in deferred if not each.in_library)
    unit = Unit(unwinds=any("try" in each.words for each in written))
    unit.overloads_delete = any(map(overloads_delete, files))
    unit.may_extend = unit.overloads_delete or any(map(reuse.may_extend_library, files))
    for index, deferred in enumerate(files):
        if index:
            unit.globals = unit.files.next_scope(unit.globals)
        own = (each for each in deferred if not each.in_library)
        unit.files.declared_here = {name for each in own for name in each.declares or ()}
        declarations.declare_all(unit, unit.globals, deferred)
    asked: list[ir.Function] = []
    for request in requests:
        with unit.recovering(NOWHERE):
            asked += _overloads(unit.context(unit.globals, ir.Side.DEVICE), request)
    linker = linking.Linker(unit)
    # A function for both sides need only be right on the sides that use it.
    one_sided = [root for root in unit.roots if not _is_two_sided(unit, root)]
    linker.require(*one_sided, *asked, *unit.user_globals)
    entry = linking.entry(linker)
    exceptions.finish(unit)
    for matcher in unit.matchers.values():
        linker.require(IN_FLIGHT.kind, IN_FLIGHT.value)
        linker.uses[matcher] = dict.fromkeys((IN_FLIGHT.kind, IN_FLIGHT.value), NOWHERE)
    if entry is not None:
        linker.require(entry)
    for variable in unit.user_globals:  # It grows: an instance that is compiled may have statics.
        linker.require(variable)
    kernels = [item for item in linker.uses if _is_users_kernel(item)]
    needed: list[linking.Item] = [*asked, *unit.user_globals, *filter(None, [entry])]
    # Without a `main`, any kernel may be launched from Python.
    for refusal in linker.refusals(needed if "main" in unit.globals.names else kernels + needed):
        unit.report(refusal)
    device = [root for root in one_sided if root.side is not ir.Side.HOST]
    items = linker.reached([*device, *kernels, *needed])
    linker.check_defined(each for each in items if each not in unit.user_globals)
    if unit.errors:
        raise CompileError(*unit.errors)
    code, variables = linking.by_kind(items)
    launches.limit_children(code)
    return ir.Module(
        code,
        variables,
        entry,
        library,
        unit.reported,
        requested=asked,
        kernel_templates=unit.kernel_templates,
        kept=reuse.keep(unit).intersection(items),
    )


def overloads_delete(deferred: Iterable[tree.DeferredDeclaration]) -> bool:
    """Told from the words, since it shapes the tables of classes that come earlier."""
    written = (each.words for each in deferred if not each.in_library)
    return any("delete" in words and ("operator", "delete") in pairwise(words) for words in written)


def _is_two_sided(unit: Unit, root: ir.Function) -> bool:
    function = unit.instances[root].function
    return function.runs_on(ir.Side.HOST) and function.runs_on(ir.Side.DEVICE)


def _is_users_kernel(item: linking.Item) -> bool:
    return (
        isinstance(item, ir.Function) and item.side is ir.Side.KERNEL and not item.span.file.library
    )


def _overloads(cx: Context, text: str) -> list[ir.Function]:
    """All the user's device functions that a plain name stands for, or else its one meaning."""
    named = expressions.operand(cx, parse_expression(text, cx))
    if isinstance(named, FunctionSet) and named.template_arguments is None:
        plain = [
            functions.instance(cx.unit, each, ir.Side.DEVICE)
            for each in named.functions
            if each.template_parameters is None
            and each.runs_on(ir.Side.DEVICE)
            and not (each.library or each.has_this)
        ]
        if plain:
            return plain
    return [requested(cx, text)]


def requested(cx: Context, text: str) -> ir.Function:
    node = parse_expression(text, cx)
    named = expressions.operand(cx, node)
    if not isinstance(named, FunctionSet):
        raise error(codes.NO_MATCHING_FUNCTION, node.span, f"'{text}' is not a function")
    return functions.instance(cx.unit, overloads.only_function(cx, named), ir.Side.DEVICE)


class Library:
    """Compiles the functions of a header one at a time, as they are asked for."""

    def __init__(self, deferred: list[tree.DeferredDeclaration]) -> None:
        self._unit = Unit(unwinds=False)
        self._linker = linking.Linker(self._unit)
        declarations.declare_all(self._unit, self._unit.globals, deferred)

    def function(self, name: str) -> ir.Function:
        found = lookup.library_functions(self._unit, name)
        if not found:
            raise CompileError(
                codes.UNSUPPORTED_FEATURE.error(NOWHERE, f"bgc's library has no '{name}'")
            )
        compiled = functions.instance(self._unit, found[0], ir.Side.DEVICE)
        self._linker.require(compiled)
        if self._unit.errors:
            raise CompileError(*self._unit.errors)
        return compiled
