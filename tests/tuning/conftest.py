import copy

import numpy as np
import pytest

import bgc
from bgc.gpu import discovery
from bgc.lowering.tuning import launch as tuning
from bgc.lowering.tuning import narrowing
from bgc.plan import shaders


@pytest.fixture
def launch_as(gpu_with, monkeypatch):
    """Launches `k` as a large launch on a GPU with these traits, and gives its WGSL."""
    monkeypatch.setattr(shaders, "_EXACT_THREADS", 1)
    monkeypatch.setattr(shaders, "_BRIEF_STEPS", 0)
    monkeypatch.setattr(tuning, "_LEAST_SHORT_BLOCKS", 8)
    monkeypatch.setattr(tuning, "_LEAST_BLOCKS_FOR_NEIGHBOURS", 8)
    monkeypatch.setattr(tuning, "_LEAST_BLOCKS_FOR_INTERIOR", 1)
    monkeypatch.setattr(tuning, "_LEAST_IN_A_ROW", 8)
    monkeypatch.setattr(tuning, "_MOST_BLOCKS_BETTER_NARROWED", 8)
    monkeypatch.setattr(narrowing, "_LEAST_INVOCATIONS", 1)
    monkeypatch.setattr(narrowing, "_LEAST_IN_A_WORKGROUP", 1)

    def launch(source, grid, block, *arguments, **traits):
        gpu_with(**{"full_barriers": False, **traits})
        kernel = bgc.compile(source, backend="wgpu", check=False)["k"]
        done = kernel.launch(grid, block, arguments)
        assert not done.findings
        return done.inspect().wgsl.text

    launch.target = discovery.open_gpu("adapter").target
    return launch


@pytest.fixture
def threads_stay_apart(monkeypatch):
    monkeypatch.setattr(tuning, "may_run_together", lambda *_: False)


@pytest.fixture
def agrees(launch_as):
    """Checks that a launch on hardware leaves its arrays as the checking reference does."""

    def check(source, grid, block, *arguments, **traits):
        expected = copy.deepcopy(arguments)
        bgc.compile(source, backend="reference", check=True)["k"][grid, block](*expected)
        wgsl = launch_as(source, grid, block, *arguments, hardware=True, **traits)
        for got, want in zip(arguments, expected, strict=True):
            np.testing.assert_array_equal(got, want, source)
        return wgsl

    return check
