"""Finds what the checks must let by or look at, because of what the code does with a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from bgc import ir
from bgc.analysis.effects import has_effect, own_nodes, written_variable
from bgc.ir import walk
from bgc.reference.pauses import is_volatile

# Each takes the value and then the distance, after a mask or `this` unless it is an old form.
_SHUFFLE = re.compile(r"(?:(__)|.*tile.*::)shfl_(?:up|down|xor)(_sync)?\b")
_MATRIX_POINTERS = {"nvcuda::wmma::load_matrix_sync": 1, "nvcuda::wmma::store_matrix_sync": 0}


class _Origins:
    """Tells which variables a function's pointers are derived from."""

    def __init__(self, statements: list[ir.Stmt]) -> None:
        self._values: dict[ir.Variable, list[ir.Expr]] = {}
        for statement in statements:
            match statement:
                case ir.Declare(_, variable, value) | ir.Store(_, ir.Var(_, _, variable), value):
                    if value and isinstance(variable.type, ir.PointerType):
                        self._values.setdefault(variable, []).append(value)

    def origins(self, *roots: ir.Node) -> set[ir.Variable]:
        found: set[ir.Variable] = set()
        pending = list(roots)
        while pending:
            match pending.pop():
                case ir.Var(_, _, variable) if variable not in found:
                    found.add(variable)
                    pending += self._values.get(variable, ())
                case ir.Deref() | ir.Element() | ir.Member() | ir.Offset() as node:
                    pending.append(walk.operands(node)[0])
                case ir.Load(ir.PointerType(), _, place) | ir.Address(_, _, place):
                    pending.append(place)
                case ir.Convert(ir.PointerType(), _, operand):
                    pending.append(operand)
        return found


def signal_loads(body: ir.Body, has_atomics: Callable[[ir.Function], bool]) -> set[ir.Node]:
    """Those by which threads look at each other's progress, which race by design.

    They count as atomic: they may overlap atomics and volatile stores, but no plain store.
    """
    statements = list(walk.statements(body))
    pointers = _Origins(statements)

    def peeks(readers: Iterable[ir.Stmt], atomics: Iterable[ir.Stmt]) -> Iterator[ir.Node]:
        targets = pointers.origins(*(each for atomic in atomics for each in walk.operands(atomic)))
        for reader in readers if targets else ():
            loads = (node for node in own_nodes(reader) if isinstance(node, ir.Load))
            yield from (load for load in loads if pointers.origins(load.place) & targets)

    def is_atomic(statement: ir.Stmt) -> bool:
        if isinstance(statement, ir.Call):
            return has_atomics(statement.function)
        return has_effect(statement, ir.Effect.ATOMIC)

    found: set[ir.Node] = set()
    for statement in statements:
        if isinstance(statement, ir.Loop):
            found.update(filter(is_volatile, _deciding(statement)))
        elif isinstance(statement, ir.Return) or statement.span.file.library:
            found.update(filter(is_volatile, own_nodes(statement)))
        elif isinstance(statement, ir.If):
            # A test that saves an atomic, as in `if (x < *least) atomicMin(least, x)`.
            found.update(peeks([statement], filter(is_atomic, statement.then)))
    # The first guess of a compare-and-swap.
    found.update(peeks(statements, filter(_swaps, statements)))
    return found


def waits_on_volatile(body: ir.Body) -> bool:
    loops = (each for each in walk.statements(body) if isinstance(each, ir.Loop))
    return any(is_volatile(node) for loop in loops for node in _deciding(loop))


def _swaps(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Call) and statement.function.span.file.library:
        return any(map(_swaps, walk.statements(statement.function.body or ())))
    return isinstance(statement, ir.Perform) and statement.builtin.name == "atomic_cas"


def _deciding(loop: ir.Loop) -> set[ir.Node]:
    """The nodes whose values reach, through locals, a test that can end the loop."""
    sources: dict[ir.Variable, list[ir.Stmt]] = {}
    pending: list[ir.Stmt] = [loop]
    for statement in walk.statements(loop.body + loop.step):
        match statement:
            case ir.Declare(_, variable) | ir.Store(_, ir.Var(_, _, variable)):
                sources.setdefault(variable, []).append(statement)
            case ir.If() if _exits(statement):
                pending.append(statement)
    found: set[ir.Node] = set()
    while pending:
        for node in own_nodes(pending.pop()):
            found.add(node)
            if isinstance(node, ir.Var):
                pending += sources.pop(node.variable, ())
    return found


