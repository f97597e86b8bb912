"""Keeps what has been made from a function, for as long as edits leave the function the same."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from bgc import ir
from bgc.analysis.fingerprint import Move, kept_across_edits
from bgc.wasm.allocation import Site
from bgc.wasm.writer.unit import UNITS, Compiled

T = TypeVar("T")


def across_edits(
    function: ir.Function, key: Hashable, build: Callable[[], T], moved: Callable[[T, Move], T]
) -> T:
    return kept_across_edits(UNITS, function, key, build, moved)


def moved_code(code: Compiled, move: Move) -> Compiled:
    sites = [_moved_site(site, move) for site in code.sites]
    return replace(code, sites=sites, globals=list(map(move.variable, code.globals)))


def _moved_site(site: Site, move: Move) -> Site:
    span, subject = site
    if isinstance(subject, ir.Variable):
        return Site(move.span(span), move.variable(subject))
    return Site(move.span(span), subject and move.node(subject))
