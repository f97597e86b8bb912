import numpy as np
import pytest

import bgc
from bgc.lowering import GpuKernel, Shape, Target

FULL = 0xFFFFFFFF


def kernel(body, element="int", headers=""):
    return f"""{headers}
    constexpr unsigned FULL = 0xffffffffu;
    __global__ void k({element} *out) {{
        int t = threadIdx.x, lane = t % 32;
        {body}
    }}"""


def test_shuffles_stay_within_their_segment(run_smallest):
    source = kernel("""
        for (int width = 4; width <= 32; width *= 8, out += 256) {
            out[t] = __shfl_sync(FULL, t, t * 3 - 50, width);
            out[64 + t] = __shfl_up_sync(FULL, (short)t, 3, width);
            out[128 + t] = __shfl_down_sync(FULL, (float)t, 3, width);
            out[192 + t] = __shfl_xor_sync(FULL, (long)t << 32, 6, width) >> 32;
        }""")
    t, expected = np.arange(64), []
    for width in (4, 32):
        start = t - t % width
        expected += [
            start + (t * 3 - 50) % width,
            np.where(t - 3 >= start, t - 3, t),
            np.where(t + 3 < start + width, t + 3, t),
            np.where(t ^ 6 < start + width, t ^ 6, t),
        ]
    assert run_smallest.ints(source, 1, 64, 512) == np.concatenate(expected).tolist()


