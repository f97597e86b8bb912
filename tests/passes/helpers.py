"""CUDA in, IR out."""

import textwrap

from bgc import ir
from bgc.frontend import compile_source
from bgc.ir.text import format_function
from bgc.ir.walk import descendants
from bgc.passes import optimize


def kernel(source):
    (only,) = compile_source(textwrap.dedent(source)).kernels
    return only


def optimized(source, block=(64, 1, 1)):
    return optimize(kernel(source), block)


def body_text(function):
    """The lines between the function's braces."""
    return textwrap.dedent("\n".join(format_function(function).splitlines()[1:-1])).splitlines()


def nodes(function, kind):
    return [node for node in descendants(*function.body) if isinstance(node, kind)]


def local_aggregates(function):
    declared = (each.variable for each in nodes(function, ir.Declare))
    return [variable.name for variable in declared if ir.is_aggregate(variable.type)]
