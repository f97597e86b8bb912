import pytest

from reference.kernels import program
from wasm.programs import run


def profiled(body, **shape):
    (launch,) = run(program(body, block=32, **shape), check=False, profile=True)[1].launches
    return launch


def test_each_turn_of_a_divergent_loop_is_a_request_and_lanes_rejoin_after_it():
    counters = profiled(
        "int x = 0; for (int i = 0; i < t % 4; i++) x += a[32 * i + t]; a[t + 512] = x;"
    ).counters
    assert (counters["global_load_requests"], counters["global_loads"]) == (3, 48)
    assert counters["global_store_requests"] == 1
    assert (counters["branches"], counters["divergent_branches"]) == (4, 3)


def test_two_calls_of_a_helper_are_two_requests():
    helpers = "__device__ int at(int *a, int i) { return a[i]; }"
    counters = profiled("a[512 + t] = at(a, t) + at(a, 8 * t);", helpers=helpers).counters
    assert (counters["global_load_requests"], counters["global_load_sectors"]) == (2, 4 + 32)


@pytest.mark.parametrize(
    ("type_", "index", "wavefronts"),
    [
        ("float", "0", 1),
        ("char", "t", 1),
        ("float", "32 * (t % 3)", 3),
        ("double", "t", 2),
        ("double", "2 * t", 4),
        ("float4", "t", 4),
    ],
)
def test_shared_wavefronts(type_, index, wavefronts):
    launch = profiled(f"__shared__ {type_} s[128]; s[{index}] = {type_}();")
    assert launch.counters["shared_store_wavefronts"] == wavefronts


def test_operations_are_counted_for_each_thread():
    counters = profiled(
        "float x = t; if (t < 8) x = x * x + 1; __syncthreads(); atomicAdd(a, (int)x);"
    ).counters
    assert (counters["flops"], counters["barriers"], counters["atomics"]) == (16, 1, 32)


def test_advice_names_the_costly_access_and_its_stride():
    profile = profiled("int x = a[32 * t];\n a[t] = x;")
    assert profile.lines[4]["global_load_sectors"] == 32
    (advice,) = profile.advice
    assert advice.startswith(
        "line 4: 32 sectors a request, ideal 4: neighbouring threads read `a` 128 bytes apart"
    )
