"""One WebAssembly module: some root functions and all that they reach."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol

from bgc import ir
from bgc.analysis.places import root_variable
from bgc.cache import Cache
from bgc.ir import walk
from bgc.passes import inline_small_functions, simplify
from bgc.wasm.allocation import Site
from bgc.wasm.background import MachineCode
from bgc.wasm.engine import compile_text
from bgc.wasm.layout import FIRST_DEVICE_SITE, MEMORY_IMPORT
from bgc.wasm.routines.translate import routine_import

UNITS: Cache[Hashable, Any] = Cache("cpu-code", 256)


@dataclass(frozen=True, eq=False)
class Compiled:
    """It exports `rootN`, and does not depend on where the machine has put anything."""

    module: MachineCode
    sites: list[Site]
    globals: list[ir.Variable]  # It imports `pointerN` and `baseN` for the Nth.
    supplied: list[ir.Function]
    library: Compiled | None = None  # It imports that one's roots.


class Writer(Protocol):
    def write(self) -> str: ...


class Unit:
    on_device = False
    name = "unit"  # By which a backtrace knows its frames.

    def __init__(
        self, module: ir.Module, writer: Callable[[Any, ir.Function], Writer], guarded: bool = False
    ) -> None:
        self.module, self.guarded = module, guarded
        self.sites = [Site()]
        self.supplied: list[ir.Function] = []
        self._writer = writer
        self._names: dict[ir.Function, str] = {}
        self._unwritten: list[ir.Function] = []
        self._globals: dict[ir.Variable, int] = {}
        self._imports = {MEMORY_IMPORT: None}
        self._table = ""

    def compile(self, *roots: ir.Function) -> Compiled:
        names = enumerate(map(self.function, roots))
        exports = [f'(export "root{index}" (func {name}))' for index, name in names]
        functions = []
        while self._unwritten:
            functions.append(self._writer(self, self._unwritten.pop()).write())
        header = f"(module ${self.name}"
        text = "\n".join([header, *self._imports, self._table, *functions, *exports, ")"])
        return Compiled(compile_text(text), self.sites, list(self._globals), self.supplied)

    def function(self, function: ir.Function) -> str:
        if function not in self._names:
            self._names[function] = f"$f{len(self._names)}"
            self._unwritten.append(function)
        return self._names[function]

    def body(self, function: ir.Function) -> ir.Body:
        """What is written for a function."""
        return optimized_body(function)

    def site(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1 + FIRST_DEVICE_SITE * self.on_device

    def call(self, routine: Callable[..., Any], *arguments: str | int) -> str:
        """Instructions that call a routine, and leave its i64."""
        self._imports[routine_import(routine)] = None
        pushed = (f"i64.const {each}" if isinstance(each, int) else each for each in arguments)
        return f"{' '.join(pushed)} call ${routine.__name__}"

    def linked(self, variable: ir.Variable, part: str) -> str:
        """Instructions that give a global's "pointer" or "base"."""
        name = f"{part}{self._globals.setdefault(variable, len(self._globals))}"
        self._imports[f'(import "link" "{name}" (global ${name} i64))'] = None
        return f"global.get ${name}"

    @cached_property
    def numbers(self) -> dict[ir.Function, int]:
        return {function: number for number, function in enumerate(self.module.functions)}

    @cached_property
    def indirect_targets(self) -> list[ir.Function]:
        return indirect_targets(self.module, ir.Side.DEVICE if self.on_device else ir.Side.HOST)

    def need_table(self) -> None:
        if not self._table:
            entries = "".join(
                f" (elem (i64.const {self.numbers[target]}) {self.function(target)})"
                for target in self.indirect_targets
            )
            self._table = f"(table i64 {len(self.numbers)} funcref){entries}"


def indirect_targets(module: ir.Module, side: ir.Side) -> list[ir.Function]:
    """A side's functions whose address is taken anywhere in the module."""
    taken = {r.target for variable in module.globals for r in variable.relocations}
    taken.update(*map(_addresses_taken, module.functions))
    return [each for each in module.functions if each in taken and each.side is side]


@lru_cache(maxsize=1024)
def _addresses_taken(function: ir.Function) -> list[ir.Function]:
    nodes = walk.descendants(*function.body or ())
    return [node.function for node in nodes if isinstance(node, ir.FunctionAddress)]


def optimized_body(function: ir.Function) -> ir.Body:
    if not function.body:
        return ()
    return (_reused if function.span.file.library else _optimized)(function)


def _optimized(function: ir.Function) -> ir.Body:
    return with_objects_in_registers(inline_small_functions(function))


def with_objects_in_registers(function: ir.Function) -> ir.Body:
    return (simplify(function) if _loops_over_objects(function) else function).body or ()


# The library's functions are kept from one compile to the next.
_reused = lru_cache(maxsize=256)(_optimized)


def _loops_over_objects(function: ir.Function) -> bool:
    """Whether a loop makes structs or references, which `simplify` can turn into registers."""
    loops = (each for each in walk.statements(function.body or ()) if isinstance(each, ir.Loop))
    inside = [inner for loop in loops for inner in walk.statements(loop.body)]
    # What is lent to a call, as the values for `printf` are, stays in memory.
    lent = {
        root_variable(argument.place)
        for call in inside
        if isinstance(call, ir.Call)
        for argument in walk.descendants(*call.arguments)
        if isinstance(argument, ir.Address)
    }
    return any(
        isinstance(inner, ir.Declare)
        and inner.variable not in lent
        and (
            isinstance(inner.variable.type, ir.StructType)
            or isinstance(inner.value, ir.Address)
            or inner.variable.name == "this"
        )
        for inner in inside
    )
