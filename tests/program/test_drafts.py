"""The shaders of a program that cannot time its launches, which are quick to build."""

from unittest.mock import Mock

import pytest

from bgc.gpu.session import Gpu
from bgc.lowering import GpuKernel
from bgc.runtime import Device, lengths
from support.programs import run_with_shaders


@pytest.fixture(autouse=True)
def hardware(gpu_with):
    gpu_with(hardware=True, full_barriers=False)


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


def tuned_launches(turns, clock="", **options):
    source = SCALING.replace("TURNS", ", ".join(map(str, turns))).replace("CLOCK", clock)
    last, launches = run_with_shaders(source, **options)
    assert last == 16383 * (3 ** sum(turns) // 2) % 2**32
    return [each.shape.facts is not None for each in launches]


@pytest.mark.parametrize(
    "clock",
    [
        "float ms; cudaEventElapsedTime(&ms, 0, 0); cudaGetLastError()",
        "clock()",
        "std::chrono::steady_clock::now()",
        "timeval now; gettimeofday(&now, 0)",
    ],
)
def test_short_launches_are_tuned_if_the_program_can_time_them(clock):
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
def test_launches_are_tuned_once_they_may_be_long(monkeypatch, turns, tuned):
    monkeypatch.setattr(lengths, "_WORTH_TUNING", 90_000_000)
    assert tuned_launches(turns) == tuned


@pytest.mark.parametrize("options", [{"check": False}, {"check": True}, {"profile": True}])
def test_launches_are_tuned_without_the_default_check(options):
    assert tuned_launches([2], **options) == [True]


def program(body, block=32, parameters="int *x", arguments="x", before=""):
    """Prints what its kernel leaves in `x[0]`."""
    return f"""{before}
        __global__ void k({parameters}) {{ {body} }}
        int main() {{
            int *x; cudaMallocManaged(&x, 4096); x[0] = 1;
            k<<<1, {block}>>>({arguments}); cudaDeviceSynchronize();
            printf("%d", x[0]);
        }}"""


def test_few_threads_are_long_in_fewer_steps(monkeypatch):
    monkeypatch.setattr(lengths, "_WORTH_TUNING", 10_000_000)
    body = "int s = 0; for (int i = 0; i < 32768 / blockDim.x; i++) s += x[i & 7] > 0; "
    body += "__syncthreads(); atomicAdd(x, s);"
    for block, is_draft in (1024, True), (1, False):
        last, (launch,) = run_with_shaders(program(body, block))
        assert (last, launch.shape.draft) == (4097, is_draft)


@pytest.mark.parametrize(("counter", "first"), [("int", -3), ("int", 0), ("unsigned", 2)])
def test_a_draft_hides_the_count_of_its_loops(counter, first):
    body = f"""int a[12], s = 0;
        for ({counter} i = {first}; i < 9; i++) a[i + 3] = i * x[0];
        for ({counter} i = {first}; i < 9; i++) s += a[i + 3] * i;
        x[0] = s;"""
    source, expected = program(body, 1), sum(i * i for i in range(first, 9))
    last, (launch,) = run_with_shaders(source)
    loops = [line for line in launch.shader.source.splitlines() if "for (" in line]
    assert (last, ["params.zero" in line for line in loops]) == (expected, [True, True])
    last, (launch,) = run_with_shaders(source, check=False)
    assert last == expected and "for (" not in launch.shader.source


def test_a_draft_unrolls_a_loop_in_which_lanes_meet():
    body = """int s = threadIdx.x;
        if (s < 32) for (int d = 16; d; d >>= 1) s += __shfl_down_sync(~0u, s, d);
        if (threadIdx.x == 0) x[0] = s;"""
    last, (draft,) = run_with_shaders(program(body, 64))
    _, (whole,) = run_with_shaders(program(body, 64), check=False)
    assert (last, draft.shape.draft) == (496, True)
    assert draft.shader.source == whole.shader.source


@pytest.fixture
def steps(monkeypatch):
    """The order in which shaders are lowered and begun, and launches are made."""
    record = Mock()

    def watch(owner, name):
        method = getattr(owner, name)

        def watched(*arguments):
            getattr(record, name)()
            return method(*arguments)

        monkeypatch.setattr(owner, name, watched)

    for each in (GpuKernel, "lower"), (Gpu, "begin_pipeline"), (Device, "launch"):
        watch(*each)

    def of(source, expected):
        record.reset_mock()
        assert run_with_shaders(source)[0] == expected
        return [name for name, _, _ in record.mock_calls]

    return of


def test_an_edited_kernel_is_begun_before_main_runs(steps):
    steps(program("x[0] = 7001;", 1), 7001)
    edited = steps(program("x[0] = 7002;", 1), 7002)
    assert edited == ["lower", "begin_pipeline", "launch", "begin_pipeline"]


def test_a_wrong_guess_does_not_change_the_result(steps):
    def adding(number, block, arguments):
        body = f"if (!threadIdx.x) *y += {number} + blockDim.x;"
        return program(body, block, "int *x, int *y", arguments)

    steps(adding(7100, 32, "x, x"), 7133)
    assert steps(adding(7200, 64, "x, x"), 7265).count("lower") == 2
    assert steps(adding(7300, 64, "x, x + 1"), 1).count("lower") == 2


@pytest.mark.parametrize(
    "edit",
    [
        {"body": "x[0] = 7005 + g;", "before": "__device__ int g;"},
        {"body": "x[0] = y[0] + 7004;", "parameters": "int *x, int *y", "arguments": "x, x"},
        {"body": "x[0] = 7005;", "before": "__global__ void first() {}"},
    ],
)
def test_no_guess_is_made_for_a_kernel_of_another_outline(steps, edit):
    steps(program("x[0] = 7004;", 1), 7004)
    assert steps(program(block=1, **edit), 7005)[0] == "launch"


def test_an_unchanged_program_lowers_nothing_after_another(steps):
    first = program("if (!threadIdx.x) x[0] = 7006;", 32)
    steps(first, 7006)
    steps(program("if (!threadIdx.x) x[0] = 7007;", 64), 7007)
    assert "lower" not in steps(first, 7006)


def test_a_guess_that_cannot_be_lowered_is_no_error(steps):
    steps(program("x[0] = 7008;", 1), 7008)
    nested = "".join(f"if (x[{i}]) {{ x[{i + 1}]++; " for i in range(125)) + "}" * 125
    source = program(nested, 1).replace("k<<<", "if (!x[0]) k<<<")
    assert steps(source, 1) == ["lower"]
