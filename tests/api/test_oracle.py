import numpy as np
import pytest

import bgc

SOURCE = """
struct Span { int low, high; };
__constant__ float offset = 0.5f;
__device__ float lerp(float a, float b, float t) { return a + t * (b - a) + offset; }
__device__ Span around(int middle, int &calls) { calls++; return {middle - 1, middle + 1}; }
__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
template <class T> __device__ T last(const T *items, int n) { return items[n - 1]; }
__device__ int rank() { return blockIdx.x * blockDim.x + threadIdx.x + threadIdx.y; }
__device__ int warp_sum(int v) {
  for (int step = 16; step; step /= 2) v += __shfl_xor_sync(~0u, v, step);
  return __all_sync(~0u, v > 0) ? v : -1;
}
__global__ void accumulate(float *total, float amount, int n) {
  for (int i = 0; i < n; i++) *total += sqrtf(amount);
}
__global__ void forever(volatile int *flag) { while (!*flag) {} }
"""


@pytest.fixture
def module():
    return bgc.compile(SOURCE, backend="reference")


def test_device_functions_by_name(module):
    module.variables["offset"] = 10
    assert module.function("lerp")(1, 3, 0.25) == np.float32(11.5)
    assert module.function("factorial")(10) == 3628800
    assert module.function("last<short>")(np.array([1, 2, 3], np.int16), 3) == 3
    calls = np.zeros(1, np.int32)
    assert module.function("around")(5, calls).tolist() == (4, 6) and calls[0] == 1


def test_calls_are_checked(module):
    with pytest.raises(bgc.KernelError, match="out-of-bounds"):
        module.function("last<short>")(np.zeros(3, np.int16), 4)
    with pytest.raises(KeyError, match="not a `__device__` function"):
        module.function("accumulate")


def test_indices_need_stand_ins(module):
    rank = module.function("rank")
    assert rank(threadIdx=(3, 1), blockIdx=2, blockDim=32) == 68
    with pytest.raises(bgc.KernelError, match="`blockDim`, which has no meaning"):
        rank(threadIdx=3, blockIdx=2)


def test_warp_operations_need_a_stand_in(module):
    with pytest.raises(bgc.KernelError, match="needs-launch"):
        module.function("warp_sum")(2)
    assert [module.function("warp_sum")(v, uniform=True) for v in (2, 0)] == [64, -1]


def test_double_precision_removes_the_rounding_error(module):
    narrow, wide = np.zeros(1, np.float32), np.zeros(1, np.float64)
    module["accumulate"][1, 1](narrow, 0.01, 100_000)
    doubled = bgc.compile(SOURCE, precision="f64", backend="reference")
    doubled["accumulate"][1, 1](wide, 0.01, 100_000)
    assert abs(narrow[0] - 10_000) > 1 and abs(wide[0] - 10_000) < 1e-6
    assert doubled.function("lerp")(0, 1, 0.1) == 0.1 + 0.5


def test_double_precision_for_one_run(module):
    total = np.zeros(1, np.float32)
    module["accumulate"].launch(1, 1, (total, 0.01, 100_000), precision="f64")
    assert total[0] == 10_000
    module.variables["offset"] = 2
    assert module.function("lerp")(0, 1, 0.1, precision="f64") == 0.1 + 2


def test_double_precision_reaches_template_instances_and_refuses_overlap():
    source = "template <class T> __global__ void tiny(T *x, T *y) { *y = (*x + T(1e-10)) - *x; }"
    tiny, x = bgc.compile(source)["tiny<float>"], np.ones(2, np.float32)
    tiny.launch(1, 1, (x[:1], x[1:]), precision="f64")
    assert x[1] == pytest.approx(1e-10, rel=1e-4, abs=0)
    with pytest.raises(ValueError, match="overlap"):
        tiny.launch(1, 1, (x, x[1:]), precision="f64")


def test_overloads_and_read_only_arguments():
    module = bgc.compile("""
        __device__ int which(int) { return 1; }
        __device__ int which(float) { return 2; }
        __device__ int which(const double &) { return 3; }
        __device__ float dot(const float2 &a, const float *b) { return a.x * b[0] + a.y * b[1]; }
    """)
    assert [module.function("which")(x) for x in (5, np.float32(5), np.ones(1))] == [1, 2, 3]
    assert module.function("dot")((1, 2), [3, 4]) == 11
    with pytest.raises(KeyError, match="no plain `__device__` function 'cross'"):
        module.function("cross")


def test_max_steps_stops_an_endless_kernel_at_its_line(module):
    with pytest.raises(bgc.KernelError) as error:
        module["forever"].launch(1, 1, (np.zeros(1, np.int32),), max_steps=1000)
    assert (error.value.diagnostics[0].code, error.value.diagnostics[0].line) == ("step-limit", 16)
