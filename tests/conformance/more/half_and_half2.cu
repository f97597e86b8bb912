// Half arithmetic rounds after each operation, overflows at 65504, keeps subnormals, and packs in pairs.
#include <cuda_fp16.h>
#include "show.h"

__global__ void run(const float *in, __half *halves, unsigned *out) {
  __shared__ __half2 pairs[8];
  int t = threadIdx.x;
  __half a = __float2half(in[t]), b = __float2half_rz(in[7 - t]);
  halves[t] = a;
  ((__half *)pairs)[t] = a, ((__half *)pairs)[8 + t] = b;
  __syncthreads();
  __half2 p = __hfma2(pairs[t], ((const __half2 *)halves)[t / 2], __half2half2(b)), sum = __hadd2(p, __lowhigh2highlow(p));
  unsigned *o = out + 9 * t;
  o[0] = __half_as_ushort(a + b);
  o[1] = __half_as_ushort(__hmul(a, b));
  o[2] = __half_as_ushort(__hneg(__habs(a)));
  o[3] = *reinterpret_cast<unsigned *>(&p);
  o[4] = __half_as_ushort(__high2half(sum));
  o[5] = (a < b) + 2 * __hge(a, b) + 4 * __hisnan(a - a) + 8 * (__hisinf(a) != 0);
  o[6] = __half2int_rn(a);
  o[7] = __half_as_ushort(__int2half_rn(2047 + 2 * t));
  o[8] = __float_as_uint(__half2float(__shfl_xor_sync(0xff, __hmax(a, b), 1)));
}

int main() {
  unsigned *out = zeros<unsigned>(72);
  run<<<1, 8>>>(given({0.1f, -65519.0f, 65520.0f, 3e-6f, 1.00048828125f, -2.5f, 300.0f, 2.9802322e-8f}), zeros<__half>(8), out);
  show(out, 8, 9);
}
