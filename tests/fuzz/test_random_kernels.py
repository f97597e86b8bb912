"""A short run of random kernels. `python -m fuzz` runs any number."""

import pytest

from fuzz.judges import judge_seed


@pytest.mark.parametrize("seed", range(0, 16, 2))
def test_the_reference_agrees_with_gxx(gxx, seed):
    assert judge_seed(seed, ["g++", "reference"]) is None


@pytest.mark.parametrize("seed", range(12))
def test_shaders_agree_with_the_reference(adapter, seed):
    assert judge_seed(seed, ["reference", "wgpu", "baseline"]) is None
