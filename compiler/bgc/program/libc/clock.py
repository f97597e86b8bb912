"""<time.h>."""

from __future__ import annotations

import time
from collections.abc import Callable

from bgc.program.libc.errors import setting_errno
from bgc.program.process import Process, supplies

_REALTIME = 0
_CPU_CLOCKS = (2, 3)
_TM, _TM_BYTES = "9i", 36

Date = tuple[int, int, int, int, int, int, int, int, int]


@supplies("__bgc_nanoseconds", quick=True)
def nanoseconds(process: Process, clock: int) -> int:
    now = time.time_ns() if clock == _REALTIME else time.perf_counter_ns()
    # CUDA spins while it waits, so there too a program's processor time follows the wall clock.
    start = process.started if clock in _CPU_CLOCKS else 0
    return now - start - int(process.gpu.overhead * 1e9)


@supplies("__bgc_sleep")
def sleep(process: Process, seconds: float) -> None:
    process.console.flush()
    with setting_errno(process):
        time.sleep(seconds)


def _load_date(process: Process, pointer: int) -> Date:
    fields = process.memory.load(_TM, pointer)
    second, minute, hour, day, month, year, weekday, yearday, summer = fields
    return year + 1900, month + 1, day, hour, minute, second, (weekday - 1) % 7, yearday + 1, summer


def _store_date(process: Process, pointer: int, date: time.struct_time) -> None:
    year, month, day, hour, minute, second, weekday, yearday, summer = date
    fields = second, minute, hour, day, month - 1, year - 1900, (weekday + 1) % 7, yearday - 1
    process.memory.store(_TM, pointer, *fields, summer)


def _split(process: Process, moment: int, convert: Callable[[int], time.struct_time]) -> int:
    pointer = process.static_buffer("tm", _TM_BYTES)
    with setting_errno(process):
        _store_date(process, pointer, convert(*process.memory.load("q", moment)))
        return pointer
    return 0


@supplies("gmtime")
def gmtime(process: Process, moment: int) -> int:
    return _split(process, moment, time.gmtime)


@supplies("localtime")
def localtime(process: Process, moment: int) -> int:
    return _split(process, moment, time.localtime)


@supplies("mktime")
def mktime(process: Process, date: int) -> int:
    with setting_errno(process):
        moment = int(time.mktime(_load_date(process, date)))
        _store_date(process, date, time.localtime(moment))
        return moment
    return -1


@supplies("strftime")
def strftime(process: Process, to: int, size: int, format: int, date: int) -> int:
    with setting_errno(process):
        template = process.memory.string(format).decode()
        text = time.strftime(template, _load_date(process, date)).encode()
        if len(text) < size:
            process.memory.write(to, text + b"\0")
            return len(text)
    return 0


@supplies("asctime")
def asctime(process: Process, date: int) -> int:
    pointer = process.static_buffer("asctime", 64)
    with setting_errno(process):
        process.memory.write(pointer, time.asctime(_load_date(process, date)).encode() + b"\n\0")
        return pointer
    return 0
