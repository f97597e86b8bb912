// Pointers are subtracted, compared, aligned through integers, tagged, and kept in shared memory.
#include <cstdint>
#include "show.h"

template <class T> __device__ T *aligned(void *p) { return (T *)(((uintptr_t)p + alignof(T) - 1) & ~(alignof(T) - 1)); }
__device__ const int *lower_bound(const int *first, const int *last, int value) {
  while (first < last) { const int *middle = first + (last - first) / 2; if (*middle < value) first = middle + 1; else last = middle; }
  return first;
}
__device__ void advance(const int **cursor, int by) { *cursor += by; }

__global__ void run(const int *middle, const int *end, const int *optional, float (*grid)[3], int *out) {
  extern __shared__ char bytes[];
  __shared__ const int *cursors[4];
  int t = threadIdx.x, *o = out + 8 * t;
  double *doubles = aligned<double>(bytes + 5);
  short *shorts = aligned<short>((char *)(doubles + 4) + 1);
  doubles[t] = t + 0.5, shorts[t] = -t, bytes[t] = t;
  cursors[t] = lower_bound(middle - 10, end, 40 * t);
  advance(&cursors[t], t > 1 ? -1 : 1);
  __syncthreads();
  uintptr_t tagged = (uintptr_t)cursors[3 - t] | t;
  o[0] = cursors[(t + 1) % 4] - middle;
  o[1] = *(const int *)(tagged & ~uintptr_t(3)) + (tagged & 3);
  o[2] = optional ? optional[t] : middle[-t - 1];
  o[3] = 2 * doubles[3 - t] + shorts[t] + bytes[3 - t];
  o[4] = (char *)shorts - bytes;
  o[5] = (*(grid + t))[2] + (&grid[t][0])[-t];
  o[6] = (uintptr_t)middle % 16 + ((size_t)out % 256 == 0);
  o[7] = (cursors[t] >= middle) + 2 * ((void *)grid == (void *)out) + 4 * (end != middle + 10);
}

int main() {
  int *data = filled<int>(20, [](int i) { return i * i; }), *out = zeros<int>(32);
  float *grid = filled<float>(12, [](int i) { return 10 * i; });
  for (const int *optional : {(int *)nullptr, data + 3}) {
    run<<<1, 4, 64>>>(data + 10, data + 20, optional, (float(*)[3])grid, out);
    show(out, 4, 8);
  }
}
