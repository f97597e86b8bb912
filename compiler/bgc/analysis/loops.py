"""The variables that step regularly from one iteration of a loop to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import is_register, only_computes, written_variable
from bgc.analysis.jumps import jumps_to
from bgc.analysis.pointers import is_local
from bgc.ir.limits import WARP_SIZE
from bgc.ir.walk import bodies, descendants, statements


def counters(loop: ir.Loop, addressed: set[ir.Variable]) -> dict[ir.Variable, list[ir.Store]]:
    """Each integer whose next value follows from its own alone, with its stores in order.

    Every store to a counter runs once in each iteration that goes round again, and reads no other
    variable that the loop changes by name.
    """
    changes = Counter(map(written_variable, statements((loop,))))
    stores: dict[ir.Variable, list[ir.Store]] = {}
    for each in _always_run(loop):
        match each:
            case ir.Store(place=ir.Var(type=ir.IntType(), variable=variable), volatile=False):
                if mentioned(each.value, changes) == {variable}:
                    stores.setdefault(variable, []).append(each)
    return {
        variable: found
        for variable, found in stores.items()
        if len(found) == changes[variable] and is_register(variable, addressed)
    }


def steering(loop: ir.Loop, addressed: set[ir.Variable]) -> ir.Body:
    """The assignments to integers that its test depends on, in order. A `do` loop's test is last.

    Nothing if one of them is made in only some iterations.
    """
    always = _always_run(loop)
    changes = Counter(map(written_variable, statements((loop,))))
    values: dict[ir.Stmt, ir.Expr] = {}
    last: ir.Body = ()
    for each in always:
        match each:
            case ir.Store(_, ir.Var(variable=name), value, False) | ir.Declare(_, name, value) if (
                value and isinstance(name.type, ir.IntType) and is_register(name, addressed)
            ):
                values[each] = value
            case ir.If(_, _, (ir.Break(label=loop.label),), ()) if each is always[-1]:
                last = (each,) if isinstance(loop.condition, ir.Const) else ()
    tests = [loop.condition, *(each.condition for each in last if isinstance(each, ir.If))]
    needed: set[ir.Variable] = set()
    while more := {each for test in tests for each in mentioned(test, changes)} - needed:
        needed |= more
        tests = [value for each, value in values.items() if written_variable(each) in more]
    course = tuple(each for each in always if each in values and written_variable(each) in needed)
    if not course or len(course) != sum(changes[each] for each in needed):
        return ()
    return course + last


class Strided(NamedTuple):
    """`while (counter < end) { turn; counter += stride; }`"""

    loop: ir.Loop
    counter: ir.Variable
    end: ir.Expr
    stride: ir.Expr
    turn: ir.Body


def scattering(loop: ir.Loop) -> Strided | None:
    """If it may store to memory, and its counter may leap, as that of a grid-stride loop does."""
    match loop.condition, loop.body + loop.step:
        case ir.Binary(_, _, "<", tested, end), (
            *turn,
            ir.Store(_, ir.Var(ir.IntType(bits=32 | 64) as type_, _, counter), value, False),
        ):
            total = _unconverted(value, type_)
        case _:
            return None
    if not (
        isinstance(total, ir.Binary) and total.op == "+" and any(map(_stores, statements(turn)))
    ):
        return None
    if isinstance(total.right, ir.Const) and total.right.value < WARP_SIZE:
        return None
    match _unconverted(tested, type_), _unconverted(total.left, type_):
        case ir.Load(_, _, ir.Var(_, _, one), False), ir.Load(_, _, ir.Var(_, _, other), False) if (
            one is other is counter
        ):
            return Strided(loop, counter, end, total.right, tuple(turn))
    return None


def _stores(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Store):
        return not is_local(statement.place)
    return isinstance(statement, ir.Call) and not only_computes(statement.function)


def _unconverted(value: ir.Expr, least: ir.IntType) -> ir.Expr:
    """Without the conversions between integers that are no narrower than `least`."""
    while isinstance(value, ir.Convert) and all(
        isinstance(each, ir.IntType) and each.bits >= least.bits
        for each in (value.type, value.operand.type)
    ):
        value = value.operand
    return value


def has_loop(body: ir.Body) -> bool:
    return any(isinstance(each, ir.Loop) for each in statements(body))


def outermost_loops(body: ir.Body) -> Iterator[ir.Loop]:
    for statement in body:
        if isinstance(statement, ir.Loop):
            yield statement
        else:
            for inner in bodies(statement):
                yield from outermost_loops(inner)


def _always_run(loop: ir.Loop) -> ir.Body:
    return loop.step if jumps_to(loop.label, ir.Continue, loop.body) else loop.body + loop.step


def mentioned(value: ir.Expr, among: Collection[ir.Variable | None]) -> set[ir.Variable]:
    """Which of some variables an expression names."""
    named = (node.variable for node in descendants(value) if type(node) is ir.Var)
    return {variable for variable in named if variable in among}
