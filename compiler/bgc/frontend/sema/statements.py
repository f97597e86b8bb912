"""Statements, but for loops and `switch`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    constants,
    conversions,
    cpp,
    declarations,
    exceptions,
    expressions,
    initialization,
    jumps,
    lints,
    literals,
    loops,
    returns,
    switches,
    values,
)
from bgc.frontend.sema.builder import Exit
from bgc.frontend.sema.context import Context, Rejected, error, unsupported
from bgc.frontend.sema.values import Value
from bgc.frontend.syntax import tree

INLINE_PTX = "inline PTX or other assembly"


def run(cx: Context, deferred: tree.Deferred[tree.Stmt]) -> None:
    """Compiles one statement. In users' code, an error in it does not stop the next."""
    if deferred.span.file.library:
        statement(cx, cx.parse(deferred))
        return
    depth = len(cx.builder.cleanups)
    with cx.unit.recovering(deferred.span):
        try:
            statement(cx, cx.parse(deferred))
        except Rejected:
            del cx.builder.cleanups[depth:]
            cx.builder.failed = True
            declarations.poison(cx, deferred.identifiers)
            raise


def statement(cx: Context, node: tree.Stmt) -> None:
    match node:
        case tree.ExprStatement():
            with full_expression(cx):
                expressions.discard(cx, node.expression)
        case tree.Compound():
            compound(cx, node)
        case tree.If():
            _if(cx.nested(), node)
        case tree.For():
            loops.for_loop(cx.nested(), node)
        case tree.DoWhile():
            loops.do_while(cx, node)
        case tree.RangeFor():
            loops.range_for(cx.nested(), node)
        case tree.Return():
            returns.return_statement(cx, node)
        case tree.Jump():
            _jump(cx, node)
        case tree.Switch():
            switches.switch(cx.nested(), node)
        case tree.Case():
            switches.case(cx, node)
        case tree.Label():
            _label(cx, node)
        case tree.Try():
            exceptions.try_statement(cx, node)
        case tree.Asm():
            assembly(cx, node.span)
        case _:
            declarations.declare(cx, node)


def assembly(cx: Context, span: Span) -> None:
    """It is an error only if it can run: headers hold many such helpers that nothing calls."""
    hint = "write it in CUDA C++, or with an intrinsic"
    cx.builder.assembly += unsupported(span, INLINE_PTX, hint).diagnostics
    # Python can still launch a kernel that `main` does not.
    claim = conversions.read(cx, literals.string(cx, f"no {INLINE_PTX} is run".encode(), span))
    cx.builder.emit(ir.Perform(span, None, ir.BUILTINS["assert_fail"], (claim,)))


@contextmanager
def full_expression(cx: Context) -> Iterator[None]:
    depth = len(cx.builder.cleanups)
    yield
    cx.builder.destroy_temporaries(depth)


def outliving(cx: Context, value: ir.Expr, depth: int) -> ir.Expr:
    """Ends a full expression whose value is still needed."""
    if any(cleanup.birth for cleanup in cx.builder.cleanups[depth:]):
        value = cx.builder.spill(value)
        cx.builder.destroy_temporaries(depth)
    return value


def compound(cx: Context, node: tree.Compound) -> None:
    inner = cx.nested()
    with cx.builder.lifetime():
        for each in node.statements:
            run(inner, each)


def body(cx: Context, deferred: tree.Deferred[tree.Stmt]) -> list[ir.Stmt]:
    """A statement that another one controls."""
    with cx.builder.capture() as emitted, cx.builder.lifetime():
        run(cx.nested(), deferred)
    return emitted


def controlling_value(cx: Context, deferred: tree.Deferred[tree.Expr | tree.Declaration]) -> Value:
    """What an `if`, `while` or `switch` tests, which may be a variable that it declares."""
    node = cx.parse(deferred)
    if isinstance(node, tree.Declaration):
        declarations.declare(cx, node)
        name = node.declarators[0].name if node.declarators else None
        if name is None:
            raise error(
                codes.INVALID_DECLARATION, node.span, "a condition must declare one variable"
            )
        node = tree.NameExpr(name.span, name)
    lints.condition(cx, node)
    return expressions.value(cx, node)


