"""A position in a stream of tokens, and the parts of the stream that are parsed later."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Generic, TypeVar

from bgc.diagnostics import CompileError, Span
from bgc.diagnostics.codes import syntax as codes
from bgc.frontend import limits
from bgc.frontend.preprocess.tokens import NAME, Token
from bgc.frontend.syntax import keywords, tree
from bgc.frontend.syntax.brackets import just_after
from bgc.frontend.syntax.stream import Stream

T = TypeVar("T")


class _Nesting:
    """Every operand passes through it, and a generator would take three times as long."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1


class Cursor:
    """`text` is the next token's, and is empty at the end of the range."""

    def __init__(self, stream: Stream, start: int, end: int, names: tree.Names) -> None:
        self.stream = stream
        self.end = end
        self.names = names
        self.declared: set[str] = set()  # By this declaration, so not yet known to `names`.
        # Looking ahead parses these, and parsing them again would double the work at each level.
        self.template_arguments: dict[int, tuple[list[tree.TypeExpr | tree.Expr], int]] = {}
        self.decltypes: dict[int, tree.TypeExpr] = {}
        self._nesting = _Nesting()
        self.seek(start)

    def seek(self, position: int) -> None:
        self.position = position
        self.text = self.stream.texts[position] if position < self.end else ""

    def peek(self, ahead: int = 1) -> str:
        return self.text_at(self.position + ahead)

    def text_at(self, index: int) -> str:
        return self.stream.texts[index] if index < self.end else ""

    @property
    def token(self) -> Token:
        return self.stream.tokens[min(self.position, len(self.stream.tokens) - 1)]

    @property
    def closer(self) -> int:
        """The index of the partner of the bracket that is next."""
        return self.stream.partner[self.position]

    def at_identifier(self, ahead: int = 0) -> bool:
        index = self.position + ahead
        return index < self.end and self.stream.is_identifier(index)

    def take(self) -> str:
        text = self.text
        self.seek(self.position + 1)
        return text

    def skip(self) -> None:
        """Passes a token, or a whole group in brackets."""
        self.seek(self.stream.after(self.position))

    def accept(self, text: str) -> bool:
        if self.text != text:
            return False
        self.seek(self.position + 1)
        return True

    def expect(self, text: str, where: str = "") -> None:
        if not self.accept(text):
            raise self.missing(text, where)

    def identifier(self, what: str = "a name") -> str:
        if not self.at_identifier():
            reserved = self.text and self.token.kind == NAME
            raise self.expected(what, f"'{self.text}' is a reserved word" if reserved else "")
        return self.take()

    def span_from(self, start: int) -> Span:
        return self.stream.span(start, self.position)

    def separated(self, item: Callable[[Cursor], T], closer: str, what: str) -> list[T]:
        """Items with commas between them, and then `closer`. A comma may come before a `}`."""
        items = []
        while self.text != closer:
            items.append(item(self))
            if not self.accept(",") and self.text != closer:
                message = f"expected ',' or '{closer}' after {what}"
                raise CompileError(codes.SYNTAX_ERROR.error(self._gap(), message, self._hint()))
            if self.text == closer != "}" and self.peek(-1) == ",":
                raise self.expected(f"another {what} after ','")
        self.take()
        return items

    def nested(self) -> _Nesting:
        if self._nesting.depth > limits.NESTING:
            raise limits.exceeded(self.token.span, "the code nests too deeply", limits.NESTING)
        return self._nesting

    def defer(self, end: int, rule: Callable[[Cursor], T], then: str = "") -> Lazy[T]:
        """Passes the tokens up to `end`, to parse them later."""
        lazy = Lazy(self.stream, self.position, end, rule, then)
        self.seek(end)
        return lazy

    def error(self, message: str, hint: str = "") -> CompileError:
        return CompileError(codes.SYNTAX_ERROR.error(self.token.span, message, self._hint(hint)))

    def expected(self, what: str, hint: str = "") -> CompileError:
        found = self.stream.texts[self.position]
        if found:
            return self.error(f"expected {what} before '{found[:40]}'", hint)
        return CompileError(codes.SYNTAX_ERROR.error(self._gap(), f"expected {what}", hint))

    def missing(self, text: str, where: str = "") -> CompileError:
        code = codes.MISSING_SEMICOLON if text == ";" else codes.SYNTAX_ERROR
        message = f"expected '{text}' {where}".rstrip()
        return CompileError(code.error(self._gap(), message, self._hint(f"add `{text}` here")))

    def unsupported(self, what: str, hint: str = "") -> CompileError:
        message = f"{what} are not supported"
        return CompileError(codes.UNSUPPORTED_SYNTAX.error(self.token.span, message, hint))

    def _hint(self, otherwise: str = "") -> str:
        """Blames `#define N 4;` or `#define N = 4` if the next token comes from one."""
        written = self.token.spelling
        if written and written.text in (";", "="):
            line = written.file.line_text(written.span.line)
            if macro := re.match(r"\s*#\s*define\s+(\w+)\s+(=|[^;]*;\s*(//|$))", line):
                return f"remove the '{written.text}' from the definition of '{macro[1]}'"
        if written and (name := self._macro_in_place_of_name()):
            return f"'{name}' is a macro, so it cannot also name a variable: rename one of them"
        return otherwise

    def _macro_in_place_of_name(self) -> str:
        """As in `int N` after `#define N 4`, where the next token comes from the macro."""
        use, tokens, index = self.token, self.stream.tokens, self.position
        while 0 < index < len(tokens) and (tokens[index].file, tokens[index].start) == (
            use.file,
            use.start,
        ):
            index -= 1
        before = self.stream.texts[index]
        follows_type = before in keywords.BUILTIN_TYPES or before in ("*", "&", "size_t")
        return use.span.text if follows_type and use.span.text.isidentifier() else ""

    def _gap(self) -> Span:
        return just_after(self.stream.tokens[max(self.position - 1, 0)])


