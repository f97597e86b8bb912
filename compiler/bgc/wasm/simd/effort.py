"""How much code a host loop's group may have, for its turns to repay compiling that."""

from __future__ import annotations

from functools import cache

from bgc import ir
from bgc.analysis.effects import addressed_variables, assigned_variables
from bgc.analysis.loops import outermost_loops
from bgc.ir import walk
from bgc.ir.evaluate import evaluate_binary
from bgc.passes.building import variable_read
from bgc.wasm.simd.instructions import LANES

_UNKNOWN_TURNS = 1 << 16
_TURNS_FOR_A_NODE = 256


def node_budgets(body: ir.Body, is_seldom_run: bool) -> dict[ir.Stmt, int]:
    """For each loop of a function."""
    unsteady = assigned_variables(body) | addressed_variables(body)
    declarations = (each for each in walk.statements(body) if isinstance(each, ir.Declare))
    values = {s.variable: s.value for s in declarations if s.variable not in unsteady}
    budgets: dict[ir.Stmt, int] = {}

    @cache
    def number(value: ir.Expr | None) -> int | None:
        match value:
            case ir.Const(ir.IntType()):
                return int(value.value)
            case ir.Convert(_, _, operand):
                return number(operand)
            case ir.Binary(ir.IntType() as type_, _, op, left, right):
                if (one := number(left)) is None or (other := number(right)) is None:
                    return None
                result = evaluate_binary(op, one, other, type_)
                return None if result is None else int(result)
        variable = variable_read(value)
        return number(values[variable]) if variable in values and variable else None

    def turns(loop: ir.Loop) -> int:
        test = loop.condition
        end = number(test.right) if isinstance(test, ir.Binary) and test.op in ("<", "<=") else None
        return _UNKNOWN_TURNS if end is None else max(end, 1)

    def visit(body: ir.Body, repeats: int) -> int:
        """Gives how often its innermost code runs, each time that it does."""
        most = 1
        for loop in outermost_loops(body):
            own = turns(loop)
            within = own * visit(loop.body + loop.step, repeats * own)
            budgets[loop] = repeats * within // _TURNS_FOR_A_NODE if own >= 2 * LANES else 0
            most = max(most, within)
        return most

    visit(body, 1 if is_seldom_run else _UNKNOWN_TURNS)
    return budgets
