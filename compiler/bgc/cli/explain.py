"""`bgc explain`: what a diagnostic's code means."""

from __future__ import annotations

import argparse
import difflib
import textwrap

from bgc.cli.tables import format_table
from bgc.cli.terminal import UsageError
from bgc.diagnostics import Code
from bgc.diagnostics.explanations import explanations
from bgc.diagnostics.registry import all_codes, by_family

_WIDTH = 88


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", help="such as `race`; without it, all are listed")
    parser.set_defaults(command=_explain)


def _explain(arguments: argparse.Namespace) -> int:
    print(_describe(_find(arguments.code)) if arguments.code else _listing())
    return 0


def _find(written: str) -> Code:
    name, known = written.lower().replace("_", "-"), all_codes()
    if name not in known:
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean '{close[0]}'?" if close else "`bgc explain` lists them all"
        raise UsageError(f"there is no code {written!r}; {hint}")
    return known[name]


def _listing() -> str:
    return "\n\n".join(
        f"{family}\n{format_table([(code.name, code.summary) for code in codes], '  ')}"
        for family, codes in by_family().items()
    )


def _describe(code: Code) -> str:
    parts = [textwrap.fill(f"{code.name}: {code.summary}", _WIDTH)]
    if explanation := explanations().get(code.name):
        parts.append(textwrap.fill(explanation.text, _WIDTH))
        if explanation.example:
            for title, source in ("Wrong:", explanation.wrong), ("Right:", explanation.right):
                parts += [title, textwrap.indent(source.rstrip(), "    ")]
    return "\n\n".join(parts)
