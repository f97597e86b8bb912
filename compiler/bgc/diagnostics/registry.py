"""Every diagnostic code, gathered from the modules of `codes`."""

from __future__ import annotations

import importlib
import pkgutil

from bgc.diagnostics import codes
from bgc.diagnostics.diagnostic import Code


def all_codes() -> dict[str, Code]:
    """The codes by name, in alphabetical order."""
    found: dict[str, Code] = {}
    for module in pkgutil.iter_modules(codes.__path__, f"{codes.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Code):
                found[value.name] = value
    return dict(sorted(found.items()))


def by_family() -> dict[str, list[Code]]:
    families: dict[str, list[Code]] = {}
    for code in all_codes().values():
        families.setdefault(code.family, []).append(code)
    return dict(sorted(families.items()))
