"""Compiled source: its kernels and its variables."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import bgc
from bgc import ir
from bgc.api.build import Build
from bgc.api.precision import FLOATS_AS_DOUBLES, Precision, is_f64
from bgc.api.session import forget_shown_findings, session
from bgc.diagnostics import CompileError, Diagnostic, SourceFile, did_you_mean
from bgc.runtime.image import Image
from bgc.runtime.options import OptionChanges, Options

if TYPE_CHECKING:
    from bgc.api.function import DeviceFunction
    from bgc.api.kernel import Kernel
    from bgc.api.variables import Variables

Code = ir.Module  # Inside `Module`, the name `ir` is an attribute.


def compile(
    source: str | Sequence[SourceFile],
    *,
    name: str = "<cell>",
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[str | os.PathLike[str]] = (),
    headers: Mapping[str, str] | None = None,
    precision: Precision = "f32",
    **options: Unpack[OptionChanges],
) -> Module:
    """Compiles CUDA C++, or raises CompileError. `options` become the kernels' defaults.

    `headers` gives the text of files to `#include`, by name. With `precision="f64"`, every `float`
    in the source is a `double`.
    """
    if not isinstance(source, str) and not (
        isinstance(source, Sequence) and source and all(isinstance(f, SourceFile) for f in source)
    ):
        hint = "; for a file, pass its `read_text()`" if isinstance(source, os.PathLike) else ""
        raise TypeError(f"the source must be a str, not {type(source).__name__}{hint}")
    if not isinstance(defines or {}, Mapping):
        raise TypeError('defines must be a dict, such as {"N": 256}')
    texts = dict(headers or {}) if isinstance(headers or {}, Mapping) else None
    if texts is None or not all(isinstance(text, str) for text in texts.values()):
        raise TypeError("headers must be a dict of each header's text, by its name")
    if isinstance(include_dirs, str | os.PathLike):
        raise TypeError("include_dirs must be a list of folders")
    macros = {key: str(int(v) if isinstance(v, bool) else v) for key, v in (defines or {}).items()}
    defaults = Options().updated(options)
    forget_shown_findings()
    build = Build(
        source if isinstance(source, str) else tuple(source),
        name,
        FLOATS_AS_DOUBLES | macros if is_f64(precision) else macros,
        tuple(Path(folder).absolute() for folder in include_dirs),
        texts,
    )
    return Module(build, defaults)


class Module:
    """`module[name]` is a kernel, such as `module["reduce<float, 256>"]`."""

    def __init__(self, build: Build, options: Options) -> None:
        self._build = build
        self.options = options
        self.ir = build.compile()
        self._instances: dict[str, Kernel] = {}
        self._images: dict[Code, Image] = {}

    @cached_property
    def kernels(self) -> dict[str, Kernel]:
        """Those that the source defines, or instantiates itself."""
        overloads: dict[str, list[ir.Function]] = {}
        for function in self.ir.kernels:
            if not function.span.file.library:
                overloads.setdefault(function.name, []).append(function)
        return {name: bgc.Kernel(self, self.ir, each) for name, each in overloads.items()}

    @cached_property
    def variables(self) -> Variables:
        from bgc.api.variables import Variables

        return Variables(self)

    @cached_property
    def in_f64(self) -> Module:
        """The same source with every `float` a `double`."""
        defines = {**FLOATS_AS_DOUBLES, **self._build.defines}
        return Module(replace(self._build, defines=defines), self.options)

    @property
    def warnings(self) -> list[Diagnostic]:
        if self.options.f64 == "exact":
            return list(self.ir.warnings)
        from bgc.lowering.demotion import demote_doubles

        demoted = (demote_doubles(kernel, self.ir)[2] for kernel in self.ir.kernels)
        return [*self.ir.warnings, *(warning for each in demoted for warning in each)]

    @property
    def has_main(self) -> bool:
        return self.ir.entry is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise TypeError(f"a kernel's name is a str, not {type(name).__name__}")
        if name in self.kernels:
            return self.kernels[name]
        if "<" not in name:
            raise KeyError(self._missing(name))
        if name not in self._instances:
            code = self._build.compile(name)
            if code.requested[0].side is not ir.Side.KERNEL:
                raise KeyError(f"{name!r} is not a kernel; call it with `module.function(...)`")
            self._instances[name] = bgc.Kernel(self, code, code.requested)
        return self._instances[name]

    def __repr__(self) -> str:
        return f"<Module with kernels: {', '.join(self.kernels) or 'none'}>"

    def function(self, name: str) -> DeviceFunction:
        """A `__device__` function or an instance of such a template, to call from Python."""
        from bgc.api.function import DeviceFunction

        try:
            code = self._build.compile(name)
        except CompileError as error:
            if "<" in name or error.diagnostics[0].span.file.name != "<name>":
                raise
            advice = f"a template needs its arguments, as in '{name}<float>'"
            raise KeyError(f"there is no plain `__device__` function {name!r}; {advice}") from None
        if code.requested[0].side is not ir.Side.DEVICE:
            raise KeyError(f"{name!r} is not a `__device__` function")
        return DeviceFunction(self, code, name)

    def image(self, code: Code) -> Image:
        """Template instances are compiled apart, and share the variables of the first."""
        with session() as device:
            if code not in self._images:
                placed = {} if code is self.ir else _shared_variables(code, self.image(self.ir))
                self._images[code] = device.load(self, code, placed)
            return self._images[code]

    def _missing(self, name: str) -> str:
        known = list(self.kernels)
        if name in self.ir.kernel_templates:
            return f"{name!r} is a template; name it with its arguments, as in '{name}<float>'"
        if any(each.name == name for each in self.ir.globals):
            return f"{name!r} is a variable; read it as `module.variables[{name!r}]`"
        if any(each.name == name and each.side is ir.Side.DEVICE for each in self.ir.functions):
            return f"{name!r} is not a kernel; call it as `module.function({name!r})(...)`"
        if hint := did_you_mean(name, known):
            return f"there is no kernel {name!r}; {hint}"
        return f"there is no kernel {name!r}, only: {', '.join(known) or 'none'}"


def _shared_variables(code: Code, first: Image) -> dict[ir.Variable, int]:
    """A table of functions is left out, as a function's address holds only in its own module."""

    def identity(variable: ir.Variable) -> object:
        return variable.name, variable.span.file.name, variable.span.start, variable.type

    known = {identity(variable): address for variable, address in first.addresses.items()}
    return {
        variable: known[identity(variable)]
        for variable in code.globals
        if variable.space in ir.DEVICE_SPACES
        and identity(variable) in known
        and not any(isinstance(each.target, ir.Function) for each in variable.relocations)
    }
