"""Moves out of a loop the accesses that each turn would make to one element.

A driver leaves a read under a test, and every store.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import partial
from typing import Any

from bgc import ir
from bgc.analysis.effects import written_variable
from bgc.analysis.jumps import escaping_jumps
from bgc.analysis.loops import has_loop
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.addresses import PointerView
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.editing import expand, spelling
from bgc.lowering.tuning.buffers import Buffers
from bgc.passes.building import with_body

_MOST_TRIALS = 3
# Gives a copy of an element for use before its loop, unless it could be out of range there.
_Mover = Callable[[ir.Element], ir.Element | None]


def hoist_loads(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    def hoist(move: _Mover, statement: ir.Stmt) -> list[ir.Stmt]:
        before: list[ir.Stmt] = []
        if isinstance(statement, ir.Loop) and not has_loop(statement.body + statement.step):
            held: dict[ir.Place, ir.Expr] = {}
            for place in _invariant_places(statement, buffers):
                if moved := move(place):
                    held[place] = build.hold("", build.load(moved), before)
            statement = walk.rewrite(statement, partial(_read_held, held))
        return [*before, statement]

    return _after_trial(
        kernel, known, buffers, lambda move, body: expand(body, partial(hoist, move))
    )


def hold_totals(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """An element that a loop updates, as in `c[i] += a[k]`, is stored once, after it."""

    def hold(move: _Mover, body: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in body:
            after: list[ir.Stmt] = []
            for places in _totals(statement, buffers) if isinstance(statement, ir.Loop) else ():
                if moved := move(places[0]):
                    total = build.hold("total", build.load(moved), out)
                    is_stored = build.hold("stored", build.FALSE, out)
                    statement = _updating(statement, set(places), total, is_stored)
                    after.append(build.when(is_stored, build.store(moved, total, moved.span)))
            out += [walk.map_bodies(statement, partial(hold, move)), *after]
        return tuple(out)

    return _after_trial(kernel, known, buffers, hold)


def _after_trial(
    kernel: ir.Function,
    known: Assumptions,
    buffers: Buffers,
    change: Callable[[_Mover, ir.Body], ir.Body],
) -> ir.Function:
    """An access moves only if it is inside its buffer there too, which takes a trial to show."""
    moved: dict[ir.Element, ir.Element] = {}  # Each copy, and what it is a copy of.
    unsafe: set[ir.Element] = set()

    def move(place: ir.Element) -> ir.Element | None:
        if place in unsafe:
            return None
        copy: ir.Element = walk.rewrite(place, walk.replace)  # It has facts of its own.
        moved[copy] = place
        return copy

    for _ in range(_MOST_TRIALS):
        moved.clear()
        changed = with_body(kernel, change(move, kernel.body or ()))
        if not moved:
            return kernel
        facts = analyze_ranges(changed, known)
        refused = {place for copy, place in moved.items() if not buffers.is_proved(copy, facts)}
        if not refused:
            return changed
        unsafe |= refused
    return kernel


def _read_held(held: dict[ir.Place, ir.Expr], node: Any) -> Any:
    return held.get(node.place, node) if isinstance(node, ir.Load) else node


def _updating(loop: ir.Stmt, places: set[ir.Element], total: ir.Load, stored: ir.Load) -> ir.Stmt:
    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Store) and statement.place in places:
            value, span = statement.value, statement.span
            return [build.store(total.place, value, span), build.store(stored.place, build.TRUE)]
        return [statement]

    def read(node: Any) -> Any:
        return (
            build.load(total.place) if isinstance(node, ir.Load) and node.place in places else node
        )

    (changed,) = expand((walk.rewrite(loop, read),), change)
    return changed


def _assigned_in(loop: ir.Loop) -> set[object] | None:
    """Its variables that change. None if it has effects that other threads may wait for."""
    statements = list(walk.statements([loop]))
    if any(isinstance(each, ir.Perform) for each in statements):
        return None
    return set(map(written_variable, statements))


def _holds_still(place: ir.Element, changed: Container[object]) -> bool:
    return not ir.is_aggregate(place.type) and not any(
        isinstance(node, ir.Element) or (isinstance(node, ir.Var) and node.variable in changed)
        for node in walk.descendants(place.index)
    )


def _invariant_places(loop: ir.Loop, buffers: Buffers) -> list[ir.Element]:
    if (changed := _assigned_in(loop)) is None:
        return []
    accesses = list(accesses_in(loop))
    for place, access in accesses:
        if access.writes or access.volatile:
            changed.update(holders_of(buffers.addresses.view_of(place)))
    return [
        place
        for place in dict.fromkeys(place for place, _ in accesses)
        if (buffer := buffers.holding(place))
        and changed.isdisjoint((buffer, Elsewhere.ANYWHERE))
        and _holds_still(place, changed)
    ]


def _totals(loop: ir.Loop, buffers: Buffers) -> Iterator[list[ir.Element]]:
    """For each buffer of which the loop reaches one element alone, and writes it: the accesses."""
    written = buffers.count_stores((loop,))
    if not written or (changed := _assigned_in(loop)) is None or escaping_jumps(loop):
        return
    reached: dict[Holder | None, list[ir.Element]] = defaultdict(list)
    for place, access in accesses_in(loop):
        if access.volatile or isinstance(buffers.addresses.view_of(place), PointerView):
            return
        reached[buffers.holding(place)].append(place)
    for places in (reached[buffer] for buffer in written):
        if len(set(map(spelling, places))) == 1 and _holds_still(places[0], changed):
            yield places
