"""The printf and scanf families."""

from __future__ import annotations

import re

from bgc.printf import format_c
from bgc.program.files import STDOUT, File
from bgc.program.libc.errors import errno_text
from bgc.program.libc.scanf import scan
from bgc.program.process import Process, supplies

_ERRNO_CONVERSION = re.compile(rb"%%|(%-?\d{0,7}(?:\.\d*)?)m")  # It takes no argument.


def formatted(process: Process, format: int, slots: int) -> bytes:
    memory = process.memory

    def with_reason(match: re.Match[bytes]) -> bytes:
        if not match[1]:
            return match[0]
        reason = errno_text(process)
        return format_c(match[1] + b"s", [reason], memory.string).replace(b"%", b"%%")

    text = _ERRNO_CONVERSION.sub(with_reason, memory.string(format))
    return format_c(text, memory.slots(slots), memory.string, memory.write)


def _print(file: File, text: bytes) -> int:
    return len(text) if file.write(text) else -1


@supplies("printf", "vprintf", quick=True)
def printf(process: Process, format: int, slots: int) -> int:
    return _print(process.files[STDOUT], formatted(process, format, slots))


@supplies("fprintf", "vfprintf", quick=True)
def fprintf(process: Process, file: int, format: int, slots: int) -> int:
    return _print(process.files.at(file), formatted(process, format, slots))


@supplies("sprintf", "vsprintf", quick=True)
def sprintf(process: Process, to: int, format: int, slots: int) -> int:
    text = formatted(process, format, slots)
    process.memory.write(to, text + b"\0")
    return len(text)


@supplies("snprintf", "vsnprintf", quick=True)
def snprintf(process: Process, to: int, size: int, format: int, slots: int) -> int:
    text = formatted(process, format, slots)
    if size:
        process.memory.write(to, text[: size - 1] + b"\0")
    return len(text)


def _scan(process: Process, file: File, format: int, slots: int) -> int:
    targets = iter(process.memory.slots(slots))
    return scan(
        file,
        process.memory.string(format),
        lambda data: process.memory.write(next(targets, 0), data),
    )


@supplies("fscanf", "vfscanf", quick=True)
def fscanf(process: Process, file: int, format: int, slots: int) -> int:
    return _scan(process, process.files.at(file), format, slots)


@supplies("sscanf", quick=True)
def sscanf(process: Process, text: int, format: int, slots: int) -> int:
    file = File()
    file.ahead += process.memory.string(text)
    return _scan(process, file, format, slots)
