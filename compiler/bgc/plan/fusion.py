"""Joins neighbouring launches in which each thread provably touches only its own element."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables
from bgc.analysis.pointers import finds_pointer, holds_pointer
from bgc.ir import walk
from bgc.ir.pointers import split_pointer
from bgc.passes.building import read
from bgc.plan.call import Call

_MAX_LAUNCHES = 8
_MAX_ALLOCATIONS = 7  # With the status buffer, what every device can bind.
_MAX_THREADS = 2**31  # Above it, an index in an int would wrap.


def can_fuse(calls: Sequence[Call]) -> bool:
    """Whether running the kernels in turn inside each thread gives what launching them does."""
    geometry = calls[0].geometry
    if len(calls) > _MAX_LAUNCHES or geometry.threads > _MAX_THREADS:
        return False
    if geometry.grid[1:] + geometry.block[1:] != (1, 1, 1, 1):
        return False
    if any(call.geometry != geometry or not is_elementwise(call.kernel) for call in calls):
        return False
    arrays = set()
    for call in calls:
        types = (p.type for p in call.kernel.parameters if isinstance(p.type, ir.PointerType))
        arrays |= {
            (pointer, t.pointee.size) for pointer, t in zip(call.pointers, types, strict=True)
        }
    # Element `i` of an allocation must be the same bytes wherever it is named.
    return (
        len({split_pointer(pointer)[0] for pointer, _ in arrays}) == len(arrays) <= _MAX_ALLOCATIONS
    )


def fuse(calls: Sequence[Call]) -> Call:
    kernel = _fused_kernel(tuple(call.kernel for call in calls))
    arguments = tuple(argument for call in calls for argument in call.arguments)
    sizes = {number: size for call in calls for number, size in call.sizes.items()}
    return replace(calls[0], kernel=kernel, arguments=arguments, sizes=sizes)


@lru_cache(maxsize=64)
def _fused_kernel(kernels: tuple[ir.Function, ...]) -> ir.Function:
    parameters: list[ir.Variable] = []
    body = []
    for kernel in kernels:
        own, span = [replace(parameter) for parameter in kernel.parameters], kernel.span
        arguments = tuple(read(each, span) for each in own)
        body.append(ir.Call(span, None, replace(kernel, side=ir.Side.DEVICE), arguments))
        parameters += own
    name = "_".join(kernel.name for kernel in kernels)
    return ir.Function(
        name, ir.Side.KERNEL, tuple(parameters), ir.VOID, kernels[0].span, tuple(body)
    )


@lru_cache(maxsize=64)
def is_elementwise(kernel: ir.Function) -> bool:
    """Whether it reaches memory only as `p[i]`: `p` a parameter, `i` the thread's index.

    `i` may move on by the size of the grid, since no other thread comes to those elements.
    """
    if not all(map(_is_self_contained, walk.reachable_functions(kernel))):
        return False
    body = kernel.body or ()
    changed = assigned_variables(body) | addressed_variables(body)
    values = {
        statement.variable: statement.value
        for statement in walk.statements(body)
        if isinstance(statement, ir.Declare)
        and statement.value
        and statement.variable not in changed
    }
    values |= _striding_indices(body, values)
    pointers = {p for p in kernel.parameters if holds_pointer(p.type)}
    uses = 0
    for node in walk.descendants(*body):
        if isinstance(node, ir.Var) and node.variable in pointers:
            uses += 1
        elif isinstance(node, ir.Load | ir.Store) and _is_own_element(node.place, pointers, values):
            uses -= 1
    return uses == 0


def _striding_indices(
    body: ir.Body, values: dict[ir.Variable, ir.Expr]
) -> dict[ir.Variable, ir.Expr]:
    """The first value of each variable that starts as the thread's index and only strides."""
    statements, addressed = list(walk.statements(body)), addressed_variables(body)
    starts: dict[ir.Variable, ir.Expr] = {}
    for statement in statements:
        if (
            isinstance(statement, ir.Declare)
            and statement.value
            and statement.variable not in addressed
            and _form(statement.value, values) == _THREAD_INDEX
        ):
            starts[statement.variable] = statement.value
    for statement in statements:
        if isinstance(statement, ir.Store) and isinstance(statement.place, ir.Var):
            index = statement.place.variable
            if _form(statement.value, values) != ("+", frozenset({index, _GRID_SIZE})):
                starts.pop(index, None)
        elif isinstance(statement, ir.Call) and statement.result:
            starts.pop(statement.result, None)
    return starts


def _is_self_contained(function: ir.Function) -> bool:
    """It synchronises with nothing, and has no way to memory but its arguments."""
    for node in walk.descendants(*(function.body or ())):
        match node:
            case ir.Perform() | ir.Launch():
                return False
            case ir.Var() if node.variable.space not in (ir.Space.LOCAL, ir.Space.LITERAL):
                return False
            case _ if finds_pointer(node):
                return False
    return True


def _is_own_element(
    place: ir.Place, pointers: set[ir.Variable], values: dict[ir.Variable, ir.Expr]
) -> bool:
    while isinstance(place, ir.Member):
        place = place.base
    match place:
        case ir.Deref(pointer=ir.Offset(pointer=ir.Load(place=ir.Var(variable=p)), index=index)):
            own = _form(index, values) == _THREAD_INDEX
            return own and p in pointers and not holds_pointer(place.type)
    return False


_GRID_SIZE = ("*", frozenset({"grid_dim_x", "block_dim_x"}))
_THREAD_INDEX = ("+", frozenset({("*", frozenset({"block_idx_x", "block_dim_x"})), "thread_idx_x"}))


def _form(expr: ir.Expr, values: dict[ir.Variable, ir.Expr]) -> object:
    """The expression without its names, widenings and order of operands."""
    match expr:
        case ir.Convert(type=ir.IntType(bits=32 | 64), operand=operand):
            return _form(operand, values)
        case ir.Load(place=ir.Var(variable=variable)) if variable in values:
            return _form(values[variable], values)
        case ir.Load(place=ir.Var(variable=variable)):
            return variable
        case ir.Binary(op="+" | "*"):
            return expr.op, frozenset({_form(expr.left, values), _form(expr.right, values)})
        case ir.Intrinsic(arguments=()):
            return expr.builtin.name
    return None
