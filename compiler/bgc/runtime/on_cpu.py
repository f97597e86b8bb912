"""Launches on the reference: for their result, or to check one that the GPU will run."""

from __future__ import annotations

from collections import Counter
from functools import partial

from bgc import reference
from bgc.diagnostics import NOWHERE, CompileError, KernelError
from bgc.diagnostics.codes import runtime as codes
from bgc.diagnostics.codes.execution import STEP_LIMIT
from bgc.ir.pointers import split_pointer
from bgc.plan.call import Call
from bgc.recursion import deep_recursion
from bgc.reference import Budget, Outcome
from bgc.reference.cores import LONG_STEPS
from bgc.runtime.image import Image, job_of
from bgc.runtime.launch import Launch
from bgc.runtime.race_proofs import RaceProofs, separation
from bgc.runtime.verdicts import Verdicts

_REMEMBERED = 1024


class Reference:
    """Remembers the launches that proved too long for the default check, to spare their repeats."""

    def __init__(self) -> None:
        self._too_long: set[object] = set()
        self._unchecked_steps: Counter[object] = Counter()  # Of all launches that are alike.
        self.races = RaceProofs()
        self._verdicts = Verdicts()

    def wants_check(self, launch: Launch) -> bool:
        check = launch.options.check
        if check is None:
            return not self._too_long or likeness(launch.call) not in self._too_long
        return check

    def run(
        self, image: Image, launch: Launch, for_result: bool = True, allowance: int | None = None
    ) -> Outcome:
        """Checked for as long as the options say. It stops if one core passes the `allowance`."""
        check, options = self.wants_check(launch), launch.options
        check_steps = reference.DEFAULT_CHECK_STEPS if options.check is None else None
        budget = Budget(
            allowance or options.max_steps, check_steps, options.max_output, options.max_memory
        )
        run = partial(self._launch, image, launch, budget, check, for_result)
        if check and for_result and not options.profile and budget.max_steps is None:
            spare = partial(self._launch, image, launch, budget, False, True, is_repeat=True)
            outcome = self._verdicts.run(image.loaded, launch.call, run, spare)
        else:
            outcome = run()
        if not outcome.checked and not outcome.stopped:
            self._remember(launch, outcome.steps, was_too_long=check)
        return outcome

    def rehearse(self, image: Image, launch: Launch) -> Outcome:
        """Only for what it finds. A default check gives up, leaving memory half changed."""
        if launch.options.check or launch.options.profile:
            return self.run(image, launch, for_result=False)
        outcome = self._launch(image, launch, Budget(reference.DEFAULT_CHECK_STEPS), True, False)
        if outcome.stopped and outcome.stopped.code == STEP_LIMIT.name:
            self._remember(launch, outcome.steps, was_too_long=True)
            outcome.findings.remove(outcome.stopped)
            outcome.stopped, outcome.checked = None, False
        return outcome

    def _launch(
        self,
        image: Image,
        launch: Launch,
        budget: Budget,
        check: bool,
        for_result: bool,
        is_repeat: bool = False,
    ) -> Outcome:
        call, profile = launch.call, launch.options.profile
        race_free = self.races.spared(call) if check else frozenset()
        job = job_of(call)._replace(race_free=race_free, is_repeat=is_repeat)
        is_free = not is_repeat and launch.options.max_steps is None  # To choose how it runs.
        if launch.options.max_steps is None and self.races.allows_any_order(call, check):
            job = job._replace(any_order=True)
        # As many steps are taken to be yet to come as there have been.
        if is_free and not check and 2 * self._unchecked_steps[likeness(call)] >= LONG_STEPS:
            job = job._replace(is_long=True)
        try:
            with deep_recursion():
                return reference.launch(
                    image.loaded,
                    job,
                    budget,
                    check=check,
                    profile=profile,
                    for_result=for_result,
                    separate=partial(separation, call) if is_free else None,
                )
        except CompileError as error:
            raise KernelError(*error.diagnostics) from None
        except MemoryError:
            message = f"there is not enough memory to run `{call.kernel.name}` on the reference"
            raise KernelError(codes.OUT_OF_MEMORY.error(NOWHERE, message)) from None

    def _remember(self, launch: Launch, steps: int, was_too_long: bool) -> None:
        if len(self._unchecked_steps) >= _REMEMBERED:
            self._unchecked_steps.clear()
            self._too_long.clear()
        key = likeness(launch.call)
        self._unchecked_steps[key] += steps
        if was_too_long:
            self._too_long.add(key)


def could_finish_check(call: Call) -> bool:
    """Each thread takes a step at the least."""
    return call.geometry.threads <= reference.DEFAULT_CHECK_STEPS


def likeness(call: Call) -> object:
    """Launches that are alike in this are taken to be about as long."""
    sizes = tuple(call.sizes.get(split_pointer(pointer)[0]) for pointer in call.pointers)
    return call.kernel.name, call.kernel.span, call.geometry, sizes
