"""Writes neighbouring 8- and 16-bit elements as whole words, which need no atomic operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from bgc import ir
from bgc.analysis.effects import written_variable
from bgc.analysis.loops import mentioned
from bgc.analysis.pointers import Elsewhere
from bgc.analysis.ranges import RangeFacts
from bgc.analysis.uniformity import WARP_SIZE
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.editing import expand
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot, bit_in_word, straddling
from bgc.lowering.tuning.waiting import Write, waiting_stores
from bgc.passes.building import zero


def join_stores(body: ir.Body, buffers: Buffers, facts: RangeFacts, has_warps: bool) -> ir.Body:
    return _Joiner(buffers, facts, has_warps).body(body, frozenset())


def sink_stores(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body:
    """Makes one narrow store of those that end both arms of an `if`, so that it can be joined."""

    def target(arm: ir.Body) -> ir.Element | None:
        match arm[-1:]:
            case (ir.Store(_, ir.Element() as place, _, False),) if place.type.size < WORD:
                return place if buffers.spot(place, facts) else None
        return None

    def sink(branch: ir.Stmt) -> list[ir.Stmt]:
        first, second = (
            map(target, walk.bodies(branch)) if isinstance(branch, ir.If) else (None, None)
        )
        # Equal forms are not enough: each holds only in its own arm.
        if not (first and second and _spelling(first) == _spelling(second)):
            return [branch]
        inside = set(map(written_variable, walk.statements([branch])))
        if mentioned(first.index, inside) or any(accesses_in(first.index)):
            return [branch]
        chosen = ir.Variable("chosen", first.type, branch.span)

        def keeping(arm: ir.Body) -> ir.Body:
            return (*arm[:-1], walk.replace(arm[-1], place=build.var(chosen)))

        declaration = build.declare(chosen, zero(chosen.type), branch.span)
        store = build.store(first, chosen, branch.span)
        return [declaration, walk.map_bodies(branch, keeping), store]

    return expand(body, sink)


def _spelling(place: ir.Place) -> list[list[object]]:
    details = ("type", "op", "value", "variable", "builtin")
    nodes = walk.descendants(place)
    return [[type(node), *(getattr(node, name, None) for name in details)] for node in nodes]


class _Joiner:
    def __init__(self, buffers: Buffers, facts: RangeFacts, has_warps: bool) -> None:
        self._buffers = buffers
        self._facts = facts
        self._has_warps = has_warps

    def body(self, body: ir.Body, afterwards: frozenset[Holder]) -> ir.Body:
        """Each joined store only keeps its value, and the last of a run writes them all.

        `afterwards` has what the thread may access once it leaves the body.
        """
        later = self._accessed_from(body, afterwards)
        result: list[list[ir.Stmt]] = []
        for position, statement in enumerate(body):
            next_ = position if isinstance(statement, ir.Loop) else position + 1
            result.append([walk.map_bodies(statement, partial(self.body, afterwards=later[next_]))])
        groups = waiting_stores(body, self._buffers, self._facts, range(WORD))
        runs = ((run, group[-1].position) for group in groups for run in _whole_words(group))
        for run, end_of_group in runs:
            start, end = run[0].spot.offset, run[-1].spot.end
            final, last, _ = max(run, key=lambda write: write.position)
            if not self._buffers.holds_words(last, start, end - 1):
                continue
            words: dict[int, ir.Expr] = {}
            for position, spot, value in run:
                result[position] = []
                unsigned = build.convert(value, ir.IntType(8 * value.type.size, False))
                bits = build.hold("part", build.convert(unsigned, ir.U32), result[position])
                number, byte = divmod(spot.offset - start, WORD)
                placed = build.binary(bits, "<<", 8 * byte)
                words[number] = build.binary(words[number], "|", placed) if byte else placed
            # A lane may run ahead of the neighbour that stores its tail, so it must not look back.
            is_done = not later[end_of_group + 1] & {last.line.buffer, Elsewhere.ANYWHERE}
            hands_on = self._has_warps and is_done
            self._write(last, start, list(words.values()), hands_on, result[final])
        return tuple(each for statements in result for each in statements)

    def _accessed_from(
        self, body: ir.Body, afterwards: frozenset[Holder]
    ) -> list[frozenset[Holder]]:
        """For each position, and for the end, what the thread may access from there on."""
        later = [afterwards]
        for statement in reversed(body):
            views = (self._buffers.addresses.view_of(place) for place, _ in accesses_in(statement))
            later.append(later[-1].union(*map(holders_of, views)))
        return later[::-1]

    def _write(
        self, spot: Spot, start: int, values: Sequence[ir.Expr], hands_on: bool, out: list[ir.Stmt]
    ) -> None:
        span, at = spot.place.span, build.hold("at", spot.byte_index(start), out)

        def word(number: int) -> ir.Element:
            return self._buffers.word(spot, build.binary(build.binary(at, ">>", 2), "+", number))

        if spot.line.is_aligned:
            out += (ir.Store(span, word(number), value) for number, value in enumerate(values))
            return
        # The values straddle words. The last word is empty where they happen to be aligned.
        shift = build.hold("shift", bit_in_word(at), out)
        rest = build.binary(build.u32(32, span), "-", shift)
        nothing = build.u32(0, span)
        padded: list[ir.Expr] = [
            nothing,
            *(build.hold("word", value, out) for value in values),
            nothing,
        ]
        head, *inner, tail = (
            build.hold("word", straddling(*pair, rest), out) for pair in pairwise(padded)
        )
        out += (ir.Store(span, word(number), value) for number, value in enumerate(inner, 1))
        own = build.binary(build.u32(ir.U32.max, span), "<<", shift)
        before, follows, is_followed = (
            self._meet_neighbours(at, tail, len(values), out)
            if hands_on
            else (nothing, build.FALSE, build.FALSE)
        )
        is_whole = build.binary(shift, "==", 0)
        whole = ir.Store(span, word(0), build.binary(head, "|", before))
        part = _store_part(word(0), head, ir.Unary(ir.U32, span, "~", own))
        out.append(ir.If(span, build.binary(follows, "||", is_whole), (whole,), part))
        ends_here = build.negation(build.binary(is_followed, "||", is_whole))
        out.append(ir.If(span, ends_here, _store_part(word(len(values)), tail, own)))

    def _meet_neighbours(
        self, at: ir.Expr, tail: ir.Expr, count: int, out: list[ir.Stmt]
    ) -> tuple[ir.Expr, ir.Expr, ir.Expr]:
        """The tail that this lane goes on from, whether there is one, and whether its own is."""
        span = at.span
        lane = build.binary(build.intrinsic("invocation_index", span), "%", WARP_SIZE)
        previous = build.binary(build.binary(lane, "+", WARP_SIZE - 1), "%", WARP_SIZE)
        present = build.result_of("subgroup_ballot", out, build.TRUE)
        its_start = build.result_of("subgroup_shuffle", out, at, previous)
        its_tail = build.result_of("subgroup_shuffle", out, tail, previous)
        is_there = build.has_bits(build.binary(build.binary(present, "<<", 1), ">>", lane), 1)
        adjoins = build.binary(build.binary(its_start, "+", WORD * count), "==", at)
        follows = build.hold("follows", build.both(is_there, adjoins), out)
        followers = build.result_of("subgroup_ballot", out, follows)
        is_followed = build.has_bits(build.binary(followers, ">>", lane), 2)
        return build.select(follows, its_tail, 0), follows, is_followed


def _store_part(word: ir.Element, bits: ir.Expr, others: ir.Expr) -> ir.Body:
    address, span = build.address(word), word.span
    return (
        build.perform("atomic_and", address, build.binary(bits, "|", others), span=span),
        build.perform("atomic_or", address, bits, span=span),
    )


def _whole_words(group: list[Write]) -> Iterator[list[Write]]:
    """The runs of stores with no gap between them, cut to whole words."""
    runs: list[list[Write]] = []
    for write in sorted(group, key=lambda each: each.spot.offset):
        if runs and runs[-1][-1].spot.end == write.spot.offset:
            runs[-1].append(write)
        elif not (write.spot.line.is_aligned and write.spot.offset % WORD):
            runs.append([write])
    for run in runs:
        in_word = WORD // run[0].spot.place.type.size
        if whole := len(run) - len(run) % in_word:
            yield run[:whole]
