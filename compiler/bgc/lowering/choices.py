"""Turns a choice between the addresses of locals into a choice between their values.

C++ makes such a reference of `c ? a : b` and of `std::max`, and it would keep both in memory.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables
from bgc.ir import walk
from bgc.lowering import build
from bgc.passes import simplify
from bgc.passes.building import variable_read, with_body

_MOST_ARMS = 8


def choose_values(kernel: ir.Function) -> ir.Function:
    body = kernel.body or ()
    if not any(map(_is_choice, walk.descendants(*body))):
        return kernel
    changing = assigned_variables(body) | addressed_variables(body)
    references: dict[ir.Variable | None, ir.Expr] = {}

    def read(node: Any) -> Any:
        return _loaded(references.get(variable_read(node), node))

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        statement = walk.map_operands(statement, lambda operand: walk.rewrite(operand, read))
        match statement:
            case ir.Declare(_, variable, value) if _is_choice(value) and variable not in changing:
                assert isinstance(value, ir.Select)
                out: list[ir.Stmt] = []
                references[variable] = _decided(value, out)
                return out
            case ir.Declare(span, variable, ir.Load(place=place) as value) if _arms(place):
                return [ir.Declare(span, variable), _copied(build.store(variable, value, span))]
        return [_copied(statement)]

    def in_order(statements: ir.Body) -> ir.Body:
        return tuple(walk.map_bodies(new, in_order) for each in statements for new in change(each))

    return simplify(with_body(kernel, in_order(body)))


def _count_arms(pointer: ir.Node | None) -> int:
    """How many fixed places among locals it chooses from, or 0 if it may be anything else."""
    match pointer:
        case ir.Select(then=then, otherwise=otherwise):
            first, second = _count_arms(then), _count_arms(otherwise)
            return first and second and first + second
        case ir.Address(place=place):
            while isinstance(place, ir.Member):
                place = place.base
            return int(isinstance(place, ir.Var) and place.variable.space is ir.Space.LOCAL)
    return 0


def _is_choice(pointer: ir.Node | None) -> bool:
    return 1 < _count_arms(pointer) <= _MOST_ARMS


def _decided(choice: ir.Expr, out: list[ir.Stmt]) -> ir.Expr:
    """The same choice, which no later store can change."""
    if not isinstance(choice, ir.Select):
        return choice
    condition = build.hold("chosen", choice.condition, out)
    arms: tuple[list[ir.Stmt], list[ir.Stmt]] = [], []
    then, otherwise = _decided(choice.then, arms[0]), _decided(choice.otherwise, arms[1])
    for taken, held in zip((condition, build.negation(condition)), arms, strict=True):
        for each in held:
            assert isinstance(each, ir.Declare) and each.value
            out.append(walk.replace(each, value=build.both(taken, each.value)))
    return walk.replace(choice, condition=condition, then=then, otherwise=otherwise)


def _arms(place: ir.Place) -> tuple[ir.Expr, ir.Place, ir.Place] | None:
    """The condition and the two places, of a place that is reached through a choice."""
    match place:
        case ir.Member(base=base) if found := _arms(base):
            condition, then, otherwise = found
            return condition, walk.replace(place, base=then), walk.replace(place, base=otherwise)
        case ir.Deref(pointer=ir.Select() as choice) if _is_choice(choice):
            first, second = (
                walk.replace(place, pointer=p) for p in (choice.then, choice.otherwise)
            )
            return choice.condition, first, second
    return None


def _loaded(node: Any) -> Any:
    if not isinstance(node, ir.Load) or ir.is_aggregate(node.type):
        return node
    if (found := _arms(node.place)) is None:
        return node
    condition, *places = found
    return build.select(condition, *(_loaded(walk.replace(node, place=each)) for each in places))


def _copied(statement: ir.Stmt) -> ir.Stmt:
    """A struct cannot be chosen in an expression."""
    match statement:
        case ir.Store(span, _, ir.Load(place=place) as load) if found := _arms(place):
            condition, *places = found
            then, otherwise = (
                (_copied(walk.replace(statement, value=walk.replace(load, place=each))),)
                for each in places
            )
            return ir.If(span, condition, then, otherwise)
    return statement
