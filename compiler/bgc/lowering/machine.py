"""A run of statements and the functions that it calls, as one loop with one copy of each."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bgc import ir
from bgc.diagnostics import NOWHERE
from bgc.ir import walk
from bgc.lowering.threads import build
from bgc.lowering.threads.editing import unshare
from bgc.lowering.threads.segments import Code, Segments
from bgc.passes.branches import block, retarget
from bgc.passes.copying import Copier


@dataclass(frozen=True)
class _Frame:
    """Nothing is recursive, so each function needs only one."""

    start: int
    parameters: tuple[ir.Variable, ...]
    result: ir.Variable
    return_point: ir.Variable


def call_machine(
    run: ir.Body, members: Mapping[ir.Function, ir.Body], used_later: Collection[ir.Variable]
) -> ir.Body:
    """Does what `run` does. `members` has the body of each function that is to be shared."""
    return _Machine(members).running(run, used_later)


class _Machine:
    def __init__(self, members: Mapping[ir.Function, ir.Body]) -> None:
        self._segments = Segments(ir.Variable("point", ir.U32))
        self._frames: dict[ir.Function, _Frame] = {}
        bodies = {}
        for function, body in members.items():
            copier = Copier()
            self._frames[function] = _Frame(
                self._segments.new_point(),
                tuple(map(copier.declare, function.parameters)),
                ir.Variable("result", function.result),
                ir.Variable("return_point", ir.U32),
            )
            bodies[function] = copier.body(body)
        for function, frame in self._frames.items():
            leave = partial(self._return, frame)
            self._segments.add(frame.start, bodies[function], self._is_call, self._call, leave)

    def running(self, run: ir.Body, used_later: Collection[ir.Variable]) -> ir.Body:
        segments = self._segments
        start = segments.new_point()
        segments.add(start, unshare(run), self._is_call, self._call, self._finish)
        variables = dict.fromkeys([*segments.lasting_variables(), *used_later])
        loop = _with_halving_dispatch(segments.machine(variables))
        for frame in self._frames.values():
            variables.update(dict.fromkeys([*frame.parameters, frame.result, frame.return_point]))
        return (*map(build.declare, variables), build.declare(segments.point, start), loop)

    def _is_call(self, statement: ir.Stmt) -> bool:
        return isinstance(statement, ir.Call) and statement.function in self._frames

    def _call(self, call: ir.Stmt, code: Code) -> Code:
        assert isinstance(call, ir.Call)
        frame, after = self._frames[call.function], self._segments.new_point()
        code += map(partial(build.store, span=call.span), frame.parameters, call.arguments)
        code += [build.store(frame.return_point, after), *self._segments.go_to(frame.start)]
        code = self._segments.code[after]
        if call.result:
            code.append(build.declare(call.result, frame.result, call.span))
        return code

    def _return(self, frame: _Frame, statement: ir.Return) -> Code:
        assert statement.value is not None
        given = build.store(frame.result, statement.value, statement.span)
        return [given, *self._segments.go_to(frame.return_point)]

    def _finish(self, statement: ir.Return) -> Code:
        return [statement if statement.value else self._segments.stop()]


def _with_halving_dispatch(loop: ir.Stmt) -> ir.Stmt:
    """Drivers try a switch's cases in turn, and merge every variable at every `continue`."""
    assert isinstance(loop, ir.Loop)
    (switch,) = loop.body
    assert isinstance(switch, ir.Switch)

    def choose(first: int, segments: Sequence[ir.Body]) -> ir.Body:
        if len(segments) == 1:
            label = ir.Label("segment")
            return block(NOWHERE, label, retarget(segments[0], ir.Continue, loop.label, label))
        half = len(segments) // 2
        is_early = build.binary(switch.value, "<", first + half)
        early, late = choose(first, segments[:half]), choose(first + half, segments[half:])
        return (ir.If(NOWHERE, is_early, early, late),)

    return walk.replace(loop, body=choose(0, switch.bodies))
