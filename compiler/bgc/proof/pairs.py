"""Whether two accesses, as made by two different threads, can meet at the same bytes."""

from __future__ import annotations

from bgc.analysis.affine import Form, Range
from bgc.proof.accesses import Access
from bgc.proof.digits import Number, Ranges, can_differ_by, only_one_thread, ranges_where
from bgc.proof.formulas import (
    FALSE,
    TRUE,
    Formula,
    at_least,
    both,
    either,
    equal,
    map_inequalities,
    negation,
)
from bgc.proof.symbols import mentioned
from bgc.proof.values import Evaluator


class Pairs:
    """Within one array. The second thread's symbols are numbered after the first's."""

    def __init__(self, values: Evaluator) -> None:
        self._values, self._symbols = values, values.symbols
        self._ranges: dict[Access, Ranges] = {}

    def collision(self, first: Access, second: Access, surely: bool = False) -> Formula:
        """With `surely`, what is not modelled counts as false, and else as whatever suits."""
        assert first.target is not None
        same_block, same_thread = self.same(self._values.block), self.same(self._values.thread)
        same_phase = equal(first.phase, self._twin(second.phase))
        if self._symbols.is_opaque(both(first.phase, second.phase)):
            same_phase = FALSE if surely else TRUE
        unordered = both(same_block, negation(same_thread), same_phase)
        if isinstance(first.target.root, int):
            unordered = either(unordered, negation(same_block))
        return both(unordered, self.overlap(first, second, surely))

    def overlap(self, first: Access, second: Access, surely: bool = False) -> Formula:
        assert first.target is not None and second.target is not None
        here, there = first.target.offset, self._twin(second.target.offset)
        return both(
            at_least(here.plus(Form(first.size - 1)), there),
            at_least(there.plus(Form(second.size - 1)), here),
            self.happens(first, surely),
            map_inequalities(self.happens(second, surely), self._twin),
        )

    def same(self, indices: list[Form]) -> Formula:
        return both(*(equal(index, self._twin(index)) for index in indices))

    def are_plainly_apart(self, first: Access, second: Access) -> bool:
        """Settles most pairs that cannot collide, far more cheaply than solving."""
        assert first.target is not None and second.target is not None
        is_global = isinstance(first.target.root, int)
        ours, theirs = self._ranges_of(first), self._ranges_of(second)
        phases = Number(first.phase, ours), Number(second.phase, theirs)
        if not is_global and not can_differ_by(Range(0, 0), *phases):
            return True
        offsets = Number(first.target.offset, ours), Number(second.target.offset, theirs)
        touching = Range(1 - first.size, second.size - 1)
        identity = set(mentioned(both(*self._values.thread, *self._values.block * is_global)))
        return not can_differ_by(touching, *offsets) or only_one_thread(
            touching, *offsets, identity
        )

    def _ranges_of(self, access: Access) -> Ranges:
        if access not in self._ranges:
            assert access.target is not None
            forms = both(
                access.target.offset, access.phase, *self._values.thread, *self._values.block
            )
            self._ranges[access] = ranges_where(access.reached, self._symbols, mentioned(forms))
        return self._ranges[access]

    def happens(self, access: Access, surely: bool = False) -> Formula:
        assert access.target is not None
        symbols, reached = self._symbols, access.reached
        if surely:
            reached = map_inequalities(reached, lambda f: FALSE if symbols.is_opaque(f) else f)
        indices = *self._values.block, *self._values.thread
        return both(reached, symbols.facts(reached, access.target.offset, access.phase, *indices))

    def _twin(self, form: Form) -> Form:
        shift = len(self._symbols)
        return Form(form.constant, tuple((symbol + shift, each) for symbol, each in form.terms))
