"""Which tests the lanes of a warp are taken to agree on."""

import numpy as np
import pytest

import bgc
from bgc import ir
from bgc.analysis.uniformity import Level, Uniformity
from bgc.ir import walk


@pytest.mark.parametrize(
    "value",
    [
        "t / 32",
        "int(blockIdx.x * 128 + t) / 64",
        "(t + -64) / 32",
        "int(threadIdx.x + -64) / 32",
        "int(threadIdx.x + 0x7fffffe0u + 0x7fffffe0u) / 32",
        "int(threadIdx.x + gridDim.x * 0x40000000u * 3) / 32",
        "int(threadIdx.x + (gridDim.x << 31)) / 32",
        "int(t + 0xffffffc0LL) / 32",
        "(long long)(threadIdx.x + -64LL) / 32",
        "(long long)(threadIdx.x + -64ULL) / 32",
        "(t + (n & 7) * 32) / 32",
        "(t + n * 32) / 32",
        "(threadIdx.x + n * 32) / 32",
        "(t + n * 32) >> 5",
    ],
)
def test_a_quotient_is_the_warps_just_where_its_lanes_agree(value):
    module = bgc.compile(
        f"""__global__ void k(int *out, int n) {{
            int t = threadIdx.x, value = {value};
            out[t] = value;
        }}""",
        backend="reference",
    )
    out = np.zeros((4, 32), np.int32)
    module["k"][1, 128](out, -2)
    body = next(each for each in module.ir.functions if each.name == "k").body
    declared = [each for each in walk.statements(body) if isinstance(each, ir.Declare)]
    level = Uniformity(body, (128, 1, 1)).of(declared[-1].variable)
    assert level == (Level.WARP if (out == out[:, :1]).all() else Level.THREAD)


def test_lanes_part_at_a_quotient_of_an_index_that_wrapped(backend):
    source = """__global__ void k(int *out) {
        int i = threadIdx.x + -64, v = threadIdx.x;
        if (i / 32 == -2) { v += 100; __syncwarp(); v = __shfl_xor_sync(~0u, v, 1); }
        else { v += 200; __syncwarp(); v = __shfl_xor_sync(~0u, v, 1); }
        out[threadIdx.x] = v;
    }"""
    out = np.zeros(32, np.int32)
    bgc.compile(source, backend=backend, check=False)["k"][1, 32](out)
    assert out[:3].tolist() == [201, 100, 203]
