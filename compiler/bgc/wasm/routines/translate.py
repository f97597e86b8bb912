"""Turns a module of routines into WebAssembly text.

Every value is a signed 64-bit integer, and `>>` shifts in zeros. A routine may use locals, `if`,
`while`, `for` over a `range` that counts up, records, instructions, constants and other routines.
"""

from __future__ import annotations

import ast
import inspect
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any, get_type_hints

from bgc.wasm.layout import MEMORY_IMPORT
from bgc.wasm.routines.primitives import Instruction, Record

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "div_s",
    ast.Mod: "rem_s",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "shr_u",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt_s",
    ast.LtE: "le_s",
    ast.Gt: "gt_s",
    ast.GtE: "ge_s",
}


def routine_import(routine: Any) -> str:
    """The declaration that lets a module `call $name` a routine, which always gives an i64."""
    parameters = " i64" * routine.__code__.co_argcount
    name = routine.__name__
    return (
        f'(import "{routine.__module__}" "{name}" (func ${name} (param{parameters}) (result i64)))'
    )


def translate(module: ModuleType) -> str:
    """Exports the routines whose names have no leading underscore."""
    imports = {
        MEMORY_IMPORT: None,
        '(import "machine" "python" (func $python))': None,
        '(import "machine" "kernel" (table $kernel 1 funcref))': None,
    }
    tree = ast.parse(inspect.getsource(module))
    definitions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    inlined = {each.name: each for each in definitions if each.decorator_list}
    functions = [
        _Translator(module, imports, inlined, {}).function(definition)
        for definition in definitions
        if definition.name not in inlined
    ]
    return "\n".join(["(module", *imports, *functions, ")"])


def _as_record(known: object) -> type[Record] | None:
    return known if isinstance(known, type) and issubclass(known, Record) else None


