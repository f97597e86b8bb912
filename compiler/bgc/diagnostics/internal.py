"""How a failure of bgc itself reaches the user."""

from __future__ import annotations

import os

from bgc.diagnostics.codes.notebook import INTERNAL_ERROR
from bgc.diagnostics.diagnostic import Diagnostic
from bgc.diagnostics.source import NOWHERE


def internal_error(error: Exception) -> Diagnostic:
    return INTERNAL_ERROR.error(
        NOWHERE,
        f"bgc failed with {type(error).__name__}: {error}",
        "this is a bug in bgc; set BGC_TRACEBACK=1 to see where, and report it with the source",
    )


def wants_traceback() -> bool:
    return bool(os.environ.get("BGC_TRACEBACK"))
