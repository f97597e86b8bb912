"""Checks that IR keeps the rules in `nodes`. A failure is a bug in bgc, never in the user's code.

With `BGC_VERIFY=1` in the environment, as in the tests, the result of every pass is checked.
"""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Callable, Collection, Sequence
from typing import ParamSpec, assert_never

from bgc import ir
from bgc.ir.evaluate import COMPARISONS, fit
from bgc.ir.flow import falls_through
from bgc.ir.text import format_expr, format_statement
from bgc.ir.walk import descendants, operands
from bgc.recursion import deep_recursion

P = ParamSpec("P")

_INTEGERS = (ir.I32, ir.U32, ir.I64, ir.U64)
_FLOATS = (ir.F32, ir.F64)
_NUMBERS = _INTEGERS + _FLOATS
_LAUNCH_CONFIGURATION = (ir.U32,) * 6 + (ir.U64,) * 2
_INTEGER_BUILTINS = ("min", "max", "popcount", "clz", "ctz")


class InvalidIR(Exception):
    """Says which rule was broken, and where."""


def verify(module: ir.Module) -> None:
    functions, variables = set(module.functions), set(module.globals)
    _require(len(functions) == len(module.functions), "a function is listed twice")
    _require(len(variables) == len(module.globals), "a global is listed twice")
    for variable in module.globals:
        _verify_global(variable, {*functions, *variables})
    if module.entry is not None:
        _require(module.entry in functions, "the entry is not among the module's functions")
        argv = ir.PointerType(ir.PointerType(ir.I8))
        signature = [p.type for p in module.entry.parameters], module.entry.result
        _require(signature == ([ir.I32, argv], ir.I32), "the entry must be i32(i32, **i8)")
    for function in module.functions:
        verify_function(function)
        for node in descendants(*function.body or ()):
            if isinstance(node, ir.Call | ir.FunctionAddress):
                _require(node.function in functions, f"the module lacks {node.function.name}")
            elif isinstance(node, ir.Var) and node.variable.space is not ir.Space.LOCAL:
                _require(node.variable in variables, f"the module lacks {node.variable.name!r}")


@deep_recursion()
def verify_function(function: ir.Function) -> None:
    verifier = _Verifier(function)
    try:
        verifier.run()
    except InvalidIR as error:
        where = f"in {function.name}"
        if (statement := verifier.current) is not None:
            text = format_statement(statement).partition("\n")[0]
            where += f", from {statement.span.file.name}:{statement.span.line}: {text}"
        raise InvalidIR(f"{error}\n  {where}") from None


def checked(function: ir.Function) -> ir.Function:
    """`function`, verified if the environment asks for that."""
    if os.environ.get("BGC_VERIFY") == "1":
        verify_function(function)
    return function


def verified(run_pass: Callable[P, ir.Function]) -> Callable[P, ir.Function]:
    """Decorates a pass, so that its result is `checked`."""

    @functools.wraps(run_pass)
    def run_and_check(*args: P.args, **kwargs: P.kwargs) -> ir.Function:
        result = run_pass(*args, **kwargs)
        try:
            return checked(result)
        except InvalidIR as error:
            raise InvalidIR(f"after {run_pass.__name__}: {error}") from None

    return run_and_check


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise InvalidIR(rule)


def _require_types(values: Sequence[ir.Expr], types: Sequence[ir.Type], what: str) -> None:
    if [value.type for value in values] != list(types):
        found = ", ".join(str(value.type) for value in values)
        raise InvalidIR(f"{what} must be ({', '.join(map(str, types))}), not ({found})")


def _verify_global(variable: ir.Variable, members: Collection[object]) -> None:
    name = f"the global {variable.name!r}"
    _require(variable.space is not ir.Space.LOCAL, f"{name} is local")
    _require(len(variable.initial) <= variable.type.size, f"{name} has too many initial bytes")
    if variable.space in ir.SHARED_SPACES:
        _require(not variable.initial and not variable.relocations, f"{name} cannot be initialised")
    for relocation in variable.relocations:
        _require(0 <= relocation.offset <= variable.type.size - 8, f"a relocation is past {name}")
        _require(relocation.target in members, f"{name} points outside the module")


