"""From a scene to what the front end draws. frontend/src/inspector/types.ts describes the data.

Nothing here raises: no cell fails because of what it would have shown.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bgc.diagnostics import source_file
from bgc_widget.scene import Scene
from bgc_widget.views import comparison, cost, diffs, memory, origins, overview, threads
from bgc_widget.views.overview import launch_choices
from bgc_widget.views.words import Json, explain

__all__ = ["answer", "draw", "launch_choices"]

_EDITOR = Path(__file__).parents[1] / "static/editor.js"
_ids = itertools.count()

_TOPICS: dict[str, Callable[..., Any]] = {
    "editor": lambda _: _EDITOR.read_text("utf-8"),
    "passes": diffs.passes,
    "diff": diffs.pass_diff,
    "timeline": threads.timeline,
    "step": threads.step,
    "arrays": memory.arrays,
    "picture": memory.picture,
    "close_up": memory.close_up,
    "origin": origins.origin,
    "costs": cost.costs,
    "comparison": comparison.comparison,
}


def draw(scene: Scene, edit: str | None, last: Json) -> tuple[Scene, Json]:
    """While an edit does not compile, the code of the `last` view stays."""
    try:
        scene = (scene if edit is None else scene.edited(edit)).played()
        view = overview.view(scene)
    except Exception as error:
        file = scene.file if edit is None else source_file(scene.file.name, edit)
        scene = replace(scene, file=file, run=None)
        view = overview.blank(scene, explain(error))
    if scene.errors:
        view["code"] = last.get("code")
    return scene, {**view, "id": next(_ids)}


def answer(scene: Scene, topic: str, arguments: Json) -> tuple[Json, list[bytes]]:
    """The content of a message, and its binary part."""
    try:
        value = _TOPICS[topic](scene, **arguments)
    except KeyboardInterrupt:
        return {"error": "Interrupted."}, []
    except Exception as error:
        return {"error": explain(error)}, []
    data = [value.pop("bytes")] if isinstance(value, dict) and "bytes" in value else []
    return {"value": value}, data
