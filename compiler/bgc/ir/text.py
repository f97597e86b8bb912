"""The IR as text, for people: the inspector, `--emit ir`, and tests.

Temporaries are `%1`, `%2`; a name that repeats becomes `i.2`, `i.3`. Every conversion is written
out, as in `f32(i)`, and a constant that is not an i32, f32 or bool carries its type: `16u`, `1i64`.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, assert_never

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.ir.evaluate import fit
from bgc.ir.walk import descendants
from bgc.recursion import deep_recursion

_BINARY_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {op: level for level, ops in enumerate(_BINARY_LEVELS, 1) for op in ops.split()}
_SELECT, _PREFIX, _POSTFIX = 0, len(_BINARY_LEVELS) + 1, len(_BINARY_LEVELS) + 2
# Few readers remember how these rank, so their compound operands are always bracketed.
_BITWISE = ("|", "^", "&", "<<", ">>")
_SUFFIXES: dict[ir.Type, str] = {ir.I32: "", ir.U32: "u", ir.F32: ""}
_SHOWN_BYTES = 48


class Line(NamedTuple):
    """A line of text and the source it came from."""

    text: str
    span: Span


def format_module(module: ir.Module) -> str:
    return _join(_Printer().program(module.globals, module.functions))


def format_function(function: ir.Function) -> str:
    return _join(_Printer().program((), [function]))


def format_expr(node: ir.Expr | ir.Place) -> str:
    return _Printer().expr(node)


def format_statement(statement: ir.Stmt) -> str:
    printer = _Printer()
    printer.body((statement,), 0)
    return _join(printer.lines)


def function_lines(*functions: ir.Function) -> list[Line]:
    """The functions, after the globals that they use."""
    used = {
        node.variable: None
        for function in functions
        for node in descendants(*function.body or ())
        if isinstance(node, ir.Var) and node.variable.space is not ir.Space.LOCAL
    }
    return _Printer().program(used, functions)


def _join(lines: Iterable[Line]) -> str:
    return "".join(line.text + "\n" for line in lines)


def _format_constant(constant: ir.Const) -> str:
    type_, value = constant.type, constant.value
    if ir.is_aggregate(type_):
        return f"{type_}{{}}"
    if type_ == ir.BOOL:
        return "true" if value else "false"
    if isinstance(type_, ir.PointerType):
        return f"({type_})({int(value):#x})" if value else "null"
    if type_ == ir.F32 and math.isfinite(value):
        candidates = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        value = next((short for short in candidates if fit(short, type_) == value), value)
    return f"{value}{_SUFFIXES.get(type_, type_)}"


class _Names:
    """Gives each variable, label or function a name that no other has."""

    def __init__(self) -> None:
        self.given: dict[object, str] = {}
        self.counts: Counter[str] = Counter()

    def __call__(self, thing: object, name: str) -> str:
        if thing not in self.given:
            self.counts[name] += 1
            count = self.counts[name]
            self.given[thing] = f"%{count}" if not name else f"{name}.{count}".removesuffix(".1")
        return self.given[thing]

    def copy(self) -> _Names:
        names = _Names()
        names.given, names.counts = self.given.copy(), self.counts.copy()
        return names


class _Printer:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.variables, self.labels, self.functions = _Names(), _Names(), _Names()
        self.enclosing: list[ir.Label] = []
        self.named_labels: set[ir.Label] = set()

    def emit(self, depth: int, text: str, span: Span) -> None:
        self.lines.append(Line("  " * depth + text, span))

    def name(self, variable: ir.Variable) -> str:
        return self.variables(variable, variable.name)

    def declared(self, variable: ir.Variable) -> str:
        return f"{self.name(variable)}: {variable.type}"

    @deep_recursion()
    def program(
        self, variables: Iterable[ir.Variable], functions: Sequence[ir.Function]
    ) -> list[Line]:
        for variable in variables:
            text = f"{variable.space.value} {self.declared(variable)}{self.initial(variable)}"
            self.emit(0, text, variable.span)
        global_names = self.variables
        for function in functions:
            if self.lines:
                self.emit(0, "", NOWHERE)
            self.variables, self.labels = global_names.copy(), _Names()
            self.function(function)
        return self.lines

    def initial(self, variable: ir.Variable) -> str:
        data = variable.initial.rstrip(b"\0")
        if not data:
            return ""
        more = "..." if len(data) > _SHOWN_BYTES else ""
        if isinstance(variable.type, ir.ArrayType) and variable.type.element == ir.I8:
            return f" = {data[:_SHOWN_BYTES].decode(errors='replace')!r}{more}"
        data = data.ljust(min(variable.type.size, -(-len(data) // 4) * 4), b"\0")
        return f" = bytes {data[:_SHOWN_BYTES].hex(' ', -4)}{more}"

    def function(self, function: ir.Function) -> None:
        parameters = ", ".join(map(self.declared, function.parameters))
        head = f"{function.side.value} {self.functions(function, function.name)}({parameters})"
        if function.result != ir.VOID:
            head += f" -> {function.result}"
        if function.body is None:
            self.emit(0, head, function.span)
        else:
            self.nested(head, function.span, function.body, 0)

    def nested(self, head: str, span: Span, body: ir.Body, depth: int) -> None:
        self.emit(depth, f"{head} {{".lstrip(), span)
        self.body(body, depth + 1)
        self.emit(depth, "}", span)

    def attached(self, head: str, span: Span, body: ir.Body, depth: int) -> None:
        """A body that follows the closing brace of the last one."""
        if body:
            self.lines.pop()
            self.nested(f"}} {head}", span, body, depth)

    def body(self, body: ir.Body, depth: int) -> None:
        for statement in body:
            match statement:
                case ir.If(span, condition, then, otherwise):
                    self.nested(f"if {self.expr(condition)}", span, then, depth)
                    self.attached("else", span, otherwise, depth)
                case ir.Switch():
                    self.switch(statement, depth)
                case ir.Loop() | ir.Block():
                    self.labelled(statement, depth)
                case _:
                    self.emit(depth, self.simple(statement), statement.span)

    def switch(self, switch: ir.Switch, depth: int) -> None:
        self.emit(depth, f"switch {self.expr(switch.value)} {{", switch.span)
        for values, body in zip(switch.cases, switch.bodies, strict=False):
            self.nested(f"case {', '.join(map(str, values))}", switch.span, body, depth + 1)
        if switch.default:
            self.nested("default", switch.span, switch.default, depth + 1)
        self.emit(depth, "}", switch.span)

    def labelled(self, statement: ir.Loop | ir.Block, depth: int) -> None:
        first, label = len(self.lines), statement.label
        if isinstance(statement, ir.Block):
            self.nested("", statement.span, statement.body, depth)
        else:
            head = f"while {self.expr(statement.condition)}"
            if statement.unroll is not None:
                head += f" unroll {statement.unroll or 'all'}"
            self.enclosing.append(label)
            self.nested(head, statement.span, statement.body, depth)
            self.attached("step", statement.span, statement.step, depth)
            self.enclosing.pop()
        if label in self.named_labels:
            head = f"{'  ' * depth}{self.label(label)}: {self.lines[first].text.lstrip()}"
            self.lines[first] = Line(head, statement.span)

    def label(self, label: ir.Label) -> str:
        self.named_labels.add(label)
        return self.labels(label, label.name or "label")

    def jump(self, keyword: str, label: ir.Label) -> str:
        return keyword if self.enclosing[-1:] == [label] else f"{keyword} {self.label(label)}"

    def simple(self, statement: ir.Stmt) -> str:
        match statement:
            case ir.Declare(_, variable, value):
                initial = "" if value is None else f" = {self.expr(value)}"
                return f"var {self.declared(variable)}{initial}"
            case ir.Store(_, place, value, volatile):
                return f"{'volatile ' * volatile}{self.expr(place)} = {self.expr(value)}"
            case ir.Call(_, result, function, arguments):
                return self.call(result, self.functions(function, function.name), arguments)
            case ir.CallIndirect(_, result, pointer, arguments):
                return self.call(result, f"({self.expr(pointer)})", arguments)
            case ir.Perform(_, result, builtin, arguments):
                return self.call(result, builtin.name, arguments)
            case ir.Launch(_, kernel, configuration, arguments):
                callee = self.expr(kernel).removeprefix("&")
                return self.call(None, f"{callee}<<<{self.listed(configuration)}>>>", arguments)
            case ir.Break(_, label):
                return self.jump("break", label)
            case ir.Continue(_, label):
                return self.jump("continue", label)
            case ir.Return(_, value):
                return "return" if value is None else f"return {self.expr(value)}"
        raise TypeError(f"not a simple statement: {statement!r}")

    def call(self, result: ir.Variable | None, callee: str, arguments: Sequence[ir.Expr]) -> str:
        text = f"{callee}({self.listed(arguments)})"
        return text if result is None else f"var {self.declared(result)} = {text}"

    def listed(self, expressions: Sequence[ir.Expr]) -> str:
        return ", ".join(map(self.expr, expressions))

    def expr(self, node: ir.Expr | ir.Place, least: int = _SELECT) -> str:
        """`node`, in brackets if it binds less tightly than `least`."""
        text, level = self.ranked(node)
        return text if level >= least else f"({text})"

    def ranked(self, node: ir.Expr | ir.Place) -> tuple[str, int]:
        match node:
            case ir.Var():
                return self.name(node.variable), _POSTFIX
            case (
                ir.Deref(pointer=ir.Offset(pointer=base, index=index))
                | ir.Element(base=base, index=index)
            ):
                return f"{self.expr(base, _POSTFIX)}[{self.expr(index)}]", _POSTFIX
            case ir.Deref():
                return f"*{self.expr(node.pointer, _PREFIX)}", _PREFIX
            case ir.Member():
                return f"{self.expr(node.base, _POSTFIX)}.{node.field.name}", _POSTFIX
            case ir.Const():
                return _format_constant(node), _PREFIX
            case ir.Load(volatile=True):
                return f"volatile({self.expr(node.place)})", _POSTFIX
            case ir.Load():
                return self.ranked(node.place)
            case ir.Address():
                return f"&{self.expr(node.place, _PREFIX)}", _PREFIX
            case ir.FunctionAddress():
                return f"&{self.functions(node.function, node.function.name)}", _PREFIX
            case ir.Offset():
                return self.binary("+", node.pointer, node.index)
            case ir.Unary():
                return node.op + self.expr(node.operand, _POSTFIX), _PREFIX
            case ir.Binary():
                return self.binary(node.op, node.left, node.right)
            case ir.Convert():
                to = f"({node.type})" if isinstance(node.type, ir.PointerType) else node.type
                return f"{to}({self.expr(node.operand)})", _POSTFIX
            case ir.Select():
                condition, then = self.expr(node.condition, 1), self.expr(node.then, 1)
                return f"{condition} ? {then} : {self.expr(node.otherwise)}", _SELECT
            case ir.Intrinsic(arguments=()) if node.builtin.name in ir.BUILTINS:
                stem, _, axis = node.builtin.name.rpartition("_")
                first, _, second = stem.partition("_")
                return f"{first}{second.title()}.{axis}", _POSTFIX
            case ir.Intrinsic():
                return f"{node.builtin.name}({self.listed(node.arguments)})", _POSTFIX
        assert_never(node)

    def binary(self, op: str, left: ir.Expr, right: ir.Expr) -> tuple[str, int]:
        level = _PRECEDENCE[op]
        least_left, least_right = (_PREFIX, _PREFIX) if op in _BITWISE else (level, level + 1)
        return f"{self.expr(left, least_left)} {op} {self.expr(right, least_right)}", level
