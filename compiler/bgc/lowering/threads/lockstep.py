"""The direct lowering: a block goes through the kernel as one, with plain barriers.

Every invocation follows the *skeleton*: the meetings, the statements around them, and the uniform
variables that steer those. A thread that would have branched or jumped away stays with the others,
with a flag cleared, and the code between meetings is guarded by that flag. So WGSL sees every
barrier in uniform control flow.
"""

from __future__ import annotations

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, takewhile

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    declared_variable,
    is_register,
    mentioned_variables,
    mentions,
    written_variable,
)
from bgc.analysis.jumps import EXIT, Jump, Landing, escaping_jumps, target_of
from bgc.analysis.uniformity import Level, Subject, Uniformity
from bgc.diagnostics import NOWHERE
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.editing import expand, undeclare
from bgc.lowering.threads.crew import Crew
from bgc.lowering.threads.exchange import Exchange, Script
from bgc.lowering.threads.meetings import is_meeting


def run_in_lockstep(
    body: ir.Body, uniformity: Uniformity, crew: Crew, exchange: Exchange
) -> ir.Body:
    lowered = _Lockstep(body, uniformity, crew, exchange).kernel(body)
    return (*exchange.preparation(), *lowered)


def _skeleton(body: ir.Body, uniformity: Uniformity) -> set[ir.Stmt]:
    statements = list(walk.statements(body))
    parents = {each: s for s in statements for inner in walk.bodies(s) for each in inner}
    uniform: dict[ir.Variable | ir.Label | None, list[ir.Stmt]] = defaultdict(list)
    for statement in statements:
        if isinstance(statement, Jump) and uniformity.of(statement) is Level.UNIFORM:
            uniform[target_of(statement).label].append(statement)
        elif variable := written_variable(statement):
            uniform[variable].append(statement)

    found: set[ir.Stmt] = set()
    pending = [*filter(is_meeting, statements), *uniform[None]]
    while pending:
        if (statement := pending.pop()) in found:
            continue
        found.add(statement)
        pending += [parents[statement]] if statement in parents else []
        if isinstance(statement, ir.Loop | ir.Block):
            pending += uniform[statement.label]
        decision = Landing(statement.label) if isinstance(statement, ir.Loop) else statement
        if not is_meeting(statement) and uniformity.of(decision) is Level.UNIFORM:
            for variable in mentioned_variables(statement):
                pending += uniform.pop(variable, []) if variable.space is ir.Space.LOCAL else []
    return found


@dataclass
class _Scope:
    """Code that threads can leave early. `flag` is set for those that are still inside."""

    target: Landing | None
    flag: ir.Variable
    partial: bool  # Whether, by now, the flag may be clear.


