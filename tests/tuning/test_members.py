"""Stores that wait for later ones, or are joined into vectors."""

import random

import numpy as np
import pytest

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"


def numbers(count, seed=0):
    return np.random.default_rng(seed).integers(0, 100, count).astype(np.int32)


@pytest.mark.parametrize("members", ["xyzw", "wxzy", "yx"])
def test_all_members_are_stored_as_one_vector(agrees, members):
    lanes = len(members)
    updates = " ".join(f"a[i].{each} *= {n + 2};" for n, each in enumerate(members))
    source = f"__global__ void k(int *p) {{ {INDEX} int{lanes} *a = (int{lanes} *)p; {updates} }}"
    assert f"array<vec{lanes}<i32>>" in agrees(source, 4, 8, numbers(32 * lanes))


def test_some_members_are_read_before_any_is_stored(agrees):
    source = f"""__global__ void k(int *a, int *b) {{
        {INDEX} a[4 * i] += 1; b[i] += 2; a[4 * i + 2] += 3;
    }}"""
    wgsl = agrees(source, 4, 8, numbers(128), numbers(32))
    assert "vec4<i32>" not in wgsl
    assert wgsl.index("+ 3;") < wgsl.index("] = ")


def _random_updates(rng):
    """Each thread owns eight elements of each array, and reads back what it has stored."""
    width = rng.choice([2, 4, 8])
    arrays, lines = rng.choice(["a", "ab"]), []

    def element(array, offset):
        return f"{array}[8 * i + {offset}]"

    start = rng.choice([0, 0, 0, 1]) if width < 8 else 0
    stores = [(array, start + k) for array in arrays for k in rng.sample(range(width), width)]
    if rng.random() < 0.3:
        rng.shuffle(stores)
    for array, offset in stores[rng.random() < 0.2 :]:
        other = rng.choice([offset, offset, offset, rng.randrange(8), "(x & 7)"])
        lines.append(f"{element(array, offset)} = {element(rng.choice('ab'), other)} + ++x;")
        extra = [
            "if (x % 5 == 0) return;",
            f"if (x & 1) x += {element(array, offset)};",
            f"((char *){array})[32 * i + {4 * offset}] += 1;",
            f"atomicAdd(&{element(array, offset)}, 1);",
            f"{element(array, offset)} += x;",
            "i ^= 32;",
        ]
        lines += [rng.choice(extra)] * (rng.random() < 0.12)
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(24))
def test_random_updates_agree_with_the_reference(agrees, seed):
    rng = random.Random(seed)
    source = f"__global__ void k(int *a, int *b) {{ {INDEX} int x = i; {_random_updates(rng)} }}"
    first = numbers(512 + rng.choice([0, 0, 2, 3]), seed)
    agrees(source, 4, 8, first, first if rng.random() < 0.2 else numbers(512))


@pytest.mark.parametrize(
    "also", ["", "b[i] = ((int *)a)[4 * i + 3];", "b[i] = ((long *)a)[2 * i] > 0;"]
)
def test_both_members_of_a_double2_are_stored_as_one_vector(agrees, also):
    source = f"""__global__ void k(double *p, int *b) {{
        {INDEX} double2 *a = (double2 *)p; {also} a[i].y += a[i].x; a[i].x *= 3;
    }}"""
    assert "vec2<f64>" in agrees(source, 4, 8, numbers(64) / 8, numbers(32))


@pytest.mark.parametrize("pair", ["float2", "int2", "short4"])
def test_neighbours_that_are_vectors_already_are_stored_one_by_one(agrees, pair):
    source = f"""__global__ void k(const int *in, int *out) {{
        {INDEX} {pair} *a = ({pair} *)in, *b = ({pair} *)out;
        b[2 * i] = a[2 * i + 1];
        b[2 * i + 1] = a[2 * i];
    }}"""
    agrees(source, 4, 8, numbers(128), numbers(128, 1))


@pytest.mark.parametrize("lane_stores", [False, True])
def test_threads_store_single_lanes_beside_whole_vectors(agrees, lane_stores):
    source = f"""__global__ void k(const int *in, int *out) {{
        __shared__ __align__(16) int tile[256];
        {INDEX}
        tile[threadIdx.x] = in[i];
        __syncthreads();
        if (threadIdx.x < 64)
            ((int4 *)out)[64 * blockIdx.x + threadIdx.x] = ((int4 *)tile)[threadIdx.x];
        if (i < 1023) out[1024 + i] = tile[255 - threadIdx.x];
    }}"""
    wgsl = agrees(source, 4, 256, numbers(1024), numbers(2047, 1), lane_stores=lane_stores)
    assert wgsl.count("array<vec4<i32>") == 2 * lane_stores


def test_members_in_pitched_rows_are_stored_as_one_vector(agrees):
    source = """__global__ void k(int *p, size_t pitch) {
        int *row = (int *)((char *)p + blockIdx.x * pitch);
        row[2 * threadIdx.x] += 1;
        row[2 * threadIdx.x + 1] *= 3;
    }"""
    assert "array<vec2<i32>>" in agrees(source, 4, 8, numbers(80), 80)


@pytest.mark.parametrize(
    ("reads", "is_joined"),
    [
        ("tile[4] + 2 * tile[5] + 3 * tile[7] + 4 * tile[6]", True),
        ("tile[t & 12] + 2 * tile[t / 4 * 4 + 1]", False),
        ("row[0] + 2 * row[1] + 3 * row[2] + 4 * row[3]", True),
        ("row[1] + 2 * row[2] + 3 * row[3] + 4 * row[4]", False),
        ("row[0] + 2 * row[1] + 3 * row[2] + 4 * row[3] + tile[t]", False),
        ("tile[16] + 2 * tile[17] + 3 * tile[17] + 4 * tile[16]", False),
    ],
)
def test_whole_vectors_of_a_tile_are_read_as_one(agrees, reads, is_joined):
    source = f"""__global__ void k(int *a) {{
        __shared__ int tile[18];
        int t = threadIdx.x, *row = tile + 4 * (t % 4);
        for (int turn = 0; turn < 2; turn++) {{
            tile[t] = a[t];
            __syncthreads();
            a[t] += {reads};
            __syncthreads();
        }}
    }}"""
    assert ("array<vec4<i32>" in agrees(source, 1, 18, numbers(18), lane_stores=True)) is is_joined


def test_a_vector_that_would_pass_the_end_of_a_tile_is_not_read(agrees):
    source = """__global__ void k(int *a, int turns) {
        __shared__ int tile[18];
        int t = threadIdx.x, first = t / 4 * 4, sum = 0;
        tile[t] = a[t];
        __syncthreads();
        for (int turn = 0; turn < turns; turn++) {
            sum += tile[first] + tile[first + 1];
            if (first + 3 >= 18) break;
            sum += tile[first + 2] + tile[first + 3];
        }
        a[t] = sum;
    }"""
    agrees(source, 1, 18, numbers(18), 100, lane_stores=True)
