"""The signatures of functions, in C++ and in the IR."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Diagnostic, Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    bodies,
    classes,
    constants,
    cpp,
    opaque,
    reuse,
    templates,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, Instance, Rejected, Unit, error
from bgc.frontend.sema.entities import (
    Entity,
    Function,
    Object,
    Pack,
    Parameter,
    Scope,
    Signature,
)
from bgc.frontend.sema.values import Value
from bgc.frontend.syntax import tree

_RESULT = "return value"


def specialization(unit: Unit, template: Function, arguments: tuple[Entity, ...]) -> Function:
    """Raises if the arguments make its signature invalid."""
    if (key := templates.identity(arguments)) not in template.specializations:
        parameters = template.template_parameters or []
        function = replace(
            template,
            name=template.name + templates.spell(arguments, parameters),
            scope=templates.bind(parameters, arguments, template.scope),
            definition=None,
            signature=None,
            template_parameters=None,
            specializations={},
            template=template,
            arguments=arguments,
            compiled={},
        )
        with unit.instantiating(template.span):
            signature(unit, function)
        template.specializations[key] = function
    return template.specializations[key]


def signature(unit: Unit, function: Function) -> Signature:
    if function.signature is None:
        cx = unit.context(Scope(function.scope)).unevaluated()
        parameters = typenames.parameters(cx, function.type)
        written = function.type.inner
        result: cpp.Type | None = None
        if written is None:
            result = cpp.VOID
        elif typenames.find_auto(written) is None:
            if not isinstance(written, tree.BuiltinType):
                _declare_stand_ins(cx, function, parameters)
            result = typenames.resolve(cx, written)
            if isinstance(result, cpp.Array | cpp.Function):
                message = f"a function cannot return {cpp.quote(result)}"
                raise error(
                    codes.INVALID_DECLARATION,
                    function.span,
                    message,
                    "return a pointer or a struct",
                )
        function.signature = Signature(parameters, result, function.type.variadic)
    return function.signature


def same_signature(unit: Unit, first: Function, second: Function) -> bool:
    if len({(this_qualifiers(f), f.type.reference, f.type.variadic) for f in (first, second)}) > 1:
        return False
    if first.template_parameters is None and second.template_parameters is None:
        one, other = signature(unit, first), signature(unit, second)
        return one.types == other.types and (
            first.identifier != "operator" or one.result == other.result
        )
    kinds = [[each.type is None for each in f.template_parameters or ()] for f in (first, second)]
    return kinds[0] == kinds[1] and (
        opaque.parameter_types(unit, first) == opaque.parameter_types(unit, second)
    )


def _declare_stand_ins(cx: Context, function: Function, parameters: list[Parameter]) -> None:
    """A trailing result type may name the parameters and `this`."""

    def stand_in(type_: cpp.Type) -> Object:
        variable = ir.Variable("", cpp.lower(cpp.without_reference(type_)))
        return Object(type_, values.var(variable, function.span), function.span, builder=cx.builder)

    if function.type.inner is not None and function.type.inner.span.start > function.span.start:
        bind_parameters(
            cx.scope, function.type, parameters, [stand_in(each.type) for each in parameters]
        )
        if function.has_this:
            cx.builder.this = stand_in(this_type(function))


def bind_parameters(
    scope: Scope, type_: tree.FunctionOf, parameters: list[Parameter], objects: list[Object]
) -> None:
    for index, written in enumerate(type_.parameters):
        own = tuple(o for o, each in zip(objects, parameters, strict=True) if each.source == index)
        if written.name in scope.names:
            raise error(
                codes.REDEFINITION, written.span, f"two parameters are named '{written.name}'"
            )
        if written.name:
            scope.names[written.name] = Pack(own) if written.pack else own[0]


def this_type(function: Function) -> cpp.Class:
    assert function.owner is not None
    return cpp.Class(function.owner, this_qualifiers(function))


def this_qualifiers(function: Function) -> int:
    return cpp.CONST * function.type.const | cpp.VOLATILE * function.type.volatile


def result_type(
    unit: Unit, function: Function, span: Span, side: ir.Side = ir.Side.HOST
) -> cpp.Type:
    found = signature(unit, function)
    if found.result is None:
        bodies.build(unit, instance(unit, function, side), span)
    if found.result is None:
        if unit.errors:
            raise Rejected()
        message = f"'{function.identifier}' is used before its 'auto' result is known"
        raise error(codes.TYPE_MISMATCH, span, message, "write the result's type out")
    return found.result


def for_side(function: Function, side: ir.Side) -> Function:
    """Each side makes its own lambdas and local classes, so one that returns them has a twin."""
    result = function.signature and function.signature.result
    if (
        not isinstance(result, cpp.Class)
        or side in function.compiled
        or not function.runs_on(side)
        or not typenames.find_auto(function.type.inner)
        or not _is_inside(result.info.span, function)
    ):
        return function
    if side not in function.specializations:
        twin = replace(function, signature=None, specializations={}, compiled={})
        function.specializations[side] = twin
    return function.specializations[side]


def _is_inside(span: Span, function: Function) -> bool:
    definition = (function.template or function).definition
    body = definition.body.span if definition else function.span
    return span.file is body.file and body.start <= span.start < body.end


def type_of(unit: Unit, function: Function) -> cpp.Function:
    found = signature(unit, function)
    return cpp.Function(result_type(unit, function, function.span), found.types, found.variadic)


def describe(unit: Unit, function: Function) -> str:
    try:
        types = [
            cpp.spell(each)
            for each in signature(unit, function).types
            if not function.template_parameters
        ]
    except Rejected:
        types = []
    listed = types or [tree.written(each.type, each.span) for each in function.type.parameters]
    return f"{function.name}({', '.join([*listed, *['...'] * function.type.variadic])})"


def parameter_variable(parameter: Parameter, is_kernel: bool) -> ir.Variable:
    type_ = parameter.type
    lowered = cpp.lower(type_)
    if isinstance(type_, cpp.Class):
        typenames.require_complete(type_, parameter.span)
        if not is_kernel and classes.passed_by_address(type_):
            lowered = ir.PointerType(lowered)
    variable = ir.Variable(parameter.name, lowered, parameter.span, spelling=cpp.spell(type_))
    if isinstance(type_, cpp.Pointer | cpp.Reference):
        variable.points_to_const = bool(type_.target.cv & cpp.CONST)
        if is_kernel and isinstance(pointee := cpp.innermost(type_.target), cpp.Class):
            classes.define(pointee.info)
    return variable


def instance(unit: Unit, function: Function, side: ir.Side) -> ir.Function:
    """The function as compiled for `side`, or for the only side that it runs on."""
    if function.is_kernel:
        side = ir.Side.KERNEL
    elif not function.runs_on(side):
        side = ir.Side.DEVICE if side is ir.Side.HOST else ir.Side.HOST
    if side not in function.compiled:
        kept = reuse.find(unit, function, side)
        function.compiled[side] = compiled = kept or _without_body(unit, function, side)
        unit.instances[compiled] = Instance(function, started=kept is not None)
    return function.compiled[side]


def _without_body(unit: Unit, function: Function, side: ir.Side) -> ir.Function:
    found, span = signature(unit, function), function.span
    parameters = [parameter_variable(each, function.is_kernel) for each in found.parameters]
    if function.has_this:
        this = ir.PointerType(cpp.lower(this_type(function)))
        parameters.insert(0, ir.Variable("this", this, span))
    if found.variadic:
        parameters.append(ir.Variable("variadic", ir.VOID_POINTER, span))
    compiled = ir.Function(function.name, side, tuple(parameters), ir.VOID, span)
    if function.is_kernel:
        _check_kernel(unit, function, compiled)
    fit_result(unit, function, compiled)
    return compiled


def fit_result(unit: Unit, function: Function, compiled: ir.Function) -> bool:
    """Sets the IR's result. True if it is instead built at an address that the caller passes."""
    result = signature(unit, function).result
    if result is None or not classes.passed_by_address(result):
        compiled.result = cpp.lower(result or cpp.VOID)
        return False
    if not compiled.parameters or compiled.parameters[0].name != _RESULT:
        address = ir.Variable(_RESULT, ir.PointerType(cpp.lower(result)), compiled.span)
        compiled.parameters = (address, *compiled.parameters)
    return True


