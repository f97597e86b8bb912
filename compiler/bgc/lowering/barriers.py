"""Finds the barriers that must also order storage buffers, which takes a GPU far longer."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, product

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.analysis.ranges import RangeFacts
from bgc.ir import Dim3, walk
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import accesses_in, holders_of
from bgc.lowering.layout import Layout, Storage
from bgc.lowering.threads import Threads

# An array that is accessed, and whether it is written.
_Touches = frozenset[tuple[Storage, bool]]
_OWN_COORDINATES = ("thread_idx_x", "thread_idx_y", "thread_idx_z", "invocation_index")


def storage_barriers(
    body: ir.Body, facts: RangeFacts, addresses: Addresses, layout: Layout, threads: Threads
) -> set[ir.Stmt]:
    """Enough of them that one lies between any write and another invocation's access."""
    if not any(map(_is_barrier, walk.statements(body))):
        return set()
    places: dict[Storage, list[ir.Element]] = defaultdict(list)
    for place, _ in accesses_in(*body):
        for holder in holders_of(addresses.view_of(place)):
            places[layout.regions[holder].storage].append(place)
    shared: dict[ir.Element, list[Storage]] = defaultdict(list)
    for storage, found in places.items():
        is_written = storage.home.is_bound and storage.written
        if is_written and (
            threads.fenced or not _stay_apart(found, facts, addresses, threads.workgroup_size)
        ):
            for place in found:
                shared[place].append(storage)
    # A fence also orders accesses to different buffers, for the sake of other blocks.
    search = _Search(shared, _any_two if threads.fenced else _conflict)
    search.body(body, frozenset(), frozenset())
    return search.found


def _is_barrier(statement: ir.Stmt) -> bool:
    return has_effect(statement, ir.Effect.BARRIER)


def _stay_apart(
    places: Sequence[ir.Element], facts: RangeFacts, addresses: Addresses, workgroup: Dim3
) -> bool:
    """Whether no two invocations reach one element, as when each takes every 256th of a row.

    That is so if all the indices agree modulo some period, and no two invocations' do.
    """
    kinds = {(addresses.view_of(place), place.type.size) for place in places}
    forms = [form for place in places if (form := facts.form(place.index))]
    view, size = kinds.pop()
    if kinds or len(forms) < len(places) or not isinstance(view, DirectView) or view.unit != size:
        return False
    if size < 4:  # A lane may store its neighbour's part of a word.
        return False
    common = {symbol: each for symbol, each in forms[0].terms if symbol in facts.coordinates}
    agreed = forms[0]._replace(terms=tuple(common.items()))
    rests = [form.minus(agreed) for form in forms]
    period = math.gcd(
        *(each for rest in rests for each in (rest.constant, *dict(rest.terms).values()))
    )
    steps = {facts.coordinates[symbol]: each for symbol, each in common.items()}
    along_x, along_y, along_z, along_all = (steps.get(name, 0) for name in _OWN_COORDINATES)
    invocations = enumerate(product(*map(range, reversed(workgroup))))
    starts = (
        along_x * x + along_y * y + along_z * z + along_all * n for n, (z, y, x) in invocations
    )
    return len({start % period if period else start for start in starts}) == math.prod(workgroup)


class _Search:
    def __init__(
        self,
        shared: dict[ir.Element, list[Storage]],
        needs_order: Callable[[_Touches, _Touches], bool],
    ) -> None:
        self._needs_order = needs_order
        self.found: set[ir.Stmt] = set()
        self._shared = shared

    def body(self, body: ir.Body, unordered: _Touches, later: _Touches) -> _Touches:
        """Takes and gives the accesses since the last barrier that was chosen."""
        touches = [self._touches(statement) for statement in body]
        after = list(accumulate(reversed(touches), frozenset.union, initial=later))[-2::-1]
        for statement, own, ahead in zip(body, touches, after, strict=True):
            if _is_barrier(statement) and self._needs_order(unordered, ahead):
                self.found.add(statement)
                unordered = frozenset()
            elif isinstance(statement, ir.If | ir.Switch):
                unordered |= self._touches(*walk.operands(statement))
                arms = [self.body(arm, unordered, ahead) for arm in walk.bodies(statement)]
                unordered = frozenset().union(*arms)
            else:
                # A loop's turn or a jump can bring any access inside to any point.
                unordered |= own
                for inner in walk.bodies(statement):
                    self.body(inner, unordered, ahead | own)
        return unordered

    def _touches(self, *nodes: ir.Node) -> _Touches:
        return frozenset(
            (storage, access.writes)
            for place, access in (accesses_in(*nodes) if self._shared else ())
            for storage in self._shared.get(place, ())
        )


def _any_two(first: _Touches, second: _Touches) -> bool:
    return bool(first and second)


def _conflict(first: _Touches, second: _Touches) -> bool:
    return any(
        (storage, True) in second or (writes and (storage, False) in second)
        for storage, writes in first
    )
