"""Plans that no GPU runs: the reference's, and those that are only looked at."""

from __future__ import annotations

from dataclasses import replace

from bgc.diagnostics import KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.plan import plan as plans
from bgc.plan.call import Call
from bgc.plan.plan import Plan
from bgc.runtime.backends import choose_gpu, falls_back, target_for
from bgc.runtime.options import Options


def plan_ahead(call: Call, options: Options) -> Plan:
    """Raises what the launch would. Where `auto` is the reference, it is what a GPU would run."""
    gpu = choose_gpu(options)
    plan = reference_plan(call)
    if options.backend != "reference":
        from bgc.plan import builder, shaders

        try:
            plan = builder.plan_launch(shaders.bind(call, target_for(options))).plan
        except KernelError as error:
            if gpu and not falls_back(options, error):
                raise
            plan = replace(plan, notes=(error.diagnostics[0].message,))
    require_strictness(call, options, plan if gpu else reference_plan(call))
    if gpu is None and plan.backend != "reference":
        return replace(plan, notes=("with no hardware GPU, `auto` runs it on the reference",))
    return plan


def reference_plan(call: Call) -> Plan:
    return Plan(call.kernel.name, plans.kind_of(call.kernel), "reference")


def require_strictness(call: Call, options: Options, plan: Plan) -> None:
    if options.strict and plan.kind != plans.SINGLE_DISPATCH:
        message = f"`{plan.name}` runs as {plan.kind}, and `strict` allows only one dispatch"
        raise KernelError(codes.NOT_SINGLE_DISPATCH.error(call.kernel.span, message))
