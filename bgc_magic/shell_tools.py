"""`!nvcc` and its companions, on a machine that has none."""

from __future__ import annotations

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from bgc.cli.toolkit import write_tools


def offer_shell_tools() -> None:
    if os.name != "posix" or shutil.which("nvcc"):
        return
    folder = tempfile.mkdtemp(prefix="bgc-tools-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_tools(Path(folder))
    # Last, so that a real tool is always found first.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), folder])
