"""Launches that take more than one dispatch, or more than WebGPU binds."""

import json

import numpy as np
import pytest

import bgc
from bgc.plan.pages import paired_pieces
from bgc.runtime import observe
from support.programs import run_cuda

SOURCE = """
#include <cooperative_groups.h>
__global__ void plain(int *x) { x[blockIdx.x] = blockIdx.x; }
__global__ void rotate(int *x, int turns) {
  auto grid = cooperative_groups::this_grid();
  int i = grid.thread_rank();
  for (int turn = 0; turn < turns; turn++) {
    int next = x[(i + 1) % grid.size()];
    grid.sync();
    x[i] = next;
    grid.sync();
  }
}
__global__ void append(int *x, int digit) { x[0] = 10 * x[0] + digit; }
__global__ void parent(int *x) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(x + 1, 2);
  append<<<1, 1>>>(x + 1, x[0]);
}
__global__ void endless(int *x) { endless<<<1, 1>>>(x); }
__global__ void mover(char *to, const char *from) {
  cudaMemcpyAsync(to + 1, from + 2, 3, cudaMemcpyDeviceToDevice);
}
__global__ void many(int *a, int *b, int *c, int *d, int *e,
                     int *f, int *g, int *h, int *i, int *j) {
  *a = *b + *c + *d + *e + *f + *g + *h + *i + *j;
}
__global__ void ends(int *x, size_t n) { x[n - 1] = x[0] + 1; }
"""


@pytest.fixture
def module(backend):
    return bgc.compile(SOURCE, backend=backend)


def ints(*values):
    return np.array(values, np.int32)


def test_plan_runs_nothing_and_is_what_then_runs(module, backend):
    x = bgc.to_device(ints(-1, -1), backend)
    plan = module["plain"].plan(2, 1, (x,), strict=True)
    assert plan.ready and "ready as single-dispatch" in plan.summary and int(x[0]) == -1
    assert json.loads(json.dumps(plan.to_json()))["kind"] == "single-dispatch"
    assert module["plain"].launch(2, 1, (x,)).plan == plan


def test_grid_sync_in_a_loop(module):
    x = np.arange(128, dtype=np.int32)
    assert module["rotate"].launch(4, 32, (x, 3)).plan.kind == "grid-sync-phases"
    np.testing.assert_array_equal(x, np.roll(np.arange(128), -3))


def test_children_take_device_values_and_tail_launches_go_last(module, backend):
    x = ints(7, 0)
    plan = module["parent"].launch(1, 1, (x,)).plan
    assert x[1] == 72 and plan.kind == "host-dynamic-launch"
    assert [child.name for child in plan.children] == ["append"] * 2 * (backend == "wgpu")


def test_endless_recursion_of_launches_is_stopped(module):
    with pytest.raises(bgc.KernelError, match="launch-limit"):
        module["endless"].launch(1, 1, (ints(0),), check=False)


@pytest.mark.parametrize("check", [None, False])
def test_device_side_copy_is_byte_exact(module, check):
    to = bytearray(b"......")
    assert module["mover"].launch(1, 1, (to, b"abcdef"), check=check).plan.kind == "host-copy"
    assert to == b".cde.."
    with pytest.raises(bgc.KernelError, match="out-of-bounds"):
        module["mover"].launch(1, 1, (bytearray(2), b"abcdef"), check=check)


def test_copy_that_waits_sees_the_copies_before_it(backend):
    source = """__global__ void chain(int *x) {
      cudaMemcpyAsync(x + 1, x, 4, cudaMemcpyDeviceToDevice);
      cudaMemcpy(x + 2, x + 1, 4, cudaMemcpyDeviceToDevice);
      x[3] = x[2] + 1;
    }"""
    x = ints(7, 0, 0, 0)
    assert bgc.compile(source)["chain"].launch(1, 1, (x,), backend=backend).plan.kind == "host-copy"
    assert x.tolist() == [7, 7, 7, 8]


