"""Asks for the unrolling that nvcc would do and a driver will not."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TypeGuard

from bgc import ir
from bgc.analysis.effects import assigned_variables, callees
from bgc.analysis.loops import has_loop
from bgc.analysis.ranges import RangeFacts
from bgc.ir import walk
from bgc.lowering.census import accesses_in
from bgc.lowering.doubles import involves_double
from bgc.lowering.editing import expand, performs
from bgc.lowering.target import Target
from bgc.lowering.tuning.buffers import WORD, Buffers
from bgc.lowering.tuning.early_reads import (
    MOST_WORDS_AT_ONCE,
    holds_reads_back,
    is_exchange,
    lets_reads_pass,
)
from bgc.lowering.weights import operation_name
from bgc.passes.building import reads_memory, size, size_with_callees, variable_read
from bgc.passes.unroll import ASKED, as_tested_copies, in_rounds

_DOUBLES_AT_A_TIME = 4
_MOST_NODES_WITH_DOUBLES = 400
_MOST_TURNS_OVER_A_TILE = 16
_ATOMIC_LOADS_AT_A_TIME = 16
# A driver does not count the turns of a loop that tests `!=`.
_UNCOUNTED_AT_A_TIME = 8
_MOST_NODES_IN_SHORT_LOOP = 64
_MOST_NODES_IN_CYCLE = 200
_MOST_NODES_OVERLAPPED = 300
_MOST_TURNS_OVERLAPPED = 8
_LEAST_READS_LEFT_ROLLED = 3  # A driver unrolls shorter loops itself.
_MOST_STAGES, _MOST_NODES_IN_STAGE = 16, 400
_MOST_PASSES, _MOST_TURNS_IN_PASS, _MOST_NODES_IN_PASS = 4, 32, 128


def ask_to_unroll(body: ir.Body, buffers: Buffers, facts: RangeFacts, target: Target) -> ir.Body:
    counts: dict[ir.Label, int] = {}
    whole: dict[ir.Label, int] = {}
    tests = {loop.label: test for loop, test in facts.ordered.items()}
    atomic = set(buffers.count_stores(body) if buffers.fenced else ())
    for loop in walk.statements(body):
        if not isinstance(loop, ir.Loop) or loop.unroll:
            continue
        nodes = list(walk.descendants(*loop.body))
        if _is_large_tile_product(loop, nodes, buffers, facts):
            whole[loop.label] = int(facts.most_turns(loop))
        elif loop.unroll is not None:
            continue
        elif _divides_by_its_turn(loop, nodes, facts):
            counts[loop.label] = _MOST_STAGES
        elif any(isinstance(node, ir.Loop | ir.Perform) for node in nodes):
            continue
        elif any(map(_branches_on_doubles, nodes)):
            if target.native_f64 and len(nodes) <= _MOST_NODES_WITH_DOUBLES:
                counts[loop.label] = _DOUBLES_AT_A_TIME
        elif facts.most_turns(loop) <= _MOST_TURNS_OVER_A_TILE and _stays_on_chip(loop, buffers):
            fits = len(nodes) * _MOST_TURNS_OVER_A_TILE < ASKED.size
            counts[loop.label] = _MOST_TURNS_OVER_A_TILE // (1 if fits else 2)
        elif len(nodes) <= _MOST_NODES_IN_SHORT_LOOP and _gathers(loop, buffers, atomic):
            counts[loop.label] = _ATOMIC_LOADS_AT_A_TIME
        elif len(nodes) <= _MOST_NODES_IN_SHORT_LOOP and loop in facts.ordered:
            counts[loop.label] = _UNCOUNTED_AT_A_TIME

    def ask(statement: ir.Stmt) -> list[ir.Stmt]:
        if isinstance(statement, ir.Loop) and statement.label in counts:
            test = tests.get(statement.label, statement.condition)
            return [walk.replace(statement, condition=test, unroll=counts[statement.label])]
        return [statement]

    body = expand(body, ask) if counts else body
    return _as_copies(body, whole) if whole else body


def ask_to_overlap(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body | None:
    """So that several turns of a loop can read at once. None if no loop would gain."""
    asked: list[ir.Stmt] = []
    loops = (each for each in walk.statements(body) if isinstance(each, ir.Loop))
    most_turns = {loop.label: facts.most_turns(loop) for loop in loops}

    def ask(loop: ir.Stmt) -> list[ir.Stmt]:
        if not _is_short_and_innermost(loop, _MOST_NODES_OVERLAPPED):
            return [loop]
        inside = [each for each in walk.statements(loop.body) if isinstance(each, ir.Perform)]
        if not all(map(lets_reads_pass, inside)):
            return [loop]
        # Lanes that exchange values must come to the turns that are left over together.
        exchanges = any(map(is_exchange, inside))
        if exchanges and (math.isinf(most_turns[loop.label]) or not _counts_alike(loop, facts)):
            return [loop]
        stored = buffers.count_stores((loop,))
        meets = any(performs(each, "barrier") for each in inside)
        if meets and not _reads_can_pass_barriers(loop, body, buffers, facts):
            return [loop]
        held = ((place, buffers.holding(place)) for place, _ in accesses_in(loop))
        sizes = [place.type.size for place, buffer in held if buffer and buffer not in stored]
        turns = min(_MOST_TURNS_OVERLAPPED, MOST_WORDS_AT_ONCE // len(sizes)) if sizes else 0
        is_long = len(sizes) >= _LEAST_READS_LEFT_ROLLED and all(
            buffers.is_proved(place, facts) for place, _ in accesses_in(loop)
        )
        # The turns of a loop over shorts share the work of finding them.
        if turns < 2 or not (2 in sizes or is_long or holds_reads_back(loop, buffers)):
            return [loop]
        if min(sizes) > 1:  # Bytes fill words only by fours.
            turns = _with_fewest_waits(turns, most_turns[loop.label])
        asked.append(walk.replace(loop, unroll=turns))
        return asked[-1:]

    body = expand(body, ask)
    return body if asked else None


def unroll_passes(body: ir.Body, buffers: Buffers, facts: RangeFacts) -> ir.Body | None:
    """Loops that each go over the same row, which a driver then reads once and keeps in registers.

    None if there are none, or their copies would be slow to build.
    """
    stored = buffers.count_stores(body)
    passes: dict[ir.Variable, list[ir.Loop]] = defaultdict(list)
    for loop in walk.statements(body):
        if _is_short_and_innermost(loop, _MOST_NODES_IN_PASS) and _may_be_pass(loop, facts):
            places = (place for place, _ in accesses_in(loop) if place.type.size == WORD)
            for buffer in set(filter(None, map(buffers.holding, places))) - stored.keys():
                passes[buffer].append(loop)
    chosen = {loop for loops in passes.values() if 1 < len(loops) <= _MOST_PASSES for loop in loops}
    turns = {loop.label: int(facts.most_turns(loop)) for loop in chosen}
    if sum(turns[loop.label] * _inlined_size(loop.body) for loop in chosen) > ASKED.size:
        return None
    return _as_copies(body, turns) if turns else None


def _as_copies(body: ir.Body, turns: dict[ir.Label, int]) -> ir.Body:
    """Unrolls each of these loops whole, given the most turns that it takes."""

    def unroll(loop: ir.Stmt) -> ir.Body:
        if isinstance(loop, ir.Loop) and loop.label in turns:
            return as_tested_copies(loop, turns[loop.label])
        return (loop,)

    return expand(body, unroll)


def _inlined_size(body: ir.Body) -> int:
    return size(body) + sum(map(size_with_callees, callees(body)))


def _may_be_pass(loop: ir.Loop, facts: RangeFacts) -> bool:
    match loop.condition:
        case ir.Binary(right=ir.Const()) if not reads_memory(loop.condition):
            return facts.most_turns(loop) <= _MOST_TURNS_IN_PASS
    return False


def _reads_can_pass_barriers(
    loop: ir.Loop, kernel: ir.Body, buffers: Buffers, facts: RangeFacts
) -> bool:
    written = buffers.written_by(*kernel)
    reads = [p for p, access in accesses_in(loop) if buffers.holding(p) and not access.writes]
    return not buffers.fenced and all(
        buffers.holding(place) not in written and buffers.is_proved(place, facts) for place in reads
    )


def _counts_alike(loop: ir.Loop, facts: RangeFacts) -> bool:
    """Whether a counted loop goes from one constant to another."""
    match loop.condition:
        case ir.Binary(op="<" | "<=", left=counter, right=ir.Const()) if variable_read(counter):
            form = facts.form(counter)
            return form is not None and len(form.terms) == 1
    return False


def _with_fewest_waits(most: int, turns: float) -> int:
    """How many to take at a time. Those left over go singly, and some threads have one fewer."""
    if math.isinf(turns):
        return most
    counts = int(turns), int(turns) - 1
    return min(range(most, 1, -1), key=lambda k: sum(sum(divmod(each, k)) for each in counts))


def unroll_cycles(body: ir.Body, facts: RangeFacts) -> ir.Body | None:
    """Where tiles take turns, each copy then knows which is which. None if no loop has any."""
    toggling = {loop.label for loop in facts.toggling}
    unrolled: list[ir.Stmt] = []

    def unroll(loop: ir.Stmt) -> list[ir.Stmt]:
        if not _is_short_and_innermost(loop, _MOST_NODES_IN_CYCLE):
            return [loop]
        count = 3 if _counts_by_threes(loop) else 2 if loop.label in toggling else 0
        if not count or not any(performs(each, "barrier") for each in walk.statements([loop])):
            return [loop]
        unrolled.append(in_rounds(loop, count))
        return unrolled[-1:]

    body = expand(body, unroll)
    return body if unrolled else None


def _counts_by_threes(loop: ir.Loop) -> bool:
    """Whether it has such a remainder as `step % 3`."""
    counters = set(assigned_variables(loop.step))
    for node in walk.descendants(*loop.body):
        match node:
            case ir.Binary(op="%", right=ir.Const(value=3)) if _is_made_of(node.left, counters):
                return True
    return False


def _is_short_and_innermost(loop: ir.Stmt, most_nodes: int) -> TypeGuard[ir.Loop]:
    if not isinstance(loop, ir.Loop) or loop.unroll is not None:
        return False
    return size(loop.body) <= most_nodes and not has_loop(loop.body)


def _divides_by_its_turn(loop: ir.Loop, nodes: list[ir.Node], facts: RangeFacts) -> bool:
    """Or masks, as do the stages of a transform or a sort. In a copy, that is by a constant."""
    steps = (each.op for each in walk.descendants(*loop.step) if isinstance(each, ir.Binary))
    is_long = not {"+", "-"}.isdisjoint(steps) and facts.most_turns(loop) > _MOST_STAGES
    if is_long or len(nodes) > _MOST_NODES_IN_STAGE:
        return False
    counters = set(assigned_variables(loop.step))
    for node in nodes:
        if isinstance(node, ir.Declare) and node.value and _is_made_of(node.value, counters):
            counters.add(node.variable)
    divisors = (n.right for n in nodes if isinstance(n, ir.Binary) and n.op in ("/", "%", "&"))
    return any(isinstance(d.type, ir.IntType) and _is_made_of(d, counters) for d in divisors)


def _is_made_of(value: ir.Expr, variables: set[ir.Variable]) -> bool:
    inputs = [each for each in walk.descendants(value) if isinstance(each, ir.Load | ir.Intrinsic)]
    return bool(inputs) and all(variable_read(each) in variables for each in inputs)


def _branches_on_doubles(node: ir.Node) -> bool:
    """A driver unrolls no loop with branches in it, and a double's root or quotient has some."""
    if isinstance(node, ir.Call):
        return node.function.result == ir.F64
    return involves_double(node) and operation_name(node) in ("/", "sqrt")


