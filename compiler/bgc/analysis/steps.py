"""How long a kernel can run, from its source alone."""

from __future__ import annotations

from functools import lru_cache
from math import inf

from bgc import ir
from bgc.analysis.effects import call_graph
from bgc.ir import walk


@lru_cache(maxsize=64)
def most_steps(kernel: ir.Function) -> float:
    """Of one thread. There is no bound if it loops, recurs or launches."""
    most: dict[ir.Function, float] = {}
    for function, callees in call_graph(kernel).items():
        code = list(walk.statements(function.body or ()))
        is_open = any(isinstance(each, ir.Loop | ir.CallIndirect | ir.Launch) for each in code)
        most[function] = inf if is_open else 1 + len(code) + sum(most.get(f, inf) for f in callees)
    return most[kernel]
