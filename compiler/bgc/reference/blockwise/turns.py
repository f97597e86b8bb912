"""Has a block take the turns of a strided loop together, in a launch that is proved not to race.

Alone, a thread of a grid-stride loop leaps through memory and misses every cache. Together, the
threads of one turn are neighbours, and run in SIMD lanes. A loop that only reads does so already.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import (
    addressed_variables,
    assigned_variables,
    has_effect,
    is_register,
    mentions,
)
from bgc.analysis.jumps import escaping_jumps
from bgc.analysis.loops import Strided, scattering
from bgc.ir import walk
from bgc.ir.verify import verified
from bgc.passes.building import assign, read, size, unsigned, variable_read, with_body, zero
from bgc.passes.copying import Copier

_LONGEST_FORMULA = 48  # Nodes.
# With no race, only these show the order of threads.
_ORDERED = ir.Effect.ATOMIC, ir.Effect.OUTPUT, ir.Effect.STOP


@verified
def with_turns_together(kernel: ir.Function, threads: int) -> ir.Function:
    body = kernel.body or ()
    formulas, built = _Formulas(kernel), list[ir.Stmt]()
    for at, statement in enumerate(body):
        if any(has_effect(each, *_ORDERED) for each in walk.statements((statement,))):
            return with_body(kernel, (*built, *body[at:]))
        formulas.note(statement)
        found = scattering(statement) if isinstance(statement, ir.Loop) else None
        if found and (known := formulas.for_loop(found, body[:at], body[at + 1 :])):
            built += _together(known, formulas.starts[found.counter], threads)
        else:
            built.append(statement)
    return with_body(kernel, tuple(built))


def _is_thread_index(node: ir.Node) -> bool:
    return isinstance(node, ir.Intrinsic) and node.builtin.name.startswith("thread_idx")


def _varies(value: ir.Expr) -> bool:
    return any(map(_is_thread_index, walk.descendants(value)))


class _Formulas:
    """The first value of each local that follows from a thread's place and the arguments alone."""

    def __init__(self, kernel: ir.Function) -> None:
        body = kernel.body or ()
        self._addressed, self._assigned = addressed_variables(body), assigned_variables(body)
        self.starts: dict[ir.Variable, ir.Expr] = {}
        self._given = set(filter(self._is_steady, kernel.parameters))

    def note(self, statement: ir.Stmt) -> None:
        match statement:
            case ir.Declare(_, variable, value) if value and (formula := self._of(value)):
                self.starts[variable] = formula

    def for_loop(self, found: Strided, before: ir.Body, after: ir.Body) -> Strided | None:
        """With its end and stride as formulas, if the threads share those but start apart."""
        counter, start = found.counter, self.starts.get(found.counter)
        end, stride = self._of(found.end), self._of(found.stride)
        if not (start and end and stride) or not _varies(start) or _varies(end) or _varies(stride):
            return None
        pauses = any(isinstance(s, ir.Perform | ir.Launch) for s in walk.statements(found.turn))
        is_own = counter not in assigned_variables(before + found.turn) | set(mentions(after))
        if pauses or not is_own or counter in self._addressed or escaping_jumps(*found.turn):
            return None
        return found._replace(end=end, stride=stride)

    def _is_steady(self, variable: ir.Variable) -> bool:
        return is_register(variable, self._addressed) and variable not in self._assigned

    def _of(self, value: ir.Expr) -> ir.Expr | None:
        def substitute(node: Any) -> Any:
            variable = variable_read(node)
            return (
                self.starts.get(variable, node) if variable and self._is_steady(variable) else node
            )

        formula: ir.Expr = walk.rewrite(value, substitute)
        places = (node for node in walk.descendants(formula) if isinstance(node, ir.Place))
        is_known = all(isinstance(p, ir.Var) and p.variable in self._given for p in places)
        is_short = size((ir.Return(value.span, formula),)) <= _LONGEST_FORMULA
        return formula if is_known and is_short else None


def _together(found: Strided, start: ir.Expr, threads: int) -> ir.Body:
    """Threads that start before the first, or whose counter could wrap, keep their own loop."""
    loop, span, type_ = found.loop, found.loop.span, found.counter.type
    word = unsigned(type_.size)

    def to(wanted: ir.Type, value: ir.Expr) -> ir.Expr:
        return value if value.type == wanted else ir.Convert(wanted, span, value)

    def test(left: ir.Expr, op: ir.BinaryOp, right: ir.Expr) -> ir.Expr:
        return ir.Binary(ir.BOOL, span, op, left, right)

    def combine(left: ir.Expr, op: ir.BinaryOp, right: ir.Expr) -> ir.Expr:
        return ir.Binary(left.type, span, op, left, right)

    def from_start(body: ir.Body, value: ir.Expr) -> ir.Body:
        return Copier().body((ir.Declare(span, found.counter, value), *body))

    base = walk.rewrite(start, lambda n: zero(n.type, span) if _is_thread_index(n) else n)
    # As these are unsigned, one that is negative is too large.
    first, end, stride = (to(ir.U64, each) for each in (base, found.end, found.stride))
    most, least = (ir.Const(ir.U64, span, each) for each in (word.max // 4, threads))
    fits = test(test(first, "<", end), "&&", test(end, "<=", most))
    leaps = test(test(least, "<=", stride), "&&", test(stride, "<=", most))
    extent = to(word, combine(end, "-", first))
    room, gone = ir.Variable("", word), ir.Variable("", word)
    ahead = combine(to(word, start), "-", to(word, base))
    barrier = ir.Perform(span, None, ir.BUILTINS["barrier"], ())
    is_within = test(ahead, "<", combine(read(room, span), "-", read(gone, span)))
    turn = from_start(found.turn, combine(start, "+", to(type_, read(gone, span))))
    advance = assign(gone, combine(read(gone, span), "+", to(word, stride)), span)
    return (
        ir.Declare(span, room, ir.Select(word, span, test(fits, "&&", leaps), extent, zero(word))),
        ir.Declare(span, gone, zero(word)),
        barrier,
        ir.Loop(
            span,
            ir.Label(),
            test(read(gone, span), "<", read(room, span)),
            (ir.If(span, is_within, turn, ()), walk.replace(barrier)),
            (advance,),
        ),
        ir.If(span, test(ahead, "<", read(room, span)), (), from_start((loop,), start)),
    )
