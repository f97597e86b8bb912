"""A view as plain HTML, for exported notebooks and front ends without widgets.

It is saved with every notebook that shows an inspector, so it is kept short.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

from bgc_widget.views.words import Json

MOST_LINES = 80
_MOST_ENTRIES = 12
_LONGEST_LINE = 200
_TONES = {"plain": "#8b949e", "good": "#2da44e", "warning": "#d4a72c", "error": "#e5484d"}
_RULE = "1px solid #8884"
_FRAME = f"border: {_RULE}; border-radius: 6px; padding: 8px 12px; font-size: 13px"
_CODE = (
    "margin: 4px 0 0; max-height: 26em; overflow: auto; background: none; "
    "font-family: monospace; font-size: 11.5px; line-height: 1.5; white-space: pre-wrap"
)


def to_html(kernel: str, view: Json) -> str:
    code = view["code"]
    facts = escape(" · ".join(code["facts"])) if code else ""
    parts = [
        f"<div>{_dot(view['tone'])} <b>{escape(kernel)}</b>: {_prose(view['verdict'])}</div>",
        *map(_finding, view["findings"][:_MOST_ENTRIES]),
        f'<div style="opacity: 0.7">{facts}</div>',
    ]
    panes = [_pane("Source", _source(view))]
    if code:
        panes += [
            _pane("IR", _listing(code["ir"]["text"].split("\n"))),
            _pane("WGSL", _listing(code["wgsl"]["text"].split("\n"))),
            _pane("Bindings", _entries(code["bindings"])),
            _pane("Lowering plan", _entries(code["features"])),
        ]
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="{_FRAME}">{"".join(parts)}'
        f'<div style="display: flex; flex-wrap: wrap">{"".join(panes)}</div></div>'
    )


def _dot(tone: str) -> str:
    return f'<span style="color: {_TONES[tone]}">●</span>'


def _prose(text: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))


def _finding(finding: Json) -> str:
    where = f" (line {finding['place'][0]})" if finding["place"] else ""
    hint = f"<br>Hint: {_prose(finding['hint'])}" if finding["hint"] else ""
    style = f"margin: 6px 0; padding-left: 8px; border-left: 3px solid {_TONES[finding['tone']]}"
    message = f"<b>{escape(finding['code'])}</b>{where}: {_prose(finding['message'])}"
    return f'<div style="{style}">{message}{hint}</div>'


def _pane(title: str, body: str) -> str:
    style = "flex: 1 1 30%; min-width: 16em; margin: 8px 12px 0 0"
    return f'<details open style="{style}"><summary><b>{title}</b></summary>{body}</details>'


def _source(view: Json) -> str:
    """Of a long file, the part that the kernel is in."""
    lines = view["source"]["text"].rstrip().split("\n")
    first = next((at for at, line in enumerate(lines) if line), 0)
    if len(lines) > MOST_LINES and view["code"]:
        first = view["code"]["line"] - 1
    return _listing([f"{at:>3}  {line}" for at, line in enumerate(lines[first:], first + 1)])


def _listing(lines: list[str]) -> str:
    shown = [line[:_LONGEST_LINE] for line in lines[:MOST_LINES]]
    if len(lines) > MOST_LINES:
        shown.append(f"… and {len(lines) - MOST_LINES:,} more lines")
    text = escape("\n".join(shown), quote=False)
    return f'<pre style="{_CODE}">{text}</pre>'


def _entries(entries: Iterable[Json]) -> str:
    return "".join(
        f"<div>{_dot(each['tone'])} {escape(each['tag'])}: {_prose(each['title'])} "
        f'<span style="opacity: 0.7">{_prose(each["detail"])}</span></div>'
        for each in list(entries)[:_MOST_ENTRIES]
    )
