"""A run of tokens, made ready for parsing."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from bgc.diagnostics import CompileError, Diagnostic, Span
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.preprocess.tokens import NAME, PUNCTUATOR, STRAY, WORD_OPERATORS, Token
from bgc.frontend.syntax.brackets import match_brackets
from bgc.frontend.syntax.keywords import RESERVED

_MOST_ERRORS = 10
_RESPELLED = {">>", *WORD_OPERATORS}
_LOOKALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e\u2033", 'a straight double quote (")'),
    **dict.fromkeys("\u2018\u2019\u2032\u00b4`", "a straight single quote (')"),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "'-'"),
    **dict.fromkeys("\u00d7\u2217", "'*'"),
    "\u2264": "'<='",
    "\u2265": "'>='",
    "\u2260": "'!='",
}


class Stream:
    """`>>` is two tokens here, since it may close two lists of template arguments."""

    def __init__(self, tokens: list[Token]) -> None:
        _refuse_strays([token for token in tokens if token.kind == STRAY])
        self.tokens = _normalised(tokens)
        self.texts = [token.text for token in self.tokens] + [""]
        self.partner = match_brackets(self.tokens)

    def span(self, start: int, end: int) -> Span:
        first = self.tokens[min(start, len(self.tokens) - 1)]
        if end <= start + 1 or (last := self.tokens[end - 1]).file is not first.file:
            return first.span
        # As `first.span.to(last.span)`, but making one span where that makes up to five.
        spelling = first.spelling.span if first.spelling and last.spelling else None
        return Span(first.file, min(first.start, last.start), max(first.end, last.end), spelling)

    def is_identifier(self, index: int) -> bool:
        text = self.texts[index]
        return text != "" and self.tokens[index].kind == NAME and text not in RESERVED

    def after(self, index: int) -> int:
        """The index after a token, or after the whole group if it is an opening bracket."""
        return max(index, self.partner.get(index, index)) + 1

    def level(self, start: int, end: int) -> Iterator[int]:
        """The indices in a range that are not inside its brackets, and not closing ones."""
        partner = self.partner
        while start < end:
            yield start
            start = self.after(start) if start in partner else start + 1

    def find(self, texts: tuple[str, ...], start: int, end: int) -> int:
        """The first of `texts` outside brackets, or `end`."""
        for index in self.level(start, end):
            if self.texts[index] in texts:
                return index
        return end

    def after_angles(self, opener: int, end: int) -> int | None:
        """Where the template arguments that `<` may open would end, told without names."""
        depth = 0
        for index in self.level(opener, end):
            text = self.texts[index]
            if text in (";", ")", "]", "}"):
                break
            if text == "<" and (index == opener or self.tokens[index - 1].kind == NAME):
                depth += 1
            elif text == ">" and (depth := depth - 1) == 0:
                return index + 1
        return None

    def starts_line(self, index: int) -> bool:
        token, before = self.tokens[index], self.tokens[index - 1]
        return token.file is not before.file or "\n" in token.file.text[before.end : token.start]


def _normalised(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    done = 0
    for index in [i for i, token in enumerate(tokens) if token.text in _RESPELLED]:
        result += tokens[done:index]
        token, done = tokens[index], index + 1
        if token.text == ">>":
            width = 0 if token.spelling else 1
            result.append(replace(token, text=">", end=token.end - width))
            result.append(replace(token, text=">", start=token.start + width, spaced=False))
        else:
            result.append(token.rewritten(PUNCTUATOR, WORD_OPERATORS[token.text]))
    return result + tokens[done:]


def _refuse_strays(strays: list[Token]) -> None:
    first_of_line: dict[object, Token] = {}
    for token in strays:
        first_of_line.setdefault((token.file, token.span.line), token)
        if len(first_of_line) == _MOST_ERRORS:
            break
    if first_of_line:
        raise CompileError(*map(_stray, first_of_line.values()))


def _stray(token: Token) -> Diagnostic:
    character = token.text[0]
    if character in "\"'":
        return codes.UNTERMINATED.error(token.span, f"missing closing {character} character")
    name = unicodedata.name(character, "control character").lower()
    plain = unicodedata.normalize("NFKC", character)
    if character in _LOOKALIKES:
        hint = f"replace it with {_LOOKALIKES[character]}"
    elif plain != character and plain.isascii():
        hint = "replace it with " + ("an ordinary space" if plain == " " else f"'{plain}'")
    else:
        hint = "" if character.isprintable() else "it is invisible: delete it, or retype the line"
    shown = f" '{character}'" if character.isprintable() else ""
    message = f"stray {name}{shown} (U+{ord(character):04X}) in the program"
    return codes.STRAY_CHARACTER.error(token.span, message, hint)
