from dataclasses import replace

import pytest

import bgc
from bgc.gpu import discovery
from bgc.lowering import BASELINE


@pytest.fixture(params=["adapter", "baseline"])
def gpu(request, adapter):
    """Compiles for the GPU alone: once with the adapter's features, and once with none."""
    return lambda source: bgc.compile(source, backend="wgpu", limits=request.param, check=False)


@pytest.fixture
def small_gpu(adapter, monkeypatch):
    """Compiles for a device whose limits are lowered, so that small launches pass them."""

    def compile_for(source, loop_budget=1 << 31, **limits):
        target = replace(
            BASELINE,
            limits=replace(BASELINE.limits, **limits),
            loop_budget=loop_budget,
        )
        monkeypatch.setattr(discovery.open_gpu("baseline"), "target", target)
        return bgc.compile(source, backend="wgpu", limits="baseline", check=False)

    return compile_for
