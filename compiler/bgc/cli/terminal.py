"""Diagnostics on stderr, and the exit status for each way that a command can end."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bgc.cache import BadSetting
from bgc.diagnostics import CompileError, Diagnostic, KernelError, render
from bgc.diagnostics.internal import internal_error, wants_traceback

FAILED = 1
NOT_COMPILED = 2
INTERNAL = 70
INTERRUPTED = 130
BROKEN_PIPE = 141


class UsageError(Exception):
    """The command line asks for something that cannot be done."""


def positive_integer(text: str) -> int:
    """A `type` for argparse."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A file that cannot be written is a fault of the command line."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot write '{path}': {error.strerror}") from None


def write_file(path: Path, text: str, mode: str = "w") -> None:
    with writing(path), path.open(mode, encoding="utf-8") as stream:
        stream.write(text)


def show(diagnostics: Iterable[Diagnostic]) -> None:
    color = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    for diagnostic in diagnostics:
        print(render(diagnostic, color), file=sys.stderr)


def exit_status(command: Callable[[], int]) -> int:
    try:
        status = command()
        sys.stdout.flush()
    except (UsageError, BadSetting) as error:
        print(f"bgc: error: {error}", file=sys.stderr)
        return NOT_COMPILED
    except (CompileError, KernelError) as error:
        show(error.diagnostics)
        return NOT_COMPILED if isinstance(error, CompileError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except Exception as error:
        if wants_traceback():
            raise
        show([internal_error(error)])
        return INTERNAL
    return status
