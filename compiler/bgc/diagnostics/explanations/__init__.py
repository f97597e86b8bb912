"""Each code at more length, from the TOML files here.

An example is written once, as a diff: `-` lines are in the wrong version only, and `+` lines in the
right one. Tests run both.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Explanation:
    text: str
    example: str = ""
    language: str = "cuda"

    @property
    def wrong(self) -> str:
        return self._without("+")

    @property
    def right(self) -> str:
        return self._without("-")

    def _without(self, mark: str) -> str:
        return "".join(f"{line[1:]}\n" for line in self.example.splitlines() if line[:1] != mark)


@cache
def explanations() -> dict[str, Explanation]:
    """By the name of the code."""
    return {
        name: Explanation(**entry)
        for path in sorted(Path(__file__).parent.glob("*.toml"))
        for name, entry in tomllib.loads(path.read_text("utf-8")).items()
    }
