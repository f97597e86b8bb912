"""Views, narrow types, pointers and atomics, against NumPy."""

import numpy as np
import pytest

from support.programs import run_cuda

VIEWS = {
    "unsigned char": "u1",
    "short": "i2",
    "float": "f4",
    "long": "i8",
    "uint2": "2u4",
    "int4": "4i4",
}


@pytest.mark.parametrize("space", ["global", "shared", "local"])
def test_every_view_of_one_array(gpu, space):
    """Each view reverses its own part of an array of words."""
    declaration = {
        "global": "unsigned *words = data;",
        "shared": "__shared__ __align__(16) unsigned words[96];",
        "local": "__align__(16) unsigned words[96];",
    }[space]
    reversals = "".join(
        f"reverse(({view} *)(words + {16 * k}), 64 / sizeof({view}));"
        for k, view in enumerate(VIEWS)
    )
    kernel = gpu(f"""
        template <class T> __device__ void reverse(T *p, int n) {{
          for (T *q = p + n - 1; p < q; p++, q--) {{ T held = *p; *p = *q; *q = held; }}
        }}
        __global__ void run(unsigned *data, int n) {{
          {declaration}
          for (int i = 0; i < n; i++) words[i] = data[i];
          {reversals}
          for (int i = 0; i < n; i++) data[i] = words[i];
        }}""")["run"]
    data = np.random.default_rng(1).integers(2**32, size=(6, 16), dtype=np.uint32)
    expected = [
        np.frombuffer(row, view)[::-1].tobytes()
        for row, view in zip(data, VIEWS.values(), strict=True)
    ]
    kernel[1, 1](data, data.size)
    assert data.tobytes() == b"".join(expected)


def test_narrow_stores_keep_their_neighbours(gpu):
    kernel = gpu("""
        struct Cell { bool flag; signed char small; short medium; };
        __global__ void run(Cell *cells) {
          __shared__ Cell tile[64];
          int t = threadIdx.x / 3, part = threadIdx.x % 3;
          if (part == 0) tile[t].flag = t % 3;
          if (part == 1) tile[t].small = -t;
          if (part == 2) tile[t].medium = -500 * t;
          __syncthreads();
          Cell *mine = cells + 64 * blockIdx.x + t;
          if (part == 2) mine->flag = tile[t].flag;
          if (part == 0) mine->small = tile[t].small;
          if (part == 1) mine->medium = tile[t].medium;
        }""")["run"]
    cells = np.zeros((5, 64), [("flag", "?"), ("small", "i1"), ("medium", "i2")])
    kernel[5, 192](cells)
    assert cells.tolist() == [[(t % 3 > 0, -t, -500 * t) for t in range(64)]] * 5


def test_aliased_and_interior_arguments(gpu):
    kernel = gpu("""
        __global__ void run(int *out, const int *in, long *distance) {
          for (int i = 0; i < 6; i++) out[i] = in[i] + in[i + 1];
          *distance = out - in;
        }""")["run"]
    data, distance = np.array([0, 1, 1, 0, 0, 0, 0, 0, 0], np.int32), np.zeros(1, np.int64)
    kernel[1, 1](data[3:], data[1:], distance)
    assert data.tolist() == [0, 1, 1, 2, 3, 5, 8, 13, 21]
    assert distance[0] == 2


def test_pointer_chosen_at_run_time(gpu):
    kernel = gpu("""
        __global__ void run(int *a, int *b, int *out) {
          __shared__ int tile[5];
          int t = threadIdx.x, local[5];
          tile[t] = 20, local[t] = 30;
          int *choices[] = {a, b, tile, local, nullptr};
          int *p = choices[t];
          out[t] = p ? p[t] += t : -1;
        }""")["run"]
    a, b, out = np.full(5, 5, np.int32), np.full(5, 10, np.int32), np.zeros(5, np.int32)
    kernel[1, 5](a, b, out)
    assert out.tolist() == [5, 11, 22, 33, -1]
    assert b.tolist() == [10, 11, 10, 10, 10]


