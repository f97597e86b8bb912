"""A block's log as steps: what the lanes of one warp did together in one statement."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from bgc import ir
from bgc.analysis.effects import has_effect
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.ir.limits import WARP_SIZE
from bgc.ir.pointers import OFFSET_BITS, split_pointer
from bgc.reference.intent import is_users
from bgc.reference.job import coordinates
from bgc.reference.layout import THREAD_BITS, Logged
from bgc.reference.replay.buffers import Buffer, owner
from bgc.reference.replay.log import Event, Log, plain
from bgc.reference.replay.origin import Flow, Origin

Lanes = list[Any]  # One for each lane, and None for an idle one.
Masked = np.ma.MaskedArray[Any, Any]

_LARGEST_SHOWN = 256  # Bytes of a local.
_SPACES = {ir.Space.LOCAL: "local", ir.Space.SHARED: "shared", ir.Space.DYNAMIC_SHARED: "shared"}
_IDLE = {
    "branch": "it took the other side of the test at line {}",
    "loop": "it has left the loop at line {}",
    "returned": "it returned at line {}",
    "absent": "the block has no thread for this lane",
}


class Idle(NamedTuple):
    reason: Literal["branch", "loop", "returned", "absent"]
    line: int | None = None

    def __str__(self) -> str:
        return _IDLE[self.reason].format(self.line)


class StepAccess(NamedTuple):
    """`offsets` count bytes and `indices` elements, from the start of `array`."""

    span: Span
    space: str
    action: str
    array: str
    width: int
    offsets: Lanes
    indices: Lanes
    values: Lanes


@dataclass(eq=False)
class Step:
    """`phase` counts the barriers passed. `active` and `taken` are masks of lanes."""

    warp: int
    phase: int
    span: Span
    kind: Literal["statement", "branch", "barrier"]
    active: int
    taken: int
    idle: dict[int, Idle]
    _log: Log = field(repr=False)
    _turns: list[range] = field(repr=False)  # Of events.

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def end(self) -> int:
        return self._turns[-1].stop

    def _events(self) -> Iterator[Event]:
        for turn in self._turns:
            yield from map(Event._make, self._log.events[turn.start : turn.stop].tolist())

    @cached_property
    def values(self) -> dict[str, Lanes]:
        """The user's locals that it set."""
        found: dict[str, Lanes] = defaultdict(_no_lanes)
        for event in self._events():
            variable = self._log.site(event.site).subject
            if (
                event.kind == Logged.SET
                and isinstance(variable, ir.Variable)
                and _is_shown(variable)
            ):
                data = event.value.to_bytes(8, "little")
                found[variable.name][event.thread % WARP_SIZE] = self._log.decode(
                    variable.type, data
                )
        return dict(found)

    @cached_property
    def accesses(self) -> list[StepAccess]:
        pieces: dict[tuple[int, int], dict[int, list[Event]]] = defaultdict(dict)
        for event in self._events():
            if event.kind in (Logged.READ, Logged.WRITE):
                pieces[event.site, event.kind].setdefault(event.thread % WARP_SIZE, []).append(
                    event
                )
        found = []
        for (site, kind), lanes in pieces.items():
            is_atomic = (site, Logged.READ) in pieces and (site, Logged.WRITE) in pieces
            action = "atomically updates" if is_atomic else "writes"
            if kind == Logged.WRITE or not is_atomic:
                found.append(self._access(action if kind == Logged.WRITE else "reads", lanes))
        return [access for access in found if access]

    def _access(self, action: str, lanes: dict[int, list[Event]]) -> StepAccess | None:
        log, first = self._log, next(iter(lanes.values()))[0]
        span, subject = log.site(first.site)
        variable, buffer = log.variable(first), owner(log.buffers, first.pointer)
        if variable and is_users(variable):
            start = first.pointer - split_pointer(first.pointer)[1]
            buffer = Buffer.of(variable.name, start, 0, variable.type)
        if not buffer:
            return None
        type_ = subject.type if isinstance(subject, ir.Place | ir.Variable) else None
        offsets, indices, values = _no_lanes(), _no_lanes(), _no_lanes()
        width = type_.size if type_ else first.size
        for lane, events in lanes.items():
            offsets[lane] = split_pointer(events[0].pointer)[1] - split_pointer(buffer.pointer)[1]
            indices[lane] = offsets[lane] // buffer.dtype.itemsize
            data = b"".join(each.value.to_bytes(8, "little") for each in events)
            if type_ and width <= _LARGEST_SHOWN:
                values[lane] = log.decode(type_, data)
            elif not type_ and width == buffer.dtype.itemsize:
                values[lane] = plain(np.frombuffer(data[:width], buffer.dtype)[0])
        space = _SPACES[variable.space] if variable else buffer.space
        span = self.span if span.file.library else span
        return StepAccess(span, space, action, buffer.name, width, offsets, indices, values)


