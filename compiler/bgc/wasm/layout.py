"""The map of a machine's linear memory, which Python, the routines and compiled code all share."""

from __future__ import annotations

from enum import IntEnum, auto

from bgc.ir.pointers import OFFSET_BITS
from bgc.wasm.routines.primitives import Record

KIB, MIB = 1 << 10, 1 << 20
WASM_PAGE = 64 * KIB
ADDRESS_SPACE = 1 << 37  # Reserved, not used: a page costs nothing until it is written.
OFFSET_MASK = (1 << OFFSET_BITS) - 1


class Kind(IntEnum):
    """What an allocation is for, which decides who may dereference it."""

    HOST = auto()
    STACK = auto()  # A local of host code.
    LITERAL = auto()
    PINNED = auto()
    MANAGED = auto()
    DEVICE = auto()
    CONSTANT = auto()
    SHARED = auto()
    LOCAL = auto()  # A local of device code.

    @property
    def on_host(self) -> bool:
        return self <= Kind.MANAGED

    @property
    def on_device(self) -> bool:
        return self >= Kind.LITERAL


class Entry(Record):
    """A row of the allocation table. A pointer's upper bits are the row's number."""

    base: int
    host_limit: int  # The size while that side may use the allocation unguarded, else 0.
    device_limit: int
    size: int
    kind: int
    site: int  # Where it was allocated or declared, or `AWAY`.
    set_map: int  # One byte for each of its bytes, 1 once that is set. 0: all are set.
    extra: int  # The race check's shadow. Once freed, the site that freed it.


FREED = 1 << 8  # Added to `Entry.kind`.
AWAY = -1  # As `Entry.site`, for managed or pinned memory that host code must recall from a GPU.
UNWATCHED = 7  # As `Entry.extra`, for memory that is a thread's own or that no thread writes.

# The table's rows, by who hands them out.
FIRST_PYTHON_ID = 2
FIRST_STACK_ID = 1 << 18
FIRST_THREAD_ID = 1 << 20
FIRST_HEAP_ID = 1 << 22
ID_COUNT = 1 << 23
ID_MASK = ID_COUNT - 1
# A freed row keeps its story until this many later ones have been freed.
QUARANTINE = 1 << 14


class State(Record):
    """The machine's registers. A launch saves those before `interrupted`, and puts them back."""

    # Steps left before `attend` must run. A stray access sets the upper half to ask for it early.
    fuel: int
    slice: int  # What `fuel` started from.
    steps: int
    step_limit: int
    caller: int  # The site of the latest call in the user's code.
    stack: int
    stack_end: int
    next_local_id: int
    on_device: int
    interrupted: int
    request: int
    first: int  # A request's arguments. The answer replaces the first.
    second: int
    third: int
    fourth: int
    heap_next: int
    heap_end: int
    next_heap_id: int
    oldest_freed: int
    newest_freed: int
    freed_count: int
    tally_count: int


class Tally(Record):
    """How often one finding has recurred."""

    key: int
    count: int


class Request(IntEnum):
    """What code in the machine asks of Python."""

    SUPPLIED = auto()
    LAUNCH = auto()
    ALLOCATE = auto()
    FREE = auto()
    HEAP_CHUNK = auto()
    BAD_ACCESS = auto()
    GUARDED_ACCESS = auto()
    RECALL = auto()
    STOP = auto()
    OUT_OF_STEPS = auto()
    INTERRUPTED = auto()
    # These come only from the reference.
    PRINT = auto()
    QUEUE = auto()
    BLOCK_STORAGE = auto()
    SHADOW = auto()
    RACE = auto()
    UNSET = auto()
    DIVERGENCE = auto()
    OVERRUN = auto()
    UNALIGNED_MATRIX = auto()
    LONG_SHUFFLE = auto()
    STALLED = auto()
    LOG_FULL = auto()


class Stop(IntEnum):
    """Why code cannot go on."""

    ASSERT = auto()
    TRAP = auto()
    DIVISION = auto()
    STACK_OVERFLOW = auto()
    FUNCTION_POINTER = auto()


class Access(IntEnum):
    """An access is one word: these flags, its site, the logarithm of its alignment, its size."""

    WRITE = 1
    ATOMIC = 2
    VOLATILE = 4
    COPY = 8  # Bytes are moved, not used, so some may be unset.
    ACQUIRE = 16  # The thread looks at the value, and so may be waiting for another's signal.
    UNUSED = 32  # Nothing looks at the value: it may be unset, and a store is not staged.


SITE_SHIFT, ALIGN_SHIFT, SIZE_SHIFT = 6, 30, 34
SITE_MASK = (1 << ALIGN_SHIFT - SITE_SHIFT) - 1
FIRST_DEVICE_SITE = SITE_MASK // 2 + 1
MAX_ACCESS_SIZE = (1 << 63 - SIZE_SHIFT) - 1
# Hardware lets an access this close to its allocation go by, so it is reported and skipped.
NEAR = MIB

state = State(0)
GRID = 512  # The reference's registers.
STRAYS, STRAY_COUNT = 2 * KIB, 64  # The pointer and access of each that awaits `attend`.
FREE_LISTS = 3 * KIB
SCRATCH_SIZE = 4 * KIB
ZEROS = 4 * KIB  # What a stray load reads.
SINK = 8 * KIB  # What a stray store writes.
ASIDE = 12 * KIB  # For locals, while `attend` runs.
GRID_SCRATCH = 16 * KIB
TALLIES, TALLY_COUNT = 32 * KIB, 2 * KIB
ARGUMENTS = 64 * KIB  # Of a call to Python.
PARAMETERS = 128 * KIB  # Of the running kernel.
ARGUMENTS_SIZE = 64 * KIB
HOST_STACK, HOST_STACK_SIZE = MIB, 8 * MIB
TABLE = HOST_STACK + HOST_STACK_SIZE
FIXED_END = TABLE + ID_COUNT * Entry.SIZE

HEAP_CHUNK_SIZE = 256 * KIB
LARGEST_HEAP_BLOCK = 32 * KIB  # Python allocates anything larger.
SLICE = 1 << 20

MEMORY_PAGES = FIXED_END // WASM_PAGE, ADDRESS_SPACE // WASM_PAGE
MEMORY_IMPORT = '(import "machine" "memory" (memory i64 {} {} shared))'.format(*MEMORY_PAGES)


def align_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
