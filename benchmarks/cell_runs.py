"""Memory and time over a thousand cell runs in one notebook, and how fast an interrupt acts.

Run it from the checkout: `python benchmarks/cell_runs.py [--backend wgpu] [--runs N]`.
"""

from __future__ import annotations

import argparse
import statistics
import threading
import time
from typing import Any

import psutil
from jupyter_client.manager import start_new_kernel

PROGRAM = """%%cuda --backend {backend}
__global__ void add(float *x, int n) {{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] += {edit};
}}
int main() {{
    int n = 1 << 20;
    float *host = (float *)calloc(n, sizeof(float)), *x;  // Neither is ever freed.
    cudaMalloc(&x, n * sizeof(float));
    cudaMemcpy(x, host, n * sizeof(float), cudaMemcpyHostToDevice);
    add<<<4, 256>>>(x, n);
    cudaMemcpy(host, x, n * sizeof(float), cudaMemcpyDeviceToHost);
    printf("%g\\n", host[0]);
    return {status};
}}"""
KERNEL = "%%cuda --backend {backend}\n__global__ void put(int *x) {{ x[threadIdx.x] = {edit}; }}"
LAUNCH = "put[1, 32](np.zeros(1 << 18, np.int32))"
RUNAWAYS = {
    "host loop": "int main() { for (;;) {} }",
    "printing loop": 'int main() { for (;;) printf(""); }',
    "kernel": """__device__ volatile long turns;
        __global__ void spin() { for (;;) turns++; }
        int main() { spin<<<1, 1>>>(); cudaDeviceSynchronize(); }""",
}
_SECONDS_BEFORE_INTERRUPT = 5


class Notebook:
    def __init__(self) -> None:
        self.manager, self._client = start_new_kernel()
        self.run("%load_ext bgc_magic\nimport numpy as np", "start")
        self._process = psutil.Process(self.manager.provisioner.pid)  # type: ignore[union-attr]

    def run(self, code: str, cell_id: str, expect: str = "") -> float:
        """As JupyterLab would. Gives the seconds that it took."""
        client, started = self._client, time.perf_counter()
        content = {"code": code, "silent": False, "allow_stdin": True, "stop_on_error": False}
        request = client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        client.shell_channel.send(request)
        reply: dict[str, Any] = {"parent_header": {}}
        while reply["parent_header"].get("msg_id") != request["msg_id"]:
            reply = client.get_shell_msg()
        while client.iopub_channel.msg_ready():
            client.get_iopub_msg()
        if reply["content"].get("ename", "") != expect:
            raise SystemExit("\n".join([code, *reply["content"].get("traceback", [])]))
        return time.perf_counter() - started

    def mebibytes(self) -> float:
        """With the GPU's worker process."""
        family = [self._process, *self._process.children(recursive=True)]
        return sum(process.memory_info().rss for process in family) / 2**20

    def close(self) -> None:
        self._client.stop_channels()
        self.manager.shutdown_kernel()


def measure_runs(notebook: Notebook, backend: str, runs: int) -> None:
    """Every fifth cell is unchanged, and three in five are new source."""
    times: dict[str, list[float]] = {}
    print("cell runs   resident MiB")
    for edit in range(runs // 5):
        cells = {
            "unchanged program": PROGRAM.format(backend=backend, edit=0, status=0),
            "edited program": PROGRAM.format(backend=backend, edit=edit + 1, status=0),
            "failing program": PROGRAM.format(backend=backend, edit=edit, status=1),
            "edited kernel": KERNEL.format(backend=backend, edit=edit),
            "launch": LAUNCH,
        }
        for name, code in cells.items():
            expect = "ProgramError" if name == "failing program" else ""
            times.setdefault(name, []).append(notebook.run(code, name, expect))
        if (edit + 1) % max(runs // 50, 1) == 0:
            print(f"{5 * (edit + 1):9}   {notebook.mebibytes():12.1f}", flush=True)
    for name, seconds in times.items():
        print(f"{name}: median {1000 * statistics.median(seconds):.0f} ms")


def measure_interrupts(notebook: Notebook, backend: str) -> None:
    for name, source in RUNAWAYS.items():
        threading.Timer(_SECONDS_BEFORE_INTERRUPT, notebook.manager.interrupt_kernel).start()
        seconds = notebook.run(f"%%cuda --backend {backend}\n{source}", name, "KeyboardInterrupt")
        print(f"interrupting a {name}: {1000 * (seconds - _SECONDS_BEFORE_INTERRUPT):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="reference")
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    notebook = Notebook()
    try:
        measure_runs(notebook, arguments.backend, arguments.runs)
        measure_interrupts(notebook, arguments.backend)
    finally:
        notebook.close()


if __name__ == "__main__":
    main()
