// A failed assert in a helper, between barriers, makes the launch and every later call fail.
#include <cassert>
#include "show.h"

__device__ int checked(const int *data, int i, int n) { assert(i < n); return data[i]; }

__global__ void run(int *data, int n) {
  __shared__ int tile[64];
  tile[threadIdx.x] = checked(data, threadIdx.x, n);
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}

int main() {
  int *data = filled<int>(64, [](int i) { return i; });
  for (int n : {64, 63}) {
    run<<<1, 64>>>(data, n);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    show(data, 1, 4);
  }
}
