"""Reads a file line by line, obeying its directives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from bgc.diagnostics import CompileError, Diagnostic, Label, SourceFile, Span, did_you_mean
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend import limits
from bgc.frontend.preprocess.condition import evaluate
from bgc.frontend.preprocess.expand import Expander
from bgc.frontend.preprocess.macros import (
    Macro,
    closing_parenthesis,
    macro_name,
    malformed,
    parse_definition,
)
from bgc.frontend.preprocess.packing import Packing
from bgc.frontend.preprocess.tokens import NUMBER, PUNCTUATOR, STRING, UNROLL, Token, lex, spell

_MOST_ERRORS = 20
_OPENING = ("if", "ifdef", "ifndef")
_CONTINUING = ("elif", "else", "endif")
_OTHERS = ("define", "undef", "include", "pragma", "error", "warning", "line")


@dataclass(frozen=True)
class Include:
    name: str
    quoted: bool
    span: Span


@dataclass
class _Conditional:
    opener: Token
    active: bool  # The present branch is being read.
    settled: bool  # No later branch may be.
    in_else: bool = False


class Reader(ABC):
    """A subclass says where included files come from."""

    def __init__(self, macros: dict[str, Macro]) -> None:
        self.macros = macros
        self.expander = Expander(macros, self._pragma)
        self.output: list[Token] = []
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self.read_once: set[SourceFile] = set()
        self._pending: list[Token] = []
        self._packing = Packing()
        self._pushed: dict[str, list[Macro | None]] = {}

    @abstractmethod
    def include(self, include: Include) -> None: ...

    @abstractmethod
    def can_include(self, include: Include) -> bool: ...

    def read(self, file: SourceFile) -> None:
        conditionals: list[_Conditional] = []
        for line in lex(file):
            active = not conditionals or conditionals[-1].active
            if line[0].text != "#":
                if active:
                    self._pending += line
            elif len(line) > 1:
                try:
                    if line[1].text in _OPENING + _CONTINUING:
                        self._conditional(line[1], line[2:], conditionals, active)
                    elif active:
                        self._directive(line[1], line[2:])
                except CompileError as error:
                    self._recover(error)
        self._flush()
        for conditional in conditionals:
            opener = conditional.opener
            self._recover(malformed(opener, f"this '#{opener.text}' has no '#endif'"))

    def _recover(self, error: CompileError) -> None:
        """Notes an error so that reading can go on, unless going on would be long or useless."""
        if len(self.errors) >= _MOST_ERRORS or limits.is_exceeded(error):
            raise error
        self.errors += error.diagnostics

    def _flush(self) -> None:
        """Expands the text so far. It waits until now since a macro's arguments may span lines."""
        pending, self._pending = self._pending, []
        try:
            self.output += self._packing.applied(self.expander.expand(pending))
        except CompileError as error:
            self._recover(error)

    def _conditional(
        self, word: Token, operands: list[Token], stack: list[_Conditional], active: bool
    ) -> None:
        if word.text in _OPENING:
            stack.append(_Conditional(word, active=False, settled=not active))
        elif not stack:
            raise malformed(word, f"'#{word.text}' without '#if'")
        top = stack[-1]
        if word.text == "endif":
            stack.pop()
            return
        if top.in_else:
            raise malformed(word, f"'#{word.text}' after '#else'")
        top.active, top.in_else = False, word.text == "else"
        if not top.settled:
            top.active = top.settled = top.in_else or self._holds(word, operands)

    def _holds(self, word: Token, operands: list[Token]) -> bool:
        if word.text in ("ifdef", "ifndef"):
            defined = self.expander.is_defined(macro_name(word, operands).text)
            return defined == (word.text == "ifdef")
        tokens = self.expander.expand(self._answer_queries(operands), in_condition=True)
        return evaluate(word, self._answer_queries(tokens))  # Macros may have made more queries.

    def _answer_queries(self, tokens: list[Token]) -> list[Token]:
        """Replaces `defined` and `__has_include`, with their operands, by 0 or 1."""
        output: list[Token] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token.text in ("defined", "__has_include"):
                operand, last = tokens[index + 1 : index + 2], index + 1
                if token.text != "defined" or spell(operand) == "(":
                    last = closing_parenthesis(tokens, index)
                    operand = tokens[index + 2 : last]
                if token.text == "defined":
                    answer = self.expander.is_defined(macro_name(token, operand).text)
                else:
                    answer = self.can_include(self._header_name(token, operand))
                token, index = token.rewritten(NUMBER, str(int(answer))), last
            output.append(token)
            index += 1
        return output

    def _directive(self, word: Token, operands: list[Token]) -> None:
        if word.text != "pragma" or spell(operands[:1]) in ("push_macro", "pop_macro"):
            self._flush()
        match word.text:
            case "define":
                self._define(parse_definition(word, operands))
            case "undef":
                self.macros.pop(macro_name(word, operands).text, None)
            case "include":
                self.include(self._header_name(word, operands))
            case "pragma":
                self._pending += self._pragma(operands)
            case "error":
                message = f"#error {spell(operands)}"
                raise CompileError(codes.ERROR_DIRECTIVE.error(word.span, message))
            case "warning":
                message = f"#warning {spell(operands)}"
                self.warnings.append(codes.WARNING_DIRECTIVE.warning(word.span, message))
            case "line":
                self._line(word, self.expander.expand(operands))
            case _ if word.kind == NUMBER:
                self._line(word, [word, *operands])
            case _:
                hint = did_you_mean(word.text, _OPENING + _CONTINUING + _OTHERS)
                hint = hint or "a comment in C++ starts with '//'"
                raise malformed(word, f"unknown directive '#{word.text}'", hint)

    def _define(self, macro: Macro) -> None:
        name = macro.name
        old = self.macros.get(name.text)
        if old and not old.name.file.library and not old.same_as(macro):
            label = Label(old.name.span, "the earlier definition is here")
            message = f"macro '{name.text}' is redefined"
            self.warnings.append(codes.MACRO_REDEFINED.warning(name.span, message, "", [label]))
        self.macros[name.text] = macro

    def _header_name(self, word: Token, operands: list[Token]) -> Include:
        if operands and operands[0].text != "<":
            operands = self.expander.expand(operands)
        texts = [token.text for token in operands]
        if operands and operands[0].kind == STRING:
            return Include(texts[0][1:-1], True, operands[0].span)
        if texts[:1] == ["<"] and ">" in texts:
            close = texts.index(">")
            span = operands[0].span.to(operands[close].span)
            return Include(spell(operands[1:close]), False, span)
        place = operands[0] if operands else word
        raise malformed(place, f"expected \"file\" or <file> after '{word.text}'")

    def _pragma(self, words: list[Token]) -> list[Token]:
        """Obeys a pragma, or ignores it as nvcc would. Returns what the parser must see of it."""
        match [word.text for word in words]:
            case ["unroll", *_]:
                mark, left, right = (words[0].rewritten(PUNCTUATOR, t) for t in (UNROLL, "(", ")"))
                return [mark, left, *words[1:], right]
            case ["once"]:
                self.read_once.add(words[0].file)
            case ["push_macro", "(", quoted, ")"]:
                self._pushed.setdefault(quoted, []).append(self.macros.get(quoted[1:-1]))
            case ["pop_macro", "(", quoted, ")"] if self._pushed.get(quoted):
                self.macros.pop(quoted[1:-1], None)
                if macro := self._pushed[quoted].pop():
                    self.macros[macro.name.text] = macro
            case ["pack", "(", *operands, ")"]:
                return [self._packing.mark(words[0], operands)]
        return []

    def _line(self, word: Token, operands: list[Token]) -> None:
        if not operands or not operands[0].text.isdecimal() or len(operands[0].text) > 10:
            raise malformed(word, "expected a line number after '#line'")
        named = len(operands) > 1 and operands[1].kind == STRING
        self.expander.renumber(word, int(operands[0].text), operands[1].text if named else "")
