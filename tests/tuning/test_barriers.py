"""Which barriers also order storage buffers."""

import numpy as np
import pytest

from bgc.gpu import discovery, probes

CASES = {
    "own elements": ("a[t] = 1; SYNC a[t] += 1; SYNC a[t + 8] = a[t];", ""),
    "every eighth": (
        "for (int i = t; i < 64; i += 8) a[i] = i; SYNC for (int i = t; i < 32; i += 8) a[i]++;",
        "",
    ),
    "a neighbour's": ("a[t] = 1; SYNC s[t] = 1; SYNC a[t + 8] = a[t + 1]; SYNC s[t] = 2;", "0"),
    "read, then written": ("s[t] = a[t + 1]; SYNC a[t] = s[7 - t];", "0"),
    "only read before": ("s[t] = a[t]; SYNC s[t] += a[t + 1]; SYNC a[t] = s[7 - t];", "0 1"),
    "one element for two": ("a[t / 2 + 8] = 1; SYNC a[t] = a[t / 2 + 8];", "0"),
    "every fourth": ("a[t] = 1; SYNC s[t] = a[t + 4]; SYNC b[t] = s[7 - t];", "0"),
    "the turn before": (
        "for (int k = 0; k < 50; k++) { SYNC a[t + k % 2 * 8] = a[15 - k % 2 * 8 - t]; }",
        "0",
    ),
    "under a branch": (
        "a[t] = 1; if (blockIdx.x == 5) { SYNC } s[t] = 1; SYNC b[t] = a[7 - t];",
        "0 1",
    ),
}


@pytest.mark.parametrize(("code", "ordering"), CASES.values(), ids=CASES)
def test_a_barrier_orders_a_buffer_only_between_different_threads(launch_as, code, ordering):
    source = f"""__global__ void k(int *a, int *b) {{
        __shared__ int s[8];
        int t = threadIdx.x;
        if (blockIdx.x % 5) return;
        a += blockIdx.x * 64, b += blockIdx.x * 8;
        {code.replace("SYNC", "__syncthreads();")}
    }}"""
    wgsl = launch_as(source, 6, 8, np.ones(6 * 64, np.int32), np.ones(6 * 8, np.int32))
    before_each = wgsl.split("workgroupBarrier();")[:-1]
    orders = [text.rstrip().endswith("storageBarrier();") for text in before_each]
    assert " ".join(str(at) for at, each in enumerate(orders) if each) == ordering


@pytest.mark.parametrize("native", [True, False])
def test_the_last_block_to_finish_sees_what_the_others_wrote(launch_as, native):
    source = """__global__ void k(int *parts, unsigned *finished, int *total) {
        __shared__ int s[8];
        __shared__ bool is_last;
        int t = threadIdx.x;
        s[t] = blockIdx.x + t;
        __syncthreads();
        if (t == 0) {
            parts[blockIdx.x] = s[7];
            __threadfence();
            is_last = atomicAdd(finished, 1) == gridDim.x - 1;
        }
        __syncthreads();
        if (is_last) for (int i = t; i < gridDim.x; i += 8) atomicAdd(total, parts[i]);
    }"""
    parts, finished, total = np.zeros(300, np.int32), np.zeros(1, np.uint32), np.zeros(1, np.int32)
    wgsl = launch_as(source, 300, 8, parts, finished, total, device_fences=native)
    assert total[0] == sum(range(7, 307))
    assert ("first_block" not in wgsl) == ("atomicLoad(&parts" in wgsl) == native
    if native:
        assert (
            wgsl.index("atomicStore(&parts")
            < wgsl.index("storageBarrier")
            < wgsl.index("&finished")
        )
        assert wgsl.count("storageBarrier") == 2


def test_a_gpu_whose_barriers_order_everything_gets_no_storage_barrier(launch_as):
    source = """__global__ void k(int *a) {
        for (int half = 32; half; half /= 2) {
            if (threadIdx.x < half) a[threadIdx.x] += a[threadIdx.x + half];
            __syncthreads();
        }
    }"""
    a = np.arange(64, dtype=np.int32)
    assert probes.has_full_barriers(discovery.open_gpu("adapter"))
    assert "storageBarrier" not in launch_as(source, 1, 64, a, full_barriers=True)
    assert a[0] == 63 * 32


@pytest.mark.parametrize("blocks", [48, 53])
def test_the_last_block_reads_many_parts_at_a_time(launch_as, blocks):
    source = """__global__ void k(int *parts, unsigned *finished, int *total) {
        parts[blockIdx.x] = blockIdx.x;
        __threadfence();
        if (atomicInc(finished, gridDim.x - 1) != gridDim.x - 1) return;
        int sum = 0;
        for (int i = 0; i < gridDim.x; i++) sum += parts[i];
        *total = sum;
    }"""
    parts, finished, total = (np.zeros(n, np.int32) for n in (blocks, 1, 1))
    arguments = parts, finished.view(np.uint32), total
    wgsl = launch_as(source, blocks, 1, *arguments, hardware=True, device_fences=True)
    assert total[0] == sum(range(blocks)) and finished[0] == 0
    assert wgsl.count("atomicLoad(&parts") >= 16


@pytest.mark.parametrize(("count", "votes"), [(16 * 12, 0), (16 * 12 - 5, 1), (15 * 12, 1)])
def test_only_blocks_that_threads_may_leave_vote_on_entering_a_loop(agrees, count, votes):
    source = """__global__ void k(const int *in, int *out, int n) {
        __shared__ int sums[12];
        int t = threadIdx.x, first = blockIdx.x * 12;
        if (first + t >= n) return;
        sums[t] = in[first + t];
        for (int left = min(12, n - first); left > 1; left = (left + 1) / 2) {
            __syncthreads();
            if (t < left / 2) sums[t] += sums[t + (left + 1) / 2];
        }
        if (t == 0) out[blockIdx.x] = sums[0];
    }"""
    wgsl = agrees(source, 16, 12, np.arange(count, dtype=np.int32), np.zeros(16, np.int32), count)
    assert wgsl.count("workgroupUniformLoad") == votes
