"""Runs the preprocessor and parser alone, with a fixed table of names."""

import dataclasses

from bgc.diagnostics import CompileError, Span, source_file
from bgc.frontend.preprocess import preprocess
from bgc.frontend.syntax import declarations, tree
from bgc.frontend.syntax.tree import NameKind


def preprocessed(text, *, name="test.cu", **options):
    defaults = {"defines": {}, "include_dirs": [], "headers": {}, "device": True}
    return preprocess([source_file(name, text)], **defaults | options)


class Names:
    """`T`, `U` and `dim3` are types, `Box` and `get` templates, and other single letters values."""

    def kind(self, name):
        identifier = name.parts[-1].identifier
        known = {
            **dict.fromkeys(("T", "U", "dim3"), NameKind.TYPE),
            "Box": NameKind.TYPE_TEMPLATE,
            "get": NameKind.VALUE_TEMPLATE,
            "std": NameKind.NAMESPACE,
        }
        return known.get(identifier, NameKind.VALUE if len(identifier) == 1 else NameKind.UNKNOWN)

    def is_member_template(self, identifier):
        return identifier == "get"


def top_level(text):
    return [found for found in declarations(preprocessed(text)) if not found.span.file.library]


def show(node, errors=None):
    """A whole tree in one line. With `errors`, a part that does not parse is noted there."""
    if hasattr(node, "parse"):
        try:
            return show(node.parse(Names()), errors)
        except CompileError as error:
            if errors is None:
                raise
            errors += error.diagnostics
            return "?"
    match node:
        case list():
            return "[" + " ".join(show(item, errors) for item in node) + "]"
        case frozenset():
            return " ".join(sorted(node))
        case tree.Name(_, parts, rooted):
            return "::" * rooted + "::".join(show(part, errors) for part in parts)
        case tree.NamePart(identifier, arguments):
            return identifier + ("" if arguments is None else f"<{show(arguments, errors)[1:-1]}>")
        case tree.NameExpr(_, inner) | tree.Parenthesized(_, inner) | tree.NumberLiteral(_, inner):
            return show(inner, errors)
        case tree.NamedType(_, inner) | tree.BuiltinType(_, inner):
            return "@" + show(inner, errors)
        case tree.Binary(_, op, left, right):
            return f"({show(left, errors)} {op} {show(right, errors)})"
    if not dataclasses.is_dataclass(node):
        return str(node)
    values = {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}
    shown = [
        name if value is True else show(value, errors)
        for name, value in values.items()
        if value
        and not isinstance(value, Span)
        and (name, type(node)) != ("base", tree.Declaration)
    ]
    if isinstance(node, tree.Declaration) and not node.declarators:
        shown.append(show(node.base, errors))
    return f"{type(node).__name__}({' '.join(shown)})"


def syntax_errors(text):
    errors = []
    try:
        show(top_level(text), errors)
    except CompileError as error:
        return error.diagnostics
    return errors
