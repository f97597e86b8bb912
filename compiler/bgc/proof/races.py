"""Finds the arrays in which a launch cannot race, so that a check need not watch them for that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from bgc import ir
from bgc.analysis.affine import Form
from bgc.diagnostics import NOWHERE, CompileError
from bgc.ir import walk
from bgc.plan.call import Call
from bgc.proof.accesses import Access, Walker, walkable
from bgc.proof.formulas import both, conjuncts, satisfy
from bgc.proof.omega import Budget, TooHard
from bgc.proof.pairs import Pairs
from bgc.proof.values import REACH, Cuts, Evaluator, Pointer, Root
from bgc.recursion import deep_recursion

# Each is a few milliseconds' worth, since a proof must cost less than the watching that it saves.
_WALKING, _COMPARING, _SOLVING = 2000, 1000, 1500


class RaceFree(NamedTuple):
    arrays: frozenset[Root] = frozenset()
    is_all: bool = False


def race_free(call: Call, unknown: Collection[ir.Variable] = ()) -> RaceFree:
    """Those in which no thread writes what another uses with no barrier between.

    That holds whatever the values of the `unknown` parameters.
    """
    try:
        with deep_recursion():
            kernel = _inlined(call.kernel)
            return _compare_all(call, kernel, unknown) if kernel else RaceFree()
    except (TooHard, CompileError):
        return RaceFree()


@lru_cache(maxsize=16)
def _inlined(kernel: ir.Function) -> ir.Function | None:
    """It is not simplified, since even a load that nothing uses can race."""
    inlined = walkable(kernel)
    return None if any(map(signals, walk.descendants(*inlined.body or ()))) else inlined


def signals(node: ir.Node) -> bool:
    """Whether it lets an access to one array order those to another."""
    if isinstance(node, ir.Perform):
        effect = node.builtin.effect
        queues = effect is ir.Effect.OUTPUT and node.builtin.name != "printf"
        return queues or effect is ir.Effect.FENCE or node.builtin.name == "grid_sync"
    return isinstance(node, ir.Launch) or (isinstance(node, ir.Load | ir.Store) and node.volatile)


def _compare_all(call: Call, kernel: ir.Function, unknown: Collection[ir.Variable]) -> RaceFree:
    def follow(cuts: Cuts | None) -> tuple[Evaluator, Walker]:
        values = Evaluator(call, kernel, trusting=True, unknown=unknown, cuts=cuts)
        walker = Walker(values, Budget(_WALKING), reads=True)
        walker.run(kernel.body or ())
        return values, walker

    values, walker = follow(None)
    if values.wanted_cuts:
        values, walker = follow(values.wanted_cuts)
    if not walker.written_locals.isdisjoint(values.trusted):
        return RaceFree()
    by_root: dict[Root, dict[Access, None]] = defaultdict(dict)
    for access in walker.accesses:
        if not access.target:
            return RaceFree()
        if not values.symbols.bounds(access.target.offset).within(-REACH, REACH - 1):
            return RaceFree()
        by_root[access.target.root][access._replace(span=NOWHERE, constant=None)] = None
    pairs, comparing, solving = Pairs(values), Budget(_COMPARING), Budget(_SOLVING)

    def may_race(first: Access, second: Access) -> bool:
        comparing.spend(1)
        if (first.atomic and second.atomic) or pairs.are_plainly_apart(first, second):
            return False
        return satisfy(pairs.collision(first, second), solving) is not None

    arrays = set()
    # Global memory is the dearer to watch, so it has the first call on the budgets.
    for root in sorted(by_root, key=lambda each: not isinstance(each, int)):
        accesses = sorted(by_root[root], key=lambda each: not each.writes)
        writes = (pair for pair in enumerate(accesses) if pair[1].writes)
        hull = _hull(accesses)
        with suppress(TooHard):
            if (hull and pairs.are_plainly_apart(hull, hull)) or not any(
                may_race(write, other) for n, write in writes for other in accesses[n:]
            ):
                arrays.add(root)
    return RaceFree(frozenset(arrays), len(arrays) == len(by_root))


def _hull(accesses: list[Access]) -> Access | None:
    """One that covers them all, if they are fixed distances apart, as a struct's members are."""
    first = accesses[0]
    assert first.target
    root, terms = first.target.root, first.target.offset.terms
    spans = [
        (each.target.offset.constant, each.size)
        for each in accesses
        if each.target and each.target.offset.terms == terms
    ]
    if len(spans) < len(accesses):
        return None
    start, end = min(at for at, _ in spans), max(map(sum, spans))
    always = set.intersection(*({*conjuncts(each.reached)} for each in accesses))
    reached = both(*(part for part in conjuncts(first.reached) if part in always))
    return Access(
        NOWHERE, Pointer(root, Form(start, terms)), end - start, True, reached, Form(0), None
    )
