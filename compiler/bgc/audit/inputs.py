"""A launch's arguments, and synthetic ones, which depend on types and never on names."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from bgc import ir
from bgc.analysis.places import leaves
from bgc.api.texture import Texture
from bgc.audit.numbers import Buffer, Column, has_pointers
from bgc.audit.results import Trial
from bgc.plan import dtypes

_ELEMENTS = 1 << 17
_LARGEST_BUFFER = 2 << 20
_TABLE_ROWS = 4
_TEXTURE = "cudaTextureObject_t"
_TEXTURE_SHAPE = (64, 64)
_FETCHES = "bgc/textures/sampling.h"
# The integers in an array may be used as indices.
_INTEGERS_BELOW, _BYTES_BELOW = 32, 120


@dataclass
class Inputs:
    """`buffers` has the arrays that `arguments` point to, and the values of the `variables`."""

    arguments: list[object] = field(default_factory=list)
    buffers: dict[str, Buffer] = field(default_factory=dict)
    variables: list[str] = field(default_factory=list)


def device_variables(module: ir.Module) -> list[ir.Variable]:
    """Those of the user's that hold only numbers."""
    return [
        each
        for each in module.globals
        if each.space in ir.DEVICE_SPACES
        and not each.span.file.library
        and not has_pointers(each.type)
    ]


def initial_value(variable: ir.Variable) -> Buffer:
    buffer = Buffer.zeros(variable.type, 1)
    buffer.array.reshape(-1).view(np.uint8)[: len(variable.initial)] = list(variable.initial)
    return buffer


def synthesize(module: ir.Module, trial: Trial) -> Inputs:
    """The same for the same trial, on every machine."""
    maker = _Maker(trial, _texel_type(module))
    inputs = maker.inputs
    for index, parameter in enumerate(module.requested[0].parameters):
        inputs.arguments.append(maker.value(parameter.type, parameter.name or f"#{index}"))
    for variable in device_variables(module):
        buffer = initial_value(variable)
        if variable.space is ir.Space.CONSTANT and not any(variable.initial):
            maker.fill_constant(buffer)
        if variable.name not in inputs.buffers:
            inputs.buffers[variable.name] = buffer
            inputs.variables.append(variable.name)
    return inputs


def _texel_type(module: ir.Module) -> ir.Type:
    """Floats can be fetched as any type of 32 bits, and bytes as any integer."""
    fetched = (each.result for each in module.functions if each.span.file.name == _FETCHES)
    channels = (leaf.type for each in fetched for leaf in leaves(each))
    is_narrow = any(isinstance(each, ir.IntType) and each.bits < 32 for each in channels)
    return ir.U8 if is_narrow else ir.F32


class _Maker:
    def __init__(self, trial: Trial, texel: ir.Type) -> None:
        self.inputs = Inputs()
        self._texel = texel
        self._positive = trial.positive
        self._integers = itertools.cycle(trial.integers)
        self._floats = itertools.cycle((0.75, 0.5, 0.875, 0.25, 0.625))
        self._seeds = itertools.count()

    def value(self, type_: ir.Type, name: str) -> object:
        match type_:
            case ir.BoolType():
                return True
            case ir.IntType():
                return min(next(self._integers), type_.max)
            case ir.PointerType(pointee=ir.PointerType() as row):
                return [self.value(row, f"{name}[{index}]") for index in range(_TABLE_ROWS)]
            case ir.PointerType():
                return self._array(type_.pointee, name)
            case ir.ArrayType():
                return [self.value(type_.element, f"{name}[{i}]") for i in range(type_.count)]
            case ir.StructType() if type_.name == _TEXTURE:
                texels = _random(self._texel, _ELEMENTS, next(self._seeds), True).array
                return Texture(texels[: np.prod(_TEXTURE_SHAPE)].reshape(_TEXTURE_SHAPE).copy())
            case ir.StructType() if type_.name not in (dtypes.HALF, dtypes.BFLOAT16):
                fields = type_.fields[:1] if type_.overlapping else type_.fields
                return {each.name: self.value(each.type, f"{name}.{each.name}") for each in fields}
        return next(self._floats)

    def _array(self, element: ir.Type, name: str) -> object:
        if isinstance(element, ir.VoidType):
            element = ir.F32
        count = max(1, min(_ELEMENTS, _LARGEST_BUFFER // max(element.size, 1)))
        array = _random(element, count, next(self._seeds), self._positive).array.copy()
        self.inputs.buffers[name] = Buffer(array, element)
        return array

    def fill_constant(self, buffer: Buffer) -> None:
        """Host code would have set it. A lone integer is treated as an argument is."""
        generator = np.random.default_rng(next(self._seeds))
        for column in buffer.columns():
            if column.view.size == 1 and isinstance(column.type, ir.IntType):
                column.write(np.array(self.value(column.type, "")))
            else:
                _fill(column, generator, self._positive)


def _random(element: ir.Type, count: int, seed: int, positive: bool) -> Buffer:
    # Structs are equal if their names are, and another file may use the name for another layout.
    return _random_buffer(element, dtypes.dtype_of(element), count, seed, positive)


@lru_cache(maxsize=64)
def _random_buffer(element: ir.Type, _: object, count: int, seed: int, positive: bool) -> Buffer:
    buffer, generator = Buffer.zeros(element, count), np.random.default_rng(seed)
    for column in buffer.columns():
        _fill(column, generator, positive)
    return buffer


def _fill(column: Column, generator: np.random.Generator, positive: bool) -> None:
    size = column.view.size
    if column.is_float:
        column.write(generator.uniform(0.125 if positive else -1.0, 1.0, size))
    elif isinstance(column.type, ir.BoolType):
        column.write(generator.integers(0, 2, size))
    elif isinstance(column.type, ir.IntType):
        column.write(
            generator.integers(0, _BYTES_BELOW if column.type.bits == 8 else _INTEGERS_BELOW, size)
        )
