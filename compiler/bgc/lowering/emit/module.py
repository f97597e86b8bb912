"""Writes a program's functions, and puts the module together around them."""

from __future__ import annotations

import re
import struct
from typing import NamedTuple

from bgc import ir
from bgc.ir import walk
from bgc.lowering.emit import declarations
from bgc.lowering.emit.arrays import Arrays
from bgc.lowering.emit.context import Context
from bgc.lowering.emit.scope import Scope
from bgc.lowering.emit.sentries import Sentries
from bgc.lowering.emit.statements import BLOCK_NUMBER, Statements, Surroundings
from bgc.lowering.emit.values import Values
from bgc.lowering.layout import F16
from bgc.lowering.program import Program
from bgc.lowering.shader import Binding
from bgc.lowering.status import Failure, FaultSite
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Code, Line, flatten, listed

_BUILTINS = {
    "threadIdx": "@builtin(local_invocation_id) threadIdx: vec3<u32>",
    "invocation": "@builtin(local_invocation_index) invocation: u32",
    "blockIdx": "@builtin(workgroup_id) blockIdx: vec3<u32>",
    "gridDim": "@builtin(num_workgroups) gridDim: vec3<u32>",
}
_SPLIT_BUILTINS = {
    "threadIdx": _BUILTINS["threadIdx"],
    "invocation": _BUILTINS["invocation"],
    "workgroupIdx": "@builtin(workgroup_id) workgroupIdx: vec3<u32>",
    "workgroupCount": "@builtin(num_workgroups) workgroupCount: vec3<u32>",
}
_WORKGROUP_NUMBER = (
    "(workgroupIdx.z * workgroupCount.y + workgroupIdx.y) * workgroupCount.x + workgroupIdx.x"
)
_LOOP = re.compile(r"^\s*(?:loop|for|while) [({]", re.MULTILINE)


class Written(NamedTuple):
    lines: list[Line]
    entry_point: str
    bindings: list[Binding]


def write_module(context: Context, program: Program) -> Written:
    return _Writer(context, program).module()


def _text(*codes: Code) -> str:
    return "\n".join(line.text for code in codes for line in flatten(code))


