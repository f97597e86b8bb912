"""Counts in elements the indices that count bytes, as those of pitched rows do."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.lowering import build
from bgc.lowering.addresses import Addresses, DirectView
from bgc.lowering.census import accesses_in
from bgc.lowering.editing import replace_elements
from bgc.passes.building import with_body
from bgc.passes.fold import fold


def count_in_elements(kernel: ir.Function, known: Assumptions, addresses: Addresses) -> ir.Function:
    """Where the launch's numbers show an index to be a whole number of them."""
    body = kernel.body or ()
    views = {place: addresses.view_of(place) for place, _ in accesses_in(*body)}
    finer = {
        place: view
        for place, view in views.items()
        if isinstance(view, DirectView) and view.unit < place.type.size
    }
    if not finer:
        return kernel
    facts = analyze_ranges(kernel, known)

    def change(place: ir.Element, index: ir.Expr) -> ir.Element | None:
        if (view := finer.get(place)) is None or (form := facts.form(place.index)) is None:
            return None
        size = place.type.size
        units = size // view.unit
        if not (form.is_multiple_of(units) and facts.range(place.index).within(0, ir.I32.max)):
            return None
        # With its constant outside the quotient, a driver shares the rest between neighbours.
        constant = form.constant if 0 < form.constant <= facts.range(place.index).low else 0
        rest = fold(build.binary(build.convert(index, ir.U32), "-", constant))
        index = fold(build.binary(build.binary(rest, "/", units), "+", constant // units))
        return addresses.element(view._replace(unit=size), place.type, index, place.span)

    return with_body(kernel, replace_elements(body, change))