def _gathers(loop: ir.Loop, buffers: Buffers, atomic: set[ir.Variable]) -> bool:
    """Whether it only reads, and by atomic loads, which a driver waits for one turn at a time."""
    accesses = [(buffers.holding(place), access) for place, access in accesses_in(loop)]
    return not any(access.writes for _, access in accesses) and any(
        buffer and (access.volatile or buffer in atomic) for buffer, access in accesses
    )


def _is_large_tile_product(
    loop: ir.Loop, nodes: list[ir.Node], buffers: Buffers, facts: RangeFacts
) -> bool:
    """One just past what is unrolled for every adapter. A GPU gains most from these."""
    turns = facts.most_turns(loop)
    if turns > _MOST_TURNS_OVER_A_TILE or not ASKED.size < turns * len(nodes) <= 2 * ASKED.size:
        return False
    if any(isinstance(n, ir.Loop | ir.Perform | ir.Call) or involves_double(n) for n in nodes):
        return False
    return not reads_memory(loop.condition) and _stays_on_chip(loop, buffers)


def _stays_on_chip(loop: ir.Loop, buffers: Buffers) -> bool:
    """As does the product of two tiles in shared memory, summed in registers."""
    places = [place for place, _ in accesses_in(loop)]
    return bool(places) and not any(map(buffers.holding, places))
