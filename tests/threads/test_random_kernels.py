"""Set BGC_RANDOM_KERNELS for a longer run."""

import os

import numpy as np
import pytest

from threads.random_kernels import BLOCKS, INPUT, random_kernel


@pytest.mark.parametrize("seed", range(int(os.environ.get("BGC_RANDOM_KERNELS", 8))))
def test_a_random_kernel_agrees_with_numpy(run_smallest, seed):
    kernel = random_kernel(seed)
    out = np.zeros(BLOCKS * kernel.threads, np.uint32)
    run_smallest(kernel.source, BLOCKS, kernel.block, out, INPUT, 3)
    assert out.tolist() == kernel.expected().tolist(), kernel.source
