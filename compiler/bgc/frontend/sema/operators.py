"""Unary and binary operators that assign nothing."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    assignment,
    classes,
    conditionals,
    conversions,
    cpp,
    expressions,
    functions,
    lambdas,
    lints,
    mismatches,
    overloads,
    packs,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, Rejected, error, unsupported
from bgc.frontend.sema.values import Argument, Category, FunctionSet, Value
from bgc.frontend.syntax import tree
from bgc.frontend.syntax.expression import ASSIGNMENTS
from bgc.ir.evaluate import COMPARISONS

_INTEGER_ONLY = ("%", "&", "|", "^", "<<", ">>")


def unary(cx: Context, node: tree.Unary) -> Value:
    op, span = node.op, node.span
    held = expressions.argument(cx, node.operand)
    if overloaded := overloads.operator(cx, op, [held], span):
        return overloaded
    if op == "&" and isinstance(held.operand, FunctionSet):
        if held.operand.qualified and all(each.has_this for each in held.operand.functions):
            raise unsupported(span, "pointers to members", "use a lambda that calls it")
        function = expressions.evaluated(cx, held)
        return values.scalar(cpp.Pointer(function.type), conversions.read(cx, function))
    operand = expressions.evaluated(cx, held)
    if op == "&":
        return _address_of(operand, span)
    if op == "!":
        return values.scalar(cpp.BOOL, values.unary("!", conversions.condition(cx, operand), span))
    if (
        op == "+"
        and (plain := lambdas.plain_function(operand.type))
        and not plain.template_parameters
    ):
        operand = functions.designator(cx, plain, span)
    operand = conversions.as_builtin(cx, operand)
    if op == "*":
        return dereference(cx, operand, span)
    if op == "+" and isinstance(operand.type, cpp.Pointer | cpp.Array | cpp.Function):
        return values.scalar(cpp.decayed(operand.type), conversions.read(cx, operand))
    if not (cpp.is_integral if op == "~" else cpp.is_arithmetic)(operand.type):
        message = f"unary '{op}' does not apply to {cpp.quote(operand.type)}"
        raise error(codes.INVALID_OPERANDS, span, message)
    type_ = cpp.promoted(operand.type)
    promoted = conversions.change_type(cx, operand, type_)
    result = values.scalar(type_, promoted if op == "+" else values.unary(op, promoted, span))
    result.span = span
    return result


def _address_of(operand: Value, span: Span) -> Value:
    if not operand.is_lvalue or operand.bits is not None:
        what = "a bit-field" if operand.bits else "a temporary value"
        message = f"cannot take the address of {what}"
        raise error(codes.INVALID_OPERANDS, span, message, "store it in a variable first")
    pointer = values.address(operand.location, span)
    return Value(cpp.Pointer(operand.type), span, Category.PRVALUE, known=pointer)


def dereference(cx: Context, pointer: Value, span: Span) -> Value:
    type_ = cpp.decayed(pointer.type)
    if not isinstance(type_, cpp.Pointer) or isinstance(type_.target, cpp.Void):
        message = f"cannot read through {cpp.quote(pointer.type)}"
        hint = (
            "cast it to a typed pointer"
            if isinstance(type_, cpp.Pointer)
            else "it is not a pointer"
        )
        raise error(codes.INVALID_OPERANDS, span, message, hint)
    place = values.deref(conversions.read(cx, pointer), span)
    return Value(type_.target, span, Category.LVALUE, place)


def advance(type_: cpp.Pointer, pointer: ir.Expr, index: ir.Expr, span: Span) -> ir.Expr:
    if not isinstance(type_.target, cpp.Void):
        typenames.require_complete(type_.target, span)
    if (length := typenames.run_length(type_.target, span)) is not None:
        index = values.binary("*", values.convert(index, ir.U64), length, span)
    return values.offset(pointer, index, span)


def binary(cx: Context, node: tree.Binary) -> values.Operand:
    if node.op == "," and not cx.unit.overloads_comma:
        lints.comma(cx, node)
        expressions.discard(cx, node.left)
        return expressions.operand(cx, node.right)
    left = expressions.argument(cx, node.left)
    if node.op == ",":
        right = expressions.argument(cx, node.right)
        if overloaded := overloads.operator(cx, ",", [left, right], node.span):
            return overloaded
        cx.builder.emit(*left.effects, *right.effects)
        return right.operand
    if node.op in ("&&", "||"):
        return conditionals.logical(cx, node.op, left, conditionals.arm(cx, node.right), node.span)
    return combine(cx, node.op, left, expressions.argument(cx, node.right), node.span)


def combine(cx: Context, op: str, left: Argument, right: Argument, span: Span) -> Value:
    if overloaded := overloads.operator(cx, op, [left, right], span):
        return overloaded
    first = conversions.as_builtin(cx, expressions.evaluated(cx, left))
    effects, second = conversions.arithmetic_operand(cx, right)
    if effects:
        first = settled(cx, first)
        cx.builder.emit(*effects)
    return builtin(cx, op, first, second, span)


def settled(cx: Context, value: Value) -> Value:
    """A scalar as it is now, whatever effects follow."""
    type_ = cpp.decayed(value.type)
    if not cpp.is_scalar(type_):
        return value
    known = cx.builder.spill(conversions.read(cx, value))
    return Value(type_, value.span, Category.PRVALUE, None, known, None, value.null_constant)


def builtin(cx: Context, op: str, left: Value, right: Value, span: Span) -> Value:
    first, second = cpp.decayed(left.type), cpp.decayed(right.type)
    if isinstance(first, cpp.Enum) and first == second and op in COMPARISONS:
        return _arithmetic(cx, op, left, right, first.info.promoted, span)
    if cpp.is_arithmetic(first) and cpp.is_arithmetic(second):
        if op in _INTEGER_ONLY and (cpp.is_floating(first) or cpp.is_floating(second)):
            raise _invalid(op, left, right, span)
        shifts = op in ("<<", ">>")
        type_ = cpp.promoted(first) if shifts else cpp.common_arithmetic(first, second)
        return _arithmetic(cx, op, left, right, type_, span)
    if op in COMPARISONS and (common := common_pointer(left, right)):
        return _arithmetic(cx, op, left, right, common, span)
    if op == "+" and cpp.is_integral(first):
        first, second, left, right = second, first, right, left
    if op in ("+", "-") and isinstance(first, cpp.Pointer) and cpp.is_integral(second):
        index = conversions.integer(cx, right)
        if op == "-":
            # Widened first, so that negating an unsigned index does not wrap.
            wide = index if index.type == ir.I32 else values.convert(index, ir.I64)
            index = values.unary("-", wide, span)
        result = advance(first, conversions.read(cx, left), index, span)
        may_be_iterator = left.may_be_iterator
        return Value(first, span, Category.PRVALUE, known=result, may_be_iterator=may_be_iterator)
    if (
        op == "-"
        and isinstance(first, cpp.Pointer)
        and isinstance(second, cpp.Pointer)
        and cpp.unqualified(first.target) == cpp.unqualified(second.target)
    ):
        return _difference(cx, first, left, right, span)
    raise _invalid(op, left, right, span)


def _arithmetic(
    cx: Context, op: str, left: Value, right: Value, type_: cpp.Type, span: Span
) -> Value:
    first = conversions.change_type(cx, left, type_)
    second = conversions.change_type(cx, right, cpp.UNSIGNED if op in ("<<", ">>") else type_)
    result = values.binary(op, first, second, span)
    return Value(cpp.BOOL if op in COMPARISONS else type_, span, Category.PRVALUE, known=result)


def _difference(cx: Context, type_: cpp.Pointer, left: Value, right: Value, span: Span) -> Value:
    first, second = (values.convert(conversions.read(cx, each), ir.I64) for each in (left, right))
    result = values.binary("-", first, second, span)
    if not isinstance(type_.target, cpp.Void):
        size = values.convert(typenames.size_of(type_.target, span), ir.I64)
        result = values.binary("/", result, size, span)
    return values.scalar(cpp.LONG, result)


def common_pointer(left: Value, right: Value) -> cpp.Type | None:
    """The type to which two pointers, or a pointer and null, both convert."""
    first, second = cpp.decayed(left.type), cpp.decayed(right.type)
    for one, other, value in ((first, second, right), (second, first, left)):
        if isinstance(one, cpp.Pointer | cpp.NullPointer):
            if value.null_constant or other == cpp.NULL_POINTER:
                return one
            if isinstance(one, cpp.Pointer) and isinstance(other, cpp.Pointer):
                same = cpp.lower(one) == cpp.lower(other) and _alike(one.target, other.target)
                if (
                    same
                    or isinstance(one.target, cpp.Void)
                    or classes.base_path(other.target, one.target)
                ):
                    return cpp.Pointer(cpp.qualified(one.target, other.target.cv))
    return None


def _alike(first: cpp.Type, second: cpp.Type) -> bool:
    return isinstance(first, cpp.Pointer) or cpp.unqualified(first) == cpp.unqualified(second)


def _invalid(op: str, left: Value, right: Value, span: Span) -> Rejected:
    message = f"'{op}' does not apply to {cpp.quote(left.type)} and {cpp.quote(right.type)}"
    types = [cpp.decayed(left.type), cpp.decayed(right.type)]
    hint = ""
    names = [t.info.public_name or t.info.name for t in types if isinstance(t, cpp.Class)]
    if op in ("<<", ">>") and names and names[0].endswith("stream") and cpp.is_scalar(types[1]):
        hint = "write with `cout << x`, and read with `cin >> x`"
    elif op == "+" and "std::string" in names and any(map(cpp.is_arithmetic, types)):
        hint = "turn the number into text with `std::to_string`"
    elif advice := next(filter(None, map(mismatches.number_advice, types)), ""):
        hint = advice
    elif names:
        hint = f"use its fields, or define `operator{op}` for it"
    elif any(isinstance(type_, cpp.Pointer) for type_ in types):
        hint = "to use what a pointer points to, index it: `p[i]`"
    elif op == "%":
        hint = "use `fmodf` for floats"
    elif op == "^":
        hint = "`^` is exclusive or: use `powf` or `x * x` for a power"
    return error(codes.INVALID_OPERANDS, span, message, hint)


def fold(cx: Context, node: tree.Fold) -> Value:
    op, span = node.op, node.span
    from_left = node.left is None or not packs.within(cx, node.left)
    terms: list[tuple[Context, tree.Expr]] = []
    for side, is_pack in ((node.left, not from_left), (node.right, from_left)):
        if side is not None:
            terms += [(inner, side) for inner in (packs.each(cx, side) if is_pack else [cx])]
    if not terms:
        if op not in ("&&", "||", ","):
            raise error(
                codes.TEMPLATE_ARGUMENT, span, f"an empty pack cannot be folded with '{op}'"
            )
        return values.nothing(span) if op == "," else values.number(cpp.BOOL, op == "&&", span)
    if from_left or op in ("&&", "||", ","):
        result = expressions.argument(*terms[0])
        for inner, term in terms[1:]:
            result = _fold_step(cx, op, result, inner, term, span)
    else:
        *earlier, result = [expressions.argument(*term) for term in terms]
        for left in reversed(earlier):
            with cx.builder.capture() as effects:
                result = Argument(_apply(cx, op, left, result, span), effects)
    return expressions.evaluated(cx, result)


def _fold_step(
    cx: Context, op: str, left: Argument, inner: Context, term: tree.Expr, span: Span
) -> Argument:
    with cx.builder.capture() as effects:
        if op == ",":
            cx.builder.emit(*left.effects)
            return Argument(expressions.operand(inner, term), effects)
        if op in ("&&", "||"):
            right = conditionals.arm(inner, term)
            return Argument(conditionals.logical(cx, op, left, right, span), effects)
        return Argument(_apply(cx, op, left, expressions.argument(inner, term), span), effects)


def _apply(cx: Context, op: str, left: Argument, right: Argument, span: Span) -> Value:
    apply = assignment.apply if op in ASSIGNMENTS else combine
    return apply(cx, op, left, right, span)
