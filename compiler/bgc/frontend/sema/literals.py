"""Numbers, characters and strings."""

from __future__ import annotations

import math
import re

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import calls, cpp, lookup, values
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.values import Value
from bgc.frontend.syntax import tree
from bgc.ir.evaluate import fit

_INTEGER = re.compile(r"(0x[0-9a-f]+|0b[01]+|0[0-7]*|[1-9]\d{0,40})(u?l{0,2}|l{1,2}u)")
_DECIMAL = re.compile(r"((?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)([fl]?)")
_HEXADECIMAL = re.compile(r"(0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[-+]?\d{1,4})([fl]?)")
_SUFFIXED = re.compile(r"([\d']+((?:\.\d*)?(?:[eE][-+]?\d+)?))([^\W\d]\w*)")
_FLOAT_TYPES = {"": cpp.DOUBLE, "f": cpp.FLOAT, "l": cpp.Arithmetic("long double")}


def number(cx: Context, node: tree.NumberLiteral) -> Value:
    text = node.text.replace("'", "").lower()
    if match := _INTEGER.fullmatch(text):
        return _integer(match[1], match[2], node.span)
    if match := _DECIMAL.fullmatch(text):
        value = _nearest_float(match[1]) if match[2] == "f" else float(match[1])
        return values.number(_FLOAT_TYPES[match[2]], value, node.span)
    if match := _HEXADECIMAL.fullmatch(text):
        try:
            return values.number(_FLOAT_TYPES[match[2]], float.fromhex(match[1]), node.span)
        except OverflowError:
            return values.number(_FLOAT_TYPES[match[2]], math.inf, node.span)
    if match := _SUFFIXED.fullmatch(node.text):
        name = tree.Name(node.span, [tree.NamePart(f'operator""{match[3]}')])
        if lookup.maybe(cx, name) is not None:
            given = tree.NumberLiteral(node.span, match[1] + ("l" if match[2] else "ull"))
            return calls.call(cx, tree.Call(node.span, tree.NameExpr(node.span, name), [given]))
    hint = "check its digits and suffix; a name cannot start with a digit"
    if re.fullmatch(r"\d+f", text):
        hint = f"a float needs a decimal point: `{text[:-1]}.0f`"
    raise error(codes.INVALID_LITERAL, node.span, f"'{node.text}' is not a valid number", hint)


def _nearest_float(text: str) -> float:
    """A double that rounds to the right float, even where the nearest double is a tie."""
    value = float(text)
    below, above = math.nextafter(value, -math.inf), math.nextafter(value, math.inf)
    if fit(below, ir.F32) == fit(above, ir.F32):
        return value
    from decimal import Decimal  # It is slow to import, and ties are rare.

    exact = Decimal(text)
    return value if exact == value else above if exact > value else below


def _integer(digits: str, suffix: str, span: Span) -> Value:
    octal = digits.startswith("0") and digits.isdigit()
    value = int(digits, 8 if octal else 0)
    signs = ["unsigned "] if "u" in suffix else ["", "unsigned "] if digits[0] == "0" else [""]
    names = [
        sign + name for name in ("int", "long", "long long")[suffix.count("l") :] for sign in signs
    ]
    for type_ in map(cpp.Arithmetic, [*names, "unsigned long long"]):
        if fit(value, cpp.lower(type_)) == value:
            result = values.number(type_, value, span)
            result.null_constant = value == 0
            return result
    raise error(codes.INVALID_LITERAL, span, "this integer is too large for any type")


def character(node: tree.CharLiteral) -> Value:
    type_ = cpp.CHAR if len(node.value) == 1 else cpp.INT
    return values.number(type_, int.from_bytes(node.value, "big"), node.span)


def string(cx: Context, text: bytes, span: Span) -> Value:
    type_ = cpp.Array(cpp.qualified(cpp.CHAR, cpp.CONST), len(text) + 1)
    if (key := (text, span.file.library)) not in cx.unit.strings:
        cx.unit.strings[key] = ir.Variable(
            "", cpp.lower(type_), span, ir.Space.LITERAL, spelling=cpp.spell(type_), initial=text
        )
    return values.lvalue(type_, values.var(cx.unit.strings[key], span))


def string_bytes(operand: values.Operand) -> bytes | None:
    """The text of a string literal, without its closing zero."""
    match operand:
        case Value(
            cpp.Array(), place=ir.Var(variable=ir.Variable("", space=ir.Space.LITERAL) as v)
        ):
            return v.initial
    return None