def test_lanes_that_are_absent_or_have_returned_do_not_count(run):
    source = kernel(
        """
        if (t % 3 == 0) return;
        out[t] = __ballot_sync(FULL, 1);
        out[40 + t] = __reduce_min_sync(FULL, t) + 100 * __all_sync(FULL, t % 3);""",
        "unsigned",
    )
    masks = [sum(1 << t % 32 for t in warp if t % 3) for warp in (range(32), range(32, 40))]
    expected = [each[t // 32] * (t % 3 > 0) for each in (masks, (101, 132)) for t in range(40)]
    assert run.ints(source, 1, 40, 80, np.uint32) == expected


def test_lanes_meet_across_the_arms_of_a_branch(run):
    source = kernel("""
        if (lane < 16) out[t] = __shfl_xor_sync(FULL, t * 2, 16);
        else out[t] = __shfl_xor_sync(FULL, -t, 16);""")
    assert run.ints(source, 1, 288) == [(t ^ 16) * (-1 if t % 32 < 16 else 2) for t in range(288)]
    assert run.used("resumable warp operation")


def test_lanes_meet_in_different_turns_of_a_loop(run_smallest):
    source = kernel("""
        for (int i = 0; i < 4 * gridDim.x; i++)
            if (i == lane % 4) out[t] = __shfl_xor_sync(FULL, 100 * i + t, 1);""")
    assert run_smallest.ints(source, 1, 64) == [100 * ((t ^ 1) % 4) + (t ^ 1) for t in range(64)]


def test_matches_compare_all_the_bits(run_smallest):
    source = kernel(
        """
        int same;
        out[t] = __match_any_sync(FULL, (long long)(t / 8) << 32 | t % 2);
        out[32 + t] = __match_any_sync(FULL, t < 4 ? 0.0f : -0.0f);
        out[64 + t] = __match_all_sync(t < 8 ? 0xffu : ~0xffu, t / 9, &same) + 256 * same;""",
        "unsigned",
    )
    pairs = [0x55 << t % 2 << t // 8 * 8 for t in range(32)]
    expected = pairs + [15] * 4 + [FULL - 15] * 28 + [0x1FF] * 8 + [0] * 24
    assert run_smallest.ints(source, 1, 32, 96, np.uint32) == expected


def test_the_legacy_forms_act_on_the_active_lanes(run_smallest):
    source = kernel(
        "if (t % 4 < 2) out[t] = __shfl_xor(t, 1) + __ballot(t < 8) + __all(t % 4 < 2);"
    )
    assert run_smallest.ints(source, 1, 32) == [(t % 4 < 2) * ((t ^ 1) + 0x34) for t in range(32)]


@pytest.mark.parametrize("memory", ["tile", "out"])
def test_warp_synchronous_volatile_code(run, memory):
    source = kernel(f"""
        __shared__ int tile[64];
        volatile int *v = {memory};
        v[t] = t * t;
        __syncthreads();
        if (t < 32)
            for (int step = 32; step > 0; step /= 2) v[t] += v[t + step];
        if (t == 0) out[64] = v[0];""")
    assert run.ints(source, 1, 64, 65)[64] == sum(t * t for t in range(64))


GROUPS = """
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
struct Pair { float value; int index; };
__device__ int total(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int step = group.size() / 2; step > 0; step /= 2) {
        scratch[rank] = value;
        cg::sync(group);
        if (rank < step) value += scratch[rank + step];
        group.sync();
    }
    return value;
}"""


def test_one_function_serves_blocks_and_tiles(run_smallest):
    body = """
        __shared__ int scratch[64], copy[64];
        cg::thread_block block = cg::this_thread_block();
        cg::thread_group eight = cg::tiled_partition(block, 8);
        int whole = total(block, scratch, t), part = total(eight, scratch + t / 8 * 8, t);
        if (t % 8 == 0) out[t / 8] = part;
        if (t == 0) out[8] = whole;
        block.sync();
        cg::memcpy_async(block, copy, out, 9 * sizeof(int));
        cg::wait(block);
        if (t == 63) out[9] = copy[8] - copy[1];"""
    sums = [64 * i + 28 for i in range(8)]
    assert run_smallest.ints(kernel(body, headers=GROUPS), 1, 64, 10) == [*sums, 2016, 2016 - 92]


def test_tiles(run_smallest):
    body = """
        auto block = cg::this_thread_block();
        cg::thread_block_tile<16, cg::thread_block> tile = cg::tiled_partition<16>(block);
        out[t] = tile.ballot(t % 3 == 0);
        out[64 + t] = 10 * tile.meta_group_size() + tile.meta_group_rank();
        auto larger = [](Pair a, Pair b) { return a.value > b.value ? a : b; };
        out[128 + t] = cg::reduce(tile, Pair{float(t * 5 % 16), t}, larger).index;"""
    tiles = [range(t - t % 16, t - t % 16 + 16) for t in range(64)]
    votes = [sum(1 << t % 16 for t in tile if t % 3 == 0) for tile in tiles]
    largest = [max(tile, key=lambda t: t * 5 % 16) for tile in tiles]
    expected = votes + [40 + t // 16 for t in range(64)] + largest
    assert run_smallest.ints(kernel(body, headers=GROUPS), 1, 64, 192) == expected


def test_coalesced_and_labeled_groups(run_smallest):
    body = """
        if (t % 3 == 0) return;
        auto active = cg::coalesced_threads();
        auto peers = cg::labeled_partition(active, t % 4);
        out[t] = cg::exclusive_scan(active, t) + 1000 * active.shfl(t, active.size() - 1);
        out[32 + t] = cg::reduce(peers, t, cg::plus<int>()) + 1000 * peers.thread_rank();"""
    lanes = [t for t in range(32) if t % 3]
    expected = [0] * 64
    for t in lanes:
        peers = [each for each in lanes if each % 4 == t % 4]
        expected[t] = sum(each for each in lanes if each < t) + 31000
        expected[32 + t] = sum(peers) + 1000 * peers.index(t)
    assert run_smallest.ints(kernel(body, headers=GROUPS), 1, 32, 64) == expected


def test_subgroups_of_32_serve_where_a_warp_acts_as_one(tint):
    source = kernel("""
        int v = t;
        if (t / 32 == blockIdx.x) v += __shfl_down_sync(FULL, v, 1);
        __syncthreads();
        if (lane < 8) v += __shfl_down_sync(0xff, v, 1);
        __syncthreads();
        if (out[t] >= 0) out[t] = __shfl_xor_sync(FULL, v, 1);""")
    module = bgc.compile(source).ir
    target = Target(frozenset({"subgroups"}), subgroup_size=32, browser=True)
    shader = GpuKernel(module, module.kernels[0]).lower(target, Shape((64, 1, 1)))
    rows = [use.feature.name for use in shader.uses if "warp operation" in use.feature.name]
    assert rows == ["warp operation", "emulated warp operation", "warp operation"]
    assert shader.source.count("subgroupShuffle(") == 2
    tint.check(shader.source)


def test_tiles_of_several_warps_go_their_own_ways(run):
    body = """
        auto tile = cg::tiled_partition<64>(cg::this_thread_block());
        for (int turn = 0; turn <= tile.meta_group_rank(); turn++)
            out[t] += cg::reduce(tile, t, cg::plus<int>());
        out[192 + t] = cg::exclusive_scan(tile, t) + 100000 * tile.shfl(t, 40);
        out[384 + t] = cg::inclusive_scan(tile, t % 50, cg::greater<int>()) * tile.any(t != 70);"""
    t = np.arange(192).reshape(3, 64)
    sums = np.repeat(t.sum(1) * [1, 2, 3], 64)
    scans = [t.cumsum(1) - t + 100000 * t[:, 40:41], np.maximum.accumulate(t % 50, 1)]
    expected = [*sums, *np.ravel(scans)]
    assert run.ints(kernel(body, headers=GROUPS), 1, 192, 576) == expected
