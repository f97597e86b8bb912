"""Turns a module of routines into WebAssembly text.

Every value is a signed 64-bit integer, and `>>` shifts in zeros. A routine may use locals, `if`,
`while`, `for` over a `range` that counts up, records, instructions, constants and other routines.
"""

from __future__ import annotations

import ast
import inspect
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
    definitions = ast.parse(inspect.getsource(module)).body
    functions = [
        _Translator(module, imports).function(definition)
        for definition in definitions
        if isinstance(definition, ast.FunctionDef)
    ]
    return "\n".join(["(module", *imports, *functions, ")"])


def _as_record(known: object) -> type[Record] | None:
    return known if isinstance(known, type) and issubclass(known, Record) else None


class _Translator:
    def __init__(self, module: ModuleType, imports: dict[str, None]) -> None:
        self.module = module
        self.names = vars(module)
        self.imports = imports
        self.locals: dict[str, type[Record] | None] = {"_left": None, "_right": None}

    def function(self, node: ast.FunctionDef) -> str:
        parameters = {each.arg: self.record_named(each.annotation) for each in node.args.args}
        self.locals |= parameters
        body = self.body(node.body[1:] if ast.get_docstring(node) else node.body)
        header = [] if node.name.startswith("_") else [f'(export "{node.name}")']
        header += [f"(param ${name} i64)" for name in parameters]
        header.append("(result i64)")
        header += [f"(local ${name} i64)" for name in self.locals if name not in parameters]
        return f"(func ${node.name} {' '.join(header)}\n{body} i64.const 0)"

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
                return f"{self.value(result or ast.Constant(0))} return"
            case ast.If(test, then, otherwise):
                return f"{self.test(test)} if {self.body(then)} else {self.body(otherwise)} end"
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
            f"block $break loop $again {self.test(test)} i32.eqz br_if $break\n"
            f"block $continue {self.body(body)} end {self.body(step)} br $again end end"
        )

    def assign(self, target: ast.expr, value: ast.expr) -> str:
        code = self.value(value)
        match target:
            case ast.Name(name):
                self.locals[name] = self.record_of(value)
                return f"{code} local.set ${name}"
            case ast.Attribute(base, field) if record := self.record_of(base):
                return f"{self.value(base)} {code} i64.store offset={record.offsets[field]}"
        raise self.refusal(target)

    def test(self, node: ast.expr) -> str:
        """Gives an i32."""
        match node:
            case ast.Compare(left, [operator], [right]):
                return f"{self.value(left)} {self.value(right)} i64.{_OPERATORS[type(operator)]}"
            case ast.UnaryOp(ast.Not(), operand):
                return f"{self.test(operand)} i32.eqz"
            case ast.BoolOp(operator, operands):
                stop, negate = (0, "i32.eqz") if isinstance(operator, ast.And) else (1, "")
                exits = (f"i32.const {stop} {self.test(e)} {negate} br_if 0 drop" for e in operands)
                return f"block (result i32) {' '.join(exits)} i32.const {1 - stop} end"
        return f"{self.value(node)} i64.const 0 i64.ne"

    def value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(int(number)):
                return f"i64.const {int(number)}"
            case ast.Name(name) if name in self.locals:
                return f"local.get ${name}"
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
            case ast.Compare(ops=[_]) | ast.BoolOp() | ast.UnaryOp(ast.Not()):
                return f"{self.test(node)} i64.extend_i32_u"
            case ast.IfExp(test, then, otherwise):
                sides = f"{self.value(then)} else {self.value(otherwise)}"
                return f"{self.test(test)} if (result i64) {sides} end"
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(name, [self.value(argument) for argument in arguments])
        raise self.refusal(node)

    def call(self, name: str, arguments: list[str]) -> str:
        if name in ("min", "max"):
            both = "local.get $_left local.get $_right"
            comparison = "i64.lt_s" if name == "min" else "i64.gt_s"
            keep = "local.set $_right local.set $_left"
            return f"{' '.join(arguments)} {keep} {both} {both} {comparison} select"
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
