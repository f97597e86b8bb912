"""Expressions. What cannot be one WGSL expression is worked out in lines just before it."""

from __future__ import annotations

from bgc import ir
from bgc.ir import Dim3, walk
from bgc.lowering.doubles import involves_double
from bgc.lowering.emit.accesses import Accesses
from bgc.lowering.emit.arrays import Arrays
from bgc.lowering.emit.cells import uniform_word
from bgc.lowering.emit.doubles import emulated
from bgc.lowering.emit.floats import Floats
from bgc.lowering.emit.integers import (
    integer_binary,
    integer_builtin,
    integer_conversion,
    integer_unary,
    rotated,
    rotation,
)
from bgc.lowering.emit.scope import Scope
from bgc.passes.building import variable_read
from bgc.wgsl import expressions as w

# Far below the depths at which Tint and naga give up.
_DEEPEST = 24
_VECTORS = {"thread_idx": "threadIdx", "block_idx": "blockIdx", "grid_dim": "gridDim"}


class Values:
    def __init__(self, scope: Scope, arrays: Arrays, block: Dim3) -> None:
        self.accesses = Accesses(scope, arrays, self.emit)
        self._arrays = arrays
        self._scope = scope
        self._context = scope.context
        self._types = scope.context.types
        self._floats = Floats(scope)
        self._block = block
        self._rotates = scope.context.target.hardware and scope.context.target.native_int64

    def emit(self, node: ir.Expr) -> w.Expr:
        value = self._emit(node)
        return self._scope.hold(value) if value.depth > _DEEPEST else value

    def _emit(self, node: ir.Expr) -> w.Expr:
        match node:
            case ir.Const(type=ir.FloatType() as type_):
                return self._floats.constant(node.value, type_)
            case ir.Const():
                return self._types.literal(node.value, node.type)
            case ir.Load(place=ir.Var(variable=variable)):
                return w.Expr(self._scope.names[variable])
            case ir.Load(place=ir.Element() as place):
                if node.volatile:
                    self._context.note("volatile", node.span)
                return self.accesses.load(place)
            case ir.Intrinsic(builtin=ir.Builtin(name="allocation_number"), arguments=(buffer,)):
                assert isinstance(buffer, ir.Const)
                return self._arrays.allocation_number(int(buffer.value))
            case ir.Select():
                return self._select(node)
            case ir.Binary(op="&&" | "||"):
                return self._logic(node)
            case ir.Binary() if self._rotates and (turn := rotation(node)):
                self._note_types(node, {node.type})
                return rotated(self._types, self.emit(turn[0]), turn[1])
            case ir.Binary() if square := self._floats.root_divisor(node):
                self._note_types(node, {node.type})
                return w.call("quotient_by_root", self.emit(node.left), self.emit(square))
        assert isinstance(node, ir.Unary | ir.Binary | ir.Convert | ir.Intrinsic), node
        return self._operation(node)

    def _operation(self, node: ir.Unary | ir.Binary | ir.Convert | ir.Intrinsic) -> w.Expr:
        inputs = [each for each in walk.operands(node) if isinstance(each, ir.Expr)]
        operands = [self.emit(each) for each in inputs]
        if operands and all(operand.constant for operand in operands):
            operands[0] = self._scope.hold(operands[0])
        if isinstance(node, ir.Intrinsic) and node.builtin.name.endswith("_bits"):
            return self._types.bitcast(operands[0], inputs[0].type, node.type)
        self._note_types(node, {node.type, *(each.type for each in inputs)})
        if self._types.is_pair(ir.F64) and involves_double(node):
            return emulated(self._types, node, operands)
        match node:
            case ir.Unary(type=ir.IntType() as type_):
                return integer_unary(self._types, node.op, type_, *operands)
            case ir.Unary():
                return w.unary(node.op, *operands)
            case ir.Binary() if isinstance(node.left.type, ir.IntType):
                return integer_binary(self._scope, node, *operands)
            case ir.Binary() if isinstance(node.left.type, ir.FloatType):
                return self._floats.binary(node, *operands)
            case ir.Binary():
                return w.binary(operands[0], node.op, operands[1])
            case ir.Convert():
                return self._convert(node, *operands)
        return self._intrinsic(node, operands)

    def _note_types(self, node: ir.Expr, types: set[ir.Type]) -> None:
        if ir.F64 in types:
            feature, is_pair = "double", self._types.is_pair(ir.F64)
        elif ir.I64 in types or ir.U64 in types:
            feature, is_pair = "64-bit integer", self._types.is_pair(ir.I64)
        else:
            return
        self._context.note(f"emulated {feature}" if is_pair else feature, node.span)

    def _convert(self, node: ir.Convert, value: w.Expr) -> w.Expr:
        from_, to = node.operand.type, node.type
        if isinstance(from_, ir.BoolType):
            from_ = to if to in (ir.I32, ir.F32) else ir.U32
            value = w.builtin(str(from_), value)
        if from_ == to:
            return value
        if isinstance(from_, ir.IntType) and isinstance(to, ir.IntType):
            return integer_conversion(self._scope, node.operand, value, from_, to)
        return self._floats.convert(value, from_, to)

    def _intrinsic(self, node: ir.Intrinsic, arguments: list[w.Expr]) -> w.Expr:
        name = node.builtin.name
        vector, _, axis = name.rpartition("_")
        if vector in _VECTORS:
            return w.Expr(f"{_VECTORS[vector]}.{axis}")
        if vector == "block_dim":
            return w.u32(self._block["xyz".index(axis)])
        if name == "invocation_index":
            return w.Expr("invocation")
        if name == "scaled_index":
            return w.call("scaled", *arguments)
        if name == "narrow_index":
            words = self._types.as_words(arguments[0], ir.I64)
            return w.builtin("i32", w.call("narrow_index", words))
        if name == "is_survey":
            return w.binary(self._context.survey(), "!=", w.u32(0))
        if name == "counters_fit":
            return w.binary(w.Expr("status.misfit"), "==", w.u32(0))
        if name == "argument_word":
            return uniform_word(self._context.arguments(), self._scope.hold(arguments[0]))
        if name in ("to_half", "from_half"):
            return self._floats.half_conversion(node, *arguments)
        if name == "max" and node.type == ir.I32 and _are_opposites(*node.arguments):
            return w.builtin("abs", arguments[0])
        if isinstance(node.type, ir.IntType):
            return integer_builtin(self._types, name, node.type, *arguments)
        return self._floats.builtin(node, *arguments)

    def _logic(self, node: ir.Binary) -> w.Expr:
        scope = self._scope
        left = self.emit(node.left)
        with scope.capture() as needed:
            right = self.emit(node.right)
        if not needed:
            # NVIDIA's driver keeps the branch of a short circuit, and then unrolls no loop.
            is_eager = self._context.target.math_unit and _is_harmless(node.right)
            return w.binary(left, node.op[0] if is_eager else node.op, right)
        name = self._context.names.local("t")
        scope.line(f"var {name} = {left};")
        test = name if node.op == "&&" else f"!{name}"
        scope.block(f"if ({test})", [*needed, scope.tagged(f"{name} = {right};")])
        return w.Expr(name)

    def _select(self, node: ir.Select) -> w.Expr:
        scope = self._scope
        condition = self.emit(node.condition)
        if _is_harmless(node.then) and _is_harmless(node.otherwise):
            condition = scope.hold(condition) if condition.constant else condition
            then = self._floats.chosen(node, self.emit(node.then))
            return w.builtin("select", self.emit(node.otherwise), then, condition)
        name = self._context.names.local("t")
        scope.line(f"var {name}: {self._types.name(node.type)};")
        for opening, arm in ((f"if ({condition}) {{", node.then), ("} else {", node.otherwise)):
            with scope.capture() as body:
                scope.line(f"{name} = {self.emit(arm)};")
            scope.code += [scope.tagged(opening), body]
        scope.code.append("}")
        return w.Expr(name)


def _is_harmless(value: ir.Expr) -> bool:
    """Whether it may be worked out even where its proofs do not hold."""
    return not any(
        isinstance(node, ir.Element)
        or (
            isinstance(node, ir.Binary)
            and node.op in ("/", "%")
            and isinstance(node.type, ir.IntType)
            and not isinstance(node.right, ir.Const)
        )
        for node in walk.descendants(value)
    )


def _are_opposites(first: ir.Expr, second: ir.Expr) -> bool:
    if not isinstance(second, ir.Unary) or second.op != "-":
        return False
    return variable_read(first) is variable_read(second.operand) is not None
