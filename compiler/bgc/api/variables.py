"""A module's `__device__`, `__constant__` and `__managed__` variables, by name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from bgc import ir
from bgc.api.array import read_array
from bgc.api.pool import Pool, is_pool
from bgc.api.session import session
from bgc.api.staging import Staging, pointers_in
from bgc.api.texture import Texture
from bgc.diagnostics import KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.plan.arguments import Resident, validate_value
from bgc.plan.dtypes import dtype_of

if TYPE_CHECKING:
    from bgc.api.module import Module


class Variables(Mapping[str, Any]):
    """Reading gives a read-only NumPy copy. Assigning takes what a kernel's argument would."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._variables = {
            variable.name: variable
            for variable in module.ir.globals
            if variable.space in ir.DEVICE_SPACES
            and (not variable.span.file.library or is_pool(variable.type))
        }
        self._pointed_to: dict[str, list[Resident]] = {}

    def __len__(self) -> int:
        return len(self._variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __contains__(self, name: object) -> bool:
        return name in self._variables

    def __getitem__(self, name: str) -> Any:
        variable, address = self.locate(name)
        for pool in self._pointed_to.get(name, ()):
            if isinstance(pool, Pool) and is_pool(variable.type):
                return pool
        dtype = dtype_of(variable.type)
        with session() as device:
            array = read_array(device, address, dtype.shape, dtype.base)
        array.flags.writeable = False  # So that `variables["a"][0] = 1` cannot quietly do nothing.
        return array[()]

    def __setitem__(self, name: str, given: object) -> None:
        variable, address = self.locate(name)
        if isinstance(given, Pool) and is_pool(variable.type):
            given.move_into(address, self._module)
            self._pointed_to[name] = [given]
            return
        if isinstance(given, Texture):
            given = given.resident()
        value = validate_value(variable, _shaped(given, variable.type))
        for pointer in pointers_in([value]):
            if not isinstance(pointer.target, Resident):
                message = f"`{pointer.name}` outlives a launch, so it must point to device memory"
                hint = "assign `bgc.to_device(x)`"
                raise KernelError(codes.ARGUMENT_TYPE.error(variable.span, message, hint))
        with session() as device:
            staging = Staging(device, [value])
            self._pointed_to[name] = staging.residents
            device.expose(staging.pointers)
            device.memory.write(address, bytes(value.data))

    def __repr__(self) -> str:
        return f"<Variables: {', '.join(self) or 'none'}>"

    def copy_to(self, twin: Variables) -> None:
        """Into those of the same source at another precision."""
        for name in self._variables.keys() & twin.keys():
            (source, origin), (target, address) = self.locate(name), twin.locate(name)
            old, new = dtype_of(source.type), dtype_of(target.type)
            with session() as device:
                array = read_array(device, origin, old.shape, old.base)
                device.memory.write(address, array.astype(new.base).tobytes())

    def locate(self, name: str) -> tuple[ir.Variable, int]:
        if name not in self._variables:
            known = ", ".join(self) or "none"
            raise KeyError(f"there is no device variable {name!r}, only: {known}")
        variable = self._variables[name]
        return variable, self._module.image(self._module.ir).addresses[variable]


def _shaped(given: object, type_: ir.Type) -> object:
    """A 3x3 filter may fill `float weights[9]`, as it would with cudaMemcpyToSymbol."""
    shape = dtype_of(type_).shape
    if isinstance(given, np.ndarray) and shape and given.size == np.prod(shape):
        return given.reshape(shape)
    return given
