"""Launches that pass a device's limits, which are lowered here so that the launches stay small."""

import numpy as np
import pytest

import bgc
from bgc.lowering import BASELINE

ADD = """
    __global__ void add(const short *a, float4 *b, int *total, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float4 v = b[i];
        b[i] = make_float4(v.w, v.z, v.y, v.x + a[i]);
        atomicAdd(total, a[i]);
      }
    }"""


def run_add(module, n):
    a = np.arange(n, dtype=np.int16) - 100
    b = np.arange(4 * n, dtype=np.float32).reshape(n, 4)
    expected, total = b[:, ::-1].copy(), np.zeros(1, np.int32)
    expected[:, 3] += a
    launch = module["add"].launch(3, 32, (a, b, total, n))
    np.testing.assert_array_equal(b, expected)
    assert total[0] == a.sum()
    return {row["feature"] for row in launch.inspect().lowering}


def test_buffer_larger_than_a_binding(small_gpu):
    assert "large buffer" in run_add(small_gpu(ADD, max_storage_buffer_binding_size=4096), 700)


def test_more_buffers_than_bindings(small_gpu):
    assert "arena" in run_add(small_gpu(ADD, max_storage_buffers_per_shader_stage=3), 700)


def test_arena_of_several_pages(small_gpu):
    limits = {"max_storage_buffer_binding_size": 4096, "max_storage_buffers_per_shader_stage": 5}
    assert "arena" in run_add(small_gpu(ADD, **limits), 700)


def test_memory_beyond_every_binding_is_refused(small_gpu):
    with pytest.raises(bgc.KernelError) as refusal:
        run_add(small_gpu(ADD, max_storage_buffer_binding_size=1024), 700)
    assert refusal.value.diagnostics[0].code == "reference-only"


def test_plan_says_reference_only_and_where():
    nested = "for (int i = 0; i < *n; i++) " * 121
    kernel = bgc.compile(f"__global__ void run(int *n) {{\n{nested} n[1]++; }}")["run"]
    launch = kernel.launch(1, 1, (np.zeros(2, np.int32),), backend="reference")
    rows = launch.inspect(BASELINE).lowering
    assert [(row["support"], row["line"]) for row in rows] == [("reference only", 2)]


def test_grid_larger_than_a_dispatch(small_gpu):
    source = """
        __global__ void run(int *out) {
          int number = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
          out[number] += number + 1000 * gridDim.z;
        }"""
    out = np.zeros(7 * 4 * 5, np.int32)
    small_gpu(source, max_compute_workgroups_per_dimension=3)["run"][(7, 4, 5), 1](out)
    np.testing.assert_array_equal(out, np.arange(out.size) + 5000)


def test_shared_memory_larger_than_the_workgroups(small_gpu):
    source = """
        __global__ void run(int *data) {
          __shared__ int small[64], large[64][8];
          int t = threadIdx.x, *mine = data + 64 * blockIdx.x;
          small[t] = large[t][t % 8] = mine[t];
          __syncthreads();
          mine[t] = small[63 - t] + large[63 - t][(63 - t) % 8];
        }"""
    limits = {"max_compute_workgroup_storage_size": 1024, "max_storage_buffer_binding_size": 8192}
    data = np.arange(9 * 64, dtype=np.int32).reshape(9, 64)
    expected = 2 * data[:, ::-1]
    small_gpu(source, **limits)["run"][9, 64](data)
    np.testing.assert_array_equal(data, expected)


def test_endless_loop_is_stopped_at_its_line(small_gpu):
    source = "__global__ void run(int *p) {\n  int n = *p;\n  while (n != 1) n += 2;\n  *p = n; }"
    with pytest.raises(bgc.KernelError) as stop:
        small_gpu(source, loop_budget=1000)["run"][1, 1](np.zeros(1, np.int32))
    assert [(each.code, each.line) for each in stop.value.diagnostics] == [("step-limit", 3)]


@pytest.mark.parametrize("block", [3, 300])
def test_local_arrays_larger_than_private_memory(gpu, block):
    kernel = gpu("""
        __global__ void run(int *out, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x, words[3000];
          char bytes[9001];
          for (int k = 0; k < n; k++) words[2999 - k] = i * k, bytes[9000 - k] = i + k;
          __syncthreads();
          out[i] = words[2999 - i % n] + bytes[9000 - i % n];
        }""")["run"]
    out, i = np.zeros(2 * block, np.int32), np.arange(2 * block)
    launch = kernel.launch(2, block, (out, 7))
    np.testing.assert_array_equal(out, i * (i % 7) + (i + i % 7).astype(np.int8))
    assert "large local array" in {row["feature"] for row in launch.inspect().lowering}
