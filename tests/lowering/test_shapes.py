"""How many shaders a kernel gets when it is launched again and again."""

import numpy as np
import pytest

from bgc.plan import shaders
from support.programs import run_with_shaders

STEP = """__global__ void run(int *out, int n, int step) {
    int i = threadIdx.x;
    if (i < n) out[i] += step;
}"""


def shaders_for(kernel, launches):
    return [kernel.launch(1, 32, each).inspect().wgsl.text for each in launches]


def test_an_integer_that_keeps_changing_stops_being_a_constant(gpu, monkeypatch):
    monkeypatch.setattr(shaders, "_EXACT_THREADS", 1)
    monkeypatch.setattr(shaders, "_BRIEF_STEPS", 0)
    out = np.zeros(20, np.int32)
    texts = shaders_for(gpu(STEP + "// steps")["run"], [(out, 20, step) for step in range(1, 13)])
    assert out.tolist() == [78] * 20
    assert len(set(texts)) == 4 and "params.step" in texts[-1] and "inside(" not in texts[-1]


def test_sizes_that_keep_changing_go_back_to_the_general_shader(gpu, monkeypatch):
    monkeypatch.setattr(shaders, "_EXACT_THREADS", 1)
    launches = [(np.zeros(n, np.int32), n, 2) for n in range(1, 13)]
    texts = shaders_for(gpu(STEP + "// sizes")["run"], launches)
    assert all(out.tolist() == [2] * n for out, n, _ in launches)
    assert len(set(texts)) <= 9 and "inside(" in texts[-1]


CHUNKS = """__global__ void k(unsigned *x, unsigned start) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    GUARD x[i] = start + i;
}
int main() {
    unsigned *x, right = 0; cudaMallocManaged(&x, 7 * 4 << 14);
    clock_t timed = clock();
    for (int start = 0; start < 7 << 14; start += 1 << 14) k<<<64, 256>>>(x + start, start);
    cudaDeviceSynchronize();
    for (unsigned i = 0; i < 7 << 14; i++) right += x[i] == i;
    printf("%u", right);
}"""


@pytest.mark.parametrize(
    ("guard", "hardware", "brief_steps", "count"),
    [
        ("", True, shaders._BRIEF_STEPS, 2),
        ("", False, shaders._BRIEF_STEPS, 5),
        ("", True, 1 << 14, 5),
        ("for (; i < 1 << 14; i += 1 << 14)", True, shaders._BRIEF_STEPS, 5),
    ],
    ids=["brief", "software", "long", "looping"],
)
def test_brief_chunks_share_a_shader_after_the_first(
    gpu_with, monkeypatch, guard, hardware, brief_steps, count
):
    gpu_with(hardware=hardware, full_barriers=False)
    monkeypatch.setattr(shaders, "_BRIEF_STEPS", brief_steps)
    source = CHUNKS.replace("GUARD", guard) + f"// {hardware} {brief_steps}"
    right, launches = run_with_shaders(source)
    shapes = {each.shape for each in launches}
    assert right == 7 << 14
    assert len(shapes) == count and all(shape.facts for shape in shapes)
