"""What a kernel's source says, whether or not it runs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from bgc import ir
from bgc.api.build import Build
from bgc.diagnostics import Span, source_file
from bgc.frontend.preprocess import preprocess
from bgc.ir import walk


def own_functions(kernel: ir.Function) -> list[ir.Function]:
    """The kernel and all that it reaches, less bgc's library."""
    return [each for each in walk.reachable_functions(kernel) if not each.span.file.library]


def own_nodes(kernel: ir.Function) -> Iterator[ir.Node]:
    for function in own_functions(kernel):
        yield from walk.descendants(*function.body or ())


def root_of(place: ir.Place) -> ir.Variable | None:
    """None for what is reached through a pointer."""
    while isinstance(place, ir.Element | ir.Member):
        place = place.base
    return place.variable if isinstance(place, ir.Var) else None


def does_nothing(kernel: ir.Function) -> bool:
    """Whether it has no way to change global memory."""
    for statement in walk.statements(kernel.body or ()):
        if isinstance(statement, ir.Store):
            root = root_of(statement.place)
            if root is None or root.space not in (ir.Space.LOCAL, ir.Space.SHARED):
                return False
        elif isinstance(statement, ir.Perform):
            if statement.builtin.effect is not ir.Effect.BARRIER:
                return False
        elif isinstance(statement, ir.Call | ir.CallIndirect | ir.Launch):
            return False
    return True


def calls(build: Build, kernel: ir.Function) -> Iterator[tuple[str, Span]]:
    """The name in each call, once macros are expanded, with no template arguments.

    The IR has lost the library's thinnest functions, such as `atomicAdd`, so tokens are read too.
    """
    for node in own_nodes(kernel):
        if isinstance(node, ir.Call | ir.FunctionAddress):
            name = node.function.name.partition("<")[0]
            yield name, node.span
            yield name.rpartition("::")[2], node.span
    source = build.source
    tokens = preprocess(
        [source_file(build.name, source)] if isinstance(source, str) else source,
        defines=build.defines,
        include_dirs=build.include_dirs,
        headers=build.headers,
        device=True,
    ).tokens
    bodies = [_extent(each) for each in own_functions(kernel) if each.body]
    unbracketed = (token for token in tokens if token.text != ")")  # As in `(atomicAdd)(p, 1)`.
    for token, following in pairwise(unbracketed):
        if following.text == "(" and any(_contains(body, token.span) for body in bodies):
            yield token.text, token.span


def _extent(function: ir.Function) -> Span:
    whole = function.span
    for node in walk.descendants(*function.body or ()):
        whole = whole.to(node.span)
    return whole


def _contains(outer: Span, inner: Span) -> bool:
    return outer.file.name == inner.file.name and outer.start <= inner.start < outer.end
