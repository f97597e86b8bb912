"""Where in its buffer an access lies, for a launch whose sizes are known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bgc import ir
from bgc.analysis.affine import Range, Terms
from bgc.analysis.ranges import RangeFacts
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import Holder, accesses_in, holders_of

WORD = 4


class Line(NamedTuple):
    """The bytes of a buffer that lie at constant distances from one another."""

    buffer: ir.Variable
    terms: Terms

    @property
    def is_aligned(self) -> bool:
        """Whether its offsets count from the start of a word."""
        return self.is_aligned_to(WORD)

    def is_aligned_to(self, size: int) -> bool:
        return all(coefficient % size == 0 for _, coefficient in self.terms)


class Spot(NamedTuple):
    """An access at `offset` along a line. `bytes` is the range of its start in the buffer."""

    place: ir.Element
    line: Line
    offset: int
    bytes: Range

    @property
    def end(self) -> int:
        return self.offset + self.place.type.size

    def byte_index(self, offset: int) -> ir.Expr:
        """Where in the buffer another offset of its line is."""
        own = build.binary(build.convert(self.place.index, ir.U32), "*", self.place.type.size)
        distance = offset - self.offset
        return build.binary(own, "+" if distance >= 0 else "-", abs(distance))


@dataclass(frozen=True)
class Buffers:
    """`sizes` has the bytes in each of the launch's buffers. A `fenced` kernel has those
    that it writes as atomics.
    """

    addresses: Addresses
    sizes: Mapping[ir.Variable, int]
    fenced: bool = False

    def holding(self, place: ir.Element) -> ir.Variable | None:
        view = self.addresses.view_of(place)
        return (
            view.variable if isinstance(view, DirectView) and view.variable in self.sizes else None
        )

    def count_stores(self, body: ir.Body) -> Counter[ir.Variable]:
        """How many statements write each buffer."""
        written = (self.holding(place) for place, access in accesses_in(*body) if access.writes)
        return Counter(filter(None, written))

    def written_by(self, *code: ir.Stmt) -> set[Holder]:
        """All that it may write, buffers or not."""
        places = (place for place, access in accesses_in(*code) if access.writes)
        return {each for place in places for each in holders_of(self.addresses.view_of(place))}

    def is_proved(self, place: ir.Element, facts: RangeFacts) -> bool:
        """Whether it is sure to be inside its variable, and aligned."""
        return facts.range(place.index).within(0, self.length(place) - 1)

    def length(self, place: ir.Element) -> int:
        """The elements in its variable; none if its index does not count elements of one."""
        view = self.addresses.view_of(place)
        if not isinstance(view, DirectView) or view.unit != place.type.size:
            return 0
        return min(self.sizes.get(view.variable, view.variable.type.size), ir.I32.max) // view.unit

    def spot(self, place: ir.Element, facts: RangeFacts) -> Spot | None:
        buffer, form, size = self.holding(place), facts.form(place.index), place.type.size
        if buffer is None or form is None or not self.is_proved(place, facts):
            return None
        offset, terms = form.times(size)
        low, high = facts.range(place.index)
        return Spot(place, Line(buffer, terms), offset, Range(low * size, high * size))

    def holds_words(self, spot: Spot, first: int, last: int) -> bool:
        """Whether the buffer has the whole of each word between two offsets of the spot's line."""
        low, high = spot.bytes.low + first - spot.offset, spot.bytes.high + last - spot.offset
        return low >= 0 and high // WORD < self.sizes[spot.line.buffer] // WORD

    def word(self, spot: Spot, index: ir.Expr) -> ir.Element:
        view = DirectView(spot.line.buffer, WORD)
        return self.addresses.element(view, ir.U32, index, spot.place.span)


def straddling(low: ir.Expr, high: ir.Expr, shift: ir.Expr) -> ir.Expr:
    """The word that starts `shift` bits, up to 32, into a pair. A GPU has one operation for it."""
    upper = build.binary(build.convert(high, ir.U64), "<<", 32)
    pair = build.binary(upper, "|", build.convert(low, ir.U64))
    return build.convert(build.binary(pair, ">>", shift), ir.U32)


def bit_in_word(byte_index: ir.Expr) -> ir.Expr:
    return build.binary(build.binary(byte_index, "&", WORD - 1), "*", 8)
