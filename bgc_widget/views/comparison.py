"""One run against another."""

from __future__ import annotations

from collections.abc import Iterator

from bgc.reference import ratios
from bgc_widget.history import HISTORY
from bgc_widget.runs import Run
from bgc_widget.scene import Scene
from bgc_widget.views import arrays, words
from bgc_widget.views.cost import basis
from bgc_widget.views.diffs import Line, diff
from bgc_widget.views.overview import run_label
from bgc_widget.views.words import Json

_MOST_CHOICES = 20
# Lanes times statements. Runs that do more are not played to the end just to compare results.
_MOST_WORK = 100_000_000
_LESS, _MORE = -1, 1

# For each row: its title, the figures that it adds up, and which way is better.
_FIGURES = (
    ("Global sectors moved", ("global_load_sectors", "global_store_sectors"), _LESS),
    ("Sectors beyond the ideal", ("wasted_sectors",), _LESS),
    ("Global loads a thread", ("global_loads_per_thread",), _LESS),
    ("Shared bank conflicts", ("shared_load_bank_conflicts", "shared_store_bank_conflicts"), _LESS),
    ("Atomics", ("atomics",), _LESS),
    ("Divergent branches", ("divergent_branches",), _LESS),
    ("Active lanes, of 32", ("lanes_per_statement",), _MORE),
    ("Statements run by warps", ("statements",), _LESS),
    ("Barriers met by warps", ("barriers",), _LESS),
    ("Flops a byte of global memory", ("arithmetic_intensity",), _MORE),
    ("GPU time, microseconds", ("microseconds",), _LESS),
)


def comparison(scene: Scene, against: int | None) -> Json:
    """By default against the run that this one varies, or else the kernel's previous or next."""
    run = scene.played_run
    others = [each for each in HISTORY.runs if each is not run and each.replayable]
    earlier = [each for each in reversed(others) if each.id < run.id]
    nearest = earlier + [each for each in others if each.id > run.id]
    namesakes = [each for each in nearest if each.subject.name == run.subject.name]
    chosen = [each for each in others if each.id == against]
    other = next(filter(None, [*chosen, run.base, *namesakes, *nearest]), None)
    if other is None:
        return {"choices": [], "against": None, "rows": [], "diff": [], "note": ""}
    choices = sorted({*others[-_MOST_CHOICES:], other}, key=lambda each: -each.id)
    before, after = _kernel_lines(other, scene), _kernel_lines(run, scene)
    return {
        "choices": [{"id": each.id, "label": _label(each, run)} for each in choices],
        "against": other.id,
        "rows": [*_outlines(other, run), *_figures(other, run), *_results(other, run)],
        "diff": diff(before, after) if other.subject.name == run.subject.name else [],
        "note": f"This run's figures are {basis(run.profile)}.",
    }


def _label(other: Run, run: Run) -> str:
    name = other.subject.name
    is_older = name == run.subject.name and other.subject.code is not run.launch.call.module
    return f"{name}{' (other source)' * is_older}, {run_label(other)}"


def _kernel_lines(run: Run, scene: Scene) -> list[Line]:
    lines = run.subject.file.text.rstrip().split("\n")
    is_shown = run is scene.run
    return [(text, (at, 0, 0) if is_shown else None) for at, text in enumerate(lines, 1)]


def _row(name: str, before: str, after: str, change: str = "", tone: str = "plain") -> Json:
    return {"name": name, "before": before, "after": after, "change": change, "tone": tone}


def _outlines(other: Run, run: Run) -> Iterator[Json]:
    def found(each: Run) -> str:
        codes = dict.fromkeys(finding.code for finding in each.findings)
        return ", ".join(codes) or ("none" if each.checked else "unchecked")

    yield _row("Launch", *(words.blocks_of_threads(each.geometry) for each in (other, run)))
    if other.findings and run.checked and not run.findings:
        yield _row("Findings", found(other), found(run), "solved", "good")
    elif run.findings and other.checked and not other.findings:
        yield _row("Findings", found(other), found(run), "new", "error")
    else:
        yield _row("Findings", found(other), found(run))


def _figures(other: Run, run: Run) -> Iterator[Json]:
    def figures(each: Run) -> dict[str, float]:
        profile = each.profile
        wasted = sum(one.cost - one.ideal for one in profile.accesses if one.space == "global")
        return {**profile.counters, **ratios(profile.counters), "wasted_sectors": wasted}

    old, new = figures(other), figures(run)
    if (then := other.launch.gpu_time) and (now := run.launch.gpu_time) and not run.base:
        old["microseconds"], new["microseconds"] = then * 1e6, now * 1e6
    for title, names, better in _FIGURES:
        before, after = (sum(each.get(name, 0) for name in names) for each in (old, new))
        if before or after:
            change = _change(before, after)
            verdict = "good" if (after - before) * better > 0 else "error"
            tone = "plain" if change == "same" else verdict
            yield _row(title, _number(before), _number(after), change, tone)


def _number(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


def _change(before: float, after: float) -> str:
    if not (before and after):
        return "new" if after else "gone"
    factor = max(after / before, before / after)
    way = "more" if after > before else "less"
    if factor >= 2:
        return f"{_number(factor)}\N{MULTIPLICATION SIGN} {way}"
    return f"{abs(after / before - 1):.0%} {way}" if factor >= 1.01 else "same"


def _results(other: Run, run: Run) -> Iterator[Json]:
    """For each array that both have and either changed."""
    if any(each.profile.counters["active_lanes"] > _MOST_WORK for each in (other, run)):
        return
    theirs = {buffer.name: buffer for buffer in other.replay.buffers}
    for buffer in run.replay.buffers:
        name, twin = buffer.name, theirs.get(buffer.name)
        if not (twin and buffer.size and (twin.dtype, twin.size) == (buffer.dtype, buffer.size)):
            continue
        old, new = (each.replay.after(name).reshape(-1) for each in (other, run))
        if _changes(other, name) or _changes(run, name):
            differing = int(arrays.wrong(new, old).sum())
            change = f"{differing:,} of {new.size:,} differ" if differing else "same"
            yield _row(f"Result in `{name}`", "", "", change, "warning" if differing else "plain")


def _changes(run: Run, name: str) -> bool:
    return run.replay.before(name).tobytes() != run.replay.after(name).tobytes()
