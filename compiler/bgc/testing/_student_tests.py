"""Runs a student's own test on a correct kernel and on faulty ones."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout

import bgc
from bgc.runtime.options import Options
from bgc.testing._candidate import Candidate
from bgc.testing._cases import Case
from bgc.testing._mark import Shortfall


def surviving(
    test: Callable[[bgc.Kernel], object],
    correct: Candidate,
    bugs: Mapping[str, Candidate],
    options: Options,
    case: Case,
) -> list[str]:
    """The bugs that `test` lets through. Each kernel starts with the variables of `case`."""

    def objection(candidate: Candidate) -> BaseException | None:
        kernel = candidate.fresh(options, case)
        try:
            with redirect_stdout(io.StringIO()):
                test(kernel)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # What pytest.fail raises is no Exception.
            return error
        return None

    _require_none(objection(correct))
    survivors = [name for name, bug in bugs.items() if objection(bug) is None]
    _require_none(objection(correct))  # Or a test could pass once, and fail from then on.
    return survivors


def _require_none(objection: BaseException | None) -> None:
    if isinstance(objection, NotImplementedError):
        raise Shortfall("not-implemented", "not implemented yet")
    if objection is not None:
        reason = f"{type(objection).__name__}: {objection}"
        raise Shortfall("wrong", f"the test rejects a correct kernel\n{reason}")
