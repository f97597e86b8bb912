"""`&&`, `||` and `?:`, whose operands may not be evaluated."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    classes,
    conversions,
    cpp,
    expressions,
    initialization,
    jumps,
    lifetimes,
    operators,
    overloads,
    ranking,
    values,
)
from bgc.frontend.sema.builder import Cleanup
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.values import Argument, Category, Value
from bgc.frontend.syntax import tree
from bgc.ir.flow import falls_through


@dataclass(slots=True)
class Arm:
    """An operand, with the temporaries that exist only if it is evaluated."""

    argument: Argument
    cleanups: list[Cleanup]
    body: list[ir.Stmt] = field(default_factory=list)


def arm(cx: Context, node: tree.Expr) -> Arm:
    depth = len(cx.builder.cleanups)
    argument = expressions.argument(cx, node)
    cleanups = cx.builder.cleanups[depth:]
    del cx.builder.cleanups[depth:]
    return Arm(argument, cleanups)


@contextmanager
def _taking(cx: Context, taken: Arm) -> Iterator[None]:
    """What is emitted inside becomes the arm's body."""
    depth = len(cx.builder.cleanups)
    cx.builder.cleanups += taken.cleanups
    with cx.builder.capture() as taken.body:
        yield
        taken.cleanups = cx.builder.take_temporaries(depth)


def _branch(cx: Context, test: ir.Expr, arms: Sequence[Arm], hoist: bool = False) -> None:
    """An arm's temporaries outlive it, and a flag says whether they are there to destroy."""
    builder, span = cx.builder, test.span
    declarations: list[ir.Stmt] = []
    bodies = [jumps.hoist(a.body, declarations) if hoist or a.cleanups else a.body for a in arms]
    flags = []
    for each, body in zip(arms, bodies, strict=True):
        if each.cleanups:
            flag = builder.declare(ir.BOOL, span, values.const(ir.BOOL, False, span))
            body.append(ir.Store(span, flag, values.const(ir.BOOL, True, span)))
            flags.append((flag, [cleanup.statement for cleanup in reversed(each.cleanups)]))
    builder.emit(*declarations, values.branch(test, *bodies))
    for flag, destructions in flags:
        builder.add_temporary(values.branch(values.load(flag), destructions), flag.variable)


@contextmanager
def only_if(cx: Context, test: ir.Expr, operands: slice) -> Iterator[None]:
    """What is emitted inside runs only if the test holds, as do the cleanups of its `operands`."""
    taken = Arm(Argument(values.nothing(test.span)), cx.builder.cleanups[operands])
    del cx.builder.cleanups[operands]
    with _taking(cx, taken):
        yield
    _branch(cx, test, [taken])


def _scalar(cx: Context, taken: Arm, type_: cpp.Type) -> ir.Expr:
    with _taking(cx, taken):
        value = expressions.evaluated(cx, taken.argument)
        if isinstance(value.type, cpp.Void) and not falls_through(taken.body):
            return values.const(cpp.lower(type_), 0, value.span)
        return conversions.scalar(cx, value, type_, explicit=True)


def logical(cx: Context, op: str, left: Argument, right: Arm, span: Span) -> Value:
    if overloaded := overloads.operator(cx, op, [left, right.argument], span):
        cx.builder.cleanups += right.cleanups
        return overloaded
    first = conversions.condition(cx, expressions.evaluated(cx, left))
    second = _scalar(cx, right, cpp.BOOL)
    if not right.body:
        return Value(cpp.BOOL, span, Category.PRVALUE, known=values.binary(op, first, second, span))
    result = cx.builder.declare(ir.BOOL, span, first)
    undecided = values.load(result) if op == "&&" else values.unary("!", values.load(result), span)
    right.body.append(ir.Store(span, result, second))
    _branch(cx, undecided, [right])
    return values.scalar(cpp.BOOL, values.load(result))


