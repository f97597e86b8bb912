"""One kernel, compiled alone, and the launching of it."""

from __future__ import annotations

from typing import Unpack, cast

from bgc import ir
from bgc.api.build import Build
from bgc.api.kernel import Kernel
from bgc.api.module import Module
from bgc.audit.fixtures import Fixture
from bgc.audit.inputs import Inputs
from bgc.audit.results import Trial
from bgc.ir import walk
from bgc.runtime.launch import Launch
from bgc.runtime.options import OptionChanges, Options


class _Built:
    """Stands in for a `Build`, with a module that no source gives whole."""

    def __init__(self, code: ir.Module) -> None:
        self._code = code

    def compile(self) -> ir.Module:
        return self._code


class Subject:
    def __init__(self, code: ir.Module, options: Options) -> None:
        self.code = code
        self.function = code.requested[0]
        self._module = Module(cast(Build, _Built(code)), options)
        self.kernel = Kernel(self._module, code, code.requested)

    def builtins(self) -> list[ir.Intrinsic | ir.Perform]:
        """Each use of one."""
        nodes = walk.descendants(*(s for each in self.code.functions for s in each.body or ()))
        return [node for node in nodes if isinstance(node, ir.Intrinsic | ir.Perform)]

    def run(
        self, shape: Trial | Fixture, inputs: Inputs, **options: Unpack[OptionChanges]
    ) -> Launch:
        """Leaves the outputs in `inputs.buffers`. Raises KernelError."""
        variables = self._module.variables
        for name in inputs.variables:
            variables[name] = inputs.buffers[name].array[0]
        launch = self.kernel.launch(
            shape.grid, shape.block, inputs.arguments, shape.shared_bytes, **options
        )
        for name in inputs.variables:
            inputs.buffers[name].array[0] = variables[name]
        return launch
