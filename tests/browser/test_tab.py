"""The browser backend in real notebooks: Run All, and each way in which a tab can fail."""

import os
from pathlib import Path

import pytest

from support.jupyter import open_notebook

SETUP = '''
%load_ext bgc_magic
%config CudaMagics.backend = "browser"
%config CudaMagics.quiet = True
import bgc, numpy as np, pathlib, time
module = bgc.compile("""
__global__ void bump(int *x, int by) { x[blockIdx.x * blockDim.x + threadIdx.x] += by; }
__global__ void spin(unsigned *x, int turns) {
  unsigned v = x[0];
  for (int i = 0; i < turns; i++) v = v * 5 + (v >> 7) + 1;
  x[0] = v;
}
""", backend="browser", check=False)
bump, spin = module["bump"], module["spin"]
def resident():
    x = bgc.to_device(np.zeros(4, np.int32), "browser", name="x")
    bump[1, 4](x, 7)
    return x
'''
FRESH = 'print("fresh", resident().numpy())'
PROGRAM = r"""%%cuda
__global__ void square(int *x) { x[threadIdx.x] *= x[threadIdx.x]; printf("t%d ", threadIdx.x); }
int main() {
  int h[3] = {2, 3, 4}, *d;
  cudaMalloc(&d, sizeof h);
  cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
  square<<<1, 3>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  printf("= %d %d %d\n", h[0], h[1], h[2]);
}"""
EVERYTHING = {
    SETUP: "",
    "x = np.arange(4, dtype=np.int32)\nprint(bump.launch(1, 4, (x, 1)).backend, x)": (
        "browser [1 2 3 4]"
    ),
    PROGRAM: "t0 t1 t2 = 4 9 16",
    # Above the size at which a message to the kernel is lost.
    "big = np.arange(3 << 20, dtype=np.int32)\nbump[3 << 12, 256](big, 5)\n"
    "print((big == np.arange(3 << 20) + 5).all())": "True",
    # Above the rate at which the server drops messages.
    "xd = resident()\nstep = bump.prepare(1, 4, (xd, 1))\n"
    "for turn in range(5000): step.run(by=turn % 2)\n"
    "for _ in range(250): step.run(by=1, wait=True)\nprint(xd.numpy())": "[2757 2757 2757 2757]",
    "graph = bgc.Graph()\nwith graph.repeat(100) as i: graph.launch(bump, 1, 4, (xd, i))\n"
    "graph.run()\nprint(graph.plan.backend, xd.numpy()[0])": "browser 7707",
}
# Keeps the page's devices where a test can reach them.
KEEP_DEVICES = """() => {
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (...given) {
        return (globalThis.device = await request.apply(this, given));
    };
}"""
POSE_AS_HARDWARE = """() => Object.defineProperty(GPUAdapter.prototype, "info", {
    get: () => ({vendor: "Test", architecture: "GPU"}), configurable: true })"""


def output(notebook, index):
    return notebook.cell(index).locator(".jp-Cell-outputArea")


def printed(notebook, index):
    """Runs a cell to its end. The model has the output some frames before the page does."""
    notebook.run(index)
    text = notebook.page.wait_for_function(
        """index => jupyterapp.shell.currentWidget.content.widgets[index].model.outputs.toJSON()
            .flatMap(each => each.text ?? each.traceback ?? each.data["text/plain"] ?? [])
            .join("")""",
        arg=index,
        polling=50,
    )
    return text.json_value().strip()


def start(notebook, index):
    notebook.page.evaluate(
        """index => {
            jupyterapp.shell.currentWidget.content.activeCellIndex = index;
            globalThis.started = jupyterapp.commands.execute("notebook:run-cell");
        }""",
        index,
    )


def run_all(notebook):
    notebook.page.evaluate('jupyterapp.commands.execute("notebook:run-all-cells")')


