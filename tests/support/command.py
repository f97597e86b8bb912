"""The `bgc` command, in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from bgc.cli import main


def bgc_command(*words, stdin=""):
    words = [str(word) for word in words]
    stdout, stderr = _stream(), _stream()
    with redirect_stdout(stdout), redirect_stderr(stderr), patch("sys.stdin", _stream(stdin)):
        try:
            status = main(words)
        except SystemExit as exit_:
            status = exit_.code
    texts = (stream.buffer.getvalue().decode(errors="replace") for stream in (stdout, stderr))
    return CompletedProcess(["bgc", *words], status, *texts)


def _stream(text=""):
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
