"""Sends a thread's accesses through the checker, and follows which of its locals are set."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from bgc import ir
from bgc.analysis.places import has_inner_index, inner_elements
from bgc.ir.limits import WARP_SIZE
from bgc.reference.intent import (
    copies_byte,
    copies_struct,
    is_users,
    matrix_pointer,
    shuffle_distance,
    signal_loads,
    summing_shuffles,
    unused_loads,
)
from bgc.reference.layout import MATRIX_ALIGNMENT, STAGED, STAGED_SIZE, grid
from bgc.reference.pauses import is_volatile
from bgc.reference.routines import checker
from bgc.reference.writer.thread import ThreadWriter
from bgc.reference.writer.unit import KernelUnit
from bgc.wasm.allocation import Site
from bgc.wasm.layout import SCRATCH_SIZE, SITE_SHIFT, UNWATCHED, Access, Request
from bgc.wasm.values import load, store, value_type
from bgc.wasm.writer import bounds, operators
from bgc.wasm.writer.bounds import Use
from bgc.wasm.writer.frame import FRAME
from bgc.wasm.writer.operators import UNLIKELY
from bgc.wasm.writer.places import Address, Location

_UNSHARED_SPACES = (ir.Space.LOCAL, ir.Space.CONSTANT, ir.Space.LITERAL)
_MOST_INLINE = 32  # The most bytes whose marks in a set map are handled with no call.
_MOST_WATCHED_INLINE = 64  # In a function, outside loops. More would be slow to compile.
_COPY_IS_PARTIAL = f"{grid.load('copied_map')} i64.const 0 i64.ne"
_FORGET_COPY = grid.store("copied_map", 0)


class CheckedWriter(ThreadWriter):
    unit: KernelUnit

    def __init__(self, unit: KernelUnit, function: ir.Function) -> None:
        super().__init__(unit, function)
        self._set_flags: dict[ir.Variable, str] = {}
        self._inner_indices: dict[ir.Element, str] = {}
        self._set_map = self.frame.local("i64")
        self._copied_byte: ir.Expr | None = None  # A byte that is copied, and may be padding.
        self._only_copying = False
        self._watched = 0

    @cached_property
    def _signals(self) -> set[ir.Node]:
        return signal_loads(self.body, self.unit.pauses.has_atomics)

    @cached_property
    def _unused(self) -> set[ir.Node]:
        return unused_loads(self.body, self.unit.pauses.read)

    @cached_property
    def _summing(self) -> set[ir.Call]:
        return summing_shuffles(self.body)

    @property
    def in_loop(self) -> bool:
        return bool(self.hoisted)

    def index(self, place: ir.Element) -> str:
        code = super().index(place)
        if not self.unit.check or not has_inner_index(place):
            return code
        self._inner_indices[place] = self.frame.local("i64")
        return f"{code} local.tee {self._inner_indices[place]}"

    def checked_address(self, place: ir.Place, location: Location, flags: int) -> Address:
        root, inner = location.root, self._inner(place)
        private = isinstance(root, ir.Variable) and root.space in _UNSHARED_SPACES
        followed = isinstance(root, ir.Variable) and root in self.frame.set_maps
        if not (self.unit.check or self.unit.profile) or (private and not followed and not inner):
            return super().checked_address(place, location, flags)
        use, start = self.use(place, flags), self.pointer(Location(root))
        pointer = self.observed(place, use, f"{start} {location.displacement}")
        if place.type.size > SCRATCH_SIZE:  # Once it is known to be in bounds, the check is safe.
            resolved = super().checked_address(place, location, flags).code
            return Address(f"{resolved} {self.watch(use, pointer)} drop")
        if inner:
            tests = " ".join(self._test_inner(use, element) for element in inner)
            pointer = f"{pointer} local.set $pointer {tests} local.get $pointer"
        if self._cannot_race(place, location, flags) and _fits_inline(location, use):
            return Address(self._watch_set_bytes(use, location, inner))
        if not (inner or self.unit.profile) and use.size == use.alignment:
            return Address(self.watch(use, start, location.displacement))
        return Address(self.watch(use, pointer))

    def _cannot_race(self, place: ir.Place, location: Location, flags: int) -> bool:
        if place in self.unit.quiet_reads:
            return not flags & checker.SPECIAL
        is_own = isinstance(location.root, ir.Variable) and location.root in self.frame.set_maps
        return is_own and not self.unit.profile and not flags & Access.ATOMIC

    def _watch_set_bytes(self, use: Use, location: Location, inner: list[ir.Element]) -> str:
        """For a local or a shared array. There is no call unless something may be wrong."""
        array = location.root
        assert isinstance(array, ir.Variable)
        if array in self.frame.set_maps:
            set_map, start = FRAME, self.frame.set_maps[array]
        else:
            set_map, start = f"local.get {self._set_map}", self.unit.shared(array).offset or 0
        offset, leave = self.frame.local("i64"), f"{UNLIKELY} br_if $call"
        follow = _follow(Address(f"{set_map} local.get {offset} i64.add", start), use)
        outside = " ".join(f"{self._is_outside(each)} {leave}" for each in inner)
        tests = " ".join(self._test_inner(use, each) for each in inner)
        pointer = f"{self.variable_pointer(array)} local.get {offset} i64.add"
        checked = f"{pointer} local.set $pointer {tests} local.get $pointer"
        return (
            f"block $checked (result i64) block $call "
            f"i64.const 0 {location.displacement} local.tee {offset} "
            f"i64.const {array.type.size - use.size} i64.gt_u {leave} {outside} {follow} "
            f"{self.home(array).whole} local.get {offset} i64.add br $checked end "
            f"{self.unit.call(checker.check, checked, use.word)} end"
        )

    def observed(self, place: ir.Place, use: Use, pointer: str) -> str:
        """The pointer of an access, once a profile has seen it."""
        return pointer

    def enter(self) -> str:
        return f"{super().enter()} {grid.load('shared_set_map')} local.set {self._set_map}"

    def _inner(self, place: ir.Place) -> list[ir.Element]:
        """The indices on the way to a place that can leave their arrays but not the allocation."""
        return inner_elements(place) if self.unit.check else []

    def _inner_index(self, place: ir.Element) -> str:
        if isinstance(place.index, ir.Const):
            return f"i64.const {place.index.value}"
        return f"local.get {self._inner_indices[place]}"

    def _is_outside(self, place: ir.Element) -> str:
        assert isinstance(place.base.type, ir.ArrayType)
        return f"{self._inner_index(place)} i64.const {place.base.type.count} i64.ge_u"

    def _test_inner(self, use: Use, place: ir.Element) -> str:
        index = self._inner_index(place)
        report = self.unit.call(
            checker.overrun, "local.get $pointer", use.word, index, place.type.size
        )
        return f"{self._is_outside(place)} {UNLIKELY} if {report} drop end"

    def watch(self, use: Use, start: str, displacement: str = "") -> str:
        """The address for an access that others may share, so far past a pointer."""
        pointer = f"{start} {displacement}"
        if not self.unit.check:
            return bounds.through_table(use, pointer, self.limit_field)
        self._watched += 1
        is_hot = self.in_loop or self._watched <= _MOST_WATCHED_INLINE
        if not is_hot or use.size > _MOST_INLINE or use.flags & (Access.VOLATILE | Access.ACQUIRE):
            return self.unit.call(checker.check, pointer, use.word)
        # Most accesses need no call: their array cannot race, or others have just read it.
        if displacement:
            outside = bounds.may_be_outside(use, start, displacement, self.limit_field)
        else:
            outside = bounds.is_outside(use, pointer, self.limit_field)
        settled = self._if_settled(use)
        unspared = f"if {settled} br $call end" if settled else f"{UNLIKELY} br_if $call"
        follow = _follow(Address("local.get $marks local.get $offset i64.add"), use)
        return (
            f"block $checked (result i64) block $call block $known "
            f"{outside} {UNLIKELY} br_if $call "
            f"{bounds.field('extra')} i64.const 1 i64.or i64.const {UNWATCHED} i64.ne "
            f"{unspared} "
            f"{bounds.field('set_map')} local.tee $marks i64.const 0 i64.ne "
            f"{'' if use.flags & Access.WRITE else UNLIKELY} if {follow} end end "
            f"{bounds.field('base')} local.get $offset i64.add br $checked end "
            f"{self.unit.call(checker.check, bounds.WHOLE_POINTER, use.word)} end"
        )

    def _if_settled(self, use: Use) -> str:
        """Branches to `$known` for a read of a whole cell that has had two readers just now."""
        if not self.in_loop or use.flags & checker.SPECIAL or use.size not in (4, 8, 16):
            return ""
        shift, shadow = use.size.bit_length() - 1, bounds.field("extra")
        return (
            f"{shadow} i64.const {checker.SHIFT_MASK} i64.and i64.const {shift} i64.ne "
            f"local.get $offset i32.wrap_i64 i32.const {use.size - 1} i32.and i32.or br_if $call "
            f"{shadow} local.get $offset i64.const {checker.FAR_STAMP // use.size} i64.mul i64.add "
            f"i64.load32_u offset={checker.SETTLED - shift} {grid.load('clock')} i64.eq "
            f"br_if $known"
        )

    def load_flags(self, expression: ir.Load) -> int:
        flags = super().load_flags(expression)
        if not self.unit.check or self._is_always_set(expression.place):
            return flags
        if self._only_copying or expression is self._copied_byte or expression.span.file.library:
            flags |= Access.COPY
        if expression in self._unused:
            flags |= Access.UNUSED
        if is_volatile(expression):
            flags |= Access.VOLATILE | Access.ACQUIRE
        return flags | Access.ATOMIC * (expression in self._signals)

    def _is_always_set(self, place: ir.Place) -> bool:
        """For a register whose reads are not followed."""
        if not isinstance(place, ir.Var) or not self.frame.in_register(place.variable):
            return False
        return place.variable not in self._set_flags

    def store_flags(self, statement: ir.Store) -> int:
        return Access.VOLATILE * is_volatile(statement)

    def atomic_flags(self, statement: ir.Perform) -> int:
        flags = super().atomic_flags(statement)
        if statement.result in self.unit.pauses.read:
            return flags | Access.ACQUIRE
        return flags | Access.UNUSED * (statement.builtin.name == "atomic_exchange")

    def declare(self, statement: ir.Declare) -> str:
        variable = statement.variable
        copies = statement.value and copies_struct(statement.value)
        if not self.unit.check or (statement.value and not copies) or not is_users(variable):
            return super().declare(statement)
        if self.frame.in_register(variable):
            flag = self._set_flags[variable] = self.frame.local("i32")
            return f"{super().declare(statement)} i32.const 0 local.set {flag}"
        size = variable.type.size
        set_map = self.frame.set_maps[variable] = self.frame.reserve(size)
        if copies:
            inherit = self.unit.call(checker.inherit, self.frame.address(set_map), size)
            whole = _mark(Address(FRAME, set_map), size, is_set=True)
            marks = f"{_COPY_IS_PARTIAL} {UNLIKELY} if {inherit} drop else {whole} end"
            return f"{_FORGET_COPY} {super().declare(statement)} {marks}"
        return _mark(Address(FRAME, set_map), size, is_set=False)

    def read(self, place: ir.Place, flags: int = 0) -> str:
        value = super().read(place, flags)
        flag = self._set_flags.get(place.variable) if isinstance(place, ir.Var) else None
        if not flag or flags & (Access.COPY | Access.UNUSED):
            return value
        report = self.unit.call(checker.report_unset, 0, self.use(place, flags).word)
        return f"local.get {flag} i32.eqz {UNLIKELY} if {report} drop end {value}"

    def assign(self, place: ir.Place, value: ir.Expr, flags: int = 0) -> str:
        if isinstance(place, ir.Var) and self.frame.in_register(place.variable):
            flag = self._set_flags.get(place.variable)
            return super().assign(place, value) + (f" i32.const 1 local.set {flag}" if flag else "")
        if not self.unit.check or place.type.size > STAGED_SIZE:
            return super().assign(place, value, flags)
        moves_byte = copies_byte(value)
        self._copied_byte = value if moves_byte else None
        stage = self.put_value(Address(f"i64.const {STAGED}"), value)
        if copies_struct(value) or moves_byte:
            stage, flags = f"{_FORGET_COPY} {stage}", flags | Access.COPY
        target = self.address(place, flags | Access.WRITE)
        return f"{stage} {self.put(target, value.type, self.fetch(STAGED, value.type))}"

    @contextmanager
    def copying(self, only: bool) -> Iterator[None]:
        """A lane may pass an unset local to a shuffle, as long as no lane reads it."""
        self._only_copying = only
        yield
        self._only_copying = False

    def arguments(self, call: ir.Call | ir.CallIndirect) -> list[str]:
        exchanges = isinstance(call, ir.Call) and self.unit.pauses.is_resumable(call.function)
        with self.copying(exchanges):
            arguments = super().arguments(call)
        if isinstance(call, ir.Call) and self.unit.check and _enters_library(call):
            self._watch_arguments(call, arguments)
        return arguments

    def _watch_arguments(self, call: ir.Call, arguments: list[str]) -> None:
        if (index := matrix_pointer(call)) is not None:
            request = Request.UNALIGNED_MATRIX
            test = f"i32.wrap_i64 i32.const {MATRIX_ALIGNMENT - 1} i32.and"
        elif (index := shuffle_distance(call)) and self._may_reach_too_far(call, index):
            request, test = Request.LONG_SHUFFLE, f"i32.const {WARP_SIZE} i32.ge_s"
        else:
            return
        type_ = call.arguments[index].type
        local, site = self.frame.local(value_type(type_)), self.unit.site(Site(call.span))
        word = f"local.get {local} {operators.convert(type_, ir.U64)}"
        report = self.unit.call(checker.report_argument, request, word, site)
        arguments[index] += (
            f" local.tee {local} {test} {UNLIKELY} if {report} drop end local.get {local}"
        )

    def _may_reach_too_far(self, shuffle: ir.Call, index: int) -> bool:
        distance = shuffle.arguments[index]
        if isinstance(distance, ir.Const):
            return distance.value >= WARP_SIZE
        return shuffle in self._summing

    def perform(self, statement: ir.Perform) -> str:
        code = super().perform(statement)
        if not self.unit.check:
            return code
        if statement.builtin.effect is ir.Effect.FENCE:
            for_device = int(statement.builtin.name == "fence_device")
            return f"{self.unit.call(checker.fence, for_device)} drop"
        if statement.builtin.name in ("memmove", "memset"):
            destination, source, size = self.words(statement.arguments)
            site = f"{self.site(statement.span)} i64.const {SITE_SHIFT} i64.shl"
            ranges = [(destination, Access.WRITE | Access.UNUSED), (source, Access.COPY)]
            for pointer, flags in ranges[: 1 + (statement.builtin.name == "memmove")]:
                access = f"{site} i64.const {flags} i64.or"
                code = f"{self.unit.call(checker.check_range, pointer, size, access)} drop {code}"
        return code


def _enters_library(call: ir.Call) -> bool:
    return call.function.span.file.library and not call.span.file.library


def _fits_inline(location: Location, use: Use) -> bool:
    assert isinstance(location.root, ir.Variable)
    fits = use.size <= min(_MOST_INLINE, location.root.type.size)
    return fits and location.is_aligned(use.alignment)


def _follow(marks: Address, use: Use) -> str:
    """Keeps a set map up to date, or branches to `$call` if some bytes may be unset."""
    leave = f"{UNLIKELY} br_if $call"
    if use.flags & (Access.WRITE | Access.ATOMIC) != Access.WRITE:
        return " ".join(
            f"{marks.code} {load(piece, marks.offset + at)} {_all_set(piece)} i32.ne {leave}"
            for at, piece in _pieces(use.size)
        )
    mark = _mark(marks, use.size, is_set=True)
    return f"{_COPY_IS_PARTIAL} {leave} {mark}" if use.flags & Access.COPY else mark


def _pieces(size: int) -> list[tuple[int, ir.Type]]:
    """The offsets and types of loads or stores that cover so many bytes."""
    piece = next(each for each in (ir.U32, ir.U16, ir.U8) if size % each.size == 0)
    return [(at, piece) for at in range(0, size, piece.size)]


def _all_set(piece: ir.Type) -> str:
    return f"i32.const 0x{'01' * piece.size}"


def _mark(marks: Address, size: int, is_set: bool) -> str:
    """Fills part of a set map."""
    if size > _MOST_INLINE:
        return f"{marks.whole} i32.const {is_set:d} i64.const {size} memory.fill"
    return " ".join(
        f"{marks.code} {_all_set(piece) if is_set else 'i32.const 0'} "
        f"{store(piece, marks.offset + at)}"
        for at, piece in _pieces(size)
    )