class _Verifier:
    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.current: ir.Stmt | None = None
        self.declared: set[ir.Variable] = set()
        self.visible: dict[ir.Variable, None] = {}
        self.labels: set[ir.Label] = set()
        self.may_break: set[ir.Label] = set()
        self.may_continue: set[ir.Label] = set()

    def run(self) -> None:
        function = self.function
        for parameter in function.parameters:
            self.declare(parameter)
        if function.side is ir.Side.KERNEL:
            _require(function.result == ir.VOID, "a kernel has no result")
        if function.body is None:
            _require(function.side is ir.Side.HOST, "only a host function may lack a body")
            return
        self.body(function.body)
        self.current = None
        if function.result != ir.VOID:
            _require(not falls_through(function.body), "a function with a result runs off its end")

    def declare(self, variable: ir.Variable) -> None:
        _require(variable.space is ir.Space.LOCAL, "only a local can be declared")
        _require(variable.type != ir.VOID, "a variable cannot be void")
        _require(variable not in self.declared, "a local is declared twice")
        self.declared.add(variable)
        self.visible[variable] = None

    def body(self, body: ir.Body) -> None:
        _require(type(body) is tuple, "a body must be a tuple")
        outer = len(self.visible)
        for statement in body:
            _require(isinstance(statement, ir.Stmt), f"{type(statement).__name__} is no statement")
            self.current = statement
            for operand in operands(statement):
                self.operand(operand)
            self.statement(statement)
        while len(self.visible) > outer:
            self.visible.popitem()

    def statement(self, statement: ir.Stmt) -> None:
        match statement:
            case ir.Declare(_, variable, value):
                if value is not None:
                    _require_types([value], [variable.type], "the initial value")
                self.declare(variable)
            case ir.Store(_, place, value):
                _require(isinstance(place, ir.Place), "a store needs a place")
                _require_types([value], [place.type], "the stored value")
            case ir.Call() | ir.CallIndirect() | ir.Perform():
                self.call(statement)
            case ir.Launch():
                _verify_launch(statement)
            case ir.If(_, condition, then, otherwise):
                _require_types([condition], [ir.BOOL], "a condition")
                self.body(then)
                self.body(otherwise)
            case ir.Switch():
                self.switch(statement)
            case ir.Loop() | ir.Block():
                self.labelled(statement)
            case ir.Break(_, label):
                _require(label in self.may_break, "a break must be inside what it leaves")
            case ir.Continue(_, label):
                _require(label in self.may_continue, "a continue must be in its loop's body")
            case ir.Return(_, None):
                _require(self.function.result == ir.VOID, "the return lacks a value")
            case ir.Return(_, value) if value is not None:
                _require_types([value], [self.function.result], "the result")

    def call(self, call: ir.Call | ir.CallIndirect | ir.Perform) -> None:
        on_host = self.function.side is ir.Side.HOST
        result = None
        if isinstance(call, ir.Call):
            callee = call.function
            side = ir.Side.HOST if on_host else ir.Side.DEVICE
            _require(callee.side is side, f"the callee must be a {side.value} function")
            _require_types(call.arguments, [p.type for p in callee.parameters], "the arguments")
            result = callee.result
        elif isinstance(call, ir.Perform):
            _require(call.builtin.effect is not ir.Effect.PURE, "a pure builtin is an Intrinsic")
            _require(not on_host or call.builtin.name != "printf", "printf is for device code")
            result = _builtin_result(call.builtin, call.arguments)
        else:
            _require(isinstance(call.pointer.type, ir.PointerType), "the callee must be a pointer")
        if call.result is not None:
            _require(result in (None, call.result.type), f"the result must be {result}")
            self.declare(call.result)

    def switch(self, switch: ir.Switch) -> None:
        type_ = switch.value.type
        values = [value for case in switch.cases for value in case]
        _require(isinstance(type_, ir.IntType), "a switch takes an integer")
        _require(len(switch.cases) == len(switch.bodies), "each case needs one body")
        _require(len(set(values)) == len(values), "a case value repeats")
        _require(all(fit(value, type_) == value for value in values), "a case is out of range")
        for body in (*switch.bodies, switch.default):
            self.body(body)

    def labelled(self, statement: ir.Loop | ir.Block) -> None:
        label = statement.label
        _require(label not in self.labels, "a label identifies two statements")
        self.labels.add(label)
        self.may_break.add(label)
        if isinstance(statement, ir.Loop):
            _require_types([statement.condition], [ir.BOOL], "a condition")
            _require((statement.unroll or 0) >= 0, "an unroll count is negative")
            self.may_continue.add(label)
            self.body(statement.body)
            self.may_continue.remove(label)
            self.body(statement.step)
        else:
            self.body(statement.body)
        self.may_break.remove(label)

    def operand(self, node: ir.Expr | ir.Place) -> None:
        inner = operands(node)
        for operand in inner:
            self.operand(operand)
        if isinstance(node, ir.Var) and node.variable.space is ir.Space.LOCAL:
            _require(node.variable in self.visible, f"{format_expr(node)} is not in scope")
        takes_place = isinstance(node, ir.Element | ir.Member | ir.Load | ir.Address)
        kinds_hold = all(
            isinstance(operand, ir.Place) == (takes_place and position == 0)
            for position, operand in enumerate(inner)
        )
        if not kinds_hold:
            raise InvalidIR(f"a place and a value are confused in {format_expr(node)}")
        if not _is_well_typed(node):
            given = ", ".join(str(operand.type) for operand in inner)
            kind = type(node).__name__
            raise InvalidIR(f"{kind} cannot take ({given}) to {node.type}: {format_expr(node)}")


def _verify_launch(launch: ir.Launch) -> None:
    _require(isinstance(launch.kernel.type, ir.PointerType), "the kernel must be a pointer")
    _require_types(launch.configuration, _LAUNCH_CONFIGURATION, "the configuration")
    if isinstance(launch.kernel, ir.FunctionAddress):
        kernel = launch.kernel.function
        _require(kernel.side is ir.Side.KERNEL, "only a kernel can be launched")
        _require_types(launch.arguments, [p.type for p in kernel.parameters], "the arguments")


