"""A launch, and the work that its threads queue."""

from __future__ import annotations

from collections.abc import Callable

from bgc.diagnostics.codes import execution as codes
from bgc.reference.execution import Budget, Execution
from bgc.reference.job import Job, Queued
from bgc.reference.outcome import Outcome
from bgc.reference.profiling import Profiler
from bgc.wasm import Fault, Loaded

DEFAULT_CHECK_STEPS = 10_000_000  # About 0.2 seconds.
PROFILE_STEPS = 40_000_000  # Past this, a launch that is not being checked is sampled.
MAX_LAUNCH_DEPTH = 1024
MAX_CHILD_LAUNCHES = 65_536
_TAIL_STREAM = 3  # cudaStreamTailLaunch

# Runs the blocks of a grid, which is the launch's own or a child's.
Schedule = Callable[[Execution], None]


def launch(
    loaded: Loaded,
    job: Job,
    budget: Budget,
    *,
    check: bool = False,
    profile: bool = False,
    for_result: bool = True,
    profile_steps: int | None = PROFILE_STEPS,
) -> Outcome:
    """Runs a valid launch in place, on the machine's memory. Its faults are in the outcome.

    Unless it is `for_result`, a profile does not run the blocks that it leaves out.
    """
    if not profile:
        return run_schedule(loaded, job, budget, run_every_block, check)
    profiler = Profiler(profile_steps, skip=not for_result)
    outcome = run_schedule(loaded, job, budget, profiler.run, check)
    outcome.profile = profiler.report(job)
    return outcome


def run_every_block(execution: Execution) -> None:
    execution.run(range(execution.job.block_count))


def run_schedule(
    loaded: Loaded, job: Job, budget: Budget, schedule: Schedule, check: bool = False
) -> Outcome:
    outcome, machine = Outcome(checked=check), loaded.machine
    with machine.lock:
        earlier = len(machine.findings)
        try:
            _run_family(loaded, job, budget, schedule, outcome)
        except Fault as fault:
            outcome.stopped = fault.diagnostic
        finally:
            outcome.findings[:0] = machine.findings.take(earlier)
    if outcome.stopped:
        outcome.findings.append(outcome.stopped)
    return outcome


def _run_family(
    loaded: Loaded, root: Job, budget: Budget, schedule: Schedule, outcome: Outcome
) -> None:
    """What a grid queues runs after it, depth first, and its tail stream last."""
    pending = [(Queued(root, 0, root.span), 0)]
    count = 0
    while pending:
        (work, _, span), depth = pending.pop()
        if not isinstance(work, Job):
            work()
            continue
        if depth > MAX_LAUNCH_DEPTH:
            message = f"child launches are nested more than {MAX_LAUNCH_DEPTH:,} deep"
            raise Fault(codes.LAUNCH_LIMIT.error(span, message, "check that the recursion ends"))
        execution = Execution(loaded, work, budget, outcome, MAX_CHILD_LAUNCHES - count)
        with execution.started():
            schedule(execution)
        count += len(execution.queued)
        queued = sorted(execution.queued, key=lambda each: each.stream == _TAIL_STREAM)
        pending += [(each, depth + 1) for each in reversed(queued)]
