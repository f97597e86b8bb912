"""Reads neighbouring 8- and 16-bit elements as whole words, each word once."""

from __future__ import annotations

from itertools import pairwise

from bgc import ir
from bgc.analysis.ranges import RangeFacts
from bgc.lowering import build
from bgc.lowering.tuning.buffers import WORD, Buffers, Spot, bit_in_word, straddling
from bgc.lowering.tuning.near_reads import Read, ReadJoiner

# Where the alignment is unknown, fewer elements than this are as cheap to read one by one.
_LEAST_UNALIGNED = 3


def join_loads(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body:
    return _Words(buffers, facts).join(body)


def share_positions(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body:
    """Shorts that lie whole words apart find their word, and their half of it, once."""
    return _Strides(buffers, facts).join(body)


class _Words(ReadJoiner):
    def is_wanted(self, place: ir.Element) -> bool:
        return isinstance(place.type, ir.IntType) and place.type.size < WORD

    def clusters(self, reads: list[Read]) -> list[list[Read]]:
        """In order of offset, cut where a word or more lies between two."""
        clusters: list[list[Read]] = []
        for read in sorted(reads, key=lambda each: each[1].offset):
            if not clusters or read[1].offset - clusters[-1][-1][1].end >= WORD:
                clusters.append([])
            clusters[-1].append(read)
        return clusters

    def read(self, first: Spot, spots: list[Spot], out: list[ir.Stmt]) -> list[ir.Expr]:
        is_aligned = first.line.is_aligned
        start = spots[0].offset - spots[0].offset % WORD * is_aligned
        if is_aligned:
            count = -(-(max(spot.end for spot in spots) - start) // WORD)
        else:
            count = -(-(max(spot.offset for spot in spots) - start) // WORD) + 1
        is_worth_it = is_aligned or len({spot.offset for spot in spots}) >= _LEAST_UNALIGNED
        one_size = len({spot.place.type.size for spot in spots}) == 1
        is_inside = self.buffers.holds_words(first, start, start + WORD * (count - 1))
        length, left_over = divmod(self.buffers.sizes[first.line.buffer], WORD)
        may_clamp = not (is_aligned or left_over) and self.buffers.holds_words(
            first, start, start + WORD * (count - 2)
        )
        if not (is_worth_it and one_size and (is_inside or may_clamp)):
            return []
        at = build.hold("at", first.byte_index(start), out)
        indices = [build.binary(build.binary(at, ">>", 2), "+", k) for k in range(count)]
        if not is_inside:  # No read that is made needs a word past the end.
            indices[-1] = build.intrinsic("min", at.span, indices[-1], build.u32(length - 1))
        words = [build.hold("word", build.load(self.buffers.word(first, k)), out) for k in indices]
        if not is_aligned:
            pairs = pairwise([*words, words[-1]])
            words = [build.hold("word", straddling(*pair, bit_in_word(at)), out) for pair in pairs]

        def value(spot: Spot) -> ir.Expr:
            word, byte = divmod(spot.offset - start, WORD)
            return build.convert(build.binary(words[word], ">>", 8 * byte), spot.place.type)

        return list(map(value, spots))


class _Strides(ReadJoiner):
    def is_wanted(self, place: ir.Element) -> bool:
        return isinstance(place.type, ir.IntType) and place.type.size == 2

    def clusters(self, reads: list[Read]) -> list[list[Read]]:
        halves = ([each for each in reads if each[1].offset % WORD == half] for half in (0, 2))
        return [each for each in halves if len(each) > 1]

    def read(self, first: Spot, spots: list[Spot], out: list[ir.Stmt]) -> list[ir.Expr]:
        if not all(self.buffers.holds_words(each, each.offset, each.offset) for each in spots):
            return []
        at = build.hold("at", first.byte_index(first.offset), out)
        index = build.hold("at", build.binary(at, ">>", 2), out)
        shift = build.hold("shift", bit_in_word(at), out)

        def value(spot: Spot) -> ir.Expr:
            words = (spot.offset - first.offset) // WORD
            own = build.binary(index, "+" if words >= 0 else "-", abs(words))
            word = build.load(self.buffers.word(spot, own))
            return build.convert(build.binary(word, ">>", shift), spot.place.type)

        return list(map(value, spots))
