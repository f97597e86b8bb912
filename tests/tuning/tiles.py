"""Random byte kernels that stride over their data, or pass it through a tile in shared memory."""

import math
import random

import numpy as np

from tuning.images import Filter

_TYPES = {"unsigned char": np.uint8, "signed char": np.int8, "unsigned short": np.uint16}
_STORES = [
    "OUT = sum;",
    "OUT = sum;",
    "OUT += sum;",
    "if (sum & 4) OUT = sum;",
    "if (sum & 4) OUT = 7; else if (sum & 8) OUT = sum;",
    "if (sum & 1) { OUT = 255; if (sum & 2) OUT = sum; }",
    "OUT = sum; OUT = OUT * 3 + 1;",
]
_PLACES = ["y * w + x", "y * w + x", "y * w + x", "x * h + y", "y * w + w - 1 - x"]
_PIXEL = "in[min(max(yy, 0), h - 1) * w + min(max(xx, 0), w - 1)]"
_WINDOW = """int sum = 0;
    for (int dy = -R; dy <= R; dy++)
        for (int dx = -R; dx <= R; dx++) { int xx = x + dx, yy = y + dy; sum += (dx + 5) * VALUE; }
    for (int c = 0; c < CHANNELS; c++) { sum += c; STORE }"""
_OWN_PIXEL = "int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;"
_IN_TILE = "tile[threadIdx.y + R + dy][threadIdx.x + R + dx]"

_ROWS_AND_COLUMNS = f"""__shared__ T tile[BY + 2 * R][BX + 2 * R];
    for (int i = threadIdx.y; i < BY + 2 * R; i += BY)
        for (int j = threadIdx.x; j < BX + 2 * R; j += BX) {{
            int xx = blockIdx.x * BX + j - R, yy = blockIdx.y * BY + i - R;
            tile[i][j] = {_PIXEL};
        }}
    __syncthreads();
    {_OWN_PIXEL}
    if (x >= w || y >= h) return;
    {_WINDOW.replace("VALUE", _IN_TILE)}"""
_FLAT_LOAD = f"""const int S = BX + 2 * R;
    __shared__ T tile[BY + 2 * R][S];
    {_OWN_PIXEL}
    for (int pass = 0; pass < passes; pass++) {{
        for (int n = threadIdx.y * BX + threadIdx.x; n < S * (BY + 2 * R); n += BX * BY) {{
            int xx = blockIdx.x * BX + n % S - R, yy = blockIdx.y * BY + n / S - R;
            tile[n / S][n % S] = pass + {_PIXEL};
        }}
        __syncthreads();
        if (x < w && y < h) {{ {_WINDOW.replace("VALUE", _IN_TILE)} }}
        __syncthreads();
    }}"""
_IDLE_RIM = f"""__shared__ T tile[BY][BX];
    int x = blockIdx.x * (BX - 2 * R) + threadIdx.x - R;
    int y = blockIdx.y * (BY - 2 * R) + threadIdx.y - R;
    tile[threadIdx.y][threadIdx.x] = x >= 0 && x < w && y >= 0 && y < h ? in[y * w + x] : 0;
    __syncthreads();
    if (threadIdx.x < R || threadIdx.x >= BX - R) return;
    if (threadIdx.y < R || threadIdx.y >= BY - R) return;
    if (x >= w || y >= h) return;
    {_WINDOW.replace("VALUE", "tile[threadIdx.y + dy][threadIdx.x + dx]")}"""
_FLAT_STRIDE = f"""int carried = 0;
    int first = (blockIdx.y * gridDim.x + blockIdx.x) * BX * BY + threadIdx.y * BX + threadIdx.x;
    #pragma unroll 1
    for (INDEX i = first; i < (INDEX)w * h; i += gridDim.x * gridDim.y * BX * BY) {{
        int x = i % w, y = i / w;
        EXIT
        {_WINDOW.replace("VALUE", f"(carried + {_PIXEL})")}
        carried += sum & 3;
    }}"""
_NESTED_STRIDE = f"""for (int y = blockIdx.y * BY + threadIdx.y; y < h; y += gridDim.y * BY)
        for (int x = blockIdx.x * BX + threadIdx.x; x < w; x += gridDim.x * BX) {{
            EXIT
            {_WINDOW.replace("VALUE", _PIXEL)}
        }}"""
_EXITS = ["", "", "", "", "if (x % 7 == 3) continue;", "if (in[y * w + x] == 9) break;"]


def generate(seed):
    choose = random.Random(seed).choice
    body = [_ROWS_AND_COLUMNS, _FLAT_LOAD, _IDLE_RIM, _FLAT_STRIDE, _NESTED_STRIDE][seed % 5]
    block = choose([8, 8, 16, 10, 7]), choose([4, 6, 8])
    radius, channels, type_ = choose([0, 1, 1]), choose([1, 1, 1, 3]), choose(list(_TYPES))
    step = [extent - 2 * radius * (body is _IDLE_RIM) for extent in block]
    width, height = (each * choose([8, 9]) - choose([0, 0, 1, 2]) for each in step)
    grid = math.ceil(width / step[0]), math.ceil(height / step[1])
    if body in (_FLAT_STRIDE, _NESTED_STRIDE):
        grid = choose([1, 2, 3]), choose([1, 2])
    start = choose([0, 0, 1, 2])
    out = f"out[{start} + ({choose(_PLACES)}) * CHANNELS + c]"
    body = body.replace("STORE", choose(_STORES).replace("OUT", out))
    source = f"""using T = {type_};
    using INDEX = {choose(["int", "unsigned", "size_t"])};
    constexpr int BX = {block[0]}, BY = {block[1]}, R = {radius}, CHANNELS = {channels};
    __global__ void k(const T *in, T *out, int w, int h, int passes) {{
    {body.replace("EXIT", choose(_EXITS))}
    }}"""
    lengths = width * height, start + width * height * channels + choose([0, 0, 5])
    generator = np.random.default_rng(seed)
    arrays = (generator.integers(0, 1 << 16, each).astype(_TYPES[type_]) for each in lengths)
    return Filter(source, grid, block, (*arrays, width, height, choose([1, 2])))