@dataclass
class _Translator:
    """For one routine, or for one place where it is inlined."""

    module: ModuleType
    imports: dict[str, None]
    inlined: dict[str, ast.FunctionDef]
    declared: dict[str, None]  # The locals of the whole WebAssembly function.
    prefix: str = "$"

    def __post_init__(self) -> None:
        self.names = vars(self.module)
        self.locals: dict[str, type[Record] | None] = {}

    def function(self, node: ast.FunctionDef) -> str:
        parameters, body = self.routine(node)
        header = [] if node.name.startswith("_") else [f'(export "{node.name}")']
        header += [f"(param {name} i64)" for name in parameters]
        header.append("(result i64) (local $.left i64) (local $.right i64)")
        header += [f"(local {name} i64)" for name in self.declared if name not in parameters]
        return f"(func ${node.name} {' '.join(header)}\n{body})"

    def routine(self, node: ast.FunctionDef) -> tuple[list[str], str]:
        parameters = [self.declare(p.arg, self.record_named(p.annotation)) for p in node.args.args]
        body = self.body(node.body[1:] if ast.get_docstring(node) else node.body)
        return parameters, f"block $return (result i64) {body} i64.const 0 end"

    def declare(self, name: str, record: type[Record] | None) -> str:
        self.locals[name] = record
        self.declared[self.prefix + name] = None
        return self.prefix + name

    def body(self, statements: list[ast.stmt]) -> str:
        return "\n".join(map(self.statement, statements))

    def statement(self, node: ast.stmt) -> str:
        match node:
            case ast.Assign([target], value):
                return self.assign(target, value)
            case ast.AugAssign(target, operator, value):
                return self.assign(target, ast.BinOp(target, operator, value))
            case ast.Expr(value):
                return f"{self.value(value)} drop"
            case ast.Return(result):
                return f"{self.value(result or ast.Constant(0))} br $return"
            case ast.If(test, then, otherwise):
                return self.choose(test, "", self.body(then), self.body(otherwise))
            case ast.While(test, body, []):
                return self.loop(test, body, [])
            case ast.For(ast.Name() as counter, ast.Call(ast.Name("range"), limits), body, []):
                return self.count(counter, limits, body)
            case ast.Break():
                return "br $break"
            case ast.Continue():
                return "br $continue"
        raise self.refusal(node)

    def count(self, counter: ast.Name, limits: list[ast.expr], body: list[ast.stmt]) -> str:
        start, stop, *step = limits if len(limits) > 1 else [ast.Constant(0), *limits]
        end = ast.Name(f"{counter.id}.end")
        advance = ast.AugAssign(counter, ast.Add(), step[0] if step else ast.Constant(1))
        setup = f"{self.assign(counter, start)} {self.assign(end, stop)}"
        return f"{setup} {self.loop(ast.Compare(counter, [ast.Lt()], [end]), body, [advance])}"

    def loop(self, test: ast.expr, body: list[ast.stmt], step: list[ast.stmt]) -> str:
        return (
            f"block $break loop $again {self.jump(test, False, '$break')}\n"
            f"block $continue {self.body(body)} end {self.body(step)} br $again end end"
        )

    def assign(self, target: ast.expr, value: ast.expr) -> str:
        code = self.value(value)
        match target:
            case ast.Name(name):
                return f"{code} local.set {self.declare(name, self.record_of(value))}"
            case ast.Attribute(base, field) if record := self.record_of(base):
                return f"{self.value(base)} {code} i64.store offset={record.offsets[field]}"
        raise self.refusal(target)

    def choose(self, test: ast.expr, result: str, then: str, otherwise: str) -> str:
        skip = self.jump(test, False, "$else")
        return f"block $if {result} block $else {skip} {then} br $if end {otherwise} end"

    def jump(self, test: ast.expr, when: bool, label: str) -> str:
        """Branches if the test's truth is `when`."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.jump(operand, not when, label)
            case ast.BoolOp(operator, operands) if isinstance(operator, ast.Or) == when:
                return " ".join(self.jump(operand, when, label) for operand in operands)
            case ast.BoolOp():
                past = f"{label}.not"
                return f"block {past} {self.jump(test, not when, past)} br {label} end"
        return f"{self.value(test)} i64.eqz {'i32.eqz' if when else ''} br_if {label}"

    def value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int(number)):
                return f"i64.const {int(number)}"
            case ast.Name(name) if name in self.locals:
                return f"local.get {self.prefix}{name}"
            case ast.Name(name):
                known = self.names[name]
                return f"i64.const {known.address if isinstance(known, Record) else int(known)}"
            case ast.Attribute(base, "address"):
                return self.value(base)
            case ast.Attribute(base, field) if record := self.record_of(base):
                return f"{self.value(base)} i64.load offset={record.offsets[field]}"
            case ast.Attribute(ast.Name(name), member):
                return f"i64.const {int(getattr(self.names[name], member))}"
            case ast.BinOp(left, operator, right):
                return f"{self.value(left)} {self.value(right)} i64.{_OPERATORS[type(operator)]}"
            case ast.UnaryOp(ast.USub(), operand):
                return f"i64.const 0 {self.value(operand)} i64.sub"
            case ast.UnaryOp(ast.Invert(), operand):
                return f"{self.value(operand)} i64.const -1 i64.xor"
            case ast.Compare(left, [operator], [right]):
                operands = f"{self.value(left)} {self.value(right)}"
                return f"{operands} i64.{_OPERATORS[type(operator)]} i64.extend_i32_u"
            case ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return self.choose(node, "(result i64)", "i64.const 1", "i64.const 0")
            case ast.IfExp(test, then, otherwise):
                return self.choose(test, "(result i64)", self.value(then), self.value(otherwise))
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(name, [self.value(argument) for argument in arguments])
        raise self.refusal(node)

    def call(self, name: str, arguments: list[str]) -> str:
        if name in ("min", "max"):
            both = "local.get $.left local.get $.right"
            comparison = "i64.lt_s" if name == "min" else "i64.gt_s"
            keep = "local.set $.right local.set $.left"
            return f"{' '.join(arguments)} {keep} {both} {both} {comparison} select"
        if name in self.inlined:
            inner = replace(self, prefix=f"${len(self.declared)}.")
            parameters, body = inner.routine(self.inlined[name])
            binds = (f"local.set {parameter}" for parameter in reversed(parameters))
            return " ".join([*arguments, *binds, body])
        callee = self.names[name]
        if isinstance(callee, Instruction):
            return callee.template.format(*arguments)
        if not isinstance(callee, FunctionType):
            return arguments[0]  # A cast to a record.
        if callee.__module__ != self.module.__name__:
            self.imports[routine_import(callee)] = None
        return f"{' '.join(arguments)} call ${name}"

    def record_of(self, node: ast.expr) -> type[Record] | None:
        match node:
            case ast.Name(name) if name in self.locals:
                return self.locals[name]
            case ast.Name(name) if isinstance(self.names[name], Record):
                return type(self.names[name])
            case ast.Call(ast.Name(name) as callee):
                if isinstance(routine := self.names.get(name), FunctionType):
                    return _as_record(get_type_hints(routine)["return"])
                return self.record_named(callee)
        return None

    def record_named(self, node: ast.expr | None) -> type[Record] | None:
        return _as_record(self.names.get(node.id)) if isinstance(node, ast.Name) else None

    def refusal(self, node: ast.AST) -> SyntaxError:
        return SyntaxError(f"{self.module.__name__}: a routine cannot use `{ast.unparse(node)}`")
