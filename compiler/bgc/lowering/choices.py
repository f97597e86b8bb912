"""Turns a choice between the addresses of variables into a choice between their values.

C++ makes such a reference of `c ? a : b` and of `std::max`. It would keep locals in memory, and a
pointer into either of two arrays is looked up at each access.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables
from bgc.analysis.places import root_of
from bgc.ir import walk
from bgc.lowering import build
from bgc.passes import simplify
from bgc.passes.building import reads_memory, variable_read, with_body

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
                references[variable] = _decided(value, None, out)
                return out
            case ir.Declare(span, variable, ir.Load(place=place) as value) if _arms(place):
                return [ir.Declare(span, variable), _copied(build.store(variable, value, span))]
        return [_copied(statement)]

    def in_order(statements: ir.Body) -> ir.Body:
        return tuple(walk.map_bodies(new, in_order) for each in statements for new in change(each))

    return simplify(with_body(kernel, in_order(body)))


def _leaves(pointer: ir.Expr) -> list[ir.Expr]:
    if isinstance(pointer, ir.Select):
        return _leaves(pointer.then) + _leaves(pointer.otherwise)
    return [pointer]


def _origin(pointer: ir.Expr) -> ir.Variable | None:
    """The variable that an element or a member is in, or the pointer that it is counted from."""
    match pointer:
        case ir.Offset(pointer=start) | ir.Convert(operand=start):
            return variable_read(start) or _origin(start)
        case ir.Address(place=place):
            if isinstance(root := root_of(place), ir.Var):
                return root.variable
            return variable_read(root.pointer) or _origin(root.pointer)
    return None


def _is_choice(pointer: ir.Node | None) -> bool:
    """Not within one array, where it is only a choice of index."""
    if not isinstance(pointer, ir.Select) or not isinstance(pointer.type, ir.PointerType):
        return False
    leaves = _leaves(pointer)
    origins = set(map(_origin, leaves))
    if len(leaves) > _MOST_ARMS or None in origins or any(map(reads_memory, leaves)):
        return False
    return len(origins) > 1 or not any(map(_is_indexed, leaves))


def _is_indexed(pointer: ir.Expr) -> bool:
    return any(isinstance(each, ir.Load | ir.Intrinsic) for each in walk.descendants(pointer))


def _decided(choice: ir.Expr, taken: ir.Expr | None, out: list[ir.Stmt]) -> ir.Expr:
    """The same choice, which no later store can change. It is reached if `taken`."""
    if not isinstance(choice, ir.Select):
        fixed: ir.Expr = walk.rewrite(choice, lambda node: _held(node, out))
        return fixed
    condition = build.hold("chosen", build.both(taken, choice.condition), out)
    then = _decided(choice.then, condition, out)
    otherwise = _decided(choice.otherwise, build.both(taken, build.negation(condition)), out)
    return walk.replace(choice, condition=condition, then=then, otherwise=otherwise)


def _held(node: Any, out: list[ir.Stmt]) -> Any:
    variable = variable_read(node)
    return build.hold(variable.name, node, out) if variable else node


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
