"""A class's marks as CSV and JSON."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Mapping
from dataclasses import asdict

from bgc.testing._mark import Mark

Marks = Mapping[str, Mapping[str, Mark]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def total(marks: Mapping[str, Mark]) -> float:
    return round(sum(mark.points for mark in marks.values()), 6)


def to_json(marks: Marks) -> str:
    submissions = [
        {
            "file": name,
            "points": total(own),
            "exercises": {title: asdict(mark) for title, mark in own.items()},
        }
        for name, own in marks.items()
    ]
    return json.dumps({"version": 1, "submissions": submissions}, indent=2) + "\n"


def to_csv(marks: Marks) -> str:
    """All text is quoted, so that no separator of any locale can split a cell."""
    titles = list(next(iter(marks.values())))
    rows: list[list[str | float]] = [["file", *titles, "total", "out of", "not marked", "feedback"]]
    for name, own in marks.items():
        points = [mark.points for mark in own.values()]
        out_of = round(sum(mark.out_of for mark in own.values()), 6)
        unmarked = ", ".join(title for title, mark in own.items() if mark.outcome == "not-marked")
        rows.append([name, *points, total(own), out_of, unmarked, _feedback(own)])
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _feedback(marks: Mapping[str, Mark]) -> str:
    """What several exercises share, such as a compile error, is said once."""
    titles: dict[str, list[str]] = {}
    for title, mark in marks.items():
        if not mark:
            titles.setdefault(mark.feedback, []).append(title)
    return "\n\n".join(f"{', '.join(each)}: {feedback}" for feedback, each in titles.items())


def _inert(cell: str | float) -> str | float:
    """A spreadsheet would run a file name such as `=HYPERLINK(...).cu`."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
