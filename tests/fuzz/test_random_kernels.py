"""A short run of random kernels. `python -m fuzz` runs any number."""

import pytest

from bgc.lowering import sharing
from fuzz.formulas import generate_formulas
from fuzz.generator import generate
from fuzz.judges import judge_seed


@pytest.mark.parametrize("seed", range(0, 16, 2))
def test_the_reference_agrees_with_gxx(gxx, seed):
    assert judge_seed(seed, ["g++", "reference"]) is None


@pytest.mark.parametrize("seed", range(12))
def test_shaders_agree_with_the_reference(adapter, seed):
    assert judge_seed(seed, ["reference", ("wgpu", "baseline", "compat")[seed % 3]]) is None


@pytest.mark.parametrize("seed", (22, 23, 37, 41))
def test_state_machines_agree_with_the_reference(adapter, monkeypatch, seed):
    monkeypatch.setattr(sharing, "_LARGE_SHADER", 0)
    monkeypatch.setattr(sharing, "_LEAST_GAIN", 0)
    assert judge_seed(seed, ["reference", "baseline"]) is None


@pytest.mark.parametrize("seed", (423, 682, 937, 958))
def test_formulas_as_hardware_gets_them_agree_with_gxx(gxx, gpu_with, seed):
    gpu_with(hardware=True)
    assert judge_seed(seed, ["g++", "reference", "wgpu"], draw=generate_formulas) is None


def test_the_kernels_cover_the_language():
    sources = "".join(generate(seed).source for seed in range(12))
    types = ["signed char", "unsigned short", "unsigned long long", "struct", "= &", "[&]"]
    control = ["switch", "goto", "continue", "do {", "return;"]
    threads = ["__syncthreads();", "__shfl", "__ballot_sync", "atomic"]
    assert [word for word in types + control + threads if word not in sources] == []
