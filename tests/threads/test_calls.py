"""Recursion and function pointers, which WGSL lacks."""

import math

import numpy as np
import pytest

import bgc


def test_branching_and_mutual_recursion(run_smallest):
    source = """
    __device__ int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
    __device__ int odd(int n);
    __device__ int even(int n) { return n == 0 ? 1 : odd(n - 1); }
    __device__ int odd(int n) { return n == 0 ? 0 : even(n - 1); }
    __device__ int fib(int n) { return n < 2 ? gcd(n, 0) : fib(n - 1) + fib(n - 2); }
    __global__ void k(int *out) {
        int t = threadIdx.x;
        out[t] = fib(t) * 1000 + gcd(t, 12) * 10 + even(t) + 2 * odd(t);
    }"""
    fib = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
    expected = [fib[t] * 1000 + math.gcd(t, 12) * 10 + 1 + t % 2 for t in range(12)]
    assert run_smallest.ints(source, 1, 12) == expected
    assert run_smallest.used("recursion")


def test_each_frame_has_its_own_locals(run_smallest):
    source = """
    __device__ void count(int depth, int &total) {
        int below = 0;
        for (int i = 0; i < depth; i++) count(i, below);
        total += below + 1;
    }
    __global__ void k(int *out) { count(threadIdx.x, out[threadIdx.x]); }"""
    assert run_smallest.ints(source, 1, 7) == [2**t for t in range(7)]


def test_each_frame_aligns_a_local_as_it_asks(run_smallest):
    source = """
    __device__ int sum(int n) {
        __align__(16) int five[5];
        *(int4 *)five = make_int4(1, 2, 3, 4);
        five[4] = 5;
        return (n ? sum(n - 1) : 0) + five[n];
    }
    __global__ void k(int *out) { out[threadIdx.x] = sum(threadIdx.x); }"""
    assert run_smallest.ints(source, 1, 5) == [1, 3, 6, 10, 15]


def test_barriers_and_shuffles_in_a_recursion(run_smallest):
    source = """
    __device__ int sum(int *tile, int n) {
        if (n == 1) return tile[0];
        if (threadIdx.x < n / 2) tile[threadIdx.x] += tile[threadIdx.x + n / 2];
        __syncthreads();
        return __shfl_xor_sync(0xffffffff, sum(tile, n / 2), 1);
    }
    __global__ void k(int *out) {
        __shared__ int tile[256];
        tile[threadIdx.x] = threadIdx.x;
        __syncthreads();
        out[threadIdx.x] = sum(tile, blockDim.x);
    }"""
    assert run_smallest.ints(source, 1, 256) == [sum(range(256))] * 256


def test_function_pointers(run_smallest):
    source = """
    __device__ int twice(int x) { return 2 * x; }
    __device__ int square(int x) { return x * x; }
    __device__ int negated(int x) { return -x; }
    __device__ int (*table[])(int) = {twice, square};
    __global__ void k(int *out) {
        int t = threadIdx.x;
        out[t] = (t < 4 ? table[t % 2] : negated)(t + 3);
    }"""
    assert run_smallest.ints(source, 1, 6) == [6, 16, 10, 36, -7, -8]


@pytest.mark.usefixtures("adapter")
def test_too_deep_a_recursion_stops_the_launch():
    kernel = bgc.compile("""
    __device__ int depth(int n) { return n ? depth(n - 1) + 1 : 0; }
    __global__ void k(int *out, int n) { *out = depth(n); }""")["k"]
    out = np.zeros(1, np.int32)
    kernel.launch(1, 1, (out, 255), backend="wgpu", check=False)
    assert out[0] == 255
    with pytest.raises(bgc.KernelError) as caught:
        kernel.launch(1, 1, (out, 256), backend="wgpu", check=False)
    assert [(each.code, each.line) for each in caught.value.diagnostics] == [("stack-overflow", 2)]
