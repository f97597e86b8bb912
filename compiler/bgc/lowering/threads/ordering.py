"""What threads tell each other through memory without a barrier, and the pauses that it needs.

WGSL orders memory only at barriers, and promises no invocation progress while another loops. So
fences, volatile stores and loops that wait all become points at which a thread pauses.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    declared_variable,
    has_effect,
    mentioned_variables,
    own_nodes,
    written_variable,
)
from bgc.analysis.jumps import Jump, Landing, escaping_jumps
from bgc.analysis.places import PRIVATE_SPACES, root_variable
from bgc.analysis.uniformity import Dependences, Subject
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.flow import falls_through
from bgc.lowering import build
from bgc.lowering.editing import expand, performs
from bgc.lowering.features import Use, use


def _marker(name: str, effect: ir.Effect) -> ir.Builtin:
    return ir.Builtin(name, (), "void", effect)


# Waits for the lanes that are behind, and orders memory within the block.
CONVERGE = _marker("converge", ir.Effect.WARP)
# The same, on either side of a volatile store.
IN_STEP = _marker("converge", ir.Effect.WARP)
# Lets every other thread of the block run.
POLL = _marker("poll", ir.Effect.BARRIER)
# Waits until the thread is the only one to go on from any such point.
TAKE_TURN = _marker("take_turn", ir.Effect.BARRIER)
# No pause: the thread has left a loop in which it polled.
PROGRESS = _marker("progress", ir.Effect.OUTPUT)


def mark(marker: ir.Builtin, span: Span) -> ir.Stmt:
    return ir.Perform(span, None, marker, ())


class Spaces:
    """Where a kernel's pointers may point. Whatever is unknown counts as device memory."""

    def __init__(self, body: ir.Body) -> None:
        self._values: dict[ir.Variable, list[ir.Expr]] = defaultdict(list)
        for statement in walk.statements(body):
            match statement:
                case ir.Declare(_, variable, value) | ir.Store(_, ir.Var(_, _, variable), value):
                    self._values[variable] += [value] if value else []
        declared = (s.variable for s in walk.statements(body) if isinstance(s, ir.Declare))
        self._followed = set(declared) - addressed_variables(body)

    def of(self, start: ir.Place | ir.Expr) -> set[ir.Space]:
        found, seen, pending = set(), set(), [start]
        while pending:
            match node := pending.pop():
                case ir.Var():
                    found.add(node.variable.space)
                case ir.Load(place=ir.Var(variable=variable)) if variable in self._followed:
                    pending += [] if variable in seen else self._values[variable]
                    seen.add(variable)
                case ir.Select():
                    pending += [node.then, node.otherwise]
                case ir.Deref() | ir.Element() | ir.Member() | ir.Address() | ir.Offset():
                    pending.append(walk.operands(node)[0])
                case ir.Convert():
                    pending.append(node.operand)
                case _:
                    found.add(ir.Space.DEVICE)
        return found

    def reaches_threads(self, where: ir.Place | ir.Expr) -> bool:
        return bool(self.of(where) - {ir.Space.LOCAL})

    def reaches_blocks(self, where: ir.Place | ir.Expr) -> bool:
        return bool(self.of(where) - set(PRIVATE_SPACES))


@dataclass(frozen=True)
class Ordered:
    body: ir.Body
    serial: bool  # Blocks must run one at a time.
    waits_for_blocks: bool  # A block may have to stand aside for another.
    fenced: bool  # Blocks run at once, and barriers must order their memory for one another.
    uses: list[Use]


def order_memory(body: ir.Body, device_fences: bool) -> Ordered:
    """Replaces every fence, and marks where threads must pause."""
    watched = _Watched(body)
    if not watched.places:
        # No thread can learn that another has passed a fence.
        kept = expand(body, lambda s: [] if performs(s, "fence_block", "fence_device") else [s])
        return Ordered(kept, serial=False, waits_for_blocks=False, fenced=False, uses=[])
    pauses = _Pauses(watched)
    body = expand(body, pauses.around)
    waits, fences = pauses.waits_for_blocks, pauses.fences_between_blocks
    serial = waits or (bool(fences) and not device_fences)
    uses = [use("device fence" if serial else "native device fence", span) for span in fences]
    return Ordered(body, serial, waits, bool(fences) and not serial, pauses.uses + uses)


def _is_atomic(statement: ir.Stmt) -> bool:
    return has_effect(statement, ir.Effect.ATOMIC)


