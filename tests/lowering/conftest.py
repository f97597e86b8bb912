from dataclasses import replace

import pytest

import bgc
from bgc.gpu import adapters


@pytest.fixture(params=["adapter", "baseline"])
def gpu(request, adapter):
    """Compiles for the GPU alone: once with the adapter's features, and once with none."""
    return lambda source: bgc.compile(source, backend="wgpu", limits=request.param, check=False)


@pytest.fixture
def small_gpu(adapter, monkeypatch):
    """Compiles for a device whose limits are lowered, so that small launches pass them."""

    def compile_for(source, loop_budget=1 << 31, **limits):
        target = replace(
            adapters.BASELINE,
            limits=replace(adapters.BASELINE.limits, **limits),
            loop_budget=loop_budget,
        )
        monkeypatch.setattr("bgc.runtime.on_gpu.gpu_target", lambda gpu, options: target)
        return bgc.compile(source, backend="wgpu", limits="baseline", check=False)

    return compile_for
