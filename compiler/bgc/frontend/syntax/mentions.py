"""Picks calls and launches out of code that may not parse as a whole."""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from bgc.diagnostics import CompileError
from bgc.frontend.syntax import expression, name, tree
from bgc.frontend.syntax.cursor import Cursor, Lazy


@dataclass
class Mention:
    """A name, with the launch settings and arguments after it. Those that do not parse are None."""

    name: tree.Name
    configuration: list[tree.Expr | None] = field(default_factory=list)
    arguments: list[tree.Expr | None] | None = None


def mentions(
    code: tree.Deferred[object], wanted: Container[str], names: tree.Names
) -> Iterator[Mention]:
    assert isinstance(code, Lazy)
    whole = code.cursor(names)
    texts = whole.stream.texts
    for index in range(whole.position, whole.end):
        if texts[index] in wanted and texts[index - 1] not in (".", "->"):
            start = index
            while texts[start - 1] == "::" and whole.stream.is_identifier(start - 2):
                start -= 2
            with suppress(CompileError):
                yield _mention(Cursor(whole.stream, start, whole.end, names))


def _mention(p: Cursor) -> Mention:
    found = Mention(name.parse_name(p, name.Place.EXPRESSION))
    if (p.text, p.peek()) == ("<<", "<"):
        start = p.position + 2
        closers = (
            index
            for index in p.stream.level(start, p.end)
            if p.stream.texts[index : index + 4] == [">", ">", ">", "("]
        )
        end = next(closers, p.end)
        found.configuration = _clauses(p, start, end)
        p.seek(end + 3)
    if p.text == "(":
        found.arguments = _clauses(p, p.position + 1, p.closer)
    return found


def _clauses(p: Cursor, start: int, end: int) -> list[tree.Expr | None]:
    clauses: list[tree.Expr | None] = []
    while start < end:
        cursor = Cursor(p.stream, start, end, p.names)
        try:
            clause = expression.initializer_clause(cursor)
        except CompileError:
            clause = None
        is_whole = clause is not None and cursor.text in (",", "")
        clauses.append(clause if is_whole else None)
        start = (cursor.position if is_whole else p.stream.find((",",), start, end)) + 1
    return clauses
