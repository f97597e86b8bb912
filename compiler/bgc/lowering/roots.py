"""Gives each of a launch's buffers a variable, and points arguments and globals into those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bgc import ir
from bgc.analysis.effects import addressed_variables
from bgc.analysis.pointers import is_pointer
from bgc.lowering import build
from bgc.lowering.arguments import Root, Shape
from bgc.lowering.editing import copy_parameters, rewrite_functions
from bgc.lowering.parameters import Parameter
from bgc.lowering.uniforms import Source
from bgc.passes.building import read

_FARTHEST_START = (1 << 31) - 1


@dataclass
class Roots:
    """`sources` gives each parameter's value at launch, and `assumed` those that the shape fixes.

    `names` has, for each of the `buffers`, what the source calls it. `constants` has the size of
    each that is a `__constant__` variable.
    """

    buffers: dict[ir.Variable, int] = field(default_factory=dict)
    names: dict[ir.Variable, list[str]] = field(default_factory=dict)
    sources: dict[ir.Variable, Source] = field(default_factory=dict)
    assumed: dict[ir.Variable, int] = field(default_factory=dict)
    constants: dict[ir.Variable, int] = field(default_factory=dict)


def bind_roots(
    kernel: ir.Function,
    parameters: Sequence[Parameter],
    globals_: Sequence[ir.Variable],
    shape: Shape,
) -> tuple[ir.Function, Roots]:
    """The kernel that results has no pointer parameter, and one dynamic shared variable."""
    binder = _Binder(shape)
    pointers = [each for each in parameters if is_pointer(each.variable.type)]
    for index, (variable, offset) in enumerate(pointers):
        binder.prologue.append(
            ir.Declare(variable.span, variable, binder.argument(variable, offset, index))
        )
    for index, variable in enumerate(globals_, len(pointers)):
        binder.places[variable] = binder.pointer(variable, index)
    binder.add_scalars([each for each in parameters if not is_pointer(each.variable.type)])
    kernel, roots = rewrite_functions(kernel, binder.redirect), binder.roots
    body = (*binder.prologue, *(kernel.body or ()))
    kernel = replace(kernel, parameters=tuple(roots.sources), body=body)
    # A parameter is a value from the launch, which has no address.
    return copy_parameters(kernel, addressed_variables(body)), roots


def _argument(offset: int, type_: ir.Type) -> Source:
    if isinstance(type_, ir.IntType):
        return lambda launch: launch.arguments.integer(offset, type_)
    return lambda launch: launch.arguments.data[offset : offset + type_.size]


def _in_units(offset: int, unit: int) -> int:
    return max(-_FARTHEST_START, min(offset // unit, _FARTHEST_START))


class _Binder:
    def __init__(self, shape: Shape) -> None:
        self.roots = Roots()
        self.prologue: list[ir.Stmt] = []
        self.places: dict[ir.Variable, ir.Expr] = {}
        self._shape = shape
        self._buffers: dict[int, ir.Variable] = {}
        self._dynamic_shared: ir.Variable | None = None

    def add_scalars(self, parameters: Sequence[Parameter]) -> None:
        for variable, offset in parameters:
            self.roots.sources[variable] = _argument(offset, variable.type)
        if self._shape.facts:
            integers = [each for each, _ in parameters if isinstance(each.type, ir.IntType)]
            values = zip(integers, self._shape.facts.integers, strict=True)
            self.roots.assumed.update((each, value) for each, value in values if value is not None)

    def argument(self, variable: ir.Variable, offset: int, index: int) -> ir.Expr:
        root = self._root(index)
        if root.null:
            return ir.Const(variable.type, variable.span, 0)
        if root.buffer is not None:
            return build.convert(self.pointer(variable, index), variable.type)
        bits = ir.Variable(variable.name, ir.U64, variable.span)
        self.roots.sources[bits] = _argument(offset, ir.U64)
        return build.convert(read(bits, variable.span), variable.type)

    def pointer(self, variable: ir.Variable, index: int) -> ir.Expr:
        root, span = self._root(index), variable.span
        assert root.buffer is not None
        if root.buffer not in self._buffers:
            new = ir.Variable(
                variable.name or "literal", ir.ArrayType(ir.U8, 0), span, ir.Space.DEVICE
            )
            self._buffers[root.buffer] = new
            self.roots.buffers[new] = root.buffer
        buffer = self._buffers[root.buffer]
        if variable.space is ir.Space.CONSTANT and not root.alignment:
            self.roots.constants[buffer] = variable.type.size
        self.roots.names.setdefault(buffer, []).append(variable.name or "a string literal")
        pointer = build.address(build.var(buffer, span))
        if not root.alignment:
            return pointer
        start = ir.Variable(f"{variable.name}_start", ir.I32, span)
        self.roots.sources[start] = lambda launch: _in_units(
            launch.buffers.offsets[index], root.alignment
        )
        if self._shape.facts and (offset := self._shape.facts.offsets[index]) is not None:
            self.roots.assumed[start] = _in_units(offset, root.alignment)
        step = ir.ArrayType(ir.U8, root.alignment)
        return build.address(build.pointee(pointer, step, read(start, span)))

    def redirect(self, node: ir.Expr | ir.Place) -> ir.Expr | ir.Place:
        if not isinstance(node, ir.Var):
            return node
        variable = node.variable
        if variable.space is ir.Space.DYNAMIC_SHARED:
            if self._dynamic_shared is None:
                type_ = ir.ArrayType(ir.U8, self._shape.shared_bytes)
                self._dynamic_shared = ir.Variable(variable.name, type_, node.span, ir.Space.SHARED)
            pointer = build.address(build.var(self._dynamic_shared, node.span))
        elif variable in self.places:
            pointer = self.places[variable]
        else:
            return node
        return ir.Deref(node.type, node.span, build.convert(pointer, ir.PointerType(node.type)))

    def _root(self, index: int) -> Root:
        return Root(index) if self._shape.roots is None else self._shape.roots[index]
