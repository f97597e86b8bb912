// Float kernels written with double literals and double functions round as C says.
#include "show.h"

__global__ void run(const float *in, unsigned *out, int n) {
  float x = in[threadIdx.x], y = x;
  for (int i = 0; i < n; i++) y = 0.5 * (y + x / y);
  y *= 1.1;
  float results[] = {y, float(x * 0.5), float(x / 3.0), float(1.0 / x), float(x + 1e-9), float(2.0 * x - 1.0), float(sqrt((double)x)),
                     float(x > 0.1), float(x == 0.25), float(x <= 2.7), float(int(x * 10.0)), float(threadIdx.x / 2.0), float(-(double)x),
                     float(fabs(x - 0.3)), float(max(x, 0.5)), float(x * x / 4.0), float(floor(x + 0.5)), float(n * 1.0 / 7)};
  for (int i = 0; i < 18; i++) out[18 * threadIdx.x + i] = __float_as_uint(results[i]);
}

int main() {
  unsigned *out = zeros<unsigned>(90);
  run<<<1, 5>>>(given({0.1f, 0.25f, 0.7f, 2.7f, 16777215.0f}), out, 3);
  show(out, 10, 9);
}
