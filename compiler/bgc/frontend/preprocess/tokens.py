"""Source text to preprocessing tokens."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Final

from bgc.diagnostics import CompileError, SourceFile, Span
from bgc.diagnostics.codes import syntax as codes

# A token's kind is the number of the group of `_TOKEN` that matched it.
PUNCTUATOR: Final = 1
STRING: Final = 2
CHARACTER: Final = 4
UNCLOSED: Final = 5  # A raw string or comment that runs to the end of the file.
NAME: Final = 6
NUMBER: Final = 7
NEWLINE: Final = 8
STRAY: Final = 9

UNROLL: Final = "#pragma unroll"  # The text of a token that is followed by `(count)` or `()`.
WORD_OPERATORS: Final = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
    "and_eq": "&=",
    "or_eq": "|=",
    "xor_eq": "^=",
}

_TOKEN = re.compile(
    r"""[ \t\f\v]*+(?:(?://[^\n]*|/\*.*?\*/)[ \t\f\v]*+)*+
    (?: ([(){}\[\],;?~]|\.\.\.|->\*?|\.(?![0-9])\*?|::?|\#\#?|\+\+|--|&&|\|\|
        |(?:<<|>>|[-+*%&|^!=<>]|/(?!\*))=?)
      | ((?:u8|[uUL])?(?:R"([^\s()\\]{0,16})\(.*?\)\3"|"(?:[^"\\\n]|\\[^\n])*+"))
      | ((?:u8|[uUL])?'(?:[^'\\\n]|\\[^\n])*+')
      | (/\*.*|R"[^\s()\\]{0,16}\(.*)
      | ((?:[^\W\d]|\$)[\w$]*)
      | (\.?[0-9](?:[eEpP][+-]|'?\w|\.)*)
      | (\n|\Z)
      | (["'][^\n]*|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_SPLICE = re.compile(r"\\[ \t]*\n")


@dataclass(slots=True, eq=False)
class Token:
    """Tokens are shared between compiles, so none is changed once the lexer has returned it."""

    kind: int
    text: str
    spaced: bool  # White space comes before it.
    file: SourceFile
    start: int
    end: int
    spelling: Token | None = None  # The token of a macro's body that this one is a copy of.
    painted: bool = False  # It named a macro inside that macro's expansion, so it never expands.

    @property
    def span(self) -> Span:
        return Span(self.file, self.start, self.end, self.spelling.span if self.spelling else None)

    def rewritten(self, kind: int, text: str) -> Token:
        """Another token in this one's place."""
        return Token(kind, text, self.spaced, self.file, self.start, self.end, self.spelling)


def lex(file: SourceFile) -> list[list[Token]]:
    """The logical lines of a file that have any tokens."""
    pieces = _SPLICE.split(file.text)
    lines: list[list[Token]] = []
    line: list[Token] = []
    previous_end = -1
    for match in _TOKEN.finditer("".join(pieces)):
        kind = match.lastindex or STRAY
        if kind != NEWLINE:
            start, end = match.span(kind)
            line.append(Token(kind, match[kind], start != previous_end, file, start, end))
            previous_end = end
        elif line:
            lines.append(line)
            line = []
    if len(pieces) > 1:
        _restore_offsets(file, lines)
    if lines and (last := lines[-1][-1]).kind == UNCLOSED:
        what = "comment" if last.text.startswith("/*") else "raw string"
        opener = Span(file, last.start, last.start + 2)
        raise CompileError(codes.UNTERMINATED.error(opener, f"this {what} is never closed"))
    return lines


def kind_of(text: str) -> int | None:
    """The kind of the one token that `text` spells, if it spells just one."""
    match = _TOKEN.match(text)
    kind = match and match.lastindex
    return kind if match and kind and match[kind] == text and kind != UNCLOSED else None


def spell(tokens: list[Token]) -> str:
    """The tokens as text, with one space wherever there was any."""
    return "".join(" " * token.spaced + token.text for token in tokens).lstrip(" ")


def _restore_offsets(file: SourceFile, lines: list[list[Token]]) -> None:
    """Moves tokens from their places in the spliced text to their places in the file."""
    places: list[int] = []
    removed = [0]
    for splice in _SPLICE.finditer(file.text):
        places.append(splice.start() - removed[-1])
        removed.append(removed[-1] + len(splice[0]))
    for line in lines:
        passed = bisect_right(places, line[0].start)
        if passed == bisect_right(places, line[-1].end - 1):  # Most lines have no splice inside.
            shift = removed[passed]
            for token in line:
                token.start += shift
                token.end += shift
            continue
        for token in line:
            token.start += removed[bisect_right(places, token.start)]
            token.end += removed[bisect_right(places, token.end - 1)]
            if token.kind == STRING and token.text.partition('"')[0].endswith("R"):
                token.text = file.text[token.start : token.end]