@pytest.fixture
def opened(open_in_lab):
    """Closes the test's notebooks and their kernels when it ends."""
    notebooks = []

    def opened(*cells, **where):
        notebooks.append(open_in_lab(*cells, **where))
        return notebooks[-1]

    yield opened
    for notebook in notebooks:
        for page in notebook.page.context.pages:
            page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
            page.close()


@pytest.fixture
def ipykernel6(lab):
    folder = os.environ.get("BGC_TEST_IPYKERNEL6") or pytest.skip(
        "needs `pip install --no-deps --target DIR 'ipykernel<7' nest_asyncio`, "
        "and BGC_TEST_IPYKERNEL6=DIR"
    )
    lab.add_kernel("six", {"PYTHONPATH": str(Path(folder).absolute())})
    return "six"


@pytest.mark.parametrize(("version", "app"), [(7, "lab"), (6, "lab"), (7, "notebook")])
def test_run_all(opened, expect, request, version, app):
    if app == "notebook":
        pytest.importorskip("notebook", reason='needs pip install ".[test]"')
    kernel = request.getfixturevalue("ipykernel6") if version == 6 else "python3"
    cells = {**EVERYTHING, "import ipykernel; print(ipykernel.version_info[0])": str(version)}
    notebook = opened(*cells, kernel=kernel, app=app)
    run_all(notebook)
    for index, wanted in enumerate(cells.values()):
        expect(output(notebook, index)).to_have_text(wanted)
    # Every reply was acknowledged, so the front end is not left waiting on any.
    notebook.page.wait_for_function(
        """() => {
            const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
            const awaited = [...kernel._futures.values()].map(({ msg }) => msg.header.msg_type);
            return kernel.status === "idle" && !awaited.includes("comm_msg");
        }"""
    )
    assert [error for error in notebook.errors if "blob:" in error.stack] == []  # Of widgets.


def test_lost_device_and_interrupt(opened, expect):
    waiting = "print('waiting', flush=True)\nwhile True: spin[1, 1](np.ones(1, np.uint32), 100_000)"
    notebook = opened(SETUP, "x = resident()", "print(x.numpy())", FRESH, waiting)
    notebook.page.evaluate(KEEP_DEVICES)
    notebook.run(0)
    notebook.run(1)
    notebook.page.evaluate("device.destroy()")
    assert "gpu-lost" in printed(notebook, 2)
    assert printed(notebook, 3) == "fresh [7 7 7 7]"

    for stop, wanted in [
        ("device.destroy()", "the tab's GPU was lost"),
        ("jupyterapp.commands.execute('notebook:interrupt-kernel')", "KeyboardInterrupt"),
    ]:
        start(notebook, 4)
        expect(output(notebook, 4)).to_have_text("waiting")
        notebook.page.evaluate(stop)
        expect(output(notebook, 4)).to_contain_text(wanted)
        # The traceback shows before the cell ends, and the kernel aborts any cell sent till then.
        notebook.page.evaluate("async () => { await started; }")
        assert printed(notebook, 3) == "fresh [7 7 7 7]"
        notebook.page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")


def test_a_long_graph_leaves_the_page_alive_and_ends_at_an_interrupt(opened, expect):
    long = """
x, graph = resident(), bgc.Graph()
with graph.repeat(9_000_000): graph.launch(bump, 1, 4, (x, 1))
graph.run()
"""
    notebook = opened(SETUP, long)
    page = notebook.page
    # Dispatches are counted instead of run, so that only the page has work to do.
    page.evaluate("""() => {
        globalThis.dispatches = 0;
        GPUComputePassEncoder.prototype.dispatchWorkgroups = () => void dispatches++;
    }""")
    notebook.run(0)
    start(notebook, 1)
    first_seen = page.wait_for_function("dispatches > 1 && dispatches", polling=10)
    assert first_seen.json_value() < 2_000_000  # At which it must wait for the GPU anyway.
    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    expect(output(notebook, 1)).to_contain_text("KeyboardInterrupt")
    page.wait_for_function("globalThis.seen === (globalThis.seen = dispatches)", polling=500)
    assert page.evaluate("dispatches") < 9_000_000


