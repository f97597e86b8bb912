"""Loads, stores and atomics. Each is proved in range, or else guarded.

A guard that fails notes a fault and skips the access, so that a load gives zero.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from bgc import ir
from bgc.analysis.effects import certain_loads
from bgc.lowering.addresses import DirectView, PointerView
from bgc.lowering.emit.arrays import Arrays
from bgc.lowering.emit.cells import Cells, needs_loop
from bgc.lowering.emit.integers import resize
from bgc.lowering.emit.scope import Scope
from bgc.lowering.layout import Region
from bgc.lowering.status import Failure, FaultSite
from bgc.passes.building import reads_memory, variable_read
from bgc.passes.fold import convert
from bgc.wgsl import expressions as w

# With the largest limit, these wrap as any addition does.
_COUNTING_STEPS = {"atomic_inc": 1, "atomic_dec": ir.U32.max}


def _is_largest(limit: ir.Expr) -> bool:
    return isinstance(limit, ir.Const) and limit.value == ir.U32.max


class Accesses:
    def __init__(self, scope: Scope, arrays: Arrays, value: Callable[[ir.Expr], w.Expr]) -> None:
        self._scope = scope
        self._context = scope.context
        self._arrays = arrays
        self._view_of = arrays.addresses.view_of
        self._value = value
        # Places that the guard around the current statement covers.
        self._covered: dict[ir.Element, w.Expr] = {}
        # Stores that a driver must keep in order, since it cannot tell where they go.
        self._hidden: set[ir.Element] = set()

    def load(self, place: ir.Element) -> w.Expr:
        self._note_vector(place)
        cells = self._plain(place, "load")
        return cells.load() if cells else self._call(place, "load")

    def store(self, place: ir.Element, value: ir.Expr, volatile: bool = False) -> None:
        self._note_vector(place)
        if volatile and self._context.target.has_warps:
            self._hidden.add(place)
        if not self._takes_statement_guard(place):
            self._store(place, value)
            return
        scope = self._scope
        index = scope.hold(self._index(place)[0], "at")
        at = resize(self._context.types, index, self._index_type(place), ir.U32)
        places = [*self._in_step_with(place, value), place]
        tests: dict[Region, w.Expr] = {}
        for each in places:
            if (region := self._region(each)) not in tests:
                length = self._arrays.length(region, each.type.size)
                tests[region] = w.call("inside", at, length, self._site(each))
        self._covered = dict.fromkeys(places, index)
        with scope.capture() as body:
            self._store(place, value)
        self._covered = {}
        scope.block(f"if ({' && '.join(map(str, tests.values()))})", body)

    def atomic(self, operation: str, place: ir.Element, operands: Sequence[ir.Expr]) -> w.Expr:
        if operation in _COUNTING_STEPS and _is_largest(operands[0]):
            step = ir.Const(ir.U32, place.span, _COUNTING_STEPS[operation])
            operation, operands = "atomic_add", [step]
        view = self._view_of(place)
        loops = isinstance(view, DirectView) and needs_loop(
            self._region(place).storage, place.type, operation
        )
        self._context.note("atomic loop" if loops else "atomic", place.span)
        values = [self._value(operand) for operand in operands]
        cells = self._plain(place, operation)
        return cells.atomic(operation, *values) if cells else self._call(place, operation, *values)

    def uniform_load(self, place: ir.Element) -> w.Expr:
        cells = self._arrays.cells(self._region(place), place.type, w.u32(0))
        loaded = w.call("workgroupUniformLoad", w.unary("&", cells.reference()))
        return self._context.types.bitcast(loaded, self._region(place).storage.cell, place.type)

    def _store(self, place: ir.Element, value: ir.Expr) -> None:
        scope = self._scope
        if place.type.size < 4 and self._shares_cells(place):
            self._context.note("narrow store", place.span)
        stored = self._value(value)
        cells = self._plain(place, "store")
        if cells is None:
            scope.line(f"{self._call(place, 'store', stored)};")
            return
        if place.type.size != self._region(place).storage.stride:
            stored = scope.reusable(stored)
        for line in cells.store(stored):
            scope.line(str(line))

    def _note_vector(self, place: ir.Element) -> None:
        if isinstance(place.type, ir.ArrayType):
            self._context.note("vector access", place.span)

    def _shares_cells(self, place: ir.Element) -> bool:
        if isinstance(self._view_of(place), PointerView):
            return True
        storage = self._region(place).storage
        return storage.atomic and storage.stride > place.type.size

    def _plain(self, place: ir.Element, operation: str) -> Cells | None:
        """The cells, if the access needs neither a guard nor a function."""
        if isinstance(self._view_of(place), PointerView):
            return None
        region = self._region(place)
        if not self._arrays.is_plain(region, place.type, operation):
            return None
        if place in self._covered:
            index, type_ = self._covered[place], self._index_type(place)
        elif self._is_proved(place):
            index, type_ = self._index(place)
        else:
            return None
        one_cell = place.type.size == region.storage.stride
        if not one_cell or self._arrays.base(region):
            index = resize(self._context.types, index, type_, ir.U32)
        if (position := self._position_in_cell(place)) and not index.constant:
            # The elements of one cell then have one index, and a driver reads them at once.
            index = w.binary(index, "-", w.u32(position))
        if not one_cell:
            index = self._scope.reusable(index, "at")
        known = self._column(place) if position is None else w.u32(position)
        return self._arrays.cells(region, place.type, index, known)

    def _column(self, place: ir.Element) -> w.Expr | None:
        """A narrow element's index less whole cells, so that the rows of an image share it."""
        in_cell = self._region(place).storage.stride // place.type.size
        if not self._context.target.math_unit or in_cell < 2 or reads_memory(place.index):
            return None
        column = self._scope.multiples.without_multiples(place.index, in_cell)
        if column is place.index or self._units(place) != 1 or column.type.size != 4:
            return None
        return self._scope.reusable(self._value(convert(column, ir.U32)), "column")

    def _position_in_cell(self, place: ir.Element) -> int | None:
        """For an element smaller than its cell, if it is always the same. A driver cannot tell."""
        in_cell = self._region(place).storage.stride // place.type.size
        form = self._scope.ranges.form(place.index)
        if in_cell < 2 or form is None or self._units(place) != 1:
            return None
        return None if any(each % in_cell for _, each in form.terms) else form.constant % in_cell

    def _call(self, place: ir.Element, operation: str, *operands: w.Expr) -> w.Expr:
        types, view = self._context.types, self._view_of(place)
        if isinstance(view, PointerView):
            self._context.note("run-time pointer", place.span)
            assert isinstance(place.index.type, ir.IntType)
            pointer = resize(types, self._value(place.index), place.index.type, ir.U64)
            site = self._context.site(FaultSite(Failure.POINTER, place.span))
            name = self._arrays.pointer_accessor(view, place.type, operation)
            return w.call(name, types.as_words(pointer, ir.U64), *operands, site)
        index, type_ = self._index(place)
        at, region = resize(types, index, type_, ir.U32), self._region(place)
        guard = None if self._is_proved(place) else self._site(place)
        sentry = self._sentry(place, guard) if guard else None
        sites = [guard] if guard and not sentry else []
        name = self._arrays.accessor(region, place.type, operation, bool(sites), sentry)
        return w.call(name, at, *operands, *sites)

    def _sentry(self, place: ir.Element, site: w.Expr) -> str | None:
        region = self._region(place)
        if not self._context.target.hardware or (region.size or 0) < place.type.size:
            return None
        length = self._arrays.length(region, place.type.size)
        return self._arrays.sentries.post(place.span, region.name, length, site)

    def _view(self, place: ir.Element) -> DirectView:
        view = self._view_of(place)
        assert isinstance(view, DirectView)
        return view

    def _region(self, place: ir.Element) -> Region:
        return self._arrays.layout.regions[self._view(place).variable]

    def _site(self, place: ir.Element) -> w.Expr:
        region = self._region(place)
        self._context.note("bounds guard", place.span)
        size, extent = place.type.size, region.size or 0
        site = FaultSite(Failure.ACCESS, place.span, region.name, size, region.buffer, extent)
        return self._context.site(site)

    def _units(self, place: ir.Element) -> int:
        """How many of its view's units the access takes."""
        return place.type.size // self._view(place).unit

    def _is_aligned(self, place: ir.Element) -> bool:
        return self._scope.multiples.divisor(place.index) % self._units(place) == 0

    def _is_proved(self, place: ir.Element) -> bool:
        size = self._region(place).size
        if size is None or not self._is_aligned(place):
            return False
        return self._scope.within(
            place.index, 0, (size - place.type.size) // self._view(place).unit
        )

    def _index_type(self, place: ir.Element) -> ir.IntType:
        is_plain = self._units(place) == 1 and not isinstance(place.index, ir.Const)
        return ir.I32 if is_plain and place.index.type == ir.I32 else ir.U32

    def _index(self, place: ir.Element) -> tuple[w.Expr, ir.IntType]:
        """The element's number in 32 bits. If it has none, it gets one beyond any array."""
        index, type_ = self._open_index(place)
        if place in self._hidden:
            zero = resize(self._context.types, self._context.zero(), ir.U32, type_)
            index = w.binary(index, "^", zero)
        return index, type_

    def _open_index(self, place: ir.Element) -> tuple[w.Expr, ir.IntType]:
        types, index, units = self._context.types, place.index, self._units(place)
        assert isinstance(index.type, ir.IntType)
        type_ = self._index_type(place)
        if isinstance(index, ir.Const) and self._is_aligned(place):
            number = max(ir.I32.min, min(int(index.value) // units, ir.I32.max))
            return w.u32(ir.U32.wrap(number)), type_
        value = self._value(index)
        value = self._scope.hold(value) if value.constant else value
        if index.type.bits == 64 and not self._scope.within(index, ir.I32.min, ir.I32.max):
            value = w.call("narrow_index", types.as_words(value, index.type))
        else:
            value = resize(types, value, index.type, type_)
        if units == 1:
            return value, type_
        if self._is_proved(place):
            return w.binary(value, "/", w.u32(units)), type_
        site = self._context.site(FaultSite(Failure.MISALIGNED, place.span))
        return w.call("aligned_index", value, w.u32(units.bit_length() - 1), site), type_

    def _takes_statement_guard(self, place: ir.Element) -> bool:
        return (
            isinstance(self._view_of(place), DirectView)
            and not self._is_proved(place)
            and not isinstance(place.index, ir.Const)
            and self._arrays.is_plain(self._region(place), place.type, "store")
        )

    def _in_step_with(self, store: ir.Element, value: ir.Expr) -> Iterator[ir.Element]:
        """The loads of an elementwise statement, such as `x[i]` in `y[i] = x[i]`."""
        variable = variable_read(store.index)
        for load in certain_loads(value) if variable and self._units(store) == 1 else ():
            if (
                isinstance(place := load.place, ir.Element)
                and variable_read(place.index) is variable
                and place.type.size == store.type.size
                and self._takes_statement_guard(place)
                and self._units(place) == 1
            ):
                yield place
