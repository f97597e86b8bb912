"""`switch`."""

from __future__ import annotations

from collections.abc import Sequence

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import constants, conversions, cpp, jumps, statements, values
from bgc.frontend.sema.builder import Exit
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.syntax import tree
from bgc.ir import walk
from bgc.ir.evaluate import fit
from bgc.ir.flow import falls_through

_WIDEST_RANGE = 256

_Section = tuple[list[int | None], Sequence[ir.Stmt]]


def switch(cx: Context, node: tree.Switch) -> None:
    builder, done = cx.builder, ir.Label("switch")
    with builder.lifetime():
        if node.init is not None:
            statements.run(cx, node.init)
        depth = len(builder.cleanups)
        tested = conversions.as_builtin(cx, statements.controlling_value(cx, node.condition))
        if isinstance(tested.type, cpp.Enum):
            tested = values.scalar(tested.type.info.underlying, conversions.read(cx, tested))
        value = conversions.integer(cx, tested, "what 'switch' tests")
        value = statements.outliving(cx, value, depth)
        cases = jumps.Cases(cpp.promoted(tested.type))
        builder.jumps.switches.append(cases)
        builder.breaks.append(Exit(done, len(builder.cleanups)))
        try:
            body = statements.body(cx, node.body)
        finally:
            builder.jumps.switches.pop()
            builder.breaks.pop()
        builder.emit(*jumps.block(done, _select(value, cases, body, done, node.span), node.span))


def case(cx: Context, node: tree.Case) -> None:
    if not cx.builder.jumps.switches:
        raise error(codes.INVALID_JUMP, node.span, "this label is not inside a 'switch'")
    cases = cx.builder.jumps.switches[-1]
    ends = [
        int(fit(constants.integer(cx, end, "a case's value"), cpp.lower(cases.type)))
        for end in (node.value, node.last)
        if end is not None
    ]
    if ends and ends[-1] - ends[0] >= _WIDEST_RANGE:
        raise unsupported(node.span, f"a range of more than {_WIDEST_RANGE} cases", "use `if`")
    for key in range(ends[0], ends[-1] + 1) if ends else [None]:
        if key in cases.labels:
            raise error(codes.REDEFINITION, node.span, "this 'switch' already has such a case")
        cases.labels[key] = ir.Label("default" if key is None else "case")
        cx.builder.emit(jumps.marker(cases.labels[key], node.span))


def _select(
    value: ir.Expr, cases: jumps.Cases, body: list[ir.Stmt], done: ir.Label, span: Span
) -> list[ir.Stmt]:
    declarations: list[ir.Stmt] = []
    if (sections := _separate(cases, body, declarations)) is not None:
        chains = [_chain(value, each, span) for each in _chains(sections, done)]
        return [*declarations, _switch(value, chains, span)]
    sections = [([key], [ir.Break(span, label)]) for key, label in cases.labels.items()]
    if None not in cases.labels:
        sections.append(([None], [ir.Break(span, done)]))
    return jumps.structure([_switch(value, sections, span), *body], cases.labels.values())


def _separate(
    cases: jumps.Cases, body: list[ir.Stmt], declarations: list[ir.Stmt]
) -> list[_Section] | None:
    """Each run of labels with its statements, unless a label is inside another statement."""
    keys = {label: key for key, label in cases.labels.items()}
    sections: list[tuple[list[int | None], list[ir.Stmt]]] = []
    for statement in body:
        if (label := jumps.marked(statement)) in keys and label is not None:
            if not sections or sections[-1][1]:
                sections.append(([], []))
            sections[-1][0].append(keys.pop(label))
        elif sections:
            sections[-1][1].append(statement)
        else:
            return None
    if keys:
        return None
    # A later case may use what an earlier one declares.
    shared = jumps.declared_across([section for _, section in sections])
    return [
        (labels, jumps.hoist(section, declarations) if shared else section)
        for labels, section in sections
    ]


def _chains(sections: list[_Section], done: ir.Label) -> list[list[_Section]]:
    """Within a chain, each section falls into the next."""
    chains: list[list[_Section]] = [[]]
    for keys, body in sections:
        breaks = body and isinstance(last := body[-1], ir.Break) and last.label is done
        chains[-1].append((keys, body[:-1] if breaks else body))
        has_label = any(map(jumps.marked, walk.statements(body)))  # A `goto` may come in there.
        if breaks or not (has_label or falls_through(body)):
            chains.append([])
    return [chain for chain in chains if chain]


def _chain(value: ir.Expr, chain: list[_Section], span: Span) -> _Section:
    """One body that skips the sections before the matching one. It nests no deeper as it grows."""
    if len(chain) == 1:
        return chain[0]
    first = values.var(ir.Variable("first_case", ir.I32, span), span)
    numbers = [values.const(ir.I32, index, span) for index in range(len(chain))]
    choices: list[_Section] = [
        (keys, [ir.Store(span, first, number)])
        for number, (keys, _) in zip(numbers, chain, strict=True)
    ]
    body: list[ir.Stmt] = [
        ir.Declare(span, first.variable, numbers[0]),
        _switch(value, choices, span),
    ]
    for number, (_, section) in zip(numbers, chain[:-1], strict=False):
        body.append(
            values.branch(values.binary("<=", values.load(first), number, span), [*section])
        )
    return [key for keys, _ in chain for key in keys], [*body, *chain[-1][1]]


def _switch(value: ir.Expr, sections: list[_Section], span: Span) -> ir.Switch:
    numbered = [(keys, body) for keys, body in sections if None not in keys]
    default = next((body for keys, body in sections if None in keys), ())
    cases = tuple(tuple(key for key in keys if key is not None) for keys, _ in numbered)
    return ir.Switch(span, value, cases, tuple(tuple(body) for _, body in numbered), tuple(default))
