"""The parts of the C library that need the operating system, or that are shorter in Python."""

from bgc.program.libc import clock, formatted, numbers, paths, stdio, stdlib

__all__ = ["clock", "formatted", "numbers", "paths", "stdio", "stdlib"]
