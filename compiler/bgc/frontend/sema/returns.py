"""`return`, and the deduction of `auto` results."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    conversions,
    cpp,
    deduction,
    expressions,
    functions,
    initialization,
    lints,
    lookup,
    ranking,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import Function, Object
from bgc.frontend.sema.values import Argument, Value
from bgc.frontend.syntax import tree


def return_statement(cx: Context, node: tree.Return) -> None:
    builder, function, span = cx.builder, cx.builder.function, node.span
    if function is None:
        raise error(codes.INVALID_JUMP, span, "'return' is not inside a function")
    depth = len(builder.cleanups)
    given = expressions.argument(cx, node.value) if node.value else None
    type_ = _result_type(cx, function, node, given)
    result = None
    if isinstance(type_, cpp.Void):
        if given is not None and given.type != cpp.VOID:
            hint = (
                "a kernel gives its results through pointers"
                if function.is_kernel
                else "change its type"
            )
            message = f"'{function.identifier}' is 'void', so it cannot return a value"
            raise error(codes.INVALID_JUMP, given.span, message, hint)
        builder.emit(*given.effects if given else ())
    elif given is None:
        message = f"'{function.identifier}' must return a value of type {cpp.quote(type_)}"
        raise error(codes.INVALID_JUMP, span, message, "write the value after `return`")
    else:
        result = _result(cx, type_, given, _returned_local(cx, node.value), span)
    lints.returned(cx, result, span)
    if result is not None and builder.cleanups:
        result = builder.spill(result)
    builder.destroy_temporaries(depth)
    builder.unwind(0, returning=True)
    builder.emit(ir.Return(span, result))


def _result_type(
    cx: Context, function: Function, node: tree.Return, given: Argument | None
) -> cpp.Type:
    signature = functions.signature(cx.unit, function)
    written = function.type.inner
    auto = typenames.find_auto(written)
    if auto is None or written is None:
        assert signature.result is not None
        return signature.result
    deduced: cpp.Type = cpp.VOID
    if isinstance(auto, tree.Decltype) and node.value is not None:
        deduced = typenames.declared_type(cx, node.value)
    elif given is not None and given.type != cpp.VOID:
        deduced = deduction.for_auto(cx, written, given)
    if signature.result is None:
        signature.result = deduced
    elif cpp.spell(signature.result) != cpp.spell(deduced):
        earlier = cpp.quote(signature.result)
        message = f"this returns {cpp.quote(deduced)}, but an earlier 'return' gave {earlier}"
        raise error(codes.TYPE_MISMATCH, node.span, message, "write the result's type out")
    settle(cx, function)
    return signature.result


def settle(cx: Context, function: Function) -> None:
    """Gives the compiled function its result, once that is known."""
    compiled = cx.builder.compiled
    assert compiled is not None
    if functions.fit_result(cx.unit, function, compiled) and cx.builder.result_place is None:
        cx.builder.settled.add(compiled.parameters[0])
        cx.builder.result_place = values.deref(
            values.read(compiled.parameters[0], compiled.span), compiled.span
        )


def _returned_local(cx: Context, node: tree.Expr | None) -> Object | None:
    while isinstance(node, tree.Parenthesized):
        node = node.inner
    entity = lookup.maybe(cx, node.name) if isinstance(node, tree.NameExpr) else None
    if (
        isinstance(entity, Object)
        and entity.builder is cx.builder
        and isinstance(entity.type, cpp.Class)
    ):
        captures = cx.builder.function and cx.builder.function.captures
        is_own = isinstance(entity.place, ir.Var) or entity.place is cx.builder.result_place
        return entity if is_own or not captures else None
    return None


def _result(
    cx: Context, type_: cpp.Type, given: Argument, local: Object | None, span: Span
) -> ir.Expr | None:
    builder = cx.builder
    if isinstance(type_, cpp.Reference):
        return values.address(conversions.bind(cx, given, type_), span)
    if not isinstance(type_, cpp.Class):
        return initialization.scalar(cx, type_, [given], span, explicit=False)
    if not classes.passed_by_address(type_):
        if given.type is not None and cpp.unqualified(given.type) == cpp.unqualified(type_):
            return values.load(expressions.evaluated(cx, given).location)
        return values.load(initialization.temporary(cx, type_, [given], span).location)
    assert builder.result_place is not None
    if local is not None and local.place is builder.result_place:
        return None
    is_candidate = (
        local and isinstance(local.place, ir.Var) and cpp.unqualified(local.type) == type_
    )
    builder.returned.append(local.span if local and is_candidate else None)
    if local is not None and isinstance(given.operand, Value):
        moved = values.moved(given.operand)
        given = Argument(moved) if ranking.rank(cx, moved, type_) else given
    initialization.initialize(cx, builder.result_place, type_, [given], span, explicit=False)
    return None
