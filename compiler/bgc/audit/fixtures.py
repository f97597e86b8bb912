"""The fixtures file: launches, and the outputs that they must give."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bgc.audit.results import Place
from bgc.ir import identifier

VERSION = 1
_REQUIRED = {
    "file": str,
    "kernel": str,
    "grid": int | list,
    "block": int | list,
    "arguments": dict,
    "expected": dict,
}
_OPTIONAL = {"cell": int, "line": int, "shared_bytes": int, "variables": dict}


class FixtureError(ValueError):
    pass


@dataclass(frozen=True)
class Expectation:
    values: Any
    rtol: float
    atol: float


@dataclass(frozen=True)
class Fixture:
    """Values stay as the JSON has them until the kernel's types are known."""

    label: str
    folder: Path
    file: Path
    kernel: str
    grid: int | list[int]
    block: int | list[int]
    arguments: dict[str, Any]
    expected: dict[str, Expectation]
    variables: dict[str, Any]
    shared_bytes: int = 0
    cell: int | None = None
    line: int | None = None

    def is_for(self, place: Place) -> bool:
        return (
            identifier(self.kernel) == place.name
            and self.cell in (None, place.cell)
            and self.line in (None, place.line)
            and self.file == Path(place.file).resolve()
        )


def read_fixtures(path: Path) -> tuple[Fixture, ...]:
    """Raises FixtureError."""
    try:
        document = json.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise FixtureError(f"cannot read '{path}': {error}") from None
    _check(document, str(path), {"version": int, "cases": list}, {})
    if document["version"] != VERSION:
        raise FixtureError(f"{path} has version {document['version']}, and bgc reads {VERSION}")
    return tuple(
        _fixture(case, f"{path}, case {number}", path.parent.resolve())
        for number, case in enumerate(document["cases"], 1)
    )


def _fixture(case: Any, label: str, folder: Path) -> Fixture:
    _check(case, label, _REQUIRED, _OPTIONAL)
    if not case["expected"]:
        raise FixtureError(f"{label} expects nothing")
    expected = {
        name: _expectation(each, f"{label}, '{name}'") for name, each in case["expected"].items()
    }
    try:
        file = (folder / case["file"]).resolve()
    except (ValueError, OSError, RuntimeError):
        raise FixtureError(f"{label}: 'file' is not a path") from None
    return Fixture(label, folder, **{"variables": {}, **case, "file": file, "expected": expected})


def _expectation(given: Any, label: str) -> Expectation:
    _check(given, label, {"values": object}, {"rtol": int | float, "atol": int | float})
    rtol, atol = given.get("rtol", 0), given.get("atol", 0)
    if not all(0 <= each < math.inf for each in (rtol, atol)):
        raise FixtureError(f"{label}: a tolerance is finite and not negative")
    return Expectation(given["values"], rtol, atol)


def _check(given: Any, label: str, required: dict[str, Any], optional: dict[str, Any]) -> None:
    known = required | optional
    if not isinstance(given, dict):
        raise FixtureError(f"{label} must be an object with {', '.join(required)}")
    for key in [*given, *required]:
        if key not in known:
            raise FixtureError(f"{label} has '{key}', which is not one of {', '.join(known)}")
        if key not in given:
            raise FixtureError(f"{label} has no '{key}'")
        if not isinstance(given[key], known[key]):
            raise FixtureError(f"{label}: '{key}' cannot be {json.dumps(given[key]):.40}")
