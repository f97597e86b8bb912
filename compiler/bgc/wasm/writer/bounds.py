"""Turns a pointer into an address in linear memory, after checking its bounds.

A call inside a loop, even one that never runs, makes the loop keep its values on the stack. So an
access that fails only leaves a note for `core.settle`, and goes to a scratch area. Memory that is
away is recalled by a call, before the loop where that is possible.
"""

from __future__ import annotations

from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import assigned_variables, declared_variable
from bgc.ir import walk
from bgc.ir.pointers import OFFSET_BITS
from bgc.wasm.layout import (
    AWAY,
    ID_MASK,
    OFFSET_MASK,
    SINK,
    STRAY_COUNT,
    STRAYS,
    TABLE,
    ZEROS,
    Access,
    Entry,
    Kind,
    state,
)
from bgc.wasm.writer.frame import Frame
from bgc.wasm.writer.operators import UNLIKELY

SCRATCH = [f"(local ${name} i64)" for name in ("pointer", "offset", "row", "marks")]
WHOLE_POINTER = f"local.get $pointer i64.const {~OFFSET_MASK} i64.and local.get $offset i64.add"
_TO_ROW = (
    f"i64.const {OFFSET_BITS} i64.shr_u i64.const {ID_MASK} i64.and i64.const {Entry.SIZE} i64.mul"
)


class Use(NamedTuple):
    """One access in the code. `word` gives its description, as `Access` lays that out."""

    size: int
    alignment: int
    flags: int
    word: str
    number: int
    guarded: bool = False  # It may be to memory that is guarded or away.
    recall: str = ""  # Unless that has been done before its loop.
    escape: str = ""  # A label to go to if it is out of bounds, with no note taken.


def field(name: str) -> str:
    """Of the table's row at `$row`."""
    return f"local.get $row i64.load offset={TABLE + Entry.offsets[name]}"


def if_away(code: str) -> str:
    """For the allocation at `$row`."""
    return f"{field('site')} i64.const {AWAY} i64.eq {UNLIKELY} if {code} end"


def _choose(use: Use, pointer: str, base: str) -> str:
    """With "it is out of bounds" on the stack, gives the address to use."""
    if use.escape:
        return f"{UNLIKELY} br_if {use.escape} {base} local.get $offset i64.add"
    refusal = (
        _under_guard(use, pointer) if use.guarded else f"{_note(use, pointer)} {_scratch(use)}"
    )
    return f"{UNLIKELY} if (result i64) {refusal} else {base} local.get $offset i64.add end"


def _note(use: Use, pointer: str) -> str:
    note = STRAYS + 16 * (use.number % STRAY_COUNT)
    return (
        f"i64.const {note} {pointer} i64.store i64.const {note + 8} {use.word} i64.store "
        f"i64.const {state.locate('fuel') + 4} i32.const -1 i32.store"
    )


def _scratch(use: Use) -> str:
    if use.flags & Access.WRITE and use.flags & Access.ATOMIC:  # It also reads, and must find 0.
        return f"i64.const {SINK} i64.const 0 i64.store i64.const {SINK}"
    return f"i64.const {SINK if use.flags & Access.WRITE else ZEROS}"


def _under_guard(use: Use, pointer: str) -> str:
    """An access to guarded memory is noted, and goes ahead. Its loop may outlast the guard."""
    is_shared = f"{field('kind')} i64.const {Kind.PINNED} i64.sub i64.const 1 i64.le_u"
    fits = f"local.get $offset i64.const {use.size} i64.add {field('device_limit')} i64.le_u"
    note = _note(use, "local.get $pointer")
    return (
        f"{is_outside(use, pointer, 'host_limit')} if {use.recall} {note} end "
        f"{field('base')} local.get $offset i64.add {_scratch(use)} "
        f"{is_shared} {fits} i32.and select"
    )


def is_outside(use: Use, pointer: str, limit: str) -> str:
    """Also sets `$pointer`, `$row` and `$offset`. `limit` is the table's field for this side."""
    code = (
        f"{pointer} local.tee $pointer {_TO_ROW} local.set $row "
        f"local.get $pointer i64.const {OFFSET_MASK} i64.and local.tee $offset"
    )
    if use.size == use.alignment:
        shift = use.alignment.bit_length() - 1
        return f"{code} {_rotate(use)} {field(limit)} i64.const {shift} i64.shr_u i64.ge_u"
    code += f" i64.const {use.size} i64.add {field(limit)} i64.gt_u"
    if use.alignment > 1:
        code += f" local.get $offset i32.wrap_i64 i32.const {use.alignment - 1} i32.and i32.or"
    return code


