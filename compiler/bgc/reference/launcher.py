"""A launch, and the work that its threads queue."""

from __future__ import annotations

from collections.abc import Sequence

from bgc import ir
from bgc.diagnostics import NOWHERE, Span
from bgc.diagnostics.codes import execution as codes
from bgc.reference.execution import Execution, Job, Queued, Settings
from bgc.reference.outcome import Outcome
from bgc.reference.profile import Profile
from bgc.wasm import Fault, Loaded
from bgc.wasm.supervisor import NO_STEP_LIMIT, Dim3

DEFAULT_CHECK_STEPS = 10_000_000  # About 0.2 seconds.
MAX_LAUNCH_DEPTH = 1024
MAX_CHILD_LAUNCHES = 65_536
_TAIL_STREAM = 3  # cudaStreamTailLaunch


def launch(
    loaded: Loaded,
    kernel: ir.Function,
    grid: Dim3,
    block: Dim3,
    shared_bytes: int,
    arguments: Sequence[bytes],
    *,
    check: bool = False,
    profile: bool = False,
    max_steps: int | None = None,
    check_steps: int | None = None,
    span: Span = NOWHERE,
) -> Outcome:
    """Runs a valid launch in place, on the machine's memory. Its faults are in the outcome.

    `max_steps` stops it. After `check_steps` it only goes on unchecked.
    """
    outcome = Outcome(checked=check)
    settings = Settings(
        NO_STEP_LIMIT if max_steps is None else min(max_steps, NO_STEP_LIMIT),
        NO_STEP_LIMIT if check_steps is None else check_steps,
        Profile() if profile else None,
    )
    machine = loaded.machine
    with machine.lock:
        earlier = len(machine.findings)
        try:
            _run_all(
                loaded, Job(kernel, grid, block, shared_bytes, arguments, span), settings, outcome
            )
        except Fault as fault:
            outcome.stopped = fault.diagnostic
        finally:
            outcome.findings[:0] = machine.findings.take(earlier)
    if outcome.stopped:
        outcome.findings.append(outcome.stopped)
    if settings.profile:
        settings.profile.report(outcome)
    return outcome


def _run_all(loaded: Loaded, root: Job, settings: Settings, outcome: Outcome) -> None:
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
        queued = Execution(loaded, work, settings, outcome, MAX_CHILD_LAUNCHES - count).run()
        count += len(queued)
        queued.sort(key=lambda each: each.stream == _TAIL_STREAM)
        pending += [(each, depth + 1) for each in reversed(queued)]
