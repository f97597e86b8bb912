import numpy as np
import pytest

import bgc

REVERSE = """
__global__ void k(int *out) {
    __shared__ int tile[1024];
    int n = blockDim.x * blockDim.y * blockDim.z;
    int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    out += blockIdx.x * n;
    int label = threadIdx.x + 1000 * threadIdx.y + 1000000 * threadIdx.z;
    tile[t] = label;
    __syncthreads();
    out[t] = tile[n - 1 - t] - 2 * label;
}"""

TILED_SUM = """
__global__ void k(int *out, const int *in, int n, int tiles) {
    __shared__ int tile[64];
    int t = threadIdx.x, sum = 0;
    GUARD
    for (int i = 0; i < tiles; i++) {
        tile[t] = in[i * 64 + t];
        __syncthreads();
        sum += tile[(t + 1) % n];
        __syncthreads();
    }
    out[t] = sum;
}"""


def wgsl(source, block):
    return bgc.compile(source)["k"].inspect(block, limits="baseline").wgsl.text


@pytest.mark.parametrize("block", [(1000, 1, 1), (32, 32, 1), (7, 9, 11), (1, 130, 1)])
def test_a_block_of_any_shape(run_smallest, block):
    z, y, x = np.indices(block[::-1]).reshape(3, -1)
    labels = x + 1000 * y + 1000000 * z
    assert run_smallest.ints(REVERSE, 2, block) == 2 * (labels[::-1] - 2 * labels).tolist()


def test_uniform_barriers_stay_plain():
    text = wgsl(TILED_SUM.replace("GUARD", ""), (64, 1, 1))
    assert text.count("workgroupBarrier()") == 2
    assert "workgroupUniformLoad" not in text


def test_an_early_return_becomes_a_flag(run_smallest):
    source, data = TILED_SUM.replace("GUARD", "if (t >= n) return;"), np.arange(192, dtype=np.int32)
    out = run_smallest(source, 1, 64, np.zeros(64, np.int32), data, 40, 3)
    assert out.tolist() == [*np.roll(data.reshape(3, 64)[:, :40].sum(0), -1), *[0] * 24]
    assert run_smallest.used("barrier")
    assert "live" in wgsl(source, (64, 1, 1))


def test_a_loop_ends_when_its_last_thread_returns(run):
    source = """
    __global__ void k(int *out) {
        for (int turn = 0;; turn++) {
            int left = __syncthreads_count(1);
            if (threadIdx.x % 5 == turn) { out[threadIdx.x] = left; return; }
        }
    }"""
    assert run.ints(source, 1, 300) == [300 - 60 * (t % 5) for t in range(300)]


def test_a_loop_that_no_thread_enters_is_not_run(run_smallest):
    source = """
    __global__ void k(int *out, int step) {
        out[threadIdx.x] = 1;
        if (threadIdx.x >= step) return;
        for (int i = 0; i < 10; i += step) __syncthreads();
    }"""
    assert run_smallest(source, 1, 4, np.zeros(4, np.int32), 0).tolist() == [1] * 4


def test_warps_meet_at_different_barriers(run):
    source = """
    __global__ void k(int *out) {
        __shared__ int box[320];
        int t = threadIdx.x, got = 0;
        if (t < 160) {
            for (int i = 1; i <= 3; i++) { box[t] = t * i; __syncthreads(); __syncthreads(); }
        } else {
            for (int i = 0; i < 3; i++) { __syncthreads(); got += box[t - 160]; __syncthreads(); }
        }
        out[t] = got + __syncthreads_count(got > 0);
    }"""
    assert run.ints(source, 1, 320) == [159] * 160 + [6 * t + 159 for t in range(160)]
    assert run.used("resumable barrier")


def test_each_thread_of_a_large_block_keeps_its_own_locals(run):
    source = """
    __global__ void k(int *out) {
        __shared__ int even[512], odd[512];
        int t = threadIdx.x, mine[3] = {t, 2 * t, 3 * t}, *chosen = &mine[t % 3];
        int *from = even, *to = odd;
        from[t] = t;
        for (int turn = 0; turn < gridDim.x + 2; turn++) {
            __syncthreads();
            to[t] = from[(t + 1) % 512] + ++*chosen;
            int *held = from; from = to; to = held;
        }
        out[t] = from[t];
    }"""
    t = np.arange(512)
    values = t
    for turn in range(3):
        values = np.roll(values, -1) + t * (t % 3 + 1) + turn + 1
    assert run.ints(source, 1, 512) == values.tolist()


@pytest.mark.parametrize("change", ["count += t;", "*(t < 512 ? &count : out) += t;"])
def test_each_thread_of_a_large_block_changes_its_own_count(run_smallest, change):
    source = f"""
    __global__ void k(int *out) {{
        int t = threadIdx.x, count = __syncthreads_count(t & 1);
        {change}
        out[t] = count;
    }}"""
    assert run_smallest.ints(source, 1, 512) == [256 + t for t in range(512)]


def test_each_thread_of_a_large_block_aligns_a_local_as_it_asks(run_smallest):
    source = """
    __global__ void k(int *out) {
        __align__(16) int five[5];
        int t = threadIdx.x;
        for (int j = 0; j < 5; j++) five[(t + j) % 5] = t;
        __syncthreads();
        ((int4 *)out)[t] = *(int4 *)five;
    }"""
    assert run_smallest.ints(source, 1, 512, 2048) == [n // 4 for n in range(2048)]


def test_pipeline_copies(run_smallest):
    source = """
    #include <cuda_pipeline.h>
    __global__ void k(unsigned *out, const unsigned *in) {
        __shared__ __align__(8) unsigned tile[8];
        int t = threadIdx.x;
        __pipeline_memcpy_async(tile + 2 * t, in + 2 * t, 8, t);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        out[t] = tile[7 - 2 * t];
    }"""
    out = run_smallest(source, 1, 4, np.zeros(4, np.uint32), np.full(8, 0x01020304, np.uint32))
    assert out.tolist() == [0x04, 0x0304, 0x020304, 0x01020304]