def _builtin_result(builtin: ir.Builtin, arguments: Sequence[ir.Expr]) -> ir.Type:
    fixed = arguments[: len(builtin.parameters)] if builtin.variadic else arguments
    _require(len(fixed) == len(builtin.parameters), f"{builtin.name} has the wrong argument count")
    if builtin.parameters[:1] == ("*T",):
        _require(isinstance(fixed[0].type, ir.PointerType), f"{builtin.name} takes a pointer")
    parameters, result = builtin.signature([argument.type for argument in fixed])
    _require_types(fixed, parameters, f"the arguments of {builtin.name}")
    if builtin.result == "T":
        _require(result in _generic_types(builtin), f"{builtin.name} cannot take {result}")
    for extra in arguments[len(fixed) :]:
        promoted = extra.type in _NUMBERS or isinstance(extra.type, ir.PointerType)
        _require(promoted, f"{builtin.name} cannot take {extra.type}")
    return result


def _generic_types(builtin: ir.Builtin) -> Sequence[ir.Type]:
    if builtin.name == "atomic_add":
        return _NUMBERS
    if builtin.name == "atomic_cas":
        return (*_INTEGERS, ir.U16)
    on_integers = builtin.effect is not ir.Effect.PURE or builtin.name in _INTEGER_BUILTINS
    return _INTEGERS if on_integers else _FLOATS


def _is_well_typed(node: ir.Expr | ir.Place) -> bool:
    type_ = node.type
    match node:
        case ir.Var():
            whole = node.variable.type
            # An `extern` array may be used before its length is known.
            is_early = isinstance(whole, ir.ArrayType) and type_ == ir.ArrayType(whole.element, 0)
            return is_early or type_ == whole
        case ir.Deref():
            return node.pointer.type == ir.PointerType(type_)
        case ir.Element():
            array = node.base.type
            # Once pointers are lowered, device memory is indexed in units of any type.
            is_memory = (
                isinstance(node.base, ir.Var) and node.base.variable.space is ir.Space.DEVICE
            )
            holds = is_memory or (isinstance(array, ir.ArrayType) and array.element == type_)
            return holds and node.index.type in _INTEGERS
        case ir.Member():
            struct = node.base.type
            holds = isinstance(struct, ir.StructType) and node.field in struct.fields
            return holds and node.field.type == type_
        case ir.Const():
            return _is_constant_of(node.value, type_)
        case ir.Load():
            return type_ == node.place.type and type_ != ir.VOID
        case ir.Address():
            return type_ == ir.PointerType(node.place.type)
        case ir.FunctionAddress():
            return type_ == ir.VOID_POINTER
        case ir.Offset():
            holds = isinstance(type_, ir.PointerType) and type_ == node.pointer.type
            return holds and node.index.type in _INTEGERS
        case ir.Unary():
            allowed = {"-": _NUMBERS, "~": _INTEGERS, "!": (ir.BOOL,)}[node.op]
            return type_ == node.operand.type and type_ in allowed
        case ir.Binary():
            return _is_binary_of(node.op, node.left.type, node.right.type, type_)
        case ir.Convert():
            return _converts(node.operand.type, type_)
        case ir.Select():
            holds = node.condition.type == ir.BOOL and not ir.is_aggregate(type_)
            return holds and node.then.type == node.otherwise.type == type_
        case ir.Intrinsic():
            pure = node.builtin.effect is ir.Effect.PURE
            return pure and _builtin_result(node.builtin, node.arguments) == type_
    assert_never(node)


def _is_constant_of(value: int | float, type_: ir.Type) -> bool:
    if isinstance(type_, ir.FloatType):
        return isinstance(value, float) and (math.isnan(value) or fit(value, type_) == value)
    if ir.is_aggregate(type_):
        return value == 0
    return type_ != ir.VOID and isinstance(value, int) and fit(value, type_) == value


def _is_binary_of(op: str, left: ir.Type, right: ir.Type, result: ir.Type) -> bool:
    if op in COMPARISONS:
        comparable = left in _NUMBERS or isinstance(left, ir.PointerType)
        return comparable and left == right and result == ir.BOOL
    if op in ("&&", "||"):
        return left == right == result == ir.BOOL
    if op in ("<<", ">>"):
        return left == result and left in _INTEGERS and right == ir.U32
    return left == right == result and left in (_NUMBERS if op in "+-*/" else _INTEGERS)


def _converts(source: ir.Type, target: ir.Type) -> bool:
    if isinstance(source, ir.PointerType) or isinstance(target, ir.PointerType):
        return all(isinstance(each, ir.PointerType) or each == ir.U64 for each in (source, target))
    if isinstance(source, ir.FloatType):
        return target in _NUMBERS
    return isinstance(source, ir.BoolType | ir.IntType) and isinstance(
        target, ir.IntType | ir.FloatType
    )