class _Watched:
    """The memory that a kernel reads for news of other threads: by atomics or volatile loads."""

    def __init__(self, body: ir.Body) -> None:
        self.spaces = Spaces(body)
        self._inputs = Dependences(body).inputs
        statements = list(walk.statements(body))
        used = {variable for each in statements for variable in mentioned_variables(each)}
        self.places: dict[ir.Stmt, list[ir.Place | ir.Expr]] = {}
        for statement in statements:
            if loads := list(self._volatile_places(statement)):
                self.places[statement] = loads
        self.by_volatile = set(self.places)
        for statement in filter(_is_atomic, statements):
            if written_variable(statement) in used:
                self.places.setdefault(statement, []).append(walk.operands(statement)[0])
        loops = (each for each in statements if isinstance(each, ir.Loop) and self.places)
        self.awaited = {loop.label: self._awaited_by(loop) for loop in loops}

    def _volatile_places(self, statement: ir.Stmt) -> Iterator[ir.Place | ir.Expr]:
        for node in own_nodes(statement):
            if isinstance(node, ir.Load) and node.volatile:
                yield from filter(self.spaces.reaches_threads, [node.place])

    def _awaited_by(self, loop: ir.Loop) -> list[ir.Place | ir.Expr]:
        """The memory that another thread may have to change before the loop can end."""
        inside = set(walk.statements([loop]))
        deciding = self._deciding([Landing(loop.label), *escaping_jumps(loop)], inside)
        renewed = set(_renewed(loop.body)) | set(_renewed(loop.step))
        renewed -= {*filter(None, map(declared_variable, inside)), *_reset(inside)}

        def moves_on(operand: ir.Expr) -> bool:
            nodes = walk.descendants(operand)
            named = [node.variable for node in nodes if isinstance(node, ir.Var)]
            return not renewed.isdisjoint(self._deciding(named, inside))

        def waits(statement: ir.Stmt) -> bool:
            if statement in self.by_volatile or not isinstance(statement, ir.Perform):
                return True
            address, operand, *_ = statement.arguments
            constant = operand.value if isinstance(operand, ir.Const) else None
            if performs(statement, "atomic_cas"):  # Retries and probes wait for nobody.
                return not moves_on(address) and not moves_on(operand)
            if performs(statement, "atomic_add"):  # Nor does drawing from a counter.
                return constant is not None and ir.I32.wrap(int(constant)) <= 0
            if performs(statement, "atomic_inc", "atomic_dec"):
                return performs(statement, "atomic_dec")
            return constant == 0 or not moves_on(address)

        reads = (
            each for each in inside if each in self.places and each in deciding and waits(each)
        )
        return [place for each in reads for place in self.places[each]]

    def _deciding(self, subjects: Iterable[Subject], inside: set[ir.Stmt]) -> set[Subject]:
        """All that the subjects depend on by way of the statements `inside`."""
        labels = {each.label for each in inside if isinstance(each, ir.Loop | ir.Block)}
        found: set[Subject] = set()
        pending = list(subjects)
        while pending:
            subject = pending.pop()
            if subject in found or (isinstance(subject, Landing) and subject.label not in labels):
                continue
            if isinstance(subject, ir.Stmt):
                if subject not in inside:
                    continue
                pending += mentioned_variables(subject)
            found.add(subject)
            pending += self._inputs.get(subject, ())
        return found


def _renewed(body: ir.Body) -> Iterator[ir.Variable]:
    """Variables that are assigned whenever control goes through the body and round its loop."""
    for statement in body:
        if isinstance(statement, ir.Store):
            yield from filter(None, [root_variable(statement.place)])
        elif any(isinstance(jump, ir.Continue) for jump in escaping_jumps(statement)):
            return
        elif isinstance(statement, ir.If):
            arms = [set(_renewed(arm)) for arm in walk.bodies(statement) if falls_through(arm)]
            yield from set.intersection(*arms) if arms else ()


def _reset(loop: set[ir.Stmt]) -> Iterator[ir.Variable]:
    """Variables that a loop's statements may set to the same value at every turn."""
    written = set(map(written_variable, loop))
    for statement in loop:
        if isinstance(statement, ir.Store) and isinstance(statement.place, ir.Var):
            loads = (n for n in walk.descendants(statement.value) if isinstance(n, ir.Load))
            if all(isinstance(n.place, ir.Var) and n.place.variable not in written for n in loads):
                yield statement.place.variable


class _Pauses:
    def __init__(self, watched: _Watched) -> None:
        self.watched = watched
        self.waits_for_blocks = False
        self.fences_between_blocks: list[Span] = []
        self.uses: list[Use] = []
        places = (place for each in watched.places.values() for place in each)
        self._watches_blocks = any(map(watched.spaces.reaches_blocks, places))

    def around(self, statement: ir.Stmt) -> list[ir.Stmt]:
        span = statement.span
        if performs(statement, "fence_block", "fence_device"):
            if self._watches_blocks and performs(statement, "fence_device"):
                self.fences_between_blocks.append(span)
            else:
                self.uses.append(use("block fence", span))
            return [mark(CONVERGE, span)]
        if isinstance(statement, ir.Store) and statement.volatile:
            return self._volatile_store(statement)
        if isinstance(statement, ir.Loop) and self.watched.awaited[statement.label]:
            return self._waiting_loop(statement)
        return [statement]

    def _volatile_store(self, store: ir.Store) -> list[ir.Stmt]:
        """As on the hardware, all of a warp's lanes read before any of them writes."""
        if not (self.watched.by_volatile and self.watched.spaces.reaches_threads(store.place)):
            return [store]
        self.uses.append(use("warp-synchronous code", store.span))
        held = ir.Variable("", store.value.type)
        return [
            build.declare(held, store.value, store.span),
            mark(IN_STEP, store.span),
            walk.replace(store, value=build.value(held)),
            mark(IN_STEP, store.span),
        ]

    def _waiting_loop(self, loop: ir.Loop) -> list[ir.Stmt]:
        awaited = self.watched.awaited[loop.label]
        if any(map(self.watched.spaces.reaches_blocks, awaited)):
            self.waits_for_blocks = True
            self.uses.append(use("wait between blocks", loop.span))
        else:
            self.uses.append(use("spin loop", loop.span))
        inner = {s.label for s in walk.statements([loop]) if isinstance(s, ir.Loop | ir.Block)}

        def report_exit(statement: ir.Stmt) -> list[ir.Stmt]:
            leaves = isinstance(statement, ir.Return) or (
                isinstance(statement, Jump) and statement.label not in inner
            )
            return [mark(PROGRESS, loop.span), statement] if leaves else [statement]

        polling = walk.replace(loop, body=(mark(POLL, loop.span), *loop.body))
        return [*expand((polling,), report_exit), mark(PROGRESS, loop.span)]
