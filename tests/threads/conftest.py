import numpy as np
import pytest

import bgc


class Runner:
    """Launches the kernel `k` of a source on one kind of device."""

    def __init__(self, options, tint=None):
        self.options = options
        self.tint = tint
        self.features = None

    def __call__(self, source, grid, block, *arguments):
        launch = bgc.compile(source)["k"].launch(grid, block, arguments, **self.options)
        if launch.backend == "wgpu":
            inspection = launch.inspect()
            self.features = {row["feature"] for row in inspection.lowering}
            if self.tint:
                self.tint.check(inspection.wgsl.text, baseline=True)
        return arguments[0]

    def ints(self, source, grid, block, count=None, dtype=np.int32):
        """The kernel's one argument, which starts as zeros: one for each thread, or `count`."""
        out = np.zeros(count or np.prod(grid) * np.prod(block), dtype)
        return self(source, grid, block, out).tolist()

    def used(self, *features):
        """Whether the last lowering plan had these rows. The reference has no plan."""
        return self.features is None or self.features >= set(features)


def make_runner(request, device):
    if device == "reference":
        return Runner({"backend": "reference", "check": False})
    request.getfixturevalue("adapter")
    tint = request.getfixturevalue("tint") if device == "compat" else None
    return Runner({"backend": "wgpu", "limits": device, "check": False}, tint)


@pytest.fixture(params=["reference", "adapter", "compat"])
def run(request):
    return make_runner(request, request.param)


@pytest.fixture(params=["reference", "compat"])
def run_smallest(request):
    """For what does not depend on the device's limits."""
    return make_runner(request, request.param)