def condition(cx: Context, deferred: tree.Deferred[tree.Expr | tree.Declaration]) -> ir.Expr:
    """After an error in it, the statements that it controls are still checked."""
    depth = len(cx.builder.cleanups)
    with cx.unit.recovering(deferred.span):
        return outliving(cx, conversions.condition(cx, controlling_value(cx, deferred)), depth)
    declarations.poison(cx, deferred.identifiers)
    cx.builder.failed = True
    return values.const(ir.BOOL, False, deferred.span)


def _if(cx: Context, node: tree.If) -> None:
    with cx.builder.lifetime():
        if node.init is not None:
            run(cx, node.init)
        if node.constexpr:
            with cx.builder.capture() as effects:
                test = conversions.condition(cx, controlling_value(cx, node.condition))
            taken = constants.require(cx, effects, test, "the condition of 'if constexpr'")
            if chosen := node.then if taken else node.otherwise:
                cx.builder.emit(*body(cx, chosen))
            return
        lints.branch(cx, node)
        test = condition(cx, node.condition)
        then = body(cx, node.then)
        otherwise = body(cx, node.otherwise) if node.otherwise else []
        cx.builder.emit(ir.If(node.span, test, tuple(then), tuple(otherwise)))


def leave(cx: Context, target: Exit, jump: ir.Stmt) -> None:
    cx.builder.unwind(target.depth)
    cx.builder.emit(jump)


def _jump(cx: Context, node: tree.Jump) -> None:
    builder, span = cx.builder, node.span
    if node.keyword == "goto":
        builder.jumps.gotos.append(goto := _point(cx, node.label, span))
        builder.emit(ir.Break(span, goto.label))
        return
    targets = builder.breaks if node.keyword == "break" else builder.continues
    if not targets:
        message = f"'{node.keyword}' is not inside a loop"
        raise error(
            codes.INVALID_JUMP, span, message, "use `return` to end this thread or function"
        )
    kind = ir.Break if node.keyword == "break" else ir.Continue
    leave(cx, targets[-1], kind(span, targets[-1].label))


def _point(cx: Context, name: str, span: Span) -> jumps.Point:
    return jumps.Point(name, span, [each.statement for each in cx.builder.cleanups], ir.Label(name))


def _label(cx: Context, node: tree.Label) -> None:
    labels = cx.builder.jumps.labels
    if node.name in labels:
        raise error(codes.REDEFINITION, node.span, f"redefinition of the label '{node.name}'")
    labels[node.name] = _point(cx, node.name, node.span)
    cx.builder.emit(jumps.marker(labels[node.name].label, node.span))


def statement_expression(cx: Context, node: tree.StatementExpr) -> Value:
    builder, inner, result = cx.builder, cx.nested(), values.nothing(node.span)
    depth = len(builder.cleanups)
    with builder.lifetime():
        for each in node.body.statements:
            is_last = each is node.body.statements[-1]
            if is_last and isinstance(last := inner.parse(each), tree.ExprStatement):
                result = _last_value(inner, last.expression, node.span)
            else:
                run(inner, each)
        if result.known is not None and builder.cleanups[depth:]:
            result.known = builder.spill(result.known)
        own = builder.take_temporaries(depth, {result.place and root_variable(result.place)})
    for cleanup in own:
        builder.add_temporary(cleanup.statement, cleanup.variable)
    return result


def _last_value(cx: Context, node: tree.Expr, span: Span) -> Value:
    held = expressions.argument(cx, node)
    type_ = cpp.decayed(expressions.as_value(cx, held.operand).type)
    if not isinstance(type_, cpp.Void):
        return initialization.temporary(cx, type_, [held], span)
    cx.builder.emit(*held.effects)
    return values.nothing(span)
