"""A view as plain HTML, for exported notebooks and front ends without widgets."""

from __future__ import annotations

from html import escape

from bgc_widget.view import CodeRow, Entry, Pane, View

_COLUMN = "flex: 1 1 30%; min-width: 18em"
_CODE = (
    "max-height: 26em; overflow: auto; font-family: monospace; font-size: 12px; white-space: pre"
)


def to_html(kernel: str, view: View) -> str:
    heading = escape(" · ".join([view["verdict"], *view["facts"]]))
    findings = "".join(map(_entry, view["findings"]))
    panes = "".join(map(_pane, view["panes"]))
    return (
        f"<p><b><code>{escape(kernel)}</code></b> {heading}</p>{findings}"
        f'<div class="tex2jax_ignore mathjax_ignore" style="display: flex; flex-wrap: wrap; '
        f'gap: 1em">{panes}</div>'
    )


def _pane(pane: Pane) -> str:
    code = "\n".join(map(_line, pane["code"]))
    body = f'<pre style="{_CODE}">{code}</pre>' if code else "".join(map(_entry, pane["entries"]))
    title = f"<b>{escape(pane['title'])}</b> {escape(pane['note'])}"
    return f'<details open style="{_COLUMN}"><summary>{title}</summary>{body}</details>'


def _line(row: CodeRow) -> str:
    return escape(f"{row['number']:>3}  " + "".join(word for _, word in row["tokens"]))


def _entry(entry: Entry) -> str:
    where = f" (line {', '.join(map(str, entry['lines']))})" if entry["lines"] else ""
    tag, title, detail = escape(entry["tag"]), escape(entry["title"]), escape(entry["detail"])
    return f"<div><code>{tag}</code> <b>{title}</b> {detail}{where}</div>"