class _Writer:
    def __init__(self, context: Context, program: Program) -> None:
        self._context = context
        self._program = program
        self._sentries = Sentries(context, program.functions)
        self._arrays = Arrays(context, program.layout, program.addresses, self._sentries)
        self._names = {
            function: context.global_name(function.name.removeprefix("__bgc_math::"))
            for function in reversed(program.functions)
        }
        self._surroundings = Surroundings(
            self._names,
            program.assertions,
            program.storage_barriers,
            self._sentries.asking,
            program.shape.draft,
        )

    def module(self) -> Written:
        context, program = self._context, self._program
        *callees, kernel = program.functions
        prologue = self._split_prologue() if program.schedule.split else []
        with context.names.scope():
            body = self._body(kernel, self._scope(kernel))
        functions = []
        for callee in callees:
            with context.names.scope():
                functions.append(self._function(callee))
        reports = self._write_epilogue(_text(body, *functions, *context.helpers), kernel)
        body = [*prologue, *(["thread = invocation;"] if reports else []), *body]
        functions = [*context.helpers, *functions, self._entry_point(kernel, body)]

        code = _text(*functions)
        library = context.library.needed_by(code)
        has_status = "status." in "".join((code, *library.values()))
        library = context.library.needed_by(f"Status {code}") if has_status else library
        if not context.uniforms.members:
            context.zero()  # A struct cannot be empty.
        bindings = declarations.list_bindings(context, self._arrays, program.roots, has_status)
        sections: list[Code] = [
            self._directives("".join((code, *library.values()))),
            [
                *declarations.declare_parameters(context),
                *map(declarations.declare_binding, bindings),
            ],
            [*declarations.declare_arrays(context, self._arrays), *self._sentries.declarations()],
            *reversed(functions),
            [text for text in library.values() if "\n" not in text],
        ]
        for text in library.values():
            sections += [[*text.splitlines()]] if "\n" in text else []
        lines = [line for section in sections if section for line in flatten([*section, ""])]
        return Written(lines[:-1], self._names[kernel], bindings)

    def _directives(self, code: str) -> Code:
        has_halves = any(each.cell == F16 for each in self._program.layout.storages)
        directives: Code = ["enable f16;"] if has_halves or "fn half_fma(" in code else []
        if self._context.target.browser and re.search(r"\bsubgroup(?:Shuffle\w*|Ballot)\(", code):
            directives += ["enable subgroups;", "diagnostic(off, subgroup_uniformity);"]
        return directives

    def _scope(self, function: ir.Function) -> Scope:
        program = self._program
        return Scope(self._context, function, program.ranges[function], program.roots.assumed)

    def _body(self, function: ir.Function, scope: Scope) -> Code:
        program, body = self._program, function.body or ()
        with scope.capture() as code:
            if function.side is ir.Side.KERNEL:
                self._receive_arguments(scope)
            else:
                for parameter in function.parameters:
                    if parameter in scope.assigned:
                        scope.declare(parameter, w.Expr(scope.names[parameter]))
        values = Values(scope, self._arrays, program.shape.block)
        code += Statements(scope, values, self._surroundings).body(body)
        if body and isinstance(body[-1], ir.Return):
            return code
        if function.side is ir.Side.KERNEL:
            return [*code, self._surroundings.epilogue]
        if function.result != ir.VOID:
            code.append(f"return {self._context.types.zero(function.result)};")
        return code

    def _receive_arguments(self, scope: Scope) -> None:
        context, kernel = self._context, scope.function
        nodes = walk.descendants(*(kernel.body or ()))
        used = {node.variable for node in nodes if isinstance(node, ir.Var)}
        for parameter in filter(used.__contains__, kernel.parameters):
            scope.span = parameter.span
            is_bool = parameter.type == ir.BOOL
            value = context.uniform(
                parameter,
                parameter.name,
                "u32" if is_bool else context.types.name(parameter.type),
                max(parameter.type.size, 4),
                self._program.roots.sources[parameter],
            )
            scope.declare(parameter, context.types.from_words(value, ir.BOOL) if is_bool else value)

    def _function(self, function: ir.Function) -> Code:
        types, scope = self._context.types, self._scope(function)
        parameters = []
        for parameter in function.parameters:
            name = scope.names[parameter] = self._context.names.local(parameter.name)
            parameters.append(f"{name}: {types.name(parameter.type)}")
        result = "" if function.result == ir.VOID else f" -> {types.name(function.result)}"
        opening = scope.tagged(f"fn {self._names[function]}({', '.join(parameters)}){result} {{")
        return [opening, self._body(function, scope), "}"]

    def _split_prologue(self) -> Code:
        """For a launch that is run in parts. Its first parameter is set for each dispatch."""
        context, program = self._context, self._program
        first = context.uniform("first", "first_block", "vec3<u32>", 12, lambda launch: 0)
        grid = context.uniform(
            "grid",
            "grid",
            "vec3<u32>",
            12,
            lambda launch: struct.pack("<3I", *launch.arguments.grid),
        )
        code: Code = [f"let blockIdx = {first} + workgroupIdx;", f"let gridDim = {grid};"]
        if words := program.layout.scratch_per_block // 4:
            number = BLOCK_NUMBER if program.schedule.persistent else _WORKGROUP_NUMBER
            code.append(f"scratch_start = ({number}) * {words}u;")
        if any(region.is_spilled_local for region in program.layout.regions.values()):
            code.append("scratch_copy = invocation;")
        return code

    def _write_epilogue(self, code: str, kernel: ir.Function) -> bool:
        """Tells whether the kernel has anything to report."""
        context, lines = self._context, self._surroundings.epilogue.lines
        lines += self._sentries.asking.lines
        library = context.library.needed_by("\n".join((code, *lines)))
        everything = "\n".join((code, *library.values()))
        may_cut_loops = not context.target.hardware and bool(_LOOP.search(everything))
        if may_cut_loops:
            site = context.site(FaultSite(Failure.LOOP_CUT_SHORT, kernel.span))
            lines.append(f"check_loops({context.zero()}, {site});")
        for slot, name in enumerate(("stopped", "skipped")):
            if name in library or (may_cut_loops and name == "stopped"):
                lines.append(f"report({slot}u, {name}, blockIdx);")
        return bool(lines) or "thread" in library

    def _entry_point(self, kernel: ir.Function, body: Code) -> Code:
        program = self._program
        named = set(re.findall(r"\w+", _text(body)))
        builtins = _SPLIT_BUILTINS if program.schedule.split else _BUILTINS
        parameters = [text for name, text in builtins.items() if name in named]
        size = ", ".join(map(str, program.workgroup_size))
        opening, *rest = listed(f"fn {self._names[kernel]}(", parameters, ") {")
        attributes = Line(f"@compute @workgroup_size({size})", kernel.span)
        return [attributes, Line(str(opening), kernel.span), *rest, body, "}"]
