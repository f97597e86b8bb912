"""Calls."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    casts,
    classes,
    conversions,
    cpp,
    exceptions,
    expressions,
    extremes,
    functions,
    guides,
    initialization,
    lifetimes,
    lints,
    lookup,
    overloads,
    provided,
    typenames,
    unknown_names,
    values,
    virtuals,
    wrappers,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Function, Overloads, Provided, Special, TypeName
from bgc.frontend.sema.values import Argument, Category, FunctionSet, Operand, Value
from bgc.frontend.syntax import tree

Step = tuple[list[ir.Stmt], ir.Expr]


def call(cx: Context, node: tree.Call) -> Value:
    span, written = node.span, node.callee
    if isinstance(written, tree.MemberAccess) and written.member.parts[-1].identifier[0] == "~":
        lifetimes.destroy(cx, expressions.object_before(cx, written))
        return values.nothing(span)
    callee: Operand
    if isinstance(written, tree.NameExpr):
        name = written.name
        entity = lookup.maybe(cx, name)
        if isinstance(entity, Provided) and provided.is_callable(entity.name):
            return provided.call(cx, entity.name, expressions.arguments(cx, node.arguments), span)
        if isinstance(entity, TypeName) or guides.can_deduce(cx, entity):
            type_ = tree.NamedType(name.span, name)
            return casts.construct(cx, tree.Construct(span, type_, node.arguments, False))
        if entity is None and len(name.parts) == 1:
            entity = Overloads([])
        callee = expressions.named(cx, entity or lookup.resolve(cx, name), name)
    else:
        callee = expressions.operand(cx, written)
    arguments = expressions.arguments(cx, node.arguments)
    if isinstance(callee, FunctionSet):
        return by_name(cx, callee, arguments, span)
    return _call_value(cx, expressions.as_value(cx, callee), arguments, span)


def by_name(cx: Context, callee: FunctionSet, arguments: list[Argument], span: Span) -> Value:
    candidates = callee.functions
    owner = next((each.owner for each in candidates if each.owner), None)
    this = cx.builder.this
    if owner is None and not callee.qualified:
        found = lookup.by_arguments(cx.unit, callee.identifier, [each.type for each in arguments])
        if not candidates and not found and any(isinstance(a.type, cpp.Pointer) for a in arguments):
            # The iterators of bgc's containers are pointers, where others' are classes in `std`.
            found = lookup.library_functions(cx.unit, "std", callee.identifier)
        callee = replace(callee, functions=list(dict.fromkeys(candidates + found)))
        if not callee.functions:
            raise unknown_names.not_found(cx, None, callee.identifier, callee.span)
    elif (
        owner
        and not callee.receiver
        and this
        and classes.base_path(this.type, cpp.Class(owner)) is not None
    ):
        callee = replace(callee, receiver=values.lvalue(this.type, this.place))
    function = overloads.choose(cx, extremes.with_mixed(cx, callee, arguments), arguments, span)
    lints.call(cx, function, arguments, span)
    if function.is_kernel:
        message = f"the kernel '{function.identifier}' must be launched, not called"
        hint = f"write `{function.identifier}<<<blocks, threads>>>(...)`"
        raise error(codes.KERNEL_CALL, span, message, hint)
    if function.has_this:
        if callee.receiver is None:
            message = f"the member function '{function.identifier}' is called without an object"
            raise error(
                codes.INVALID_OPERANDS, span, message, "call it on one, or make it `static`"
            )
        arguments = [Argument(callee.receiver), *arguments]
    result = invoke(cx, function, arguments, span, starts_from_last(cx), not callee.qualified)
    if isinstance(function.type.inner, tree.PointerTo):
        result.may_be_iterator = False
    if function.never_returns and not span.file.library:  # So no `return` need follow.
        cx.builder.emit(ir.Perform(span, None, ir.BUILTINS["trap"], ()))
    return result


def starts_from_last(cx: Context) -> bool:
    """C++ leaves the order of arguments open. g++ compiles host code, and starts from the last."""
    return cx.builder.on_host


def _call_value(cx: Context, callee: Value, arguments: list[Argument], span: Span) -> Value:
    if isinstance(callee.type, cpp.Class):
        typenames.require_complete(callee.type, span)
        found = lookup.in_scope(cx.unit, callee.type.info.scope, "operator()")
        if isinstance(found, Overloads):
            members = FunctionSet(span, "operator()", found.functions, receiver=callee)
            return by_name(cx, members, arguments, span)
    type_ = function_type(callee, arguments, span)
    steps: list[Step] = [([], conversions.read(cx, callee))]
    steps += [pass_argument(cx, *pair) for pair in zip(arguments, type_.parameters, strict=False)]
    if type_.variadic:
        steps.append(_pack_variadic(cx, arguments[len(type_.parameters) :], span))
    pointer, *operands = in_order(cx, steps, 1, starts_from_last(cx))
    return emit_call(cx, pointer, operands, type_.result, span)


def pointed_function(callee: Value) -> cpp.Function | None:
    pointer = cpp.decayed(callee.type)
    target = pointer.target if isinstance(pointer, cpp.Pointer) else None
    return target if isinstance(target, cpp.Function) else None


def function_type(callee: Value, arguments: list[Argument], span: Span) -> cpp.Function:
    """The type of what a pointer calls, checked against the number of arguments."""
    if (type_ := pointed_function(callee)) is None:
        message = f"{cpp.quote(callee.type)} is not a function, so it cannot be called"
        hint = "an index needs `[]`, and a product needs `*`"
        raise error(codes.INVALID_OPERANDS, callee.span, message, hint)
    count = len(type_.parameters)
    if len(arguments) < count or (len(arguments) > count and not type_.variadic):
        message = f"this function takes {count} arguments, not {len(arguments)}"
        raise error(codes.NO_MATCHING_FUNCTION, span, message)
    return type_


def with_defaults(cx: Context, function: Function, given: list[Argument]) -> list[Argument]:
    missing = functions.signature(cx.unit, function).parameters[len(given) :]
    inner = cx.within(function.scope)
    defaults = [each.default for each in missing if each.default is not None]
    return given + [expressions.argument(inner, inner.parse(default)) for default in defaults]


def invoke(
    cx: Context,
    function: Function,
    arguments: list[Argument],
    span: Span,
    right_to_left: bool = False,
    virtual: bool = True,
    infix: bool = False,
) -> Value:
    """Calls a chosen function. A member function's object is the first argument."""
    if function.deleted:
        message = f"call to the deleted function '{functions.describe(cx.unit, function)}'"
        raise error(codes.NO_MATCHING_FUNCTION, span, message)
    lookup.check_access(cx, function, span)
    function = functions.for_side(function, cx.builder.side)
    steps: list[Step] = []
    if function.has_this:
        assert function.owner is not None
        receiver, *arguments = arguments
        if function.special and function.special not in function.owner.nontrivial:
            return _trivial(cx, function, receiver, arguments, span)
        with cx.builder.capture() as effects:
            this = classes.as_base(expressions.evaluated(cx, receiver), cpp.Class(function.owner))
            steps.append((effects, values.address(this.location, span)))
    signature = functions.signature(cx.unit, function)
    arguments = with_defaults(cx, function, arguments)
    types = signature.types
    steps += [pass_argument(cx, *pair) for pair in zip(arguments, types, strict=False)]
    if signature.variadic:
        steps.append(_pack_variadic(cx, arguments[len(types) :], span))
    operands = in_order(cx, steps, function.has_this and not infix, right_to_left)
    result = functions.result_type(cx.unit, function, span, cx.builder.side)
    if len(types) == 2 and (number := extremes.compared_number(function, result)):
        return extremes.choose(cx, function.identifier, arguments, operands, number, span)
    if virtual and (slot := virtuals.slot(function)) is not None:
        operands[0] = cx.builder.spill(operands[0])
        return emit_call(cx, virtuals.entry(operands[0], slot, span), operands, result, span)
    return emit_call(cx, functions.callee(cx, function, span), operands, result, span)


