"""Compiles each kernel of a translation unit apart, so that an error stops only what uses it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from bgc import ir
from bgc.diagnostics import NOWHERE, CompileError, Diagnostic, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    analysis,
    bodies,
    declarations,
    deduction,
    exceptions,
    expressions,
    functions,
    linking,
    opaque,
    scouting,
    templates,
)
from bgc.frontend.sema.context import Context, Rejected, Unit, error
from bgc.frontend.sema.entities import Function
from bgc.frontend.sema.values import FunctionSet
from bgc.frontend.syntax import parse_expression, tree


@dataclass
class Salvaged:
    """A kernel or an instance of one. It has a module of its own, or else errors."""

    name: str
    identifier: str
    defined: Span
    launches: list[scouting.Configuration]
    module: ir.Module | None
    errors: list[Diagnostic]


class Salvage:
    def __init__(
        self, deferred: list[tree.DeferredDeclaration], library: Callable[[str], ir.Function]
    ) -> None:
        self._library = library
        self._unit = unit = Unit(unwinds=False, salvaging=True)
        unit.overloads_delete = analysis.overloads_delete(deferred)
        self._linker = linking.Linker(unit)
        declarations.declare_all(unit, unit.globals, deferred)
        self._launches = scouting.scout(unit)
        if any(map(_is_unused_template, unit.user_functions)):
            self._compile_host_code()
        for function in list(unit.user_functions):
            if function.is_kernel:
                mark = len(unit.log)
                with unit.recovering(function.span):
                    self._instantiate_if_complete(function)
                unit.failed_declarations[function.span] = unit.log[mark:]

    def _compile_host_code(self) -> None:
        """Slower than scouting, but it follows a generic lambda to its calls."""
        unit = self._unit
        unused = {each.identifier for each in unit.user_functions if _is_unused_template(each)}
        for function in list(unit.user_functions):
            definition = function.definition
            if (
                definition
                and not function.template_parameters
                and not unused.isdisjoint(definition.body.identifiers)
            ):
                with suppress(Rejected, CompileError, exceptions.NeedsUnwinding):
                    linking.Linker(unit).require(functions.instance(unit, function, ir.Side.HOST))

    def _instantiate_if_complete(self, kernel: Function) -> None:
        """An explicit specialisation needs no use, nor does a template with all its defaults."""
        unit = self._unit
        complete = [each for each in kernel.specializations.values() if each.explicit]
        if _is_unused_template(kernel):
            complete += filter(
                None, [deduction.for_arguments(unit.context(kernel.scope), kernel, [])]
            )
        for function in complete:
            functions.instance(unit, function, ir.Side.KERNEL)
        if _is_unused_template(kernel) and (unknown := opaque.unknown_names(unit, kernel)):
            raise Rejected(*unknown)
        if not kernel.template_parameters:  # A flaw in a class left it uncompiled.
            for parameter in functions.signature(unit, kernel).parameters:
                functions.parameter_variable(parameter, is_kernel=True)

    def kernels(self) -> list[Salvaged]:
        """Those that have a definition. Compiling one may instantiate others, which it launches."""
        found: dict[ir.Function, Salvaged | None] = {}
        while fresh := [
            each
            for each, instance in self._unit.instances.items()
            if each.side is ir.Side.KERNEL and not instance.function.library and each not in found
        ]:
            found |= {kernel: self._salvage(kernel) for kernel in fresh}
        return list(filter(None, found.values()))

    def named(self, text: str) -> Salvaged:
        """Raises CompileError unless `text`, such as `reduce<float, 256>`, names a kernel."""
        unit, mark = self._unit, len(self._unit.log)
        with unit.recovering(NOWHERE):
            function = _requested(unit.context(unit.globals, ir.Side.DEVICE), text)
            if function.side is ir.Side.KERNEL and (kernel := self._salvage(function)):
                return kernel
            unit.report(
                codes.INVALID_KERNEL.error(NOWHERE, f"'{text}' is not a kernel with a body")
            )
        raise CompileError(*unit.log[mark:])

    def declaration_errors(self, name: Span) -> list[Diagnostic]:
        """Why the declaration around a name failed, if it did."""
        return [
            error
            for span, errors in self._unit.failed_declarations.items()
            if span.file is name.file and span.start <= name.start < span.end
            for error in errors
        ]

    def _salvage(self, kernel: ir.Function) -> Salvaged | None:
        unit = self._unit
        function = unit.instances[kernel].function
        definition = bodies.definition_of(unit, function)
        if definition is None:
            return None
        items, errors = self._link(kernel)
        module = ir.Module(
            *linking.by_kind(items),
            None,
            self._library,
            requested=[kernel],
        )
        launches = self._launches.get(kernel, [])
        return Salvaged(
            kernel.name,
            function.identifier,
            definition.span,
            launches,
            None if errors else module,
            errors,
        )

    def _link(self, kernel: ir.Function) -> tuple[list[linking.Item], list[Diagnostic]]:
        unit, mark = self._unit, len(self._unit.log)
        try:
            self._linker.require(kernel)
        except CompileError as error:
            self._linker = linking.Linker(unit)  # It stopped half-way.
            return [], error.diagnostics
        items = self._linker.reached([kernel])
        instances = [unit.instances[item] for item in items if item in unit.instances]
        errors = [error for each in instances for error in (*each.errors, *each.side_errors)]
        errors += self._linker.refusals([kernel])
        self._linker.check_defined(items)
        errors += unit.log[mark:]
        if not errors and any(each.failed for each in instances):
            errors = unit.errors  # The cause was reported where it was first met.
        return items, list(dict.fromkeys(errors))


def _requested(cx: Context, text: str) -> ir.Function:
    """Overload resolution keeps quiet about why a template's arguments do not fit. This says."""
    head, angle, _ = text.partition("<")
    plain = (
        expressions.operand(cx, parse_expression(head, cx)) if angle and ">::" not in text else None
    )
    if isinstance(plain, FunctionSet) and all(
        f.template_parameters is None for f in plain.functions
    ):
        raise error(codes.TEMPLATE_ARGUMENT, plain.span, f"'{head}' is not a template")
    try:
        return analysis.requested(cx, text)
    except Rejected:
        named = expressions.operand(cx, parse_expression(text, cx))
        if not isinstance(named, FunctionSet):
            raise
    given = templates.resolve_arguments(cx, named.template_arguments or [])
    generic = [each for each in named.functions if each.template_parameters is not None]
    if generic and not any(deduction.for_arguments(cx, each, given) for each in generic):
        first, span = generic[0], named.span
        parameters = first.template_parameters or []
        grouped = templates.group(parameters, given, span)
        arguments = templates.complete_arguments(cx, parameters, grouped, first.scope, span)
        functions.specialization(cx.unit, first, arguments)
    raise error(codes.NO_MATCHING_FUNCTION, named.span, f"'{text}' fits more than one function")


def _is_unused_template(function: Function) -> bool:
    used = any(each.compiled for each in function.specializations.values())
    return function.is_kernel and bool(function.template_parameters) and not used
