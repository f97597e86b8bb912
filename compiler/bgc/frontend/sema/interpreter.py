"""Runs IR at compile time, for `constexpr` and for the initial bytes of globals."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from bgc import ir
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import bodies
from bgc.frontend.sema.builder import FLYING
from bgc.frontend.sema.context import Unit, error
from bgc.ir import evaluate as operators
from bgc.ir.evaluate import Number

MAX_STEPS = 200_000
MAX_CALL_DEPTH = 512
MAX_BYTES = 64 << 20  # Of one object, up to the last that is not zero.


class _NotConstant(Exception):
    pass


class _PastLimit(_NotConstant):
    pass


@dataclass(eq=False, slots=True)
class _Memory:
    """An object's bytes, which grow as they are written, and the pointers among them."""

    variable: ir.Variable | None = None
    data: bytearray = field(default_factory=bytearray)
    pointers: dict[int, _Pointer] = field(default_factory=dict)
    readable: bool = True


@dataclass(frozen=True, slots=True)
class _Pointer:
    target: _Memory | ir.Function
    offset: int = 0


_Value = Number | _Pointer | _Memory
_Jump = ir.Break | ir.Continue | ir.Return | None


def _format(type_: ir.Type) -> str:
    if isinstance(type_, ir.FloatType):
        return "<f" if type_.bits == 32 else "<d"
    letter = {1: "b", 2: "h", 4: "i", 8: "q"}[type_.size]
    return "<" + (letter if ir.is_signed(type_) else letter.upper())


def scalar_in(variable: ir.Variable) -> Number:
    value: Number = struct.unpack(
        _format(variable.type), variable.initial.ljust(variable.type.size, b"\0")
    )[0]
    return value


def evaluate(unit: Unit, effects: Sequence[ir.Stmt], value: ir.Expr) -> Number | None:
    machine = _Machine(unit, any_function=False)
    try:
        machine.run(effects)
        return _number(machine.value(value))
    except _NotConstant:
        return None


def initialize(
    unit: Unit, variable: ir.Variable, effects: Sequence[ir.Stmt], any_function: bool
) -> bool:
    """Sets the variable's initial bytes, if these statements give it a constant value."""
    machine = _Machine(unit, any_function)
    memory = machine.statics[variable] = _Memory(variable)
    try:
        machine.run(effects)
        relocations = tuple(_relocation(*each) for each in sorted(memory.pointers.items()))
    except _PastLimit:
        if variable.space is ir.Space.HOST:
            return False
        message = (
            f"the first value of '{variable.name}' takes more than {MAX_STEPS:,} steps or "
            f"{MAX_BYTES >> 20} MiB to work out"
        )
        raise error(codes.ANALYSIS_LIMIT, variable.span, message, "set it in a kernel") from None
    except _NotConstant:
        return False
    variable.initial, variable.relocations = bytes(memory.data.rstrip(b"\0")), relocations
    return True


def _relocation(offset: int, pointer: _Pointer) -> ir.Relocation:
    target = pointer.target if isinstance(pointer.target, ir.Function) else pointer.target.variable
    if target is None or (isinstance(target, ir.Variable) and target.space is ir.Space.LOCAL):
        raise _NotConstant
    return ir.Relocation(offset, target, pointer.offset)


def _number(value: _Value | None) -> Number:
    if not isinstance(value, int | float):
        raise _NotConstant
    return value


def _read(memory: _Memory, offset: int, type_: ir.Type) -> _Value:
    data = memory.data[offset : offset + type_.size]
    if ir.is_aggregate(type_):
        inside = {
            at - offset: p for at, p in memory.pointers.items() if 0 <= at - offset < type_.size
        }
        return _Memory(None, data, inside)
    if offset in memory.pointers:
        return memory.pointers[offset]
    value: Number = struct.unpack(_format(type_), data.ljust(type_.size, b"\0"))[0]
    return value


