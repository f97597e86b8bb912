"""The accesses that a GPU's compiler leaves out or joins, so that a profile counts as it does."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import assigned_variables, declared_variable
from bgc.analysis.places import root_variable
from bgc.ir import walk
from bgc.reference.pauses import is_inserted, is_private

_WIDEST = 16


class Piece(NamedTuple):
    """A part of a place that is moved at once, or in parts as large as `width`."""

    offset: int
    size: int
    width: int


class _Held(NamedTuple):
    """A value that is in a register: of the element `whole`, or of one member of it."""

    array: ir.Variable | None  # If it is in shared memory.
    whole: Hashable
    member: Hashable


# For a place, and whether it is written, what is counted instead of it.
Merged = dict[tuple[ir.Place, bool], list[Piece]]


def merge_accesses(body: ir.Body, is_pure: Callable[[ir.Function], bool]) -> Merged:
    merger = _Merger(is_pure)
    merger.follow(body)
    return _whole_structs(body) | merger.merged


class _Merger:
    """A value that was loaded or stored is not loaded again, until a store might change it."""

    def __init__(self, is_pure: Callable[[ir.Function], bool]) -> None:
        self.merged: Merged = {}
        self._is_pure = is_pure
        self._values: dict[ir.Variable, Hashable] = {}
        self._held: dict[_Held, ir.Place | None] = {}  # With the load that gave it.
        self._last_store: tuple[_Held, ir.Place] | None = None
        self._rehearsing = False

    def follow(self, body: Iterable[ir.Stmt]) -> None:
        for statement in body:
            if isinstance(statement, ir.Loop):
                self._loop(statement)
            elif not is_inserted(statement):
                self._statement(statement)

    def _statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Store):
            value = self._number(statement.value)
            self._store(statement.place, value, statement.volatile)
            return
        values = [self._number(operand) for operand in walk.operands(statement)]
        if declared := declared_variable(statement):
            is_known = isinstance(statement, ir.Declare) and values
            self._values[declared] = values[0] if is_known else object()
        if walk.bodies(statement):
            self._alternatives(walk.bodies(statement))
        elif isinstance(statement, ir.Perform | ir.CallIndirect) or (
            isinstance(statement, ir.Call) and not self._is_pure(statement.function)
        ):
            self._held, self._last_store = {}, None

    def _alternatives(self, bodies: list[ir.Body]) -> None:
        before, kept, values = self._held, self._held, self._values
        for body in bodies:
            self._held, self._values, self._last_store = dict(before), dict(values), None
            self.follow(body)
            kept = {key: place for key, place in kept.items() if key in self._held}
        self._held, self._values, self._last_store = kept, values, None
        for body in bodies:
            self._forget(body)

    def _loop(self, loop: ir.Loop) -> None:
        """A rehearsal of one turn shows what is still held when the next begins."""
        turn = (ir.Return(loop.span, loop.condition), *loop.body, *loop.step)
        self._forget(turn)
        if not self._rehearsing:
            self._rehearsing = True
            self._alternatives([turn])
            self._rehearsing = False
        self._alternatives([turn])

    def _forget(self, body: ir.Body) -> None:
        self._values |= {variable: object() for variable in assigned_variables(body)}

    def _number(self, node: ir.Expr | ir.Place) -> Hashable:
        """Equal for nodes that are sure to have the same value or address."""
        match node:
            case ir.Load(_, _, ir.Var(_, _, variable) as place) if is_private(place):
                return self._values.get(variable, variable)
            case ir.Load(_, _, place, volatile):
                return self._load(place, volatile)
            case ir.Var():
                return node.variable
            case ir.Const():
                return node.type, node.value
            case ir.Select() | ir.Binary(op="&&" | "||"):
                first, *rest = walk.operands(node)
                self._number(first)
                for each in rest:  # Which may not be evaluated.
                    held = dict(self._held)
                    self._number(each)
                    self._held = held
                return object()
        parts: list[object] = [getattr(node, name, None) for name in ("op", "field", "builtin")]
        parts += type(node), node.type, *map(self._number, walk.operands(node))
        return tuple(parts)

    def _identify(self, place: ir.Place) -> _Held:
        root = root_variable(place)
        array = root if root and root.space is ir.Space.SHARED else None
        if isinstance(place, ir.Member):
            return _Held(array, self._number(place.base), place.field.offset)
        return _Held(array, self._number(place), None)

    def _load(self, place: ir.Place, volatile: bool) -> Hashable:
        key = self._identify(place)
        if is_private(place):
            root = root_variable(place)
            return key, root and self._values.get(root)
        self._last_store = None
        if volatile:
            return object()
        if key in self._held:
            self._count_as(place, False, [])
        elif _vector(place) and (first := self._sibling(key)):
            self._join(first, place, False)
        return self._held.setdefault(key, place) or object()

    def _sibling(self, key: _Held) -> ir.Place | None:
        loaded = (place for other, place in self._held.items() if other.whole == key.whole)
        return next(filter(_vector, loaded), None)

    def _store(self, place: ir.Place, value: Hashable, volatile: bool) -> None:
        key, root = self._identify(place), root_variable(place)
        if root and is_private(place):
            self._values[root] = value if isinstance(place, ir.Var) else object()
            return
        if (
            not volatile
            and _vector(place)
            and self._last_store
            and self._last_store[0].whole == key.whole
        ):
            self._join(self._last_store[1], place, True)
        else:
            self._last_store = (key, place) if _vector(place) else None
        self._held = {other: at for other, at in self._held.items() if _apart(key, other)}
        if not volatile:
            self._held[key] = None

    def _join(self, first: ir.Place, later: ir.Place, writes: bool) -> None:
        size = _vector(later)
        self._count_as(first, writes, [Piece(0, size, size)])
        self._count_as(later, writes, [])

    def _count_as(self, place: ir.Place, writes: bool, pieces: list[Piece]) -> None:
        if not self._rehearsing:
            self.merged.setdefault((place, writes), pieces)


def _apart(one: _Held, other: _Held) -> bool:
    members = one.whole == other.whole and None not in (one.member, other.member)
    return one.array is not other.array or (members and one.member != other.member)


def _vector(place: ir.Place | None) -> int:
    """The size of the type such as float4 that a place is a member of, or 0."""
    holder = place.base.type if isinstance(place, ir.Member) else None
    return holder.size if holder and holder.size == holder.align <= _WIDEST else 0


def _whole_structs(body: ir.Body) -> Merged:
    """A copy leaves out members that are never read, and a shared array is known to be aligned."""
    nodes = list(walk.descendants(*body))
    members = {node.base: node.field for node in nodes if isinstance(node, ir.Member)}
    used: dict[ir.Variable, set[ir.StructField | None]] = {}
    for node in nodes:
        if isinstance(node, ir.Var):
            used.setdefault(node.variable, set()).add(members.get(node))
    merged: Merged = {}
    for node in nodes:
        match node:
            case (
                ir.Load(place=ir.Element(ir.StructType(size=size), _, ir.Var() as array))
                | ir.Store(place=ir.Element(ir.StructType(size=size), _, ir.Var() as array))
            ) if array.variable.space is ir.Space.SHARED:
                piece = Piece(0, size, min(size & -size, _WIDEST))
                merged.setdefault((node.place, isinstance(node, ir.Store)), [piece])
            case ir.Declare(_, variable, ir.Load(ir.StructType() as struct, _, place)):
                fields = used.get(variable, set())
                if (
                    None not in fields
                    and len(fields) < len(struct.fields)
                    and struct.align < struct.size
                ):
                    merged[place, False] = [
                        Piece(field.offset, field.type.size, field.type.align)
                        for field in struct.fields
                        if field in fields
                    ]
    return merged
