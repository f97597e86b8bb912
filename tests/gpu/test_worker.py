"""The ways in which a driver fails, each followed by a launch that must work."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import Future
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import wgpu

import bgc
from bgc.gpu import discovery, probes
from bgc.gpu.session import Gpu, Pipeline, Read
from bgc.gpu.worker import server
from bgc.plan import steps
from bgc.plan.plan import Plan
from bgc.runtime.on_cpu import Reference

pytestmark = pytest.mark.usefixtures("adapter")

SOURCE = """
__global__ void bump(int *x) { x[0]++; }
__global__ void spin(unsigned *x) {
  unsigned v = x[0];
  for (int i = 0; i < 2000000000; i++)
    for (int j = 0; j < 2000000000; j++) v = v * 5 + (v >> 7) + 1;
  x[0] = v;
}
"""
SCRIPT = f"""
import bgc, numpy as np
bgc.compile({SOURCE!r})["bump"].launch(1, 1, (np.zeros(1, np.int32),), backend="wgpu")
"""


def launch(name, array):
    return bgc.compile(SOURCE)[name].launch(1, 1, (array,), backend="wgpu", check=False)


def assert_next_launch_works():
    x = np.zeros(1, np.int32)
    assert launch("bump", x).backend == "wgpu" and x[0] == 1


def end_worker():
    worker = discovery.open_gpu("adapter").link
    worker.kill()
    while worker.alive:
        time.sleep(0.01)


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.fixture
def software_adapter():
    chosen = discovery.survey().chosen
    if chosen.hardware or chosen.cuts_loops:
        pytest.skip("hangs the adapter, so it needs a recent lavapipe")


def test_starting_prints_nothing():
    ran = python(SCRIPT)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def test_missing_adapter_is_an_error_for_wgpu_and_the_reference_for_auto():
    ran = python(SCRIPT, BGC_ADAPTER="no such adapter")
    assert "backend-unavailable" in ran.stderr and "no such adapter" in ran.stderr
    assert python(SCRIPT.replace('"wgpu"', '"auto"'), BGC_ADAPTER="no such adapter").returncode == 0


def test_lost_device_loses_only_what_was_only_there():
    kept, lost = (
        bgc.to_device(np.zeros(1, np.int32), "wgpu", name=name) for name in ("kept", "lost")
    )
    step = bgc.compile(SOURCE)["bump"].prepare(1, 1, (kept,), check=False)
    launch("bump", lost)
    end_worker()
    with pytest.raises(bgc.KernelError, match="`lost` were lost with the GPU"):
        lost.numpy()
    step.run()
    assert int(kept) == 1
    with pytest.raises(bgc.KernelError, match="gpu-lost"):
        bgc.compile(SOURCE)["bump"].launch(1, 1, (lost,), backend="reference")


def test_lost_variable_must_be_set_again_and_the_heap_starts_afresh():
    module = bgc.compile("""
        __device__ int count;
        __global__ void tally() { count++; }
        __global__ void borrow(int *out) {
          int *p = (int *)malloc(4);
          *out = (*p = 5);
          free(p);
        }""", backend="wgpu", check=False)  # fmt: skip
    out = np.zeros(1, np.int32)
    module["borrow"][1, 1](out)
    module["tally"][1, 1]()
    end_worker()
    with pytest.raises(bgc.KernelError, match="`count` were lost"):
        module["tally"].launch(1, 1, backend="reference")
    module.variables["count"] = 0
    out[0] = 0
    module["borrow"][1, 1](out)
    assert out[0] == 5


def test_abort_during_a_launch(software_adapter):
    worker = discovery.open_gpu("adapter").link
    threading.Timer(1, worker.kill).start()
    with pytest.raises(bgc.KernelError, match="gpu-lost"):
        launch("spin", np.ones(1, np.uint32))
    assert_next_launch_works()


def test_interrupt_stops_a_hung_launch(software_adapter):
    step = bgc.compile(SOURCE)["spin"].prepare(
        1, 1, (np.ones(1, np.uint32),), backend="wgpu", check=False
    )
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        step.run()
    assert_next_launch_works()


def test_hang_times_out(software_adapter):
    script = SCRIPT.replace('"bump"', '"spin"').replace("int32),)", "uint32),), check=False")
    ran = python(script, BGC_GPU_TIMEOUT="3")
    assert "gpu-timeout" in ran.stderr and "within 3 s" in ran.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_busy_worker_dies_with_its_parent(software_adapter):
    script = f"""
