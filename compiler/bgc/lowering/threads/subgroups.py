"""Warp operations on the device's own subgroups, where those are known to have 32 lanes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import dropwhile
from typing import Any

from bgc import ir
from bgc.analysis.jumps import EXIT, Landing, escaping_jumps
from bgc.analysis.uniformity import Level, Subject, Uniformity
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.lowering import build
from bgc.lowering.editing import expand, performs
from bgc.lowering.features import Use, use
from bgc.lowering.threads.meetings import exchanges_lanes, names_lanes
from bgc.lowering.threads.ordering import IN_STEP, Spaces

_SHARED = set(ir.SHARED_SPACES)


def use_subgroups(
    body: ir.Body, uniformity: Uniformity, padded: bool, has_barrier: bool
) -> tuple[ir.Body, list[Use]]:
    """Lowers the operations that a warp's lanes reach as one: WGSL promises nothing of the rest."""
    together, spaces = list(_reached_as_one(body, uniformity)), Spaces(body)
    proved = {each for inner in together for each in inner}
    needless = {each for inner in together for each in _pauses_around_stores(inner, spaces)}
    # Only a block's barrier orders device memory.
    after_buffer_writes = _following(body, partial(_writes_buffer, spaces=spaces))
    some_leave = uniformity.of(EXIT) > Level.WARP
    after_returns = _following(body, lambda each: some_leave and isinstance(each, ir.Return))
    gathered = set(_reached_by_every_lane(body))
    uses = []

    def change(statement: ir.Stmt) -> list[ir.Stmt]:
        is_as_one = statement in proved or statement in gathered
        if is_as_one and exchanges_lanes(statement):
            uses.append(use("warp operation", statement.span))
            is_whole = statement in proved and statement not in after_returns and not padded
            return _native(statement, lanes_absent=not is_whole)
        syncs = has_barrier and performs(statement, "warp_sync")
        if is_as_one and syncs and statement not in after_buffer_writes:
            uses.append(use("warp operation", statement.span))
            return [build.perform("subgroup_barrier", span=statement.span)]
        return [] if statement in needless else [statement]

    body = expand(body, change)
    if any(performs(each, "subgroup_barrier") for each in walk.statements(body)):
        body = _with_volatile_shared_memory(body, spaces)
    return body, uses


def _with_volatile_shared_memory(body: ir.Body, spaces: Spaces) -> ir.Body:
    """A subgroup's barrier makes lanes wait, but a driver still moves plain accesses across it."""

    def volatile(node: Any) -> Any:
        is_shared = isinstance(node, ir.Load | ir.Store) and spaces.of(node.place) & _SHARED
        return walk.replace(node, volatile=True) if is_shared else node

    stores = expand(body, lambda statement: [volatile(statement)])
    return tuple(walk.rewrite(statement, volatile) for statement in stores)


def _following(body: ir.Body, is_wanted: Callable[[ir.Stmt], bool]) -> set[ir.Stmt]:
    """The statements that a wanted one may come before, if only in a loop's earlier turn."""

    def starts(statement: ir.Stmt) -> bool:
        inside = walk.statements([statement]) if isinstance(statement, ir.Loop) else [statement]
        return any(map(is_wanted, inside))

    return set(dropwhile(lambda statement: not starts(statement), walk.statements(body)))


def _writes_buffer(statement: ir.Stmt, spaces: Spaces) -> bool:
    if isinstance(statement, ir.Perform):
        writes = statement.builtin.effect in (ir.Effect.ATOMIC, ir.Effect.MEMORY)
        return writes and spaces.reaches_blocks(statement.arguments[0])
    return isinstance(statement, ir.Store) and spaces.reaches_blocks(statement.place)


def _reached_by_every_lane(body: ir.Body) -> Iterator[ir.Stmt]:
    """From an operation that names them all, up to where some may go another way."""
    is_gathered = False
    for statement in body:
        is_gathered |= names_lanes(statement) and _names_every_lane(statement)
        if is_gathered:
            yield statement
            is_gathered = not escaping_jumps(statement)
        for inner in walk.bodies(statement):
            yield from _reached_by_every_lane(inner)