def _no_lanes() -> Lanes:
    return [None] * WARP_SIZE


def _is_shown(variable: ir.Variable) -> bool:
    return is_users(variable) and variable.type.size <= _LARGEST_SHOWN


class _Warp:
    """Follows one warp through the log."""

    def __init__(self, log: Log, number: int) -> None:
        self.phase = 0
        self.last: Step | None = None
        self.last_site = 0
        self._present = min(log.job.block_size - number * WARP_SIZE, WARP_SIZE)
        self._returned: dict[int, Idle] = {}
        self._splits: list[tuple[dict[int, int], Idle]] = []  # What each lane chose.

    def split(self, choices: dict[int, int], branch: object, line: int) -> None:
        if len(set(choices.values())) > 1:
            reason = Idle("loop" if isinstance(branch, ir.Loop) else "branch", line)
            self._splits.append((choices, reason))

    def retire(self, lanes: list[int], line: int) -> None:
        self._returned |= dict.fromkeys(lanes, Idle("returned", line))

    def idle(self, lanes: list[int]) -> dict[int, Idle]:
        found = dict.fromkeys(range(self._present, WARP_SIZE), Idle("absent")) | self._returned
        unexplained = set(range(WARP_SIZE)).difference(lanes, found)
        for choices, reason in reversed(self._splits):
            if not unexplained:
                break
            if (ours := choices.get(lanes[0])) is not None:
                parted = {lane for lane in unexplained if choices.get(lane, ours) != ours}
                found |= dict.fromkeys(parted, reason)
                unexplained -= parted
        return dict(sorted(found.items()))