import bgc, numpy as np, os
from bgc.gpu.discovery import open_gpu
x = bgc.to_device(np.ones(1, np.uint32), "wgpu")
step = bgc.compile({SOURCE!r})["spin"].prepare(1, 1, (x,), check=False)
print(open_gpu("adapter").link.pid, flush=True)
__import__("threading").Timer(0.3, os._exit, (0,)).start()
step.run(wait=True)
"""
    status = Path("/proc", python(script).stdout.strip(), "stat")

    def running():
        try:
            return status.read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 20
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert status.parent.name.isdigit() and not running()


def test_buffer_that_does_not_fit_leaves_the_device_sound():
    gpu = discovery.open_gpu("adapter")
    with pytest.raises(bgc.KernelError, match="gpu-out-of-memory"):
        gpu.create_buffer(1 << 50)
    assert_next_launch_works()
    assert discovery.open_gpu("adapter") is gpu


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ("baseline", "@compute @workgroup_size(32, 16) fn main() {}"),
        ("baseline", "@compute @workgroup_size(1) fn main() { var wide: u64; }"),
        ("compat", "@compute @workgroup_size(16, 16) fn main() {}"),
    ],
)
def test_device_is_really_held_to_the_limits(limits, code):
    plan = Plan("beyond", pipelines=(steps.Pipeline("beyond", code, "main", ()),))
    with pytest.raises(bgc.KernelError, match="shader-rejected"):
        discovery.open_gpu(limits).load(plan, [])


def test_lavapipe_subgroups_are_not_warps(software_adapter):
    assert not probes.subgroups_are_warps(discovery.open_gpu("adapter"))


def worker_whose_compile_said(said):
    compiled = Future()
    compiled.set_exception(wgpu.GPUValidationError(said))
    return Mock(_objects={1: compiled, 2: "a buffer"})


@pytest.mark.parametrize(("said", "kind"), [("Parent device is lost", "lost"), ("no", "shader")])
def test_a_driver_that_fails_to_compile_takes_the_device_with_it(said, kind):
    with pytest.raises(server.Refusal) as raised:
        server.Server.await_pipeline(worker_whose_compile_said(said), 1)
    assert raised.value.kind == kind


@pytest.mark.parametrize(
    ("said", "cause"), [("Parent device is lost", "failed to compile"), ("no", "device is lost")]
)
def test_a_command_that_meets_such_a_loss_names_its_cause(said, cause):
    explaining = server.Server.explaining_loss(worker_whose_compile_said(said))
    with pytest.raises(Exception, match=cause), explaining:
        raise wgpu.GPUValidationError("Parent device is lost")


def test_a_refused_shader_is_refused_each_time_and_spares_the_device():
    gpu = discovery.open_gpu("adapter")
    plan = Plan("bad", pipelines=(steps.Pipeline("bad", "fn main( {}", "main", ()),))
    gpu.begin_pipelines(plan)
    gpu.wait()
    for _ in range(2):
        with pytest.raises(bgc.KernelError, match="shader-rejected"):
            gpu.load(plan, [])
    assert discovery.open_gpu("adapter") is gpu


def test_the_driver_compiles_during_the_check(monkeypatch):
    order = []

    def noting(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (order.append(name), method(*given))[1])

    module, x = bgc.compile("__global__ void k(int *x) { *x += 31415; }"), np.ones(1, np.int32)
    discovery.open_gpu("adapter")
    for step in [(Gpu, "begin_pipelines"), (Reference, "rehearse"), (Pipeline, "wait")]:
        noting(*step)
    module["k"].launch(1, 1, (x,), backend="wgpu")
    assert (x[0], order) == (31416, ["begin_pipelines", "rehearse", "wait"])


@pytest.mark.parametrize(("size", "made"), [(4, 16384), (16384, 16384), (16400, 32768)])
def test_a_buffer_leaves_the_next_one_aligned(size, made):
    worker = Mock(_objects={})
    server.Server.create_buffer(worker, 1, size)
    assert worker._device.create_buffer.call_args.kwargs["size"] == made


@pytest.mark.parametrize("has_window", [True, False])
def test_transfers_of_any_size_arrive_whole_and_in_order(has_window, monkeypatch):
    end_worker()
    if not has_window:
        monkeypatch.setattr(tempfile, "NamedTemporaryFile", Mock(side_effect=OSError("no room")))
    gpu, rng = discovery.open_gpu("adapter"), np.random.default_rng(0)
    sizes = [4, 1 << 15, 200_000, 3 << 20, 1000, 21 << 20, 7 << 20, 7 << 20, 7 << 20, 40_000]
    sent = [rng.bytes(size) for size in sizes]
    buffers = [gpu.create_buffer(size) for size in sizes]
    for buffer, data in zip(buffers, sent, strict=True):
        gpu.write(buffer, 0, memoryview(data))
    received = [bytearray(size) for size in sizes]
    gpu.read(Read(memoryview(into), b, 0) for into, b in zip(received, buffers, strict=True))
    is_whole = received == sent
    assert is_whole and bool(gpu.link._window) == has_window
    end_worker()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_leaves_its_parents_arrays_alone():
    ran = python(f"""
import os, bgc, numpy as np
bump = bgc.compile({SOURCE!r}, backend="wgpu", check=False)["bump"][1, 1]
x = bgc.to_device(np.zeros(1 << 19, np.int32))
bump(x)
if os.fork() == 0:
    x.close()
    own = np.zeros(1, np.int32)
    bump(own)
    os._exit(own[0])
status = os.waitstatus_to_exitcode(os.wait()[1])
bump(x)
print(status, x.numpy()[0])
""")
    assert ran.stdout == "1 2\n", ran.stderr
