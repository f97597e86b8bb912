import array
from typing import NamedTuple

import numpy as np
import pytest

import bgc

SOURCE = """
#include <cuda_fp16.h>
struct Particle { char tag; double mass; float position[3]; };
struct Matrix { int width; float *elements; };
__global__ void scale(const float *x, float *y, float a, unsigned n) {
  if (threadIdx.x < n) y[threadIdx.x] = a * x[threadIdx.x];
}
__global__ void __launch_bounds__(64) bounded() {
  __shared__ volatile int s[1024];
  s[threadIdx.x] = 0;
}
__global__ void scalars(long long *out, signed char a, unsigned short b, bool c,
                        long long d, double e, __half f) {
  out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e * 4; out[5] = __half2float(f) * 4;
}
__global__ void push(Particle *all, Particle by) {
  all[threadIdx.x].mass += by.mass;
  all[threadIdx.x].position[2] += by.position[2] + by.tag;
}
__global__ void diagonal(Matrix m) { m.elements[threadIdx.x * (m.width + 1)] = 1; }
__global__ void in_turn(int *first, int *second, int *seen) { first[2] = 7; *seen = second[0]; }
__global__ void optional(int *out, const int *bias) { out[0] = bias ? bias[0] : -1; }
__global__ void sneaky(const int *in) { *(int *)in = 5; }
__global__ void lanes(float4 *v) { v[threadIdx.x].w = v[threadIdx.x].x; }
__global__ void firsts(int **rows, int *out) { out[threadIdx.x] = rows[threadIdx.x][0]++; }
"""
PARTICLE = np.dtype([("tag", "i1"), ("mass", "f8"), ("position", "f4", 3)], align=True)


@pytest.fixture
def module(backend):
    return bgc.compile(SOURCE, backend=backend)


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def frozen(array):
    array.flags.writeable = False
    return array


