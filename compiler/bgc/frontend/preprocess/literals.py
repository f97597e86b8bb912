"""The values of string and character literals."""

from __future__ import annotations

import re

from bgc.diagnostics import CompileError
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend.preprocess.tokens import CHARACTER, Token

_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([\da-fA-F]+)|(u[\da-fA-F]{4}|U[\da-fA-F]{8})|(.))")
_SIMPLE_ESCAPES = bytes.maketrans(b"abefnrtv", b"\a\b\x1b\f\n\r\t\v")


def literal_bytes(token: Token) -> bytes:
    """What stands between the quotes, in UTF-8, with its escapes decoded."""

    def bad(message: str, hint: str = "") -> CompileError:
        return CompileError(codes.BAD_LITERAL.error(token.span, message, hint))

    def unescape(escape: re.Match[bytes]) -> bytes:
        octal, hexadecimal, universal, simple = escape.groups()
        if simple and simple not in b"xuU":
            return simple.translate(_SIMPLE_ESCAPES)
        try:
            if universal:
                return chr(int(universal[1:], 16)).encode()
            return bytes([int(octal, 8) if octal else int(hexadecimal or "", 16)])
        except (ValueError, OverflowError):
            raise bad(f"the escape '{escape[0].decode()}' is incomplete or out of range") from None

    prefix, _, text = token.text[:-1].partition(token.text[-1])
    if prefix.removesuffix("R") not in ("", "u8"):
        raise bad("wide characters are not supported", f"leave out the prefix '{prefix[0]}'")
    if token.kind == CHARACTER and not text:
        raise bad("empty character literal", "the zero character is written '\\0'")
    content = text.encode(errors="replace")
    if prefix.endswith("R"):
        margin = content.index(b"(") + 1
        return content[margin:-margin]
    return _ESCAPE.sub(unescape, content)
