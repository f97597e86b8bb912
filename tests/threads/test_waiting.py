"""Threads and blocks that wait for each other through memory, and atomics."""

import numpy as np
import pytest

LOCKED = """
__global__ void k(int *out) {
    __shared__ int words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    __syncthreads();
    int *lock = MEMORY, *count = lock + 1;
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count = *count + threadIdx.x;
    __threadfence();
    atomicExch(lock, 0);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, words[1]);
}"""


@pytest.mark.parametrize(
    ("memory", "feature"), [("words", "spin loop"), ("out + 1", "wait between blocks")]
)
def test_every_thread_takes_a_spin_lock(run, memory, feature):
    out = run.ints(LOCKED.replace("MEMORY", memory), 3, 150, 3)
    assert out[0] + out[2] == 3 * sum(range(150))
    assert run.used(feature)


def test_each_thread_waits_for_the_next(run_smallest):
    source = """
    __global__ void k(int *out) {
        __shared__ volatile int turn;
        if (threadIdx.x == 0) turn = blockDim.x - 1;
        __syncthreads();
        while (turn != threadIdx.x) __nanosleep(10);
        out[threadIdx.x] = out[threadIdx.x + 1] + 2;
        __threadfence_block();
        turn = threadIdx.x - 1;
    }"""
    assert run_smallest.ints(source, 1, 140, 141) == list(range(280, -1, -2))


def test_blocks_make_their_own_barrier(run):
    source = """
    __device__ void meet(int *arrived, int goal) {
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < goal) {}
        }
        __syncthreads();
    }
    __global__ void k(int *out) {
        int i = blockIdx.x * 40 + threadIdx.x, value = i;
        for (int turn = 1; turn <= 2; turn++) {
            out[i] = value;
            meet(out + 200, (2 * turn - 1) * gridDim.x);
            value += out[(i + 55) % 200];
            meet(out + 200, 2 * turn * gridDim.x);
        }
        out[i] = value;
    }"""
    values = np.arange(200)
    for _ in range(2):
        values = values + np.roll(values, -55)
    assert run.ints(source, 5, 40, 201) == [*values, 20]


def test_grid_sync_keeps_locals_and_shared_memory(run):
    source = """
    #include <cooperative_groups.h>
    __global__ void k(int *out) {
        __shared__ int tile[160];
        auto grid = cooperative_groups::this_grid();
        int i = grid.thread_rank(), t = threadIdx.x, seen[3];
        tile[t] = i;
        for (int turn = 0; turn < gridDim.x; turn++) {
            out[i] = i * turn;
            grid.sync();
            seen[turn] = __shfl_xor_sync(0xffffffff, out[(i + 160) % grid.size()], 1);
            grid.sync();
        }
        out[i] = seen[t % 3] + tile[159 - t];
    }"""
    i = np.arange(480)
    expected = ((i ^ 1) + 160) % 480 * (i % 160 % 3) + i // 160 * 160 + 159 - i % 160
    assert run.ints(source, 3, 160) == expected.tolist()
    assert run.used("grid sync")


def test_loops_that_wait_for_nobody_need_no_scheduler(run_smallest):
    source = """
    __global__ void k(int *out) {
        int seen = out[0], expected;
        do seen = atomicCAS(out, expected = seen, seen + 2); while (seen != expected);
        for (int job; (job = atomicAdd(out + 1, 1)) < 100;) atomicAdd(out + 2, job);
        int slot = threadIdx.x % 7;
        while (atomicCAS(out + 3 + slot, 0, 1) != 0) slot = (slot + 1) % 64;
    }"""
    assert run_smallest.ints(source, 2, 32, 67) == [128, 164, 4950, *[1] * 64]
    assert not {"spin loop", "wait between blocks"} & (run_smallest.features or set())


def test_a_64_bit_count_carries(run_smallest):
    source = "__global__ void k(unsigned long long *out) { atomicAdd(out, 0x1f0000001ull); }"
    assert run_smallest.ints(source, 3, 100, 1, np.uint64) == [300 * 0x1F0000001]
    assert run_smallest.used("64-bit atomic in halves")


def test_64_bit_tickets_are_all_different(run):
    source = """
    __global__ void k(unsigned long long *out) {
        out[1 + atomicAdd(out, 0xf0000000ull) / 0xf0000000ull] += 1;
    }"""
    assert run.ints(source, 2, 150, 301, np.uint64) == [300 * 0xF0000000, *[1] * 300]


def test_a_16_bit_exchange_leaves_its_neighbour_alone(run_smallest):
    source = """
    __global__ void k(unsigned short *out) {
        unsigned short *mine = out + threadIdx.x % 3, seen = 0, expected;
        do {
            expected = seen;
            seen = atomicCAS(mine, expected, expected + 4000);
        } while (seen != expected);
    }"""
    assert run_smallest.ints(source, 1, 60, 4, np.uint16) == [80000 % 65536] * 3 + [0]


def test_scoped_and_float_atomics(run_smallest):
    source = """
    __global__ void k(float *out) {
        atomicAdd_block(out, 0.5);
        atomicAdd_system((float2 *)out + 1, make_float2(1, 2));
        atomicAdd(out + 1, atomicExch(out + 4, 3.0f));
    }"""
    assert run_smallest.ints(source, 1, 10, 5, np.float32) == [5, 27, 10, 20, 3]


def test_the_atomics_of_libcudacxx(run_smallest):
    source = """
    #include <cuda/atomic>
    __global__ void k(int *out) {
        using Ref = cuda::atomic_ref<int, cuda::thread_scope_device>;
        __shared__ cuda::atomic<float, cuda::thread_scope_block> largest;
        if (threadIdx.x == 0) largest = -1.0f;
        __syncthreads();
        largest.fetch_max(threadIdx.x * 0.5f);
        Ref(out[0]).fetch_sub(2, cuda::memory_order_relaxed);
        Ref lock(out[1]);
        for (int free = 0; !lock.compare_exchange_weak(free, 1, cuda::memory_order_acquire);)
            free = 0;
        out[2] += 3;
        lock.store(0, cuda::std::memory_order_release);
        __syncthreads();
        Ref(out[3]).fetch_max(largest);
    }"""
    assert run_smallest.ints(source, 2, 41, 4) == [-164, 0, 246, 20]
