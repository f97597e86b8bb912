"""The heap, the environment and the ways out of a program."""

from __future__ import annotations

import os
from typing import NoReturn

from bgc.diagnostics.codes import program as codes
from bgc.program.process import Exit, Process, supplies
from bgc.wasm import Fault

# What a shell that cannot find a command gives to `system`.
_COMMAND_NOT_FOUND = 127 << 8


@supplies("malloc_usable_size", quick=True)
def usable_size(process: Process, pointer: int) -> int:
    return process.memory.room(pointer)


@supplies("_Exit")
def exit(process: Process, status: int) -> NoReturn:
    raise Exit(status)


@supplies("abort")
def abort(process: Process) -> NoReturn:
    raise Fault(codes.ABORT.error(process.machine.caller, "the program aborted"))


@supplies("__bgc_unsupported_call")
def unsupported_call(process: Process, message: int) -> NoReturn:
    text = process.memory.string(message).decode()
    raise Fault(codes.UNSUPPORTED_CALL.error(process.machine.caller, text))


@supplies("__bgc_approximate_call")
def approximate_call(process: Process, message: int) -> None:
    text = process.memory.string(message).decode()
    process.findings.add(codes.APPROXIMATION.warning(process.machine.caller, text))


@supplies("system")
def system(process: Process, command: int) -> int:
    if not command:
        return 0
    message = "`system` did not run its command: programs cannot start other programs"
    process.findings.add(codes.UNSUPPORTED_CALL.warning(process.machine.caller, message))
    return _COMMAND_NOT_FOUND


@supplies("getenv", quick=True)
def getenv(process: Process, name: int) -> int:
    value = process.environment.get(os.fsdecode(process.memory.string(name)))
    return 0 if value is None else process.memory.constant(os.fsencode(value))


@supplies("setenv", quick=True)
def setenv(process: Process, name: int, value: int, overwrite: int) -> int:
    key, text = (os.fsdecode(process.memory.string(pointer)) for pointer in (name, value))
    if overwrite or key not in process.environment:
        process.environment[key] = text
    return 0


@supplies("unsetenv", quick=True)
def unsetenv(process: Process, name: int) -> int:
    process.environment.pop(os.fsdecode(process.memory.string(name)), None)
    return 0


@supplies("getpid", quick=True)
def getpid(process: Process) -> int:
    return os.getpid()


@supplies("__errno_location", quick=True)
def errno_location(process: Process) -> int:
    return process.errno


@supplies("strerror", quick=True)
def strerror(process: Process, number: int) -> int:
    return process.memory.constant(os.strerror(number).encode())
