"""Keeps the inspector's work apart from the user's cells.

ipykernel 7 serves widgets on a second thread, even while a cell runs, and ends each message with
the events that end a cell. The compiler is not to be shared with a cell in that way.
"""

from __future__ import annotations

import threading
from collections.abc import Callable

from IPython.core.getipython import get_ipython

Work = Callable[[], None]


class _Turns:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._cell_thread: int | None = None
        self._waiting: dict[Work, None] = {}

    def take(self, work: Work) -> None:
        """Does it now, unless a cell is running on another thread: then after that cell."""
        with self._lock:
            if self._cell_thread in (None, threading.get_ident()):
                work()
            else:
                self._waiting[work] = None

    def begin_cell(self, _: object) -> None:
        with self._lock:
            self._cell_thread = threading.get_ident()

    def end_cell(self, _: object) -> None:
        with self._lock:
            waiting, self._waiting, self._cell_thread = self._waiting, {}, None
            for work in waiting:
                work()


_TURNS = _Turns()
in_turn = _TURNS.take

if _shell := get_ipython():
    _TURNS.begin_cell(None)  # The one that imports this.
    _shell.events.register("pre_run_cell", _TURNS.begin_cell)
    _shell.events.register("post_run_cell", _TURNS.end_cell)
