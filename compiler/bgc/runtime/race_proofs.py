"""Decides which launches repay a proof that spares them the watch for races, or frees cores."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from bgc import ir
from bgc.analysis.effects import call_graph
from bgc.analysis.fingerprint import Move, fingerprint
from bgc.analysis.loops import has_loop, outermost_loops, scattering
from bgc.ir.pointers import split_pointer
from bgc.overhead import as_overhead
from bgc.plan.call import Call
from bgc.recursion import deep_recursion
from bgc.wasm.reuse import across_edits

if TYPE_CHECKING:
    from bgc.proof import Proof, RaceFree
    from bgc.proof.values import Root

_WORTH_PROVING = 1 << 15  # Elements, in a launch and its earlier repeats together.
_SURE_TO_REPAY = 3  # Doublings of that, at which a proof that succeeds costs less than it saves.
_ORDER_DISCOUNT = 4  # A better order saves that much less of an element than not watching it does.
_TURNS = 8  # A guess at the elements that a thread with a loop works on.
_LEAST_WORK, _WORK_PER_SECOND = 1000, 10_000  # A proof does about 200,000 in a second.
_REMEMBERED = 1024


class RaceProofs:
    def __init__(self) -> None:
        self._work: Counter[object] = Counter()
        self._doublings: Counter[ir.Function] = Counter()  # Of the work that is worth a proof.
        self._proofs: dict[object, RaceFree] = {}

    def spared(self, call: Call, discount: int = 1) -> frozenset[Root]:
        unknown = self._left_open(call.kernel)
        key = _all_that_matters(call, unknown)
        if key not in self._proofs:
            if len(self._work) >= _REMEMBERED:
                self._work.clear()
                self._doublings.clear()
                self._proofs.clear()
            self._work[key] += _likely_work(call) // discount
            if self._work[key] < _WORTH_PROVING * 2 ** self._doublings[call.kernel]:
                return frozenset()
            with as_overhead():
                self._proofs[key] = prove_for_any(call, unknown)
            # An argument that changes at each launch must not cost a proof each time.
            if not self._proofs[key].is_all or self._doublings[call.kernel] < _SURE_TO_REPAY:
                self._doublings[call.kernel] += 1
        return self._proofs[key].arrays

    def is_ruled_out(self, call: Call) -> bool:
        """Whether it has been proved that the launch has no race at all."""
        proof = self._proofs.get(_all_that_matters(call, self._left_open(call.kernel)))
        return proof is not None and proof.is_all

    def allows_any_order(self, call: Call, is_checked: bool) -> bool:
        """Only for a kernel that may gain from that. A check has asked for its proof already."""
        if not _scatters(call.kernel):
            return False
        if not is_checked:
            self.spared(call, _ORDER_DISCOUNT)
        return self.is_ruled_out(call)

    def _left_open(self, kernel: ir.Function) -> Collection[ir.Variable]:
        """Once a kernel has needed a few proofs, each is made to serve more of its launches."""
        if self._doublings[kernel] < _SURE_TO_REPAY:
            return ()
        from bgc.proof import course_of

        with as_overhead():
            course = course_of(kernel)
        return set(kernel.parameters) - course.steering if course else ()


@deep_recursion()
def prove_for_any(call: Call, unknown: Collection[ir.Variable]) -> RaceFree:
    """It holds whatever is passed for the `unknown` parameters."""
    from bgc.proof import race_free

    def moved(proof: RaceFree, move: Move) -> RaceFree:
        arrays = (move.variable(a) if isinstance(a, ir.Variable) else a for a in proof.arrays)
        return proof._replace(arrays=frozenset(arrays))

    return across_edits(call.kernel, _given(call, unknown), lambda: race_free(call, unknown), moved)


@deep_recursion()
def separation(call: Call, seconds: float) -> dict[int, int] | None:
    """`proof.separate_blocks`, which gives up in a small part of the launch's own `seconds`."""
    from bgc.proof import separate_blocks

    work = _LEAST_WORK
    while work < seconds * _WORK_PER_SECOND:  # In wide steps, so that a repeat finds the proof.
        work *= 8
    prove = partial(separate_blocks, call, work)
    return across_edits(call.kernel, (work, _given(call, ())), prove, lambda found, _: found)


@deep_recursion()
def may_collide(call: Call, prove: Callable[[], Proof]) -> bool:
    """Whether the proof has findings. That it has none is kept, since an edit seldom changes it."""
    key = "collides", _given(call, ())
    return across_edits(call.kernel, key, lambda: bool(prove().findings), lambda found, _: found)


def _given(call: Call, unknown: Collection[ir.Variable]) -> Hashable:
    """All but the kernel that a proof depends on, in a form that outlasts an edit."""
    own = fingerprint(call.kernel)
    addresses = own and tuple(map(call.addresses.get, own.variables))
    return call.geometry, _integers(call, unknown), addresses, tuple(call.sizes.items())


def _likely_work(call: Call) -> int:
    largest = max((call.sizes.get(split_pointer(each)[0], 0) for each in call.pointers), default=0)
    return max(call.geometry.threads * (_TURNS if _has_loop(call.kernel) else 1), largest // 8)


@lru_cache(maxsize=64)
def _has_loop(kernel: ir.Function) -> bool:
    return any(has_loop(function.body or ()) for function in call_graph(kernel))


@lru_cache(maxsize=64)
def _scatters(kernel: ir.Function) -> bool:
    loops = (loop for each in call_graph(kernel) for loop in outermost_loops(each.body or ()))
    return any(map(scattering, loops))


def _all_that_matters(call: Call, unknown: Collection[ir.Variable]) -> object:
    return call.kernel, call.geometry, _integers(call, unknown), tuple(call.addresses.values())


def _integers(call: Call, unknown: Collection[ir.Variable]) -> tuple[bytes, ...]:
    """A proof does not look at floating-point values, such as a time that changes at each step."""
    given = zip(call.kernel.parameters, call.arguments, strict=True)
    return tuple(
        b"" if each in unknown or isinstance(each.type, ir.FloatType) else data
        for each, data in given
    )
