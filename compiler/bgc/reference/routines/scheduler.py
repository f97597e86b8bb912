"""Runs a launch's threads, one at a time, in an order that is the same on every machine.

Blocks run one after another, and a block's warps each run to the next barrier. Within a warp, the
lanes that are earliest in the source go first, which makes them rejoin where an `if` or a loop
ends. Only threads that seem to wait for others make room: for other lanes, warps, then blocks.
"""

from __future__ import annotations

from bgc.ir.limits import WARP_SIZE
from bgc.reference.layout import (
    THREAD_BITS,
    WORKSPACE,
    Block,
    Divergence,
    Form,
    Pause,
    Thread,
    Warp,
    grid,
)
from bgc.wasm.layout import Request, state
from bgc.wasm.routines.core import ask, attend, tally
from bgc.wasm.routines.primitives import (
    call_kernel,
    fill_bytes,
    inlined,
    leading_zeros,
    load32,
    store32,
    trailing_zeros,
)

_ENDED, _POLLING, _AT_GRID_SYNC = range(3)
_PATIENCE = 32  # Turns of a polling loop before its lanes are set aside.
_BLOCK_PATIENCE = 4  # Times that this happens before other blocks run.


def run_grid() -> None:
    """Returns early, between blocks, if the pass is `closing`."""
    resident = 0
    resident_count = 0
    spare = 0
    stalls = 0
    while resident or (grid.next_block < grid.block_count and not grid.closing):
        # Admitting as many as are waiting keeps the number of passes over them small.
        admitted = 0
        for _ in range(max(resident_count, 1)):
            if grid.next_block == grid.block_count:
                break
            block = Block(spare if spare else _new_block())
            if not block:
                break
            spare = block.next if spare else 0
            _start(block)
            block.next = resident
            resident = block.address
            admitted += 1

        block = Block(_reverse(resident))
        resident = 0
        resident_count = 0
        busy = 0
        ended = grid.ended_blocks
        while block:
            following = block.next
            outcome = _run(block)
            if outcome == _ENDED:
                block.next = spare
                spare = block.address
                grid.ended_blocks += 1
            else:
                block.next = resident
                resident = block.address
                resident_count += 1
            busy |= outcome != _AT_GRID_SYNC
            block = Block(following)
        if not busy and not admitted:
            _release_grid(Block(resident))
        stalls = stalls + 1 if busy and not admitted and ended == grid.ended_blocks else 0
        # Three rounds in a row are looked at, ever more rarely.
        if stalls and stalls - (1 << 63 - leading_zeros(stalls)) < 3:
            ask(Request.STALLED, resident, stalls, 0, 0)


def _reverse(first: int) -> int:
    reversed_ = 0
    while first:
        block = Block(first)
        first = block.next
        block.next = reversed_
        reversed_ = block.address
    return reversed_


def _new_block() -> int:
    """0 if no more can be resident."""
    block = Block(ask(Request.BLOCK_STORAGE, 0, 0, 0, 0))
    if not block:
        return 0
    for index in range(grid.block_size if grid.resumable else 1):
        thread = Thread(block.threads + index * Thread.SIZE)
        row = index // grid.block_dim_x
        thread.index = index % grid.block_dim_x | row % grid.block_dim_y << 16
        thread.index |= row // grid.block_dim_y << 32
        thread.stack = block.stacks + index * grid.stack_size
        thread.meetings = block.meetings + index * 4 * WARP_SIZE
        thread.ids = block.ids + index * grid.ids_per_thread
    return block.address


