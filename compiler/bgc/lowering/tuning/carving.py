"""Splits shared memory that a kernel carves into parts, so that each gets cells that suit it."""

from __future__ import annotations

from collections import defaultdict

from bgc import ir
from bgc.analysis.ranges import Assumptions, Range, analyze_ranges
from bgc.lowering import build
from bgc.lowering.addresses import DirectView
from bgc.lowering.arguments import BUFFER_ALIGNMENT
from bgc.lowering.census import Holder, accesses_in, holders_of
from bgc.lowering.editing import replace_elements
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.passes.building import with_body

_Part = list[tuple[Range, ir.Element]]


def split_shared(kernel: ir.Function, known: Assumptions, buffers: Buffers) -> ir.Function:
    """Only where a narrow store would make all of it atomic, and every access is proved."""
    body, addresses = kernel.body or (), buffers.addresses
    places: dict[Holder, list[ir.Element]] = defaultdict(list)
    mixed: dict[ir.Variable, None] = {}
    for place, access in accesses_in(*body):
        for holder in holders_of(addresses.view_of(place)):
            places[holder].append(place)
            is_narrow = access.writes and place.type.size < WORD
            if is_narrow and isinstance(holder, ir.Variable) and holder.space is ir.Space.SHARED:
                mixed[holder] = None
    mixed = {v: None for v in mixed if len({place.type.size for place in places[v]}) > 1}
    if not mixed:
        return kernel
    facts = analyze_ranges(kernel, known)
    moved: dict[ir.Element, tuple[ir.Variable, int]] = {}
    for variable in mixed:
        if not all(buffers.is_proved(place, facts) for place in places[variable]):
            continue
        for part in _parts(
            [(_bytes(each, facts.range(each.index)), each) for each in places[variable]]
        ):
            start = part[0][0].low // BUFFER_ALIGNMENT * BUFFER_ALIGNMENT
            type_ = ir.ArrayType(ir.U8, max(bytes_.high for bytes_, _ in part) + 1 - start)
            own = ir.Variable(variable.name, type_, variable.span, ir.Space.SHARED)
            moved |= {place: (own, start) for _, place in part}

    def move(place: ir.Element, index: ir.Expr) -> ir.Element | None:
        if place not in moved:
            return None
        (own, start), size = moved[place], place.type.size
        index = build.binary(index, "-", start // size)
        return addresses.element(DirectView(own, size), place.type, index, place.span)

    return with_body(kernel, replace_elements(body, move))


def _bytes(place: ir.Element, indices: Range) -> Range:
    size = place.type.size
    return Range(indices.low * size, indices.high * size + size - 1)


def _parts(accesses: _Part) -> list[_Part]:
    """Groups of accesses that share no byte with any other group."""
    parts: list[_Part] = []
    end = -1
    for access in sorted(accesses, key=lambda each: each[0]):
        if access[0].low > end:
            parts.append([])
        parts[-1].append(access)
        end = max(end, access[0].high)
    return parts
