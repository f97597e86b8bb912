"""Declarations at namespace, class and block scope."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from bgc.diagnostics import CompileError
from bgc.frontend.preprocess.tokens import STRING
from bgc.frontend.syntax import (
    declarator,
    expression,
    keywords,
    name,
    primary,
    specifiers,
    split,
    statement,
    templates,
    tree,
)
from bgc.frontend.syntax.cursor import Cursor, LazyDeclaration
from bgc.frontend.syntax.declarator import Site
from bgc.frontend.syntax.stream import Stream

_OUTSIDE_HINT = "only declarations can stand here: statements go inside a function"


def sequence(stream: Stream, start: int, end: int, owner: str) -> list[tree.DeferredDeclaration]:
    """The declarations in a range. `owner` is the name of their class, if they are members."""
    found: list[tree.DeferredDeclaration] = []
    while start < end:
        lazy, start = deferred(stream, start, end, owner)
        found.append(lazy)
    return found


def deferred(stream: Stream, start: int, end: int, owner: str) -> tuple[LazyDeclaration, int]:
    stop, declares = split.scan_declaration(stream, start, end)
    rule = partial(declaration, site=Site.MEMBER if owner else Site.NAMESPACE, owner=owner)
    lazy = LazyDeclaration(stream, start, stop, rule)
    lazy.declares, lazy.in_library = declares, stream.tokens[start].file.library
    return lazy, stop


def braced(p: Cursor, owner: str) -> list[tree.DeferredDeclaration]:
    start = p.position
    p.skip()
    return sequence(p.stream, start + 1, p.position - 1, owner)


def declaration(p: Cursor, site: Site, owner: str = "") -> tree.Decl:
    start = p.position
    if p.accept(";"):
        return tree.Empty(p.span_from(start))
    if p.text in keywords.ACCESS and site is Site.MEMBER:
        access = p.take()
        p.expect(":", f"after '{access}'")
        return tree.AccessLabel(p.span_from(start), access)
    if p.text == "extern" and p.peek() and p.stream.tokens[start + 1].kind == STRING:
        p.seek(start + 2)
        if p.text == "{":
            return tree.Namespace(p.stream.span(start, start + 2), [], braced(p, ""))
        return _as_extern(declaration(p, site, owner))
    if p.text == "template" or (p.text == "extern" and p.peek() == "template"):
        return templates.template(p, owner)
    if p.text == "namespace" or (p.text == "inline" and p.peek() == "namespace"):
        return _namespace(p)
    if p.text in ("include", "define") and site is Site.NAMESPACE:
        word = tree.Name(p.token.span, [tree.NamePart(p.text)])
        if name.kind_of(p, word) is tree.NameKind.UNKNOWN:
            raise p.error(f"unknown word '{p.text}'", f"a directive starts with `#`: `#{p.text}`")
    if p.text == "using":
        return _using(p)
    if p.text == "static_assert":
        return _static_assert(p)
    return _simple(p, site, owner)


def _as_extern(node: tree.Decl) -> tree.Decl:
    """With no braces, `extern "C" int n;` declares and does not define."""
    if isinstance(node, tree.Declaration) and not node.specifiers & {"static", "typedef"}:
        return replace(node, specifiers=node.specifiers | {"extern"})
    return node


def _namespace(p: Cursor) -> tree.Decl:
    start = p.position
    inline = p.accept("inline")
    p.take()
    names: list[str] = []
    while p.text != "{" and (not names or p.accept("::")):
        names.append(p.identifier("a namespace's name"))
    span = p.span_from(start)
    if len(names) == 1 and p.accept("="):
        target = name.parse_name(p, name.Place.DECLARATION)
        p.expect(";", "after the namespace alias")
        return tree.NamespaceAlias(span, names[0], target)
    if p.text != "{":
        raise p.missing("{", "after the namespace's name")
    return tree.Namespace(span, names, braced(p, ""), inline)


def _using(p: Cursor) -> tree.Decl:
    start = p.position
    p.take()
    is_namespace = p.accept("namespace")
    p.accept("typename")
    target = name.parse_name(p, name.Place.DECLARATION)
    if is_namespace or not p.accept("="):
        is_pack = p.accept("...")
        p.expect(";", "after the using declaration")
        return tree.Using(p.span_from(start), target, is_namespace, is_pack)
    words = specifiers.parse_specifiers(p)
    base = words.required_type(p)
    type_ = declarator.parse_shape(p, words, Site.TYPE).around(base)
    p.expect(";", "after the alias")
    alias = tree.Declarator(target.span, target, type_)
    return tree.Declaration(
        p.span_from(start), frozenset({"typedef"}), words.attributes, base, [alias]
    )


def _static_assert(p: Cursor) -> tree.Decl:
    start = p.position
    p.take()
    p.expect("(", "after 'static_assert'")
    condition = expression.assignment(p)
    message = primary.string(p).value.decode(errors="replace") if p.accept(",") else ""
    p.expect(")")
    p.expect(";", "after 'static_assert'")
    return tree.StaticAssert(p.span_from(start), condition, message)


def _simple(p: Cursor, site: Site, owner: str) -> tree.Decl:
    start = p.position
    words = specifiers.parse_specifiers(p, None if site is Site.BLOCK else owner)
    is_named = isinstance(words.type, tree.NamedType) and site is Site.NAMESPACE
    if is_named and p.text == "(" and p.text_at(p.closer + 1) == "->":
        assert isinstance(words.type, tree.NamedType)
        guide = declarator.function_suffix(p, words)(None)
        p.expect(";", "after the deduction guide")
        return tree.DeductionGuide(p.span_from(start), words.type.name, guide)
    _check_start(p, start, words, site)
    declarators: list[tree.Declarator] = []
    while p.text != ";" if not declarators else p.accept(","):
        declarators.append(_init_declarator(p, words, site))
        if declarators[-1].body:
            break
    else:
        p.expect(";", "after declaration")
    return _assembled(p, start, words, declarators)


def _check_start(p: Cursor, start: int, words: specifiers.Specifiers, site: Site) -> None:
    """Names the usual mistakes that would otherwise show as a bad declarator."""
    base = words.type
    if isinstance(base, tree.NamedType) and p.text in keywords.BUILTIN_TYPES:
        meant = f"__{p.peek(-1).strip('_').lower()}__"
        if meant in keywords.SPECIFIERS and meant != p.peek(-1):
            p.seek(p.position - 1)
            raise p.error(
                f"unknown word '{p.text}'", f"write `{meant}`: two underscores on each side"
            )
    if isinstance(base, tree.ClassSpecifier | tree.EnumSpecifier) and p.peek(-1) == "}":
        if not p.text or p.text in keywords.STARTS_DECLARATION:
            kind = base.keyword if isinstance(base, tree.ClassSpecifier) else "enum"
            raise p.missing(";", f"after {kind}")
    elif base is None and p.position == start and not (name.at_name(p) or p.text == "~"):
        if p.text == "{" and p.stream.texts[start - 2 : start] == [")", ";"]:
            raise p.expected("a declaration", "remove the ';' between the function and its body")
        above = p.token.file.line_text(max(p.token.span.line - 1, 1))
        if p.text in ("{", "do") and above.lstrip().startswith("#define"):
            raise p.expected("a declaration", "end each line of a macro but the last with `\\`")
        raise p.expected("a declaration", _OUTSIDE_HINT * (p.text in keywords.STATEMENTS))
    elif isinstance(base, tree.NamedType) and site is not Site.BLOCK:
        is_call = p.text == "(" and p.peek() not in ("*", "&")
        if not (is_call or p.text in ("=", "<<", "[", ".", "+=", "++")):
            return
        if name.kind_of(p, base.name) not in name.TYPE_KINDS:
            defines = is_call and (p.text_at(p.closer + 1) == "{" or p.position > start + 1)
            p.seek(p.position - 1 if defines else start)
            if defines:
                hint = "write 'void' before the name if it returns nothing"
                raise p.error(f"function '{p.text}' has no return type", hint)
            raise p.expected("a declaration", _OUTSIDE_HINT)


def _assembled(
    p: Cursor, start: int, words: specifiers.Specifiers, declarators: list[tree.Declarator]
) -> tree.Declaration:
    span = p.span_from(start)
    return tree.Declaration(span, frozenset(words.words), words.attributes, words.type, declarators)


def single(p: Cursor) -> tree.Declaration:
    """One variable and no `;`, as in a condition or a range-for."""
    start = p.position
    words = specifiers.parse_specifiers(p)
    words.required_type(p)
    return _assembled(p, start, words, [_init_declarator(p, words, Site.BLOCK)])


def _init_declarator(p: Cursor, words: specifiers.Specifiers, site: Site) -> tree.Declarator:
    shared = len(words.attributes)
    result = _bindings(p, words) or _declarator(p, words, site)
    result.attributes, words.attributes = (
        tuple(words.attributes[shared:]),
        words.attributes[:shared],
    )
    if isinstance(result.type, tree.FunctionOf):
        _function_tail(p, result, site)
        return result
    if result.name and result.name.parts[-1].arguments is None and "typedef" not in words.words:
        p.declared.add(result.name.parts[-1].identifier)
    if site is Site.MEMBER and p.accept(":"):
        end, p.end = p.end, p.stream.find(("=", "{"), p.position, p.end)
        result.bit_width = expression.assignment(p)
        p.end = end
        p.seek(p.position)
    if p.text in ("=", "(", "{"):
        result.initializer = _initializer(p)
    return result


def _declarator(p: Cursor, words: specifiers.Specifiers, site: Site) -> tree.Declarator:
    start = p.position
    shape = declarator.parse_shape(p, words, site if words.type else Site.MEMBER)
    if shape.name is None and not (site is Site.MEMBER and p.text == ":"):
        p.seek(start + (p.position > start and p.text_at(start) in ("*", "&")))
        p.identifier("a name to declare")
    span = shape.name.span if shape.name else p.token.span
    words.type = words.type or shape.converts_to
    type_ = shape.around(words.type or tree.BuiltinType(span, "void"))
    if words.type is None:
        if not isinstance(type_, tree.FunctionOf):
            raise p.expected("a parameter list")
        type_.inner = None
    return tree.Declarator(span, shape.name, type_)


def _bindings(p: Cursor, words: specifiers.Specifiers) -> tree.Declarator | None:
    """`auto [a, b]` and `auto &[a, b]`."""
    start, type_ = p.position, words.type
    is_reference = p.text in ("&", "&&")
    if type_ is None or p.peek(is_reference) != "[":
        return None
    plain = tree.unqualified(type_)
    if not (isinstance(plain, tree.BuiltinType) and plain.keywords == "auto"):
        raise p.expected("a name to declare", "an array's size follows its name: 'int values[4]'")
    if is_reference:
        type_ = tree.ReferenceTo(p.token.span, type_, p.take() == "&&")
    p.take()
    names = p.separated(Cursor.identifier, "]", "name")
    return tree.Declarator(p.span_from(start), None, type_, bindings=names)


def _initializer(p: Cursor) -> tree.Initializer:
    start, form = p.position, p.text
    end = clause_end(p) if p.accept("=") else p.closer + 1
    arguments = p.defer(end, expression.arguments if form == "(" else _one_clause, "declaration")
    return tree.Initializer(p.span_from(start), form, arguments)


def _one_clause(p: Cursor) -> list[tree.Expr]:
    return [expression.initializer_clause(p)]


def clause_end(p: Cursor) -> int:
    """Where the initialiser that is next ends. Only a comma after a `<` or `?` needs parsing."""
    start, limit, stream = p.position, p.end, p.stream
    end = stream.find((",", ";", ")", "}"), start, limit)
    if p.text_at(end) == "," and stream.find(("<", "?"), start, end) < end:
        with suppress(CompileError):  # It is reported when the initialiser is parsed for good.
            expression.initializer_clause(p)
            end = max(end, p.position)
        p.end = limit
        p.seek(start)
    return end


def _function_tail(p: Cursor, function: tree.Declarator, site: Site) -> None:
    if p.text == "=" and p.peek() in ("default", "delete", "0"):
        p.take()
        function.special = p.take()
    elif p.text == "{" and site is Site.BLOCK:
        raise p.error("a function cannot be defined inside another", "move it above this function")
    elif p.text in ("{", ":") and site is not Site.BLOCK:
        function.body = p.defer(p.end, _function_body)
    elif p.text == "try":
        raise p.unsupported("function try blocks", "put the 'try' inside the body")


def _function_body(p: Cursor) -> tree.FunctionBody:
    initializers: list[tree.MemberInitializer] = []
    while p.accept("," if initializers else ":"):
        member = name.parse_name(p, name.Place.DECLARATION, "a member or base class to initialize")
        if p.text not in ("(", "{"):
            raise p.missing("(", "after the member's name")
        initializers.append(tree.MemberInitializer(member, _initializer(p)))
    return tree.FunctionBody(initializers, statement.compound(p))
