"""The `%%cuda` magic and its relatives. Load them with `%load_ext bgc_magic`."""

from __future__ import annotations

from IPython.core.interactiveshell import InteractiveShell

from bgc_magic.defaults import Profiler, answer_for_nvcc4jupyter, set_defaults
from bgc_magic.errors import ProgramError
from bgc_magic.magics import CudaMagics
from bgc_magic.shell_tools import offer_shell_tools

__all__ = ["CudaMagics", "Profiler", "ProgramError", "load_ipython_extension", "set_defaults"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    # A reload keeps the settings, the saved files and the inspectors.
    magics = shell.magics_manager.registry.get(CudaMagics.__name__)
    shell.register_magics(magics or CudaMagics(shell))
    offer_shell_tools()
    answer_for_nvcc4jupyter()
