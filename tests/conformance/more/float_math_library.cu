// The float library, with results through pointers, at ordinary arguments and at C's edge cases.
#include "show.h"

__global__ void run(const float *in, float *out) {
  float x = in[threadIdx.x], whole, sine, cosine;
  int exponent, quotient;
  float fraction = modff(x, &whole), mantissa = frexpf(x, &exponent), rest = remquof(x, 0.75f, &quotient);
  sincospif(x, &sine, &cosine);
  float results[] = {whole, fraction, mantissa, (float)exponent, rest, (float)(quotient % 8), sine, cosine, ldexpf(x, 100), logbf(x),
                     expm1f(x), log1pf(x), exp10f(x), tanhf(x), sinhf(x), asinf(x), acoshf(x), erfcf(x), lgammaf(x), tgammaf(x),
                     hypotf(x, 1e30f), rsqrtf(x), fdimf(x, 1), powf(x, -3), (float)lroundf(x), normcdff(x), __expf(x), __fdividef(1, x)};
  for (int i = 0; i < 28; i++) out[28 * threadIdx.x + i] = results[i];
}

int main() {
  float *out = zeros<float>(7 * 28);
  run<<<1, 7>>>(given({0.0f, 1e-6f, 0.3f, -0.9f, 2.25f, -3.6f, 9.1f}), out);
  show(out, 28, 7);
}
