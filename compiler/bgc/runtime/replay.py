"""A launch's inputs, kept so that the reference can run it again later."""

from __future__ import annotations

from bgc.plan.call import Call
from bgc.runtime.image import Image


class Replay:
    pass


def capture(image: Image, call: Call) -> Replay | None:
    """The machine's copies of the allocations in `call.sizes` are current."""
    return None
