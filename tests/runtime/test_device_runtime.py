"""Launches, copies and waits in device code."""

from pathlib import Path

import numpy as np
import pytest

import bgc
from support.programs import run_cuda

RECORDED = Path(__file__).with_name("recorded")

# CUDA 12 removed the device-side wait, so these have no recording.
WAITING = """
__global__ void twice(int *x) { x[threadIdx.x] *= 2; }
__global__ void last(int *x) { x[0] += 1000; }
__global__ void parent(int *x, int *sums) {
  __shared__ int total;
  int *mine = x + 8 * blockIdx.x, kept = 3 * threadIdx.x;
  if (threadIdx.x == 0) {
    last<<<1, 1, 0, cudaStreamTailLaunch>>>(mine);
    total = 0;
    for (int turn = 0; turn < 3; turn++) {
      twice<<<1, 8>>>(mine);
      cudaDeviceSynchronize();
      total += mine[7];
    }
  }
  __syncthreads();
  sums[8 * blockIdx.x + threadIdx.x] = mine[threadIdx.x] + total + kept;
}
__global__ void digits(int *result, int n) {
  if (n > 1) {
    digits<<<1, 1>>>(result, n - 1);
    cudaDeviceSynchronize();
  }
  *result = n > 1 ? *result * 10 + n : 1;
}
"""


@pytest.mark.parametrize("case", sorted(RECORDED.glob("*.cu")), ids=lambda case: case.stem)
def test_prints_what_cuda_13_printed_on_an_h200(case, backend):
    assert run_cuda(case.read_text(), backend, check=False) == case.with_suffix(".out").read_text()


def test_parent_waits_with_its_locals_and_shared_memory_kept(backend):
    start = np.arange(1, 17, dtype=np.int32).reshape(2, 8)
    x, sums = start.copy(), np.zeros_like(start)
    launch = bgc.compile(WAITING)["parent"].launch(2, 8, (x, sums), backend=backend)
    assert launch.plan.kind == "host-dynamic-launch" and launch.findings == []
    np.testing.assert_array_equal(sums, 8 * start + 14 * start[:, 7:] + 3 * np.arange(8))
    np.testing.assert_array_equal(x, 8 * start + 1000 * (np.arange(8) == 0))


def test_kernel_waits_for_itself(backend):
    result = np.zeros(1, np.int32)
    bgc.compile(WAITING)["digits"].launch(1, 1, (result, 5), backend=backend, check=False)
    assert result[0] == 12345


def test_fill_of_another_byte_than_zero_warns(backend):
    source = "__global__ void fill(char *x) { cudaMemsetAsync(x, 1, 2); }"
    x = bytearray(b"abc")
    launch = bgc.compile(source)["fill"].launch(1, 1, (x,), backend=backend, check=False)
    assert x == b"\0\0c" and [finding.code for finding in launch.findings] == ["device-memset"]


def test_thread_error_does_not_outlive_its_launch(backend):
    source = """__global__ void child() {}
    __global__ void parent(int *seen, int blocks) {
      child<<<blocks * threadIdx.x + 1 - blocks, 1>>>();
      seen[threadIdx.x] = cudaPeekAtLastError();
    }"""
    parent, seen = bgc.compile(source, backend=backend)["parent"], np.zeros(2, np.int32)
    for blocks, wanted in ((1, [9, 0]), (0, [0, 0])):
        parent[1, 2](seen, blocks)
        assert seen.tolist() == wanted


LIMITED = """
__device__ int staged(int value);
__global__ void roomy(int *ran) { *ran = staged(1); }
__global__ void __launch_bounds__(32) bounded(int *ran) { if (!threadIdx.x) *ran = 1; }
__global__ void plain(int *ran) { if (!threadIdx.x) *ran = 1; }
__global__ void by_name(int *seen, int which, unsigned blocks, int threads, int shared) {
  if (which == 0) roomy<<<blocks, threads, shared>>>(seen);
  if (which == 1) bounded<<<blocks, threads, shared>>>(seen);
  if (which == 2) plain<<<blocks, threads, shared>>>(seen);
  seen[1] = cudaGetLastError();
}
__global__ void by_pointer(int *seen, int which, unsigned blocks, int threads, int shared) {
  void (*kernels[])(int *) = {roomy, bounded, plain};
  kernels[which]<<<blocks, threads, shared>>>(seen);
  seen[1] = cudaGetLastError();
}
__device__ int staged(int value) {
  __shared__ int words[1024];
  return words[threadIdx.x] = value;
}
"""


@pytest.mark.parametrize("parent", ["by_name", "by_pointer"])
def test_child_is_held_to_its_own_kernels_limits(parent, backend):
    kernel = bgc.compile(LIMITED, backend=backend, check=False)[parent]
    for launch, reason in [
        ((0, 1, 1, 44 << 10), None),
        ((0, 1, 1, (44 << 10) + 1), "4,096 static"),
        ((1, 1, 32, 0), None),
        ((1, 1, 33, 0), "__launch_bounds__"),
        ((2, 1, 33, 48 << 10), None),
        ((2, 1 << 31, 1, 0), "gridDim.x"),
    ]:
        seen = np.zeros(2, np.int32)
        findings = kernel.launch(1, 1, (seen, *launch)).findings
        assert seen.tolist() == ([0, 9] if reason else [1, 0])
        assert [(each.code, reason in each.message) for each in findings] == (
            [("launch-limit", True)] if reason else []
        )
