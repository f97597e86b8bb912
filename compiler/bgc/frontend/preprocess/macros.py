"""Macro definitions."""

from __future__ import annotations

from dataclasses import dataclass

from bgc.diagnostics import CompileError
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.preprocess.tokens import NAME, Token, spell


@dataclass(slots=True, eq=False)
class Macro:
    name: Token
    parameters: list[str] | None  # None for a macro without parentheses.
    variadic: bool  # The last parameter takes the remaining arguments.
    body: list[Token]

    def same_as(self, other: Macro) -> bool:
        return self.parameters == other.parameters and spell(self.body) == spell(other.body)


def malformed(token: Token, message: str, hint: str = "") -> CompileError:
    return CompileError(codes.BAD_DIRECTIVE.error(token.span, message, hint))


def macro_name(directive: Token, operands: list[Token]) -> Token:
    if not operands or operands[0].kind != NAME or operands[0].text == "defined":
        place = operands[0] if operands else directive
        raise malformed(place, f"expected a macro name after '{directive.text}'")
    return operands[0]


def parse_definition(directive: Token, operands: list[Token]) -> Macro:
    """The macro that `#define` followed by `operands` defines."""
    macro = Macro(macro_name(directive, operands), None, False, operands[1:])
    if macro.body and macro.body[0].text == "(" and not macro.body[0].spaced:
        _take_parameters(macro)
    _check_operators(macro)
    return macro


def _take_parameters(macro: Macro) -> None:
    tokens = macro.body
    texts = [token.text for token in tokens]
    if ")" not in texts:
        raise malformed(tokens[0], "expected ')' to close the macro's parameters")
    close = texts.index(")")
    parameters: list[str] = []
    index = 1
    while close > 1:
        if texts[index] != "..." and (tokens[index].kind != NAME or texts[index] in parameters):
            hint = "if the parenthesis belongs to the macro's value, put a space before it"
            raise malformed(tokens[index], "expected a new parameter name", hint)
        parameters.append("__VA_ARGS__" if texts[index] == "..." else texts[index])
        index += tokens[index].kind == NAME
        macro.variadic = texts[index] == "..."
        index += macro.variadic
        if index == close:
            break
        if macro.variadic or texts[index] != ",":
            raise malformed(tokens[index], "expected ',' or ')' after a macro parameter")
        index += 1
    macro.parameters, macro.body = parameters, tokens[close + 1 :]


def _check_operators(macro: Macro) -> None:
    body = macro.body
    for token in body[:1] + body[-1:]:
        if token.text == "##":
            raise malformed(token, "'##' cannot be at either end of a macro's body")
    if macro.parameters is None:
        return
    operands = {*macro.parameters, "__VA_OPT__"} if macro.variadic else set(macro.parameters)
    for index, token in enumerate(body):
        if token.text == "#" and (index + 1 == len(body) or body[index + 1].text not in operands):
            hint = 'a directive cannot be inside a macro; for a pragma, write _Pragma("unroll")'
            raise malformed(token, "'#' is not followed by a macro parameter", hint)


def closing_parenthesis(tokens: list[Token], operator: int) -> int:
    """The end of the parenthesised operand that must follow `tokens[operator]`."""
    depth = 0
    for index in range(operator + 1, len(tokens)):
        depth += (tokens[index].text == "(") - (tokens[index].text == ")")
        if depth <= 0:
            if index > operator + 1:
                return index
            break
    name = tokens[operator]
    raise malformed(name, f"expected an operand in parentheses after '{name.text}'")