def may_be_outside(use: Use, start: str, displacement: str, limit: str) -> str:
    """For an access as wide as its alignment. Those from one `start` share its row.

    It is also true if `start` lies before its allocation. `WHOLE_POINTER` then gives the pointer.
    """
    shift = use.alignment.bit_length() - 1
    return (
        f"{start} i64.const 0 {displacement} local.set $offset "
        f"local.tee $pointer {_TO_ROW} local.set $row local.get $pointer i64.const {OFFSET_MASK} "
        f"i64.and local.get $offset i64.add local.tee $offset "
        f"{_rotate(use)} {field(limit)} i64.const {shift} i64.shr_u i64.ge_u"
    )


def _rotate(use: Use) -> str:
    """Moves the bits of a misaligned offset to the top, so that one comparison also finds that."""
    return f"i64.const {use.alignment.bit_length() - 1} i64.rotr" if use.alignment > 1 else ""


def through_table(use: Use, pointer: str, limit: str) -> str:
    """For any pointer."""
    return f"{is_outside(use, pointer, limit)} {_choose(use, 'local.get $pointer', field('base'))}"


def within(use: Use, offset: str, start: str, base: str, positions: str) -> str:
    """For an allocation that is known, in which the access has so many aligned `positions`."""
    choice = _choose(use, f"{start} local.get $offset i64.add", base)
    return f"{offset} local.tee $offset {_rotate(use)} {positions} i64.ge_u {choice}"


def count_positions(use: Use, size: int) -> str:
    return f"i64.const {max((size - use.size) // use.alignment + 1, 0)}"


class LookedUp:
    """Finds the allocations of pointers in a `preamble`, for accesses that come after it."""

    def __init__(self, frame: Frame, limit: str, recall: str = "") -> None:
        self.preamble: list[str] = []
        self._frame = frame
        self._limit = limit
        self._recall = recall
        self._rows: dict[str, tuple[str, str, str]] = {}
        self._positions: dict[tuple[str, int, int], str] = {}

    def base(self, origin: str) -> str:
        """Where the allocation starts, once `address` has looked it up."""
        return self._rows[origin][1]

    def address(self, use: Use, origin: str, pointer: str, displacement: str) -> str:
        """For so many bytes past `pointer`, which is derived from `origin`."""
        if origin not in self._rows:
            self._rows[origin] = self._look_up(origin)
        start, base, limit = self._rows[origin]
        key = origin, use.size, use.alignment
        if key not in self._positions:
            self._positions[key] = self._keep(
                f"{limit} i64.const {use.alignment - use.size} i64.add "
                f"i64.const {use.alignment.bit_length() - 1} i64.shr_u i64.const 0 "
                f"{limit} i64.const {use.size} i64.ge_u select"
            )
        offset = f"{pointer} {start} i64.sub {displacement}"
        return within(use._replace(recall=""), offset, start, base, self._positions[key])

    def _look_up(self, origin: str) -> tuple[str, str, str]:
        rounded = f"{origin} i64.const {1 << OFFSET_BITS - 1} i64.add"
        start = self._keep(f"{rounded} i64.const {~OFFSET_MASK} i64.and")
        self.preamble.append(f"{start} {_TO_ROW} local.set $row {self._recall}")
        return start, self._keep(field("base")), self._keep(field(self._limit))

    def _keep(self, value: str) -> str:
        local = self._frame.local("i64")
        self.preamble.append(f"{value} local.set {local}")
        return f"local.get {local}"


class Hoisted(LookedUp):
    """Looks pointers up once, before a loop in which they stay within their allocations."""

    def __init__(self, loop: ir.Loop, frame: Frame, limit: str, recall: str = "") -> None:
        super().__init__(frame, limit, recall)
        self._changed = _retargeted(loop)
        self._origins = _derived(loop, frame)

    def covers(self, variable: ir.Variable) -> bool:
        return self.origin(variable) not in self._changed

    def origin(self, variable: ir.Variable) -> ir.Variable:
        """The pointer whose allocation a variable points into."""
        while variable in self._origins:
            variable = self._origins[variable]
        return variable


def _derived(loop: ir.Loop, frame: Frame) -> dict[ir.Variable, ir.Variable]:
    """Those that the loop declares as another pointer moved along, and never sets again."""
    assigned, origins = assigned_variables((loop,)), {}
    for statement in walk.statements((loop,)):
        match statement:
            case ir.Declare(_, variable, ir.Offset(_, _, ir.Load(_, _, ir.Var(_, _, origin)))):
                if (
                    variable not in assigned
                    and variable is not origin
                    and frame.in_register(origin)
                ):
                    origins[variable] = origin
    return origins


def _retargeted(loop: ir.Loop) -> set[ir.Variable]:
    """The variables that the loop sets, other than by moving a pointer along."""
    changed = set()
    for statement in walk.statements((loop,)):
        match statement:
            case ir.Store(_, ir.Var(_, _, target), ir.Offset(_, _, ir.Load(_, _, ir.Var() as old))):
                if old.variable is not target:
                    changed.add(target)
            case ir.Store(_, ir.Var(_, _, target)):
                changed.add(target)
            case _ if declared := declared_variable(statement):
                changed.add(declared)
    return changed