def _exits(statement: ir.Stmt) -> bool:
    return any(isinstance(inner, ir.Break | ir.Return) for inner in walk.statements((statement,)))


def is_users(variable: ir.Variable) -> bool:
    """Only of such locals do the checks follow whether they are set."""
    return bool(variable.name) and not variable.span.file.library


def copies_struct(value: ir.Expr) -> bool:
    """Storing it passes on which bytes are unset, as does storing one that `copies_byte`."""
    return isinstance(value, ir.Load) and isinstance(value.type, ir.StructType)


def copies_byte(value: ir.Expr) -> bool:
    is_byte = value.type in (ir.I8, ir.U8)
    return is_byte and isinstance(value, ir.Load) and isinstance(value.place, ir.Deref | ir.Element)


def unused_loads(body: ir.Body, mentioned: set[ir.Variable]) -> set[ir.Node]:
    """Those whose values may be unset, since they are only moved or are never looked at."""
    statements = list(walk.statements(body))
    pointers = _Origins(statements)
    found: set[ir.Node] = set()
    for statement in statements:
        match statement:
            case ir.Store(_, ir.Member(field=field), ir.Load(place=ir.Member() as source) as load):
                if source.field == field and load.span == statement.span:  # An implicit copy.
                    found.add(load)
            case ir.Store(_, ir.Member() as place):
                found.update(_around_bit_field(statement, place))
            case ir.Store(_, _, ir.Load(ir.IntType(), _, source) as load):
                types = (each.type for each in pointers.origins(source))
                if not isinstance(source, ir.Member) and any(map(_leads_to_padding, types)):
                    found.add(load)
            case ir.Call(_, _, function, arguments):
                pairs = zip(function.parameters, arguments, strict=False)
                found.update(given for parameter, given in pairs if parameter not in mentioned)
    return found


def _around_bit_field(store: ir.Stmt, place: ir.Member) -> Iterator[ir.Node]:
    """The load by which a store keeps the other bits."""
    for node in own_nodes(store):
        match node:
            case ir.Binary(_, _, "&", ir.Load() as kept, ir.Const()) if (
                kept.place.span == place.span
            ):
                yield kept


def _leads_to_padding(type_: ir.Type) -> bool:
    if isinstance(type_, ir.PointerType):
        return _leads_to_padding(type_.pointee)
    if isinstance(type_, ir.ArrayType):
        return _leads_to_padding(type_.element)
    if not isinstance(type_, ir.StructType):
        return False
    members = [field.type for field in type_.fields if not isinstance(field.type, ir.PointerType)]
    padded = sum(field.type.size for field in type_.fields) < type_.size
    return padded or any(map(_leads_to_padding, members))


def matrix_pointer(call: ir.Call) -> int | None:
    """Which argument of a call of the library is a WMMA matrix in memory."""
    return _MATRIX_POINTERS.get(call.function.name.partition("<")[0])


def shuffle_distance(call: ir.Call) -> int | None:
    """Which argument of a call of the library is a shuffle's delta or lane mask."""
    found = _SHUFFLE.match(call.function.name)
    return found and (1 if found[1] and not found[2] else 2)


def summing_shuffles(body: ir.Body) -> set[ir.Call]:
    """Those whose result every lane adds to what it gave, as in `v += __shfl_xor_sync(m, v, d)`.

    Elsewhere a distance of 32 may be harmless: a maximum stays the same, and a scan tests the lane.
    """
    bodies = [body, *(inner for each in walk.statements(body) for inner in walk.bodies(each))]
    return {
        call
        for each in bodies
        for index, call in enumerate(each)
        if isinstance(call, ir.Call) and call.result and (distance := shuffle_distance(call))
        if _is_added(call.result, call.arguments[distance - 1].span.text, each[index + 1 :])
    }


def _is_added(result: ir.Variable, total: str, following: ir.Body) -> bool:
    copies = {result}

    def is_copy(value: ir.Expr | None) -> bool:
        while isinstance(value, ir.Convert):
            value = value.operand
        place = value.place if isinstance(value, ir.Load) else None
        return isinstance(place, ir.Var) and place.variable in copies

    for statement in following:
        match statement:
            case ir.Store(_, place, ir.Binary(_, _, "+", left, right)) if place.span.text == total:
                return is_copy(left) or is_copy(right)
            case ir.Declare(_, to, value) | ir.Store(_, ir.Var(_, _, to), value) if is_copy(value):
                copies.add(to)
            case _ if walk.bodies(statement) or written_variable(statement) in copies:
                break
    return False
