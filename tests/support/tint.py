"""Chromium's WGSL compiler, which refuses much that wgpu accepts."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

OPEN_DEVICES = """async () => {
    const adapter = await navigator.gpu.requestAdapter();
    const features = [...adapter.features];
    const limits = {};
    for (const name in adapter.limits) limits[name] = adapter.limits[name];
    window.devices = {
        adapter: await adapter.requestDevice({requiredFeatures: features, requiredLimits: limits}),
        baseline: await (await navigator.gpu.requestAdapter()).requestDevice(),
    };
    return [features, limits, [adapter.info.subgroupMinSize, adapter.info.subgroupMaxSize]];
}"""

FIND_ERRORS = """async ([code, which, build]) => {
    const device = window.devices[which];
    device.pushErrorScope("validation");
    const module = device.createShaderModule({code});
    const refusal = await device.popErrorScope();
    if (refusal || !build) return refusal?.message ?? "";
    try {
        for (const [, entryPoint] of code.matchAll(/@compute[^{]*?\\bfn\\s+([^\\s(]+)/g)) {
            const compute = {module, entryPoint};
            await device.createComputePipelineAsync({layout: "auto", compute});
        }
    } catch (error) {
        return error.message;
    }
    return "";
}"""


class Tint:
    """`features` and `limits` are those of Chromium's adapter, under WebGPU's names."""

    def __init__(self, page):
        self._page = page
        features, self.limits, sizes = page.evaluate(OPEN_DEVICES)
        self.features = frozenset(features)
        self.subgroup_sizes = tuple(sizes)

    def errors(self, wgsl, *, baseline=False, build=True):
        """Why the module is refused, or with `build` one of its pipelines. "" if none is."""
        device = "baseline" if baseline else "adapter"
        return self._page.evaluate(FIND_ERRORS, [wgsl, device, build])

    def check(self, wgsl, *, baseline=False, build=True):
        __tracebackhide__ = True
        errors = self.errors(wgsl, baseline=baseline, build=build)
        assert not errors, f"Chromium refuses this shader:\n{errors}\n{wgsl}"


class _BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><title>bgc</title>")

    def log_message(self, *_):
        pass


@contextmanager
def blank_page_url():
    """WebGPU needs a secure context: 127.0.0.1 is one, and about:blank is not."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _BlankPage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
