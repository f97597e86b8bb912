"""A kernel under test, and its launches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import bgc
from bgc import ir
from bgc.api.array import unset_array
from bgc.api.build import Build
from bgc.diagnostics import CompileError, Diagnostic, KernelError
from bgc.diagnostics.codes import execution, grading
from bgc.ir.pointers import split_pointer
from bgc.reference import Finding
from bgc.runtime import Launch, keeping_inputs, quietly
from bgc.runtime.options import F64, Options
from bgc.testing._cases import Case, fresh_arguments, outputs_of
from bgc.testing._mark import Shortfall

_MOST_DIAGNOSTICS = 3
# A program's kernels fuse `a * b + c`, as nvcc's do. A mark must not depend on having a main().
_WITHOUT_MAIN = {"main": "__bgc_unused_main"}


@dataclass(frozen=True)
class Run:
    """`args` are as the launch left them."""

    case: Case
    args: list[Any]
    launch: Launch


@dataclass(frozen=True)
class Candidate:
    """Plain data, so that it can go to another process. Of its cell's options it keeps `f64`."""

    build: Build
    name: str
    f64: F64 = "exact"

    @classmethod
    def of(cls, kernel: object) -> Candidate:
        """Raises Shortfall for anything but a kernel, however like one it behaves."""
        if type(kernel) is bgc.Kernel:
            build = kernel.module._build
            if kernel.module.has_main:
                build = replace(build, defines={**build.defines, **_WITHOUT_MAIN})
            return cls(build, kernel.name, kernel.module.options.f64)
        try:
            getattr(kernel, "module", None)  # What a cell that did not compile has bound raises.
        except CompileError as error:
            raise not_compiled(error.diagnostics) from None
        kind = type(kernel).__name__
        raise Shortfall("not-implemented", f"expected a CUDA kernel, but got a Python {kind}")

    def fresh(self, options: Options, case: Case | None = None) -> bgc.Kernel:
        """With variables of its own, so that no launch sees what another left behind."""
        module = bgc.Module(self.build, options)
        _require_room(module)
        for name, value in (case.variables if case else {}).items():
            if name not in module.variables:
                raise Shortfall("wrong", f"the source must declare the variable `{name}`")
            module.variables[name] = value
        return module[self.name]

    def run(self, case: Case, options: Options) -> Run:
        """Raises KernelError if it is refused or stopped, or has a fault."""
        args = fresh_arguments(case)
        with quietly(), keeping_inputs(), ExitStack() as stack:
            kernel = self.fresh(options, case)
            names = dict(enumerate(each.name for each in kernel.function.parameters))
            unset = {
                id(args[position]): stack.enter_context(
                    unset_array(args[position], names.get(position, ""))
                )
                for position, output in outputs_of(case).items()
                if output.start is None and options.backend == "reference"
            }
            placed = [unset.get(id(each), each) for each in args]
            try:
                launch = kernel.launch(case.grid, case.block, placed, case.shared_bytes)
            except KernelError as error:
                error.diagnostics = [_advised(each, unset.values()) for each in error.diagnostics]
                raise
            for array in (each for each in args if id(each) in unset):
                array[...] = unset[id(array)].numpy()
        if faults := list(filter(_counts_against, launch.findings)):
            refusal = KernelError(*faults)
            refusal.launch = launch
            raise refusal
        return Run(case, args, launch)


def _require_room(module: bgc.Module) -> None:
    """A launch's own budget covers its stacks and heap, but not the source's variables."""
    variables = [each for each in module.ir.globals if each.space is not ir.Space.HOST]
    size, budget = sum(each.type.size for each in variables), module.options.max_memory
    if budget is not None and size > budget:
        largest = max(variables, key=lambda each: each.type.size)
        message = f"the variables take {size:,} bytes, and the budget is {budget:,}"
        raise Shortfall("finding", str(execution.MEMORY_LIMIT.error(largest.span, message)))


def _advised(finding: Diagnostic, outputs: Iterable[bgc.DeviceArray]) -> Diagnostic:
    """The usual advice on unset memory is for the host, which here is not the student's."""
    if finding.code == execution.UNINITIALIZED.name and isinstance(finding, Finding):
        read = {split_pointer(witness.pointer)[0] for witness in finding.witnesses}
        if any(split_pointer(output.address)[0] in read for output in outputs):
            hint = "an output does not start as zeros: work in a local variable, and then store it"
            return replace(finding, hint=hint)
    return finding


def _counts_against(warning: Diagnostic) -> bool:
    """A race through `volatile` is only a warning, and so is a launch too large to check."""
    if warning.code == execution.RACE.name:
        return not (isinstance(warning, Finding) and warning.harmless)
    return warning.code == execution.CHECK_INCOMPLETE.name


def not_compiled(diagnostics: Sequence[Diagnostic]) -> Shortfall:
    if diagnostics[0].code == grading.NOT_IMPLEMENTED.name:
        return Shortfall("not-implemented", "not implemented yet")
    return Shortfall("compile-error", f"the source does not compile\n{first_few(diagnostics)}")


def first_few(diagnostics: Sequence[Diagnostic]) -> str:
    texts = list(map(str, diagnostics[:_MOST_DIAGNOSTICS]))
    if more := len(diagnostics) - len(texts):
        texts.append(f"(and {more:,} more)")
    return "\n".join(texts)
