"""<stdio.h>, but for the formatted functions."""

from __future__ import annotations

import re
from typing import IO

from bgc.program.files import EOF, FILE_BYTES, STDERR, STDOUT
from bgc.program.libc.errors import errno_text, setting_errno
from bgc.program.libc.paths import path_at
from bgc.program.process import Process, supplies

_LINE = re.compile(rb"[^\n]*")


def _open(process: Process, path: int, mode: int) -> IO[bytes]:
    letters = process.memory.string(mode).decode("latin-1")
    access = "x" if letters[:1] == "w" and "x" in letters else letters[:1]
    return open(path_at(process, path), access + "b" + "+" * ("+" in letters))


def _new_file(process: Process, disk: IO[bytes]) -> int:
    descriptor = process.files.add(disk)
    if pointer := process.memory.allocate(FILE_BYTES, "FILE"):
        process.memory.store("4i", pointer, descriptor, 0, 0, 0)
    return pointer


@supplies("fopen")
def fopen(process: Process, path: int, mode: int) -> int:
    with setting_errno(process):
        return _new_file(process, _open(process, path, mode))
    return 0


@supplies("freopen")
def freopen(process: Process, path: int, mode: int, file: int) -> int:
    descriptor = process.files.descriptor(file)
    with setting_errno(process):
        process.files.remove(descriptor)
        process.files.add(_open(process, path, mode), descriptor)
        return file
    return 0


@supplies("tmpfile")
def tmpfile(process: Process) -> int:
    import tempfile

    with setting_errno(process):
        return _new_file(process, tempfile.TemporaryFile())
    return 0


@supplies("fclose")
def fclose(process: Process, file: int) -> int:
    descriptor = process.files.descriptor(file)
    with setting_errno(process):
        process.files.remove(descriptor)
        if descriptor > STDERR:
            process.machine.free(file, process.machine.caller)
        return 0
    return EOF


@supplies("fflush", quick=True)
def fflush(process: Process, file: int) -> int:
    with setting_errno(process):
        if not file:
            process.files.flush()
        elif disk := process.files.at(file).disk:
            disk.flush()
        return 0
    return EOF


@supplies("__bgc_read", quick=True)
def fread(process: Process, to: int, size: int, count: int, file: int) -> int:
    # One byte more than fits is enough to show an overflow.
    data = process.files.at(file).read(min(size * count, max(process.memory.room(to), 0) + 1))
    process.memory.write(to, data)
    process.files.lend_for_reading(file)
    return len(data) // size


@supplies("__bgc_write", quick=True)
def fwrite(process: Process, source: int, size: int, count: int, file: int) -> int:
    written = process.files.at(file).write(process.memory.read(source, size * count))
    if written:
        process.files.lend_for_writing(file)
    return count if written else 0


@supplies("fseek", quick=True)
def fseek(process: Process, file: int, offset: int, origin: int) -> int:
    with setting_errno(process):
        process.files.at(file).seek(offset, origin)
        return 0
    return -1


@supplies("ftell", quick=True)
def ftell(process: Process, file: int) -> int:
    with setting_errno(process):
        return process.files.at(file).tell()
    return -1


@supplies("feof", quick=True)
def feof(process: Process, file: int) -> int:
    return int(process.files.at(file).at_end)


@supplies("ferror", quick=True)
def ferror(process: Process, file: int) -> int:
    return int(process.files.at(file).failed)


@supplies("clearerr", quick=True)
def clearerr(process: Process, file: int) -> None:
    opened = process.files.at(file)
    opened.at_end = opened.failed = False


@supplies("__bgc_get_byte", quick=True)
def get_byte(process: Process, file: int) -> int:
    opened = process.files.at(file)
    if not opened.ahead and not opened.fill():
        return EOF
    byte = opened.read(1)[0]
    process.files.lend_for_reading(file)
    return byte


@supplies("__bgc_unget_byte", quick=True)
def unget_byte(process: Process, byte: int, file: int) -> int:
    opened = process.files.at(file)
    if byte == EOF:
        return EOF
    opened.ahead.insert(0, byte & 0xFF)
    opened.at_end = False
    return byte & 0xFF


@supplies("__bgc_put_byte", quick=True)
def put_byte(process: Process, byte: int, file: int) -> int:
    opened = process.files.at(file)
    if not opened.write(bytes([byte & 0xFF])):
        return EOF
    process.files.lend_for_writing(file)
    return byte & 0xFF


@supplies("fgets", quick=True)
def fgets(process: Process, to: int, size: int, file: int) -> int:
    opened, most = process.files.at(file), max(size - 1, 0)
    line = opened.read(min(opened.run_length(_LINE, most) + 1, most))
    if not line and size != 1:
        return 0
    process.memory.write(to, line + b"\0")
    return to


@supplies("fputs", quick=True)
def fputs(process: Process, text: int, file: int) -> int:
    return 1 if process.files.at(file).write(process.memory.string(text)) else EOF


@supplies("puts", quick=True)
def puts(process: Process, text: int) -> int:
    line = process.memory.string(text) + b"\n"
    return len(line) if process.files[STDOUT].write(line) else EOF


@supplies("perror")
def perror(process: Process, prefix: int) -> None:
    start = process.memory.string(prefix) if prefix else b""
    process.files[STDERR].write((start + b": " if start else b"") + errno_text(process) + b"\n")
