"""Byte kernels on narrower workgroups: tiles, strides, and stores under conditions."""

import os

import numpy as np
import pytest

import bgc
from tuning.tiles import generate

POINTERS = "const unsigned char *in, unsigned char *out"


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("length", [8000, 8001, 8003, 130])
def test_a_stride_loop_stores_words_and_finishes_each_thread(launch_as, length):
    source = f"""__global__ void k({POINTERS}) {{
        size_t n = {length};
        for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 32 * gridDim.x) out[i] = ~in[i];
    }}"""
    data, out = noise(8004), np.zeros(8004, np.uint8)
    assert "workgroup_size(8, 1, 1)" in launch_as(source, 2, 32, data, out, hardware=True)
    assert (out[:length] == ~data[:length]).all() and not out[length:].any()


def test_a_do_loop_takes_no_extra_turn(agrees):
    source = f"""__global__ void k({POINTERS}) {{
        int i = blockIdx.x * 32 + threadIdx.x;
        for (int row = 0; row < 3; row++) out[4096 + 128 * row + i] = 1;
        do {{ out[i] += in[i]; i += 64; }} while (i < 4000);
    }}"""
    assert "workgroup_size(8, 1, 1)" in agrees(source, 2, 32, noise(8000), np.zeros(8000, np.uint8))


def test_guarded_stores_of_two_sizes_from_an_odd_byte(agrees):
    source = f"""__global__ void k({POINTERS}) {{
        int i = threadIdx.x;
        if (in[i] & 1) out[6 * i + 1] = in[i];
        if (in[i] & 2) ((short *)out)[3 * i + 1] = in[i] * 257;
        if (in[i] & 4) ((short *)out)[3 * i + 2] = in[i] * 259;
    }}"""
    agrees(source, 1, 32, noise(32), np.zeros(192, np.uint8))


@pytest.mark.parametrize(("side", "invocations"), [(16, 4), (10, 3)])
def test_a_tile_with_an_idle_rim(launch_as, side, invocations):
    source = f"""__global__ void k({POINTERS}, int n) {{
        __shared__ unsigned char tile[{side}][{side}];
        int u = threadIdx.x, v = threadIdx.y;
        int x = blockIdx.x * {side - 2} + u - 1, y = blockIdx.y * {side - 2} + v - 1;
        tile[v][u] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
        __syncthreads();
        if (u > 0 && u < {side - 1} && v > 0 && v < {side - 1})
            out[y * n + x] = tile[v][u - 1] + tile[v + 1][u + 1];
    }}"""
    n = 8 * (side - 2)
    image, out = noise(n, n), np.zeros((n, n), np.uint8)
    wgsl = launch_as(source, (8, 8), (side, side), image, out, n, hardware=True)
    padded = np.pad(image, 1)
    assert (out == padded[1:-1, :-2] + padded[2:, 2:]).all()
    assert f"workgroup_size({invocations}, {side}, 1)" in wgsl


def test_a_transpose_joins_the_threads_of_a_column(launch_as):
    source = f"""__global__ void k({POINTERS}) {{
        int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
        out[x * 16 + y] = in[y * 24 + x];
    }}"""
    image, out = noise(16, 24), np.zeros((24, 16), np.uint8)
    wgsl = launch_as(source, (3, 2), (8, 8), image, out, hardware=True)
    assert (out == image.T).all()
    assert "workgroup_size(8, 2, 1)" in wgsl and "atomic" not in wgsl


def test_a_fault_still_names_its_thread(gpu_with, launch_as):
    source = f"""__global__ void k({POINTERS}) {{
        for (int i = threadIdx.x; i < 1006; i += 32) out[i] = in[i];
    }}"""
    gpu_with(hardware=True)
    kernel = bgc.compile(source, backend="wgpu", check=False)["k"]
    (finding,) = kernel.launch(1, 32, (noise(1008), noise(1005))).findings
    assert "thread (13, 0, 0) of block (0, 0, 0) reached element 1005" in finding.message


@pytest.mark.parametrize("seed", range(int(os.environ.get("BGC_TEST_FILTERS", "30"))))
def test_a_random_kernel_gives_what_the_reference_does(agrees, seed):
    source, grid, block, arguments = generate(seed)
    agrees(source, grid, block, *arguments)