def _check_kernel(unit: Unit, function: Function, compiled: ir.Function) -> None:
    found = signature(unit, function)
    if found.result not in (cpp.VOID, None):
        message = f"the kernel '{function.identifier}' must return 'void'"
        unit.report(
            codes.INVALID_KERNEL.error(
                function.span, message, "write results through a pointer argument"
            )
        )
    if function.has_this or found.variadic:
        message = "a kernel cannot be a member function or take '...'"
        unit.report(
            codes.INVALID_KERNEL.error(function.span, message, "declare it outside the class")
        )
    for attribute in function.attributes:
        if attribute.name == "launch_bounds" and attribute.arguments:
            bound = templates.resolve_argument(unit.context(function.scope), attribute.arguments[0])
            compiled.max_threads = constants.as_integer(bound, attribute.span)


def callee(cx: Context, function: Function, span: Span) -> ir.Function:
    errors = cx.builder.side_errors
    # In `std::cout << x << y`, one error is enough.
    follows_error = any(
        each.span.file is span.file and span.start <= each.span.start < span.end
        for each in errors[-1:]
    )
    if not function.runs_on(cx.builder.side) and not (function.library and follows_error):
        errors.append(_wrong_side(cx, function, span))
    return instance(cx.unit, function, cx.builder.side)


def _wrong_side(cx: Context, function: Function, span: Span) -> Diagnostic:
    name, caller = function.identifier, cx.builder.function
    declared = [] if function.library else [Label(function.span, "declared here")]
    if cx.builder.on_host:
        message = f"host code cannot call the __device__ function '{name}'"
        hint = "call it from a kernel" + ", or mark it `__host__ __device__`" * (
            not function.library
        )
        return codes.DEVICE_FUNCTION_IN_HOST.error(span, message, hint, declared)
    where = "device code"
    if caller is not None and not caller.library:
        kind = "kernel" if caller.is_kernel else "device function"
        where = f"the {kind} '{caller.identifier}'"
    message = f"{where} cannot call the host function '{name}'"
    hint = "mark it `__device__`, or `__host__ __device__` to use it on both sides"
    if function.library:
        hint = "use it in host code, and pass the result to the kernel"
        if function.owner is not None:
            message = f"{where} cannot use '{function.owner.name}', which is for host code only"
    return codes.HOST_FUNCTION_IN_DEVICE.error(span, message, hint, declared)


def designator(cx: Context, function: Function, span: Span) -> Value:
    """A function as a value."""
    type_ = type_of(cx.unit, function)
    address = ir.FunctionAddress(
        ir.VOID_POINTER, span, instance(cx.unit, function, cx.builder.side)
    )
    return values.lvalue(type_, values.deref(address, span))
