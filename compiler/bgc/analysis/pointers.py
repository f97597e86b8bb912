"""Which variables each pointer may point into.

`PointerTargets` ignores the order of statements and tells no part of a variable from another. It
expects copies of structs and arrays to have been split into scalars.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from bgc import ir
from bgc.analysis.places import PRIVATE_SPACES, root_of, root_variable
from bgc.ir import walk


class Elsewhere(Enum):
    NULL = "null"  # Or anything else that has no bytes, such as a function.
    ANYWHERE = "anywhere"  # Any allocation, or any variable whose address has escaped.


Targets = frozenset[ir.Variable | Elsewhere]
_NOTHING: Targets = frozenset()
_NULL: Targets = frozenset({Elsewhere.NULL})
_ANYWHERE: Targets = frozenset({Elsewhere.ANYWHERE})


def is_pointer(type_: ir.Type) -> bool:
    return isinstance(type_, ir.PointerType)


def holds_pointer(type_: ir.Type) -> bool:
    if isinstance(type_, ir.ArrayType):
        return holds_pointer(type_.element)
    if isinstance(type_, ir.StructType):
        return any(holds_pointer(field.type) for field in type_.fields)
    return is_pointer(type_)


def is_local(place: ir.Place) -> bool:
    root = root_variable(place)
    return root is not None and root.space is ir.Space.LOCAL


def exposes_pointer_bytes(node: ir.Node) -> bool:
    """Whether it lets a pointer be read or written as something else, by `memcpy` or a union."""
    match node:
        case ir.Address(place=place) if is_local(place):
            return holds_pointer(root_of(place).type)
        case ir.Member(base=base) if isinstance(base.type, ir.StructType):
            return base.type.overlapping and holds_pointer(base.type)
    return False


def finds_pointer(node: ir.Node) -> bool:
    """Whether it may give a pointer that no argument or variable's name gave."""
    match node:
        case ir.Load(type_, _, place) if holds_pointer(type_):
            return not is_local(place)
        case ir.Convert(ir.PointerType(), _, operand):
            return isinstance(operand.type, ir.IntType)
    return isinstance(node, ir.CallIndirect) or exposes_pointer_bytes(node)


class PointerTargets:
    """`escaped` holds, in a repeatable order, the variables that `Elsewhere.ANYWHERE` includes."""

    def __init__(self, functions: Sequence[ir.Function]) -> None:
        self._held: defaultdict[ir.Variable | Elsewhere, Targets] = defaultdict(frozenset)
        self._stores: list[tuple[ir.Place, ir.Expr]] = []
        self._casts: list[ir.Expr] = []
        self._leaks: list[ir.Expr] = []
        self._order: dict[ir.Variable, int] = {}
        self.addressed: set[ir.Variable] = set()
        for function in functions:
            for node in walk.descendants(*(function.body or ())):
                self._collect(node)
        self._leaks += (value for place, value in self._stores if not self._is_register(place))
        self.escaped: list[ir.Variable] = []
        while self._propagate():
            pass

    def in_memory(self, variable: ir.Variable) -> bool:
        """False for a local scalar whose address is never taken."""
        return (
            variable.space is not ir.Space.LOCAL
            or ir.is_aggregate(variable.type)
            or variable in self.addressed
        )

    def of_variable(self, variable: ir.Variable) -> Targets:
        return self._held[variable]

    def of(self, pointer: ir.Expr) -> Targets:
        match pointer:
            case ir.Address(place=place):
                return self.of_place(place)
            case ir.Offset(pointer=inner):
                return self.of(inner)
            case ir.Convert(operand=inner) if is_pointer(inner.type):
                return self.of(inner)
            case ir.Select(then=then, otherwise=otherwise):
                return self.of(then) | self.of(otherwise)
            case ir.Load(place=place):
                return self._loaded_from(place)
            case ir.Const(value=0) | ir.FunctionAddress():
                return _NULL
        return _ANYWHERE

    def of_place(self, place: ir.Place) -> Targets:
        root = root_of(place)
        return frozenset({root.variable}) if isinstance(root, ir.Var) else self.of(root.pointer)

    def variables(self, targets: Targets) -> list[ir.Variable]:
        """The variables among `targets`, in a repeatable order."""
        found = [target for target in targets if isinstance(target, ir.Variable)]
        return sorted(found, key=self._order.__getitem__)

    def _is_register(self, place: ir.Place) -> bool:
        return isinstance(place, ir.Var) and not self.in_memory(place.variable)

    def _collect(self, node: ir.Node) -> None:
        match node:
            case ir.Var(variable=variable):
                self._order.setdefault(variable, len(self._order))
            case ir.Address(place=place) if isinstance(root := root_of(place), ir.Var):
                self.addressed.add(root.variable)
            case ir.Member(base=base):
                if isinstance(base.type, ir.StructType) and base.type.overlapping:
                    self._casts.append(ir.Address(ir.VOID_POINTER, node.span, base))
            case ir.Convert(operand=operand) if is_pointer(operand.type):
                (self._casts if is_pointer(node.type) else self._leaks).append(operand)
            case ir.Store(place=place, value=value) if is_pointer(value.type):
                self._stores.append((place, value))
            case ir.Declare(variable=variable, value=value) if value and is_pointer(value.type):
                self._stores.append((ir.Var(variable.type, node.span, variable), value))
            case ir.Call() | ir.Perform() if node.result and is_pointer(node.result.type):
                self._held[node.result] = _ANYWHERE
            case ir.Return(value=value) if value and is_pointer(value.type):
                self._leaks.append(value)
        if isinstance(node, ir.Call):
            for parameter, value in zip(node.function.parameters, node.arguments, strict=True):
                if is_pointer(value.type):
                    self._stores.append((ir.Var(parameter.type, node.span, parameter), value))

    def _loaded_from(self, place: ir.Place) -> Targets:
        found = _NOTHING
        for holder in self.of_place(place):
            if isinstance(holder, ir.Variable) and holder.space in PRIVATE_SPACES:
                found |= self._held[holder]
            elif holder is not Elsewhere.NULL:
                found |= _ANYWHERE
        return found

    def _propagate(self) -> bool:
        leaked = _NOTHING.union(*map(self.of, self._leaks))
        changed = len(self.variables(leaked)) > len(self.escaped)
        self.escaped = self.variables(leaked)
        for place, value in self._stores:
            changed |= self._add(self.of_place(place), self.of(value))
        # Memory that is seen as another type may be given a pointer piece by piece.
        for pointer in self._casts:
            changed |= self._add(self.of(pointer), _ANYWHERE)
        return changed

    def _add(self, holders: Targets, targets: Targets) -> bool:
        if Elsewhere.ANYWHERE in holders:
            holders = holders.union(self.escaped)
        grown = [holder for holder in holders if not targets <= self._held[holder]]
        for holder in grown:
            self._held[holder] |= targets
        return bool(grown)