class _Lockstep:
    def __init__(
        self, body: ir.Body, uniformity: Uniformity, crew: Crew, exchange: Exchange
    ) -> None:
        self.uniformity = uniformity
        self.crew = crew
        self.exchange = exchange
        self.skeleton = _skeleton(body, uniformity)
        self.mentions = Counter(mentions(body))
        self.addressed = addressed_variables(body)
        self.scopes: list[_Scope] = []

    def kernel(self, body: ir.Body) -> ir.Body:
        script, present = Script(self.crew), self.crew.present
        if present or self.varies(EXIT):
            flag = script.keep("live", present or build.TRUE)
            self.scopes.append(_Scope(EXIT, flag, partial=present is not None))
        self.body(body, script)
        return script.finish()

    def varies(self, subject: Subject) -> bool:
        return self.uniformity.of(subject) is not Level.UNIFORM

    @property
    def active(self) -> ir.Variable | None:
        """The flag of the threads that run this code, or None if all do."""
        return self.scopes[-1].flag if self.scopes and self.scopes[-1].partial else None

    @contextmanager
    def inside(self, scope: _Scope) -> Iterator[None]:
        self.scopes.append(scope)
        yield
        self.scopes.pop()

    @contextmanager
    def until(self, target: Landing, name: str, script: Script) -> Iterator[None]:
        """Gives the code before `target` a flag, if some threads may jump there without others."""
        if not self.varies(target):
            yield
            return
        flag = script.keep(name, self.active or build.TRUE)
        with self.inside(_Scope(target, flag, partial=self.active is not None)):
            yield

    def left_by(self, target: Landing) -> list[_Scope]:
        """The scopes that a thread leaves by a jump, which are partial from now on."""
        left = self.scopes[[scope.target for scope in self.scopes].index(target) :]
        for scope in left:
            scope.partial = True
        return left

    def body(self, body: ir.Body, script: Script) -> None:
        for shared, statements in groupby(body, key=self.skeleton.__contains__):
            if shared:
                for statement in statements:
                    self.statement(statement, script)
            else:
                self.own_code(tuple(statements), script)

    def nested(self, body: ir.Body) -> ir.Body:
        script = Script(self.crew)
        self.body(body, script)
        return script.finish()

    def statement(self, statement: ir.Stmt, script: Script) -> None:
        if isinstance(statement, ir.Perform):
            self.exchange.meet(statement, self.active, script)
        elif isinstance(statement, ir.Loop):
            self.loop(statement, script)
        elif isinstance(statement, ir.Block):
            with self.until(Landing(statement.label), "inside", script):
                script.together(walk.map_bodies(statement, self.nested))
        elif isinstance(statement, ir.If | ir.Switch) and self.varies(statement):
            self.branch(statement, script)
        else:
            script.together(walk.map_bodies(statement, self.nested))

    def branch(self, statement: ir.If | ir.Switch, script: Script) -> None:
        """The arms follow one another, each for its own threads."""
        arms = zip(walk.bodies(statement), _arm_conditions(statement), strict=True)
        flagged = [
            (body, script.keep("taken", build.both(self.active, condition), statement.span))
            for body, condition in arms
            if body
        ]
        for body, flag in flagged:
            with self.inside(_Scope(None, flag, partial=True)):
                self.body(body, script)

    def loop(self, loop: ir.Loop, script: Script) -> None:
        end = Landing(loop.label)
        escapes = [jump for jump in escaping_jumps(loop) if jump not in self.skeleton]
        for jump in escapes:
            self.left_by(target_of(jump))
        if self.varies(end) or escapes:
            with self.until(end, "looping", script):
                script.together(self.voting_loop(loop))
        elif active := self.active:
            # With nobody in it, the loop's bounds may be ones that no thread would have used.
            anyone = self.exchange.anyone_unless_all(active, script)
            script.together(build.when(anyone, self.turns(loop, Script(self.crew))))
        else:
            script.together(self.turns(loop, Script(self.crew)))

    def voting_loop(self, loop: ir.Loop) -> ir.Stmt:
        """Goes round for as long as any thread does."""
        turn, flag = Script(self.crew), self.scopes[-1].flag
        if self.varies(Landing(loop.label)):
            self.left_by(Landing(loop.label))
            turn.each(build.store(flag, build.both(flag, loop.condition), loop.span))
            loop = walk.replace(loop, condition=build.TRUE)
        nobody = build.negation(self.exchange.anyone(flag, turn))
        turn.together(build.when(nobody, ir.Break(loop.span, loop.label)))
        return self.turns(loop, turn)

    def turns(self, loop: ir.Loop, turn: Script) -> ir.Stmt:
        with self.until(Landing(loop.label, continues=True), "in_turn", turn):
            self.body(loop.body, turn)
        return walk.replace(loop, body=turn.finish(), step=self.nested(loop.step))

    def own_code(self, code: ir.Body, script: Script) -> None:
        """Statements that each thread runs by itself."""
        if not self.active and self.crew.slots == 1:
            unguarded = tuple(takewhile(lambda statement: not escaping_jumps(statement), code))
            script.each(*unguarded)
            code = code[len(unguarded) :]
        if self.crew.slots == 1:
            sums, rest = _split_off_sums(code, self.addressed)
            if not set(map(declared_variable, sums)).isdisjoint(self.lasting(code)):
                script.each(*sums)
                code = rest
        jumps, lasting = set(escaping_jumps(*code)), self.lasting(code)
        script.declare(*lasting)
        active = self.active
        code = self.clear_flags(undeclare(code, set(lasting)), jumps)
        script.each(*([build.when(active, *code)] if active and code else code))

    def lasting(self, code: ir.Body) -> list[ir.Variable]:
        """The variables that it declares, and that later code may use."""
        here = Counter(mentions(code))
        declared = filter(None, map(declared_variable, code))
        return [v for v in declared if v in self.addressed or self.mentions[v] > here[v]]

    def clear_flags(self, code: ir.Body, jumps: set[Jump]) -> ir.Body:
        """Has each jump clear flags, and leave only this code."""
        label = ir.Label()

        def change(statement: ir.Stmt) -> list[ir.Stmt]:
            if not isinstance(statement, Jump) or statement not in jumps:
                return [statement]
            left = self.left_by(target_of(statement))
            cleared = [build.store(scope.flag, build.FALSE, statement.span) for scope in left]
            return [*cleared, ir.Break(statement.span, label)]

        code = _nest(expand(code, change), label)
        return (ir.Block(NOWHERE, label, code),) if escaping_jumps(*code) else code


