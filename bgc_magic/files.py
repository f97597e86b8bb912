"""The source that earlier cells saved."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from IPython.core.error import UsageError

from bgc.diagnostics import SourceFile, source_file

SHARED = "shared"
_MARK = "// Written by %%cuda --name"


class SavedFiles:
    """`named` holds the cells with a `--name`, and `groups` those of `%%cuda_group_save`."""

    def __init__(self) -> None:
        self.named: dict[str, str] = {}
        self.groups: dict[str, dict[str, str]] = {}

    def group(self, name: str) -> dict[str, str]:
        if name not in self.groups:
            raise UsageError(f"There is no group '{name}'. Fill it with %%cuda_group_save first.")
        return self.groups[name]

    def headers(self, own: Mapping[str, str]) -> dict[str, str]:
        return {**self.named, **self.groups.get(SHARED, {}), **own}

    def sources(self, own: Mapping[str, str]) -> list[SourceFile]:
        """The `.cu` files among `own` and in the shared group."""
        files = {**self.groups.get(SHARED, {}), **own}
        return [source_file(name, text) for name, text in files.items() if name.endswith(".cu")]


def write_to_src(name: str, text: str) -> str:
    """Older notebooks go on to `!nvcc src/NAME`. Returns a sentence on what was done."""
    path = Path("src", name)
    try:
        if path.exists() and not path.read_text("utf-8", "replace").startswith(_MARK):
            return f"Saved {name} for later cells. {path} is another file, and was left as it is."
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_MARK + text, "utf-8")  # On the line that the magic had.
    except OSError as error:
        return f"Saved {name} for later cells, but cannot write {path}: {error.strerror}."
    return f"Saved {name} for later cells, and as {path}."