class Lazy(Generic[T]):
    """A `tree.Deferred`. `then` says what it is, for when the rule leaves tokens over."""

    __slots__ = ("_end", "_parsed", "_rule", "_span", "_start", "_stream", "_then")

    def __init__(
        self, stream: Stream, start: int, end: int, rule: Callable[[Cursor], T], then: str = ""
    ) -> None:
        self._stream = stream
        self._start = start
        self._end = end
        self._rule = rule
        self._then = then
        self._parsed: tuple[T] | None = None
        self._span: Span | None = None

    @property
    def span(self) -> Span:
        if self._span is None:
            self._span = self._stream.span(self._start, self._end)
        return self._span

    @property
    def words(self) -> list[str]:
        return self._stream.texts[self._start : self._end]

    @property
    def identifiers(self) -> list[str]:
        texts = self._stream.texts
        return [
            texts[index]
            for index in range(self._start, self._end)
            if self._stream.is_identifier(index) and texts[index - 1] not in (".", "->", "::")
        ]

    @property
    def addressed(self) -> set[str]:
        stream, found = self._stream, set()
        for index in range(self._start + 1, self._end):
            before = index - 1
            while stream.texts[before] == "(":
                before -= 1
            if stream.texts[before] == "&" and not stream.is_identifier(before - 1):
                found.add(stream.texts[index])
        return found

    def cursor(self, names: tree.Names) -> Cursor:
        return Cursor(self._stream, self._start, self._end, names)

    def parse(self, names: tree.Names) -> T:
        if self._parsed is None:
            cursor = self.cursor(names)
            result = self._rule(cursor)
            if cursor.text:
                follower = self._stream.texts[self._end]
                if self._then and follower in (")", "]"):
                    raise cursor.missing(follower, f"after {self._then}")
                if self._then:
                    raise cursor.missing(";", f"after {self._then}")
                raise cursor.error(f"unexpected '{cursor.text[:40]}'")
            self._parsed = (result,)
        return self._parsed[0]


class LazyDeclaration(Lazy[tree.Decl]):
    __slots__ = ("declares", "in_library")

    declares: tuple[str, ...] | None
    in_library: bool
