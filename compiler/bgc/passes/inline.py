"""Replaces calls by the bodies of their callees."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice

from bgc import ir
from bgc.analysis.effects import call_graph, is_library_math, recursive_functions
from bgc.diagnostics import CompileError
from bgc.diagnostics.codes.passes import KERNEL_TOO_LARGE
from bgc.ir.verify import verified
from bgc.ir.walk import descendants, map_bodies, statements
from bgc.passes.branches import block
from bgc.passes.building import assign, size, with_body
from bgc.passes.copying import Copier

SMALL_FUNCTION = 64
MAX_INLINED_SIZE = 500_000
_MOST_CONSTANT_CALLS = 128
_MOST_GROWTH_FOR_OBJECTS = 1000

Wanted = Callable[[ir.Function], bool]


@verified
def inline_calls(function: ir.Function, wanted: Wanted) -> ir.Function:
    """Inlines the wanted callees and theirs, unless they are recursive."""
    recursive = recursive_functions(function)
    sizes: dict[ir.Function, int] = {}
    for each, targets in call_graph(function).items():
        if each is function or (each not in recursive and each.body is not None and wanted(each)):
            sizes[each] = size(each.body or ()) + sum(sizes.get(target, 0) for target in targets)
    if sizes.pop(function) > MAX_INLINED_SIZE:
        raise CompileError(
            KERNEL_TOO_LARGE.error(
                function.span,
                f"with its calls inlined, `{function.name}` has more than "
                f"{MAX_INLINED_SIZE:,} operations",
                hint="call the larger functions from fewer places, or use the reference backend",
            )
        )
    return with_body(function, _expand(function.body or (), sizes.__contains__))


@verified
def inline_small_functions(function: ir.Function) -> ir.Function:
    if function.body is None:
        return function
    return with_body(function, _expand(function.body, is_small))


@verified
def inline_small_functions_in_loops(function: ir.Function) -> ir.Function:
    def visit(body: ir.Body) -> ir.Body:
        return tuple(
            map_bodies(each, expand if isinstance(each, ir.Loop) else visit) for each in body
        )

    expand = partial(_expand, wanted=is_small)
    return with_body(function, visit(function.body or ()))


@verified
def inline_arithmetic_on_objects(function: ir.Function, least_depth: int) -> ir.Function:
    """Inside so many loops, calls such as a vector's operators, whose objects can then be split."""
    room = _MOST_GROWTH_FOR_OBJECTS

    def visit(body: ir.Body, depth: int) -> ir.Body:
        nonlocal room
        # Inner loops come first, since they repay the room best.
        body = tuple(
            map_bodies(each, partial(visit, depth=depth + isinstance(each, ir.Loop)))
            for each in body
        )
        result: list[ir.Stmt] = []
        for each in body:
            is_wanted = depth >= least_depth and _passes_objects(each)
            if is_wanted and (growth := _straight_size((each,), room)) <= room:
                room -= growth
                result += _expand((each,), lambda callee: not _is_long_math(callee))
            else:
                result.append(each)
        return tuple(result)

    return with_body(function, visit(function.body or (), 0))


def _passes_objects(call: ir.Stmt) -> bool:
    if not isinstance(call, ir.Call):
        return False
    return isinstance(call.function.result, ir.StructType) or any(
        isinstance(each, ir.Address) or isinstance(each.type, ir.StructType)
        for each in call.arguments
    )


def _straight_size(body: ir.Body, most: int) -> int:
    """With its calls inlined. More than `most` if it has a loop, or calls what has no body."""
    total, pending = 0, [body]
    while pending:
        for node in descendants(*pending.pop()):
            total += 1
            if total > most or isinstance(node, ir.Loop | ir.CallIndirect | ir.Launch):
                return most + 1
            if isinstance(node, ir.Call) and not _is_long_math(node.function):
                if node.function.body is None:
                    return most + 1
                pending.append(node.function.body)
    return total


def _is_long_math(function: ir.Function) -> bool:
    return is_library_math(function) and not is_small(function)


@verified
def inline_constant_calls(function: ir.Function) -> ir.Function:
    """Those to the library with only constants, as `cosf` of an angle in an unrolled loop."""
    calls = (each for each in statements(function.body or ()) if _is_constant_call(each))
    chosen = set(islice(calls, _MOST_CONSTANT_CALLS))

    def visit(body: ir.Body) -> ir.Body:
        parts = (
            _expand((each,), lambda _: True) if each in chosen else (map_bodies(each, visit),)
            for each in body
        )
        return tuple(each for part in parts for each in part)

    return with_body(function, visit(function.body or ())) if chosen else function


def _is_constant_call(statement: ir.Stmt) -> bool:
    if not isinstance(statement, ir.Call) or not statement.function.span.file.library:
        return False
    return all(isinstance(each, ir.Const) for each in statement.arguments)


def is_small(function: ir.Function) -> bool:
    """Whether a function and all that it calls are small together. Recursion never is."""
    remaining, pending = SMALL_FUNCTION, [function]
    while pending and remaining >= 0:
        if (body := pending.pop().body) is None:
            return False
        nodes = list(islice(descendants(*body), remaining + 1))
        remaining -= len(nodes)
        pending += (node.function for node in nodes if isinstance(node, ir.Call))
    return remaining >= 0


def _expand(body: ir.Body, wanted: Wanted) -> ir.Body:
    result: list[ir.Stmt] = []
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        if isinstance(statement, ir.Call) and wanted(statement.function):
            pending += reversed(_inlined(statement))
        else:
            result.append(map_bodies(statement, lambda inner: _expand(inner, wanted)))
    return tuple(result)


def _inlined(call: ir.Call) -> ir.Body:
    callee, span, result = call.function, call.span, call.result
    copier = Copier(call=span)
    arguments = tuple(
        ir.Declare(span, copier.declare(parameter), argument)
        for parameter, argument in zip(callee.parameters, call.arguments, strict=True)
    )
    body = copier.body(callee.body or ())
    returns = [each for each in statements(body) if isinstance(each, ir.Return)]
    if result is None and callee.result != ir.VOID:
        result = ir.Variable("", callee.result, span)
    if result is not None and returns and returns == [body[-1]]:
        return (*arguments, *body[:-1], ir.Declare(returns[0].span, result, returns[0].value))
    label = ir.Label(ir.identifier(callee.name))
    declaration = () if result is None else (ir.Declare(span, result),)
    return arguments + declaration + block(span, label, _returns_to_breaks(body, result, label))


def _returns_to_breaks(body: ir.Body, result: ir.Variable | None, label: ir.Label) -> ir.Body:
    changed: list[ir.Stmt] = []
    for statement in body:
        if isinstance(statement, ir.Return):
            if result is not None and statement.value is not None:
                changed.append(assign(result, statement.value, statement.span))
            changed.append(ir.Break(statement.span, label))
        else:
            changed.append(map_bodies(statement, lambda b: _returns_to_breaks(b, result, label)))
    return tuple(changed)
