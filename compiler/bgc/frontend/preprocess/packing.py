"""`#pragma pack`, which reaches the parser as an attribute on each struct that it covers."""

from __future__ import annotations

from bgc.frontend.preprocess.tokens import PUNCTUATOR, Token, kind_of

_MARK = "#pragma pack "


class Packing:
    def __init__(self) -> None:
        self._stack = [""]
        self._is_used = False

    def mark(self, word: Token, operands: list[str]) -> Token:
        """Holds the pragma's place while the text around it is expanded."""
        self._is_used = True
        return word.rewritten(PUNCTUATOR, _MARK + " ".join(operands))

    def applied(self, tokens: list[Token]) -> list[Token]:
        if not self._is_used:
            return tokens
        result: list[Token] = []
        for token in tokens:
            if token.text.startswith(_MARK):
                self._obey(token.text.removeprefix(_MARK).split())
                continue
            opens_class = token.text in ("struct", "union", "class") and not (
                result and result[-1].text in ("<", ",", "enum")
            )
            result.append(token)
            if opens_class and self._stack[-1]:
                words = f"__attribute__ ( ( bgc_pack ( {self._stack[-1]} ) ) )".split()
                result += (token.rewritten(kind_of(word) or PUNCTUATOR, word) for word in words)
        return result

    def _obey(self, operands: list[str]) -> None:
        if "push" in operands:
            self._stack.append(self._stack[-1])
        elif "pop" in operands and len(self._stack) > 1:
            self._stack.pop()
        if not operands or operands[-1].isdecimal():
            self._stack[-1] = "".join(operands[-1:]).lstrip("0")