def _split_off_sums(code: ir.Body, addressed: set[ir.Variable]) -> tuple[ir.Body, ir.Body]:
    """The indices that even a thread that has left may work out, and the rest of the code.

    Outside the flag's test, their ranges are still known after the next barrier.
    """
    sums: list[ir.Stmt] = []
    rest: list[ir.Stmt] = []
    changed: set[ir.Variable | None] = set()

    def is_sum(node: ir.Node) -> bool:
        match node:
            case ir.Var():
                return is_register(node.variable, addressed) and node.variable not in changed
            case ir.Binary():
                return node.op in ("+", "-", "*")
            case ir.Intrinsic():
                return not node.arguments
        return isinstance(node, ir.Const | ir.Convert | ir.Load)

    for statement in code:
        value = statement.value if isinstance(statement, ir.Declare) else None
        if (
            value
            and isinstance(value.type, ir.IntType)
            and all(map(is_sum, walk.descendants(value)))
        ):
            sums.append(statement)
        else:
            rest.append(statement)
            changed.update(map(written_variable, walk.statements([statement])))
    return tuple(sums), tuple(rest)


def _nest(body: ir.Body, label: ir.Label) -> ir.Body:
    """Where it can, puts what follows `if (...) { ...; break label; }` in an `else` instead."""

    def leaves(arm: ir.Body) -> bool:
        return bool(arm) and isinstance(arm[-1], ir.Break) and arm[-1].label is label

    if leaves(body):
        return body[:-1]
    for index, statement in enumerate(body):
        if isinstance(statement, ir.If) and leaves(statement.then) and not statement.otherwise:
            nested = walk.replace(statement, then=statement.then[:-1], otherwise=body[index + 1 :])
            return (*body[:index], nested)
    return body


def _arm_conditions(statement: ir.If | ir.Switch) -> list[ir.Expr]:
    if isinstance(statement, ir.If):
        return [statement.condition, build.negation(statement.condition)]
    value = statement.value
    if value.type.size < 4:
        value = build.convert(value, ir.I32)

    def among(cases: Iterable[int]) -> ir.Expr:
        tests = (build.binary(value, "==", ir.Const(value.type, NOWHERE, case)) for case in cases)
        return functools.reduce(
            lambda a, b: build.binary(a, "||", b), tests, build.value(build.FALSE)
        )

    every = (case for cases in statement.cases for case in cases)
    return [*map(among, statement.cases), build.negation(among(every))]
