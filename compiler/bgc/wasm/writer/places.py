"""Where a place is, and the instructions that give its address."""

from __future__ import annotations

from abc import ABC, abstractmethod
from math import gcd, inf
from typing import NamedTuple

from bgc import ir
from bgc.analysis.effects import addressed_variables
from bgc.diagnostics import Span
from bgc.wasm.allocation import KINDS, Site
from bgc.wasm.layout import ALIGN_SHIFT, SCRATCH_SIZE, SITE_SHIFT, SIZE_SHIFT, Kind, state
from bgc.wasm.routines import core
from bgc.wasm.values import load
from bgc.wasm.writer import bounds, operators
from bgc.wasm.writer.bounds import Hoisted, Use
from bgc.wasm.writer.frame import FRAME, Frame
from bgc.wasm.writer.unit import Unit

# Gives its first argument, which is known to lie between the other two.
BETWEEN = ir.Builtin("between", ("T", "T", "T"), "T", ir.Effect.PURE)
_WIDEST_ACCESS = 16


class Location(NamedTuple):
    """So many bytes past the start of a variable, or past a pointer."""

    root: ir.Variable | ir.Expr
    constant: int = 0
    indices: str = ""  # Instructions that add to the i64 on the stack.
    stride: int = 0  # What those always add a multiple of.
    least: float = 0  # The bounds of what they add.
    most: float = 0

    @property
    def displacement(self) -> str:
        return (
            f"{self.indices} i64.const {self.constant} i64.add" if self.constant else self.indices
        )

    def is_aligned(self, alignment: int) -> bool:
        return gcd(self.stride, self.constant) % alignment == 0

    def is_within(self, last: int, alignment: int) -> bool:
        """Whether it is sure to be a valid offset, from 0 to `last`."""
        fits = self.constant >= max(-self.least, 0) and self.constant + self.most <= last
        return fits and (not self.indices or self.is_aligned(alignment))


class Address(NamedTuple):
    code: str
    offset: int = 0  # For the load or store to add.

    @property
    def whole(self) -> str:
        return f"{self.code} i64.const {self.offset} i64.add" if self.offset else self.code


