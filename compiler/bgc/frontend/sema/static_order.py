"""When static objects are built and destroyed."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.frontend.sema import values
from bgc.frontend.sema.context import Context, Unit


def schedule(
    cx: Context, name: str, startup: list[ir.Stmt], destructions: list[ir.Stmt], span: Span
) -> None:
    unit = cx.unit
    if destructions and not span.file.library:
        startup, destructions = [*startup, *_take_turn(unit, name, destructions, span)], []
    if cx.builder.function is None:
        (unit.library_startup if span.file.library else unit.user_startup).extend(startup)
        unit.library_shutdown += destructions
        return
    done = values.var(ir.Variable(f"{name} is initialised", ir.BOOL, span, ir.Space.HOST), span)
    once = [*startup, ir.Store(span, done, values.const(ir.BOOL, True, span))]
    cx.builder.emit(values.branch(values.unary("!", values.load(done), span), once))
    if destructions:
        unit.library_shutdown.append(values.branch(values.load(done), destructions))


def _take_turn(unit: Unit, name: str, destructions: list[ir.Stmt], span: Span) -> list[ir.Stmt]:
    """Numbers an object as it is built, since only the run decides the order of local ones."""
    turn = values.var(ir.Variable(f"turn of {name}", ir.I32, span, ir.Space.HOST), span)
    alive = values.var(unit.statics_alive, span)
    is_last = values.binary("==", values.load(turn), values.load(alive), span)
    ending = [_added(alive, -1), ir.Store(span, turn, values.const(ir.I32, 0, span))]
    is_due = values.binary("&&", values.convert(values.load(turn), ir.BOOL), is_last, span)
    unit.user_shutdown.append(values.branch(is_due, [*ending, *destructions]))
    return [_added(alive, 1), ir.Store(span, turn, values.load(alive))]


def _added(counter: ir.Var, amount: int) -> ir.Stmt:
    span = counter.span
    total = values.binary("+", values.load(counter), values.const(ir.I32, amount, span), span)
    return ir.Store(span, counter, total)


def write_destroyer(unit: Unit, span: Span) -> None:
    """It destroys the user's static objects, the last built first, until so many are left."""
    if unit.user_shutdown:
        (kept,) = unit.destroy_statics.parameters
        alive, wanted = values.read(unit.statics_alive, span), values.read(kept, span)
        remain = values.binary(">", alive, wanted, span)
        unit.destroy_statics.body = (ir.Loop(span, ir.Label(), remain, tuple(unit.user_shutdown)),)