def test_an_error_in_work_that_nothing_awaits_ends_the_next_wait(opened):
    unawaited = """
from bgc.browser import open_gpu
gpu = open_gpu("adapter")
gpu.link.timeout = 10
gpu.clear(gpu.create_buffer(16), 0, 16)
gpu.link.flush()
gpu.wait()
"""
    notebook = opened(SETUP, unawaited)
    notebook.page.evaluate("() => { GPUQueue.prototype.submit = () => { throw 'unplugged'; }; }")
    notebook.run(0)
    assert "was lost: unplugged" in printed(notebook, 1)


def test_two_tabs_a_reload_and_a_close(opened, expect, lab):
    until_lost = """
print("waiting", flush=True)
try:
    while True: bump[1, 4](x, 1)
except bgc.KernelError as error:
    cause = error.diagnostics[0].code
"""
    once_more = "bump[1, 4](x, 1)\nprint(x.numpy())"
    cells = SETUP, "x = resident()", once_more, FRESH, until_lost, "print(cause)"
    first = opened(*cells)
    second = first.in_another_tab()
    for tab in (first, second):
        tab.page.evaluate(KEEP_DEVICES)
    second.run(0)
    second.run(1)
    assert printed(first, 2) == "[8 8 8 8]"
    assert [tab.page.evaluate("'device' in globalThis") for tab in (first, second)] == [False, True]

    first.run(2)
    second.run(1)
    second.page.reload()
    second.wait_until_ready()
    assert "`x` were lost with the GPU" in printed(second, 2)
    assert printed(second, 3) == "fresh [7 7 7 7]"

    second.run(1)
    start(second, 4)
    expect(output(second, 4)).to_have_text("waiting")
    second.page.close()
    assert printed(first, 5) == "gpu-lost"
    assert printed(first, 3) == "fresh [7 7 7 7]"


LONG_AND_SHORT = """
walk = bgc.compile('''
__global__ void walk(unsigned *x, int turns) {
  unsigned &v = x[blockIdx.x * blockDim.x + threadIdx.x], w = v;
  for (int i = 0; i < turns; i++) w = w * 5 + 1;
  v = w;
}''')["walk"]
def where(blocks, turns):
    x = np.ones(blocks * 256, np.uint32)
    backend = walk.launch(blocks, 256, (x, turns)).backend
    assert (x == (pow(5, turns + 1, 2**34) - 1) // 4).all()
    return backend
bgc.runtime.offload._SHADER //= 15  # A software adapter is slow at what is really long.
print(where(32, 10), where(16, 30_000))
"""


def test_auto_takes_a_hardware_tab_for_long_launches_while_it_lasts(opened):
    notebook = opened(SETUP, LONG_AND_SHORT, "print(where(16, 30_000))")
    notebook.page.evaluate(POSE_AS_HARDWARE)
    notebook.run(0)
    assert printed(notebook, 1) == "reference browser"
    notebook.page.evaluate("""() => {
        GPUQueue.prototype.submit = () => { throw new Error("unplugged"); };
        delete Navigator.prototype.gpu;
    }""")
    assert printed(notebook, 2) == "reference"


def test_no_webgpu(opened):
    notebook = opened(SETUP, FRESH, LONG_AND_SHORT)
    notebook.page.evaluate("delete Navigator.prototype.gpu")
    notebook.run(0)
    assert "this browser has no WebGPU" in printed(notebook, 1)
    assert printed(notebook, 2) == "reference reference"


def test_no_front_end(tmp_path):
    with open_notebook(tmp_path, {**os.environ, "BGC_TAB_TIMEOUT": "0.2"}) as notebook:
        notebook.ok(SETUP)
        assert "nbconvert" in notebook.run(FRESH, live=False).traceback
        assert "no tab answered in 0.2 s" in notebook.run(FRESH).traceback
        assert "no tab answered" in notebook.run(PROGRAM).traceback
