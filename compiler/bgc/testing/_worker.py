"""The process that marks one submission. It reads the work on stdin, and prints each mark."""

from __future__ import annotations

import faulthandler
import json
import pickle
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict

import bgc
from bgc.diagnostics import CompileError, Diagnostic, SourceFile
from bgc.testing._candidate import not_compiled
from bgc.testing._exercise import Exercise
from bgc.testing._mark import Mark, Shortfall
from bgc.testing._submissions import COMPILED, Paper

_COMPILER_MEMORY = 1 << 30


def main() -> None:
    paper: Paper
    paper, source = pickle.load(sys.stdin.buffer)
    faulthandler.dump_traceback_later(paper.timeout, exit=True)
    compiled: bgc.Module | Shortfall
    try:
        compiled = _compile(source, paper.headers)
    except Shortfall as shortfall:
        compiled = shortfall
    _say(COMPILED)
    for pickled in paper.exercises:
        faulthandler.dump_traceback_later(paper.timeout, exit=True)
        with redirect_stdout(sys.stderr):
            mark = _mark(pickle.loads(pickled), compiled)
        _say(json.dumps(asdict(mark)))


def _say(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.buffer.flush()


def _compile(source: SourceFile, headers: Mapping[str, str]) -> bgc.Module:
    """A submission may neither use nor quote another file, such as the model answer."""
    alone = Shortfall("compile-error", "a submission may #include only the headers that are given")

    def quotes_other_files(diagnostic: Diagnostic) -> bool:
        spans = [diagnostic.span, diagnostic.span.spelling, *(s for s, _ in diagnostic.labels)]
        files = (span.file for span in spans if span and not span.file.library)
        return any(file.name != source.name and file.name not in headers for file in files)

    try:
        with _memory_limited():
            module = bgc.compile([source], headers=headers)
    except MemoryError:
        raise Shortfall("compile-error", "the source takes too much memory to compile") from None
    except CompileError as error:
        if any(map(quotes_other_files, error.diagnostics)):
            raise alone from None
        raise not_compiled(error.diagnostics) from None
    if module.ir.included:
        raise alone
    return module


@contextmanager
def _memory_limited() -> Iterator[None]:
    """Only while compiling: launches have budgets, and reserve far more than they use."""
    if sys.platform != "linux":
        yield
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if not 0 <= soft < _COMPILER_MEMORY:
        resource.setrlimit(resource.RLIMIT_DATA, (_COMPILER_MEMORY, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def _mark(exercise: Exercise, compiled: bgc.Module | Shortfall) -> Mark:
    if isinstance(compiled, Shortfall):
        return exercise._nothing(compiled)
    try:
        kernel = compiled[exercise._kernel_name or ""]
    except KeyError as error:
        return exercise._nothing(Shortfall("not-implemented", error.args[0]))
    except CompileError as error:  # In an instance of a template.
        return exercise._nothing(not_compiled(error.diagnostics))
    return exercise.mark(kernel)


if __name__ == "__main__":
    main()
