"""What a program's clocks count, and what bgc leaves undone where it has none."""

import time

import pytest

import bgc
from bgc.gpu.session import Gpu
from bgc.program import Streams, run_program
from bgc.runtime import lengths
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


SCALING = """#include <chrono>
#include <sys/time.h>
__global__ void k(unsigned *x, int turns) {
    unsigned i = blockIdx.x * 256 + threadIdx.x, value = x[i];
    for (int j = 0; j < turns; j++) value = value * 3 + i;
    x[i] = value;
}
int main() {
    unsigned *x, last; cudaMalloc(&x, 4 << 14); cudaMemset(x, 0, 4 << 14);
    for (int turns : {TURNS}) k<<<64, 256>>>(x, turns);
    CLOCK;
    cudaMemcpy(&last, x + 16383, 4, cudaMemcpyDeviceToHost);
    printf("%u", last);
}"""


@pytest.fixture
def tuned_launches(gpu_with):
    gpu_with(hardware=True, full_barriers=False)

    def run(turns, clock="", **options):
        source = SCALING.replace("TURNS", ", ".join(map(str, turns))).replace("CLOCK", clock)
        module, printed = bgc.compile(source, backend="wgpu", **options), bytearray()
        result = run_program(module.ir, module.options, ["a"], Streams(printed.extend, len))
        assert int(printed) == 16383 * (3 ** sum(turns) // 2) % 2**32
        return [each.bound.shape.facts is not None for each in result.launches]

    return run


@pytest.mark.parametrize(
    "clock",
    [
        "float ms; cudaEventElapsedTime(&ms, 0, 0); cudaGetLastError()",
        "clock()",
        "std::chrono::steady_clock::now()",
        "timeval now; gettimeofday(&now, 0)",
    ],
)
def test_short_launches_are_tuned_if_the_program_can_time_them(tuned_launches, clock):
    assert tuned_launches([2, 2]) == [False, False]
    assert tuned_launches([2, 2], clock) == [True, True]


@pytest.mark.parametrize(
    ("turns", "tuned"),
    [
        ([2, 5000], [False, True]),
        ([500] * 5, [False] * 3 + [True] * 2),
        ([500, 501], [False, True]),
        ([*range(2, 40), 2], [False] * 39),
    ],
)
def test_launches_are_tuned_once_they_may_be_long(tuned_launches, monkeypatch, turns, tuned):
    monkeypatch.setattr(lengths, "_WORTH_TUNING", 90_000_000)
    assert tuned_launches(turns) == tuned


@pytest.mark.parametrize("options", [{"check": False}, {"check": True}, {"profile": True}])
def test_launches_are_tuned_without_the_default_check(tuned_launches, options):
    assert tuned_launches([2], **options) == [True]
