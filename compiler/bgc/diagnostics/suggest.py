"""Hints for misspelt names."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, candidates: Iterable[str]) -> str:
    """A hint that names the candidate most like `word`; empty if none is much like it."""
    matches = get_close_matches(word, list(candidates), n=1, cutoff=0.75)
    return f"did you mean '{matches[0]}'?" if matches else ""
