"""What a kernel takes from a launch: its scalar parameters and the global variables it names."""

from __future__ import annotations

from collections.abc import Iterator

from bgc import ir
from bgc.analysis.literals import allocated_literals
from bgc.analysis.pointers import is_pointer
from bgc.ir import walk
from bgc.lowering.arena import arena_size
from bgc.lowering.arguments import Arguments, Buffers, Facts, Shape, count_pages
from bgc.lowering.parameters import split_parameters
from bgc.lowering.subnormals import SMALLEST_NORMAL
from bgc.lowering.target import Target


class Signature:
    def __init__(self, kernel: ir.Function, module: ir.Module) -> None:
        self.kernel, self.parameters, self.in_place, self.size = split_parameters(kernel)
        self.globals = _named_globals(kernel, module)
        self._pointers = [at for variable, at in self.parameters if is_pointer(variable.type)]
        self.outline = [p.name for p in kernel.parameters], len(self._pointers), len(self.globals)
        self._integers = [
            (at, variable.type)
            for variable, at in self.parameters
            if isinstance(variable.type, ir.IntType)
        ]
        self._floats = [
            (at, variable.type)
            for variable, at in self.parameters
            if isinstance(variable.type, ir.FloatType)
        ]

    def buffers(self, arguments: Arguments) -> Buffers:
        pointers = [arguments.integer(offset, ir.U64) for offset in self._pointers]
        pointers += (arguments.globals[variable] for variable in self.globals)
        return Buffers(pointers, arguments.sizes)

    def shape(self, target: Target, arguments: Arguments, exact: bool) -> Shape:
        buffers, page_size = self.buffers(arguments), target.page_size
        own = dict(zip(buffers.allocations, buffers.sizes, strict=True))
        facts = None
        if exact:
            integers = tuple(arguments.integer(*integer) for integer in self._integers)
            facts = Facts(arguments.grid, integers, buffers.offsets, buffers.sizes)
        return Shape(
            arguments.block,
            arguments.shared_bytes,
            buffers.roots(),
            tuple(count_pages(size, page_size) for size in buffers.sizes),
            count_pages(arena_size(own), page_size),
            count_pages(arena_size(arguments.sizes), page_size),
            max(arguments.grid) > target.limits.max_compute_workgroups_per_dimension,
            facts,
            any(
                0 < abs(arguments.number(at, t)) <= SMALLEST_NORMAL[t.bits]
                for at, t in self._floats
            ),
        )


def _named_globals(kernel: ir.Function, module: ir.Module) -> tuple[ir.Variable, ...]:
    functions = walk.reachable_functions(kernel)
    if any(isinstance(node, ir.CallIndirect) for node in _nodes(functions)):
        on_device = (each for each in module.functions if each.side is ir.Side.DEVICE)
        functions = walk.reachable_functions(kernel, *on_device)
    named = (node.variable for node in _nodes(functions) if isinstance(node, ir.Var))
    variables = dict.fromkeys(variable for variable in named if variable.space in ir.DEVICE_SPACES)
    return (*variables, *allocated_literals(functions))


def _nodes(functions: list[ir.Function]) -> Iterator[ir.Node]:
    return walk.descendants(*(statement for each in functions for statement in each.body or ()))