class PlaceWriter(ABC):
    def __init__(self, unit: Unit, function: ir.Function) -> None:
        self.unit = unit
        self.function = function
        self.body = unit.body(function)
        self.frame = Frame(unit, addressed_variables(self.body))
        self.hoisted: list[Hoisted] = []
        self.limit_field = "device_limit" if unit.on_device else "host_limit"
        # The user's statement that is being written. None in the library, which blames its caller.
        self.user_span: Span | None = None if function.span.file.library else function.span

    @abstractmethod
    def value(self, expression: ir.Expr) -> str: ...

    def site_number(self, span: Span, subject: ir.Node | None = None) -> int | None:
        if not span.file.library:
            return self.unit.site(Site(span, subject))
        return self.unit.site(Site(self.user_span)) if self.user_span else None

    def site(self, span: Span) -> str:
        number = self.site_number(span)
        return state.load("caller") if number is None else f"i64.const {number}"

    def locate(self, place: ir.Place) -> Location:
        match place:
            case ir.Var():
                return Location(place.variable)
            case ir.Member():
                base = self.locate(place.base)
                return base._replace(constant=base.constant + place.field.offset)
            case ir.Element():
                base = self.locate(place.base)
                return self._moved(base, place.index, place.type.size, self.index(place))
            case ir.Deref():
                return self.locate_pointer(place.pointer)

    def locate_pointer(self, pointer: ir.Expr) -> Location:
        match pointer:
            case ir.Address():
                return self.locate(pointer.place)
            case ir.Offset(ir.PointerType(pointee)):
                base = self.locate_pointer(pointer.pointer)
                return self._moved(base, pointer.index, pointee.size, self._widened(pointer.index))
            case ir.Convert() if isinstance(pointer.operand.type, ir.PointerType):
                return self.locate_pointer(pointer.operand)
        return Location(pointer)

    def index(self, place: ir.Element) -> str:
        return self._widened(place.index)

    def _widened(self, index: ir.Expr) -> str:
        return f"{self.value(index)} {operators.convert(index.type, ir.I64)}"

    def _moved(self, base: Location, index: ir.Expr, size: int, wide: str) -> Location:
        if isinstance(index, ir.Const):
            return base._replace(constant=ir.I64.wrap(base.constant + int(index.value) * size))
        indices = f"{base.indices} {wide} i64.const {size} i64.mul i64.add"
        low, high = self.index_range(index)
        least, most = base.least + low * size, base.most + high * size
        return Location(base.root, base.constant, indices, gcd(base.stride, size), least, most)

    def index_range(self, index: ir.Expr) -> tuple[float, float]:
        return -inf, inf

    def pointer(self, location: Location) -> str:
        root = location.root
        start = self.variable_pointer(root) if isinstance(root, ir.Variable) else self.value(root)
        return f"{start} {location.displacement}"

    def variable_pointer(self, variable: ir.Variable) -> str:
        if variable.space is ir.Space.LOCAL:
            return self.frame.pointer(variable)
        return self.unit.linked(variable, "pointer")

    def variable_address(self, variable: ir.Variable) -> Address | None:
        """None unless this side can use the whole of the variable's type."""
        if variable.space is ir.Space.LOCAL:
            return Address(FRAME, self.frame.offset(variable))
        kind = KINDS[variable.space]
        reachable = kind.on_device if self.unit.on_device else kind.on_host
        if self.unit.guarded and kind is Kind.MANAGED:
            return None
        return Address(self.unit.linked(variable, "base")) if reachable else None

    def size_of(self, variable: ir.Variable) -> int:
        return variable.type.size

    def alignment(self, place: ir.Place) -> int:
        """What the hardware asks of an access."""
        return min(_alignment(place), _WIDEST_ACCESS) if self.unit.on_device else 1

    def use(self, place: ir.Place, flags: int) -> Use:
        size = place.type.size
        alignment = self.alignment(place)
        word = size << SIZE_SHIFT | alignment.bit_length() - 1 << ALIGN_SHIFT | flags
        number = self.site_number(place.span, place)
        if number is None:
            site = f"{state.load('caller')} i64.const {SITE_SHIFT} i64.shl"
            code, number = f"{site} i64.const {word} i64.or", place.span.start
        else:
            code = f"i64.const {word | number << SITE_SHIFT}"
        return Use(size, alignment, flags, code, number, self.unit.guarded, self.recall())

    def recall(self) -> str:
        """Brings back the allocation at `$row`, if a GPU has it."""
        if not self.unit.guarded:
            return ""
        return bounds.if_away(f"{self.unit.call(core.recall, 'local.get $row')} drop")

    def address(self, place: ir.Place, flags: int = 0) -> Address:
        """Checks an access to a place that is in memory."""
        return self.checked_address(place, self.locate(place), flags)

    def checked_address(self, place: ir.Place, location: Location, flags: int) -> Address:
        root, size = location.root, place.type.size
        start = self.variable_address(root) if isinstance(root, ir.Variable) else None
        room = self.size_of(root) if isinstance(root, ir.Variable) else 0
        if start and location.is_within(room - size, self.alignment(place)):
            return Address(f"{start.code} {location.indices}", start.offset + location.constant)
        use = self.use(place, flags)
        if size > SCRATCH_SIZE:
            return Address(self.unit.call(core.resolve, self.pointer(location), size, use.word))
        if start and isinstance(root, ir.Variable):
            use = use._replace(guarded=False)
            if location.is_aligned(use.alignment):
                use = use._replace(alignment=1)
            offset = f"i64.const 0 {location.displacement}"
            positions = bounds.count_positions(use, room)
            pointer = self.variable_pointer(root)
            return Address(bounds.within(use, offset, pointer, start.whole, positions))
        return Address(self._pointer_address(use, location))

    def _pointer_address(self, use: Use, location: Location) -> str:
        match location.root:
            case ir.Load(_, _, ir.Var(_, _, variable)) if self.frame.in_register(variable):
                loops = self.hoisted
            case ir.Variable() as variable:
                loops = self.hoisted
            case _:
                loops = []
        for loop in loops:
            if loop.covers(variable):
                origin, pointer = map(self.pointer_in, (loop.origin(variable), variable))
                return loop.address(use, origin, pointer, location.displacement)
        return bounds.through_table(use, self.pointer(location), self.limit_field)

    def pointer_in(self, variable: ir.Variable) -> str:
        """What a local points to, or the address of a variable that is not a local."""
        if variable.space is ir.Space.LOCAL:
            return f"local.get {self.frame.register(variable)}"
        return self.variable_pointer(variable)

    def read(self, place: ir.Place, flags: int = 0) -> str:
        """The value of a scalar, or the address of an array or struct."""
        if isinstance(place, ir.Var) and self.frame.in_register(place.variable):
            return f"local.get {self.frame.register(place.variable)}"
        address = self.address(place, flags)
        if ir.is_aggregate(place.type):
            return address.whole
        return f"{address.code} {load(place.type, address.offset)}"


def _alignment(place: ir.Place) -> int:
    """A packed struct asks less of its members than their types do."""
    if isinstance(place, ir.Member | ir.Element):
        return min(place.type.align, _alignment(place.base))
    return place.type.align
