"""Turns `goto` and `case` labels into the IR's structured control flow.

While a function is compiled, a label is an empty `Block` and a jump to it is a `Break`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import field

from bgc import ir
from bgc.analysis.jumps import jumps_to
from bgc.diagnostics import NOWHERE, Span
from bgc.frontend.sema import cpp, values
from bgc.ir import walk
from bgc.records import record


@record(eq=False, slots=True)
class Point:
    """A label or a jump in the source, with the cleanups that are pending there."""

    name: str
    span: Span
    cleanups: list[ir.Stmt]
    label: ir.Label = field(default_factory=ir.Label)


@record(eq=False, slots=True)
class Cases:
    """The labels of a `switch`; the key of `default` is None."""

    type: cpp.Type
    labels: dict[int | None, ir.Label] = field(default_factory=dict)


@record(eq=False, slots=True)
class Jumps:
    labels: dict[str, Point] = field(default_factory=dict)
    gotos: list[Point] = field(default_factory=list)
    switches: list[Cases] = field(default_factory=list)


def marker(label: ir.Label, span: Span) -> ir.Block:
    return ir.Block(span, label, ())


def marked(statement: ir.Stmt) -> ir.Label | None:
    return statement.label if isinstance(statement, ir.Block) and not statement.body else None


def block(label: ir.Label, body: Sequence[ir.Stmt], span: Span) -> list[ir.Stmt]:
    """`body`, in a `Block` if anything leaves it."""
    is_left = jumps_to(label, ir.Break, tuple(body))
    return [ir.Block(span, label, tuple(body))] if is_left else list(body)


def hoist(body: Iterable[ir.Stmt], declarations: list[ir.Stmt]) -> list[ir.Stmt]:
    """`body` without its own declarations, which are added to `declarations`."""
    kept: list[ir.Stmt] = []
    for statement in body:
        span = statement.span
        match statement:
            case ir.Declare(variable=variable, value=value):
                declarations.append(ir.Declare(span, variable))
                if value is not None:
                    kept.append(ir.Store(span, values.var(variable, span), value))
            case ir.Call() | ir.CallIndirect() | ir.Perform() if statement.result is not None:
                result = ir.Variable("", statement.result.type, span)
                declarations.append(ir.Declare(span, statement.result))
                target = values.var(statement.result, span)
                kept.append(walk.replace(statement, result=result))
                kept.append(ir.Store(span, target, values.read(result, span)))
            case _:
                kept.append(statement)
    return kept


def resolve_gotos(body: Sequence[ir.Stmt], jumps: Jumps) -> list[ir.Stmt]:
    gotos = {goto.label: goto for goto in jumps.gotos}

    def retarget(statements: Sequence[ir.Stmt]) -> ir.Body:
        result: list[ir.Stmt] = []
        for statement in statements:
            if isinstance(statement, ir.Break) and (goto := gotos.get(statement.label)):
                target = jumps.labels[goto.name]
                result += [each for each in goto.cleanups[::-1] if each not in target.cleanups]
                result.append(ir.Break(statement.span, target.label))
            else:
                result.append(walk.map_bodies(statement, retarget))
        return tuple(result)

    return structure(retarget(body), [point.label for point in jumps.labels.values()])


def structure(body: Sequence[ir.Stmt], labels: Iterable[ir.Label]) -> list[ir.Stmt]:
    """Removes these labels, each in the innermost body that holds it and every jump to it."""
    remaining = dict.fromkeys(labels, 0)
    for statement in walk.statements(body):
        if isinstance(statement, ir.Break | ir.Block) and statement.label in remaining:
            remaining[statement.label] += 1

    def visit(statements: Sequence[ir.Stmt]) -> ir.Body:
        result = [walk.map_bodies(s, visit) if not marked(s) else s for s in statements]
        mentions: dict[ir.Label, list[int]] = {}
        for index, statement in enumerate(result):
            for inner in walk.statements([statement]):
                if isinstance(inner, ir.Break | ir.Block) and inner.label in remaining:
                    mentions.setdefault(inner.label, []).append(index)
        whole = {label: at for label, at in mentions.items() if len(at) == remaining[label]}
        if not whole:
            return tuple(result)
        for label in whole:
            del remaining[label]
        start = min(at[0] for at in whole.values())
        forward = all(marked(result[at[-1]]) is label for label, at in whole.items())
        rest = (_nest_blocks if forward else _dispatch)(result[start:], list(whole))
        return (*result[:start], *rest)

    return list(visit(body))


def _nest_blocks(body: list[ir.Stmt], labels: list[ir.Label]) -> list[ir.Stmt]:
    """Forward jumps: each label ends a block that holds all that comes before it."""
    declarations: list[ir.Stmt] = []
    result: list[ir.Stmt] = []
    for statement in body:
        if (label := marked(statement)) and label in labels:
            result = block(label, hoist(result, declarations), statement.span)
        else:
            result.append(statement)
    return declarations + result


def _dispatch(body: list[ir.Stmt], labels: list[ir.Label]) -> list[ir.Stmt]:
    """Any jumps: restart the body, skipping everything until the wanted label."""
    wanted = ir.Variable("goto_label", ir.I32)
    numbers = {label: number for number, label in enumerate(labels, 1)}
    restart, span = ir.Label("goto"), body[0].span
    declarations: list[ir.Stmt] = [ir.Declare(span, wanted, values.const(ir.I32, 0, span))]

    def wants(*candidates: int) -> ir.Expr:
        test: ir.Expr = values.const(ir.BOOL, 0, span)
        for number in candidates:
            equal = values.binary("==", values.read(wanted, span), _int(number), span)
            test = values.binary("||", test, equal, span)
        return test

    def inside(statements: Iterable[ir.Stmt]) -> list[int]:
        found = (marked(each) for each in walk.statements(statements))
        return [numbers[label] for label in found if label in numbers]

    def enter(statement: ir.Stmt) -> ir.Stmt:
        """A statement that holds labels, made to take the way to the wanted one."""
        if isinstance(statement, ir.If):
            taken = values.select(
                wants(0), statement.condition, wants(*inside(statement.then)), span
            )
            statement = walk.replace(statement, condition=taken)
        elif isinstance(statement, ir.Loop):
            skipping = values.unary("!", wants(0), span)
            condition = values.binary("||", skipping, statement.condition, span)
            statement = walk.replace(statement, condition=condition)
        elif isinstance(statement, ir.Switch):
            value = statement.value
            for cases, case_body in zip(statement.cases, statement.bodies, strict=True):
                case = values.const(value.type, cases[0], span)
                value = values.select(wants(*inside(case_body)), case, value, span)
            taken_values = {case for cases in statement.cases for case in cases}
            other = min(set(range(len(taken_values) + 1)) - taken_values)
            default = values.const(value.type, other, span)
            value = values.select(wants(*inside(statement.default)), default, value, span)
            statement = walk.replace(statement, value=value)
        return walk.map_bodies(statement, guard)

    def jump(statements: Sequence[ir.Stmt]) -> ir.Body:
        result: list[ir.Stmt] = []
        for each in statements:
            if isinstance(each, ir.Break) and each.label in numbers:
                number = _int(numbers[each.label])
                result.append(ir.Store(each.span, values.var(wanted, span), number))
                result.append(ir.Continue(each.span, restart))
            else:
                result.append(walk.map_bodies(each, jump))
        return tuple(result)

    def guard(statements: Sequence[ir.Stmt]) -> ir.Body:
        if not inside(statements):
            return tuple(statements)
        result: list[ir.Stmt] = []
        plain: list[ir.Stmt] = []
        for each in hoist(statements, declarations):
            if not (within := inside([each])):
                plain.append(each)
                continue
            if plain:
                result.append(values.branch(wants(0), plain))
                plain = []
            if marked(each):
                arrive = ir.Store(each.span, values.var(wanted, span), _int(0))
                result.append(values.branch(wants(*within), [arrive]))
            else:
                result.append(values.branch(wants(0, *within), [enter(each)]))
        return (*result, *plain)

    loop_body = (*guard(jump(body)), ir.Break(span, restart))
    return [*declarations, ir.Loop(span, restart, values.const(ir.BOOL, 1, span), loop_body)]


def _int(value: int) -> ir.Const:
    return ir.Const(ir.I32, NOWHERE, value)


def declared_across(bodies: Iterable[Sequence[ir.Stmt]]) -> bool:
    """Whether one of these bodies uses a variable that an earlier one declares."""
    earlier: set[ir.Variable | None] = set()
    for body in bodies:
        if any(
            isinstance(node, ir.Var) and node.variable in earlier
            for node in walk.descendants(*body)
        ):
            return True
        earlier.update(each.variable for each in body if isinstance(each, ir.Declare))
        earlier.update(each.result for each in body if isinstance(each, ir.Call | ir.Perform))
    return False
