"""The judge of agreement can say no."""

import numpy as np
import pytest

from bgc import ir
from bgc.audit.compare import disagreement
from bgc.audit.numbers import Buffer

BFLOAT16 = ir.StructType("__nv_bfloat16", size=2)


def buffers(element, values):
    buffer = Buffer.zeros(element, len(values))
    buffer.columns()[0].write(np.array(values))
    return {"y": buffer}


@pytest.mark.parametrize(
    ("element", "reference", "other", "verdict"),
    [
        (ir.F32, [1, 2, 3], [1, 2.00001, 3], None),
        (ir.F32, [1, 2, 3], [1, 2.002, 3], "y[1] is 2.002"),
        (ir.F32, [1, 2, 1e9], [1, 2.002, 1e9], "y[1] is 2.002"),
        (ir.F32, [1e-9, 2e-9], [0, 0], "and 1 more differ"),
        (ir.F32, [1, np.nan, np.inf], [1, np.nan, np.inf], None),
        (ir.F32, [1, 2], [1, np.nan], "y[1] is nan"),
        (ir.F32, [1, 0], [1, 1], "y[1] is 1, not 0"),
        (BFLOAT16, [1, -2], [1.008, -2], None),
        (BFLOAT16, [1, -2], [1, 2], "y[1] is 2, not -2"),
        (ir.I64, [1 << 60], [(1 << 60) + 1], f"is {(1 << 60) + 1}, not"),
    ],
)
def test_disagreement(element, reference, other, verdict):
    before = buffers(element, [0] * len(reference))
    found = disagreement(before, buffers(element, reference), buffers(element, other))
    assert found is None if verdict is None else verdict in found
