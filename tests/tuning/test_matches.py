"""Matches and groups of some lanes, on subgroups. A software adapter's have only eight lanes."""

import numpy as np
import pytest

from bgc.ir.limits import WARP_SIZE

BY_KEY = """#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(const int *keys, int *out, int n) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        auto peers = cg::labeled_partition(warp, keys[i]);
        out[i] = cg::reduce(peers, i, cg::plus<int>());
        out[n + i] = cg::inclusive_scan(peers, i);
    }
}"""


@pytest.fixture
def lanes(launch_as):
    return WARP_SIZE if launch_as.target.subgroup_size == WARP_SIZE else 8


@pytest.mark.parametrize("kinds", [1, 3, 1000])
def test_lanes_that_share_a_key_are_summed_with_no_barrier(launch_as, lanes, kinds):
    keys = np.random.default_rng(kinds).integers(0, kinds, (20, lanes), np.int32)
    out = np.zeros((2, *keys.shape), np.int32)
    wgsl = launch_as(BY_KEY, 1, lanes, keys, out, keys.size, hardware=True, subgroup_size=32)
    terms = (keys[:, :, None] == keys[:, None]) * np.arange(keys.size).reshape(-1, 1, lanes)
    np.testing.assert_array_equal(out, [terms.sum(2), np.tril(terms).sum(2)])
    assert "workgroupBarrier" not in wgsl


def test_a_match_keeps_to_its_mask_and_to_the_lanes_that_are_left(agrees, lanes):
    source = """__global__ void k(const long long *keys, unsigned *out) {
        int t = threadIdx.x;
        if (t == 2) return;
        out[t] = __match_any_sync(t < 5 ? 0x1fu : ~0x1fu, keys[t]);
    }"""
    keys = np.random.default_rng(0).choice([7, 7 + (1 << 32)], lanes)
    wgsl = agrees(source, 1, lanes, keys, np.zeros(lanes, np.uint32), subgroup_size=32)
    assert "workgroupBarrier" not in wgsl


def test_lanes_that_may_have_jumped_away_exchange_through_memory(agrees, lanes):
    source = """__global__ void k(int *out, int n) {
        for (int i = threadIdx.x; i < n; i += blockDim.x) {
            unsigned odd = __ballot_sync(~0u, i & 1);
            __syncthreads();
            if (i % 2 == 0) continue;
            out[i] = __shfl_sync(odd, i, 1);
        }
    }"""
    wgsl = agrees(source, 1, lanes, np.zeros(lanes, np.int32), lanes, subgroup_size=32)
    assert "subgroupShuffle(" not in wgsl
