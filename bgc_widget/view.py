"""What the inspector shows, as plain data. frontend/src/inspector/model.ts mirrors these types.

In a row, `lines` are the lines of the source that it belongs to, counted from 1.
"""

from __future__ import annotations

from typing import Literal, TypedDict

from bgc_widget.highlight import Token

Tone = Literal["plain", "good", "warning", "error"]


class CodeRow(TypedDict):
    number: int
    tokens: list[Token]
    lines: list[int]


class Entry(TypedDict):
    tag: str
    tone: Tone
    title: str
    detail: str
    lines: list[int]


class Pane(TypedDict):
    id: str
    title: str
    note: str
    code: list[CodeRow]
    entries: list[Entry]


class View(TypedDict):
    verdict: str
    tone: Tone
    facts: list[str]
    findings: list[Entry]
    panes: list[Pane]


PANE_TITLES = {
    "source": "Source",
    "ir": "IR",
    "wgsl": "WGSL",
    "bindings": "Bindings",
    "plan": "Lowering plan",
}
