"""What a kernel's source says, whether or not it runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.api.build import Build
from bgc.diagnostics import Span, source_file
from bgc.frontend.preprocess import preprocess
from bgc.ir import walk


def own_functions(kernel: ir.Function) -> list[ir.Function]:
    """The kernel and all that it reaches, through tables of functions too, less bgc's library."""
    functions: list[ir.Function] = []
    reached = walk.reachable_functions(kernel)
    while len(reached) > len(functions):
        functions = reached
        reached = walk.reachable_functions(*functions, *_in_tables(functions))
    return [each for each in functions if not each.span.file.library]


def _in_tables(functions: list[ir.Function]) -> Iterator[ir.Function]:
    nodes = (node for each in functions for node in walk.descendants(*each.body or ()))
    for variable in dict.fromkeys(node.variable for node in nodes if isinstance(node, ir.Var)):
        yield from (r.target for r in variable.relocations if isinstance(r.target, ir.Function))


def own_nodes(kernel: ir.Function) -> Iterator[ir.Node]:
    for function in own_functions(kernel):
        yield from walk.descendants(*function.body or ())


def does_nothing(kernel: ir.Function) -> bool:
    """Whether it has no way to change global memory."""
    for statement in walk.statements(kernel.body or ()):
        if isinstance(statement, ir.Store):
            root = root_variable(statement.place)
            if root is None or root.space not in (ir.Space.LOCAL, ir.Space.SHARED):
                return False
        elif isinstance(statement, ir.Perform):
            if statement.builtin.effect is not ir.Effect.BARRIER:
                return False
        elif isinstance(statement, ir.Call | ir.CallIndirect | ir.Launch):
            return False
    return True


def first_call(
    build: Build, kernel: ir.Function, wanted: Callable[[str], bool]
) -> tuple[str, Span] | None:
    """Of a wanted name, once macros are expanded. A name has no template arguments.

    The IR has lost the library's thinnest functions, such as `atomicAdd`, so tokens are read too.
    """
    nodes = list(own_nodes(kernel))
    for node in nodes:
        if isinstance(node, ir.Call | ir.FunctionAddress):
            name = node.function.name.partition("<")[0]
            if wanted(name) or wanted(ir.identifier(name)):
                return name, node.span
    source = build.source
    tokens = preprocess(
        [source_file(build.name, source)] if isinstance(source, str) else source,
        defines=build.defines,
        include_dirs=build.include_dirs,
        headers=build.headers,
        device=True,
    ).tokens
    unbracketed = (token for token in tokens if token.text != ")")  # As in `(atomicAdd)(p, 1)`.
    for token, following in pairwise(unbracketed):
        is_wanted_call = following.text == "(" and wanted(token.text)
        if is_wanted_call and any(_contains(node.span, token.span) for node in nodes):
            return token.text, token.span
    return None


def _contains(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start < outer.end and outer.file.name == inner.file.name
