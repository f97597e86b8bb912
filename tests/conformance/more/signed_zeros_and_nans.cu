// Negative zero and NaN survive arithmetic with constants, negation, selection and comparison.
#include "show.h"

__global__ void run(const float *in, unsigned *out) {
  float x = in[threadIdx.x], y = in[(threadIdx.x + 1) % 6];
  float results[] = {-x, x + 0.0f, 0.0f - x, x * -1.0f, x - 0.0f, 1 / x, fabsf(x), sqrtf(x), floorf(x), ceilf(x), truncf(x),
                     rintf(x), copysignf(2, x), x < y ? x : y, x > 0 ? x : 0, fmaxf(x, 0), x * y - x * y, __saturatef(x), (float)(double)x};
  for (int i = 0; i < 19; i++) out[20 * threadIdx.x + i] = isnan(results[i]) ? 1 : __float_as_uint(results[i]);
  out[20 * threadIdx.x + 19] = !x + 2 * (x == -x) + 4 * !(x >= y) + 8 * (x < y || x >= y) + 16 * (bool)x + 32 * (x <= INFINITY);
}

int main() {
  unsigned *out = zeros<unsigned>(120);
  run<<<1, 6>>>(given({0.0f, -0.0f, -0.25f, NAN, INFINITY, -INFINITY}), out);
  show(out, 6, 20);
}
