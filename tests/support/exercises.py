"""Kernels and exercises that the tests of grading share."""

import numpy as np

import bgc
from bgc.testing import Exercise, Output, make_cases

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
RIGHT = "if (i < n) c[i] = a[i] + b[i];"

BLOCK_SUM = """\
__global__ void block_sum(const int *x, int *total, int n) {
    __shared__ int sum;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    if (i < n) atomicAdd(&sum, x[i]);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, sum);
}
"""

TRANSPOSE = """\
__global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}
"""


def only(source, **options):
    (kernel,) = bgc.compile(source, **options).kernels.values()
    return kernel


def add_source(body=RIGHT, before=""):
    """The body is on line 3."""
    head = "__global__ void add(const float *a, const float *b, float *c, int n)"
    return f"{before}{head} {{\n{INDEX}\n{body}\n}}\n"


def add_kernel(body=RIGHT, before="", **options):
    return bgc.compile(add_source(body, before), **options)["add"]


def add_arguments(rng, n):
    return rng.random(n, np.float32), rng.random(n, np.float32), Output(n), n


def add(a, b, c, n):
    return a + b


def add_exercise(expected=add, **settings):
    cases = make_cases(add_arguments, sizes=[1, 33, 64, 100], blocks=[32, 64])
    return Exercise(expected, cases, **settings)


def sum_exercise(**settings):
    def arguments(rng, n):
        return rng.integers(1, 9, n, np.int32), Output(1, np.int32, start=0), n

    cases = make_cases(arguments, sizes=[1, 100], blocks=[64])
    return Exercise(lambda x, total, n: x.sum(), cases, kernel="block_sum", **settings)


def transpose_exercise(*rules):
    def arguments(rng, width, height):
        return rng.random((height, width), np.float32), Output((width, height)), width

    return Exercise(
        TRANSPOSE, make_cases(arguments, sizes=[(64, 64)], blocks=[(32, 32)]), rules=rules
    )
