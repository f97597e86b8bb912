import numpy as np
import pytest

import bgc

PRODUCT = """
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void k(double *out, const int *in) {{
    __shared__ {stored} a[{m} * {k}], b[{k} * {n}];
    __shared__ {sum} c[{m} * {n}];
    for (int i = threadIdx.x; i < {m} * {k}; i += 32) a[i] = in[i];
    for (int i = threadIdx.x; i < {k} * {n}; i += 32) b[i] = in[512 + i];
    fragment<matrix_a, {m}, {n}, {k}, {element}, row_major> left;
    fragment<matrix_b, {m}, {n}, {k}, {element}, col_major> right;
    fragment<accumulator, {m}, {n}, {k}, {sum}> result;
    static_assert(left.num_elements == {elements});
    fill_fragment(result, 3);
    load_matrix_sync(left, a, {k});
    load_matrix_sync(right, b, {k});
    mma_sync(result, left, right, result);
    store_matrix_sync(c, result, {n}, mem_row_major);
    for (int i = threadIdx.x; i < {m} * {n}; i += 32) out[i] = (float)c[i];
}}"""


@pytest.mark.parametrize(
    ("m", "n", "k", "element", "stored", "accumulator", "elements"),
    [
        (32, 8, 16, "half", "half", "half", 16),
        (8, 32, 16, "__nv_bfloat16", "__nv_bfloat16", "float", 4),
        (16, 16, 16, "signed char", "signed char", "int", 8),
        (16, 16, 8, "precision::tf32", "float", "float", 4),
        (8, 8, 4, "double", "double", "double", 1),
    ],
)
def test_a_product(run_smallest, m, n, k, element, stored, accumulator, elements):
    source = PRODUCT.format(
        m=m, n=n, k=k, element=element, stored=stored, sum=accumulator, elements=elements
    )
    data = np.random.default_rng(1).integers(-5, 6, 1024, np.int32)
    expected = data[: m * k].reshape(m, k) @ data[512 : 512 + n * k].reshape(n, k).T + 3
    assert run_smallest(source, 1, 32, np.zeros(m * n), data).tolist() == expected.ravel().tolist()


def test_an_odd_stride_stops_the_kernel():
    source = """#include <mma.h>
    using namespace nvcuda::wmma;
    __device__ float out[17 * 16];
    __global__ void store(unsigned stride) {
        fragment<accumulator, 16, 16, 16, float> zeros;
        fill_fragment(zeros, 0);
        store_matrix_sync(out, zeros, stride, mem_row_major);
    }"""
    store = bgc.compile(source, backend="reference")["store"]
    store[1, 32](16)
    with pytest.raises(bgc.KernelError, match="ldm"):
        store[1, 32](17)
