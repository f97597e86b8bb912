"""The module's arrays, and the functions that reach into them where one expression cannot."""

from __future__ import annotations

from bgc import ir
from bgc.analysis.pointers import Elsewhere
from bgc.lowering.addresses import Addresses, PointerView
from bgc.lowering.arguments import round_up
from bgc.lowering.emit.cells import Cells, first_cell, needs_loop
from bgc.lowering.emit.context import Context
from bgc.lowering.emit.sentries import Sentries
from bgc.lowering.layout import Home, Layout, Region, Storage
from bgc.lowering.uniforms import LaunchValues
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Code

_AT, _SITE = w.Expr("at"), w.Expr("site")


class Arrays:
    """`pages` has each storage's WGSL variables."""

    def __init__(
        self, context: Context, layout: Layout, addresses: Addresses, sentries: Sentries
    ) -> None:
        self.sentries = sentries
        self.layout = layout
        self.addresses = addresses
        self._context = context
        self.pages = {
            storage: [context.global_name(storage.name) for _ in range(storage.pages)]
            if storage.home is not Home.ARGUMENTS
            else ["params.arguments"]
            for storage in layout.storages
        }

    def is_plain(self, region: Region, type_: ir.Type, operation: str) -> bool:
        """Whether `cells` is enough for the access, with no function."""
        storage = region.storage
        if storage.pages > 1 or (storage.home is Home.TABLE and operation != "load"):
            return False
        if operation == "store" and self._joins_stores(storage, type_):
            return False
        return not (operation.startswith("atomic") and needs_loop(storage, type_, operation))

    def cells(
        self, region: Region, type_: ir.Type, at: w.Expr, position: w.Expr | None = None
    ) -> Cells:
        storage = region.storage
        cell = first_cell(storage, type_, at, self.base(region))
        return Cells(self._context, storage, self.pages[storage][0], type_, cell, position or at)

    def base(self, region: Region) -> w.Expr | None:
        """The word at which the region starts in its storage, if not the first."""
        if region.storage.home is Home.SCRATCH:
            start = w.unsigned(w.Expr("scratch_start"), "+", w.u32(region.offset // 4))
            if region.is_spilled_local:
                words = w.u32(round_up(region.size or 0) // 4)
                return w.binary(start, "+", w.binary(w.Expr("scratch_copy"), "*", words))
            return start
        if region.storage.home is Home.ARGUMENTS:
            self._context.arguments()  # Declares them.
            return w.u32(region.offset // 4)
        if region.storage.home is not Home.ARENA:
            return None
        if (buffer := region.buffer) is None:
            return w.Expr("found_allocation.x")

        def place(launch: LaunchValues) -> int:
            assert launch.arena
            return launch.arena.places[launch.buffers.allocations[buffer]] // 4

        return self._context.uniform(("base", buffer), f"{region.name}_base", "u32", 4, place)

    def length(self, region: Region, size: int) -> w.Expr:
        """How many elements of a size the region holds."""
        if (buffer := region.buffer) is None:
            return w.u32((region.size or 0) // size)
        return self._context.uniform(
            ("length", buffer, size),
            f"{region.name}_length",
            "u32",
            4,
            lambda launch: min(launch.buffers.sizes[buffer] // size, ir.U32.max),
        )

    def allocation_number(self, buffer: int) -> w.Expr:
        def number(launch: LaunchValues) -> int:
            return launch.buffers.allocations[buffer]

        return self._context.uniform(
            ("allocation", buffer), f"allocation_{buffer}", "u32", 4, number
        )

    def accessor(
        self, region: Region, type_: ir.Type, operation: str, has_site: bool, sentry: str | None
    ) -> str:
        """A function of `at` and the operation's operands.

        It is guarded if it takes a `site` too, or leaves its fault to a `sentry`.
        """

        def write(name: str) -> Code:
            body: Code = [f"{sentry} = max({sentry}, at);"] if sentry else []
            is_bare = operation == "load" and self._reads_zero_outside(region, type_)
            if has_site or (sentry and not is_bare):
                length = self.length(region, type_.size)
                outside = f"at >= {length}" if sentry else f"!inside(at, {length}, site)"
                body.append(f"if ({outside}) {{ {self._give_up(type_, operation)} }}")
            body += self._access(region, type_, operation)
            return self._function(name, "at: u32", type_, operation, has_site, body)

        key = (region, type_, operation, has_site, sentry)
        return self._context.helper(key, f"{operation}_{region.name}", write)

    def _reads_zero_outside(self, region: Region, type_: ir.Type) -> bool:
        """It takes a binding that ends just where the last element does."""
        storage = region.storage
        is_own = storage.home is Home.BUFFER and storage.pages == 1
        if not (self._context.target.zeros_outside and is_own and region.size):
            return False
        fills = region.size % type_.size == region.size % storage.bound_multiple == 0
        return fills and not (storage.atomic or storage.constant)

    def pointer_accessor(self, view: PointerView, type_: ir.Type, operation: str) -> str:
        """A function of `pointer`, as a pair of words, the operation's operands and `site`."""

        def write(name: str) -> Code:
            give_up = self._give_up(type_, operation)
            body: Code = [
                "let number = allocation_of(pointer);",
                "let offset = offset_of(pointer);",
            ]
            if type_.size > 1:
                misaligned = f"offset % {type_.size}u != 0u"
                body.append(f"if ({misaligned}) {{ stop(site, 0xffffffffu); {give_up} }}")
            for variable in view.variables:
                region = self.layout.regions[variable]
                test = f"number == {self._number(region)}"
                body += self._case(test, region, self.length(region, 1), type_, operation)
            if view.anywhere:
                region = self.layout.regions[Elsewhere.ANYWHERE]
                test = f"{self._finder(region)}(number)"
                body += self._case(test, region, w.Expr("found_allocation.y"), type_, operation)
            body += ["stop(site, number);", give_up]
            return self._function(name, "pointer: vec2<u32>", type_, operation, True, body)

        return self._context.helper((view, type_, operation), f"{operation}_by_pointer", write)

    def _case(
        self, test: str, region: Region, size: w.Expr, type_: ir.Type, operation: str
    ) -> Code:
        inside = w.call("inside_allocation", w.Expr("offset"), w.u32(type_.size), size, _SITE)
        body: Code = [
            f"if (!{inside}) {{ {self._give_up(type_, operation)} }}",
            f"let at = offset / {type_.size}u;",
            *self._access(region, type_, operation),
        ]
        return [f"if ({test}) {{", [*body, "return;"] if operation == "store" else body, "}"]

    def _number(self, region: Region) -> w.Expr:
        if region.buffer is None:
            assert isinstance(region.holder, ir.Variable)
            return w.u32(self.addresses.number(region.holder))
        return self.allocation_number(region.buffer)

    def _finder(self, arena: Region) -> str:
        """A function that looks an allocation up in the table that `lowering.arena` describes."""

        def word(index: str) -> w.Expr:
            storage, at = arena.storage, w.Expr(index, w.Level.SUM)
            cell = first_cell(storage, ir.U32, at, None)
            return Cells(self._context, storage, self.pages[storage][0], ir.U32, cell, at).load()

        def write(name: str) -> Code:
            turn: Code = [
                "let entry = 4u * (slot & mask) + 4u;",
                f"let seen = {word('entry')};",
                f"found_allocation = vec2({word('entry + 1u')}, {word('entry + 2u')});",
                "if (seen == 0u || seen == number) { return seen != 0u; }",
            ]
            loop = "for (var slot = number; slot <= number + mask; slot++) {"
            body: Code = [f"let mask = {word('0u')};", loop, turn, "}", "return false;"]
            return [f"fn {name}(number: u32) -> bool {{", body, "}"]

        return self._context.helper("finder", "find_allocation", write)

    def _access(self, region: Region, type_: ir.Type, operation: str) -> Code:
        storage = region.storage
        if storage.home is Home.TABLE and operation != "load":
            return ["// A literal cannot be written.", self._give_up(type_, operation)]
        if operation == "store" and self._joins_stores(storage, type_):
            return self.cells(region, type_, _AT).store_with_neighbours(w.Expr("value"))
        if storage.pages == 1:
            return _operate(self.cells(region, type_, _AT), storage, type_, operation)
        per_page = w.u32(self._context.target.page_size // storage.stride)
        cell = w.binary(w.Expr("cell"), "%", per_page)
        cases: Code = []
        for number, array in enumerate(self.pages[storage]):
            cells = Cells(self._context, storage, array, type_, cell, _AT)
            selector = f"case {number}u" if number else "default"
            cases += [f"{selector}: {{", _operate(cells, storage, type_, operation), "}"]
        first = first_cell(storage, type_, _AT, self.base(region))
        return [f"let cell = {first};", f"switch (cell / {per_page}) {{", cases, "}"]

    def _joins_stores(self, storage: Storage, type_: ir.Type) -> bool:
        """Whether a warp's narrow stores are joined into words, which need no atomic operation."""
        own_words = storage.home is Home.BUFFER and storage.pages == 1 and storage.cell == ir.U32
        return own_words and type_.size < 4 and self._context.target.has_warps

    def _give_up(self, type_: ir.Type, operation: str) -> str:
        return "return;" if operation == "store" else f"return {self._context.types.zero(type_)};"

    def _function(
        self, name: str, first: str, type_: ir.Type, operation: str, has_site: bool, body: Code
    ) -> Code:
        held = self._context.types.name(type_)
        operands = {"load": [], "atomic_cas": ["expected", "value"]}.get(operation, ["value"])
        parameters = [first, *(f"{operand}: {held}" for operand in operands)]
        parameters += ["site: u32"] if has_site else []
        result = "" if operation == "store" else f" -> {held}"
        return [f"fn {name}({', '.join(parameters)}){result} {{", body, "}"]


def _operate(cells: Cells, storage: Storage, type_: ir.Type, operation: str) -> Code:
    if operation == "load":
        return [f"return {cells.load()};"]
    if operation == "store":
        return cells.store(w.Expr("value"))
    if needs_loop(storage, type_, operation):
        return cells.atomic_loop(operation)
    return [f"return {cells.atomic(operation, w.Expr('value'))};"]