def _start(block: Block) -> None:
    """Times left over from the last block are all too early to order anything in this one."""
    block.number = grid.next_block
    grid.next_block += 1
    grid.clock += 1
    block.barrier = grid.clock
    block.live = grid.block_size
    if block.shared_size:  # What the last block left would depend on which core runs this one.
        fill_bytes(block.shared, 0, block.shared_size)
    if block.set_map_size:
        fill_bytes(block.set_map, 0, block.set_map_size)
    block.acquiring = 0
    block.acquired = 0
    block.fenced_warps = 0
    block.overtaker = 0
    if not grid.resumable:
        return
    for index in range(grid.block_size):
        thread = Thread(block.threads + index * Thread.SIZE)
        thread.number = block.number << THREAD_BITS | index
        thread.position = 0
        thread.progress = 0
        thread.acquired = 0
    for first in range(0, grid.block_size, WARP_SIZE):
        warp = Warp(block.warps + first // WARP_SIZE * Warp.SIZE)
        warp.threads = block.threads + first * Thread.SIZE
        warp.live = (1 << min(grid.block_size - first, WARP_SIZE)) - 1
        warp.ready = warp.live
        warp.polls = 0
        warp.ended = 0


def _enter(block: Block) -> None:
    row = block.number // grid.grid_dim_x
    grid.block = block.address
    grid.block_idx_x = block.number % grid.grid_dim_x
    grid.block_idx_y = row % grid.grid_dim_y
    grid.block_idx_z = row // grid.grid_dim_y
    grid.shared = block.shared
    grid.shared_ids = block.shared_ids
    grid.shared_set_map = block.set_map
    grid.clock += 1


def _run(block: Block) -> int:
    _enter(block)
    if grid.form == Form.RESUMABLE:
        return _run_warps(block)
    if grid.form == Form.SWEEPING:
        return _run_sweeps(block)
    # Where none pauses, all threads can use one record and one stack.
    thread = Thread(block.threads)
    _select(thread)
    thread.number = block.number << THREAD_BITS
    call_kernel()
    if state.fuel < 0:
        attend(0)
    return _ENDED


@inlined
def _select(thread: Thread) -> None:
    grid.thread = thread.address
    state.stack = thread.stack
    state.stack_end = thread.stack + grid.stack_size
    state.next_local_id = thread.ids


def _run_sweeps(block: Block) -> int:
    grid.pause = Pause.NONE
    state.fuel -= grid.block_size * grid.thread_steps
    while True:
        grid.thread = block.threads
        call_kernel()
        if not grid.any_position:
            return _ENDED
        if grid.checking and grid.any_position != grid.every_position:
            _survey(block)
        _release_block(block)
        grid.pause = Pause.BARRIER
        state.fuel -= 2 * grid.block_size


def _survey(block: Block) -> None:
    """Notes who waits where after a sweep, as `_run_group` would have."""
    for index in range(grid.block_size):
        thread = Thread(block.threads + index * Thread.SIZE)
        if thread.position:
            _note_waiter(block, thread)
        else:
            warp = Warp(block.warps + index // WARP_SIZE * Warp.SIZE)
            _note_end(block, warp, thread, 1 << index % WARP_SIZE)


@inlined
def _note_waiter(block: Block, thread: Thread) -> None:
    if not block.first_waiter:
        block.first_waiter = thread.address
    elif thread.position != Thread(block.first_waiter).position and not block.odd_waiter:
        block.odd_waiter = thread.address


@inlined
def _note_end(block: Block, warp: Warp, thread: Thread, bit: int) -> None:
    warp.live &= ~bit
    warp.ended |= bit
    if not block.overtaker or thread.progress > Thread(block.overtaker).progress:
        block.overtaker = thread.address


def _run_warps(block: Block) -> int:
    end = block.warps + (grid.block_size + WARP_SIZE - 1) // WARP_SIZE * Warp.SIZE
    polls = 0
    while polls < _BLOCK_PATIENCE:
        polling = 0
        for warp in range(block.warps, end, Warp.SIZE):
            polling |= _run_warp(block, Warp(warp))
        if polling:
            polls += 1
        elif not block.live:
            return _ENDED
        elif Thread(block.first_waiter).pause == Pause.GRID_SYNC and not block.odd_waiter:
            return _AT_GRID_SYNC
        else:
            _release_block(block)
    return _POLLING


def _run_warp(block: Block, warp: Warp) -> int:
    """Gives the lanes that are still polling. The rest have ended or reached a barrier."""
    while True:
        if warp.ready:
            group = _earliest(warp) if grid.lockstep else warp.ready
            warp.ready ^= group
            warp.polls += _lane(warp, group).pause == Pause.POLL
            if warp.polls > _PATIENCE and _lane(warp, group).pause == Pause.POLL:
                warp.deferred |= group
                warp.polls = _PATIENCE - 2  # Lanes in a later loop must get their turns too.
                continue
            _run_group(block, warp, group)
            if warp.waiting:
                _complete_calls(warp)
        elif warp.deferred:
            warp.ready = warp.deferred
            warp.deferred = 0
            warp.polls = 0
            return warp.ready
        elif warp.waiting:
            _break_deadlock(warp)
        else:
            return 0


@inlined
def _lane(warp: Warp, lanes: int) -> Thread:
    """The lowest of some lanes."""
    return Thread(warp.threads + trailing_zeros(lanes) * Thread.SIZE)


def _earliest(warp: Warp) -> int:
    group = 0
    least = 0
    rest = warp.ready
    while rest:
        position = _lane(warp, rest).position
        if not group or position < least:
            least = position
            group = 0
        if position == least:
            group |= rest & -rest
        rest &= rest - 1
    return group


def _run_group(block: Block, warp: Warp, group: int) -> None:
    grid.group = group
    grid.turn += 1
    while group:
        bit = group & -group
        thread = _lane(warp, group)
        group ^= bit
        _select(thread)
        grid.thread_idx = thread.index
        grid.pause = thread.pause
        state.fuel -= 2 if thread.pause else grid.thread_steps
        call_kernel()
        if state.fuel < 0:
            attend(thread.site)
        pause = grid.pause
        thread.pause = pause
        if pause == Pause.BARRIER or pause == Pause.GRID_SYNC:
            _note_waiter(block, thread)
        elif pause == Pause.NONE:
            block.live -= 1
            _note_end(block, warp, thread, bit)
        elif pause <= Pause.POLL:
            warp.ready |= bit
        else:
            warp.waiting |= bit
            if not thread.mask & bit:
                _report(Divergence.NOT_IN_MASK, thread, thread)
                thread.mask |= bit


def _report(problem: int, thread: Thread, other: Thread) -> None:
    if grid.checking:
        first = tally(((thread.site << 24 | other.site) << 4 | problem) << 8 | Request.DIVERGENCE)
        if first:
            ask(Request.DIVERGENCE, problem, thread.address, other.address, first)


def _release_block(block: Block) -> None:
    if block.odd_waiter:
        _report(Divergence.BARRIERS, Thread(block.first_waiter), Thread(block.odd_waiter))
    elif block.overtaker and Thread(block.overtaker).progress:
        _report_passing(block)
    block.first_waiter = 0
    block.odd_waiter = 0
    block.result = block.votes
    block.votes = 0
    grid.clock += 1
    block.barrier = grid.clock
    block.acquired = block.acquiring
    for first in range(0, grid.block_size, WARP_SIZE):
        warp = Warp(block.warps + first // WARP_SIZE * Warp.SIZE)
        warp.ready = warp.live


def _report_passing(block: Block) -> None:
    for first in range(0, grid.block_size, WARP_SIZE):
        warp = Warp(block.warps + first // WARP_SIZE * Warp.SIZE)
        passed = _ahead(warp, warp.ended, _lane(warp, warp.live)) if warp.live else 0
        if passed:
            _report(Divergence.WARP_SPLIT, _lane(warp, warp.live), Thread(passed))
            return
    _report(Divergence.BARRIER_PASSED, Thread(block.first_waiter), Thread(block.overtaker))


def _ahead(warp: Warp, lanes: int, waiter: Thread) -> int:
    """The first of some lanes that has got further than a waiting thread, or 0."""
    while lanes:
        if _lane(warp, lanes).progress > waiter.progress:
            return _lane(warp, lanes).address
        lanes &= lanes - 1
    return 0


def _release_grid(block: Block) -> None:
    if grid.next_block < grid.block_count:
        ask(Request.DIVERGENCE, Divergence.GRID_TOO_LARGE, block.first_waiter, 0, 0)
    grid.clock += 1
    grid.floor = grid.clock
    while block:
        _release_block(block)
        block = Block(block.next)


def _partners(warp: Warp, thread: Thread) -> int:
    """The lanes that wait in the same kind of call as `thread`, with the same mask."""
    partners = 0
    rest = warp.waiting & thread.mask
    while rest:
        other = _lane(warp, rest)
        if other.pause == thread.pause and not (other.mask ^ thread.mask) & warp.live:
            partners |= rest & -rest
        rest &= rest - 1
    return partners


def _complete_calls(warp: Warp) -> None:
    rest = warp.waiting
    while rest:
        thread = _lane(warp, rest)
        partners = _partners(warp, thread)
        if partners == thread.mask & warp.live:
            passed = _ahead(warp, thread.mask & warp.ended, thread)
            if passed:
                _report(Divergence.CALL_PASSED, thread, Thread(passed))
            _exchange(warp, partners)
        rest &= ~partners


def _break_deadlock(warp: Warp) -> None:
    """Lets a call go ahead without the lanes that will never come."""
    thread = _lane(warp, warp.waiting)
    partners = _partners(warp, thread)
    _report(Divergence.ABSENT, thread, _lane(warp, thread.mask & warp.live & ~partners))
    _exchange(warp, partners)


def _exchange(warp: Warp, lanes: int) -> None:
    pause = _lane(warp, lanes).pause
    ballot = lanes & ~_holding(warp, lanes, 0) if pause == Pause.BALLOT else 0
    rest = lanes
    while rest:
        thread = _lane(warp, rest)
        if pause == Pause.SHUFFLE:
            source = thread.source & WARP_SIZE - 1
            present = lanes >> source & 1
            thread.result = Thread(warp.threads + source * Thread.SIZE).value if present else 0
        elif pause == Pause.MATCH_ANY:
            thread.result = _holding(warp, lanes, thread.value)
        else:
            thread.result = ballot
        rest &= rest - 1
    warp.waiting ^= lanes
    warp.ready |= lanes
    if grid.checking:
        _meet(warp, lanes)


def _holding(warp: Warp, lanes: int, value: int) -> int:
    found = 0
    while lanes:
        if _lane(warp, lanes).value == value:
            found |= lanes & -lanes
        lanes &= lanes - 1
    return found


def _meet(warp: Warp, lanes: int) -> None:
    """Orders what these lanes did, and all that any of them knew of, before what they do next."""
    grid.clock += 1
    whole = lanes == warp.live
    acquired = 0
    for lane in range(WARP_SIZE):
        store32(WORKSPACE + 4 * lane, grid.clock if lanes >> lane & 1 else 0)
    rest = lanes
    while rest:
        thread = _lane(warp, rest)
        acquired = max(acquired, thread.acquired)
        if not whole:
            _join(WORKSPACE, thread.meetings)
        rest &= rest - 1
    while lanes:
        thread = _lane(warp, lanes)
        thread.acquired = acquired
        if whole:
            thread.synced = grid.clock
        else:
            _join(thread.meetings, WORKSPACE)
        lanes &= lanes - 1


def _join(times: int, others: int) -> None:
    for at in range(0, 4 * WARP_SIZE, 4):
        store32(times + at, max(load32(times + at), load32(others + at)))
