"""The one sentence that an inspector opens on, and its tone."""

from __future__ import annotations

from collections.abc import Sequence

from bgc_widget.runs import Run
from bgc_widget.scene import Scene
from bgc_widget.views import words
from bgc_widget.views.arrays import Mismatch
from bgc_widget.views.words import Json

_BACKENDS = {"reference": "the CPU reference", "wgpu": "wgpu", "browser": "the browser's WebGPU"}
_PROBLEMS = {
    "race": "a race",
    "out-of-bounds": "an access out of bounds",
    "uninitialized": "an uninitialized read",
    "barrier-divergence": "threads that fail to meet",
    "misaligned": "a misaligned access",
    "use-after-free": "a use of freed memory",
    "host-pointer": "a use of host memory",
    "null-pointer": "a use of a null pointer",
    "wild-pointer": "a use of a wild pointer",
    "stack-overflow": "a stack overflow",
    "step-limit": "no end to the code",
    "assert": "a failed assertion",
}


def on_preview(scene: Scene) -> tuple[str, str]:
    if scene.inspection.blockers:
        return "This kernel runs only on the CPU reference.", "warning"
    if scene.plan:
        how = "by the plan drawn below" if scene.plan.steps else "with no plan for a GPU"
        return f"The graph `{scene.plan.name}` runs this kernel, {how}.", "plain"
    compiled = f"Compiled for blocks of {words.count(scene.block, 'thread')}"
    if scene.remark:
        return f"{compiled}, but not run: {scene.remark}.", "plain"
    return f"{compiled}; launch it to see what it does.", "plain"


def on_run(run: Run, findings: Sequence[Json], mismatch: Mismatch | None) -> tuple[str, str]:
    """`findings` are the run's own, worst first. A `mismatch` is always that of a replay."""
    ran = _what_ran(run)
    judged = f"{ran}; replayed on the CPU," if run.on_gpu else f"{ran}, and"
    if mismatch and mismatch.wrong and all(each["tone"] != "error" for each in findings):
        return f"{judged} {_share(mismatch)} wrong.", "error"
    if findings:
        worst, *others = findings
        rest = f", and {words.count(len(run.findings) - 1, 'more problem')}" if others else ""
        return f"{ran} and found {_problem(worst, run)}{rest}.", worst["tone"]
    if mismatch:
        return f"{judged} the result is as expected.", "good"
    if run.checked:
        return f"{ran}, and the checks found nothing wrong.", "good"
    if run.base:
        return f"{ran} for as long as a quick check lasts, and found nothing wrong.", "plain"
    if run.launch.proof.verdict == "proved":
        return f"{ran}, unchecked, but no two threads can write the same element.", "plain"
    return f"{ran}, unchecked: `check=True` checks a launch of any size.", "plain"


def _share(mismatch: Mismatch) -> str:
    if mismatch.wrong == mismatch.size:
        return f"{'every element of ' * (mismatch.size > 1)}`{mismatch.name}` is"
    verb = "is" if mismatch.wrong == 1 else "are"
    return f"{mismatch.wrong:,} of the {mismatch.size:,} elements of `{mismatch.name}` {verb}"


def _what_ran(run: Run) -> str:
    size = words.blocks_of_threads(run.geometry)
    if not run.base:
        return f"Ran {size} on {_BACKENDS.get(run.launch.backend, run.launch.backend)}"
    edited = run.subject.function is not run.base.subject.function
    return f"Tried {'your edit with ' * edited}{size} on a copy of the inputs"


def _problem(finding: Json, run: Run) -> str:
    problem = _PROBLEMS.get(finding["code"], f"a problem (`{finding['code']}`)")
    places = [finding["place"], *(witness["place"] for witness in finding["witnesses"])]
    if lines := sorted({place[0] for place in places if place}):
        problem += f" on line{'s' * (len(lines) > 1)} {words.listed(lines)}"
    if len(finding["witnesses"]) == 1:
        [witness] = finding["witnesses"]
        problem += f", in {words.thread_name(witness['block'], witness['thread'], run.geometry)}"
    return problem
