"""From what the compiler knows of a kernel to a view."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from bgc.diagnostics import Diagnostic, SourceFile, Span
from bgc.runtime import Launch
from bgc.runtime.inspection import Inspection, Listing
from bgc_widget.highlight import highlight
from bgc_widget.view import PANE_TITLES, CodeRow, Entry, Pane, Tone, View

MAX_ROWS = 2000
_MAX_STEPS = 20
_SUPPORT_TONES: dict[str, Tone] = {"native": "good", "polyfill": "warning"}
_BINDING_ROLES = {"status": "faults and printf", "scratch": "what workgroup memory cannot hold"}


def describe(inspection: Inspection, launch: Launch | None) -> View:
    """`launch` is the one that `inspection` came from, if any."""
    problems = [*(launch.findings if launch else ()), *inspection.blockers, *inspection.warnings]
    verdict, tone = _launch_verdict(launch) if launch else _preview_verdict(inspection)
    on_cpu = launch is not None and launch.backend == "reference"
    bindings = [_binding(binding, inspection.ir) for binding in inspection.bindings]
    plan = [*_steps(inspection.plan.get("steps", ())[:_MAX_STEPS]), *_features(inspection.lowering)]
    derived = [
        _code_pane("ir", inspection.ir, "ir", "as the front end reads it"),
        _code_pane("wgsl", inspection.wgsl, "wgsl", "what a GPU would run" if on_cpu else ""),
        _pane("bindings", "group 0", entries=bindings),
        _pane("plan", inspection.target, entries=plan),
    ]
    findings = [_finding(problem, inspection) for problem in dict.fromkeys(problems)]
    return View(
        verdict=verdict,
        tone=tone,
        facts=list(_facts(inspection)),
        findings=findings,
        panes=[_source_pane(inspection, derived, findings), *derived],
    )


def describe_failure(message: str) -> View:
    panes = [_pane(name, "") for name in PANE_TITLES]
    return View(verdict=message, tone="error", facts=[], findings=[], panes=panes)


def _launch_verdict(launch: Launch) -> tuple[str, Tone]:
    where = "the CPU reference" if launch.backend == "reference" else launch.backend
    ran = f"Ran {_count(launch.grid, 'block')} of {_count(launch.block, 'thread')} on {where}"
    for severity in ("error", "warning"):
        if found := sum(finding.severity == severity for finding in launch.findings):
            return f"{ran}, with {_count([found], severity)}.", severity
    if launch.checked:
        return f"{ran}. The checks found nothing wrong.", "good"
    return f"{ran}, unchecked.", "plain"


def _preview_verdict(inspection: Inspection) -> tuple[str, Tone]:
    if inspection.blockers:
        return "This kernel runs only on the CPU reference.", "warning"
    threads = _count(inspection.block, "thread")
    return f"A preview for blocks of {threads}. Launch it to see what runs.", "plain"


def _facts(inspection: Inspection) -> Iterator[str]:
    if inspection.workgroup_size:
        yield f"workgroup {_shape(inspection.workgroup_size)}"
        yield f"{inspection.workgroup_bytes:,} B shared"
    yield _count([inspection.barriers], "barrier")
    if inspection.plan:
        yield inspection.plan["kind"]


def _shape(size: Sequence[int]) -> str:
    """Without the dimensions of 1 at its end."""
    if len(size) > 1 and size[-1] == 1:
        return _shape(size[:-1])
    return "\N{MULTIPLICATION SIGN}".join(f"{n:,}" for n in size)


def _count(size: Sequence[int], noun: str) -> str:
    return f"{_shape(size)} {noun}{'s' * (math.prod(size) != 1)}"


def _pane(
    name: str, note: str, code: Iterable[CodeRow] = (), entries: Iterable[Entry] = ()
) -> Pane:
    return Pane(id=name, title=PANE_TITLES[name], note=note, code=[*code], entries=[*entries])


def _code_pane(name: str, listing: Listing, language: str, note: str, skip: int = 0) -> Pane:
    """Shows at most MAX_ROWS lines, after the first `skip`."""
    texts = listing.text.rstrip().split("\n") if listing.text else []
    end = min(skip + MAX_ROWS, len(texts))
    if len(texts) > MAX_ROWS:
        note = f"lines {skip + 1:,} to {end:,} of {len(texts):,}"
    styled = highlight("\n".join(texts[skip:end]), language)
    rows = [
        CodeRow(number=index + 1, tokens=tokens, lines=[line] if line else [])
        for index, tokens, line in zip(range(skip, end), styled, listing.lines[skip:], strict=False)
    ]
    return _pane(name, note, code=rows)


def _source_pane(inspection: Inspection, derived: Iterable[Pane], findings: list[Entry]) -> Pane:
    """Only a line that something came from can be selected."""
    linked = {line for pane in derived for row in pane["code"] for line in row["lines"]}
    linked.update(line for finding in findings for line in finding["lines"])
    text = inspection.source
    count = text.count("\n") + 1
    file = SourceFile("", text)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    spans = (Span(file, at, at) if n in linked else None for n, at in enumerate(starts, 1))
    listing = Listing(text, tuple(spans))
    skip = min(linked, default=1) - 1 if count > MAX_ROWS else len(text) - len(text.lstrip("\n"))
    return _code_pane("source", listing, "cuda", inspection.source_name, skip)


def _binding(binding: Mapping[str, Any], ir: Listing) -> Entry:
    held = set(binding["holds"].split(", "))
    lines = {
        line
        for text, line in zip(ir.text.split("\n"), ir.lines, strict=False)
        if line and held.intersection(re.findall(r"(?<![.\w])\w+", text))
    }
    others = binding["holds"] if held != {binding["name"]} else ""
    return Entry(
        tag=binding["access"],
        tone="plain",
        title=f"@{binding['binding']} {binding['name']}: {binding['type']}",
        detail=_BINDING_ROLES.get(binding["kind"], f"holds {others}" if others else ""),
        lines=sorted(lines),
    )


def _steps(steps: Iterable[Mapping[str, Any]]) -> Iterator[Entry]:
    for step in steps:
        inner = ", ".join(each["op"] for each in step.get("steps", ())[:_MAX_STEPS])
        detail = _count(step["groups"], "workgroup") if "groups" in step else inner
        yield Entry(tag="step", tone="plain", title=step["op"], detail=detail, lines=[])


def _features(uses: Iterable[Mapping[str, Any]]) -> Iterable[Entry]:
    """One entry for each feature, with all of its lines, by family."""
    entries: dict[str, Entry] = {}
    for use in sorted(uses, key=lambda use: (use["family"], use["line"] or 0)):
        cost = "" if use["cost"] == "none" else f". Cost: {use['cost']}"
        fresh = Entry(
            tag=use["support"],
            tone=_SUPPORT_TONES.get(use["support"], "error"),
            title=f"{use['family']} / {use['feature']}",
            detail=use["how"] + cost,
            lines=[],
        )
        lines = entries.setdefault(use["feature"], fresh)["lines"]
        if use["line"] and use["line"] not in lines:
            lines.append(use["line"])
    return entries.values()


def _finding(finding: Diagnostic, inspection: Inspection) -> Entry:
    spans = [finding.span, *(label.span for label in finding.labels)]
    lines = [span.line for span in spans if span.file.name == inspection.source_name]
    return Entry(
        tag=finding.code,
        tone=finding.severity,
        title=finding.message,
        detail=finding.hint,
        lines=list(dict.fromkeys(lines)),
    )
