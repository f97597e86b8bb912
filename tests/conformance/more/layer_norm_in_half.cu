// A warp for each row loads eight halves at once, reduces through shuffles, and stores bfloat16 and bytes.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "show.h"

#define LOAD_128(value) (reinterpret_cast<float4 *>(&(value))[0])
struct Moments { float sum, squares; };

__device__ Moments across_warp(Moments m) {
#pragma unroll
  for (int mask = 16; mask; mask >>= 1) m = {m.sum + __shfl_xor_sync(~0u, m.sum, mask), m.squares + __shfl_xor_sync(~0u, m.squares, mask)};
  return m;
}

__global__ void normalize(half *in, __nv_bfloat16 *out, signed char *bytes, int rows) {
  int row = blockIdx.x * blockDim.y + threadIdx.y, at = row * 256 + threadIdx.x * 8;
  if (row >= rows) return;
  __align__(16) half pack[8];
  __align__(16) __nv_bfloat16 result[8];
  LOAD_128(pack[0]) = LOAD_128(in[at]);
  Moments m = {};
  for (half h : pack) m.sum += __half2float(h), m.squares += float(h) * float(h);
  m = across_warp(m);
  float mean = m.sum / 256, scale = 1 / sqrtf(m.squares / 256 - mean * mean);
  for (int i = 0; i < 8; i++) {
    result[i] = __float2bfloat16((float(pack[i]) - mean) * scale);
    bytes[at + i] = max(-128, min(127, __float2int_rn(float(result[i]) * 100)));
  }
  LOAD_128(out[at]) = LOAD_128(result[0]);
}

int main() {
  __nv_bfloat16 *out = zeros<__nv_bfloat16>(5 * 256);
  signed char *bytes = zeros<signed char>(5 * 256);
  normalize<<<2, dim3(32, 3)>>>(filled<half>(5 * 256, [](int i) { return __float2half(i * i % 31 * 0.25f - 3); }), out, bytes, 5);
  show_hash(out, 5 * 512);
  show_hash(bytes, 5 * 256);
}
