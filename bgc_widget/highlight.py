"""Code as lines of styled tokens."""

from __future__ import annotations

from functools import cache

from pygments.lexer import Lexer, RegexLexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Literal, Name, Text, _TokenType, is_token_subtype

Token = tuple[str, str]

# The first match counts. The styles are classes of style.css.
_STYLES = (
    (Comment.PreprocFile, "literal"),
    (Comment.Preproc, "keyword"),
    (Comment, "comment"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Name.Builtin, "builtin"),
    (Name.Decorator, "keyword"),
    (Literal, "literal"),
)


class _IrLexer(RegexLexer):
    """For the text of bgc.ir.text."""

    _KEYWORDS = (
        "kernel|device|dynamic|shared|constant|managed|literal|var|volatile|if|else|switch|case|"
        "default|while|step|unroll|break|continue|return"
    )
    tokens = {  # noqa: RUF012
        "root": [
            (rf"({_KEYWORDS})\b", Keyword),
            (r"([iuf](8|16|32|64)|bool|void)\b", Keyword.Type),
            (r"(threadIdx|blockIdx|blockDim|gridDim|barrier)\b", Name.Builtin),
            (r"\d[\w.]*|'[^'\n]*'|(true|false|null)\b", Literal),
            (r"%?\w+(\.\d+)?|\W", Text),
        ]
    }


def highlight(text: str, language: str) -> list[list[Token]]:
    """One list for each line of `text`, whose tokens together spell that line."""
    lines: list[list[Token]] = [[]]
    for _, kind, word in _lexer(language).get_tokens_unprocessed(text + "\n"):
        first, *rest = word.split("\n")
        _append(lines[-1], _style(kind), first)
        for part in rest:
            lines.append([])
            _append(lines[-1], _style(kind), part)
    return lines[:-1]


def _append(line: list[Token], style: str, word: str) -> None:
    if line and line[-1][0] == style:
        line[-1] = (style, line[-1][1] + word)
    elif word:
        line.append((style, word))


@cache
def _lexer(language: str) -> Lexer:
    return _IrLexer() if language == "ir" else get_lexer_by_name(language)


@cache
def _style(kind: _TokenType) -> str:
    return next((style for family, style in _STYLES if is_token_subtype(kind, family)), "")
