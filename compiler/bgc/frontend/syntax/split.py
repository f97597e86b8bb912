"""Finds where declarations and statements end, from brackets and keywords alone."""

from __future__ import annotations

from bgc.frontend import limits
from bgc.frontend.preprocess.tokens import NAME, STRING, UNROLL
from bgc.frontend.syntax import keywords, tree
from bgc.frontend.syntax.stream import Stream

_WITH_OPERAND = keywords.ATTRIBUTES | keywords.DECLTYPE | {"noexcept", "throw"}
_HEADED = ("if", "for", "while", "switch", "catch")
_NEW_STATEMENT = keywords.STATEMENTS | {UNROLL}
_NEW_DECLARATION = keywords.STARTS_DECLARATION - keywords.QUALIFIERS - keywords.ATTRIBUTES


def statement_end(stream: Stream, start: int, end: int, depth: int = 0) -> int:
    """The index after the statement at `start`, together with any labels before it."""
    if depth > limits.NESTING:
        raise limits.exceeded(
            stream.span(start, start), "statements nest too deeply", limits.NESTING
        )
    texts = stream.texts
    while start < end:
        word = texts[start]
        if word == UNROLL:
            start = stream.after(start + 1)
        elif (after_label := label_end(stream, start, end)) is not None:
            start = after_label
        elif word in _HEADED:
            start += 1 + (texts[start + 1] == "constexpr")
            if start >= end or texts[start] != "(":
                return _simple_end(stream, start, end)
            start = statement_end(stream, stream.after(start), end, depth + 1)
            if start >= end or texts[start] != {"if": "else", "catch": "catch"}.get(word):
                return start
            start += word == "if"
        elif word in ("do", "try"):
            start = statement_end(stream, start + 1, end, depth + 1)
            if word == "do" and texts[start] == "while":
                return _simple_end(stream, start, end)
            if word == "do" or texts[start] != "catch":
                return start
        elif word == "else":
            start += 1
        else:
            return stream.after(start) if word == "{" else _simple_end(stream, start, end)
    return end


def label_end(stream: Stream, start: int, end: int) -> int | None:
    """The index after the label, `case` or `default` at `start`, if there is one."""
    texts = stream.texts
    if texts[start] != "case":
        named = texts[start] == "default" or stream.is_identifier(start)
        return start + 2 if named and start + 1 < end and texts[start + 1] == ":" else None
    questions = 0
    for index in stream.level(start, end):
        questions += (texts[index] == "?") - (texts[index] == ":")
        if questions < 0 or texts[index] == ";":
            return index + 1
    return end


def _simple_end(stream: Stream, start: int, end: int) -> int:
    """Up to the `;`, or to where one is clearly missing, so that what follows is still read."""
    texts = stream.texts
    for index in stream.level(start, end):
        if texts[index] == ";":
            return index + 1
        if index > start and texts[index] in _NEW_STATEMENT:
            return index
        if texts[index] == "{" and texts[index - 1] == ")":
            is_class = texts[stream.partner[index - 1] - 1] in keywords.ATTRIBUTES
            after = stream.after(index)
            if after < end and stream.tokens[after].kind == NAME and not is_class:
                return after
    return end


def operator_name(stream: Stream, keyword: int) -> tuple[str, int]:
    """The name that starts with `operator`, and the index after it."""
    first, second, third = [*stream.texts[keyword + 1 : keyword + 4], "", ""][:3]
    if first in ("new", "delete"):
        if (second, third) == ("[", "]"):
            return f"operator {first}[]", keyword + 4
        return f"operator {first}", keyword + 2
    if first == '""':
        return f'operator""{second}', keyword + 3
    if first + second in ("()", "[]", ">>"):
        return f"operator{first}{second}", keyword + 3
    if first in ("", "::", *"()[]{};") or stream.tokens[keyword + 1].kind in (NAME, STRING):
        return "operator", keyword + 1
    return f"operator{first}", keyword + 2


