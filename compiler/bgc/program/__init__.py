"""Runs a whole program: the C library and the CUDA runtime that its `main` calls."""

from bgc.program.console import Streams
from bgc.program.result import ProgramResult, compile_error_report
from bgc.program.run import run_program

__all__ = ["ProgramResult", "Streams", "compile_error_report", "run_program"]
