"""What a launch costs beyond its kernel: prepared launches and graphs against bare wgpu-py.

    python benchmarks/launch_cost.py [--steps 1000] [--rounds 9]

The ways take turns in each round, and each result is checked. Exits 1 if a ratio is too high.
"""

import argparse
import statistics
import sys
import time

import numpy as np
import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

import bgc
from bgc.runtime import survey

COUNT = 64
SOURCE = """
__global__ void add(float *y, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a;
}
"""
WGSL = f"""
struct Parameters {{ a: f32, n: u32 }}
@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@compute @workgroup_size({COUNT}) fn main(@builtin(global_invocation_id) id: vec3u) {{
    if id.x < parameters.n {{ y[id.x] += parameters.a; }}
}}
"""
RATIOS = [
    ("prepared", "wgpu-py, a submit each", 1.3),
    ("prepared", "wgpu-py, one submit", None),
    ("graph", "separate launches", 0.2),
    ("graph", "prepared", None),
    ("graph", "wgpu-py, one submit", None),
]


def bare_ways(adapter_name, steps):
    """Each way adds 1 to an array `steps` times, and gives its first element."""
    set_instance_extras(backends=["Primary"])
    adapters = wgpu.gpu.enumerate_adapters_sync()
    device = next(a for a in adapters if a.info["device"] == adapter_name).request_device_sync()
    module = device.create_shader_module(code=WGSL)
    pipeline = device.create_compute_pipeline(layout="auto", compute={"module": module})
    values = np.float32(1).tobytes() + np.uint32(COUNT).tobytes()
    parameters = device.create_buffer_with_data(data=values, usage="UNIFORM")

    def way(dispatches_in_submit):
        y = device.create_buffer(size=4 * COUNT, usage="STORAGE|COPY_SRC")
        entries = [{"binding": i, "resource": {"buffer": b}} for i, b in enumerate((parameters, y))]
        group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)

        def run():
            for _ in range(steps // dispatches_in_submit):
                encoder = device.create_command_encoder()
                compute = encoder.begin_compute_pass()
                compute.set_pipeline(pipeline)
                compute.set_bind_group(0, group)
                for _ in range(dispatches_in_submit):
                    compute.dispatch_workgroups(1)
                compute.end()
                device.queue.submit([encoder.finish()])
            return device.queue.read_buffer(y).cast("f")[0]

        return run

    return {"wgpu-py, a submit each": way(1), "wgpu-py, one submit": way(steps)}


def bgc_ways(steps):
    add = bgc.compile(SOURCE, backend="wgpu", check=False)["add"]
    separate, prepared, updated, graphed = (
        bgc.to_device(np.zeros(COUNT, np.float32), "wgpu") for _ in range(4)
    )
    step, changing = (add.prepare(1, COUNT, (y, 1, COUNT)) for y in (prepared, updated))
    graph = bgc.Graph(backend="wgpu")
    for _ in range(steps):
        graph.launch(add, 1, COUNT, (graphed, 1, COUNT))

    def way(y, action, times=steps):
        def run():
            for turn in range(times):
                action(turn)
            return float(y[0])

        return run

    return {
        "separate launches": way(separate, lambda _: add[1, COUNT](separate, 1, COUNT)),
        "prepared": way(prepared, lambda _: step.run()),
        "prepared, a new scalar each": way(updated, lambda turn: changing.run(n=turn + 1)),
        "graph": way(graphed, lambda _: graph.run(wait=False), times=1),
    }


def measure(ways, steps, rounds):
    seconds = {name: [] for name in ways}
    for done in range(1, rounds + 2):
        for name, run in ways.items():
            start = time.perf_counter()
            total = run()
            seconds[name].append(time.perf_counter() - start)
            if total != done * steps:
                sys.exit(f"{name} gave {total}, not {done * steps}")
    return {name: statistics.median(each[1:]) for name, each in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    found = survey()
    if found.chosen is None:
        sys.exit(found.problem)
    ways = bare_ways(found.chosen.name, args.steps) | bgc_ways(args.steps)
    medians = measure(ways, args.steps, args.rounds)
    print(f"{args.steps:,} dispatches on {found.chosen.name}, median of {args.rounds} rounds")
    for name, seconds in medians.items():
        print(f"  {name:30}{seconds * 1e3:9.1f} ms")
    within_limits = True
    for ours, theirs, limit in RATIOS:
        ratio = medians[ours] / medians[theirs]
        print(f"{ours} / {theirs}: {ratio:.2f}" + (f" (limit {limit})" if limit else ""))
        within_limits &= limit is None or ratio <= limit
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
