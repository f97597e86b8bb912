"""Decides which WGSL array holds each variable, and what its elements, the *cells*, are."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum

from bgc import ir
from bgc.analysis.pointers import Elsewhere
from bgc.diagnostics import CompileError, Span
from bgc.lowering.arguments import BUFFER_ALIGNMENT, Shape, round_up
from bgc.lowering.census import Access, Census, Holder
from bgc.lowering.features import Use, refusal, use
from bgc.lowering.roots import Roots
from bgc.lowering.target import Target
from bgc.lowering.threads import Threads

F16 = ir.FloatType(16)  # Only `tuning.halves` makes these.

# A local array of narrow elements up to this length gets a word for each.
_MOST_WIDENED_LOCAL = 256
# Bytes of a shared one for each invocation. With more, a GPU has room for too few workgroups.
_MOST_WIDENED_SHARE = 256
# Within the uniform buffers that every WebGPU device has, even in compatibility mode.
_MOST_CONSTANTS, _MOST_CONSTANT_BYTES = 8, 16 << 10
# What WGSL promises an invocation. A small array is never worth moving out.
_MOST_PRIVATE_BYTES, _LEAST_SPILLED_BYTES = 8192, 512
_NATIVE_FLOAT_ATOMICS = ("load", "store", "atomic_add", "atomic_exchange")


class Home(Enum):
    PRIVATE = "private"
    WORKGROUP = "workgroup"
    TABLE = "table"
    ARGUMENTS = "arguments"
    BUFFER = "buffer"
    ARENA = "arena"
    SCRATCH = "scratch"

    @property
    def is_bound(self) -> bool:
        return self in (Home.BUFFER, Home.ARENA, Home.SCRATCH)


@dataclass(eq=False)
class Storage:
    """A WGSL array. Where `stride` is less than the cell's size, each cell holds only that much.

    `count` is the number of cells, for an array that is not bound or is `constant`.
    """

    home: Home
    name: str
    cell: ir.Type = ir.U32
    atomic: bool = False
    written: bool = False
    stride: int = 4
    count: int = 0
    pages: int = 1
    constant: bool = False
    regions: list[Region] = field(default_factory=list)

    @property
    def size(self) -> int:
        return round_up(self.count * self.cell.size)

    @property
    def bound_multiple(self) -> int:
        """A buffer is bound in whole cells and words, or in whole rows if it is `constant`."""
        return BUFFER_ALIGNMENT if self.constant else max(self.stride, 4)


@dataclass(eq=False)
class Region:
    """Where a variable is. A buffer's `size` is known only in a shape with facts.

    It starts `offset` bytes into the arguments, or into its block's share of scratch memory.
    """

    holder: Holder
    name: str
    storage: Storage
    size: int | None
    buffer: int | None = None
    offset: int = 0

    @property
    def is_spilled_local(self) -> bool:
        is_local = isinstance(self.holder, ir.Variable) and self.holder.space is ir.Space.LOCAL
        return is_local and self.storage.home is Home.SCRATCH


@dataclass
class Layout:
    regions: dict[Holder, Region] = field(default_factory=dict)
    storages: list[Storage] = field(default_factory=list)
    scratch_per_block: int = 0
    uses: list[Use] = field(default_factory=list)

    @property
    def workgroup_bytes(self) -> int:
        return sum(each.size for each in self.storages if each.home is Home.WORKGROUP)


def lay_out(
    census: Census,
    roots: Roots,
    in_place: Mapping[ir.Variable, int],
    shape: Shape,
    target: Target,
    threads: Threads,
) -> Layout:
    planner = _Planner(census, target, threads.fenced)
    variables = [holder for holder in census.accesses if isinstance(holder, ir.Variable)]
    shared = [variable for variable in variables if variable.space is ir.Space.SHARED]
    local = [variable for variable in variables if variable.space is ir.Space.LOCAL]
    invocations = math.prod(threads.workgroup_size)
    spilled = planner.place_shared(shared, threads.persistent, invocations)
    planner.place_scratch(spilled, _beyond_private(local), invocations)
    buffers = [variable for variable in roots.buffers if variable in census.accesses]
    planner.place_buffers(buffers, roots, shape, threads.kernel.span)
    for variable in variables:
        if variable in in_place:
            planner.place_argument(variable, in_place[variable])
        elif variable not in planner.layout.regions:
            planner.place_private(variable)
    return planner.layout


def _beyond_private(variables: list[ir.Variable]) -> list[ir.Variable]:
    """The largest locals, if the rest then fit what WGSL promises an invocation."""
    excess = sum(variable.type.size for variable in variables) - _MOST_PRIVATE_BYTES
    spilled = []
    for variable in sorted(variables, key=lambda each: -each.type.size):
        if excess > 0 and variable.type.size >= _LEAST_SPILLED_BYTES:
            spilled.append(variable)
            excess -= variable.type.size
    return spilled


def _choose_cell(accesses: Collection[Access], home: Home, target: Target) -> tuple[ir.Type, bool]:
    """The cell, and whether it is atomic."""
    types = {access.type for access in accesses}
    only = next(iter(types)) if len(types) == 1 else None
    if only == F16:
        return F16, False
    if home not in (Home.PRIVATE, Home.TABLE) and any(map(_needs_atomics, accesses)):
        if any(access.atomic and access.type.size == 8 for access in accesses):
            return (ir.I64 if only == ir.I64 else ir.U64), True
        native_float = home is Home.BUFFER and has_float_atomics(accesses, target)
        return (ir.F32 if native_float else ir.I32 if only == ir.I32 else ir.U32), True
    if home in (Home.ARENA, Home.SCRATCH, Home.TABLE):
        return ir.U32, False
    if only is not None and only.size >= 4:
        return only, False
    lanes = {each.element if isinstance(each, ir.ArrayType) else each for each in types}
    widest = max(each.size for each in types)
    lane = lanes.pop() if len(lanes) == 1 and next(iter(lanes)).size >= 4 else ir.U32
    # WGSL may write a whole vector to change one lane, which would undo another thread's write.
    stores_lanes = home is Home.PRIVATE or target.lane_stores
    fits_vector = all(
        access.type.size == widest
        or (access.type.size == lane.size and (stores_lanes or not access.writes))
        for access in accesses
    )
    is_vector = widest > lane.size and fits_vector
    return (ir.ArrayType(lane, widest // lane.size) if is_vector else lane), False


def has_float_atomics(accesses: Iterable[Access], target: Target) -> bool:
    """Whether a buffer that is used so can be an array of `atomic<f32>`."""
    return "shader-float32-atomic" in target.features and all(
        each.type == ir.F32 and each.operation in _NATIVE_FLOAT_ATOMICS for each in accesses
    )


def _needs_atomics(access: Access) -> bool:
    return access.atomic or access.volatile or (access.writes and access.type.size < 4)


class _Planner:
    def __init__(self, census: Census, target: Target, fenced: bool) -> None:
        self._fenced = fenced
        self.layout = Layout()
        self._census = census
        self._target = target

    def place_private(self, variable: ir.Variable) -> None:
        if variable.space is ir.Space.LITERAL:
            storage = self._own_array(variable, Home.TABLE)
        else:
            storage = self._own_array(variable, Home.PRIVATE)
            if isinstance(storage.cell, ir.ArrayType) and storage.count > 1:
                # A lane chosen at run time would put the array in memory twice over.
                storage.cell = storage.cell.element
                storage.stride = storage.cell.size
                storage.count = -(-variable.type.size // storage.stride)
            self._widen(storage, variable, room=4 * _MOST_WIDENED_LOCAL)
            if isinstance(variable.type, ir.ArrayType):
                self._note("local array", variable)
        self._add(variable, storage, variable.type.size)

    def place_argument(self, variable: ir.Variable, offset: int) -> None:
        storage = Storage(Home.ARGUMENTS, variable.name)
        self._add(variable, storage, variable.type.size).offset = offset

    def place_shared(
        self, variables: list[ir.Variable], persistent: bool, invocations: int
    ) -> list[ir.Variable]:
        """Gives those that the workgroup cannot hold."""
        room = self._target.limits.max_compute_workgroup_storage_size
        kept: list[tuple[ir.Variable, Storage]] = []
        spilled: list[ir.Variable] = []
        for variable in sorted(variables, key=lambda v: (not self._is_pinned(v), v.type.size)):
            storage = self._own_array(variable, Home.WORKGROUP)
            if self._is_pinned(variable) or (storage.size <= room and not persistent):
                kept.append((variable, storage))
                room -= storage.size
            else:
                spilled.append(variable)
        for variable, storage in sorted(kept, key=lambda pair: variables.index(pair[0])):
            room += storage.size
            most = _MOST_WIDENED_SHARE * invocations if self._target.hardware else room
            self._widen(storage, variable, min(room, most))
            room -= storage.size
            self._add(variable, storage, variable.type.size)
            self._note("shared memory", variable)
        return spilled

    def place_scratch(
        self, shared: list[ir.Variable], local: list[ir.Variable], invocations: int
    ) -> None:
        """A block's share has, for a local, each invocation's copy in turn."""
        scratch = self._array([*shared, *local], Home.SCRATCH, "scratch")
        for variable in (*shared, *local):
            is_local = variable.space is ir.Space.LOCAL
            self._add(variable, scratch, variable.type.size).offset = self.layout.scratch_per_block
            size = round_up(max(variable.type.size, 1))
            self.layout.scratch_per_block += size * invocations if is_local else size
            self._note("large local array" if is_local else "large shared memory", variable)

    def place_buffers(
        self, variables: list[ir.Variable], roots: Roots, shape: Shape, span: Span
    ) -> None:
        def pages(variable: ir.Variable) -> int:
            return shape.pages[roots.buffers[variable]] if shape.pages else 1

        def add(variable: ir.Variable, storage: Storage) -> None:
            buffer = roots.buffers[variable]
            self._add(variable, storage, shape.facts and shape.facts.sizes[buffer]).buffer = buffer

        # One binding is kept for the status buffer.
        room = self._target.limits.max_storage_buffers_per_shader_stage - 1
        room -= bool(self.layout.scratch_per_block)
        anywhere = Elsewhere.ANYWHERE in self._census.accesses
        packed = list(variables)
        if anywhere:
            arena_pages = min(shape.all_pages, room)
        elif sum(map(pages, variables)) > room:
            arena_pages = min(shape.own_pages, room)
        else:
            arena_pages = 0
        room -= arena_pages
        for variable in variables if not anywhere else ():
            if pages(variable) <= room:
                room -= pages(variable)
                packed.remove(variable)
                storage = self._array([variable], Home.BUFFER, variable.name)
                storage.pages = pages(variable)
                self._bind_as_constant(storage, variable, roots.constants.get(variable, 0))
                add(variable, storage)
                self._note("global memory" if storage.pages == 1 else "large buffer", variable)
        if not (packed or anywhere):
            return
        if arena_pages < 1:
            raise CompileError(refusal(span, "it has too few storage bindings for the kernel"))
        holders: list[Holder] = [*packed, *([Elsewhere.ANYWHERE] if anywhere else [])]
        arena = self._array(holders, Home.ARENA, "arena")
        arena.pages = arena_pages
        for variable in packed:
            add(variable, arena)
        if anywhere:
            self._add(Elsewhere.ANYWHERE, arena, None)
        self._note("arena", holders[-1])

    def _bind_as_constant(self, storage: Storage, variable: ir.Variable, size: int) -> None:
        """A GPU reads a uniform buffer as CUDA reads constant memory. Its cells must be vectors."""
        target, cell = self._target, storage.cell
        if not target.hardware or target.browser or not 0 < size <= _MOST_CONSTANT_BYTES:
            return
        sizes = {access.type.size for access in self._census.accesses[variable]}
        taken = sum(each.constant for each in self.layout.storages)
        if sizes <= {4, 16} and not (storage.written or storage.atomic) and taken < _MOST_CONSTANTS:
            lane = cell.element if isinstance(cell, ir.ArrayType) else cell
            storage.cell, storage.stride = ir.ArrayType(lane, 4), 16
            storage.constant, storage.count = True, round_up(size) // 16

    def _is_pinned(self, variable: ir.Variable) -> bool:
        return any(each.operation == "uniform_load" for each in self._census.accesses[variable])

    def _array(self, holders: Iterable[Holder], home: Home, name: str) -> Storage:
        accesses = {access for holder in holders for access in self._census.accesses[holder]}
        written = home is not Home.TABLE and any(access.writes for access in accesses)
        if self._fenced and written and home in (Home.BUFFER, Home.ARENA):
            # Only atomic accesses are sure to pass a multiprocessor's own cache.
            accesses = {access._replace(volatile=True) for access in accesses}
        cell, atomic = _choose_cell(accesses, home, self._target)
        return Storage(home, name, cell, atomic, written, cell.size)

    def _own_array(self, variable: ir.Variable, home: Home) -> Storage:
        storage = self._array([variable], home, variable.name)
        storage.count = max(1, -(-variable.type.size // storage.cell.size))
        return storage

    def _widen(self, storage: Storage, variable: ir.Variable, room: int) -> None:
        """Gives each narrow element a word, if there is room, so that stores are plain."""
        accesses = self._census.accesses[variable]
        size, *others = {access.type.size for access in accesses}
        count = max(1, variable.type.size // size)
        if size < 4 and not others and (count == 1 or round_up(4 * count) <= room):
            storage.stride, storage.count = size, count
            storage.atomic = storage.atomic and any(a.volatile or a.atomic for a in accesses)

    def _add(self, holder: Holder, storage: Storage, size: int | None) -> Region:
        name = holder.name if isinstance(holder, ir.Variable) else "arena"
        region = self.layout.regions[holder] = Region(holder, name, storage, size)
        if not storage.regions:
            self.layout.storages.append(storage)
        storage.regions.append(region)
        return region

    def _note(self, feature: str, holder: Holder) -> None:
        first = next(iter(self._census.accesses[holder].values()))
        self.layout.uses.append(use(feature, first.span))
