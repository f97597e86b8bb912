"""Pairs brackets, and when that fails finds the one that the author most likely left out."""

from __future__ import annotations

from bgc.diagnostics import CompileError, Diagnostic, Label, Span
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend import limits
from bgc.frontend.preprocess.tokens import Token

_CLOSER = {"(": ")", "[": "]", "{": "}"}
_OPENER = {closer: opener for opener, closer in _CLOSER.items()}


def match_brackets(tokens: list[Token]) -> dict[int, int]:
    """The index of each bracket's partner."""
    partner: dict[int, int] = {}
    stack: list[int] = []
    for index, token in enumerate(tokens):
        if token.text in _CLOSER:
            stack.append(index)
            if len(stack) > limits.NESTING:
                raise limits.exceeded(token.span, "brackets nest too deeply", limits.NESTING)
        elif token.text in _OPENER:
            if not stack or tokens[stack[-1]].text != _OPENER[token.text]:
                raise CompileError(_mismatch(tokens, partner, stack, index))
            partner[index] = opener = stack.pop()
            partner[opener] = index
    if stack:
        raise CompileError(_mismatch(tokens, partner, stack, len(tokens)))
    return partner


def just_after(token: Token) -> Span:
    """The place where something is missing after a token."""
    if token.spelling:
        return token.span
    return Span(token.file, token.end, token.end)


def _mismatch(
    tokens: list[Token], partner: dict[int, int], stack: list[int], at: int
) -> Diagnostic:
    if stack and tokens[stack[-1]].text != "{":
        return _unclosed_parenthesis(tokens, partner, stack[-1], at)
    if at == len(tokens):
        return _unclosed_brace(tokens, partner, stack[-1])
    if tokens[at].text == "}":
        at = next((close for _, close, shift in _misaligned(tokens, partner) if shift > 0), at)
    closer = tokens[at]
    message = f"this '{closer.text}' has no '{_OPENER[closer.text]}' to match it"
    return codes.UNBALANCED_BRACKET.error(closer.span, message)


def _unclosed_parenthesis(
    tokens: list[Token], partner: dict[int, int], opener: int, limit: int
) -> Diagnostic:
    semicolons = 2 if tokens[opener - 1].text == "for" else 0
    index = opener + 1
    while index < limit:
        text = tokens[index].text
        semicolons -= text == ";"
        if semicolons < 0 or (text == "{" and tokens[index - 1].text not in ("(", ",")):
            break
        index = partner.get(index, index) + 1
    bracket = tokens[opener]
    label = Label(bracket.span, f"to match this '{bracket.text}'")
    message = f"expected '{_CLOSER[bracket.text]}'"
    return codes.UNBALANCED_BRACKET.error(just_after(tokens[index - 1]), message, "", [label])


def _unclosed_brace(tokens: list[Token], partner: dict[int, int], innermost: int) -> Diagnostic:
    for opener, closer, shift in _misaligned(tokens, partner):
        if shift < 0 and opener > innermost:
            label = Label(tokens[closer].span, "by its indentation, this '}' closes an outer block")
            break
    else:
        opener, label = innermost, Label(just_after(tokens[-1]), "the source ends here")
    message = "expected '}' to match this '{'"
    return codes.UNBALANCED_BRACKET.error(tokens[opener].span, message, "", [label])


def _misaligned(tokens: list[Token], partner: dict[int, int]) -> list[tuple[int, int, int]]:
    """Paired braces, in closing order, and how far the `}` is indented beyond the `{`'s line."""
    pairs = []
    for closer, opener in partner.items():
        token = tokens[closer]
        if token.text == "}" and tokens[closer - 1].span.line != token.span.line:
            # The head of a block may run over several lines.
            in_head = tokens[opener - 1].text == ")"
            head = partner[opener - 1] if in_head else opener
            indents = (_indent(token) - _indent(tokens[index]) for index in (opener, head))
            pairs.append((opener, closer, min(indents, key=abs)))
    return pairs


def _indent(token: Token) -> int:
    line = token.file.line_text(token.span.line).expandtabs(4)
    return len(line) - len(line.lstrip())
