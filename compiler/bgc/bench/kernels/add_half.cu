#include <cuda_fp16.h>

extern "C" __global__ void add_half(const half *a, const half *b, half *sums, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sums[i] = __hadd(a[i], b[i]);
}