def test_captured_launches_are_replayed_as_one_plan(backend):
    source = """
    __global__ void step(int *x, int by) { *x = *x * 2 + by; }
    int main() {
      int *x, result;
      cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t instance;
      cudaMalloc(&x, 4); cudaMemset(x, 0, 4);
      cudaStreamCreate(&stream);
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
      for (int by = 1; by < 3; by++) step<<<1, 1, 0, stream>>>(x, by);
      cudaStreamEndCapture(stream, &graph);
      cudaGraphInstantiate(&instance, graph, 0);
      for (int i = 0; i < 3; i++) cudaGraphLaunch(instance, stream);
      cudaMemcpy(&result, x, 4, cudaMemcpyDeviceToHost);
      printf("%d", result);
    }"""
    launches = []
    with observe(launches.append):
        assert run_cuda(source, backend, check=None) == "84"
    later = "graph" if backend == "wgpu" else "single-dispatch"
    assert [launch.plan.kind for launch in launches] == ["single-dispatch"] * 2 + [later] * 4
    assert launches[0].checked


def test_repeats_beside_a_gpu_are_checked_only_for_a_while(adapter):
    plain, x = bgc.compile(SOURCE, backend="wgpu")["plain"], ints(0)
    checked = [plain.launch(1, 1, (x,)).checked for _ in range(120)]
    assert checked[:50] == [True] * 50 and not checked[-1]
    assert plain.launch(1, 1, (x,), check=True).checked


def test_strict_refuses_before_running(module):
    x = ints(7, 0)
    with pytest.raises(bgc.KernelError, match="not-single-dispatch"):
        module["parent"].launch(1, 1, (x,), strict=True)
    (blocker,) = module["parent"].plan(1, 1, (x,), strict=True).blockers
    assert (blocker["kind"], blocker["code"]) == ("launch", "not-single-dispatch") and x[1] == 0


def test_grid_above_65535(adapter):
    x = np.zeros(70_000, np.int32)
    bgc.compile(SOURCE)["plain"].launch(
        len(x), 1, (x,), backend="wgpu", limits="baseline", check=False
    )
    np.testing.assert_array_equal(x, np.arange(len(x)))


def test_more_buffers_than_bind(adapter):
    arrays = [ints(value) for value in range(10)]
    launch = bgc.compile(SOURCE)["many"].launch(1, 1, arrays, backend="wgpu", limits="baseline")
    assert arrays[0][0] == 45 and "arena" in [buffer.name for buffer in launch.plan.buffers]


def test_buffer_above_one_binding(adapter):
    count = (128 << 20) // 4 + 3
    with bgc.to_device(np.zeros(count, np.int32), "wgpu", limits="baseline") as x:
        x[0] = 41
        bgc.compile(SOURCE)["ends"].launch(1, 1, (x, count), limits="baseline", check=False)
        assert x[-5:].numpy().tolist() == [0, 0, 0, 0, 42]


def test_copies_between_pages_move_every_byte():
    chance = np.random.default_rng(0)
    for first, second, size in chance.integers(0, 40, (200, 3)):
        moved = [
            (here.page * 16 + here.offset + at, there.page * 16 + there.offset + at)
            for here, there in paired_pieces(first, second, size, 16)
            if max(here.offset, there.offset) + here.size <= 16
            for at in range(here.size)
        ]
        assert moved == [(first + at, second + at) for at in range(size)]


@pytest.mark.parametrize("check", [None, False, True])
def test_program_memory_stays_coherent(backend, check):
    source = """
    __device__ int total;
    __global__ void add(int *managed, int *device) { total += *managed += *device += 1; }
    int main() {
      int *managed, *device, sum, five = 5;
      cudaMallocManaged(&managed, 4);
      cudaMalloc(&device, 8);
      cudaMemset(device, 0, 8);
      *managed = 100;
      for (int i = 0; i < 3; i++) {
        add<<<1, 1>>>(managed, device + 1);
        cudaDeviceSynchronize();
        *managed *= 2;
        if (i == 1) cudaMemcpy(device + 1, &five, 4, cudaMemcpyHostToDevice);
      }
      cudaMemcpyFromSymbol(&sum, total, 4);
      printf("%d %d", *managed, sum);
    }
    """
    assert run_cuda(source, backend, check=check) == f"828 {101 + 204 + 414}"
