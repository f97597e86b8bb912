"""The records of a running launch, which its routines, its compiled code and Python share."""

from __future__ import annotations

from enum import Flag, IntEnum, auto

from bgc.ir.limits import WARP_SIZE
from bgc.wasm.layout import GRID, GRID_SCRATCH, UNWATCHED
from bgc.wasm.routines.primitives import Record

# A thread's number in its launch is its block's number, then this many bits for itself.
THREAD_BITS = 10
LANE_BITS = 5


class Mode(Flag):
    """What a kernel is compiled to do besides run."""

    PLAIN = 0
    CHECK = auto()
    PROFILE = auto()
    TRACE = auto()  # Logs all that one block does.
    WATCH = auto()  # Notes who writes each element of one range.


class Form(IntEnum):
    """What one call of a kernel's code runs."""

    STRAIGHT = auto()  # Each thread of a block, none of which pauses.
    RESUMABLE = auto()  # A thread, to its next pause.
    SWEEPING = auto()  # Each thread of a block, to its next barrier.
    BLOCKWISE = auto()  # A whole block.


class Pause(IntEnum):
    """Why a thread has yielded."""

    NONE = 0  # It has not started, or has ended.
    REJOIN = auto()  # For the lanes that are behind it.
    POLL = auto()  # The same, in a loop that may be waiting for another thread.
    BARRIER = auto()
    GRID_SYNC = auto()
    WARP_SYNC = auto()
    BALLOT = auto()
    SHUFFLE = auto()
    MATCH_ANY = auto()


class Divergence(IntEnum):
    BARRIERS = auto()  # Two threads of a block wait at different barriers.
    NOT_IN_MASK = auto()
    ABSENT = auto()  # A lane that a mask names waits somewhere else.
    BARRIER_PASSED = auto()  # A thread has gone round a barrier, and on to the end.
    WARP_SPLIT = auto()  # The same, and others of its warp wait at the barrier.
    CALL_PASSED = auto()  # The same for a warp call.
    GRID_TOO_LARGE = auto()


class Grid(Record):
    """The launch, and what it is running now."""

    block_dim_x: int
    block_dim_y: int
    block_dim_z: int
    grid_dim_x: int
    grid_dim_y: int
    grid_dim_z: int
    block_size: int
    block_count: int
    next_block: int
    ended_blocks: int
    closing: int  # Set to end the pass as soon as no block is resident.
    form: int
    resumable: int  # Whether each thread of a block has a record and a stack.
    lockstep: int  # Whether lanes must go in step even where no call says so.
    thread_steps: int
    stack_size: int
    ids_per_thread: int

    block: int
    block_idx_x: int
    block_idx_y: int
    block_idx_z: int
    shared: int
    shared_ids: int
    shared_set_map: int
    thread: int
    thread_idx: int  # 16 bits for each axis.
    rank: int  # Where all threads of a block use one record, what to add to its number.
    pause: int  # Set while the thread's calls unwind, and again while they are wound back.
    group: int  # The lanes that are running together.
    any_position: int  # After a sweep, the threads' positions ORed together, and then ANDed.
    every_position: int
    turn: int  # Counts the groups that have run.

    checking: int
    clock: int  # Ticks at each event that orders accesses.
    floor: int  # Every access before this time is ordered before the rest.
    fences: int  # A `FENCE_ROW` for each warp of the grid, or 0.
    block_fences: int  # Two 32-bit times for each block: pending, then published.
    copied_map: int  # Which bytes were set in the struct that has just been loaded, or 0 for all.
    overrun_index: int  # Of the access in hand, if it leaves an inner array.
    overrun_stride: int

    probes: int
    totals: int

    traced_block: int
    traced_warps: int  # A mask. Of the others, only stores to shared memory are logged.
    log_next: int
    log_end: int
    stored_pointer: int  # Of the store in hand, which is logged once it has been made.
    stored_access: int

    watched: int  # A pointer.
    watched_size: int
    watched_stride: int
    writers: int  # A `Writer` for each element.


class Block(Record):
    """Storage for one resident block, which the next takes over."""

    threads: int
    warps: int
    meetings: int
    stacks: int
    ids: int
    shared: int
    shared_size: int
    shared_ids: int
    set_map: int
    set_map_size: int

    number: int
    next: int
    live: int
    first_waiter: int  # At a barrier.
    odd_waiter: int  # At another.
    votes: int
    overtaker: int  # The thread that has ended with the most progress.
    result: int  # Of the last `barrier_count`.
    barrier: int  # When it started or last passed one. The rest are also times.
    acquiring: int
    acquired: int
    fenced_warps: int  # Those with pending fences.


