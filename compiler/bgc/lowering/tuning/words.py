"""Stores words of narrow elements at any byte of a buffer, with atomics only for parts of words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from bgc import ir
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot, bit_in_word, straddling
from bgc.passes.building import unsigned


def placed(value: ir.Expr, byte: int) -> ir.Expr:
    """A narrow value's bits, from a byte of a word on."""
    bits = build.convert(value, unsigned(value.type.size))
    return build.binary(build.convert(bits, ir.U32), "<<", 8 * byte)


@dataclass(frozen=True)
class Destination:
    """The byte `at` of a spot's line. If it `hands_on`, the next lane may store its last part."""

    buffers: Buffers
    spot: Spot
    at: ir.Expr
    hands_on: bool

    def write(self, values: Sequence[ir.Expr], out: list[ir.Stmt]) -> None:
        span = self.at.span
        if self.spot.line.is_aligned:
            out += (ir.Store(span, self._word(k), value) for k, value in enumerate(values))
            return
        shift = build.hold("shift", bit_in_word(self.at), out)
        head, *inner, tail = _spread(values, shift, out)
        out += (ir.Store(span, self._word(k), value) for k, value in enumerate(inner, 1))
        own = build.binary(build.u32(ir.U32.max, span), "<<", shift)
        (before,), follows, is_followed = self._meet_neighbours([tail], len(values), out)
        is_whole = build.binary(shift, "==", 0)
        whole = ir.Store(span, self._word(0), build.binary(head, "|", before))
        part = _store_part(self._word(0), head, _inverse(own))
        out.append(ir.If(span, build.binary(follows, "||", is_whole), (whole,), part))
        ends_here = build.negation(build.binary(is_followed, "||", is_whole))
        out.append(ir.If(span, ends_here, _store_part(self._word(len(values)), tail, own)))

    def write_masked(
        self, values: Sequence[ir.Expr], masks: Sequence[ir.Expr], out: list[ir.Stmt]
    ) -> None:
        """Only the bits that the masks have. The values have no others, and `at` may be -3."""
        values, masks = list(values), list(masks)
        if not self.spot.line.is_aligned:
            count, shift = len(values), build.hold("shift", bit_in_word(self.at), out)
            values, masks = _spread(values, shift, out), _spread(masks, shift, out)
            before, _, is_followed = self._meet_neighbours([values[-1], masks[-1]], count, out)
            values[0] = build.hold("word", build.binary(values[0], "|", before[0]), out)
            masks[0] = build.hold("mask", build.binary(masks[0], "|", before[1]), out)
            masks[-1] = build.hold("mask", build.select(is_followed, 0, masks[-1]), out)
        for k, (value, mask) in enumerate(zip(values, masks, strict=True)):
            span, word = self.at.span, self._clamped_word(k)
            part = build.when(
                build.binary(mask, "!=", 0), *_store_part(word, value, _inverse(mask))
            )
            is_whole = build.binary(mask, "==", ir.U32.max)
            out.append(ir.If(span, is_whole, (ir.Store(span, word, value),), (part,)))

    def _word(self, number: int) -> ir.Element:
        index = build.binary(build.binary(self.at, ">>", 2), "+", number)
        return self.buffers.word(self.spot, index)

    def _clamped_word(self, number: int) -> ir.Element:
        """A word that lies outside the buffer has an empty mask, so any other will do for it."""
        first = build.convert(build.binary(build.convert(self.at, ir.I32), ">>", 2), ir.U32)
        span, last = self.at.span, self.buffers.sizes[self.spot.line.buffer] // WORD - 1
        index = build.intrinsic(
            "min", span, build.binary(first, "+", number), build.u32(last, span)
        )
        return self.buffers.word(self.spot, index)

    def _meet_neighbours(
        self, tails: Sequence[ir.Expr], count: int, out: list[ir.Stmt]
    ) -> tuple[list[ir.Expr], ir.Expr, ir.Expr]:
        """The tails that this lane goes on from, whether there are any, and whether its own are."""
        at, span = self.at, self.at.span
        if not self.hands_on:
            return [build.u32(0, span) for _ in tails], build.FALSE, build.FALSE
        lane = build.binary(build.intrinsic("invocation_index", span), "%", WARP_SIZE)
        previous = build.binary(build.binary(lane, "+", WARP_SIZE - 1), "%", WARP_SIZE)
        present = build.result_of("subgroup_ballot", out, build.TRUE)
        its_start, *its_tails = (
            build.result_of("subgroup_shuffle", out, each, previous) for each in (at, *tails)
        )
        is_there = build.has_bits(build.binary(build.binary(present, "<<", 1), ">>", lane), 1)
        adjoins = build.binary(build.binary(its_start, "+", WORD * count), "==", at)
        follows = build.hold("follows", build.both(is_there, adjoins), out)
        followers = build.result_of("subgroup_ballot", out, follows)
        is_followed = build.has_bits(build.binary(followers, ">>", lane), 2)
        return [build.select(follows, each, 0) for each in its_tails], follows, is_followed


def _spread(values: Sequence[ir.Expr], shift: ir.Expr, out: list[ir.Stmt]) -> list[ir.Expr]:
    """The words that they straddle. The last is empty where they happen to be aligned."""
    rest, nothing = build.binary(build.u32(32, shift.span), "-", shift), build.u32(0, shift.span)
    padded: list[ir.Expr] = [nothing, *(build.hold("word", each, out) for each in values), nothing]
    return [build.hold("word", straddling(*pair, rest), out) for pair in pairwise(padded)]


def _inverse(bits: ir.Expr) -> ir.Expr:
    return ir.Unary(ir.U32, bits.span, "~", bits)


def _store_part(word: ir.Element, bits: ir.Expr, others: ir.Expr) -> ir.Body:
    address, span = build.address(word), word.span
    return (
        build.perform("atomic_and", address, build.binary(bits, "|", others), span=span),
        build.perform("atomic_or", address, bits, span=span),
    )
