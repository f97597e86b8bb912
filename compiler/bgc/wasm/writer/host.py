"""Host code, as two modules: the user's part, and the library's, which an edit seldom changes."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, lru_cache

from bgc import ir
from bgc.analysis.effects import call_graph, callees
from bgc.ir import walk
from bgc.wasm.host_bodies import host_body, run_seldom
from bgc.wasm.layout import state
from bgc.wasm.simd import Group, group_for, node_budgets
from bgc.wasm.writer.function import FunctionWriter
from bgc.wasm.writer.statements import signature
from bgc.wasm.writer.unit import UNITS, Compiled, Unit, indirect_targets


def compile_host(module: ir.Module, entry: ir.Function, guarded: bool) -> Compiled:
    """`guarded` is for code that may meet memory that is guarded or away."""
    by_pointer = indirect_targets(module, ir.Side.HOST)
    seldom = frozenset(run_seldom(entry, by_pointer))
    own = _HostUnit(module, seldom, guarded)
    wanted = own.needed_from_library(entry, *by_pointer)
    key = tuple(wanted), seldom.intersection(call_graph(*wanted)), guarded
    library: Compiled = UNITS.get(
        key, lambda: _LibraryUnit(module, seldom, guarded).compile(*wanted)
    )
    own.follow(library, wanted)
    return replace(own.compile(entry), library=library)


class _HostUnit(Unit):
    def __init__(self, module: ir.Module, seldom: frozenset[ir.Function], guarded: bool) -> None:
        super().__init__(module, HostWriter, guarded)
        self.seldom = seldom
        self._bodies: dict[ir.Function, ir.Body] = {}

    def body(self, function: ir.Function) -> ir.Body:
        if function not in self._bodies:
            self._bodies[function] = host_body(function, function in self.seldom)
        return self._bodies[function]

    def needed_from_library(self, *roots: ir.Function) -> list[ir.Function]:
        def stands_alone(function: ir.Function) -> bool:
            return function in self.module.kept and not _uses_function_pointers(function)

        found = list(roots)
        for function in found:
            if not stands_alone(function):
                found += (f for f in dict.fromkeys(callees(self.body(function))) if f not in found)
        return sorted(filter(stands_alone, found), key=lambda function: function.name)

    def follow(self, library: Compiled, functions: list[ir.Function]) -> None:
        """Imports what another module exports, and numbers sites and supplied functions on."""
        self.sites, self.supplied = list(library.sites), list(library.supplied)
        for index, function in enumerate(functions):
            name = self._names[function] = f"$f{len(self._names)}"
            types, result = signature([each.type for each in function.parameters], function.result)
            declared = f"(func {name} (param {' '.join(types)}) {result})"
            self._imports[f'(import "library" "root{index}" {declared})'] = None


class _LibraryUnit(_HostUnit):
    name = "library"


class HostWriter(FunctionWriter):
    unit: _HostUnit
    avoids_branches = True

    def __init__(self, unit: Unit, function: ir.Function) -> None:
        super().__init__(unit, function)
        self._grouped: set[ir.Stmt] = set()
        self._seen: set[ir.Label] = set()

    def spend(self, steps: int) -> str:
        """Its steps are not counted, so a loop's turns need not wait for each other's stores."""
        interrupted = f"i64.const {state.locate('interrupted')} i32.atomic.load"
        return f"i64.const {state.locate('fuel') + 4} i32.load {interrupted} i32.or"

    def refund(self, steps: int) -> str:
        return ""

    @cached_property
    def _budgets(self) -> dict[ir.Stmt, int]:
        return node_budgets(self.body, self.function in self.unit.seldom)

    def group(self, loop: ir.Loop) -> Group | None:
        """For the innermost loop that can have one."""
        if loop.span.file.library or any(s in self._grouped for s in walk.statements(loop.body)):
            return None
        if loop.label in self._seen:  # The copy that `hoist_members` keeps for a failed load.
            return None
        self._seen.add(loop.label)
        if group := group_for(self, loop, self._budgets[loop]):
            self._grouped.add(loop)
        return group

    def index_range(self, index: ir.Expr) -> tuple[float, float]:
        match index:
            case ir.Binary(_, _, "&", _, ir.Const(value=mask)) if mask >= 0:
                return 0, mask
        return super().index_range(index)

    def may_change_limits(self, statement: ir.Stmt) -> bool:
        if isinstance(statement, ir.Call):
            return not _keeps_limits(statement.function)
        return _may_free(statement)


@lru_cache(maxsize=1024)
def _uses_function_pointers(function: ir.Function) -> bool:
    """Their values differ from one program to the next."""
    code = (statement for each in call_graph(function) for statement in each.body or ())
    return any(isinstance(n, ir.FunctionAddress | ir.CallIndirect) for n in walk.descendants(*code))


@lru_cache(maxsize=256)
def _keeps_limits(function: ir.Function) -> bool:
    reached = call_graph(function)
    code = walk.statements(statement for each in reached for statement in each.body or ())
    return all(each.body is not None for each in reached) and not any(map(_may_free, code))


def _may_free(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Perform):
        return statement.builtin.name == "free"
    return isinstance(statement, ir.CallIndirect | ir.Launch)