REFUSED = {
    "too few": ({"args": (floats(), floats(), 1)}, "argument-count", "takes 4"),
    "no tuple": ({"args": floats()}, "argument-count", "tuple"),
    "float64": ({"x": np.zeros(4)}, "argument-type", "`x`.*float64"),
    "int32": ({"x": np.zeros(4, np.int32)}, "argument-type", "`x`.*int32"),
    "objects": ({"x": np.zeros(4, object)}, "argument-type", "`x`"),
    "list": ({"x": [1.0, 2.0]}, "argument-type", "`x`.*list"),
    "masked": ({"x": np.ma.array(floats())}, "argument-type", "masked"),
    "scalar for array": ({"x": np.float32(1)}, "argument-type", "`x`"),
    "strided": ({"x": floats(8)[::2]}, "array-layout", "`x`.*contiguous"),
    "transposed": ({"x": floats().reshape(2, 2).T}, "array-layout", "`x`.*contiguous"),
    "swapped": ({"x": floats().astype(">f4")}, "array-layout", "`x`.*swapped"),
    "read-only": ({"y": frozen(floats())}, "read-only-array", "`y`"),
    "array for scalar": ({"a": floats()}, "argument-type", "`a`"),
    "text": ({"a": "2"}, "argument-type", "`a`"),
    "complex": ({"a": 1j}, "argument-type", "`a`"),
    "huge float": ({"a": 1e39}, "argument-range", "`a`"),
    "huge int as float": ({"a": 10**5000}, "argument-range", "`a`"),
    "fraction": ({"n": 4.0}, "argument-type", "`n`"),
    "negative": ({"n": -1}, "argument-range", "`n`.*-1"),
    "too large": ({"n": np.int64(2**32)}, "argument-range", "`n`"),
    "empty grid": ({"grid": 0}, "invalid-grid", "gridDim.x is 0"),
    "float grid": ({"grid": 4 / 2}, "invalid-grid", "integer"),
    "tall grid": ({"grid": (1, 65536)}, "invalid-grid", "gridDim.y"),
    "4D grid": ({"grid": (1, 1, 1, 1)}, "invalid-grid", "three"),
    "large block": ({"block": (33, 32)}, "invalid-block", "1,056"),
    "deep block": ({"block": (1, 1, 65)}, "invalid-block", "blockDim.z"),
    "shared": ({"shared": 49153}, "invalid-shared-memory", "49,153"),
    "negative shared": ({"shared": -4}, "invalid-shared-memory", "-4"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_launch_is_refused_by_name_and_planned_as_blocked(case):
    changes, code, text = REFUSED[case]
    given = {
        "x": floats(),
        "y": floats(),
        "a": 2,
        "n": 4,
        "grid": 1,
        "block": 4,
        "shared": 0,
    } | changes
    args = given.get("args", [given[name] for name in "xyan"])
    launch = (given["grid"], given["block"], args, given["shared"])
    scale = bgc.compile(SOURCE, backend="reference")["scale"]
    with pytest.raises(bgc.KernelError, match=text) as error:
        scale.launch(*launch)
    assert error.value.diagnostics[0].code == code
    assert [blocker["code"] for blocker in scale.plan(*launch).blockers] == [code]
    np.testing.assert_array_equal(given["y"], floats())


def test_kernel_limits_count():
    bounded = bgc.compile(SOURCE, backend="reference")["bounded"]
    with pytest.raises(bgc.KernelError, match="__launch_bounds__"):
        bounded[1, 65]()
    with pytest.raises(bgc.KernelError, match="4,096 static"):
        bounded[1, 1, 48 * 1024 - 4095]()
    assert bounded.plan(1, 64, (), 48 * 1024 - 4096).ready


def test_scalars_of_every_width(module):
    out = np.zeros(6, np.int64)
    module["scalars"][np.int32(1), (1,)](
        out, -128, np.uint16(65535), np.True_, -(2**63), np.array(0.75), 1.25
    )
    assert out.tolist() == [-128, 65535, 1, -(2**63), 3, 5]


def test_read_only_empty_and_foreign_arrays(module):
    y = array.array("f", [0] * 4)
    module["scale"][1, 4](frozen(floats()), y, 2, 4)
    assert y.tolist() == [0, 2, 4, 6]
    assert not module["scale"].launch(1, 4, (floats(0), floats(0), 2, 0), check=True).findings


def test_dlpack_tensor_changes_in_place(module):
    class Tensor:
        def __init__(self, data):
            self.__dlpack__, self.__dlpack_device__ = data.__dlpack__, data.__dlpack_device__

    y = floats()
    module["scale"][1, 4](Tensor(floats()), Tensor(y), 3, 4)
    assert y.tolist() == [0, 3, 6, 9]


def test_overlapping_views_alias(module):
    data, seen = np.zeros(8, np.int32), np.zeros(1, np.int32)
    module["in_turn"][1, 1](data[1:5], data[3:], seen)
    assert seen[0] == 7 and data.tolist() == [0, 0, 0, 7, 0, 0, 0, 0]


def test_interior_view_has_its_own_bounds(module):
    y = np.zeros(8, np.float32)
    launch = module["scale"].launch(1, 4, (floats(), y[1:4], 1, 4))
    assert [finding.code for finding in launch.findings] == ["out-of-bounds"]
    assert y.tolist() == [0, 0, 1, 2, 0, 0, 0, 0]


def test_none_is_null(module):
    out = np.zeros(1, np.int32)
    module["optional"][1, 1](out, None)
    assert out[0] == -1


def test_write_through_a_cast_to_a_read_only_array_is_refused(module):
    with pytest.raises(bgc.KernelError, match="`in`, a read-only array"):
        module["sneaky"][1, 1](frozen(np.zeros(1, np.int32)))


def test_records_and_struct_parameters(module):
    particles, by = np.zeros(3, PARTICLE), np.array((2, 0.5, (0, 0, 1)), PARTICLE)
    for same in (by[()], (2, 0.5, [0, 0, 1]), {"mass": 0.5, "tag": 2, "position": floats(3) // 2}):
        module["push"][1, 3](particles, same)
    assert particles["mass"].tolist() == [1.5] * 3
    assert particles["position"][:, 2].tolist() == [9] * 3


def test_record_with_another_layout_is_refused(module):
    packed = np.zeros(3, [("tag", "i1"), ("mass", "f8"), ("position", "f4", 3)])
    with pytest.raises(bgc.KernelError, match="`all`"):
        module["push"][1, 3](packed, (0, 0, (0, 0, 0)))
    with pytest.raises(bgc.KernelError, match=r"`by\.tag`"):
        module["push"][1, 3](np.zeros(3, PARTICLE), (200, 0, (0, 0, 0)))


def test_array_inside_a_struct(module):
    class Matrix(NamedTuple):
        elements: np.ndarray
        width: int

    elements = np.zeros((3, 3), np.float32)
    module["diagonal"][1, 3](Matrix(elements, 3))
    np.testing.assert_array_equal(elements, np.eye(3))


def test_plain_array_serves_a_vector_type(module):
    data = floats(9)
    module["lanes"][1, 2](data[1:])
    assert data.tolist() == [0, 1, 2, 3, 1, 5, 6, 7, 5]
    with pytest.raises(bgc.KernelError, match="`v`"):
        module["lanes"][1, 1](floats(5))


def test_list_of_arrays_is_a_pointer_table(module, backend):
    rows = [np.array([5], np.int32), bgc.to_device(np.array([9, 1], np.int32), backend)]
    out = np.zeros(2, np.int32)
    module["firsts"][1, 2](rows, out)
    assert out.tolist() == [5, 9] and (rows[0][0], rows[1][0].item()) == (6, 10)
