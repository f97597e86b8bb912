"""The executor in headless Chromium: each kind of step, and the ways in which it fails."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import bgc
from bgc import browser
from bgc.plan import steps
from bgc.plan.plan import Plan
from conformance.run import output_fault
from support.command import bgc_command

pytestmark = pytest.mark.usefixtures("chromium")

SOURCE = """
#include <cooperative_groups.h>
__global__ void add(int *x, int amount) { x[threadIdx.x] += amount; }
__global__ void halve(int *x, int *large) { if ((x[threadIdx.x] /= 2) > 1) atomicOr(large, 1); }
__global__ void rotate(int *x) {
  auto grid = cooperative_groups::this_grid();
  int next = x[(grid.thread_rank() + 1) % grid.size()];
  grid.sync();
  x[grid.thread_rank()] = next;
}
__global__ void parent(int **table) {
  add<<<1, 2>>>(table[1], 5);
  cudaDeviceSynchronize();
  table[0][0] = table[1][1];
}
__global__ void spin(unsigned *x) {
  unsigned v = x[0];
  for (int i = 0; i < 2000000000; i++)
    for (int j = 0; j < 2000000000; j++) v = v * 5 + (v >> 7) + 1;
  x[0] = v;
}
"""


@pytest.fixture(scope="module")
def module():
    return bgc.compile(SOURCE, backend="browser", check=False)


def ints(*values):
    return np.array(values, np.int32)


def assert_next_launch_works(module):
    x = ints(1)
    assert module["add"].launch(1, 1, (x, 2)).backend == "browser" and x[0] == 3


@pytest.mark.parametrize(
    "name",
    [
        "lessons/heat_2d_pointer_swap",
        "lessons/vector_add_managed_prefetch",
        "device/floats/directed_rounding_conversions",
        "device/runtime/device_side_memcpy_async",
    ],
)
def test_command_line_prints_what_cuda_prints(name):
    case = Path(__file__).parents[1] / "conformance" / f"{name}.cu"
    done = bgc_command("run", case, "--backend", "browser", "--no-check")
    assert output_fault(case.with_suffix(".out").read_text(), done.stdout) is None


def test_graph_with_counters_conditions_and_copies(module):
    x, large, copy = (bgc.to_device(each, "browser") for each in (ints(0, 9), ints(1), ints(0, 0)))
    graph = bgc.Graph()
    with graph.repeat(9000) as turn:  # More than one submit holds.
        graph.launch(module["add"], 1, 2, (x, turn))
    graph.copy(copy, x)
    with graph.while_(large, limit=40) as loop:
        graph.fill(large, 0)
        graph.launch(module["halve"], 1, 2, (x, large))
    graph.run()
    total = sum(range(9000))
    assert copy.numpy().tolist() == [total, total + 9] and x.numpy().tolist() == [1, 1]
    assert (graph.plan.backend, loop.turns) == ("browser", total.bit_length() - 1)


def test_grid_sync_and_a_parent_that_waits(module):
    x = np.arange(64, dtype=np.int32)
    module["rotate"][2, 32](x)
    np.testing.assert_array_equal(x, np.roll(np.arange(64), -1))
    table = [ints(0), ints(1, 2)]
    module["parent"][1, 1](table)
    assert [each.tolist() for each in table] == [[7], [6, 7]]


def test_prepared_launch_takes_new_scalars_and_is_timed(module):
    x = bgc.to_device(ints(0), "browser")
    step = module["add"].prepare(1, 1, (x, 1))
    step.run()
    step.run(amount=10)
    assert [0 <= seconds < 60 for seconds in step.time(2)] == [True, True] and int(x) == 31


def test_shaders_are_compiled_for_the_adapter_or_the_baseline(module):
    for limits, workgroup_bytes in (("adapter", 32768), ("baseline", 16384)):
        target = module["add"].launch(1, 1, (ints(0), 0), limits=limits).bound.target
        assert target.browser
        assert target.limits.max_compute_workgroup_storage_size >= workgroup_bytes
    assert target.features == frozenset()


def test_refusals_leave_the_device_sound(module):
    gpu = browser.open_gpu("adapter")
    with pytest.raises(bgc.KernelError, match="gpu-out-of-memory"):
        gpu.create_buffer(1 << 40)
    pipeline = steps.Pipeline(
        "bad", "@compute @workgroup_size(1) fn main() { nope(); }", "main", ()
    )
    with pytest.raises(bgc.KernelError, match=r"shader-rejected.*nope"):
        gpu.load(Plan("bad", pipelines=(pipeline,)), [])
    assert_next_launch_works(module)
    assert browser.open_gpu("adapter") is gpu


def test_work_that_webgpu_skips_is_never_read_back_as_a_result(module):
    gpu, x = browser.open_gpu("adapter"), bgc.to_device(ints(0), "browser")
    module["add"][1, 1](x, 1)
    gpu.clear(gpu.create_buffer(16), 0, 32)
    with pytest.raises(bgc.KernelError, match="gpu-lost"):
        x.numpy()
    assert_next_launch_works(module)


def test_interrupt_ends_a_hung_chromium(module):
    step = module["spin"].prepare(1, 1, (np.ones(1, np.uint32),))
    processes = psutil.Process(browser.open_gpu("adapter").link.pid).children(recursive=True)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        step.run()
    assert_next_launch_works(module)
    deadline = time.monotonic() + 60
    while any(map(is_running, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("missing", ["Playwright", "Chromium"])
def test_says_what_to_install(tmp_path, missing):
    if missing == "Playwright":
        (tmp_path / "playwright.py").touch()
    script = "import bgc; bgc.to_device([1], 'browser')"
    changes = {"PATH": "", "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)}
    ran = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | changes
    )
    assert "backend-unavailable" in ran.stderr and f"needs {missing}" in ran.stderr