def _names_every_lane(operation: ir.Stmt) -> bool:
    """Then a correct program brings the whole warp here, but for the lanes that are leaving."""
    masks = walk.operands(operation)[:1]
    return any(isinstance(mask, ir.Const) and mask.value == ir.U32.max for mask in masks)


def _reached_as_one(body: ir.Body, uniformity: Uniformity) -> Iterator[ir.Body]:
    yield body
    for statement in body:
        deciding: list[Subject] = [statement]
        if isinstance(statement, ir.Loop | ir.Block):
            deciding = [Landing(statement.label), Landing(statement.label, continues=True)]
        if max(map(uniformity.of, deciding)) <= Level.WARP:
            for inner in walk.bodies(statement):
                yield from _reached_as_one(inner, uniformity)


def _pauses_around_stores(body: ir.Body, spaces: Spaces) -> Iterator[ir.Stmt]:
    """Those of volatile stores to shared memory, which a real warp makes in order and as one.

    The emitter hides such a store's index, so that the driver moves no access across it.
    """
    for before, store, after in zip(body, body[1:], body[2:], strict=False):
        is_paused = isinstance(before, ir.Perform) and before.builtin is IN_STEP
        if is_paused and isinstance(store, ir.Store) and store.volatile:
            yield from () if spaces.reaches_blocks(store.place) else (before, after)


def _native(operation: ir.Stmt, lanes_absent: bool) -> list[ir.Stmt]:
    assert isinstance(operation, ir.Perform)
    span, result = operation.span, operation.result or ir.Variable("", ir.U32)
    lanes = ir.Variable("lanes", ir.U32)
    if operation.builtin.name == "active_mask":
        return [build.perform("subgroup_ballot", build.TRUE, result=result, span=span)]
    if operation.builtin.name == "ballot":
        mask, vote = operation.arguments
        return [
            build.perform("subgroup_ballot", vote, result=lanes, span=span),
            build.declare(result, build.binary(lanes, "&", mask), span),
        ]
    if operation.builtin.name == "match_any":
        return _match(*operation.arguments, result=result, span=span)
    _, offered, lane = operation.arguments
    if not lanes_absent:
        return [build.perform("subgroup_shuffle", offered, lane, result=result, span=span)]
    received = ir.Variable("", ir.U32)
    present = build.has_bits(build.binary(lanes, ">>", lane), 1)
    return [
        build.perform("subgroup_ballot", build.TRUE, result=lanes, span=span),
        build.perform("subgroup_shuffle", offered, lane, result=received, span=span),
        build.declare(result, build.select(present, received, 0), span),
    ]


def _match(mask: ir.Expr, offered: ir.Expr, *, result: ir.Variable, span: Span) -> list[ir.Stmt]:
    """Each turn finds the lanes that hold what the first of those still left does."""
    out: list[ir.Stmt] = []
    own, left = build.hold("own", offered, out), ir.Variable("left", ir.U32)
    out.append(build.perform("subgroup_ballot", build.TRUE, result=left, span=span))
    waiting, peers = (build.hold(name, build.value(left), out) for name in ("waiting", "peers"))
    turn = build.hold("turn", build.u32(0), out)
    body: list[ir.Stmt] = []
    first = build.intrinsic("ctz", span, waiting)
    is_same = build.binary(build.result_of("subgroup_shuffle", body, own, first), "==", own)
    same = build.result_of("subgroup_ballot", body, is_same)
    body.append(build.store(peers.place, build.select(is_same, same, peers), span))
    body.append(build.store(waiting.place, build.binary(waiting, "^", same), span))
    goes_on = build.both(build.binary(turn, "<", WARP_SIZE), build.binary(waiting, "!=", 0))
    loop = ir.Loop(span, ir.Label(), goes_on, tuple(body), (build.increment(turn),), unroll=1)
    return [*out, loop, build.declare(result, build.binary(peers, "&", mask), span)]
