"""Compiling the body of a function."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bgc import ir
from bgc.analysis.jumps import jumps_to
from bgc.diagnostics import Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    cpp,
    exceptions,
    functions,
    jumps,
    lambdas,
    lookup,
    prototypes,
    returns,
    special_members,
    statements,
    templates,
    values,
)
from bgc.frontend.sema.builder import Builder, Exit
from bgc.frontend.sema.context import Context, Unit, error
from bgc.frontend.sema.entities import Definition, Function, Object, Scope
from bgc.frontend.syntax import tree
from bgc.ir.flow import falls_through


def build(unit: Unit, compiled: ir.Function, origin: Span) -> None:
    """Compiles a function once it has a definition. `origin` is the code that needs it."""
    instance = unit.instances.get(compiled)
    if instance is None or instance.started:
        return
    function, mark = instance.function, len(unit.log)
    with _instantiation(unit, function, origin), unit.recovering(origin):
        definition = definition_of(unit, function)
        if definition is None and not special_members.is_written(unit, function):
            return
        instance.started = True
        try:
            with unit.instantiating(origin, counted=function.template is not None):
                builder = _compile(unit, function, compiled, definition, None)
                only = set(builder.returned)
                if len(only) == 1 and None not in only and not function.library:
                    # As g++ does, build the one local that is returned in the caller's object.
                    builder = _compile(unit, function, compiled, definition, only.pop())
            compiled.body = tuple(builder.statements)
            instance.side_errors, instance.assembly = builder.side_errors, builder.assembly
        finally:
            instance.failed = compiled.body is None or builder.failed
    instance.errors = unit.log[mark:]


@contextmanager
def _instantiation(unit: Unit, function: Function, origin: Span) -> Iterator[None]:
    outer, unit.instantiation = unit.instantiation, None
    if templates.is_instance(function.scope) and not origin.file.library:
        unit.instantiation = Label(origin, f"in '{function.name}', used here")
    try:
        yield
    finally:
        unit.instantiation = outer


def definition_of(unit: Unit, function: Function) -> Definition | None:
    template = function.template
    if template is not None and not function.explicit:
        found = definition_of(unit, template)
        if found is None:
            return None
        return found._replace(
            scope=templates.bind(found.template_parameters or [], function.arguments, found.scope)
        )
    if function.definition is None and function.owner is not None and function.special is None:
        for outside, scope in templates.outside_definitions(
            unit, function.owner, function.identifier
        ):
            own = outside.template_parameters[1] if len(outside.template_parameters) > 1 else None
            written = prototypes.new_function(
                unit.context(scope), outside.declaration, outside.declarator, own, function.owner
            )
            if functions.same_signature(unit, written, function):
                function.definition, function.defaulted = written.definition, written.defaulted
    return function.definition


def _compile(
    unit: Unit,
    function: Function,
    compiled: ir.Function,
    definition: Definition | None,
    elided: Span | None,
) -> Builder:
    side = ir.Side.HOST if compiled.side is ir.Side.HOST else ir.Side.DEVICE
    unwound = ir.Label("unwind")
    builder = Builder(side, function, compiled, elided=elided, handlers=[Exit(unwound, 0)])
    cx = Context(unit, Scope(definition.scope if definition else function.scope), builder)
    span = definition.span if definition else function.span
    objects = _parameters(cx, function, compiled, definition)
    thrown: list[ir.Stmt] = []
    with builder.capture() as body, builder.lifetime():
        if special_members.is_written(unit, function):
            special_members.write(cx, function, objects[0] if objects else None)
        elif definition is not None and lambdas.must_forward(function, definition):
            lambdas.forward(cx, function)
        elif definition is not None:
            if function.captures is not None:
                lambdas.enter_body(cx, function.captures, span)
                cx = cx.nested()
            parameters = functions.signature(unit, function).parameters
            functions.bind_parameters(cx.scope, definition.type, parameters, objects)
            thrown = exceptions.on_leaving(cx, function, definition.type)
            _statements(cx, function, definition)
    body = _resolve_gotos(builder, body)
    _finish(cx, function, body, definition.body.span if definition else span)
    if jumps_to(unwound, ir.Break, tuple(body)):
        if thrown and falls_through(body):
            body.append(ir.Return(span, None))
        body = [ir.Block(span, unwound, tuple(body)), *thrown, *_default_return(compiled, span)]
    builder.emit(*body)
    return builder


def _parameters(
    cx: Context, function: Function, compiled: ir.Function, definition: Definition | None
) -> list[Object]:
    builder, signature = cx.builder, functions.signature(cx.unit, function)
    returns.settle(cx, function)
    variables = list(compiled.parameters[builder.result_place is not None :])

    def pointed_to(variable: ir.Variable) -> ir.Place:
        builder.settled.add(variable)
        return values.deref(values.read(variable, variable.span), variable.span)

    if function.has_this:
        builder.this = Object(
            functions.this_type(function), pointed_to(variables.pop(0)), function.span
        )
    if signature.variadic:
        builder.variadic_arguments = values.read(variables.pop(), function.span)
    if definition is not None:
        compiled.span = definition.span
    objects = []
    for parameter, variable in zip(signature.parameters, variables, strict=True):
        type_ = parameter.type
        if definition is not None:
            written = definition.type.parameters[parameter.source]
            variable.name, variable.span = written.name, written.span
            if definition.type is not function.type:
                # A declaration's `const` on a parameter does not bind its definition.
                is_const = isinstance(written.type, tree.Qualified) and written.type.const
                type_ = cpp.with_cv(type_, cpp.CONST * is_const)
        indirect = isinstance(type_, cpp.Reference) or (
            not function.is_kernel and classes.passed_by_address(type_)
        )
        place = pointed_to(variable) if indirect else values.var(variable, variable.span)
        objects.append(Object(type_, place, variable.span, builder=builder))
    return objects


def _statements(cx: Context, function: Function, definition: Definition) -> None:
    body = cx.parse(definition.body)
    if function.is_constructor and isinstance(body, tree.FunctionBody):
        special_members.initialize_members(cx, body.initializers, definition.span)
    elif function.is_destructor:
        special_members.destroy_members_at_exit(cx, definition.span)
    for statement in (body.statements if isinstance(body, tree.FunctionBody) else body).statements:
        statements.run(cx, statement)


def _resolve_gotos(builder: Builder, body: list[ir.Stmt]) -> list[ir.Stmt]:
    for goto in builder.jumps.gotos:
        if goto.name not in builder.jumps.labels:
            message = f"there is no label '{goto.name}' in this function"
            raise error(
                codes.INVALID_JUMP, goto.span, message, f"write `{goto.name}:` where it should go"
            )
    return (
        jumps.resolve_gotos(body, builder.jumps)
        if builder.jumps.labels and not builder.failed
        else body
    )


def _default_return(compiled: ir.Function, span: Span) -> list[ir.Stmt]:
    if compiled.result == ir.VOID:
        return []
    zero = 0.0 if isinstance(compiled.result, ir.FloatType) else 0
    return [ir.Return(span, ir.Const(compiled.result, span, zero))]


def _finish(cx: Context, function: Function, body: list[ir.Stmt], whole: Span) -> None:
    """Handles running off the end."""
    signature, compiled = functions.signature(cx.unit, function), cx.builder.compiled
    assert compiled is not None
    if signature.result is None and not cx.builder.failed:
        signature.result = cpp.VOID
    if signature.result in (cpp.VOID, None) or not falls_through(body):
        return
    brace = Span(whole.file, max(whole.start, whole.end - 1), whole.end)
    if function.name != "main" and not cx.builder.failed:
        message = f"'{function.identifier}' can reach its end without returning a value"
        cx.unit.report(
            codes.MISSING_RETURN.warning(brace, message, "add a `return`, or make it `void`")
        )
    body += _default_return(compiled, brace)


def check_pending(unit: Unit) -> None:
    """Compiles the users' functions that have been declared since the last call."""
    while unit.unchecked:
        function = unit.unchecked.pop(0)
        with unit.recovering(function.span):
            functions.signature(unit, function)
            if definition_of(unit, function) is not None:
                compiled = functions.instance(unit, function, ir.Side.HOST)
                unit.roots.append(compiled)
                build(unit, compiled, function.span)


def forward_to_library(unit: Unit, compiled: ir.Function) -> None:
    """Gives a user's own prototype of a library function that function as its body."""
    function, span = unit.instances[compiled].function, compiled.span
    for twin in lookup.library_functions(unit, function.name):
        if twin.runs_on(compiled.side) and functions.same_signature(unit, twin, function):
            target = functions.instance(unit, twin, compiled.side)
            if target.result == compiled.result:
                result = Builder(compiled.side).result(target.result, span)
                operands = tuple(values.read(each, span) for each in compiled.parameters)
                returned = ir.Return(span, values.read(result, span) if result else None)
                compiled.body = (ir.Call(span, result, target, operands), returned)