@pytest.mark.parametrize("limits", ["adapter", "baseline"])
def test_pointers_hidden_in_unions_bytes_and_large_arguments(adapter, limits):
    source = r"""
        union Word { int *pointer; unsigned long bits; };
        struct Large { char name[3]; int table[100]; int *data; Word word; };
        __global__ void run(Large large) {
          int local = 7, *copy, *original = &local, t = threadIdx.x;
          memcpy(&copy, &original, sizeof copy);
          Word next = large.word;
          next.bits += sizeof(int) * t;
          large.data[t] = *copy + *next.pointer + large.table[50 * t] + large.name[t];
        }
        int main() {
          Large large = {{1, 2}, {1000}};
          large.table[50] = 2000;
          cudaMallocManaged(&large.data, 8);
          cudaMallocManaged(&large.word.pointer, 8);
          large.word.pointer[0] = 100, large.word.pointer[1] = 200;
          run<<<1, 2>>>(large);
          cudaDeviceSynchronize();
          printf("%d %d", large.data[0], large.data[1]);
        }"""
    assert run_cuda(source, "wgpu", limits=limits, check=False) == "1108 2209"


def test_atomics_of_every_kind_in_one_struct(gpu):
    kernel = gpu("""
        struct Totals { unsigned long long wide; float mass; int least; unsigned most; int swaps; };
        __global__ void run(Totals *totals) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          atomicAdd(&totals->wide, 0x80000001ul);
          atomicAdd(&totals->mass, 0.5f);
          atomicMin(&totals->least, 5 - i);
          atomicMax(&totals->most, (unsigned)-i);
          int seen = totals->swaps, expected;
          do seen = atomicCAS(&totals->swaps, expected = seen, seen + 2); while (seen != expected);
        }""")["run"]
    totals = np.zeros(1, "u8,f4,i4,u4,i4")
    kernel[4, 64](totals)
    assert totals.tolist() == [(256 * 0x80000001, 128.0, -250, 2**32 - 1, 512)]


@pytest.mark.parametrize("shift", [-3, 3])
def test_memmove_of_overlapping_bytes(gpu, shift):
    kernel = gpu("""
        __global__ void run(char *bytes, int shift, int n) {
          memmove(bytes + 5 + shift, bytes + 5, n);
        }""")["run"]
    data = np.arange(40, dtype=np.int8)
    expected = data.copy()
    expected[5 + shift : 26 + shift] = data[5:26]
    kernel[1, 1](data, shift, 21)
    np.testing.assert_array_equal(data, expected)


@pytest.mark.parametrize("change", ["", "table.at(t) += 0;"])
def test_large_argument_is_copied_only_if_it_changes(gpu, change):
    kernel = gpu(f"""
        struct Table {{
          double scale;
          short values[500];
          __device__ short &at(int i) {{ return values[i]; }}
        }};
        __global__ void run(char pad, Table table, double *out) {{
          int t = threadIdx.x;
          {change}
          out[t] = table.at(100 * t + pad) * table.scale;
        }}""")["run"]
    table, out = np.zeros((), [("scale", "f8"), ("values", "i2", 500)]), np.zeros(5)
    table["scale"], table["values"] = 0.5, -np.arange(500)
    launch = kernel.launch(1, 5, (3, table[()], out))
    assert out.tolist() == [-1.5, -51.5, -101.5, -151.5, -201.5]
    assert ("var<private> table" in launch.inspect().wgsl.text) == bool(change)


def test_a_lane_that_never_varies_is_named(gpu):
    source = """__global__ void run(const float4 *in, float *out) {
        __shared__ float tile[32];
        int t = threadIdx.x;
        ((float4 *)tile)[t] = in[t];
        __syncthreads();
        out[t] = tile[28 - 4 * t + 2] + 100 * tile[t];
    }"""
    out = np.zeros(8, np.float32)
    launch = gpu(source)["run"].launch(1, 8, (np.arange(32, dtype=np.float32), out))
    assert out.tolist() == [30 - 4 * t + 100 * t for t in range(8)]
    assert launch.inspect().wgsl.text.count("].z") == 1


@pytest.mark.parametrize("blocks", [1, 4096])
def test_a_scalar_argument_has_an_address_in_each_thread(gpu, blocks):
    kernel = gpu("""
        __global__ void run(int *out, unsigned key, double spare) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          unsigned char *bytes = i & 1 ? (unsigned char *)&spare + 4 : (unsigned char *)&key;
          bytes[i / 2 % 4] += 1;
          out[i] = bytes[i / 2 % 4];
        }""")["run"]
    out = np.zeros((blocks, 8), np.int32)
    kernel[blocks, 8](out, 0x04030201, 1.0)
    assert out.tolist() == [[2, 1, 3, 1, 4, 0xF1, 5, 0x40]] * blocks
