"""Has one invocation run a few threads together, statement by statement.

Their reads then wait for memory side by side, and neighbours' narrow elements fill words. What is
the same for all of them, such as a loop over a filter's rows, is done once.
"""

from __future__ import annotations

from functools import reduce
from itertools import chain
from typing import Any

from bgc import ir
from bgc.analysis.effects import own_nodes, written_variable
from bgc.analysis.jumps import escaping_jumps, has_break, target_of
from bgc.analysis.loops import has_loop
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.census import accesses_in, stores_to_memory
from bgc.lowering.editing import fix_coordinates, performs, unshare
from bgc.lowering.tuning.buffers import WORD
from bgc.passes.building import reads_memory
from bgc.passes.copying import Copier


def run_neighbours(kernel: ir.Function, count: int, width: int) -> ir.Body | None:
    """Threads side by side along x. A workgroup then runs `count` blocks, each `width` wide."""
    start: list[ir.Stmt] = []
    invocation = build.intrinsic("thread_idx_x", kernel.span)
    turn = build.binary(invocation, "/", width // count)
    block = build.hold("block", build.binary(_first_block(kernel, count), "+", turn), start)
    first = build.binary(build.binary(invocation, "%", width // count), "*", count)
    body = _together(kernel, "thread_idx_x", build.hold("first_thread", first, start), count)
    return body and (*start, *fix_coordinates(body, {"block_idx_x": block}))


def run_in_fewer(kernel: ir.Function, coordinate: str, count: int) -> ir.Body | None:
    """Threads side by side along an axis, in a workgroup that is so many times narrower."""
    start: list[ir.Stmt] = []
    first = build.binary(build.intrinsic(coordinate, kernel.span), "*", count)
    body = _together(kernel, coordinate, build.hold("first_thread", first, start), count)
    return body and (*start, *body)


def run_blocks(kernel: ir.Function, count: int) -> ir.Body | None:
    """The same thread of `count` blocks that are side by side along x."""
    start: list[ir.Stmt] = []
    first = build.hold("first_block", _first_block(kernel, count), start)
    body = _together(kernel, "block_idx_x", first, count)
    return body and (*start, *body)


def _first_block(kernel: ir.Function, count: int) -> ir.Expr:
    return build.binary(build.intrinsic("block_idx_x", kernel.span), "*", count)


def _together(kernel: ir.Function, coordinate: str, first: ir.Expr, count: int) -> ir.Body | None:
    """The threads' coordinates count up from `first`. None if some return before others."""
    body = _keep_in_step(unshare(kernel.body or ()), coordinate)
    if (own := _own_statements(body, coordinate)) is None:
        return None
    threads = [(Copier(), {coordinate: build.binary(first, "+", k)}) for k in range(count)]

    def copied(statement: ir.Stmt) -> list[ir.Stmt]:
        statement = walk.rewrite(statement, lambda node: _asked_of_all(node) or node)
        return [fix_coordinates(each.body((statement,)), index)[0] for each, index in threads]

    def asked_of_each(node: Any) -> Any:
        if (condition := _asked_of_all(node)) is None:
            return node
        tests = (walk.operands(each)[0] for each in copied(ir.If(node.span, condition, ())))
        return reduce(build.both, tests)

    def together(statements: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in statements:
            if statement not in own:
                out.append(walk.map_bodies(walk.map_operands(statement, asked_of_each), together))
                continue
            copies = copied(statement)
            if stores_to_memory(statement):
                # A driver moves no read above a store that may be to the same place.
                copies = [_with_value_held(copy, out) for copy in copies]
            out += copies
        return tuple(out)

    meet_apart = any(performs(each, "barrier") for each in own)
    return None if meet_apart else together(body)


def _keep_in_step(body: ir.Body, coordinate: str) -> ir.Body:
    """Puts before each loop of narrow stores a copy that runs for as long as all threads go on."""
    if not has_loop(body):
        return body
    own = _own_statements(body, coordinate) or set()

    def change(statement: ir.Stmt) -> ir.Body:
        inside = walk.map_bodies(statement, lambda inner: tuple(chain(*map(change, inner))))
        if not isinstance(statement, ir.Loop) or statement not in own:
            return (inside,)
        stores = any(a.writes and place.type.size < WORD for place, a in accesses_in(statement))
        leaves = escaping_jumps(statement) or has_break(statement)
        if not stores or leaves or reads_memory(statement.condition):
            return (inside,)
        for_all = build.intrinsic("for_all_threads", statement.span, statement.condition)
        return (walk.replace(inside, condition=for_all), *Copier().body((statement,)))

    return tuple(chain(*map(change, body)))


def _asked_of_all(node: ir.Node) -> ir.Expr | None:
    if isinstance(node, ir.Intrinsic) and node.builtin.name == "for_all_threads":
        return node.arguments[0]
    return None


def _with_value_held(store: ir.Stmt, out: list[ir.Stmt]) -> ir.Stmt:
    assert isinstance(store, ir.Store)
    return walk.replace(store, value=build.hold("result", store.value, out))


def _own_statements(body: ir.Body, coordinate: str) -> set[ir.Stmt] | None:
    """Those that each thread must run by itself."""
    statements = list(walk.statements(body))
    by_label = {each.label: each for each in statements if isinstance(each, ir.Loop | ir.Block)}
    own: set[ir.Stmt] = set()
    varying: set[ir.Variable | None] = set()

    def varies(node: ir.Node) -> bool:
        if isinstance(node, ir.Intrinsic):
            return node.builtin.name == coordinate
        return isinstance(node, ir.Var) and node.variable in varying

    def is_own(statement: ir.Stmt) -> bool:
        if performs(statement, "barrier") or any(map(_asked_of_all, walk.operands(statement))):
            return False
        if stores_to_memory(statement) or isinstance(statement, ir.Perform):
            return True
        variable = written_variable(statement)
        return (variable is not None and variable in varying) or any(
            map(varies, own_nodes(statement))
        )

    before = -1
    while before < len(own):
        before = len(own)
        pending = list(reversed(statements))
        forced: set[ir.Stmt] = set()
        while pending:
            statement = pending.pop()
            if statement in own or not (statement in forced or is_own(statement)):
                continue
            inside = list(walk.statements([statement]))
            own.update(inside)
            varying.update(written_variable(each) for each in inside if not stores_to_memory(each))
            for jump in escaping_jumps(statement):
                if (label := target_of(jump).label) is None:
                    return None
                forced.add(by_label[label])
                pending.append(by_label[label])
    return own