def scan_declaration(stream: Stream, start: int, end: int) -> tuple[int, tuple[str, ...] | None]:
    """The index after the declaration at `start`, and the names it declares if that is clear."""
    texts = stream.texts
    while texts[start] == "template" and texts[start + 1] == "<":
        start = stream.after_angles(start + 1, end) or start + 1
    word = texts[start]
    if word in keywords.ACCESS:
        return start + 1 + (texts[start + 1] == ":"), None
    if word == "extern" and start + 2 < end and texts[start + 2] == "{":
        return stream.after(start + 2), None
    if word == "namespace" or (word == "inline" and texts[start + 1] == "namespace"):
        last = stream.find(("{", ";"), start, end)
        named = stream.is_identifier(start + 1)
        return min(stream.after(last), end), (texts[start + 1],) if named else None
    if word in ("using", "static_assert"):
        last = stream.find((";",), start, end)
        name = start + 1 if "=" in texts[start:last] else last - 1
        named = word == "using" and texts[start + 1] != "namespace" and stream.is_identifier(name)
        return min(last + 1, end), (texts[name],) if named else None
    if texts[start + 1] == "(" and stream.is_identifier(start):
        after = stream.after(start + 1)
        if after < end and texts[after] == "->":
            return min(stream.find((";",), after, end) + 1, end), (tree.guides_of(word),)
    scan = _Scan(stream, end)
    stop = scan.run(start)
    sure = scan.names and word not in ("friend", "template")
    return stop, tuple(dict.fromkeys(scan.names)) if sure else None


class _Scan:
    """Walks over a variable, function, class or typedef, noting each declarator's name."""

    def __init__(self, stream: Stream, end: int) -> None:
        self.names: list[str] = []
        self._stream = stream
        self._end = end
        self._candidate = ""  # The last identifier, which is the name if no other follows.
        self._named = False  # This declarator's name has been passed.
        self._key = ""  # `struct`, `enum` and so on, until the body is passed.
        self._function = False
        self._after_colon = False  # Among base classes or member initialisers.

    def run(self, index: int) -> int:
        stream, texts = self._stream, self._stream.texts
        while index < self._end:
            text = texts[index]
            if text == ";":
                self._settle()
                return index + 1
            if text == "{" and self._function and not self._initialises_member(index):
                return stream.after(index)
            if text == "{" and self._key:
                index = self._class_body(index)
                if self._starts_declaration(index):
                    return index
            elif stream.tokens[index].kind == NAME:
                index = self._word(index)
            else:
                index = self._punctuator(index)
        return self._end

    def _starts_declaration(self, index: int) -> bool:
        """Whether what follows a class's body cannot be a declarator, so a `;` was left out."""
        stream = self._stream
        if index >= self._end or not stream.starts_line(index):
            return False
        is_type = stream.is_identifier(index) and (
            stream.is_identifier(index + 1) or stream.texts[index + 1] in ("*", "&")
        )
        return is_type or stream.texts[index] in _NEW_DECLARATION

    def _initialises_member(self, brace: int) -> bool:
        return self._after_colon and self._stream.texts[brace - 1] not in (")", "}", "...")

    def _settle(self) -> None:
        if self._candidate and not self._named:
            self.names.append(self._candidate)
        self._named = True

    def _word(self, index: int) -> int:
        stream, texts = self._stream, self._stream.texts
        text, after = texts[index], index + 1
        if text in _WITH_OPERAND and texts[after] == "(":
            return stream.after(after)
        if text == "operator":
            text, after = operator_name(stream, index)
        elif text in keywords.RESERVED:
            if text in keywords.CLASS_KEYS or text == "enum":
                self._key = self._key or text
            return after
        before = texts[index - 1 - (texts[index - 1] == "~")]
        if before != "::" and text != "final":
            self._candidate = "~" + text if texts[index - 1] == "~" else text
        if text == "operator":
            self._settle()
        return (texts[after] == "<" and stream.after_angles(after, self._end)) or after

    def _punctuator(self, index: int) -> int:
        stream, texts = self._stream, self._stream.texts
        text = texts[index]
        grouped = text == "(" and texts[index + 1] in ("*", "&") and not self._named
        if grouped and (not self._candidate or texts[stream.after(index)] in ("(", "[", "=")):
            inner = range(index, stream.partner[index])
            self._candidate = next((texts[i] for i in inner if stream.is_identifier(i)), "")
        if text in ("(", "=", ",", ":", "{") or (text == "[" and texts[index + 1] != "["):
            self._settle()
        if text == "=":
            self._key, self._function = "", False
            return stream.find((",", ";"), index, self._end)
        if text == "," and not self._after_colon:
            self._candidate, self._named, self._function = "", False, False
        self._function |= text == "("
        self._after_colon |= text == ":"
        return stream.after(index)

    def _class_body(self, brace: int) -> int:
        stream, texts = self._stream, self._stream.texts
        self._settle()
        if self._key == "enum":
            members = stream.level(brace + 1, stream.partner[brace])
            self.names += [texts[i] for i in members if texts[i - 1] in ("{", ",")]
        self._candidate, self._named, self._key, self._after_colon = "", False, "", False
        return stream.after(brace)
