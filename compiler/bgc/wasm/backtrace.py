"""Reads the calls in progress off WebAssembly's own stack, so that running code need keep none."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Sequence
from itertools import takewhile

import wasmtime
from wasmtime import _ffi
from wasmtime._trap import FrameList

from bgc.diagnostics import Span
from bgc.wasm.allocation import Site
from bgc.wasm.layout import state
from bgc.wasm.loader import Loaded
from bgc.wasm.routines import core
from bgc.wasm.writer.unit import Unit

# `StatementWriter.blame`, as bytes: i64.const of the register, i64.const of the site, i64.store.
_NUMBER = rb"([\x80-\xff]*[\x00-\x7f])"
_BLAME = re.compile(rb"\x42%b\x42%b\x37\x03\x00\Z" % (_NUMBER, _NUMBER))
_LONGEST_BLAME = 16


def calls_in_progress(loaded: Loaded, sites: Sequence[Site], within: str | None) -> list[Span]:
    """Of the code that has `sites`, as it waits for Python, from the outermost.

    Those outside the routine `within` are left out. So are those that were inlined, and the outer
    ones of a deep stack, which wasmtime cuts short.
    """
    code = loaded.linked_with(sites)
    if code is None:
        return []
    frames = takewhile(lambda each: within is None or each.func_name != within, _frames(loaded))
    offsets = [each.module_offset for each in frames if each.module_name == Unit.name]
    binary, spans = code.module.binary, []
    for offset in reversed(offsets):
        found = _BLAME.search(binary, max(offset - _LONGEST_BLAME, 0), offset)
        if found and _decode(found[1]) == state.locate("caller"):
            spans.append(loaded.machine.site(_decode(found[2])).span)
    return spans


def _frames(loaded: Loaded) -> list[wasmtime.Frame]:
    """Only a failure has a trace, but that of a nested call covers the callers that go on."""
    instances = loaded.instances
    failure = instances.fail_in(instances.routine(core.leave))
    frames = FrameList(failure)
    is_trap = isinstance(failure, wasmtime.Trap)
    trace = _ffi.wasm_trap_trace if is_trap else _ffi.wasmtime_error_wasm_trace
    trace(failure.ptr(), ctypes.byref(frames.vec))
    return [wasmtime.Frame._from_ptr(frames.vec.data[i], frames) for i in range(frames.vec.size)]


def _decode(leb128: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(leb128))
