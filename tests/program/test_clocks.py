"""What a program's clocks count, and what bgc leaves undone where it has none."""

import time

import pytest

from bgc.gpu.session import Gpu
from bgc.runtime.observers import keeping_inputs
from support.programs import run_cuda


@pytest.fixture
def seconds(adapter, monkeypatch):
    """All that the clock counts: 1 for each wait, and 100 for each MiB that is moved."""
    seconds = []

    def taking(method, cost):
        def timed(gpu, *arguments):
            seconds.append(cost(*arguments))
            return method(gpu, *arguments)

        monkeypatch.setattr(Gpu, method.__name__, timed)

    taking(Gpu.wait, lambda: 1)
    taking(Gpu.write, lambda buffer, offset, data: 100 * (len(data) >> 20))
    taking(Gpu.read, lambda reads: 100 * sum(len(each.into) >> 20 for each in reads))
    monkeypatch.setattr(time, "perf_counter", lambda: sum(seconds))
    return seconds


def test_events_count_a_kernel_but_not_the_trips_of_its_managed_memory(seconds):
    source = """__global__ void k(int *x) { x[threadIdx.x] += 7; }
    int main() {
        int *x; cudaMallocManaged(&x, 1 << 20);
        cudaEvent_t start, stop; cudaEventCreate(&start); cudaEventCreate(&stop);
        cudaEventRecord(start); k<<<1, 32>>>(x); cudaEventRecord(stop); cudaEventSynchronize(stop);
        float ms; cudaEventElapsedTime(&ms, start, stop);
        printf("%d %g", x[3], ms);
    }"""
    assert run_cuda(source, "wgpu", check=False) == "7 1000"
    assert sum(seconds) == 201


def test_events_leave_out_what_is_fetched_for_a_replay(seconds):
    source = """__global__ void k(int *x) { x[threadIdx.x] += 7; }
    int main() {
        int *x; cudaMallocManaged(&x, 1 << 20);
        cudaEvent_t start, stop; cudaEventCreate(&start); cudaEventCreate(&stop);
        for (int i = 0; i < 4; i++) cudaEventRecord(start), k<<<1, 32>>>(x), cudaEventRecord(stop);
        float ms; cudaEventElapsedTime(&ms, start, stop);
        printf("%g", ms);
    }"""
    with keeping_inputs():
        assert run_cuda(source, "wgpu", check=False) == "0"
