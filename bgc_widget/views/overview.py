"""What is sent unasked: the verdict, the findings and the code."""

from __future__ import annotations

from collections.abc import Sequence

from bgc.diagnostics import Diagnostic
from bgc_widget.history import HISTORY
from bgc_widget.runs import Run
from bgc_widget.scene import Scene
from bgc_widget.views import code, verdicts, words
from bgc_widget.views.arrays import Mismatch, first_mismatch
from bgc_widget.views.findings import describe_finding
from bgc_widget.views.words import Json

_MOST_FINDINGS = 20
_MOST_CHOICES = 20


def view(scene: Scene) -> Json:
    if scene.errors:
        return _failed_edit(scene)
    if scene.run is None:
        verdict, tone = verdicts.on_preview(scene)
        return {**blank(scene, verdict), "tone": tone, **_compiled(scene)}
    shown = _ran(scene, scene.run)
    try:
        compiled = _compiled(scene)
    except Exception as error:  # What the run did needs no shader.
        return {**shown, "noCode": words.explain(error)}
    known = [(each["code"], each["place"]) for each in shown["findings"]]
    more = [each for each in compiled["findings"] if (each["code"], each["place"]) not in known]
    return {**shown, **compiled, "findings": shown["findings"] + more}


def _compiled(scene: Scene) -> Json:
    inspection = scene.inspection
    problems = [*scene.warnings, *inspection.blockers, *inspection.warnings]
    return {
        "findings": _describe(problems, scene),
        "code": code.describe(scene),
        "onlyBaseline": scene.has_only_baseline,
    }


def _ran(scene: Scene, run: Run) -> Json:
    findings, (grid, block, _) = _describe(run.findings, scene), run.geometry
    try:
        mismatch, trouble = first_mismatch(scene), ""
    except ValueError as error:
        mismatch, trouble, scene.expected = None, f" Its result cannot be compared: {error}.", {}
    verdict, tone = verdicts.on_run(run, findings, mismatch)
    return {
        **blank(scene, verdict + trouble),
        "tone": "warning" if trouble and tone != "error" else tone,
        "findings": findings,
        "start": _start(findings, mismatch),
        "run": {"grid": grid, "block": block, "replayable": run.replayable, "onGpu": run.on_gpu},
    }


def blank(scene: Scene, problem: str) -> Json:
    return {
        "verdict": problem,
        "tone": "error",
        "source": {"name": scene.file.name, "text": scene.file.text},
        "findings": [],
        "code": None,
        "noCode": "There is nothing to show until the problem above is solved.",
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
