"""How a cell fails: with a message, and never with a traceback through bgc."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.core.error import UsageError

from bgc.diagnostics import Diagnostic
from bgc.diagnostics.diagnostic import DiagnosticError
from bgc.diagnostics.internal import internal_error, wants_traceback


class ProgramError(DiagnosticError):
    """A program was stopped or did not return 0. `status` is what `bgc run` would exit with."""

    def __init__(self, *diagnostics: Diagnostic, status: int = 1) -> None:
        super().__init__(*diagnostics)
        self.status = status


@contextmanager
def without_tracebacks() -> Iterator[None]:
    try:
        yield
    except (DiagnosticError, UsageError):
        raise
    except KeyboardInterrupt as interrupt:
        vars(interrupt)["_render_traceback_"] = lambda: ["KeyboardInterrupt: the cell was stopped"]
        raise
    except Exception as error:
        if wants_traceback():
            raise
        raise DiagnosticError(internal_error(error)) from error