def _write(memory: _Memory, offset: int, type_: ir.Type, value: _Value) -> None:
    end = offset + type_.size
    covered = memory.pointers if ir.is_aggregate(type_) else [offset]
    for at in [at for at in covered if offset <= at < end]:
        memory.pointers.pop(at, None)
    data = b""
    if isinstance(value, _Memory):
        data = bytes(value.data)
        memory.pointers.update({at + offset: pointer for at, pointer in value.pointers.items()})
    elif isinstance(value, _Pointer):
        memory.pointers[offset] = value
    elif not ir.is_aggregate(type_):
        data = struct.pack(_format(type_), value)
    data = data.ljust(min(end, len(memory.data)) - offset, b"\0")
    if offset + len(data) > MAX_BYTES and any(data):
        raise _PastLimit
    if data and offset < MAX_BYTES:
        memory.data.extend(bytes(max(0, offset - len(memory.data))))
        memory.data[offset : offset + len(data)] = data


class _Machine:
    def __init__(self, unit: Unit, any_function: bool) -> None:
        self.unit = unit
        self.any_function = any_function
        self.statics: dict[ir.Variable, _Memory] = {}
        self.frame: dict[ir.Variable, _Memory] = {}
        self.returned: _Value | None = None
        self.steps = self.depth = 0

    def _memory(self, variable: ir.Variable) -> _Memory:
        found = self.frame.get(variable) or self.statics.get(variable)
        if found is None:
            readable = variable.space is ir.Space.LITERAL or variable is FLYING
            readable |= variable in self.unit.constexpr_on_device
            found = self.statics[variable] = _Memory(
                variable, bytearray(variable.initial), {}, readable
            )
            for each in variable.relocations:
                target = (
                    each.target
                    if isinstance(each.target, ir.Function)
                    else self._memory(each.target)
                )
                found.pointers[each.offset] = _Pointer(target, each.addend)
        return found

    def _address(self, place: ir.Place) -> _Pointer | int:
        if isinstance(place, ir.Var):
            return _Pointer(self._memory(place.variable))
        if isinstance(place, ir.Deref):
            return self._moved(self.value(place.pointer), 0)
        if isinstance(place, ir.Member):
            return self._moved(self._address(place.base), place.field.offset)
        return self._moved(
            self._address(place.base), int(_number(self.value(place.index))) * place.type.size
        )

    def _moved(self, pointer: _Value, distance: int) -> _Pointer | int:
        if isinstance(pointer, _Pointer):
            return _Pointer(pointer.target, pointer.offset + distance)
        return (int(_number(pointer)) + distance) % 2**64

    def _locate(self, place: ir.Place) -> tuple[_Memory, int]:
        pointer = self._address(place)
        if not isinstance(pointer, _Pointer) or not isinstance(memory := pointer.target, _Memory):
            raise _NotConstant
        size = memory.variable.type.size if memory.variable else 0
        if not memory.readable or not 0 <= pointer.offset <= size - place.type.size:
            raise _NotConstant
        return memory, pointer.offset

    def value(self, node: ir.Expr) -> _Value:
        result: _Value | None = None
        match node:
            case ir.Const():
                return node.value
            case ir.Load() if not node.volatile:
                if isinstance(node.type, ir.StructType) and not node.type.fields:
                    return _Memory()
                return _read(*self._locate(node.place), node.type)
            case ir.Address():
                return self._address(node.place)
            case ir.FunctionAddress():
                return _Pointer(node.function)
            case ir.Offset(type=ir.PointerType(pointee)):
                return self._moved(
                    self.value(node.pointer), int(_number(self.value(node.index))) * pointee.size
                )
            case ir.Unary():
                return operators.evaluate_unary(
                    node.op, _number(self.value(node.operand)), node.type
                )
            case ir.Binary():
                result = self._binary(node)
            case ir.Convert():
                operand = self.value(node.operand)
                if isinstance(operand, _Pointer) and isinstance(node.type, ir.PointerType):
                    return operand
                return operators.evaluate_convert(_number(operand), node.type)
            case ir.Select():
                return self.value(node.then if self.value(node.condition) else node.otherwise)
            case ir.Intrinsic():
                arguments = [_number(self.value(each)) for each in node.arguments]
                result = operators.evaluate_builtin(node.builtin.name, arguments, node.type)
        if result is None:
            raise _NotConstant
        return result

    def _binary(self, node: ir.Binary) -> Number | None:
        left = self.value(node.left)
        if node.op in ("&&", "||") and bool(left) == (node.op == "||"):
            return _number(left)
        right = self.value(node.right)
        if (
            isinstance(left, _Pointer)
            and isinstance(right, _Pointer)
            and left.target is right.target
        ):
            left, right = left.offset, right.offset
        elif isinstance(left, _Pointer) and node.op in ("==", "!="):
            return int(node.op == "!=")
        return operators.evaluate_binary(node.op, _number(left), _number(right), node.left.type)

    def _declare(self, variable: ir.Variable, value: _Value | None) -> None:
        self.frame[variable] = memory = _Memory(variable)
        if value is not None:
            _write(memory, 0, variable.type, value)

    def run(self, body: Sequence[ir.Stmt]) -> _Jump:
        for statement in body:
            if (jump := self._statement(statement)) is not None:
                return jump
        return None

    def _statement(self, node: ir.Stmt) -> _Jump:
        match node:
            case ir.Declare():
                self._declare(node.variable, self.value(node.value) if node.value else None)
            case ir.Store():
                value, (memory, offset) = self.value(node.value), self._locate(node.place)
                if memory.variable is not None and memory.variable.space is ir.Space.LITERAL:
                    raise _NotConstant
                _write(memory, offset, node.place.type, value)
            case ir.Call() | ir.CallIndirect():
                self._call(node)
            case ir.If():
                return self.run(node.then if self.value(node.condition) else node.otherwise)
            case ir.Switch():
                key = self.value(node.value)
                chosen = (
                    body
                    for cases, body in zip(node.cases, node.bodies, strict=True)
                    if key in cases
                )
                return self.run(next(chosen, node.default))
            case ir.Block():
                jump = self.run(node.body)
                return None if isinstance(jump, ir.Break) and jump.label is node.label else jump
            case ir.Loop():
                return self._loop(node)
            case ir.Return():
                self.returned = self.value(node.value) if node.value else None
                return node
            case ir.Break() | ir.Continue():
                return node
            case _:
                raise _NotConstant
        return None

    def _count_step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS or self.depth > MAX_CALL_DEPTH:
            raise _PastLimit

    def _loop(self, node: ir.Loop) -> _Jump:
        while self.value(node.condition):
            self._count_step()
            jump = self.run(node.body)
            if jump is None or (isinstance(jump, ir.Continue) and jump.label is node.label):
                jump = self.run(node.step)
            if jump is not None:
                return None if isinstance(jump, ir.Break) and jump.label is node.label else jump
        return None

    def _callee(self, node: ir.Call | ir.CallIndirect) -> ir.Function:
        pointer = _Pointer(node.function) if isinstance(node, ir.Call) else self.value(node.pointer)
        if not isinstance(pointer, _Pointer) or not isinstance(
            callee := pointer.target, ir.Function
        ):
            raise _NotConstant
        instance = self.unit.instances.get(callee)
        if instance is None and callee.span.file.library and callee.body is not None:  # It is kept.
            return callee
        if instance is None or not (self.any_function or instance.function.may_be_constant):
            raise _NotConstant
        bodies.build(self.unit, callee, node.span)
        if callee.body is None or instance.failed:
            raise _NotConstant
        return callee

    def _call(self, node: ir.Call | ir.CallIndirect) -> None:
        self._count_step()
        arguments = [self.value(each) for each in node.arguments]
        callee = self._callee(node)
        outer, self.frame, self.returned = self.frame, {}, None
        self.depth += 1
        for parameter, argument in zip(callee.parameters, arguments, strict=True):
            self._declare(parameter, argument)
        self.run(callee.body or ())
        self.frame = outer
        self.depth -= 1
        if node.result is not None:
            self._declare(node.result, self.returned)
