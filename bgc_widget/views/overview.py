"""What is sent unasked: the verdict, the findings and the code."""

from __future__ import annotations

from collections.abc import Sequence

from bgc.diagnostics import Diagnostic
from bgc_widget.history import HISTORY
from bgc_widget.runs import Run
from bgc_widget.scene import Scene
from bgc_widget.views import code, words
from bgc_widget.views.arrays import Mismatch, first_mismatch
from bgc_widget.views.findings import describe_finding
from bgc_widget.views.words import Json

_MOST_FINDINGS = 20
_MOST_CHOICES = 20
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


def view(scene: Scene) -> Json:
    if scene.errors:
        return _failed_edit(scene)
    run, inspection = scene.run, scene.inspection
    problems = [*(run.findings if run else ()), *inspection.blockers, *inspection.warnings]
    findings = _describe(problems, scene)
    mismatch = None
    verdict, tone = _run_verdict(scene, findings, None) if run else _preview_verdict(scene)
    if run and scene.expected:
        try:
            mismatch = first_mismatch(scene)
            verdict, tone = _run_verdict(scene, findings, mismatch)
        except ValueError as error:
            scene.expected = {}
            verdict += f" Its result cannot be compared: {error}."
            tone = "error" if tone == "error" else "warning"
    return {
        **blank(scene, verdict),
        "tone": tone,
        "findings": findings,
        "code": code.describe(scene),
        "onlyBaseline": scene.has_only_baseline,
        "start": _start(findings, mismatch),
        "run": run and _outline(run),
    }


def blank(scene: Scene, problem: str) -> Json:
    return {
        "verdict": problem,
        "tone": "error",
        "source": {"name": scene.file.name, "text": scene.file.text},
        "findings": [],
        "code": None,
        "stale": False,
        "onlyBaseline": False,
        "start": {},
        "run": None,
    }


def launch_choices(runs: Sequence[Run], shown: Run | None) -> list[Json]:
    listed = {*runs[-_MOST_CHOICES:], *([shown] if shown else [])}
    return [{"id": run.id, "label": run_label(run)} for run in sorted(listed, key=lambda r: r.id)]


def run_label(run: Run) -> str:
    total = max(HISTORY.launched.get(run.subject.function, 0), run.number)
    found = "".join(f", {finding.code}" for finding in run.findings[:1])
    return f"launch {run.number:,} of {total:,}: {words.blocks_of_threads(run.geometry)}{found}"


def _outline(run: Run) -> Json:
    grid, block, _ = run.geometry
    on_gpu = not run.base and run.launch.backend != "reference"
    return {"grid": grid, "block": block, "replayable": run.replayable, "onGpu": on_gpu}


def _describe(problems: Sequence[Diagnostic], scene: Scene) -> list[Json]:
    errors_first = sorted(dict.fromkeys(problems), key=lambda each: each.severity != "error")
    return [describe_finding(problem, scene) for problem in errors_first[:_MOST_FINDINGS]]


def _failed_edit(scene: Scene) -> Json:
    errors = sum(each.severity == "error" for each in scene.errors)
    verdict = f"The edited source has {words.count(errors, 'error')}."
    return {**blank(scene, verdict), "findings": _describe(scene.errors, scene), "stale": True}


def _start(findings: list[Json], mismatch: Mismatch | None) -> Json:
    """The traits to open on."""
    start: Json = {}
    if mismatch and mismatch.wrong:
        start |= {"array": mismatch.name, "element": mismatch.first}
        if not findings or findings[0]["tone"] != "error":
            return start | {"tab": "memory"}
    for finding in findings[:1]:
        start["line"] = finding["place"] and finding["place"][0]
        for witness in finding["witnesses"][:1]:
            start |= {
                "block_idx": witness["block"],
                "thread_idx": witness["thread"],
                "zoom": "warp",
            }
    return start


def _preview_verdict(scene: Scene) -> tuple[str, str]:
    if scene.inspection.blockers:
        return "This kernel runs only on the CPU reference.", "warning"
    if scene.plan:
        how = (
            "by the plan drawn below" if scene.plan.steps else "launch by launch, with no GPU plan"
        )
        return f"The graph `{scene.plan.name}` runs this kernel, {how}.", "plain"
    compiled = f"Compiled for blocks of {words.count(scene.block, 'thread')}"
    if scene.remark:
        return f"{compiled}, but not run: {scene.remark}.", "plain"
    return f"{compiled}; launch it to see what it does.", "plain"


def _run_verdict(scene: Scene, findings: list[Json], mismatch: Mismatch | None) -> tuple[str, str]:
    run = scene.played_run
    ran = _what_ran(run)
    worst = findings[0] if run.findings else None
    if mismatch and mismatch.wrong and not (worst and worst["tone"] == "error"):
        return f"{ran}, and {_share(mismatch)} wrong.", "error"
    if worst:
        more = len(run.findings) - 1
        rest = f", and {words.count(more, 'more problem')}" * bool(more)
        return f"{ran} and found {_problem(worst, run)}{rest}.", worst["tone"]
    if mismatch:
        checks = "found nothing wrong" if run.checked else "did not cover it"
        return f"{ran}: the result is as expected, and the checks {checks}.", "good"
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
