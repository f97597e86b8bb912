"""Calls that take a file's name and leave it closed."""

from __future__ import annotations

import errno
import os

from bgc.program.libc.errors import set_errno, setting_errno
from bgc.program.process import Process, supplies


def path_at(process: Process, pointer: int) -> str:
    return os.fsdecode(process.memory.string(pointer))


@supplies("remove")
def remove(process: Process, path: int) -> int:
    with setting_errno(process):
        os.remove(path_at(process, path))
        return 0
    return -1


@supplies("rename")
def rename(process: Process, old: int, new: int) -> int:
    with setting_errno(process):
        os.replace(path_at(process, old), path_at(process, new))
        return 0
    return -1


@supplies("mkdir")
def mkdir(process: Process, path: int, mode: int) -> int:
    with setting_errno(process):
        os.mkdir(path_at(process, path), mode)
        return 0
    return -1


@supplies("stat")
def stat(process: Process, path: int, result: int) -> int:
    with setting_errno(process):
        status = os.stat(path_at(process, path))
        process.memory.store("qqI", result, status.st_size, int(status.st_mtime), status.st_mode)
        return 0
    return -1


@supplies("access")
def access(process: Process, path: int, mode: int) -> int:
    name = path_at(process, path)
    if os.access(name, mode):
        return 0
    set_errno(process, errno.EACCES if os.path.exists(name) else errno.ENOENT)
    return -1


@supplies("getcwd")
def getcwd(process: Process, to: int, size: int) -> int:
    text = os.getcwdb() + b"\0"
    if not to:
        return process.memory.copy_of(text)
    if len(text) > size:
        set_errno(process, errno.ERANGE)
        return 0
    process.memory.write(to, text)
    return to
