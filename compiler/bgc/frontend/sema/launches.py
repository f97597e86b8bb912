"""`kernel<<<grid, block>>>(arguments)`."""

from __future__ import annotations

from collections.abc import Callable

from bgc import ir
from bgc.analysis.geometry import most_threads, room_for_dynamic_shared
from bgc.diagnostics import Label
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    calls,
    classes,
    conversions,
    cpp,
    expressions,
    functions,
    initialization,
    lookup,
    overloads,
    typenames,
    values,
)
from bgc.frontend.sema.context import Context, error
from bgc.frontend.sema.entities import TypeName
from bgc.frontend.sema.values import Argument, FunctionSet, Value
from bgc.frontend.syntax import tree
from bgc.ir import walk
from bgc.ir.limits import MAX_SHARED_BYTES, MAX_THREADS

_CHECK = "__bgc_check_child_launch"
_LIMITS = MAX_THREADS, MAX_SHARED_BYTES  # The device's, until `limit_children` knows the kernel's.


def launch(cx: Context, node: tree.KernelLaunch) -> Value:
    span = node.span
    callee = expressions.operand(cx, node.callee)
    configuration = _configuration(cx, node)
    arguments = expressions.arguments(cx, node.arguments)
    if isinstance(callee, FunctionSet):
        kernel = overloads.choose(cx, callee, arguments, span)
        if not kernel.is_kernel:
            message = f"'{kernel.identifier}' is not a kernel, so it cannot be launched"
            declared = Label(kernel.span, "declared here")
            hint = "mark it `__global__`, or if it launches the kernel, call it with no `<<<>>>`"
            raise error(codes.KERNEL_CALL, callee.span, message, hint, declared)
        arguments = calls.with_defaults(cx, kernel, arguments)
        callee = functions.designator(cx, kernel, callee.span)
    pointer = expressions.as_value(cx, callee)
    if calls.pointed_function(pointer) is None:
        message = f"{cpp.quote(pointer.type)} is not a kernel, so it cannot be launched"
        hint = "launch a `__global__` function; a variable of the same name hides one"
        raise error(codes.INVALID_OPERANDS, callee.span, message, hint)
    types = calls.function_type(pointer, arguments, span).parameters
    steps = [_pass(cx, *pair) for pair in zip(arguments, types, strict=True)]
    steps = [([], conversions.read(cx, pointer)), *configuration, *steps]
    count = len(configuration)
    address, *operands = calls.in_order(cx, steps, 1 + count, calls.starts_from_last(cx))
    if not cx.builder.on_host:
        operands = [cx.builder.spill(operand) for operand in operands]
        sizes = [values.scalar(cpp.UNSIGNED, size) for size in operands[:6]]
        shared_bytes = values.scalar(cpp.SIZE, operands[6])
        limits = [values.scalar(cpp.INT, values.const(ir.I32, each, span)) for each in _LIMITS]
        calls.library_call(cx, _CHECK, [*sizes, shared_bytes, *limits], span)
    cx.builder.emit(ir.Launch(span, address, tuple(operands[:count]), tuple(operands[count:])))
    return values.nothing(span)


def limit_children(program: list[ir.Function]) -> None:
    """Gives the check before each launch in device code the limits of the kernel that it launches.

    A kernel's shared memory is known only once all that it calls has been compiled.
    """
    if all(function.name != _CHECK for function in program):
        return
    kernels = [function for function in program if function.side is ir.Side.KERNEL]

    def limited(body: ir.Body) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in body:
            if isinstance(statement, ir.Launch):
                check = out.pop()
                assert isinstance(check, ir.Call) and check.function.name == _CHECK
                *sizes, threads, room = check.arguments
                threads = _limit(statement, kernels, most_threads, threads)
                room = _limit(statement, kernels, room_for_dynamic_shared, room)
                out.append(walk.replace(check, arguments=(*sizes, threads, room)))
            out.append(walk.map_bodies(statement, limited))
        return tuple(out)

    for function in program:
        statements = walk.statements(function.body or ())
        if function.side is not ir.Side.HOST and any(type(s) is ir.Launch for s in statements):
            function.body = limited(function.body or ())


def _limit(
    launch: ir.Launch,
    kernels: list[ir.Function],
    limit_of: Callable[[ir.Function], int],
    usual: ir.Expr,
) -> ir.Expr:
    """A pointer is compared with each kernel that takes these arguments and has a lower limit."""
    pointer, span = launch.kernel, launch.span

    def constant(kernel: ir.Function) -> ir.Const:
        return ir.Const(ir.I32, span, max(limit_of(kernel), -1))

    if isinstance(pointer, ir.FunctionAddress):
        return constant(pointer.function)
    assert isinstance(usual, ir.Const)
    limit: ir.Expr = usual
    sizes = [each.type.size for each in launch.arguments]
    for kernel in kernels:
        if [p.type.size for p in kernel.parameters] == sizes and limit_of(kernel) < usual.value:
            address = ir.FunctionAddress(pointer.type, span, kernel)
            is_it = ir.Binary(ir.BOOL, span, "==", pointer, address)
            limit = ir.Select(ir.I32, span, is_it, constant(kernel), limit)
    return limit


def _pass(cx: Context, argument: Argument, type_: cpp.Type) -> calls.Step:
    """A class is copied on the host, and the kernel gets the copy's bytes."""
    effects, value = calls.pass_argument(cx, argument, type_)
    if classes.passed_by_address(type_):
        value = values.load(values.deref(value, argument.span))
    return effects, value


def _configuration(cx: Context, node: tree.KernelLaunch) -> list[calls.Step]:
    given = expressions.arguments(cx, node.configuration)
    if not 2 <= len(given) <= 4:
        message = f"a launch takes 2 to 4 settings between <<< and >>>, not {len(given)}"
        hint = "write `<<<blocks, threads>>>`, then optionally shared bytes and a stream"
        raise error(codes.KERNEL_CALL, node.span, message, hint)
    if len(given) == 3 and isinstance(given[2].type, cpp.Pointer):
        message = "the third setting of a launch is its shared memory in bytes, not a pointer"
        hint = "a stream comes fourth: `<<<blocks, threads, 0, stream>>>`"
        raise error(codes.TYPE_MISMATCH, given[2].span, message, hint)
    steps = _dimensions(cx, given[0]) + _dimensions(cx, given[1])
    for index in (2, 3):
        if index >= len(given):
            steps.append(([], values.const(ir.U64, 0, node.span)))
            continue
        stream = lookup.library_entity(cx.unit, "cudaStream_t")
        type_ = stream.type if index == 3 and isinstance(stream, TypeName) else cpp.SIZE
        effects, value = calls.pass_argument(cx, given[index], type_)
        steps.append((effects, values.convert(value, ir.U64)))
    return steps


def _dimensions(cx: Context, given: Argument) -> list[calls.Step]:
    span = given.span
    if given.type is not None and cpp.is_arithmetic(given.type):
        one = values.const(ir.U32, 1, span)
        return [calls.pass_argument(cx, given, cpp.UNSIGNED), ([], one), ([], one)]
    dim3 = lookup.library_entity(cx.unit, "dim3")
    assert isinstance(dim3, TypeName)
    typenames.require_complete(dim3.type, span)
    with cx.builder.capture() as effects:
        if given.type is not None and cpp.unqualified(given.type) == dim3.type:
            place = expressions.evaluated(cx, given).location
        else:
            place = initialization.temporary(cx, dim3.type, [given], span).location
    assert isinstance(place.type, ir.StructType)
    x, y, z = (values.load(values.member(place, field, span)) for field in place.type.fields)
    return [(effects, x), ([], y), ([], z)]
