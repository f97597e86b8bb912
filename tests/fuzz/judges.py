"""Ways to run a random kernel. Each gives the bytes of its three outputs."""

import functools
import math
import subprocess
import tempfile

import numpy as np

import bgc
from fuzz.generator import INPUTS, SIZE, SLOTS, TOTALS, generate

_AS_CPP = """
#define __global__
#define __device__
struct {{ unsigned x, y; }} threadIdx, blockIdx, blockDim = {{{width}, {height}}};
{source}
extern "C" long write(int, const void *, unsigned long);
unsigned in[] = {{{inputs}}}, out[{words}], totals[{totals}];
unsigned char bytes[{threads}];
int main() {{
  for (blockIdx.x = 0; blockIdx.x < {blocks}; ++blockIdx.x)
    for (threadIdx.y = 0; threadIdx.y < blockDim.y; ++threadIdx.y)
      for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x)
        fuzz(in, out, bytes, totals, {n});
  write(1, out, sizeof out), write(1, bytes, sizeof bytes), write(1, totals, sizeof totals);
}}
"""


def _arrays(kernel):
    random, threads = np.random.default_rng(kernel.n), kernel.blocks * math.prod(kernel.block)
    inputs = random.integers(0, 2**32, INPUTS) >> random.choice([0, 0, 16, 27], INPUTS)
    outputs = np.zeros(threads * SLOTS, np.uint32), np.zeros(threads, np.uint8)
    return inputs.astype(np.uint32), *outputs, np.zeros(TOTALS, np.uint32)


def _on_bgc(kernel, **options):
    arrays = _arrays(kernel)
    compiled = bgc.compile(kernel.source)["fuzz"]
    launch = compiled.launch(kernel.blocks, kernel.block, (*arrays, kernel.n), **options)
    assert not launch.findings, launch.findings[0]
    return b"".join(each.tobytes() for each in arrays[1:])


def _on_gxx(kernel):
    """With the sanitizer, which would show a kernel that is not well defined after all."""
    inputs, out, narrow, _ = _arrays(kernel)
    program = _AS_CPP.format(
        source=kernel.source,
        width=kernel.block[0],
        height=kernel.block[1],
        blocks=kernel.blocks,
        inputs=", ".join(f"{each}u" for each in inputs),
        words=len(out),
        threads=len(narrow),
        totals=TOTALS,
        n=kernel.n,
    )
    with tempfile.TemporaryDirectory() as folder:
        sanitizer = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
        build = ["g++", "-std=c++17", "-w", *sanitizer, "-x", "c++", "-", "-o", f"{folder}/a"]
        built = subprocess.run(build, input=program, text=True, capture_output=True)
        assert built.returncode == 0, built.stderr
        return subprocess.run([f"{folder}/a"], capture_output=True, check=True).stdout


def _on_cuda(kernel):
    import cupy

    arrays = [cupy.asarray(each) for each in _arrays(kernel)]
    compiled = cupy.RawKernel(kernel.source, "fuzz", options=("-std=c++17",))
    compiled((kernel.blocks,), kernel.block, (*arrays, np.int32(kernel.n)))
    return b"".join(each.get().tobytes() for each in arrays[1:])


JUDGES = {
    "g++": _on_gxx,
    "cuda": _on_cuda,
    "reference": functools.partial(_on_bgc, backend="reference", check=False),
    "wgpu": functools.partial(_on_bgc, backend="wgpu", check=False),
    "baseline": functools.partial(_on_bgc, backend="wgpu", limits="baseline", check=False),
    "compat": functools.partial(_on_bgc, backend="wgpu", limits="compat", check=False),
    "browser": functools.partial(_on_bgc, backend="browser", check=False),
}


def disagreement(kernel, judges):
    """What went wrong, in a line that is alike for alike faults; None if all the judges agree."""
    groups = {}
    for name in judges:
        if name == "g++" and kernel.cooperative:
            continue
        try:
            groups.setdefault(JUDGES[name](kernel), []).append(name)
        except Exception as error:
            return f"{name} raised {type(error).__name__}: {str(error).strip()[:300]}"
    return " != ".join("=".join(names) for names in groups.values()) if len(groups) > 1 else None


def judge_seed(seed, judges, size=SIZE, draw=generate):
    return disagreement(draw(seed, size), judges)