class Trace:
    """The steps are in running order: each warp runs to the next barrier, then the next warp."""

    def __init__(self, log: Log, max_steps: int) -> None:
        self._log = log
        self.block = coordinates(log.block, log.job.grid)
        self.warps = -(-log.job.block_size // WARP_SIZE)
        self.stopped = log.stopped
        steps = list(itertools.islice(self._find_steps(), max_steps + 1))
        self.steps = steps[:max_steps]
        self.truncated = len(steps) > max_steps or not log.complete

    def _find_steps(self) -> Iterator[Step]:
        """In a turn, a group of lanes runs at most one of the user's statements."""
        log, events = self._log, self._log.events
        if not len(events):
            return
        own_returns = {
            s for s in walk.statements(log.job.kernel.body or ()) if type(s) is ir.Return
        }
        warps = [_Warp(log, number) for number in range(self.warps)]
        starts = [0, *(np.flatnonzero(np.diff(events["turn"])) + 1).tolist(), len(events)]
        entries: dict[int, list[range]] = defaultdict(list)  # Before a warp's first statement.
        for turn in itertools.starmap(range, itertools.pairwise(starts)):
            rows = events[turn.start : turn.stop]
            number = int(rows["thread"][0]) // WARP_SIZE
            warp, begun = warps[number], rows[rows["kind"] == Logged.STATEMENT]
            sites = {site: log.site(site) for site in dict.fromkeys(begun["site"].tolist())}
            site = next((n for n, each in sites.items() if not each.span.file.library), None)
            if site is not None:
                lanes = (begun["thread"][begun["site"] == site] % WARP_SIZE).tolist()
                span, statement = sites[site]
                step = Step(number, warp.phase, span, "statement", _mask(lanes), 0, {}, log, [])
                tests = rows[(rows["kind"] == Logged.BRANCH) & (rows["site"] == site)]
                if len(tests) or not _continues(warp, step, site):
                    step.idle, step._turns = warp.idle(lanes), entries.pop(number, [])
                    warp.last = step
                    _note_branch(warp, step, statement, tests)
                    yield step
                warp.last_site = site
                if statement in own_returns:
                    warp.retire(lanes, span.line)
            (warp.last._turns if warp.last else entries[number]).append(turn)
            if warp.last and any(
                has_effect(each.subject, ir.Effect.BARRIER) for each in sites.values()
            ):
                warp.last.kind = "barrier"
                warp.phase += 1

    def variables(self, step: int) -> dict[str, Lanes]:
        """The locals of a step's warp, after it. A lane that has not set one has None."""
        log, chosen = self._log, self.steps[step]
        events = log.events[: chosen.end]
        own = events[events["thread"] // WARP_SIZE == chosen.warp]
        sets = own[own["kind"] == Logged.SET][::-1]
        _, latest = np.unique(sets["site"].astype("u8") << THREAD_BITS | sets["thread"], True)
        found: dict[str, Lanes] = defaultdict(_no_lanes)
        for event in map(Event._make, sets[np.sort(latest)][::-1].tolist()):
            variable = log.site(event.site).subject
            if isinstance(variable, ir.Variable) and _is_shown(variable):
                data = event.value.to_bytes(8, "little")
                found[variable.name][event.thread % WARP_SIZE] = log.decode(variable.type, data)
        stored: dict[tuple[ir.Variable, int], bytearray] = {}
        for event in map(Event._make, own[own["kind"] == Logged.WRITE].tolist()):
            variable = log.variable(event)
            if variable and variable.space is ir.Space.LOCAL and _is_shown(variable):
                memory = stored.setdefault((variable, event.thread), bytearray(variable.type.size))
                _store(memory, event)
        for (variable, thread), memory in stored.items():
            found[variable.name][thread % WARP_SIZE] = log.decode(variable.type, bytes(memory))
        return dict(found)

    def shared(self, step: int) -> dict[str, Masked]:
        """Each shared array after a step, with the elements that are not set yet masked."""
        log = self._log
        events = log.events[: self.steps[step].end]
        writes, arrays = events[events["kind"] == Logged.WRITE], {}
        for site, variable in log.shared.items():
            buffer = Buffer.of(variable.name, 0, log.shared_size(variable), variable.type)
            own = writes[writes["variable"] == site]
            starts = (own["pointer"] % (1 << OFFSET_BITS)).astype("i8")
            offsets = starts[:, None] + np.arange(8)
            written = (np.arange(8) < own["size"][:, None]) & (offsets < buffer.size)
            data, unset = np.zeros(buffer.size, "u1"), np.ones(buffer.size, bool)
            data[offsets[written]] = own["value"].copy().view("u1").reshape(-1, 8)[written]
            unset[offsets[written]] = False
            mask = unset.reshape(-1, buffer.dtype.itemsize).all(axis=1)
            arrays[variable.name] = np.ma.array(data.view(buffer.dtype), mask=mask).reshape(
                buffer.shape
            )
        return arrays

    def shared_origin(self, step: int, name: str, index: int) -> Origin | None:
        """Who last wrote a shared element. Inputs read by a warp that is left out are missing."""
        log, end = self._log, self.steps[step].end
        site = next((n for n, variable in log.shared.items() if variable.name == name), None)
        if site is None:
            raise ValueError(f"the kernel has no shared array `{name}`")
        array = self.shared(step)[name].reshape(-1)
        value, size = plain(array.data[index]), array.dtype.itemsize
        accesses = log.events["pointer"][log.events["variable"] == site]
        if not len(accesses):
            return None
        pointer = int(accesses[0]) - split_pointer(int(accesses[0]))[1] + index % array.size * size
        if not (writes := self._flow.last_writes(pointer, size, end)):
            return None
        write, count = log.event(writes[0]), max(self._flow.count_writes(pointer, end), 1)
        who, span = log.job.who(log.block << THREAD_BITS | write.thread), log.site(write.site).span
        inputs, complete = self._flow.inputs(writes)
        return Origin(who.block, who.thread, who.name, span, value, count, inputs, complete)

    @cached_property
    def _flow(self) -> Flow:
        return Flow(self._log)


def _mask(lanes: list[int]) -> int:
    return sum(1 << lane for lane in set(lanes))


def _continues(warp: _Warp, step: Step, site: int) -> bool:
    """Whether it is more of the last step: one statement of the source may be several of the IR."""
    last = warp.last
    return (
        last is not None
        and (last.kind, last.active, last.line) == ("statement", step.active, step.line)
        and site > warp.last_site
    )


def _note_branch(warp: _Warp, step: Step, branch: object, tests: Any) -> None:
    if not len(tests):
        return
    choices = dict(
        zip((tests["thread"] % WARP_SIZE).tolist(), tests["value"].tolist(), strict=True)
    )
    step.kind, step.taken = "branch", _mask([lane for lane, value in choices.items() if value])
    if isinstance(branch, ir.If | ir.Loop) and not branch.condition.span.file.library:
        step.span = branch.condition.span
    warp.split(choices, branch, step.line)


def _store(memory: bytearray, event: Event) -> None:
    offset = split_pointer(event.pointer)[1]
    if 0 <= offset <= len(memory) - event.size:
        memory[offset : offset + event.size] = event.value.to_bytes(8, "little")[: event.size]
