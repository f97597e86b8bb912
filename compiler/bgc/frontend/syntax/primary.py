"""The operands of expressions: literals, names, parentheses, lambdas, named casts and `new`."""

from __future__ import annotations

from bgc.frontend.preprocess.literals import literal_bytes
from bgc.frontend.preprocess.tokens import CHARACTER, NUMBER, STRING
from bgc.frontend.syntax import declarator, expression, keywords, name, specifiers, statement, tree
from bgc.frontend.syntax.cursor import Cursor


def primary(p: Cursor) -> tree.Expr:
    token, text = p.token, p.text
    if name.at_name(p):
        return _named(p)
    if text and token.kind == NUMBER:
        return tree.NumberLiteral(token.span, p.take())
    if text and token.kind == CHARACTER:
        p.take()
        return tree.CharLiteral(token.span, literal_bytes(token))
    if text and token.kind == STRING:
        return _suffixed(p, string(p))
    if text in keywords.CONSTANTS:
        return tree.Keyword(token.span, p.take())
    if text in keywords.CASTS:
        return _named_cast(p)
    if text in keywords.BUILTIN_TYPES or text in keywords.DECLTYPE or text == "typename":
        return _functional_cast(p)
    match text:
        case "(":
            return _parenthesized(p)
        case "[":
            return _lambda(p)
        case "new":
            return _new(p)
        case "throw":
            p.take()
            thrown = None if p.text in (";", ")", ":", ",") else expression.assignment(p)
            return tree.Throw(token.span.to(thrown.span) if thrown else token.span, thrown)
        case "typeid":
            return _type_id(p)
        case "noexcept":
            raise p.unsupported(f"'{text}' expressions")
    raise p.expected("an expression")


def string(p: Cursor) -> tree.StringLiteral:
    start = p.position
    parts = []
    while p.text and p.token.kind == STRING:
        parts.append(literal_bytes(p.token))
        p.take()
    if not parts:
        raise p.expected("a string")
    return tree.StringLiteral(p.span_from(start), b"".join(parts))


def _suffixed(p: Cursor, text: tree.StringLiteral) -> tree.Expr:
    """A user-defined literal is a call."""
    if not p.at_identifier() or p.token.spaced or not (p.text in ("s", "sv") or p.text[0] == "_"):
        return text
    span = text.span.to(p.token.span)
    callee = tree.NameExpr(span, tree.Name(span, [tree.NamePart(f'operator""{p.take()}')]))
    return tree.Call(span, callee, [text, tree.NumberLiteral(span, f"{len(text.value)}ul")])


def _named(p: Cursor) -> tree.Expr:
    start = p.position
    found = name.parse_name(p, name.Place.EXPRESSION)
    if p.text in ("(", "{"):
        kind = name.kind_of(p, found)
        if kind in name.TYPE_KINDS or (p.text == "{" and kind is tree.NameKind.UNKNOWN):
            return _construct(p, start, tree.NamedType(found.span, found))
    return tree.NameExpr(found.span, found)


def _functional_cast(p: Cursor) -> tree.Expr:
    start = p.position
    type_ = specifiers.parse_specifiers(p).required_type(p)
    if p.text not in ("(", "{"):
        p.seek(start)
        raise p.expected("an expression", f"'{p.text}' is a type, and only a value can go here")
    return _construct(p, start, type_)


def _construct(p: Cursor, start: int, type_: tree.TypeExpr) -> tree.Expr:
    braced = p.text == "{"
    arguments = expression.construction_arguments(p)
    return tree.Construct(p.span_from(start), type_, arguments, braced)


def _named_cast(p: Cursor) -> tree.Expr:
    start = p.position
    keyword = p.take()
    p.expect("<", f"after '{keyword}'")
    type_ = declarator.type_id(p)
    p.expect(">", "after the type")
    p.expect("(", "before the value to cast")
    operand = expression.full(p)
    p.expect(")", "after the value to cast")
    return tree.Cast(p.span_from(start), keyword, type_, operand)


def _type_id(p: Cursor) -> tree.Expr:
    start = p.position
    p.take()
    p.expect("(", "after 'typeid'")
    operand = name.optional_type(p, (")",)) or expression.full(p)
    p.expect(")", "after the operand of 'typeid'")
    return tree.TypeId(p.span_from(start), operand)


def _parenthesized(p: Cursor) -> tree.Expr:
    span = p.stream.span(p.position, p.closer + 1)
    p.take()
    result: tree.Expr
    if p.text == "{":
        result = tree.StatementExpr(span, statement.compound(p))
    elif p.accept("..."):
        result = tree.Fold(span, _fold_operator(p), None, expression.assignment(p))
    else:
        inner = expression.full(p)
        if p.text in expression.FOLDABLE:
            op = _fold_operator(p)
            p.expect("...")
            has_right = p.text != ")" and _fold_operator(p) == op
            result = tree.Fold(span, op, inner, expression.assignment(p) if has_right else None)
        else:
            result = tree.Parenthesized(span, inner)
    p.expect(")", "after expression")
    return result


def _fold_operator(p: Cursor) -> str:
    op, width = expression.operator_at(p)
    if op not in expression.FOLDABLE:
        raise p.expected("an operator")
    p.seek(p.position + width)
    return op


def _new(p: Cursor) -> tree.Expr:
    start, rooted = p.position, p.peek(-1) == "::"
    p.take()
    placement: list[tree.Expr] = []
    if p.text == "(":
        after = p.closer + 1
        if p.text_at(after) in ("::", *keywords.STARTS_TYPE) or p.stream.is_identifier(after):
            placement = expression.arguments(p)
    if p.accept("("):
        type_ = declarator.type_id(p)
        p.expect(")", "after the type")
    else:
        type_ = declarator.allocated_type(p)
    braced = p.text == "{"
    arguments = expression.construction_arguments(p) if p.text in ("(", "{") else None
    return tree.New(p.span_from(start), placement, type_, arguments, braced, rooted)


def _lambda(p: Cursor) -> tree.Expr:
    start = p.position
    if p.stream.find(("{",), start, p.end) == p.end:
        raise p.expected("an expression")
    p.take()
    default = p.take() if p.text in ("=", "&") and p.peek() in (",", "]") else ""
    if default:
        p.accept(",")
    captures = p.separated(_capture, "]", "capture")
    words = specifiers.Specifiers()
    specifiers.parse_decorations(p, words)
    signature = declarator.function_suffix(p, words)
    type_ = signature(tree.BuiltinType(p.span_from(start), "auto"))
    if p.text != "{":
        raise p.missing("{", "to start the lambda's body")
    body = p.defer(p.closer + 1, statement.compound)
    return tree.Lambda(p.span_from(start), default, captures, frozenset(words.words), type_, body)


def _capture(p: Cursor) -> tree.Capture:
    start = p.position
    by_reference = p.accept("&")
    if p.text == "this" or (p.text == "*" and p.peek() == "this"):
        captured = "*" * p.accept("*") + p.take()
    else:
        captured = p.identifier("a name to capture")
    p.accept("...")
    value = expression.initializer_clause(p) if p.accept("=") else None
    return tree.Capture(p.span_from(start), captured, by_reference, value)
