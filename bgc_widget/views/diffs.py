"""What a pass, or an edit, changed."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from bgc_widget.scene import Scene
from bgc_widget.views import words
from bgc_widget.views.code import MOST_ROWS
from bgc_widget.views.words import Json, Place

Line = tuple[str, Place | None]

_CONTEXT = 3
# Temporaries and repeated names are numbered in order, so one more renumbers all that follow.
_NUMBERING = re.compile(r"(?<=%)\d+|(?<=[A-Za-z_])\.\d+")


def passes(scene: Scene) -> list[Json]:
    found = []
    for index, (title, _) in enumerate(scene.passes):
        changes = [row["change"] for row in pass_diff(scene, index)]
        added, removed = changes.count("added"), changes.count("removed")
        found.append({"title": title, "added": added, "removed": removed})
    return found


def pass_diff(scene: Scene, index: int) -> list[Json]:
    """The first has nothing before it, and is shown whole."""
    after = _lines(scene, index)
    if index == 0:
        return _rows("same", after)
    return diff(_lines(scene, index - 1), after, lambda text: _NUMBERING.sub("", text))


def diff(
    before: Sequence[Line], after: Sequence[Line], key: Callable[[str], str] = str
) -> list[Json]:
    """Empty if nothing differs. Lines are compared by their `key`."""
    old, new = ([key(text) for text, _ in lines] for lines in (before, after))
    rows: list[Json] = []
    done = 0
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        rows += _gap(hunk[0][3] - done)
        for tag, old_start, old_end, start, done in hunk:
            if tag != "equal":
                rows += _rows("removed", before[old_start:old_end])
            rows += _rows("same" if tag == "equal" else "added", after[start:done])
    return rows and rows + _gap(len(after) - done)


def _lines(scene: Scene, index: int) -> list[Line]:
    _, listing = scene.passes[index]
    pairs = list(zip(listing.text.split("\n"), listing.spans, strict=False))
    lines = [(text, words.place(span, scene.file)) for text, span in pairs[:MOST_ROWS]]
    rest = len(pairs) - MOST_ROWS
    return [*lines, (f"// and {words.count(rest, 'more line')}", None)] if rest > 0 else lines


def _rows(change: str, lines: Sequence[Line]) -> list[Json]:
    return [{"change": change, "text": text, "place": place} for text, place in lines]


def _gap(count: int) -> list[Json]:
    return _rows("gap", [(f"{words.count(count, 'line')} unchanged", None)] if count else [])