def in_order(cx: Context, steps: list[Step], leading: int, right_to_left: bool) -> list[ir.Expr]:
    if not right_to_left:
        return cx.builder.sequence(steps)
    results = cx.builder.sequence(steps[:leading] + steps[leading:][::-1])
    return results[:leading] + results[leading:][::-1]


def _trivial(
    cx: Context, function: Function, receiver: Argument, arguments: list[Argument], span: Span
) -> Value:
    """A special member that copies bytes, or does nothing."""
    assert function.owner is not None
    type_ = cpp.Class(function.owner)
    if function.special in (Special.DEFAULT, Special.DESTROY):
        expressions.evaluated(cx, receiver)
        return values.nothing(span)
    origin = conversions.bind(cx, arguments[0], cpp.Reference(cpp.qualified(type_, cpp.CONST)))
    if receiver.effects:
        origin = cx.builder.pin(origin)
    target = classes.as_base(expressions.evaluated(cx, receiver), type_)
    if function.owner.data_size:
        cx.builder.emit(ir.Store(span, target.location, values.load(origin)))
    return target


def pass_argument(cx: Context, argument: Argument, type_: cpp.Type) -> Step:
    span = argument.span
    with cx.builder.capture() as effects:
        if isinstance(type_, cpp.Reference):
            return effects, values.address(conversions.bind(cx, argument, type_), span)
        if not isinstance(type_, cpp.Class):
            cx.builder.emit(*argument.effects)
            return effects, conversions.scalar(cx, argument.operand, type_)
        typenames.require_complete(type_, span)
        if classes.passed_by_address(type_):
            copy = initialization.temporary(cx, type_, [argument], span)
            return effects, values.address(copy.location, span)
        if argument.type is not None and cpp.unqualified(argument.type) == type_:
            return effects, values.load(expressions.evaluated(cx, argument).location)
        return effects, values.load(initialization.temporary(cx, type_, [argument], span).location)


