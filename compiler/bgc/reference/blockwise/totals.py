"""Keeps in a register an element that a loop adds to, as `c[i] += a[k] * b[k]` does.

A loop with no store can run in SIMD lanes. No other thread runs meanwhile, so none can tell.
"""

from __future__ import annotations

from typing import Any

from bgc import ir
from bgc.analysis.effects import addressed_variables, reads_only_registers, written_variable
from bgc.analysis.jumps import escaping_jumps
from bgc.analysis.loops import has_loop, mentioned
from bgc.ir import walk
from bgc.ir.verify import verified
from bgc.passes.building import read, with_body
from bgc.reference.blockwise.uses import Uses
from bgc.reference.pauses import is_volatile


@verified
def with_totals_in_registers(kernel: ir.Function, apart: bool) -> ir.Function:
    """All that it still calls must only compute."""
    body = kernel.body or ()
    addressed = addressed_variables(body)
    # `Uses` does not follow pointers into locals.
    if not has_loop(body) or any(each.space is ir.Space.LOCAL for each in addressed):
        return kernel
    return with_body(kernel, _Keeper(Uses(kernel, apart), addressed).visit(body))


def _form(node: ir.Expr | ir.Place) -> tuple[object, ...]:
    """The same for two that are written alike."""
    own = (getattr(node, name, None) for name in ("op", "variable", "field", "builtin"))
    value = repr(node.value) if isinstance(node, ir.Const) else None
    return type(node), node.type, value, *own, *map(_form, walk.operands(node))


class _Keeper:
    def __init__(self, uses: Uses, addressed: set[ir.Variable]) -> None:
        self._uses, self._addressed = uses, addressed

    def visit(self, body: ir.Body) -> ir.Body:
        built: list[ir.Stmt] = []
        for statement in body:
            if not (isinstance(statement, ir.Loop) and self._add_kept(statement, built)):
                built.append(walk.map_bodies(statement, self.visit))
        return tuple(built)

    def _add_kept(self, loop: ir.Loop, built: list[ir.Stmt]) -> bool:
        """The element is touched only where the source would surely touch it."""
        if not (updates := self._updates(loop)):
            return False
        place, span = updates[0].place, updates[0].span
        total, form = ir.Variable("", place.type), _form(place)

        def substitute(node: Any) -> Any:
            is_it = isinstance(node, ir.Place) and _form(node) == form
            return ir.Var(node.type, node.span, total) if is_it else node

        kept = walk.rewrite(loop, substitute), ir.Store(span, place, read(total, span))
        if (at := self._first_store(built, form)) is not None:
            first = built[at]
            assert isinstance(first, ir.Store)
            built[at:] = ir.Declare(first.span, total, first.value), *built[at + 1 :], *kept
        elif updates[0] in loop.body and reads_only_registers(loop.condition, self._addressed):
            start = ir.Declare(span, total, ir.Load(place.type, place.span, place))
            built.append(ir.If(loop.span, loop.condition, (start, *kept), ()))
        else:
            return False
        return True

    def _updates(self, loop: ir.Loop) -> list[ir.Store]:
        """Its stores to memory, if all are to one element, which nothing else in it may use."""
        nodes = list(walk.descendants(loop))
        stores = [
            each for each in nodes if isinstance(each, ir.Store) and any(self._uses.of([each]))
        ]
        if not stores or escaping_jumps(*loop.body) or escaping_jumps(loop):
            return []
        place, form = stores[0].place, _form(stores[0].place)
        if any(isinstance(each, ir.Perform | ir.Launch) or is_volatile(each) for each in nodes):
            return []
        if any(_form(each.place) != form for each in stores) or not self._is_fixed(place, loop):
            return []
        if any(isinstance(each, ir.Address) and _form(each.place) == form for each in nodes):
            return []
        loads = (node for node in walk.descendants(*stores) if isinstance(node, ir.Load))
        own = {*stores, *(load for load in loads if _form(load.place) == form)}
        others = set(self._uses.of(node for node in nodes if node not in own))
        meets = any(use.conflicts(other) for use in self._uses.of(stores[:1]) for other in others)
        return [] if meets else stores

    def _is_fixed(self, place: ir.Place, loop: ir.Loop) -> bool:
        """Whether it is one scalar, in every turn."""
        address = ir.Address(ir.PointerType(place.type), place.span, place)
        changed = {
            v
            for v in map(written_variable, walk.statements((loop,)))
            if v and v.space is ir.Space.LOCAL
        }
        is_steady = reads_only_registers(address, self._addressed) and not mentioned(
            address, changed
        )
        return is_steady and not ir.is_aggregate(place.type)

    def _first_store(self, before: list[ir.Stmt], form: object) -> int | None:
        """The index of one to the element, after which only registers are declared."""
        for at in reversed(range(len(before))):
            match before[at]:
                case ir.Store(_, place, _, False) if _form(place) == form:
                    return at
                case ir.Declare(_, _, value) if not value or reads_only_registers(
                    value, self._addressed
                ):
                    continue
            break
        return None
