"""The way in: runs one launch, with its check, its profile or several cores."""

from __future__ import annotations

from bgc.reference.cores import Separation, run_on_cores
from bgc.reference.execution import Budget, Execution
from bgc.reference.family import Family, Schedule
from bgc.reference.job import Job, Queued
from bgc.reference.outcome import Outcome
from bgc.reference.profiling import Profiler
from bgc.reference.races import without_symptoms
from bgc.reference.routines import checker, scheduler
from bgc.wasm import Fault, Loaded
from bgc.wasm.engine import compile_early
from bgc.wasm.routines import core

DEFAULT_CHECK_STEPS = 10_000_000  # Up to about 0.2 seconds.
PROFILE_STEPS = 40_000_000  # Past this, a launch that is not being checked is sampled.


def prepare(check: bool) -> None:
    """Starts on what a process's first launch would have to wait for."""
    compile_early(core.__name__, scheduler.__name__, *[checker.__name__] * check)


def launch(
    loaded: Loaded,
    job: Job,
    budget: Budget,
    *,
    check: bool = False,
    profile: bool = False,
    for_result: bool = True,
    profile_steps: int | None = PROFILE_STEPS,
    separate: Separation | None = None,
) -> Outcome:
    """Runs a valid launch in place, on the machine's memory. Its faults are in the outcome.

    Unless it is `for_result`, a profile does not run the blocks that it leaves out.
    With `separate`, cores may share out the blocks of a long launch. `max_steps` then counts only
    those of the first.
    """

    def schedule(execution: Execution) -> None:
        if separate and execution.job is job:
            run_on_cores(execution, separate)
        else:
            run_every_block(execution)

    if not profile:
        return run_schedule(loaded, job, budget, schedule, check)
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
            Family(loaded, budget, schedule, outcome).run([Queued(job, 0, job.span)])
        except Fault as fault:
            outcome.stopped = fault.diagnostic
        finally:
            outcome.findings[:0] = without_symptoms(machine.findings.take(earlier))
    if outcome.stopped:
        outcome.findings.append(outcome.stopped)
    return outcome
