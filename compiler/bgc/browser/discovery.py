"""Finds the browser, and keeps one live device in it for each kind of limits."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from bgc.diagnostics import KernelError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from bgc.gpu.adapters import Adapter
    from bgc.gpu.link import Link
    from bgc.gpu.session import Gpu
    from bgc.lowering import Target

_HEADLESS = "bgc.browser.headless"
_SOFTWARE = ("swiftshader", "llvmpipe", "warp", "basic render")


@dataclass
class _State:
    spare: Link | None = None  # Started, with no device yet.
    gpus: dict[str, Gpu] = field(default_factory=dict)
    no_hardware: bool = False
    lock: threading.RLock = field(default_factory=threading.RLock)


_state = _State()


def _forget() -> None:
    global _state
    _state = _State()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)  # A child must not use its parent's links.


@cache
def _declared_tabs() -> list[EntryPoint]:
    from importlib.metadata import entry_points

    return list(entry_points(group="bgc.tabs"))


def _offered_tab() -> EntryPoint | None:
    """A package offers a tab by an entry point, named for the module that hosts the notebook."""
    if "jupyter_client" not in sys.modules:  # Spares a script the search, of about 0.1 s.
        return None
    return next((each for each in _declared_tabs() if each.name in sys.modules), None)


def _link_to_tab() -> Link | None:
    offer = _offered_tab()
    return offer.load()() if offer else None


def _connect() -> Link:
    from bgc.gpu.process import Worker

    spare, _state.spare = _state.spare, None
    if spare and spare.alive:
        return spare
    return _link_to_tab() or Worker(_HEADLESS)


def start_early() -> None:
    """Lets Chromium start while the caller compiles."""
    with _state.lock:
        if not _state.gpus and _offered_tab() is None:
            _state.spare = _connect()


def open_gpu(limits: str) -> Gpu:
    """The live device with these limits, started anew if the last one was lost."""
    from bgc.gpu import probes
    from bgc.gpu.session import Gpu

    with _state.lock:
        gpu = _state.gpus.get(limits)
        if gpu is None or not gpu.link.alive:
            link = _connect()
            try:
                reply = link.request("adapter")[0]
                gpu = _state.gpus[limits] = Gpu(link, _adapter(reply), limits)
            except KernelError as error:
                link.fail(error.diagnostics[0])
                raise
            fixed = reply["subgroups"] == [32, 32] and "subgroups" in gpu.target.features
            if fixed and probes.subgroups_are_warps(gpu):
                gpu.target = replace(gpu.target, subgroup_size=32)
        return gpu


def target(limits: str) -> Target | None:
    """None if no browser can be reached."""
    with suppress(KernelError):
        return open_gpu(limits).target
    return None


def may_have_hardware() -> bool:
    """Whether there may be a tab with a hardware GPU. Finding out costs a round trip or more."""
    return not _state.no_hardware and _offered_tab() is not None


def hardware_gpu(limits: str) -> Gpu | None:
    """The tab's GPU, for `auto`. Once it was missing or software, it is not asked for again."""
    with _state.lock:
        gpu = None
        with suppress(KernelError):
            known = _state.gpus.get(limits)
            if not (known and known.link.alive):
                known, _state.spare = None, _link_to_tab()
            gpu = open_gpu(limits) if known or _state.spare else None
        _state.no_hardware = not (gpu and gpu.adapter.hardware)
        return None if _state.no_hardware else gpu


def _adapter(reply: Mapping[str, Any]) -> Adapter:
    from bgc.gpu.adapters import Adapter

    name = reply["name"] or "the browser's adapter"
    software = reply["fallback"] or any(word in name.lower() for word in _SOFTWARE)
    kind = "software" if software else "hardware"
    features = frozenset(reply["features"])
    return Adapter(0, name, kind, "WebGPU", reply["agent"], features, reply["limits"], browser=True)
