"""What kernels print, which CUDA holds back until the program waits."""

from __future__ import annotations

from bgc.diagnostics import NOWHERE
from bgc.diagnostics.codes import program as codes
from bgc.program.console import Console
from bgc.program.findings import Findings

# CUDA overwrites the oldest output when its buffer is full. Here it is shown early.
_BUFFER_BYTES = 1 << 20


class KernelOutput:
    """Text is taken to come from `latest_launch`."""

    def __init__(self, console: Console, findings: Findings) -> None:
        self._console, self._findings = console, findings
        self._held = bytearray()
        self._printing_launch = self.latest_launch = NOWHERE

    def hold(self, data: bytes) -> None:
        if not self._held:
            self._printing_launch = self.latest_launch
        self._held += data
        if len(self._held) > _BUFFER_BYTES:
            self.show()

    def show(self) -> None:
        self._console.write_output(bytes(self._held))
        self._held.clear()

    def warn_if_lost(self) -> None:
        """For the program's end."""
        if self._held:
            first = self._held.partition(b"\n")[0][:60].decode(errors="replace")
            message = f"the program ended before this kernel's output was shown: {first!r}"
            hint = "call `cudaDeviceSynchronize()` after the launch"
            self._findings.add(
                codes.UNSYNCHRONIZED_PRINTF.warning(self._printing_launch, message, hint)
            )