def _pack_variadic(cx: Context, arguments: list[Argument], span: Span) -> Step:
    if not arguments:
        return [], values.const(ir.VOID_POINTER, 0, span)
    fields, stores = [], []
    struct = cx.unit.new_struct("...")
    with cx.builder.capture() as effects:
        slots = cx.builder.declare(struct, span)
    for index, argument in enumerate(arguments):
        with cx.builder.capture() as store:
            value = conversions.variadic(cx, expressions.evaluated(cx, argument))
            fields.append(ir.StructField(f"argument{index}", value.type, 8 * index))
            cx.builder.emit(ir.Store(span, values.member(slots, fields[-1], span), value))
        stores.append(store)
    struct.fields, struct.size, struct.align = tuple(fields), 8 * len(fields), 8
    for store in stores[::-1] if starts_from_last(cx) else stores:
        effects += store
    return effects, values.convert(values.address(slots, span), ir.VOID_POINTER)


def emit_call(
    cx: Context,
    callee: ir.Function | ir.Expr,
    operands: list[ir.Expr],
    result: cpp.Type,
    span: Span,
) -> Value:
    builder = cx.builder
    if isinstance(result, cpp.Class):
        typenames.require_complete(result, span)
    if classes.passed_by_address(result):
        place = builder.declare(cpp.lower(result), span)
        emit_call(cx, callee, [values.address(place, span), *operands], cpp.VOID, span)
        lifetimes.register(cx, result, place, temporary=True)
        return Value(result, span, Category.PRVALUE, place)
    returned: ir.Expr | None
    if isinstance(callee, ir.Function) and wrappers.is_wrapper(cx, callee, span):
        returned = wrappers.substitute(cx, callee, operands, span)
    else:
        variable = builder.result(cpp.lower(result), span)
        if isinstance(callee, ir.Function):
            builder.emit(ir.Call(span, variable, callee, tuple(operands)))
        else:
            builder.emit(ir.CallIndirect(span, variable, callee, tuple(operands)))
        exceptions.propagate(cx, span)
        if variable is not None and isinstance(result, cpp.Class):
            return Value(result, span, Category.PRVALUE, values.var(variable, span))
        returned = values.read(variable, span) if variable else None
    if returned is None:
        return values.nothing(span)
    if isinstance(result, cpp.Reference):
        return values.referent(result, returned, span)
    if isinstance(result, cpp.Class):
        return Value(result, span, Category.PRVALUE, builder.declare(returned.type, span, returned))
    value = Value(cpp.unqualified(result), span, Category.PRVALUE, known=returned)
    value.may_be_iterator = isinstance(result, cpp.Pointer)
    return value


def convert_through(cx: Context, function: Function, source: Value) -> Value:
    """Applies a conversion function. A lambda without captures converts to a plain function."""
    if not function.has_this:
        return functions.designator(cx, function, source.span)
    return invoke(cx, function, [Argument(source)], source.span)


def library_call(cx: Context, name: str, given: list[Value], span: Span) -> Value:
    callee = FunctionSet(span, name, lookup.library_functions(cx.unit, name), qualified=True)
    return by_name(cx, callee, [Argument(each) for each in given], span)