class Warp(Record):
    """Masks of lanes. One that is live and in none of the others waits at a barrier."""

    threads: int
    live: int
    ready: int
    waiting: int  # In a warp call.
    deferred: int  # Polling, and set aside so that others can run.
    ended: int
    polls: int


class Thread(Record):
    number: int
    index: int
    stack: int
    ids: int
    pause: int
    position: int  # Of its pause, through every call: lower is earlier in the source.
    progress: int  # How many of the kernel's nested last statements it has got to.
    site: int
    mask: int
    value: int
    source: int
    result: int
    acquired: int  # When it last read what may be another's signal.
    synced: int  # When its whole warp last met.
    meetings: int  # 32-bit times at which it last met each lane, in part of its warp.


class Counter(IntEnum):
    """The profile's totals for a site. Those for stores follow those for loads."""

    GLOBAL_LOAD_REQUESTS = 0
    GLOBAL_LOAD_SECTORS = auto()
    GLOBAL_LOAD_IDEAL_SECTORS = auto()
    GLOBAL_LOAD_BYTES = auto()
    GLOBAL_LOADS = auto()
    SHARED_LOAD_REQUESTS = auto()
    SHARED_LOAD_WAVEFRONTS = auto()
    SHARED_LOAD_BANK_CONFLICTS = auto()
    SHARED_LOADS = auto()
    GLOBAL_STORE_REQUESTS = auto()
    GLOBAL_STORE_SECTORS = auto()
    GLOBAL_STORE_IDEAL_SECTORS = auto()
    GLOBAL_STORE_BYTES = auto()
    GLOBAL_STORES = auto()
    SHARED_STORE_REQUESTS = auto()
    SHARED_STORE_WAVEFRONTS = auto()
    SHARED_STORE_BANK_CONFLICTS = auto()
    SHARED_STORES = auto()
    ATOMICS = auto()
    GLOBAL_ATOMICS = auto()
    GLOBAL_ATOMIC_ADDRESSES = auto()  # The different ones in each request.
    SHARED_ATOMICS = auto()
    BRANCHES = auto()
    DIVERGENT_BRANCHES = auto()
    STATEMENTS = auto()
    ACTIVE_LANES = auto()
    BARRIERS = auto()
    FLOPS = auto()


class Event(IntEnum):
    ACCESS = auto()
    BRANCH = auto()
    STATEMENT = auto()  # Its value is its floating-point operations.
    BARRIER = auto()


class Probe(Record):
    """Gathers one event from the lanes of a group. A word for each lane follows it."""

    event: int
    access: int
    turn: int
    thread: int
    lanes: int


class Sample(Record):
    """The costliest request of a site. A pointer for each lane follows it."""

    cost: int
    ideal: int
    lanes: int
    access: int
    thread: int
    shared_site: int  # Of the array, or 0 for global memory.


PROBE_SIZE = Probe.SIZE + 8 * WARP_SIZE
SAMPLE_OFFSET = 8 * len(Counter)  # A site's totals are its counters, then its sample.
TOTALS_SIZE = SAMPLE_OFFSET + Sample.SIZE + 8 * WARP_SIZE


class Logged(IntEnum):
    """The kinds of event in a trace."""

    STATEMENT = auto()
    BRANCH = auto()
    SET = auto()  # Of a local in a register.
    READ = auto()  # Up to eight bytes.
    WRITE = auto()


# An event: its site (32 bits), thread (16), kind (8), size (8), turn (32), the site of the
# variable that it accesses (32), pointer (64) and value (64).
EVENT_SIZE = 32


class Writer(Record):
    thread: int
    site: int
    count: int


FENCED_BLOCKS = 1 << 16  # The fence tables wrap round after this many.
# For each lane, the 32-bit time before which its accesses are fenced for its block, then for the
# device. That is pending until the block next signals, which copies it to the row's second half.
FOR_DEVICE, PUBLISHED, FENCE_ROW = 4 * WARP_SIZE, 8 * WARP_SIZE, 16 * WARP_SIZE
# In place of a shadow, for an allocation in which the launch is proved not to race. One test finds
# both this and `UNWATCHED`.
RACE_FREE = UNWATCHED ^ 1
# Where a checked store puts its value first, so that a race can be told from a harmless one.
STAGED, STAGED_SIZE = GRID_SCRATCH, 64
WORKSPACE = STAGED + STAGED_SIZE  # For a routine's own use.
# CUDA asks 32 bytes of a WMMA matrix, but tiles of 8-bit values are only 16 apart, and work.
MATRIX_ALIGNMENT = 16

grid = Grid(GRID)
