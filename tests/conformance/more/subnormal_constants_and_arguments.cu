// Subnormal floats and doubles take part in arithmetic, comparisons and the math library.
#include <cfloat>
#include "show.h"

__global__ void named(unsigned *out, float scale) {
  float tiny = 1e-40f * scale;
  float results[] = {tiny, tiny + tiny, tiny * 1e30f, sqrtf(tiny), float(tiny > 0), FLT_MIN / 3 * scale, float(ilogbf(tiny)), ceilf(tiny)};
  for (int i = 0; i < 8; i++) out[i] = __float_as_uint(results[i]);
}
__global__ void passed(unsigned long long *out, double least) {
  out[0] = __double_as_longlong(least / 5);
  for (; least > 0; least /= 2) out[1]++;
}

int main() {
  unsigned *out = zeros<unsigned>(8);
  unsigned long long *wide = zeros<unsigned long long>(2);
  named<<<1, 1>>>(out, 3);
  passed<<<1, 1>>>(wide, DBL_MIN);
  show(out, 1, 8);
  show(wide, 1, 2);
}
