"""Template headers."""

from __future__ import annotations

from bgc.frontend import limits
from bgc.frontend.syntax import declaration, declarator, name, specifiers, tree
from bgc.frontend.syntax.cursor import Cursor


def template(p: Cursor, owner: str) -> tree.Template:
    start = p.position
    p.accept("extern")
    p.take()
    parameters = _parameters(p) if p.text == "<" else None
    span = p.span_from(start)
    head = p.stream.level(start, p.stream.find(("(", "{"), start, p.end))
    if sum(p.text_at(index) == "template" for index in head) > limits.NESTING:
        raise limits.exceeded(span, "templates nest too deeply", limits.NESTING)
    if not p.text:
        raise p.expected("a declaration")
    inner, end = declaration.deferred(p.stream, p.position, p.end, owner)
    p.seek(end)
    return tree.Template(span, parameters, inner)


def _parameters(p: Cursor) -> list[tree.Deferred[tree.TemplateParameter]]:
    p.take()
    return p.separated(lambda p: p.defer(_parameter_end(p), _parameter), ">", "template parameter")


def _parameter_end(p: Cursor) -> int:
    index = p.position
    while p.text_at(index) not in (",", ">", ";", ""):
        after_angles = p.text_at(index) == "<" and p.stream.after_angles(index, p.end)
        index = after_angles or p.stream.after(index)
    return index


def _parameter(p: Cursor) -> tree.TemplateParameter:
    start = p.position
    is_template = p.accept("template")
    if is_template:
        _parameters(p)
    type_ = None
    named = p.at_identifier(1)
    if p.text in ("class", "typename") and p.peek(1 + named) in ("", "=", "..."):
        p.take()
        pack = p.accept("...")
        identifier = p.take() if p.at_identifier() else ""
    else:
        words = specifiers.parse_specifiers(p)
        base = words.required_type(p)
        shape = declarator.parse_shape(p, words, declarator.Site.PARAMETER)
        type_, pack, identifier = shape.around(base), shape.pack, shape.identifier
    span = p.span_from(start)
    default = p.defer(p.end, name.template_argument) if p.accept("=") else None
    return tree.TemplateParameter(span, identifier, type_, default, pack, is_template)
