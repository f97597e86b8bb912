"""A launch's inputs, kept so that the reference can run it again later."""

from __future__ import annotations

from bgc.plan.call import Call
from bgc.reference.replay import Replay
from bgc.runtime.image import Image
from bgc.runtime.on_cpu import job_of

__all__ = ["Replay", "capture"]


def capture(image: Image, call: Call) -> Replay | None:
    """The machine's copies of the allocations in `call.sizes` are current."""
    return Replay.capture(image.loaded, job_of(call))
