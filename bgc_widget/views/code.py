"""The IR, the WGSL, the bindings and the lowering plan."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from bgc.analysis.geometry import static_shared_bytes
from bgc.diagnostics import SourceFile
from bgc.runtime.inspection import Listing
from bgc_widget.scene import Scene
from bgc_widget.views import words
from bgc_widget.views.plan_graph import plan_graph
from bgc_widget.views.words import Json

MOST_ROWS = 2000
_SUPPORT_TONES = {"native": "good", "polyfill": "warning"}
_BINDING_ROLES = {
    "parameters": "the scalar arguments",
    "status": "faults and printf",
    "scratch": "what workgroup memory cannot hold",
}


def describe(scene: Scene) -> Json:
    inspection = scene.inspection
    shader_note = "the shader that ran" if scene.shader_ran else "what a GPU would run"
    return {
        "line": scene.subject.function.span.line,
        "facts": list(_facts(scene)),
        "ir": _listing(inspection.ir, scene.file, "as the compiler reads it"),
        "wgsl": _listing(
            inspection.wgsl, scene.file, shader_note if inspection.wgsl.text else "none"
        ),
        "bindings": [_binding(binding, inspection.ir) for binding in inspection.bindings],
        "features": _features(inspection.lowering),
        "target": f"for {inspection.target}",
        "graph": plan_graph(scene.plan.to_json() if scene.plan else inspection.plan),
    }


def _facts(scene: Scene) -> Iterator[str]:
    inspection, dynamic = scene.inspection, scene.run.geometry.shared_bytes if scene.run else 0
    shared = static_shared_bytes(scene.subject.function) + dynamic
    if inspection.workgroup_size:
        yield f"workgroup size {words.shape(inspection.workgroup_size)}"
    yield f"{words.amount(shared) if shared else 'no'} shared memory"
    if inspection.workgroup_size and inspection.workgroup_bytes != shared:
        yield f"{words.amount(inspection.workgroup_bytes)} workgroup memory"
    yield words.count(inspection.barriers, "barrier")
    if inspection.plan:
        yield inspection.plan["kind"]


def _listing(listing: Listing, file: SourceFile, note: str) -> Json:
    lines = listing.text.rstrip().split("\n")
    if len(lines) > MOST_ROWS:
        note = f"the first {MOST_ROWS:,} of {len(lines):,} lines"
    places = [words.place(span, file) for span in listing.spans[:MOST_ROWS]]
    return {"text": "\n".join(lines[:MOST_ROWS]), "places": places, "note": note}


def _binding(binding: Mapping[str, Any], ir: Listing) -> Json:
    held = set(binding["holds"].split(", "))
    lines = {
        span.line
        for text, span in zip(ir.text.split("\n"), ir.spans, strict=False)
        if span and held.intersection(re.findall(r"(?<![.\w])\w+", text))
    }
    others = binding["holds"] if held != {binding["name"]} else ""
    return {
        "tag": binding["access"],
        "tone": "plain",
        "title": f"`@{binding['binding']} {binding['name']}: {binding['type']}`",
        "detail": _BINDING_ROLES.get(binding["kind"], f"holds {others}" if others else ""),
        "lines": sorted(lines),
    }


def _features(uses: Iterable[Mapping[str, Any]]) -> list[Json]:
    """One entry for each feature, with all of its lines, by family."""
    entries: dict[str, Json] = {}
    for use in sorted(uses, key=lambda use: (use["family"], use["line"] or 0)):
        cost = "" if use["cost"] == "none" else f". Cost: {use['cost']}"
        fresh = {
            "tag": use["support"],
            "tone": _SUPPORT_TONES.get(use["support"], "error"),
            "title": f"{use['family']} / {use['feature']}",
            "detail": use["how"] + cost,
            "lines": [],
        }
        lines = entries.setdefault(use["feature"], fresh)["lines"]
        if use["line"] and use["line"] not in lines:
            lines.append(use["line"])
    return list(entries.values())