def conditional(cx: Context, node: tree.Conditional) -> Value:
    span = node.span
    tested = expressions.value(cx, node.condition)
    if node.then is None and cpp.is_scalar(type_ := cpp.decayed(tested.type)):
        tested = values.scalar(type_, cx.builder.spill(conversions.read(cx, tested)))
    test = conversions.condition(cx, tested)
    arms = arm(cx, node.then) if node.then else Arm(Argument(tested), []), arm(cx, node.otherwise)
    first, second = (expressions.as_value(cx, each.argument.operand) for each in arms)
    are_objects = first.category is second.category is not Category.PRVALUE
    if first.category is Category.XVALUE and any(each.cleanups for each in arms):
        # A reference to the result must keep a temporary's part alive, so the part is moved out.
        are_objects = False
    if are_objects:
        first, second = classes.as_base(first, second.type), classes.as_base(second, first.type)
    same = cpp.unqualified(first.type) == cpp.unqualified(second.type)
    if same and are_objects and not (first.bits or second.bits):
        return _either_object(cx, test, arms, first, second, span)
    if not same:
        first, second = (conversions.as_builtin(cx, v) if v.bits else v for v in (first, second))
    type_ = _common_type(cx, first, second, [each.argument for each in arms], span)
    if cpp.is_scalar(type_):
        return _either_scalar(cx, test, arms, type_, span)
    result = None if isinstance(type_, cpp.Void) else cx.builder.declare(cpp.lower(type_), span)
    for taken in arms:
        with _taking(cx, taken):
            if result is None or taken.argument.type == cpp.VOID:
                cx.builder.emit(*taken.argument.effects)
            else:
                initialization.initialize(cx, result, type_, [taken.argument], span, explicit=False)
    _branch(cx, test, arms)
    if result is None:
        return values.nothing(span)
    lifetimes.register(cx, type_, result, temporary=True)
    return Value(type_, span, Category.PRVALUE, result)


def _either_object(
    cx: Context, test: ir.Expr, arms: tuple[Arm, Arm], first: Value, second: Value, span: Span
) -> Value:
    """Stays an object, but reading it takes no address."""
    if any(each.argument.effects for each in arms):
        test = cx.builder.spill(test)
        for taken in arms:
            with _taking(cx, taken):
                cx.builder.emit(*taken.argument.effects)
        _branch(cx, test, arms, hoist=True)
    type_ = cpp.qualified(first.type, second.type.cv)
    addresses = (values.address(each.location, span) for each in (first, second))
    place = values.deref(values.select(test, next(addresses), next(addresses), span), span)
    known = None
    if not isinstance(type_, cpp.Class):
        known = values.select(test, conversions.read(cx, first), conversions.read(cx, second), span)
    return Value(type_, span, first.category, place, known)


def _either_scalar(
    cx: Context, test: ir.Expr, arms: tuple[Arm, Arm], type_: cpp.Type, span: Span
) -> Value:
    first, second = (_scalar(cx, each, type_) for each in arms)
    if isinstance(test, ir.Const) and not (taken := arms[not test.value]).cleanups:
        cx.builder.emit(*taken.body)
    elif any(each.body for each in arms):
        result = cx.builder.declare(first.type, span)
        for each, value in zip(arms, (first, second), strict=True):
            each.body.append(ir.Store(span, result, value))
        _branch(cx, test, arms)
        return values.scalar(type_, values.load(result))
    return Value(type_, span, Category.PRVALUE, known=values.select(test, first, second, span))


def _common_type(
    cx: Context, first: Value, second: Value, arms: list[Argument], span: Span
) -> cpp.Type:
    one, other = cpp.decayed(first.type), cpp.decayed(second.type)
    if one == other or (other == cpp.VOID and not falls_through(arms[1].effects)):
        return one
    if one == cpp.VOID and not falls_through(arms[0].effects):
        return other
    if cpp.is_arithmetic(one) and cpp.is_arithmetic(other):
        return cpp.common_arithmetic(one, other)
    if common := operators.common_pointer(first, second):
        return common
    for source, target in ((second, one), (first, other)):
        if cpp.Class in (type(one), type(other)) and ranking.rank(cx, source, target):
            return target
    message = f"the two sides of '?:' do not match: {cpp.quote(one)} and {cpp.quote(other)}"
    raise error(codes.TYPE_MISMATCH, span, message, "cast one to the type of the other")
