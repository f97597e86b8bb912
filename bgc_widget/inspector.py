"""The widget."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast, get_args

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

import bgc
from bgc.runtime import Launch, add_observer
from bgc.runtime.options import Limits
from bgc_widget.describe import describe, describe_failure
from bgc_widget.static_view import to_html
from bgc_widget.view import View

_STATIC = Path(__file__).with_name("static")
_USUAL_THREADS = 256


class Inspector(anywidget.AnyWidget):
    """Shows kernels, and follows their launches until it is closed.

    After a cell that launched them, it turns to the first launch with a finding, or else the last.
    Changing `block` or `limits` shows what such a launch would compile to.
    """

    _esm = (_STATIC / "inspector.js").read_text("utf-8")
    _css = (_STATIC / "inspector.css").read_text("utf-8")

    kernels = traitlets.List(traitlets.Unicode(), read_only=True).tag(sync=True)
    kernel = traitlets.Unicode().tag(sync=True)
    block = traitlets.Any().tag(sync=True)
    limits = traitlets.Enum(get_args(Limits), "adapter").tag(sync=True)
    line = traitlets.Int(None, allow_none=True).tag(sync=True)
    hidden = traitlets.List(traitlets.Unicode()).tag(sync=True)
    view = traitlets.Dict(read_only=True).tag(sync=True)

    def __init__(self, *kernels: bgc.Kernel, **traits: Any) -> None:
        self._kernels = {kernel.name: kernel for kernel in kernels}
        self._launches: dict[str, Launch] = {}
        self._news: Launch | None = None
        self._shown: object = None
        self._cleanups: list[Callable[[], None]] = []
        if not kernels or not all(isinstance(kernel, bgc.Kernel) for kernel in kernels):
            raise TypeError("Inspector takes one or more kernels")
        first = kernels[0]
        start = {
            "kernel": first.name,
            "block": _usual_block(first),
            "limits": first.module.options.limits,
        }
        super().__init__(**(start | traits))
        self.set_trait("kernels", list(self._kernels))
        self._redraw()
        self.observe(self._on_kernel, "kernel")
        self.observe(self._redraw, ["block", "limits"])
        self._cleanups += [add_observer(self._hear), self.layout.close]
        if shell := get_ipython():
            shell.events.register("post_execute", self.refresh)
            self._cleanups.append(lambda: shell.events.unregister("post_execute", self.refresh))

    def refresh(self) -> None:
        """Turn to the launches since the last call. IPython calls it after each cell."""
        launch, self._news = self._news, None
        if launch:
            self._turn_to(launch)

    def close(self) -> None:
        while self._cleanups:
            self._cleanups.pop()()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self.refresh()
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        data["text/plain"] = f"{self.kernel}: {self.view['verdict']}"
        data["text/html"] = to_html(self.kernel, cast(View, self.view))
        return data, metadata

    @traitlets.validate("kernel")
    def _known_kernel(self, proposal: Any) -> str:
        if proposal.value not in self._kernels:
            raise traitlets.TraitError(f"kernel must be one of {', '.join(self._kernels)}")
        return str(proposal.value)

    @traitlets.validate("block")
    def _three_sizes(self, proposal: Any) -> tuple[int, ...]:
        sizes = proposal.value if isinstance(proposal.value, list | tuple) else [proposal.value]
        if not 1 <= len(sizes) <= 3 or not all(isinstance(size, int) for size in sizes):
            raise traitlets.TraitError("block must be an integer or up to three integers")
        return (*sizes, 1, 1)[:3]

    def _hear(self, launch: Launch) -> None:
        """Runs inside every launch, so it only takes note."""
        kernel = self._kernels.get(launch.kernel)
        if kernel and kernel.function is launch.function:
            self._launches[launch.kernel] = launch
            if not (self._news and self._news.findings):
                self._news = launch

    def _on_kernel(self, _: object) -> None:
        if launch := self._launches.get(self.kernel):
            self._turn_to(launch)
        else:
            self.line, self.block = None, _usual_block(self._kernels[self.kernel])
            self._redraw()

    def _turn_to(self, launch: Launch) -> None:
        self._launches[launch.kernel] = launch
        with self.hold_sync(), self.hold_trait_notifications():
            self.kernel, self.block = launch.kernel, launch.block
            self.limits = launch.options.limits
            self._redraw()
            faulty = [line for finding in self.view["findings"] for line in finding["lines"]]
            self.line = faulty[0] if faulty else None

    def _redraw(self, _: object = None) -> None:
        launch = self._launches.get(self.kernel)
        if launch and (launch.block, launch.options.limits) != (self.block, self.limits):
            launch = None
        wanted = launch or (self.kernel, self.block, self.limits)
        if wanted != self._shown:
            self._shown = wanted
            self.set_trait("view", self._describe(launch))

    def _describe(self, launch: Launch | None) -> View:
        """Never raises: no cell fails because of what it would have shown."""
        try:
            if launch:
                return describe(launch.inspect(), launch)
            kernel = self._kernels[self.kernel]
            return describe(kernel.inspect(self.block, limits=self.limits), None)
        except (bgc.CompileError, bgc.KernelError) as error:
            return describe_failure(error.diagnostics[0].message)
        except Exception as error:
            return describe_failure(f"The inspector failed with {type(error).__name__}: {error}")


def _usual_block(kernel: bgc.Kernel) -> int:
    return min(kernel.function.max_threads or _USUAL_THREADS, _USUAL_THREADS)
