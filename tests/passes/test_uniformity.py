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
